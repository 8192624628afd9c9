"""Commands that end a drawing: its close and seal, and its result."""

import re
import sys
from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.loop import run_loop
from kiosk.cli.printing import print_slip
from kiosk.cli.prompts import require_confirmation
from kiosk.cli.setup import Setup
from kiosk.errors import NotReady, UsageError
from kiosk.ledger import claims, drawings, proposals, results, tickets
from kiosk.ledger.books import Books
from kiosk.ledger.drawings import Drawing, UnconfirmedTickets
from kiosk.ledger.events import Slip
from kiosk.ledger.office.parts import parts_of
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket
from kiosk.lottery.announcement import Announcement, parse_announcement
from kiosk.text import counted, spaced
from kiosk.wording import records
from kiosk.wording.drawings import closing_lines, early_close_warning, preview_lines
from kiosk.wording.tickets import cause_words

_FEWEST_TELLING_BALLS = 4  # fewer often fall in that order by chance
_DRAWING_FIRST = (
    "Give the drawing's number, from `kiosk report`, and then the winning numbers in quotes."
)


def close(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing(on_time=False)
    drawings.require_own_lottery(ledger)
    if arguments.print:
        run_loop(_require_slip_possible(setup))
    closed = _close(ledger, setup.actor, may_ask=sys.stdin.isatty() and not arguments.yes)
    again = f"`kiosk seal {closed.id} --print` gives its seal again."
    with output.after_change(f"Drawing {closed.id} is closed, and {again}"):
        give_seal(setup, ledger, closed, arguments)
    return 0


def seal(setup: Setup, arguments: Namespace) -> int:
    books = setup.ledgers.for_reading()
    drawing = drawings.find_drawing(books, arguments.drawing)
    is_due = not drawing.seal and drawing.terms.is_past_cutoff(setup.ledgers.now(books))
    if arguments.print or is_due:
        books = setup.ledgers.for_writing()
    give_seal(setup, books, drawings.closed_drawing(books, arguments.drawing), arguments)
    return 0


async def _require_slip_possible(setup: Setup) -> None:
    async with setup.print_service() as service:
        if obstacle := (await service.inspect_printer()).slip_obstacle:
            raise NotReady(f"The drawing is still open. {obstacle}")


def _close(ledger: Ledger, actor: str, may_ask: bool) -> Drawing:
    """Nothing is locked while a person thinks, so more tickets may be interrupted meanwhile."""
    drawing = drawings.require_open_drawing(ledger)
    if warning := early_close_warning(drawing, ledger.now()):
        output.note(warning)
        require_confirmation("Close it now?", already_given=not may_ask)
    accepted: set[int] = set()
    while True:
        try:
            return drawings.close_drawing(ledger, actor, accepted, drawing.id)
        except UnconfirmedTickets as held_back:
            _warn_of(held_back.tickets)
            require_confirmation("Close the drawing with them in it?", already_given=not may_ask)
            accepted = {ticket.number for ticket in held_back.tickets}


def _warn_of(unconfirmed: list[Ticket]) -> None:
    output.note(
        f"{counted(len(unconfirmed), 'ticket')} may not have come out:",
        *(f"  {t.number}  {t.issued_at}  {cause_words(t.interruption or '')}" for t in unconfirmed),
        "Such a ticket takes part, and shares any pot. It can be voided only before the close; "
        "after it, `kiosk pay --number` pays one that has no code.",
    )


def give_seal(setup: Setup, books: Books, closed: Drawing, arguments: Namespace) -> None:
    parts = parts_of(books, closed.id)
    if arguments.json and setup.paths.is_office:
        output.write_json([records.shared_closing_record(closed, parts)])
    elif arguments.json:
        output.write_json([records.closing_record(closed)])
    else:
        output.write_lines(closing_lines(closed, parts))
    if arguments.print:
        print_slip(setup, Slip.SEAL, closing_lines(closed))


def result(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    (drawing_id, drawing_as_typed), words = arguments.drawing, arguments.numbers
    if len(words) > 1 and re.fullmatch("0[0-9]", drawing_as_typed):
        raise UsageError(f"{drawing_as_typed} looks like a ball, not a drawing. {_DRAWING_FIRST}")
    if drawing_id > 0:  # the others are from before it joined an office
        drawings.require_own_lottery(ledger)
    terms = drawings.find_drawing(ledger, drawing_id).terms
    announced = parse_announcement(" ".join(words), terms)
    balls = announced.balls(terms, arguments.bonus)
    proposal = proposals.propose_result(ledger, drawing_id, balls, arguments.reason)
    if len(words) > 1 and not terms.bonus:
        _question_the_drawing(ledger, drawing_id, announced)
    if announced.set_apart and not terms.bonus:
        output.note(f"Leaving out {spaced(announced.set_apart)}, as this game has no bonus ball.")
    drawing = proposal.drawing
    output.note(*preview_lines(proposal))
    require_confirmation(f"Record {balls} for drawing {drawing.id}?", arguments.yes)
    proposals.record_result(ledger, proposal, setup.actor)
    with output.after_change(f"The result of drawing {drawing.id} is recorded."):
        print(f"Drawing {drawing.id}: {balls}")
        standing, money = results.standing_result(ledger, drawing), drawing.terms.money
        for ticket in tickets.paid_tickets(ledger, drawing.id):
            verdict = claims.judge(ticket, drawing.terms, standing)
            paid, won = money(ticket.paid or 0), money(verdict.prize or 0)
            rest = f", and `kiosk pay` pays the other {money(verdict.owed)}" if verdict.owed else ""
            print(
                setup.worded(
                    f"Already paid: ticket {ticket.number}, {paid}; it now wins {won}{rest}"
                )
            )
    return 0


def _question_the_drawing(ledger: Ledger, drawing: int, announced: Announcement) -> None:
    """With the drawing left out, the lowest ball would pass for it, and a bonus for the last."""
    *balls, last = [drawing, *announced.numbers]
    is_sorted_but_for_last = balls == sorted(set(balls)) and last < balls[-1] and last != drawing
    if len(balls) < _FEWEST_TELLING_BALLS or not is_sorted_but_for_last or announced.set_apart:
        return
    doubt = f"{spaced(balls)} {last} may be {len(balls)} balls and a bonus, with no drawing."
    for later in drawings.latest_drawings(ledger, 2):
        if later.id > drawing and later.seal and not results.standing_result(ledger, later):
            raise UsageError(f"{doubt} Drawing {later.id} has no result. {_DRAWING_FIRST}")
    output.note(f"Take care: {doubt}")
