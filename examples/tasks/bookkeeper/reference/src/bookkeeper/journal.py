"""Reading and checking a journal."""

import datetime
import re
from dataclasses import dataclass, field, replace

from .amounts import PLAIN, ZERO, Amount, Style, Sum, parse_amount, parse_commodity
from .guards import check_guards
from .periods import Period, parse_period, parse_unit, series
from .prices import Price
from .sources import JournalError, Location, Reader

_WORD = r"[A-Za-z0-9_-]+"
_ACCOUNT = re.compile(rf"{_WORD}(?:[ :]{_WORD})*")
_ALIAS = re.compile(rf"({_WORD}) += +({_ACCOUNT.pattern})")
_TAG = re.compile(rf"({_WORD})(?:=(.+))?", re.DOTALL)
_DECIMALS = re.compile(r"[0-8]")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_RECURRING = re.compile(
    rf"(?:(0*[1-9][0-9]*) +)?([a-z]+) +from +({_DATE.pattern})"
    rf"(?: +until +({_DATE.pattern}))?: +(.+)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Cost:
    operator: str  # "@" for one unit, "@@" for the whole amount
    amount: Amount


@dataclass
class Posting:
    where: Location
    account: str
    amount: Amount | None  # None only until the transaction is balanced
    cost: Cost | None = None
    assertion: Amount | None = None
    tags: dict[str, str] = field(default_factory=dict)  # its own; "" is no value

    @property
    def weight(self):
        if self.cost is None:
            return self.amount
        cost = self.cost.amount
        if self.cost.operator == "@":
            return Amount(self.amount.number * cost.number, cost.commodity)
        return cost if self.amount.number > 0 else -cost

    @property
    def unit_cost(self):
        """The cost of one unit. Only for a posting that has a cost."""
        return self.weight.times(1 / self.amount.number)


@dataclass
class Transaction:
    where: Location
    date: datetime.date
    mark: str
    description: str
    tags: dict[str, str] = field(default_factory=dict)
    postings: list[Posting] = field(default_factory=list)

    def tags_of(self, posting):
        """A posting's own tags, and those it inherits."""
        return {**self.tags, **posting.tags}


@dataclass
class Recurring:
    template: Transaction  # pending, and dated at the first occurrence
    step: int
    unit: str
    until: datetime.date

    def dates(self, end):
        return series(self.template.date, min(self.until, end), self.step, self.unit)


@dataclass(frozen=True)
class Budget:
    account: str
    amount: Amount
    month: Period  # the first in which it is in force


@dataclass
class Journal:
    transactions: list[Transaction] = field(default_factory=list)
    prices: list[Price] = field(default_factory=list)
    recurring: list[Recurring] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    style: Style = field(default_factory=Style)
    opened: dict[str, datetime.date] = field(default_factory=dict)
    closed: dict[str, datetime.date] = field(default_factory=dict)
    written_postings: int = 0  # before missing amounts are filled in

    def with_forecast(self, end):
        """A copy with the occurrences after the latest transaction, up to the end."""
        latest = self.transactions[-1].date if self.transactions else None
        occurrences = [
            replace(recurring.template, date=date)
            for recurring in self.recurring
            for date in recurring.dates(end)
            if latest is None or date > latest
        ]
        occurrences.sort(key=lambda transaction: transaction.date)
        return replace(self, transactions=self.transactions + occurrences)

    def commodities(self):
        """Every commodity that is named outside recurring transactions, sorted."""
        names = set(self.style.declared)
        names.update(budget.amount.commodity for budget in self.budgets)
        for price in self.prices:
            names.update((price.commodity, price.amount.commodity))
        for transaction in self.transactions:
            for posting in transaction.postings:
                names.update((posting.amount.commodity, posting.weight.commodity))
                if posting.assertion is not None:
                    names.add(posting.assertion.commodity)
        return sorted(names - {PLAIN})


def parse_date(text):
    """Return the date, or None if the text is not a real YYYY-MM-DD."""
    if not _DATE.fullmatch(text):
        return None
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        return None


def parse_account(text):
    """Return the account, or None if the text does not name one."""
    return text if _ACCOUNT.fullmatch(text) else None


def parse_tag(text):
    """Return the name and the value ("" for none) of NAME or NAME=VALUE, or None."""
    match = _TAG.fullmatch(text)
    return match.groups("") if match else None


def parse_journal(text, path=None):
    """Return the balanced Journal, sorted by date, or raise JournalError.

    The path is where the text came from, or None for standard input.
    """
    journal, written = _read_entries(Reader(text, path))
    for transaction in written:
        _balance(transaction, journal.style)
    journal.transactions.sort(key=lambda transaction: transaction.date)
    journal.prices.sort(key=lambda price: price.date)
    journal.budgets.sort(key=lambda budget: budget.month.first)
    check_guards(journal)
    return journal


def _read_entries(reader):
    """Return the Journal, and its ordinary and recurring transactions in the order read."""
    journal, written, aliases = Journal(), [], {}
    recurs = False  # whether the current transaction is a recurring one
    current = None  # the transaction that takes postings
    for where, raw in reader:
        if raw is None:  # a file's end
            current = None
            continue
        line, _, comment = raw.partition(";")
        line = line.rstrip(" ")
        if not line:
            continue
        if line.startswith(" "):
            if current is None:
                raise JournalError(where, "stray posting")
            tags = _parse_tags(comment)
            current.postings.append(_parse_posting(line, tags, aliases, where, recurs))
            if not recurs:
                journal.written_postings += 1
            continue
        current = None
        word, rest = _split_word(line)
        if word == "commodity":
            commodity, decimals = _parse_decimals(_words(rest), where)
            journal.style.declared[commodity] = decimals
        elif word == "price":
            journal.prices.append(_parse_price(_words(rest), where))
        elif word == "include":
            if not rest:
                raise JournalError(where, "bad directive")
            reader.include(rest, where)
        elif word == "alias":
            name, account = _parse_alias(rest, where)
            aliases[name] = account
        elif word in ("open", "close"):
            date, account = _parse_dated_account(rest, where)
            dates = journal.opened if word == "open" else journal.closed
            dates[account] = date
        elif word == "budget":
            journal.budgets.append(_parse_budget(rest, where))
        elif word == "every":
            recurring = _parse_recurring(rest, _parse_tags(comment), where)
            journal.recurring.append(recurring)
            current, recurs = recurring.template, True
            written.append(current)
        else:
            current, recurs = _parse_header(line, _parse_tags(comment), where), False
            journal.transactions.append(current)
            written.append(current)
    return journal, written


def _words(text):
    return [word for word in text.split(" ") if word]


def _split_word(text):
    word, _, rest = text.partition(" ")
    return word, rest.lstrip(" ")


def _parse_decimals(words, where):
    if len(words) == 2 and parse_commodity(words[0]) and _DECIMALS.fullmatch(words[1]):
        return words[0], int(words[1])
    raise JournalError(where, "bad directive")


def _parse_price(words, where):
    if len(words) == 4:  # so the amount is not plain
        date, commodity = parse_date(words[0]), parse_commodity(words[1])
        amount = parse_amount(words[2:])
        if date and commodity and amount and amount.number > 0 and amount.commodity != commodity:
            return Price(date, commodity, amount)
    raise JournalError(where, "bad directive")


def _parse_alias(text, where):
    match = _ALIAS.fullmatch(text)
    if match:
        return match.groups()
    raise JournalError(where, "bad directive")


def _parse_dated_account(text, where):
    word, rest = _split_word(text)
    date, account = parse_date(word), parse_account(rest)
    if date and account:
        return date, account
    raise JournalError(where, "bad directive")


def _parse_budget(text, where):
    account, _, rest = text.partition("  ")
    words = _words(rest)
    if parse_account(account) and len(words) > 2 and words[-2] == "from":
        amount, month = parse_amount(words[:-2]), parse_period(words[-1])
        if amount and amount.number >= 0 and month and month.unit == "month":
            return Budget(account, amount, month)
    raise JournalError(where, "bad directive")


def _parse_recurring(text, tags, where):
    match = _RECURRING.fullmatch(text)
    if match:
        step, unit, first, last, description = match.groups()
        start, until = parse_date(first), parse_date(last) if last else datetime.date.max
        if parse_unit(unit) and start and until:
            template = Transaction(where, start, "!", description, tags)
            return Recurring(template, int(step or 1), unit, until)
    raise JournalError(where, "bad directive")


def _parse_tags(comment):
    tags = (parse_tag(piece[1:]) for piece in _words(comment) if piece.startswith("#"))
    return dict(tag for tag in tags if tag)


def _parse_header(line, tags, where):
    word, rest = _split_word(line)
    date = parse_date(word)
    if date is None:
        raise JournalError(where, "bad date")
    mark, description = _split_word(rest)
    if mark not in ("*", "!"):
        mark, description = "", rest
    if not description:
        raise JournalError(where, "missing description")
    return Transaction(where, date, mark, description, tags)


def _parse_posting(line, tags, aliases, where, recurs):
    account, gap, rest = line.lstrip(" ").partition("  ")
    if not parse_account(account):
        raise JournalError(where, "bad account")
    first, colon, others = account.partition(":")
    account = aliases.get(first, first) + colon + others
    if not gap:
        return Posting(where, account, None, tags=tags)
    words, assertion = _words(rest), None
    if "=" in words:
        if recurs:
            raise JournalError(where, "bad amount")
        equals = words.index("=")
        words, assertion = words[:equals], _require_amount(words[equals + 1 :], where)
    amount, cost = _parse_amount_and_cost(words, where)
    return Posting(where, account, amount, cost, assertion, tags)


def _parse_amount_and_cost(words, where):
    at = next((i for i, word in enumerate(words) if word in ("@", "@@")), None)
    amount = _require_amount(words[:at], where)
    if at is None:
        return amount, None
    cost = _require_amount(words[at + 1 :], where)
    if cost.number <= 0 or cost.commodity == amount.commodity or not amount.number:
        raise JournalError(where, "bad cost")
    return amount, Cost(words[at], cost)


def _require_amount(words, where):
    amount = parse_amount(words)
    if amount is None:
        raise JournalError(where, "bad amount")
    return amount


def _balance(transaction, style):
    postings = transaction.postings
    if len(postings) < 2:
        raise JournalError(transaction.where, "too few postings")
    missing = [i for i, p in enumerate(postings) if p.amount is None]
    if len(missing) > 1:
        raise JournalError(transaction.where, "two missing amounts")
    excess = Sum(p.weight for p in postings if p.amount is not None).amounts()
    if missing:
        index = missing[0]
        written = postings[index]
        postings[index : index + 1] = [replace(written, amount=-a) for a in excess or [ZERO]]
        return
    if any(p.cost for p in postings):  # unit costs leave crumbs
        excess = [amount for amount in excess if not style.rounds_to_zero(amount)]
    if excess:
        raise JournalError(transaction.where, f"unbalanced by {style.rounded(excess[0])}")
