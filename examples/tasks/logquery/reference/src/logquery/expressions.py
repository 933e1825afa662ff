"""Building expressions, each a function from a record to a value."""

import operator
from fractions import Fraction

from .values import Duration, Time, equal, is_whole

_ORDERED = (Fraction, str, Time, Duration)


def _differs(left, right):
    return left is not None and right is not None and not equal(left, right)


def _contains(whole, part):
    if type(whole) is list:
        return any(equal(item, part) for item in whole)
    return type(whole) is str and type(part) is str and part in whole


def _like(text, pattern):
    """Match a wildcard pattern, only ever backtracking to the latest star."""
    t = p = 0
    retry = None
    while t < len(text):
        char = pattern[p : p + 1]
        if char == "*":
            p += 1
            retry = (t + 1, p)
        elif char in ("?", text[t]):
            t += 1
            p += 1
        elif retry:
            t, p = retry
            retry = (t + 1, p)
        else:
            return False
    return not pattern[p:].strip("*")


def _only_for(types, compare):
    return lambda a, b: type(a) is type(b) and type(a) in types and compare(a, b)


OPERATORS = {
    "==": equal,
    "!=": _differs,
    "<": _only_for(_ORDERED, operator.lt),
    "<=": _only_for(_ORDERED, operator.le),
    ">": _only_for(_ORDERED, operator.gt),
    ">=": _only_for(_ORDERED, operator.ge),
    "contains": _contains,
    "like": _only_for((str,), _like),
}


_ARITHMETIC = {
    (Fraction, "+", Fraction): operator.add,
    (Fraction, "-", Fraction): operator.sub,
    (Fraction, "*", Fraction): operator.mul,
    (Fraction, "/", Fraction): lambda a, b: a / b if b else None,
    (Fraction, "%", Fraction): lambda a, b: a % b if b else None,
    (str, "+", str): operator.add,
    (list, "+", list): operator.add,
    (Time, "-", Time): lambda a, b: Duration(a.ms - b.ms),
    (Time, "+", Duration): lambda a, b: Time(a.ms + b.ms),
    (Duration, "+", Time): lambda a, b: Time(a.ms + b.ms),
    (Time, "-", Duration): lambda a, b: Time(a.ms - b.ms),
    (Duration, "+", Duration): lambda a, b: Duration(a.ms + b.ms),
    (Duration, "-", Duration): lambda a, b: Duration(a.ms - b.ms),
    (Duration, "*", Fraction): lambda a, b: Duration.nearest(a.ms * b),
    (Fraction, "*", Duration): lambda a, b: Duration.nearest(a * b.ms),
    (Duration, "/", Fraction): lambda a, b: Duration.nearest(a.ms / b) if b else None,
    (Duration, "/", Duration): lambda a, b: Fraction(a.ms, b.ms) if b.ms else None,
}


def calculate(left, symbol, right):
    """Apply an arithmetic operator, giving None if the types don't suit it."""
    compute = _ARITHMETIC.get((type(left), symbol, type(right)))
    return compute(left, right) if compute else None


def constant(value):
    return lambda record: value


def field(name):
    return lambda record: record.get(name)


def parameter(index):
    """Only for the expression of a `def`, whose record is a functions.Frame."""
    return lambda frame: frame.arguments[index]


def list_of(items):
    return lambda record: [item(record) for item in items]


def call(function, arguments):
    return lambda record: function.call(record, [argument(record) for argument in arguments])


def indexing(operand, index):
    def evaluate(record):
        sequence, i = operand(record), index(record)
        if type(sequence) in (str, list) and is_whole(i) and -len(sequence) <= i < len(sequence):
            return sequence[int(i)]
        return None

    return evaluate


def minus(operand):
    def evaluate(record):
        value = operand(record)
        if type(value) is Duration:
            return Duration(-value.ms)
        return -value if type(value) is Fraction else None

    return evaluate


def arithmetic(first, steps):
    """Apply each (symbol, operand) step in turn, from left to right."""

    def evaluate(record):
        value = first(record)
        for symbol, operand in steps:
            value = calculate(value, symbol, operand(record))
        return value

    return evaluate


def not_null(operand):
    return lambda record: operand(record) is not None


def comparison(symbol, left, right):
    compare = OPERATORS[symbol]
    return lambda record: compare(left(record), right(record))


def membership(left, choices):
    def evaluate(record):
        value = left(record)
        return any(equal(value, choice(record)) for choice in choices)

    return evaluate


def negation(operand):
    return lambda record: operand(record) is not True


def conjunction(operands):
    return lambda record: all([operand(record) is True for operand in operands])


def disjunction(operands):
    return lambda record: any([operand(record) is True for operand in operands])
