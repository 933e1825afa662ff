"""Checks of open and closed accounts, and of balance assertions."""

from collections import defaultdict

from .amounts import Sum
from .sources import JournalError


def check_guards(journal):
    """Raise JournalError at the first slip. The journal must be balanced and sorted."""
    balances = defaultdict(Sum)
    for transaction in journal.transactions:
        for posting in transaction.postings:
            _check_account(journal, posting, transaction.date)
            balance = balances[posting.account]
            balance.add(posting.amount)
            if posting.assertion is not None:
                _check_assertion(posting, balance, journal.style)


def _check_account(journal, posting, date):
    opened, closed = journal.opened.get(posting.account), journal.closed.get(posting.account)
    if journal.opened and (opened is None or date < opened):
        raise JournalError(posting.where, f"account not open: {posting.account}")
    if closed is not None and date > closed:
        raise JournalError(posting.where, f"account closed: {posting.account}")


def _check_assertion(posting, balance, style):
    expected = posting.assertion
    found = balance.amount_in(expected.commodity)
    if found != expected:
        raise JournalError(
            posting.where,
            f"assertion failed: expected {style.rounded(expected)}, found {style.rounded(found)}",
        )
