"""What must be true of any honest books. Each invariant is one function."""

from collections.abc import Iterator

from kiosk.ledger import tickets
from kiosk.ledger.accounts import Account, balance
from kiosk.ledger.audit.remarks import Remark, noted
from kiosk.ledger.audit.uploads import seal_is_that_of_its_parts
from kiosk.ledger.books import Books
from kiosk.ledger.cash.box import cash_box
from kiosk.ledger.credit import credit_of
from kiosk.ledger.drawings import Drawing, every_drawing, last_drawing_number, last_with_tickets
from kiosk.ledger.faults import LedgerProblem
from kiosk.ledger.proposals import tally_of
from kiosk.ledger.results import results_of
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery import seal
from kiosk.lottery.money import decimal
from kiosk.lottery.pots import Rollover
from kiosk.text import counted


def check_invariants(books: Books) -> Iterator[Remark]:
    is_office = terminal_state(books).is_office
    for drawing in every_drawing(books):
        if drawing.is_shared and not is_office:  # its seal and its result are the office's to prove
            (sold,) = books.row("SELECT count(*) FROM tickets WHERE drawing = ?", drawing.id)
            if sold:
                yield noted(f"Drawing {drawing.id}: {counted(sold, 'ticket')} sold here")
            continue
        try:
            yield from seal_is_that_of_its_tickets(books, drawing)
            yield from results_count_its_rows(books, drawing)
            yield from rollover_is_what_was_passed_on(books, drawing)
        except LedgerProblem:
            yield Remark(f"Drawing {drawing.id} has a ticket or result that can't be read.")
    yield from payments_were_won(books)
    yield from accounts_balance(books)
    yield from cash_is_accounted_for(books)


def seal_is_that_of_its_tickets(books: Books, drawing: Drawing) -> Iterator[Remark]:
    query = "SELECT count(*), count(void_reason) FROM tickets WHERE drawing = ?"
    if books.row(query, drawing.id) != (drawing.tickets, drawing.voids):
        yield Remark(f"Drawing {drawing.id}: the voids in its seal are not those of its tickets.")
    elif drawing.is_shared:
        yield from seal_is_that_of_its_parts(books, drawing)
    elif drawing.seal and drawing.seal != seal.written(drawing.digest):
        yield Remark(f"Drawing {drawing.id}: its tickets don't give its seal, {drawing.seal}.")
    elif not drawing.seal and drawing.id != last_drawing_number(books):
        yield Remark(f"Drawing {drawing.id} has lost its seal.")
    else:
        state = f"seal {drawing.seal}" if drawing.seal else "still open"
        yield noted(f"Drawing {drawing.id}: {counted(drawing.tickets, 'ticket')}, {state}")


def results_count_its_rows(books: Books, drawing: Drawing) -> Iterator[Remark]:
    for result in results_of(books, drawing):
        if result.revision > 1:
            change = f"corrected to {result.balls} at {result.at}: {result.reason}"
            yield noted(f"Drawing {drawing.id}: the result was {change}")
        if not drawing.seal:
            yield Remark(f"Drawing {drawing.id} has a result, but was never closed.")
        if result.payout.tally != tally_of(books, drawing, result.balls):
            yield Remark(f"Drawing {drawing.id}: its count of winning rows isn't its tickets'.")


def rollover_is_what_was_passed_on(books: Books, drawing: Drawing) -> Iterator[Remark]:
    """Under the result that the drawing before had when this one got its first."""
    if not (results := results_of(books, drawing)):
        return
    previous = last_with_tickets(books, before=drawing.id) if drawing.valid_tickets else None
    passed_on: Rollover | None = {}
    if previous and previous.terms.rolls_over:
        earlier = [result for result in results_of(books, previous) if result.seq < results[0].seq]
        passed_on = earlier[-1].payout.rolled_out if earlier else None
    if any(result.payout.rolled_in != passed_on for result in results):
        yield Remark(f"Drawing {drawing.id}: its rollover isn't what the one before passed on.")


def payments_were_won(books: Books) -> Iterator[Remark]:
    """Each brings its ticket's total to the prize under a result of the ticket's own drawing."""
    payouts = {
        (drawing.id, result.revision): result.payout
        for drawing in every_drawing(books)
        for result in results_of(books, drawing)
    }
    with books.reading() as database:
        for number, drawing, revision, cents, by_number, reason, so_far in database.execute(
            """SELECT number, drawing, revision, cents, by_number, reason,
            sum(cents) OVER (PARTITION BY number ORDER BY seq) FROM payments
            WHERE revision IS NOT NULL"""
        ):
            ticket, payout = tickets.with_number(books, number), payouts.get((drawing, revision))
            paid = f"Ticket {number} was paid {decimal(cents)}"
            if not payout or drawing != ticket.drawing:
                yield Remark(f"{paid} under a result that is not its own drawing's.")
            elif ticket.state is State.VOID or so_far != payout.prize_for(ticket.rows):
                yield Remark(f"{paid}, which it had not won.")
            elif by_number and not ticket.interruption and ticket.state is not State.PRINTING:
                yield Remark(f"{paid} on its number, though it had printed.")
            elif reason:
                yield noted(f"{paid}{' on its number' if by_number else ''}: {reason}")


def accounts_balance(books: Books) -> Iterator[Remark]:
    """Against the tickets themselves, since transfers alone always balance."""
    held = {account: balance(books, account) for account in Account}
    sold, paid = books.row(
        """SELECT coalesce(sum(cents) FILTER (WHERE void_reason IS NULL), 0), coalesce(sum(paid), 0)
        FROM tickets"""
    )
    credit = credit_of(books)
    if held[Account.SPENT] != sold:
        yield Remark(f"{decimal(held[Account.SPENT])} was spent, on tickets worth {decimal(sold)}.")
    if min(credit.cents, credit.rows) < 0:
        yield Remark("More credit was spent than was ever added.")
    (refundable,) = books.row(
        "SELECT coalesce(sum(cents), 0) FROM strays WHERE void_reason IS NULL AND paid IS NULL"
    )
    if held[Account.REFUNDABLE] != refundable:
        due = decimal(held[Account.REFUNDABLE])
        yield Remark(f"{due} is to be refunded, for tickets worth {decimal(refundable)}.")
    owed = [Account.OWED] if held[Account.INSERTED] else []
    owed += [Account.REFUNDABLE] if refundable else []
    parts = _sum_of(held, Account.SPENT, Account.CREDIT, *owed, Account.HANDED_BACK)
    yield noted(f"Money: taken {decimal(-held[Account.TAKEN])} = {parts}. Prizes {decimal(paid)}.")


def cash_is_accounted_for(books: Books) -> Iterator[Remark]:
    """Against the pieces in the box, and the refunds one by one."""
    held = {account: balance(books, account) for account in Account}
    box = cash_box(books)
    if held[Account.IN_BOX] != box.total:
        expected = decimal(held[Account.IN_BOX])
        yield Remark(f"The box should hold {expected}, but its pieces make {decimal(box.total)}.")
    if held[Account.OWED] != box.owed:
        owed = decimal(held[Account.OWED])
        yield Remark(f"{owed} is owed, on refunds worth {decimal(box.owed)}.")
    if held[Account.INSERTED]:
        parts = _sum_of(held, Account.IN_BOX, Account.COUNTED, Account.SHORT)
        yield noted(f"Cash: inserted {decimal(-held[Account.INSERTED])} = {parts}.")


def _sum_of(held: dict[Account, int], *accounts: Account) -> str:
    return " + ".join(f"{name.replace('_', ' ')} {decimal(held[name])}" for name in accounts)
