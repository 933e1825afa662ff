import csv
import operator
import re
import sys
from fractions import Fraction
from itertools import product

from sheet.parser import CellError, parse

OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "=": operator.eq,
    "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}
FUNCTIONS = {
    "SUM": sum,
    "COUNT": len,
    "MIN": lambda numbers: min(numbers, default=0),
    "MAX": lambda numbers: max(numbers, default=0),
    "AVERAGE": lambda numbers: sum(numbers) / len(numbers),
}


class Sheet:
    def __init__(self, rows: list[list[str]]) -> None:
        self.texts = {(y, x): text for y, row in enumerate(rows) for x, text in enumerate(row)}
        self.values: dict[tuple[int, int], Fraction | str | CellError] = {}

    def value(self, place: tuple[int, int]) -> Fraction | str:
        text = self.texts.get(place, "")
        if not text.startswith("="):
            return Fraction(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else text
        if place not in self.values:
            self.values[place] = CellError("#CYCLE!")
            try:
                self.values[place] = self.evaluate(parse(text[1:]))
            except ZeroDivisionError:
                self.values[place] = CellError("#DIV/0!")
            except CellError as error:
                self.values[place] = error
        result = self.values[place]
        if isinstance(result, CellError):
            raise result
        return result

    def number(self, tree: tuple) -> Fraction:
        result = self.evaluate(tree)
        if isinstance(result, str):
            raise CellError("#VALUE!")
        return result

    def numbers(self, tree: tuple) -> list[Fraction]:
        if tree[0] != "range":
            return [self.number(tree)]
        places = product(*(range(min(ends), max(ends) + 1) for ends in zip(tree[1], tree[2])))
        return [value for value in map(self.value, places) if isinstance(value, Fraction)]

    def evaluate(self, tree: tuple) -> Fraction | str:
        match tree:
            case ("number", number):
                return number
            case ("cell", place):
                return self.value(place) or Fraction(0)
            case ("call", "IF", [condition, yes, no]):
                return self.evaluate(yes if self.number(condition) else no)
            case ("call", name, arguments):
                if name not in FUNCTIONS:
                    raise CellError("#NAME?")
                return Fraction(FUNCTIONS[name]([number for each in arguments for number in self.numbers(each)]))
        return Fraction(OPERATORS[tree[0]](self.number(tree[1]), self.number(tree[2])))

    def show(self, place: tuple[int, int]) -> str:
        if not self.texts[place].startswith("="):
            return self.texts[place]
        try:
            result = self.value(place)
        except CellError as error:
            return str(error)
        if isinstance(result, str):
            return result
        units = int(abs(result) * 10_000 + Fraction(1, 2))
        sign = "-" if result < 0 and units else ""
        return f"{sign}{units // 10_000}.{units % 10_000:04}".rstrip("0").rstrip(".")


if __name__ == "__main__":
    sys.setrecursionlimit(100_000)
    rows = list(csv.reader(sys.stdin))
    sheet = Sheet(rows)
    shown = [[sheet.show((y, x)) for x in range(len(row))] for y, row in enumerate(rows)]
    csv.writer(sys.stdout, lineterminator="\n").writerows(shown)
