import csv
import re
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from toolbox.reading import parts, require


def widen(words: list[str], width: int) -> str:
    if len(words) == 1:
        return words[0]
    each, extra = divmod(width - sum(map(len, words)), len(words) - 1)
    return "".join(word + " " * (each + (index < extra)) for index, word in enumerate(words)).rstrip()


def wrap(width: int, justify: bool) -> Iterator[str]:
    require(width >= 1, "width")
    for index, paragraph in enumerate(filter(None, re.split(r"\n\s*\n", sys.stdin.read().strip()))):
        if index:
            yield ""
        line: list[str] = []
        for word in re.findall(rf"\S{{1,{width}}}", paragraph):
            if len(" ".join([*line, word])) > width:
                yield widen(line, width) if justify else " ".join(line)
                line = []
            line.append(word)
        yield " ".join(line)


def table() -> Iterator[str]:
    rows = list(csv.reader(sys.stdin))
    require(len({len(row) for row in rows}) == 1, "rows")
    columns = []
    for column in zip(*rows):
        filled = [cell for cell in column[1:] if cell]
        numeric = filled and all(re.fullmatch(r"-?\d+(\.\d+)?", cell) for cell in filled)
        columns.append([(str.rjust if numeric else str.ljust)(cell, max(map(len, column))) for cell in column])
    for index, row in enumerate(zip(*columns)):
        yield " | ".join(row).rstrip()
        if index == 0:
            yield "-+-".join("-" * len(cell) for cell in row)


def rle(mode: str) -> Iterator[str]:
    run = r"(\d*)(\\.|[^\d\\])"
    for line in sys.stdin.read().splitlines():
        if mode == "encode":
            runs = [(len(list(group)), re.sub(r"([0-9\\])", r"\\\1", mark)) for mark, group in groupby(line)]
            yield "".join(f"{count if count > 1 else ''}{mark}" for count, mark in runs)
        else:
            parts(f"(?:{run})*", line)
            runs = [(int(count or 1), mark[-1]) for count, mark in re.findall(run, line)]
            require(all(count for count, _ in runs), "a count of 0")
            yield "".join(mark * count for count, mark in runs)


def diff(old: str, new: str) -> Iterator[str]:
    before, after = (Path(name).read_text("utf-8").splitlines() for name in (old, new))
    common = [[0] * (len(after) + 1) for _ in range(len(before) + 1)]
    for i in reversed(range(len(before))):
        for j in reversed(range(len(after))):
            same = before[i] == after[j]
            common[i][j] = common[i + 1][j + 1] + 1 if same else max(common[i + 1][j], common[i][j + 1])
    i = j = 0
    while i < len(before) or j < len(after):
        if before[i : i + 1] == after[j : j + 1]:
            yield f"  {before[i]}"
            i, j = i + 1, j + 1
        elif i < len(before) and common[i + 1][j] == common[i][j]:
            yield f"- {before[i]}"
            i += 1
        else:
            yield f"+ {after[j]}"
            j += 1
    yield f"{len(after) - common[0][0]} added, {len(before) - common[0][0]} removed"
