"""The output formats. Each takes a list of records and gives lines."""

import re
from fractions import Fraction

from .records import format_record, plain_form
from .values import Duration, Time

_JSON_ESCAPES = {
    **{code: f"\\u{code:04x}" for code in range(0x20)},
    **str.maketrans({'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}),
}
_TABLE_ESCAPES = str.maketrans({"\n": "\\n", "\t": "\\t"})
_CSV_NEEDS_QUOTES = re.compile(r'[,"\n\r]')


def _pairs(records):
    return map(format_record, records)


def _json_value(value):
    if type(value) is str:
        return '"' + value.translate(_JSON_ESCAPES) + '"'
    if type(value) in (Time, Duration):
        return _json_value(plain_form(value))
    if type(value) is list:
        return "[" + ",".join([_json_value(item) for item in value]) + "]"
    return plain_form(value)


def _json(records):
    for record in records:
        members = [f"{_json_value(name)}:{_json_value(value)}" for name, value in record.items()]
        yield "{" + ",".join(members) + "}"


def _columns(records):
    return list(dict.fromkeys(name for record in records for name in record))


def _cell(value):
    return "" if value is None else plain_form(value)


def _csv_quote(cell):
    return '"' + cell.replace('"', '""') + '"' if _CSV_NEEDS_QUOTES.search(cell) else cell


def _csv(records):
    names = _columns(records)
    if not names:
        return
    yield ",".join(names)
    for record in records:
        yield ",".join([_csv_quote(_cell(record.get(name))) for name in names])


def _table_column(name, records):
    """Return the column's name, rule and cells, all padded to its width."""
    values = [record.get(name) for record in records]
    cells = [_cell(value).translate(_TABLE_ESCAPES) for value in values]
    width = max(map(len, [name, *cells]))
    types = {type(value) for value in values if value is not None}
    align = str.rjust if types == {Fraction} else str.ljust
    return [align(text, width) for text in [name, "-" * width, *cells]]


def _table(records):
    columns = [_table_column(name, records) for name in _columns(records)]
    return ("  ".join(row).rstrip(" ") for row in zip(*columns))


FORMATS = {"pairs": _pairs, "json": _json, "csv": _csv, "table": _table}
