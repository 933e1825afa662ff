"""Reading and printing records.

A record is a dict from names to values (see the values module).
"""

import re
from decimal import Decimal
from fractions import Fraction

from .times import parse_duration, parse_time, plain_duration, plain_time
from .values import NUMBER, Duration, Time, nearest_integer

NAME = r"[A-Za-z_][A-Za-z0-9_.]*"
STRING = r'"[^"\\]*(?:\\["\\nt][^"\\]*)*"'
LITERALS = {"true": True, "false": False, "null": None}

_PAIR = re.compile(rf'({NAME})=({STRING}|[^ "]*)(?: +|\Z)')
_SIGNED_NUMBER = re.compile(rf"-?{NUMBER}")
_NEEDS_QUOTES = re.compile(r'[ "\\=\t\n]')
_UNESCAPES = {'"': '"', "\\": "\\", "n": "\n", "t": "\t"}
_ESCAPES = {ord(char): "\\" + code for code, char in _UNESCAPES.items()}
_DECIMALS = 6


def unquote(string):
    """Return the text that a well-formed STRING stands for."""
    return re.sub(r"\\(.)", lambda match: _UNESCAPES[match[1]], string[1:-1])


def parse_number(text):
    """Return the number of a NUMBER with an optional minus, or else None."""
    # Going through Decimal avoids int()'s limit on the number of digits.
    return Fraction(Decimal(text)) if _SIGNED_NUMBER.fullmatch(text) else None


def parse_bare(text):
    if not text:
        return None
    for parse in (parse_number, parse_time, parse_duration):
        value = parse(text)
        if value is not None:
            return value
    return LITERALS.get(text, text)


def parse_record(line):
    """Parse a trimmed line, raising ValueError if it is bad."""
    record = {}
    position = 0
    while position < len(line):
        match = _PAIR.match(line, position)
        if not match:
            raise ValueError("bad line")
        name, raw = match.groups()
        record[name] = unquote(raw) if raw.startswith('"') else parse_bare(raw)
        position = match.end()
    return record


def _format_number(number):
    scaled = nearest_integer(number.numerator * 10**_DECIMALS, number.denominator)
    # Going through Decimal avoids str()'s limit on the number of digits.
    digits = str(Decimal(abs(scaled))).zfill(_DECIMALS + 1)
    sign = "-" if scaled < 0 else ""
    return f"{sign}{digits[:-_DECIMALS]}.{digits[-_DECIMALS:]}".rstrip("0").rstrip(".")


def plain_form(value):
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Fraction):
        return _format_number(value)
    if isinstance(value, Time):
        return plain_time(value)
    if isinstance(value, Duration):
        return plain_duration(value)
    if isinstance(value, list):
        return "[" + ",".join([plain_form(item) for item in value]) + "]"
    return value


def format_value(value):
    text = plain_form(value)
    if isinstance(value, (str, list)) and (
        _NEEDS_QUOTES.search(text) or not isinstance(parse_bare(text), str)
    ):
        return '"' + text.translate(_ESCAPES) + '"'
    return text


def format_record(record):
    return " ".join(f"{name}={format_value(value)}" for name, value in record.items())
