"""The part of `apply` that carries out the rulings on a terminal's events."""

from collections import Counter
from typing import Any

from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.batch import Batch, unix_time
from kiosk.ledger.chain import hash_of, parse, place_of
from kiosk.ledger.events import Event, PrintEnded, TicketIssued, TicketVoided
from kiosk.ledger.joined.events import Joined, PartSealed, PrizeHandedOver
from kiosk.ledger.office.events import BLAMELESS, FLAWED, Received, Ruling
from kiosk.ledger.states import State
from kiosk.lottery.lanes import lane_of
from kiosk.lottery.numbers import rows_of, seed_and_draws
from kiosk.lottery.seal import rows_as_json
from kiosk.lottery.terms import Terms
from kiosk.text import inert

_SPAN_SECONDS = 600
_LONGEST_DELAY = 31 * 86_400  # for the chart, an earlier time of sale is not believed
_WITHOUT_EFFECT = (Ruling.KEPT, Ruling.UNREADABLE, Ruling.IMPOSSIBLE)


def apply(batch: Batch, event: Event, received: Received) -> None:
    upload = _Upload(batch, event, received.member)
    if received.first is None:
        upload.release(received.lines)
    else:
        upload.advance_head(received.first, received.lines)
    for place, line in enumerate(received.lines):
        if (ruling := received.rulings.get(place)) not in _WITHOUT_EFFECT:
            upload.add(line, ruling)
    upload.finish()


