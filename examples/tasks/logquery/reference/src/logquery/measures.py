"""The measures that summarize a group of records."""

import math
from collections import Counter
from fractions import Fraction
from typing import Callable, NamedTuple

from .values import Duration, equality_key, sort_key


class Measure(NamedTuple):
    compute: Callable  # Takes the values, none of which is null.
    numeric: bool = False  # Whether values other than numbers are left out.
    durations: bool = False  # Whether durations are used when there are no numbers.
    optional: bool = False  # Whether the expression may be left out.
    needs_percent: bool = False  # Whether compute also takes a percentage.

    def takes(self, expression, percent):
        """Tell whether the arguments fit. Each is None if it was left out."""
        if expression is None:
            return self.optional
        if percent is None:
            return not self.needs_percent
        return self.needs_percent and 0 < percent <= 100

    def summarize(self, expression, percent, records):
        if expression is None:
            values = [True] * len(records)
        else:
            values = [expression(record) for record in records]
        extra = (percent,) if self.needs_percent else ()
        if not self.numeric:
            return self.compute([value for value in values if value is not None], *extra)
        numbers = [value for value in values if type(value) is Fraction]
        if self.durations and not numbers:
            lengths = [Fraction(value.ms) for value in values if type(value) is Duration]
            if lengths:
                return Duration.nearest(self.compute(lengths, *extra))
        return self.compute(numbers, *extra)


def frequencies(values):
    """Return (value, count) for each different value, in the order first seen."""
    firsts, counts = {}, Counter()
    for value in values:
        key = equality_key(value)
        firsts.setdefault(key, value)
        counts[key] += 1
    return [(value, counts[key]) for key, value in firsts.items()]


def _or_null(compute):
    return lambda values, *rest: compute(values, *rest) if values else None


def _sum(numbers):
    return sum(numbers, Fraction(0))


def _mean(numbers):
    return _sum(numbers) / len(numbers)


def _median(numbers):
    ordered = sorted(numbers)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _percentile(numbers, percent):
    return sorted(numbers)[math.ceil(percent * len(numbers) / 100) - 1]


def _variance(numbers):
    return _mean([number * number for number in numbers]) - _mean(numbers) ** 2


def _mode(values):
    return max(frequencies(values), key=lambda pair: pair[1])[0]


MEASURES = {
    "count": Measure(lambda values: Fraction(sum(v is not False for v in values)), optional=True),
    "distinct": Measure(lambda values: Fraction(len(set(map(equality_key, values))))),
    "sum": Measure(_sum, numeric=True, durations=True),
    "avg": Measure(_or_null(_mean), numeric=True, durations=True),
    "median": Measure(_or_null(_median), numeric=True, durations=True),
    "percentile": Measure(_or_null(_percentile), numeric=True, durations=True, needs_percent=True),
    "variance": Measure(_or_null(_variance), numeric=True),
    "min": Measure(_or_null(lambda values: min(values, key=sort_key))),
    "max": Measure(_or_null(lambda values: max(values, key=sort_key))),
    "first": Measure(_or_null(lambda values: values[0])),
    "last": Measure(_or_null(lambda values: values[-1])),
    "mode": Measure(_or_null(_mode)),
    "collect": Measure(list),
}
