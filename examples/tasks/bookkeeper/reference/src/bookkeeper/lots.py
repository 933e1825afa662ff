"""The lots that purchases make, and the pieces that sales take from them."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from .amounts import Amount
from .journal import Posting, Transaction
from .sources import JournalError

SHORT_TERM_DAYS = 365

_RANKS = {  # a sale first takes the lot of lowest rank; no two lots have the same
    "fifo": lambda lot: lot.serial,
    "lifo": lambda lot: -lot.serial,
    "highest": lambda lot: (-lot.purchase.unit_cost.number, lot.serial),
}


@dataclass
class Lot:
    serial: int  # counts up in the order made
    transaction: Transaction
    purchase: Posting
    left: Fraction

    @property
    def quantity(self):
        return Amount(self.left, self.purchase.amount.commodity)

    @property
    def cost(self):
        return self.purchase.unit_cost.times(self.left)


@dataclass(frozen=True)
class Piece:
    """What one sale took from one lot."""

    transaction: Transaction
    sale: Posting
    lot: Lot
    quantity: Amount

    @property
    def cost(self):
        return self.lot.purchase.unit_cost.times(self.quantity.number)

    @property
    def proceeds(self):
        return self.sale.unit_cost.times(self.quantity.number)

    @property
    def gain(self):
        return Amount(self.proceeds.number - self.cost.number, self.cost.commodity)

    @property
    def term(self):
        held = self.transaction.date - self.lot.transaction.date
        return "long" if held.days > SHORT_TERM_DAYS else "short"


def parse_method(text):
    """Return the method, or None if the text does not name one."""
    return text if text in _RANKS else None


def track_lots(journal, method, last_day):
    """Return the Lots left, in the order made, and the Pieces sold, in the order taken.

    Raises JournalError at the first sale for which the lots are too small.
    """
    rank = _RANKS[method]
    lots, pieces = [], []
    pools = defaultdict(list)  # heaps of (rank, lot)
    for transaction in journal.transactions:
        if transaction.date > last_day:
            break
        for posting in transaction.postings:
            if posting.cost is None:
                continue
            pool = pools[posting.account, posting.amount.commodity, posting.cost.amount.commodity]
            if posting.amount.number > 0:
                lot = Lot(len(lots), transaction, posting, posting.amount.number)
                lots.append(lot)
                heapq.heappush(pool, (rank(lot), lot))
            else:
                pieces += _sell(pool, transaction, posting)
    return [lot for lot in lots if lot.left], pieces


def _sell(pool, transaction, sale):
    wanted, commodity = -sale.amount.number, sale.amount.commodity
    pieces = []
    while wanted:
        if not pool:
            raise JournalError(sale.where, f"not enough {commodity}")
        _, lot = pool[0]
        taken = min(wanted, lot.left)
        wanted -= taken
        lot.left -= taken
        if not lot.left:
            heapq.heappop(pool)
        pieces.append(Piece(transaction, sale, lot, Amount(taken, commodity)))
    return pieces
