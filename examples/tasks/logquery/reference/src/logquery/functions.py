"""The functions that a query can call."""

import math
import string
from fractions import Fraction
from typing import Callable, NamedTuple

from .records import parse_number, plain_form
from .times import bucket, format_time, parse_duration, parse_time
from .values import Duration, Time, equality_key, is_whole, nearest_integer, sort_key

_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_UPPER = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
_TYPE_NAMES = {
    Fraction: "number", str: "text", bool: "boolean", type(None): "null", list: "list",
    Time: "time", Duration: "duration",
}


class Function(NamedTuple):
    compute: Callable
    parameters: tuple  # A check for each argument.
    optional: int = 0  # How many of the last arguments may be left out.
    variadic: bool = False  # Whether any further arguments may follow, unchecked.
    needs_record: bool = False  # Whether compute takes the record first.

    def takes(self, count):
        most = len(self.parameters)
        return count >= most - self.optional and (self.variadic or count <= most)

    def call(self, record, arguments):
        if not all(check(value) for check, value in zip(self.parameters, arguments)):
            return None
        if self.needs_record:
            return self.compute(record, *arguments)
        return self.compute(*arguments)


class Frame:
    """Stands for the record in the expression of a `def`, and carries the arguments."""

    def __init__(self, record, arguments):
        self.record = record.record if type(record) is Frame else record
        self.arguments = arguments

    def get(self, name):
        return self.record.get(name)

    def __contains__(self, name):
        return name in self.record


def defined_function(parameter_count, body):
    """Return the function that a `def` makes."""
    return Function(
        lambda record, *arguments: body(Frame(record, arguments)),
        (_anything,) * parameter_count,
        needs_record=True,
    )


def _of_type(*types):
    return lambda value: type(value) in types


def _anything(value):
    return True


_text = _of_type(str)
_number = _of_type(Fraction)
_list = _of_type(list)
_time = _of_type(Time)
_duration = _of_type(Duration)
_sequence = _of_type(str, list)


def _slice(sequence, start, stop=None):
    return sequence[int(start) : None if stop is None else int(stop)]


def _pad(text, width):
    try:
        return text.rjust(-int(width)) if width < 0 else text.ljust(int(width))
    except (OverflowError, MemoryError):  # Running a query never fails.
        return None


def _round(number, decimals=0):
    decimals = int(decimals)
    # These two shortcuts avoid building needlessly huge powers of ten.
    if decimals >= 0 and pow(10, decimals, number.denominator) == 0:
        return number
    if -decimals > number.numerator.bit_length():
        return Fraction(0)
    scale = Fraction(10) ** decimals
    scaled = number * scale
    return nearest_integer(scaled.numerator, scaled.denominator) / scale


def _to_number(value):
    if type(value) is str:
        return parse_number(value)
    return Fraction(value) if type(value) in (Fraction, bool) else None


def _conversion_to(kind, parse):
    """Return a function that converts text or seconds to a Time or Duration."""

    def convert(value):
        if type(value) is str:
            return parse(value)
        if type(value) is Fraction:
            return kind.nearest(value * 1000)
        return value if type(value) is kind else None

    return convert


def _coalesce(*values):
    return next((value for value in values if value is not None), None)


def _unique(items):
    firsts = {}
    for item in items:
        firsts.setdefault(equality_key(item), item)
    return list(firsts.values())


FUNCTIONS = {
    "len": Function(lambda x: Fraction(len(x)), (_sequence,)),
    "lower": Function(lambda s: s.translate(_LOWER), (_text,)),
    "upper": Function(lambda s: s.translate(_UPPER), (_text,)),
    "trim": Function(lambda s: s.strip(" \t\n"), (_text,)),
    "slice": Function(_slice, (_sequence, is_whole, is_whole), optional=1),
    "replace": Function(lambda s, t, u: s.replace(t, u) if t else s, (_text,) * 3),
    "split": Function(lambda s, t: s.split(t) if t else list(s), (_text, _text)),
    "join": Function(lambda items, s: s.join(map(plain_form, items)), (_list, _text)),
    "pad": Function(_pad, (_text, is_whole)),
    "abs": Function(abs, (_number,)),
    "floor": Function(lambda n: Fraction(math.floor(n)), (_number,)),
    "ceil": Function(lambda n: Fraction(math.ceil(n)), (_number,)),
    "round": Function(_round, (_number, is_whole), optional=1),
    "number": Function(_to_number, (_anything,)),
    "text": Function(lambda x: None if x is None else plain_form(x), (_anything,)),
    "type": Function(lambda x: _TYPE_NAMES[type(x)], (_anything,)),
    "has": Function(lambda record, s: s in record, (_text,), needs_record=True),
    "if": Function(lambda c, x, y: x if c is True else y, (_anything,) * 3),
    "coalesce": Function(_coalesce, (_anything,), variadic=True),
    "sorted": Function(lambda items: sorted(items, key=sort_key), (_list,)),
    "unique": Function(_unique, (_list,)),
    "time": Function(_conversion_to(Time, parse_time), (_anything,)),
    "duration": Function(_conversion_to(Duration, parse_duration), (_anything,)),
    "seconds": Function(lambda x: Fraction(x.ms, 1000), (_of_type(Time, Duration),)),
    "bucket": Function(bucket, (_time, _duration)),
    "format": Function(format_time, (_time, _text)),
}
