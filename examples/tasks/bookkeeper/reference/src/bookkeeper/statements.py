"""Reading a bank statement, and finding what a journal lacks of it."""

import csv
import datetime
import io
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from .amounts import Amount
from .journal import Posting, Transaction
from .sources import InputError

_BYTE_ORDER_MARK = "\ufeff"
_DATE_PARTS = {"y": "(?P<y>[0-9]{4})", "m": "(?P<m>[0-9]{1,2})", "d": "(?P<d>[0-9]{1,2})"}
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]{1,8})?")


@dataclass(frozen=True)
class Row:
    date: datetime.date
    description: str
    amount: Amount


def parse_statement(text, path, rules):
    """Return the Rows in the file's order, or raise InputError."""
    rows = []
    for number, cells in enumerate(_records(text, rules.separator), 1):
        if number > rules.skip:
            try:
                rows.append(_parse_row(cells, rules))
            except ValueError as error:
                raise InputError(f"{path}: bad row {number}") from error
    return rows


def new_transactions(journal, rows, rules):
    """The transactions for the rows that the journal does not have yet, by date."""
    known = Counter(
        (transaction.date, posting.amount)
        for transaction in journal.transactions
        for posting in transaction.postings
        if posting.account == rules.account
    )
    for row in sorted(rows, key=lambda row: row.date):
        other = rules.other_account(row.description)
        if other is None or not row.amount.number:
            continue
        if known[row.date, row.amount]:
            known[row.date, row.amount] -= 1
            continue
        postings = [Posting(None, rules.account, row.amount), Posting(None, other, -row.amount)]
        yield Transaction(None, row.date, "*", row.description, postings=postings)


def _records(text, separator):
    """The cells of each row. Empty lines are not rows."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text.removeprefix(_BYTE_ORDER_MARK), newline="")
    for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
        if cells:
            yield [cell.strip(" ") for cell in cells]


def _parse_row(cells, rules):
    """Raises ValueError for a bad row, as do the parsers of its cells."""
    if len(cells) < len(rules.columns):
        raise ValueError("too few cells")
    named = list(zip(rules.columns, cells))
    cell = dict(named)
    if "amount" in cell:
        number = _parse_number(cell["amount"], rules.decimal)
    else:
        number = _parse_number(cell["in"] or "0", rules.decimal)
        number -= _parse_number(cell["out"] or "0", rules.decimal)
    description = " ".join(text for name, text in named if name == "description")
    return Row(
        _parse_date(cell["date"], rules.dates),
        " ".join(description.replace(";", ",").split()) or "(none)",
        Amount(number, rules.commodity),
    )


def _parse_date(text, order):
    match = re.fullmatch("[-/.]".join(_DATE_PARTS[part] for part in order), text)
    if not match:
        raise ValueError(f"bad date: {text}")
    return datetime.date(int(match["y"]), int(match["m"]), int(match["d"]))


def _parse_number(text, mark):
    text = text.replace("," if mark == "." else ".", "").replace(mark, ".")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"bad number: {text}")
    return Fraction(text)
