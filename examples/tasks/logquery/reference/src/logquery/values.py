"""Comparing, ordering and rounding values.

A value is a Fraction, bool, None, str, Time, Duration or list of values. Lists
are shared between records, so they are never changed in place.
"""

from dataclasses import dataclass
from fractions import Fraction

NUMBER = r"[0-9]+(?:\.[0-9]+)?"


@dataclass(frozen=True, order=True)
class _Milliseconds:
    ms: int

    @classmethod
    def nearest(cls, ms):
        """Build one from any number of milliseconds, rounding a half away from zero."""
        return cls(nearest_integer(ms.numerator, ms.denominator))


class Time(_Milliseconds):
    """Whole milliseconds since 1970-01-01T00:00:00Z."""


class Duration(_Milliseconds):
    """Whole milliseconds, which may be negative."""


_TYPE_ORDER = {bool: 0, Fraction: 1, Duration: 2, Time: 3, str: 4, list: 5, type(None): 6}


def is_whole(value):
    return type(value) is Fraction and value.denominator == 1


def equal(left, right):
    if type(left) is not type(right):
        return False
    if type(left) is not list:
        return left == right
    return len(left) == len(right) and all([equal(a, b) for a, b in zip(left, right)])


def equality_key(value):
    """Return a hashable key that two values share only if they are equal."""
    if type(value) is list:
        return list, tuple([equality_key(item) for item in value])
    return type(value), value


def sort_key(value):
    """Return a key for ascending order, with lists tied and nulls last."""
    return _TYPE_ORDER[type(value)], None if type(value) is list else value


def nearest_integer(numerator, denominator):
    """Divide by a positive denominator, rounding a half away from zero."""
    magnitude = (2 * abs(numerator) + denominator) // (2 * denominator)
    return -magnitude if numerator < 0 else magnitude
