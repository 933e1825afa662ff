"""Splitting a query into tokens."""

import re
from typing import NamedTuple

from .records import NAME, STRING
from .times import DATE, DURATION, TIME
from .values import NUMBER

# A stray character becomes an "invalid" token rather than an error, so that
# the parser can still report a mistake that comes before it.
_TOKEN = re.compile(
    r"(?P<space>[ \t\n]+|#[^\n]*)"
    rf"|(?P<word>{NAME})"
    rf"|(?P<backticked>`{NAME}`)"
    # A unit is never the start of a longer word, as in `top 3status`.
    rf"|(?P<duration>{DURATION}(?![A-Za-z_]))"
    # A malformed time is not a date with something else after it.
    rf"|(?P<time>@(?:{TIME}|{DATE}(?![T0-9])))"
    rf"|(?P<number>{NUMBER})"
    rf"|(?P<string>{STRING})"
    r"|(?P<symbol>[=!<>]=|[<>|,;()\[\]=+*/%-])"
    r"|(?P<invalid>.)"
)


class Token(NamedTuple):
    kind: str
    text: str  # As written, including any quotes or backticks.
    position: int  # Counting from 1.


def tokenize(query):
    for match in _TOKEN.finditer(query):
        if match.lastgroup != "space":
            yield Token(match.lastgroup, match[0], match.start() + 1)
    yield Token("end", "", len(query) + 1)
