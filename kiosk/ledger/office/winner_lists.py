"""Each result's winners, listed once, so that a page of them needn't go through every ticket."""

from kiosk.ledger import claims, drawings, tickets
from kiosk.ledger.books import PAGE_ROWS, Books
from kiosk.ledger.claims import Verdict
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.results import Result, standing_result
from kiosk.ledger.store import Ledger

QUICKLY_LISTED = 10_000  # tickets. A larger drawing is left to the server's own time


def length_of(books: Books, result: Result) -> int | None:
    """None until it has been made."""
    row = books.row("SELECT length FROM winner_lists WHERE result_seq = ?", result.seq)
    return int(row[0]) if row else None


def page_of(
    books: Books, drawing: Drawing, result: Result, skipped: int, count: int
) -> list[Verdict]:
    query = "SELECT number FROM winners WHERE result_seq = ? AND place >= ? ORDER BY place LIMIT ?"
    with books.reading():
        numbers = books.select(int, query, result.seq, skipped, count)
        return [claims.judge(tickets.with_number(books, n), drawing.terms, result) for n in numbers]


def make(ledger: Ledger, drawing: Drawing, result: Result) -> None:
    """A page at a time, so that it holds up no upload. Two who do it at once do no harm."""
    payout = result.payout
    found = sorted(
        (-payout.prize_for(rows), number)
        for number, rows in tickets.winning_rows(ledger, drawing.id, payout)
    )
    for start in range(0, len(found), PAGE_ROWS):
        page = enumerate(found[start : start + PAGE_ROWS], start)
        with ledger.writing() as database:
            database.executemany(
                "INSERT INTO winners VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                [(result.seq, place, number) for place, (_, number) in page],
            )
    with ledger.writing() as database:
        query = "INSERT INTO winner_lists VALUES (?, ?) ON CONFLICT DO NOTHING"
        database.execute(query, (result.seq, len(found)))


def make_next_large_one(ledger: Ledger) -> None:
    row = ledger.row(
        """SELECT id FROM drawings WHERE tickets > ? AND (SELECT max(seq) FROM results
        WHERE drawing = id) NOT IN (SELECT result_seq FROM winner_lists UNION SELECT 0)
        ORDER BY id DESC LIMIT 1""",
        QUICKLY_LISTED,
    )
    if row and (
        result := standing_result(ledger, drawing := drawings.find_drawing(ledger, row[0]))
    ):
        make(ledger, drawing, result)
