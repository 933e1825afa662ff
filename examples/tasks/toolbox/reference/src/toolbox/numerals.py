import re
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from toolbox.reading import filled_lines, parts, require

NUMERALS = dict(M=1000, CM=900, D=500, CD=400, C=100, XC=90, L=50, XL=40, X=10, IX=9, V=5, IV=4, I=1)
SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def numeral(number: int) -> str:
    text = ""
    for letters, value in NUMERALS.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def roman() -> Iterator[str]:
    answers = {str(number): numeral(number) for number in range(1, 4000)}
    answers |= {letters: number for number, letters in answers.items()}
    for line in filled_lines():
        require(line.upper() in answers, line)
        yield answers[line.upper()]


def english(number: int) -> str:
    if number < 0:
        return f"minus {english(-number)}"
    for size, name in SCALES.items():
        if number >= size:
            return f"{english(number // size)} {name}" + (f" {english(number % size)}" if number % size else "")
    if number < 20:
        return SMALL[number]
    return TENS[number // 10 - 2] + (f"-{SMALL[number % 10]}" if number % 10 else "")


def spell() -> list[str]:
    return [english(int(parts(r"(-?\d{1,12})", line)[0])) for line in filled_lines()]


def base(source: int, to: int) -> Iterator[str]:
    require(2 <= source <= 36 and 2 <= to <= 36, "base")
    digits = f"([{DIGITS[:source]}]+)"
    for line in filled_lines():
        sign, whole, fraction = parts(rf"(-?){digits}(?:\.{digits})?", line.lower())
        scaled = int(whole + fraction, source) * to**8 // source ** len(fraction)
        text = "" if scaled else "0"
        sign = sign if scaled else ""
        while scaled or len(text) < 9:
            scaled, digit = divmod(scaled, to)
            text = DIGITS[digit] + text
        yield f"{sign}{text[:-8]}.{text[-8:]}".rstrip("0").rstrip(".")


def evaluate(text: str, names: dict[str, Fraction]) -> Fraction:
    tokens = [*re.findall(r"\d+(?:\.\d+)?|[a-z]+|\S", text), "end of line"]

    def take(mark: str) -> bool:
        return tokens[0] == mark and bool(tokens.pop(0))

    def total() -> Fraction:
        value = product()
        while tokens[0] in ("+", "-"):
            value += product() if tokens.pop(0) == "+" else -product()
        return value

    def product() -> Fraction:
        value = power()
        while tokens[0] in ("*", "/"):
            value *= power() if tokens.pop(0) == "*" else 1 / power()
        return value

    def power() -> Fraction:
        if take("-"):
            return -power()
        if take("("):
            value = total()
            require(take(")"), "an open parenthesis")
        else:
            token = tokens.pop(0)
            value = names[token] if token in names else Fraction(token)
        exponent = power() if take("^") else Fraction(1)
        require(exponent.denominator == 1, "exponent")
        return value**exponent.numerator

    result = total()
    require(take("end of line"), text)
    return result


def calc() -> Iterator[str]:
    names: dict[str, Fraction] = {}
    for line in filled_lines():
        name, expression = parts(r"(?:([a-z]+) *=)?(.*)", line)
        names[name] = evaluate(expression, names)
        yield str(names[name])


def settle() -> Iterator[str]:
    cents: Counter[str] = Counter()
    for line in filled_lines():
        payer, amount, rest = parts(r"(\S+)\s+(\d+(?:\.\d\d?)?)\s+(.+)", line)
        paid, people = int(Fraction(amount) * 100), rest.split()
        require(paid and len(set(people)) == len(people), line)
        cents[payer] += paid
        for index, person in enumerate(people):
            cents[person] -= paid // len(people) + (index < paid % len(people))
    if not any(cents.values()):
        yield "settled"
    while any(cents.values()):
        debtor, creditor = (pick(sorted(cents), key=cents.__getitem__) for pick in (min, max))
        paid = min(-cents[debtor], cents[creditor])
        cents.update({debtor: paid, creditor: -paid})
        yield f"{debtor} pays {creditor} {paid // 100}.{paid % 100:02}"
