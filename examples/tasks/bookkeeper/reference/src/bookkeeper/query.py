"""The query language. A query becomes a predicate of a transaction and a posting."""

import operator
import re
from collections import deque

from .amounts import PLAIN, parse_amount, parse_commodity
from .journal import parse_account, parse_tag

_MARKS = {"cleared": "*", "pending": "!", "none": ""}
_COMPARISONS = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class QueryError(Exception):
    def __init__(self, reason):
        super().__init__(f"bad query: {reason}")


def parse_query(tokens):
    """Return the predicate, or raise QueryError."""
    if not tokens:
        return lambda t, p: True
    tokens = deque(tokens)
    predicate = _either(tokens)
    if tokens:
        raise QueryError(f"unexpected {tokens[0]}")
    return predicate


def _accept(tokens, word):
    if tokens and tokens[0] == word:
        tokens.popleft()
        return True
    return False


def _combine(quantifier, parts):
    if len(parts) == 1:
        return parts[0]
    return lambda t, p: quantifier(part(t, p) for part in parts)


def _either(tokens):
    parts = [_both(tokens)]
    while tokens and tokens[0] != ")":
        _accept(tokens, "or")
        parts.append(_both(tokens))
    return _combine(any, parts)


def _both(tokens):
    parts = [_single(tokens)]
    while _accept(tokens, "and"):
        parts.append(_single(tokens))
    return _combine(all, parts)


def _single(tokens):
    if not tokens:
        raise QueryError("it ends too soon")
    token = tokens.popleft()
    if token == "not":
        negated = _single(tokens)
        return lambda t, p: not negated(t, p)
    if token == "(":
        group = _either(tokens)
        if not _accept(tokens, ")"):
            raise QueryError("missing )")
        return group
    if token in ("and", "or", ")"):
        raise QueryError(f"unexpected {token}")
    return _term(token)


def _term(token):
    key, *rest = re.split(r"(<=|>=|[=<>])", token, maxsplit=1)
    if not rest:
        return lambda t, p: token.lower() in p.account.lower()
    sign, text = rest
    if key == "amt" and (amount := parse_amount([text])):
        compare = _COMPARISONS[sign]
        return lambda t, p: compare(p.amount.number, amount.number)
    if sign == "=":
        if key == "desc":
            return lambda t, p: text.lower() in t.description.lower()
        if key == "under" and parse_account(text):
            return lambda t, p: p.account == text or p.account.startswith(f"{text}:")
        if key == "mark" and text in _MARKS:
            return lambda t, p: t.mark == _MARKS[text]
        if key == "cur" and (text == PLAIN or parse_commodity(text)):
            return lambda t, p: p.amount.commodity == text
        if key == "tag" and (tag := parse_tag(text)):
            name, value = tag
            if not value:
                return lambda t, p: name in t.tags_of(p)
            return lambda t, p: t.tags_of(p).get(name) == value
    raise QueryError(f"not a term: {token}")
