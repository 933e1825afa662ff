"""The calendar: weeks, months, quarters and years."""

import calendar
import datetime
import re
from dataclasses import dataclass

UNITS = ("week", "month", "quarter", "year")

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_LABEL = re.compile(r"([0-9]{4})(?:-W([0-9]{2})|-([0-9]{2})|-Q([1-4]))?")


@dataclass(frozen=True)
class Period:
    unit: str
    first: datetime.date

    @classmethod
    def containing(cls, date, unit):
        if unit == "week":
            return cls(unit, date - datetime.timedelta(days=date.weekday()))
        month = date.month - (date.month - 1) % _MONTHS[unit]
        return cls(unit, datetime.date(date.year, month, 1))

    @property
    def last(self):
        following = _shift(self.first, 1, self.unit)
        return following - datetime.timedelta(days=1) if following else datetime.date.max

    @property
    def label(self):
        if self.unit == "week":
            year, week, _ = self.first.isocalendar()
            return f"{year:04d}-W{week:02d}"
        year, month = self.first.year, self.first.month
        if self.unit == "month":
            return f"{year:04d}-{month:02d}"
        if self.unit == "quarter":
            return f"{year:04d}-Q{(month + 2) // 3}"
        return f"{year:04d}"


def parse_unit(text):
    """Return the unit, or None if the text does not name one."""
    return text if text in UNITS else None


def parse_period(text):
    """Return the Period with this label, or None if there is none."""
    match = _LABEL.fullmatch(text)
    if not match:
        return None
    year, week, month, quarter = match.groups()
    try:
        if week:
            return Period("week", datetime.date.fromisocalendar(int(year), int(week), 1))
        if month:
            return Period("month", datetime.date(int(year), int(month), 1))
        if quarter:
            return Period("quarter", datetime.date(int(year), 3 * int(quarter) - 2, 1))
        return Period("year", datetime.date(int(year), 1, 1))
    except ValueError:
        return None


def overlapping(start, end, unit):
    """The periods that have a day from start to end."""
    first = Period.containing(start, unit).first
    return [Period(unit, date) for date in series(first, end, 1, unit)]


def series(start, end, step, unit):
    """The start plus 0, step, 2 * step, ... units, up to and including the end."""
    date, count = start, 0
    while date is not None and date <= end:
        yield date
        count += step
        date = _shift(start, count, unit)


def _shift(date, count, unit):
    """The date so many units later, or None if that is past the calendar's end."""
    if unit == "week":
        day = date.toordinal() + 7 * count
        return datetime.date.fromordinal(day) if day <= datetime.date.max.toordinal() else None
    year, month = divmod(12 * date.year + date.month - 1 + count * _MONTHS[unit], 12)
    if year > datetime.MAXYEAR:
        return None
    _, length = calendar.monthrange(year, month + 1)
    return datetime.date(year, month + 1, min(date.day, length))
