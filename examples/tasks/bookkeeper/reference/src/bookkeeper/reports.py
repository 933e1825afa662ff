"""The reports. Each takes a Journal and a Query, and yields lines."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from .amounts import Amount, Sum, percentage
from .journal import Posting, Transaction
from .lots import track_lots
from .periods import Period, overlapping
from .prices import Rates
from .rules import parse_rules
from .statements import new_transactions, parse_statement


@dataclass(frozen=True)
class Document:
    """A file named on the command line, read but not yet parsed."""

    text: str
    path: str


@dataclass
class Query:
    matches: Callable[..., bool]  # of a transaction and a posting
    start: datetime.date | None
    end: datetime.date | None
    depth: int | None
    tree: bool
    empty: bool
    cost: bool
    value: str | None
    by: str | None
    cumulative: bool
    forecast: bool
    carry: bool
    into: str
    method: str
    statement: Document | None = None
    rules: Document | None = None

    @property
    def last_day(self):
        return self.end or datetime.date.max

    def selects(self, transaction, posting):
        within = (self.start or datetime.date.min) <= transaction.date <= self.last_day
        return within and self.matches(transaction, posting)


def _selected(journal, query):
    return ((t, p) for t in journal.transactions for p in t.postings if query.selects(t, p))


def _periods(selected, query, unit):
    """The periods that overlap the span, given the list of what is selected."""
    start, end = query.start, query.end
    if selected:
        start, end = start or selected[0][0].date, end or selected[-1][0].date
    return overlapping(start, end, unit) if start and end else []


def _segments(account):
    return tuple(account.split(":"))


def _lineage(path):
    """An account's ancestors, and the account itself."""
    return (path[:length] for length in range(1, len(path) + 1))


def _reported_amount(posting, query, rates, date):
    """A posting's amount after --cost and --value."""
    amount = posting.weight if query.cost else posting.amount
    return amount if query.value is None else rates.convert(amount, query.value, date)


def _tag(name, value):
    return f"{name}={value}" if value else name


def _tag_comment(own_tags):
    pieces = [f"#{_tag(name, value)}" for name, value in sorted(own_tags.items())]
    return "  ; " + " ".join(pieces) if pieces else ""


def _transaction_lines(transaction, style):
    header = (str(transaction.date), transaction.mark, transaction.description)
    yield " ".join(part for part in header if part) + _tag_comment(transaction.tags)
    for posting in transaction.postings:
        line = f"  {posting.account}  {style.exact(posting.amount)}"
        if posting.cost:
            line += f" {posting.cost.operator} {style.exact(posting.cost.amount)}"
        if posting.assertion is not None:
            line += f" = {style.exact(posting.assertion)}"
        yield line + _tag_comment(posting.tags)


def _journal_lines(transactions, style):
    for index, transaction in enumerate(transactions):
        if index:
            yield ""
        yield from _transaction_lines(transaction, style)


def check(journal, query):
    yield f"ok: {len(journal.transactions)} transactions, {journal.written_postings} postings"


def prices(journal, query):
    for price in journal.prices:
        yield f"{price.date} | {price.commodity} | {journal.style.exact(price.amount)}"


def commodities(journal, query):
    for commodity in journal.commodities():
        yield f"{commodity} | {journal.style.decimals(commodity)}"


def accounts(journal, query):
    names = {posting.account for _, posting in _selected(journal, query)}
    yield from sorted(names, key=_segments)


def tags(journal, query):
    counts = Counter(tag for t, p in _selected(journal, query) for tag in t.tags_of(p).items())
    for (name, value), count in sorted(counts.items()):
        yield f"{_tag(name, value)} | {count}"


def register(journal, query):
    style, rates = journal.style, Rates(journal.prices)
    total = Sum()
    for transaction, posting in _selected(journal, query):
        amount = _reported_amount(posting, query, rates, transaction.date)
        total.add(amount)
        yield (
            f"{transaction.date} | {transaction.description} | {posting.account}"
            f" | {style.rounded(amount)} | {style.sum(total)}"
        )


def print_journal(journal, query):
    chosen = (t for t in journal.transactions if any(query.selects(t, p) for p in t.postings))
    return _journal_lines(chosen, journal.style)


def import_statement(journal, query):
    rules = parse_rules(query.rules.text, query.rules.path)
    rows = parse_statement(query.statement.text, query.statement.path, rules)
    return _journal_lines(new_transactions(journal, rows, rules), journal.style)


def balance(journal, query):
    return _balance_by_period(journal, query) if query.by else _balance_overall(journal, query)


