"""Exact amounts of commodities, their sums, and how both are read and printed."""

import re
from dataclasses import dataclass
from fractions import Fraction

PLAIN = ""
DEFAULT_DECIMALS = 2

_NUMBER = re.compile(r"(-?)([0-9]+|[0-9]{1,3}(?:,[0-9]{3})+)(?:\.([0-9]{1,8}))?")
_COMMODITY = re.compile(r"[A-Z]{1,8}")


@dataclass(frozen=True)
class Amount:
    number: Fraction
    commodity: str = PLAIN

    def __neg__(self):
        return Amount(-self.number, self.commodity)

    def times(self, factor):
        return Amount(self.number * factor, self.commodity)


ZERO = Amount(Fraction(0))


class Sum:
    """A total in any number of commodities. It is false when zero in all of them."""

    def __init__(self, amounts=()):
        self._numbers = {}
        self.add(*amounts)

    def add(self, *amounts):
        for amount in amounts:
            before = self._numbers.get(amount.commodity, 0)
            self._numbers[amount.commodity] = before + amount.number

    def amounts(self):
        """The amounts that are not zero, sorted by commodity."""
        return [Amount(n, commodity) for commodity, n in sorted(self._numbers.items()) if n]

    def amount_in(self, commodity):
        return Amount(self._numbers.get(commodity, Fraction(0)), commodity)

    def __bool__(self):
        return any(self._numbers.values())


def parse_commodity(text):
    """Return the commodity, or None if the text does not name one."""
    return text if _COMMODITY.fullmatch(text) else None


def parse_amount(words):
    """Return the amount that the words spell, or None."""
    if len(words) not in (1, 2):
        return None
    match = _NUMBER.fullmatch(words[0])
    commodity = parse_commodity(words[1]) if len(words) == 2 else PLAIN
    if not match or commodity is None:
        return None
    sign, whole, fraction = match.groups("")
    digits = int(sign + whole.replace(",", "") + fraction)
    return Amount(Fraction(digits, 10 ** len(fraction)), commodity)


class Style:
    """Prints amounts with the decimals that a journal declares."""

    def __init__(self):
        self.declared = {}

    def decimals(self, commodity):
        return self.declared.get(commodity, DEFAULT_DECIMALS)

    def rounded(self, amount):
        return _format(amount, self.decimals(amount.commodity))

    def rounds_to_zero(self, amount):
        return 2 * abs(amount.number) * 10 ** self.decimals(amount.commodity) < 1

    def exact(self, amount):
        """Never rounds. Not for converted amounts, whose decimals may have no end."""
        places = self.decimals(amount.commodity)
        while 10**places % amount.number.denominator:
            places += 1
        return _format(amount, places)

    def sum(self, total):
        return ", ".join(self.rounded(amount) for amount in total.amounts() or [ZERO])


def percentage(part, whole):
    """One number as a whole percentage of another."""
    return _format(Amount(100 * part / whole), 0) + "%"


def _format(amount, places):
    """Rounds a half away from zero."""
    scale = 10**places
    numerator, denominator = amount.number.as_integer_ratio()
    units = (2 * abs(numerator) * scale + denominator) // (2 * denominator)
    whole, fraction = divmod(units, scale)
    sign = "-" if numerator < 0 and units else ""
    text = f"{sign}{whole}.{fraction:0{places}d}" if places else f"{sign}{whole}"
    return text if amount.commodity == PLAIN else f"{text} {amount.commodity}"
