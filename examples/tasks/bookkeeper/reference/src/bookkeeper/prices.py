"""Market prices, and conversion between commodities."""

import datetime
from bisect import bisect_right
from dataclasses import dataclass

from .amounts import Amount


@dataclass(frozen=True)
class Price:
    date: datetime.date
    commodity: str
    amount: Amount


class Rates:
    def __init__(self, prices):
        """The prices must be by date, and then in the journal's order."""
        self._history = {}  # source -> target -> [(date, rate)]
        for price in prices:
            source, target, rate = price.commodity, price.amount.commodity, price.amount.number
            self._record(source, target, price.date, rate)
            self._record(target, source, price.date, 1 / rate)

    def _record(self, source, target, date, rate):
        self._history.setdefault(source, {}).setdefault(target, []).append((date, rate))

    def _simple_rate(self, source, target, date):
        history = self._history.get(source, {}).get(target, [])
        index = bisect_right(history, date, key=lambda entry: entry[0])
        return history[index - 1][1] if index else None

    def _rate(self, source, target, date):
        rate = self._simple_rate(source, target, date)
        if rate is not None:
            return rate
        for middle in sorted(self._history.get(source, {})):
            first = self._simple_rate(source, middle, date)
            second = self._simple_rate(middle, target, date)
            if first is not None and second is not None:
                return first * second
        return None

    def convert(self, amount, target, date):
        """The amount in the target commodity, or as it is if there is no rate."""
        if amount.commodity == target:
            return amount
        rate = self._rate(amount.commodity, target, date)
        return amount if rate is None else Amount(amount.number * rate, target)
