"""What the office tells a terminal. Never anything of another terminal's tickets."""

from kiosk.ledger import drawings, journal, results, timekeeping
from kiosk.ledger.books import Books
from kiosk.ledger.events import ResultRecorded
from kiosk.ledger.facts import Strict
from kiosk.ledger.joined.events import DrawingHeard, Hold
from kiosk.ledger.office.events import MemberState
from kiosk.ledger.office.members import Member
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.terms import Terms

MOST_DRAWINGS = 25  # in one answer
_EARLIER_DRAWINGS = 50  # that a new terminal is told of


class DrawingNews(Strict):
    drawing: DrawingHeard
    result: ResultRecorded | None  # the one that stands


def hold_on(ledger: Ledger, member: Member, terms: Terms) -> Hold | None:
    if terms.schedule and not timekeeping.is_believable(ledger):
        return Hold.CLOCK
    if member.state is MemberState.CLONED:
        return Hold.CLONED
    is_paused = member.state is MemberState.PAUSED or terminal_state(ledger).paused
    return Hold.PAUSED if is_paused else None


def news_since(books: Books, member: Member, seq: int) -> list[DrawingNews]:
    """In the order of their last changes, so that each one's mark is where to go on from."""
    query = "SELECT id, changed_seq FROM drawings WHERE changed_seq > ?"
    if not books.row(f"{query} LIMIT 1", seq):
        return []
    rolling = drawings.last_with_tickets(books, before=member.first_drawing)
    earliest = min(member.first_drawing - _EARLIER_DRAWINGS, rolling.id if rolling else 2**62)
    query += f" AND id >= ? ORDER BY changed_seq LIMIT {MOST_DRAWINGS}"
    return [_news_of(books, member, *row) for row in books.rows(query, seq, earliest)]


def _news_of(books: Books, member: Member, drawing_id: int, changed_seq: int) -> DrawingNews:
    drawing = drawings.find_drawing(books, drawing_id)
    query = "SELECT counted_to FROM parts WHERE drawing = ? AND member = ?"
    (counted_to,) = books.row(query, drawing.id, member.id) or (0,)
    heard = DrawingHeard(
        as_of=journal.mark_at(books, changed_seq),
        drawing=drawing.id,
        terms=books.row("SELECT terms FROM drawings WHERE id = ?", drawing.id)[0],
        opened_at=drawing.opened_at,
        is_shut=bool(drawing.is_shut),
        postponed_to=drawing.postponed_to.isoformat() if drawing.postponed_to else None,
        tickets=drawing.tickets,
        voids=drawing.voids,
        sales=drawing.sales,
        closed_at=drawing.closed_at,
        seal=drawing.seal,
        # Either of two clones may be asking, and their events have the same numbers.
        counted_to=0 if member.state is MemberState.CLONED else counted_to,
    )
    if not (standing := results.standing_result(books, drawing)):
        return DrawingNews(drawing=heard, result=None)
    recorded = journal.body_at(books, standing.seq, ResultRecorded)
    return DrawingNews(
        drawing=heard, result=recorded.model_copy(update={"heard_as_of": standing.at})
    )


def sales_so_far(books: Books) -> dict[int, int]:
    """Of each unsealed drawing, for its jackpot."""
    return dict(books.rows("SELECT id, sales FROM drawings WHERE seal IS NULL"))
