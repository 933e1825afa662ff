from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import product

from toolbox.reading import filled_lines, parts, require

FIELD_RANGES = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]
DATE = r"(\d{4}-\d\d-\d\d)"


def field_values(field: str, low: int, high: int) -> list[int]:
    values: set[int] = set()
    for item in field.split(","):
        single, first, last, step = parts(r"(\d+)|(?:\*|(\d+)-(\d+))(?:/(\d+))?", item)
        start, end = int(single or first or low), int(single or last or high)
        require(low <= start <= end <= high, item)
        values.update(range(start, end + 1, int(step or 1)))
    return sorted(values)


def cron(expression: str, after: str, count: int) -> Iterator[str]:
    fields = expression.split()
    minutes, hours, days, months, weekdays = (
        field_values(field, *ends) for field, ends in zip(fields, FIELD_RANGES, strict=True)
    )
    combine = all if "*" in (fields[2], fields[4]) else any

    def next_time(start: datetime) -> datetime:
        for offset in range(3653):
            day = start.date() + timedelta(offset)
            on_weekday = any(weekday % 7 == day.isoweekday() % 7 for weekday in weekdays)
            if day.month in months and combine([day.day in days, on_weekday]):
                for hour, minute in product(hours, minutes):
                    if (found := datetime.combine(day, time(hour, minute))) > start:
                        return found
        raise ValueError("no next time")

    moment = datetime.strptime(after, "%Y-%m-%dT%H:%M")
    for _ in range(count):
        moment = next_time(moment)
        yield moment.isoformat(timespec="minutes")


def workdays(holiday: list[str]) -> Iterator[str]:
    holidays = set(map(date.fromisoformat, holiday))

    def works(day: date) -> bool:
        return day.weekday() < 5 and day not in holidays

    for line in filled_lines():
        first, sign, count, last = parts(rf"{DATE} *(?:([+-]) *(\d+)|\.\. *{DATE})", line)
        day = date.fromisoformat(first)
        if last:
            span = (date.fromisoformat(last) - day).days
            require(span >= 0, line)
            yield str(sum(works(day + timedelta(offset)) for offset in range(span + 1)))
            continue
        left = int(count)
        while left:
            day += timedelta(int(f"{sign}1"))
            left -= works(day)
        yield day.isoformat()
