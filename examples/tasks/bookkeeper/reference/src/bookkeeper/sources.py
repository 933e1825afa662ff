"""The lines of a journal, across files, and errors located in them."""

import os
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    source: str
    line: int


class InputError(Exception):
    """A fault in what a file holds."""


class JournalError(InputError):
    def __init__(self, where, message):
        super().__init__(f"{where.source}:{where.line}: {message}")


def read_file(path):
    with open(path, "rb") as file:
        return file.read().decode("utf-8")


def numbered_lines(text):
    return enumerate(re.split(r"\r?\n", text), 1)


class _File:
    def __init__(self, text, path):
        self.source = "-" if path is None else path
        self.folder = "" if path is None else os.path.dirname(path)
        self.identity = None if path is None else os.path.realpath(path)
        self.lines = numbered_lines(text)


class Reader:
    """Yields (Location, line) in the order of reading. The line is None at a file's end."""

    def __init__(self, text, path):
        self._files = [_File(text, path)]  # those still being read, innermost last

    def __iter__(self):
        while self._files:
            file = self._files[-1]
            number, line = next(file.lines, (0, None))
            if line is None:
                self._files.pop()
            yield Location(file.source, number), line

    def include(self, path, where):
        """Make the lines of that file the next to be read."""
        source = os.path.join(self._files[-1].folder, path)
        try:
            file = _File(read_file(source), source)
        except (OSError, ValueError) as error:  # ValueError: not UTF-8, or a NUL in the path
            raise JournalError(where, f"cannot include {path}") from error
        if any(file.identity == other.identity for other in self._files):
            raise JournalError(where, "include cycle")
        self._files.append(file)