class _Upload:
    def __init__(self, batch: Batch, event: Event, member: int) -> None:
        self._batch = batch
        self._event = event  # the office's
        self._member = member
        (self._name,) = self._row("SELECT name FROM members WHERE id = ?", member)
        self._seeds_used: Counter[int] = Counter()  # by lane
        self._sold_at: Counter[tuple[int, str]] = Counter()  # by drawing and time

    def advance_head(self, first: int, lines: list[str]) -> None:
        place = place_of(lines[-1])
        self._execute("INSERT INTO uploads VALUES (?, ?, ?)", self._member, first, self._event.seq)
        self._execute(
            "UPDATE members SET head = ?, head_hash = ?, head_digest = ? WHERE id = ?",
            *(first + len(lines) - 1, hash_of(lines[-1]), place and place.digest, self._member),
        )

    def release(self, lines: list[str]) -> None:
        self._batch.database.executemany(
            "DELETE FROM held WHERE member = ? AND hash = ?",
            [(self._member, hash_of(line)) for line in lines],
        )

    def add(self, line: str, ruling: Ruling | None) -> None:
        event, tickets = parse(line), self._batch.tickets
        match event.body, ruling:
            case TicketIssued() as ticket, None:
                self._count(event, ticket)
            case PrintEnded(number=int(number)) as ending, None:
                tickets.end_print(number, ending)
            case TicketVoided() as void, None:
                tickets.void(event, void, self._member, inert(void.reason))
                tickets.add_to_drawing(void.drawing, 0, 1, -void.cents)
                self._take(Account.SPENT, -void.cents)
                query = "SELECT issued_at FROM tickets WHERE seed = ?"
                (issued_at,) = self._row(query, seed_and_draws(void.number)[0])
                self._sold_at[void.drawing, issued_at] -= void.cents
            case PartSealed(drawing=drawing), None | Ruling.PART_DIFFERS:
                tickets.mark_part(drawing, self._member, "is_sealed", True)
            case Joined(member=member), None:
                self._execute("UPDATE members SET joined_as = ? WHERE id = ?", member, self._member)
            case PrizeHandedOver(payment=payment), None:
                self._execute("UPDATE payments SET is_handed_over = 1 WHERE id = ?", payment)
            case PrizeHandedOver() as told, Ruling.UNKNOWN_PAYMENT:
                self._execute(
                    "INSERT INTO hearsay VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    *(told.number, told.payment, self._member, told.cents),
                )
            case _, Ruling.HELD | Ruling.HELD_APART:
                self._hold(event, line, ruling is Ruling.HELD_APART)
            case TicketIssued() as ticket, Ruling() if ruling in BLAMELESS | FLAWED:
                self._set_aside(event, ticket, ruling)
            case PrintEnded() as ending, Ruling.OF_STRAY:
                self._execute(
                    """UPDATE strays SET print_state = ?, interruption = coalesce(interruption, ?)
                    WHERE id = (SELECT max(id) FROM strays WHERE number = ? AND member = ?)""",
                    *(ending.state, ending.cause, ending.number, self._member),
                )
            case TicketVoided() as void, Ruling.OF_STRAY:
                self._void_stray(void)

    def finish(self) -> None:
        for lane, count in self._seeds_used.items():
            self._execute("UPDATE lanes SET used = used + ? WHERE lane = ?", count, lane)
        by_start: Counter[tuple[int, int]] = Counter()
        received_at = unix_time(self._event.at)
        for (drawing, at), cents in self._sold_at.items():
            time = min(max(unix_time(at), received_at - _LONGEST_DELAY), received_at)
            by_start[drawing, time - time % _SPAN_SECONDS] += cents
        for key, cents in by_start.items():
            self._execute(
                """INSERT INTO sales_by_time VALUES (?, ?, ?) ON CONFLICT (drawing, start)
                DO UPDATE SET cents = sales_by_time.cents + excluded.cents""",
                *(*key, cents),
            )

    def _count(self, event: Event, ticket: TicketIssued) -> None:
        # An order's id is its terminal's to choose, so two terminals may choose the same.
        unnumbered = ticket.model_copy(update={"order": None})
        self._batch.tickets.issue(event, unnumbered, self._member, self._name)
        self._batch.tickets.add_to_drawing(ticket.drawing, 1, 0, ticket.cents)
        self._seeds_used[lane_of(seed_and_draws(ticket.number)[0])] += 1
        self._take(Account.SPENT, ticket.cents, tickets=1)
        self._sold_at[ticket.drawing, event.at] += ticket.cents

    def _set_aside(self, event: Event, ticket: TicketIssued, ruling: Ruling) -> None:
        """With the rows of its number and no more than their price, whatever it claims."""
        (text,) = self._row("SELECT terms FROM drawings WHERE id = ?", ticket.drawing)
        terms = Terms.from_json(text)
        rows = rows_of(ticket.number, terms.max_val, terms.num_nums)
        cents = min(ticket.cents, terms.price_of(len(rows)))
        self._execute(
            """INSERT INTO strays (id, member, seq, number, drawing, rows, code_hash, terminal,
            issued_at, cents, print_state, ruling)
            VALUES ((SELECT coalesce(max(id), 0) + 1 FROM strays), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """,
            *(self._member, event.seq, ticket.number, ticket.drawing, rows_as_json(rows)),
            *(bytes.fromhex(ticket.code_hash), self._name, event.at, cents, State.PRINTING, ruling),
        )
        self._take(Account.REFUNDABLE, cents, tickets=1)

    def _void_stray(self, void: TicketVoided) -> None:
        stray, cents = self._row(
            "SELECT id, cents FROM strays WHERE number = ? AND member = ? ORDER BY id DESC LIMIT 1",
            *(void.number, self._member),
        )
        self._execute("UPDATE strays SET void_reason = ? WHERE id = ?", inert(void.reason), stray)
        self._take(Account.REFUNDABLE, -cents)

    def _hold(self, event: Event, line: str, is_apart: bool) -> None:
        number = getattr(event.body, "number", None)
        if (drawing := getattr(event.body, "drawing", None)) is None:  # a print: its ticket's
            query = "SELECT min(drawing) FROM held WHERE number = ? AND member = ?"
            (drawing,) = self._row(query, number, self._member)
        self._execute(
            "INSERT INTO held VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            *(self._member, hash_of(line), drawing, number, is_apart, event.seq, line),
        )

    def _take(self, account: Account, cents: int, tickets: int = 0) -> None:
        """Below zero, give back. However a terminal was paid, to the office it is all money."""
        ends = (Account.TAKEN, account) if cents > 0 else (account, Account.HANDED_BACK)
        self._batch.move(self._event, Transfer(*ends, abs(cents)))
        takings = self._batch.takings(self._event, self._member)
        takings["tickets"] += tickets
        takings["taken"] += cents

    def _execute(self, query: str, *values: object) -> None:
        self._batch.database.execute(query, values)

    def _row(self, query: str, *values: object) -> Any:
        return self._batch.database.execute(query, values).fetchone()
