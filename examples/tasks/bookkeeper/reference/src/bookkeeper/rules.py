"""The rules that say how to read a bank statement."""

import re
from collections import Counter
from dataclasses import dataclass, field

from .amounts import PLAIN, parse_commodity
from .journal import parse_account
from .sources import InputError, numbered_lines

_WHEN = re.compile(r'"([^"]+)" +(?:ignore|use +(.+))')
_REQUIRED = ("account", "columns")


@dataclass(frozen=True)
class When:
    text: str
    account: str | None  # None to leave the row out


@dataclass
class Rules:
    account: str
    columns: list[str]
    skip: int = 0
    separator: str = ","
    dates: str = "ymd"
    decimal: str = "."
    commodity: str = PLAIN
    default: str = "unknown"
    whens: list[When] = field(default_factory=list)

    def other_account(self, description):
        """The other account for a row, or None if the row is to be left out."""
        for when in self.whens:
            if when.text.lower() in description.lower():
                return when.account
        return self.default


def _parse_columns(text):
    names = [name.strip(" ") for name in text.split(",")]
    counts = Counter(names)
    valid = (
        set(names) <= {"date", "description", "amount", "in", "out", "_"}
        and counts["date"] == 1
        and counts["description"] >= 1
        and (counts["amount"], counts["in"], counts["out"]) in ((1, 0, 0), (0, 1, 1))
    )
    return names if valid else None


def _parse_skip(text):
    return int(text) if re.fullmatch(r"[0-9]+", text) else None


def _parse_separator(text):
    if text == "tab":
        return "\t"
    return text if len(text) == 1 else None


def _one_of(*choices):
    return lambda text: text if text in choices else None


def _parse_when(text):
    match = _WHEN.fullmatch(text)
    if match and (match[2] is None or parse_account(match[2])):
        return When(*match.groups())
    return None


_PARSERS = {  # each returns None for a bad value
    "account": parse_account,
    "columns": _parse_columns,
    "skip": _parse_skip,
    "separator": _parse_separator,
    "dates": _one_of("ymd", "dmy", "mdy"),
    "decimal": _one_of(".", ","),
    "commodity": parse_commodity,
    "default": parse_account,
    "when": _parse_when,
}


def parse_rules(text, path):
    """Return the Rules, or raise InputError."""
    settings, whens = {}, []
    for number, raw in numbered_lines(text):
        line = raw.strip(" ")
        if not line or line.startswith("#"):
            continue
        name, _, rest = line.partition(" ")
        value = _PARSERS[name](rest.lstrip(" ")) if name in _PARSERS else None
        if value is None:
            raise InputError(f"{path}:{number}: bad rule")
        if name == "when":
            whens.append(value)
        else:
            settings[name] = value
    for name in _REQUIRED:
        if name not in settings:
            raise InputError(f"{path}: missing {name}")
    return Rules(**settings, whens=whens)
