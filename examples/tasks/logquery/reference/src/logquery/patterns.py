"""The text patterns of the parse stage."""

import re

from .records import NAME

_PIECE = re.compile(r"(?P<literal>\{\{|\}\}|[^{}])|\{(?P<hole>(?:" + NAME + r")?)\}|[{}]")


class Pattern:
    def __init__(self, text):
        """Compile a pattern, raising ValueError if it is malformed."""
        self.holes = []  # Their names, with "" for a hole that is thrown away.
        self.literals = [""]  # The texts before, between and after the holes.
        for piece in _PIECE.finditer(text):
            if piece["literal"]:
                self.literals[-1] += piece["literal"][0]
                continue
            name = piece["hole"]
            if name is None:
                raise ValueError("stray brace")
            if self.holes and not self.literals[-1]:
                raise ValueError("nothing between two holes")
            if name and name in self.holes:
                raise ValueError("name used twice")
            self.holes.append(name)
            self.literals.append("")

    def match(self, text):
        """Return the named holes' texts by name, or None if there is no match."""
        if not self.holes:
            return {} if text == self.literals[0] else None
        first, *middle, last = self.literals
        start, end = len(first), len(text) - len(last)
        if start > end or not text.startswith(first) or not text.endswith(last):
            return None
        # A literal's earliest place leaves the most room for the rest of the
        # pattern, so there is never a need to backtrack.
        taken = []
        for literal in middle:
            found = text.find(literal, start, end)
            if found < 0:
                return None
            taken.append(text[start:found])
            start = found + len(literal)
        taken.append(text[start:end])
        return {name: part for name, part in zip(self.holes, taken) if name}