def _balance_overall(journal, query):
    style, rates = journal.style, Rates(journal.prices)
    sums, overall = defaultdict(Sum), Sum()
    for _, posting in _selected(journal, query):
        amount = _reported_amount(posting, query, rates, query.last_day)
        sums[_segments(posting.account)[: query.depth]].add(amount)
        overall.add(amount)
    shown = [path for path, amount in sums.items() if amount or query.empty]

    if query.tree:
        inclusive = defaultdict(Sum)
        for path in shown:  # the accounts left out would only add zero
            for node in _lineage(path):
                inclusive[node].add(*sums[path].amounts())
        rows = [
            (style.sum(amount), "  " * (len(path) - 1) + path[-1])
            for path, amount in sorted(inclusive.items())
        ]
    else:
        rows = [(style.sum(sums[path]), ":".join(path)) for path in sorted(shown)]

    total = style.sum(overall)
    width = max([len(total)] + [len(amount) for amount, _ in rows])
    for amount, name in rows:
        yield f"{amount:>{width}}  {name}"
    yield "---"
    yield f"{total:>{width}}  total"


def _balance_by_period(journal, query):
    style, rates = journal.style, Rates(journal.prices)
    selected = list(_selected(journal, query))
    periods = _periods(selected, query, query.by)
    if not periods:
        return
    sums, overall = defaultdict(lambda: defaultdict(Sum)), defaultdict(Sum)
    for transaction, posting in selected:
        amount = _reported_amount(posting, query, rates, query.last_day)
        period = Period.containing(transaction.date, query.by)
        sums[_segments(posting.account)[: query.depth]][period].add(amount)
        overall[period].add(amount)

    def row(name, by_period):
        cells, running = [name], Sum()
        for period in periods:
            own = by_period.get(period, Sum())
            running.add(*own.amounts())
            cells.append(style.sum(running if query.cumulative else own))
        if not query.cumulative:
            cells.append(style.sum(running))
        return " | ".join(cells)

    header = ["account", *(period.label for period in periods)]
    yield " | ".join(header if query.cumulative else [*header, "total"])
    for path in sorted(sums):
        if query.empty or any(sums[path].values()):
            yield row(":".join(path), sums[path])
    yield row("total", overall)


def budget(journal, query):
    selected = list(_selected(journal, query))
    spending = defaultdict(Sum)  # by month and account, with its descendants
    for transaction, posting in selected:
        month = Period.containing(transaction.date, "month")
        for path in _lineage(_segments(posting.account)):
            spending[month, path].add(posting.weight)

    left_over = defaultdict(Sum)  # the LEFT of each account's latest row
    for month in _periods(selected, query, "month"):
        in_force = {  # the budgets are sorted by month, so later ones take over
            _segments(b.account): b.amount for b in journal.budgets if b.month.first <= month.first
        }
        for path, amount in sorted(in_force.items()):
            commodity, allowed = amount.commodity, amount.number
            if query.carry:
                allowed += left_over[path].amount_in(commodity).number
            spent = spending[month, path].amount_in(commodity).number
            left = allowed - spent
            left_over[path] = Sum([Amount(left, commodity)])
            cells = [month.label, ":".join(path)]
            cells += [journal.style.rounded(Amount(n, commodity)) for n in (spent, allowed, left)]
            cells.append(percentage(spent, allowed) if allowed > 0 else "-")
            if left < 0:
                cells.append("over")
            yield " | ".join(cells)


def closing(journal, query):
    sums, overall = defaultdict(Sum), Sum()
    for _, posting in _selected(journal, query):
        sums[posting.account].add(posting.amount)
        overall.add(posting.amount)
    postings = [
        Posting(None, account, -amount)
        for account in sorted(sums, key=_segments)
        for amount in sums[account].amounts()
    ]
    postings += [Posting(None, query.into, amount) for amount in overall.amounts()]
    if postings:
        entry = Transaction(None, query.end, "*", "Closing entry", postings=postings)
        yield from _transaction_lines(entry, journal.style)


def lots(journal, query):
    left, _ = track_lots(journal, query.method, query.last_day)
    left.sort(key=lambda lot: (_segments(lot.purchase.account), lot.quantity.commodity))
    for lot in left:
        if query.matches(lot.transaction, lot.purchase):
            amounts = map(journal.style.rounded, (lot.quantity, lot.purchase.unit_cost, lot.cost))
            yield " | ".join([lot.purchase.account, str(lot.transaction.date), *amounts])


def gains(journal, query):
    rounded, total = journal.style.rounded, Sum()
    _, pieces = track_lots(journal, query.method, query.last_day)
    for piece in pieces:
        if query.selects(piece.transaction, piece.sale):
            total.add(piece.gain)
            yield (
                f"{piece.transaction.date} | {piece.sale.account} | {rounded(piece.quantity)}"
                f" | {piece.lot.transaction.date} | {rounded(piece.cost)}"
                f" | {rounded(piece.proceeds)} | {rounded(piece.gain)} | {piece.term}"
            )
    yield f"total | {journal.style.sum(total)}"
