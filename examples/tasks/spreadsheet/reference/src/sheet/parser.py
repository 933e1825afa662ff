import re
from fractions import Fraction

LEVELS = [("=", "<>", "<", "<=", ">", ">="), ("+", "-"), ("*", "/")]


class CellError(Exception):
    pass


def place(token: str) -> tuple[int, int]:
    if not re.fullmatch(r"[A-Z][1-9]\d*", token):
        raise CellError("#SYNTAX!")
    return int(token[1:]) - 1, ord(token[0]) - ord("A")


def parse(formula: str) -> tuple:
    tokens = [*re.findall(r"\d+(?:\.\d+)?|[A-Z]+\d*|<[>=]|>=|\S", formula.upper()), "", ""]

    def take(mark: str) -> bool:
        return tokens[0] == mark and tokens.pop(0) == mark

    def require(condition: bool) -> None:
        if not condition:
            raise CellError("#SYNTAX!")

    def expression(level: int = 0) -> tuple:
        if level == len(LEVELS):
            return atom()
        tree = expression(level + 1)
        while tokens[0] in LEVELS[level]:
            tree = (tokens.pop(0), tree, expression(level + 1))
        return tree

    def argument() -> tuple:
        if tokens[1] != ":":
            return expression()
        first, _, last = tokens.pop(0), tokens.pop(0), tokens.pop(0)
        return ("range", place(first), place(last))

    def atom() -> tuple:
        token = tokens.pop(0)
        if token == "-":
            return ("-", ("number", Fraction(0)), atom())
        if token == "(":
            tree = expression()
            require(take(")"))
            return tree
        if token[:1].isdigit():
            return ("number", Fraction(token))
        if not (token.isalpha() and take("(")):
            return ("cell", place(token))
        read = expression if token == "IF" else argument
        arguments = [read()]
        while take(","):
            arguments.append(read())
        require(take(")") and (token != "IF" or len(arguments) == 3))
        return ("call", token, arguments)

    tree = expression()
    require(take(""))
    return tree
