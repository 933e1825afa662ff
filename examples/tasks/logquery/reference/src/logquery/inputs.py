"""The input formats, and reading records from files and streams."""

import json
import re
from decimal import Decimal, InvalidOperation
from fractions import Fraction

from .records import parse_bare, parse_record
from .times import parse_time

_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_.]")
_NAME_START = re.compile(r"[A-Za-z_]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_CSV_CELL = re.compile(r'("[^"]*(?:""[^"]*)*"|(?!")[^,]*)(,|\Z)')


class BadLine(Exception):
    pass


class UnreadableFile(Exception):
    def __init__(self, path, reason):
        super().__init__(f"can't read {path}: {reason}")


def _to_name(key):
    name = _NOT_IN_NAME.sub("_", key)
    return name if _NAME_START.match(name) else "_" + name


def _parse_pairs(line):
    return parse_record(line.strip(" "))


def _parse_line(line):
    return {"line": line}


def _json_number(text):
    try:
        return Fraction(Decimal(text))
    except InvalidOperation:
        raise ValueError("exponent out of range") from None


def _json_constant(text):
    raise ValueError(f"{text} is not JSON")


# An object becomes a tuple of (key, value) pairs, which keeps repeated keys.
_JSON = json.JSONDecoder(
    object_pairs_hook=tuple,
    parse_int=_json_number,
    parse_float=_json_number,
    parse_constant=_json_constant,
)


def _json_value(value):
    if type(value) is str:
        # Half of a surrogate pair could not be printed as UTF-8.
        return parse_time(value) or _SURROGATE.sub("\ufffd", value)
    if type(value) is list:
        return [_json_value(item) for item in value]
    return None if type(value) is tuple else value


def _flatten(members, prefix, record):
    for key, value in members:
        if type(value) is tuple:
            _flatten(value, f"{prefix}{key}.", record)
        else:
            record[_to_name(prefix + key)] = _json_value(value)


def _parse_json(line):
    members = _JSON.decode(line)
    if type(members) is not tuple:
        raise ValueError("not an object")
    record = {}
    _flatten(members, "", record)
    return record


def _csv_cells(line):
    """Return the cells as written, including any quotes."""
    cells, position = [], 0
    while match := _CSV_CELL.match(line, position):
        cells.append(match[1])
        if not match[2]:
            return cells
        position = match.end()
    raise ValueError("bad quotes")


def _csv_cell(cell, parse_unquoted):
    return cell[1:-1].replace('""', '"') if cell.startswith('"') else parse_unquoted(cell)


def _csv_parser():
    names = []

    def parse(line):
        cells = _csv_cells(line)
        if not names:
            names.extend(_to_name(_csv_cell(cell, str)) for cell in cells)
            return None
        if len(cells) != len(names):
            raise ValueError("wrong number of cells")
        return {name: _csv_cell(cell, parse_bare) for name, cell in zip(names, cells)}

    return parse


# Each makes a parser for the lines of one source. A parser gives a record, or
# None for a header, and raises ValueError for a bad line.
INPUT_FORMATS = {
    "pairs": lambda: _parse_pairs,
    "json": lambda: _parse_json,
    "csv": _csv_parser,
    "lines": lambda: _parse_line,
}


def _format_of(path):
    if path.endswith(".jsonl"):
        return "json"
    return "csv" if path.endswith(".csv") else "pairs"


class Reader:
    """Reads the sources of a run, counting the bad lines that it skips."""

    def __init__(self, strict):
        self.strict = strict
        self.skipped = 0

    def read_file(self, path, input_format=None):
        if "\0" in path:
            raise UnreadableFile(path, "not a file name")
        try:
            with open(path, "rb") as stream:
                return self.read_stream(stream, path, input_format or _format_of(path))
        except OSError as error:
            raise UnreadableFile(path, error.strerror) from None

    def read_stream(self, stream, source, input_format):
        parse = INPUT_FORMATS[input_format]()
        records = []
        for number, line in enumerate(stream, 1):
            if line.endswith(b"\n"):
                line = line[:-1].removesuffix(b"\r")
            if not line.strip(b" "):
                continue
            try:
                record = parse(line.decode("utf-8"))
            except ValueError:  # Includes invalid UTF-8.
                if self.strict:
                    raise BadLine(f"{source}:{number}: bad line") from None
                self.skipped += 1
                continue
            if record is not None:
                records.append(record)
        return records
