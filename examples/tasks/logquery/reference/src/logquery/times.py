"""Reading, printing and bucketing times and durations."""

import re
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from .values import NUMBER, Duration, Time

_UNITS = {"d": 86_400_000, "h": 3_600_000, "m": 60_000, "s": 1000, "ms": 1}
_UNIT = r"ms|[dhms]"

DURATION = rf"(?:{NUMBER}(?:{_UNIT}))+"
DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
TIME = (
    DATE + r"T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,3})?"
    r"(?:Z|[+-](?:[01][0-9]|2[0-3]):[0-5][0-9])"
)

_TIME = re.compile(TIME)
_SIGNED_DURATION = re.compile(rf"-?{DURATION}")
_PART = re.compile(rf"({NUMBER})({_UNIT})")
_DECIMALS = re.compile(r"\.[0-9]+")
_DIRECTIVE = re.compile(r"%(.)")
_EPOCH = datetime.fromisoformat("1970-01-01T00:00:00+00:00")
_MILLISECOND = timedelta(milliseconds=1)
_FOUR_CENTURIES = 146_097 * _UNITS["d"]
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def parse_time(text):
    """Return the time of a TIME, or else None."""
    if not _TIME.fullmatch(text):
        return None
    # Python 3.10 needs a numeric zone, and all three decimals.
    text = _DECIMALS.sub(lambda match: match[0].ljust(4, "0"), text).replace("Z", "+00:00")
    try:
        return Time((datetime.fromisoformat(text) - _EPOCH) // _MILLISECOND)
    except ValueError:  # The date doesn't exist.
        return None


def parse_duration(text):
    """Return the duration of a DURATION with an optional minus, or else None."""
    if not _SIGNED_DURATION.fullmatch(text):
        return None
    total = sum(Fraction(Decimal(number)) * _UNITS[unit] for number, unit in _PART.findall(text))
    return Duration.nearest(-total if text.startswith("-") else total)


def _digits(integer):
    # Going through Decimal avoids str()'s limit on the number of digits.
    return str(Decimal(integer))


def format_time(time, template):
    """Replace the template's % directives with the parts of the time in UTC."""
    # The calendar repeats every 400 years, so no time overflows a datetime.
    cycles, rest = divmod(time.ms, _FOUR_CENTURIES)
    moment = _EPOCH + rest * _MILLISECOND
    parts = {
        "Y": _digits(moment.year + 400 * cycles).zfill(4),
        "m": f"{moment.month:02}",
        "d": f"{moment.day:02}",
        "H": f"{moment.hour:02}",
        "M": f"{moment.minute:02}",
        "S": f"{moment.second:02}",
        "a": _WEEKDAYS[moment.weekday()],
        "%": "%",
    }
    return _DIRECTIVE.sub(lambda match: parts.get(match[1], match[0]), template)


def plain_time(time):
    fraction = f".{time.ms % 1000:03}" if time.ms % 1000 else ""
    return format_time(time, "%Y-%m-%dT%H:%M:%S") + fraction + "Z"


def plain_duration(duration):
    text = "-" if duration.ms < 0 else ""
    rest = abs(duration.ms)
    for unit, size in _UNITS.items():
        count, rest = divmod(rest, size)
        if count:
            text += _digits(count) + unit
    return text or "0s"


def bucket(time, width):
    return Time(time.ms - time.ms % width.ms) if width.ms > 0 else None
