import re
import sys


def filled_lines() -> list[str]:
    return [line.strip() for line in sys.stdin if line.strip()]


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def parts(pattern: str, text: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, text, re.ASCII)
    if not match:
        raise ValueError(text)
    return match.groups("")
