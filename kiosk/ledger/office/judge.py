"""Ruling on a terminal's events. Any terminal may have been stolen, so nothing is taken on trust.

The judge only reads. It follows the effect of each line on the ones after it in memory, so that a
whole upload needs a few queries. The audit uses it again, on the books as they then were.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from kiosk.ledger import chain, drawings
from kiosk.ledger.books import Books
from kiosk.ledger.chain import Place
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import Event, PrintEnded, TicketIssued, TicketVoided
from kiosk.ledger.joined.events import Joined, PartSealed, PrizeHandedOver
from kiosk.ledger.office import members
from kiosk.ledger.office.events import BLAMELESS, FLAWED, MemberState, Ruling
from kiosk.ledger.office.members import Member
from kiosk.ledger.states import NEXT_STATES, State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery import seal
from kiosk.lottery.lanes import lane_of
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED, rows_of, seed_and_draws

Rulings = dict[int, Ruling]  # by place among the lines. One that simply counts has none

_BUSINESS = (TicketIssued, TicketVoided, PrintEnded, PartSealed, PrizeHandedOver)


class Source(Enum):
    CHAIN = auto()  # the lines that follow the member's head
    RELEASE = auto()  # lines of that chain that were held
    APART = auto()  # lines that are not in that chain, and so can't count


@dataclass
class _Sold:
    """A ticket or a stray that the office has."""

    number: int
    code_hash: bytes
    member: int
    drawing: int
    cents: int
    print_state: str
    is_void: bool = False
    is_refunded: bool = False


@dataclass
class _Part:
    drawing: Drawing | None  # None if the office never announced it
    digest: bytes = b""
    is_sealed: bool = False
    is_on_hold: bool = True


@dataclass
class _Known:
    """Of the tickets that the lines name."""

    by_seed: dict[int, _Sold] = field(default_factory=dict)
    strays: dict[int, list[_Sold]] = field(default_factory=dict)  # by number, the latest last
    held: set[int] = field(default_factory=set)


def is_on_hold(books: Books, drawing: Drawing, now: datetime | None) -> bool:
    """Whether its draw may have taken place, though it has no seal. None is a time in doubt."""
    is_past_draw = drawing.draw_at is not None and (now is None or now >= drawing.draw_at)
    is_unsure = drawing.is_in_doubt or terminal_state(books).drawing_unsure
    return not drawing.seal and (is_past_draw or bool(is_unsure))


def rule_on(
    books: Books,
    member: Member,
    lines: list[str],
    source: Source,
    now: datetime | None,
    despite_hold: bool = False,
) -> Rulings:
    with books.reading():
        events = list(map(_readable, lines))
        judge = _Judge(books, member, source, now, despite_hold, _known(books, member, events))
        rulings = map(judge.rule, lines, events)
        return {place: ruling for place, ruling in enumerate(rulings) if ruling}


def _readable(line: str) -> Event | None:
    try:
        event = chain.parse(line)
        datetime.fromisoformat(event.at).timestamp()
    except ValueError:
        return None
    return event


def _known(books: Books, member: Member, events: list[Event | None]) -> _Known:
    known = _Known()
    numbers = {n for event in events if event and (n := getattr(event.body, "number", None))}
    if not numbers:
        return known
    among = f"IN ({', '.join('?' * len(numbers))})"
    columns = """number, code_hash, member, drawing, cents, print_state, void_reason IS NOT NULL,
        paid IS NOT NULL"""
    seeds = (seed_and_draws(number)[0] for number in numbers)
    for sold in books.select(_Sold, f"SELECT {columns} FROM tickets WHERE seed {among}", *seeds):
        known.by_seed[seed_and_draws(sold.number)[0]] = sold
    query = f"SELECT {columns} FROM strays WHERE number {among} ORDER BY id"
    for stray in books.select(_Sold, query, *numbers):
        known.strays.setdefault(stray.number, []).append(stray)
    query = f"SELECT number FROM held WHERE member = ? AND number {among}"
    known.held.update(books.select(int, query, member.id, *numbers))
    return known


class _Judge:
    def __init__(
        self,
        books: Books,
        member: Member,
        source: Source,
        now: datetime | None,
        despite_hold: bool,
        known: _Known,
    ) -> None:
        self._books = books
        self._member = member
        self._source = source
        self._now = now
        self._despite_hold = despite_hold
        self._known = known
        self._held = known.held if source is Source.CHAIN else set()
        self._lanes = {lane for lane, _ in members.lanes_of(books, member.id)}
        self._parts: dict[int, _Part] = {}
        self._joined_as = member.joined_as if source is Source.CHAIN else member.id
        self._seq = member.head.seq
        self._digest = member.head_digest if self._seq else ""

    def rule(self, line: str, event: Event | None) -> Ruling | None:
        is_chained = self._source is not Source.CHAIN or self._step(line, event)
        if not event:
            return Ruling.UNREADABLE
        body = event.body
        if isinstance(body, Joined) and is_chained and self._source is Source.CHAIN:
            self._joined_as = body.member
            return None
        if not isinstance(body, _BUSINESS) or self._joined_as is None:
            return Ruling.KEPT if is_chained else Ruling.IMPOSSIBLE
        if isinstance(body, TicketIssued):
            return self._ticket(body, is_chained)
        if not is_chained:
            return Ruling.BROKEN_CHAIN
        match body:
            case PrintEnded():
                return self._print(body)
            case TicketVoided():
                return self._void(body)
            case PartSealed():
                return self._seal(body)
            case PrizeHandedOver():
                return self._handover(body)

    def _step(self, line: str, event: Event | None) -> bool:
        """Whether the line follows the one before. After one that can't be read, any may."""
        place: Event | Place | None = event or chain.place_of(line)
        digest, self._digest = self._digest, place.digest if place else None
        self._seq += 1
        is_placed = place and (place.origin, place.seq) == (self._member.origin, self._seq)
        return bool(is_placed) and (digest is None or chain.is_digested_after(line, digest))

    @property
    def _is_apart(self) -> bool:
        return self._source is Source.APART or self._joined_as != self._member.id

    def _ticket(self, ticket: TicketIssued, is_chained: bool) -> Ruling | None:
        seed, code_hash = seed_and_draws(ticket.number)[0], bytes.fromhex(ticket.code_hash)
        if not FIRST_SEED <= seed <= LAST_SEED or ticket.drawing < 1:
            return Ruling.IMPOSSIBLE
        earlier = [self._known.by_seed.get(seed), *self._known.strays.get(ticket.number, ())]
        if any(e and (e.number, e.code_hash) == (ticket.number, code_hash) for e in earlier):
            return Ruling.KEPT
        part = self._part(ticket.drawing)
        if not part.drawing or (part.is_on_hold and is_chained and not self._is_apart):
            self._held.add(ticket.number)
            return Ruling.HELD if is_chained and not self._is_apart else Ruling.HELD_APART
        ruling = self._fault_of(ticket, part, part.drawing) if is_chained else Ruling.BROKEN_CHAIN
        sold = _Sold(
            ticket.number, code_hash, self._member.id, ticket.drawing, ticket.cents, State.PRINTING
        )
        if ruling:
            assert ruling in BLAMELESS | FLAWED
            self._known.strays.setdefault(ticket.number, []).append(sold)
        else:
            self._known.by_seed[seed] = sold
            part.digest = seal.with_ticket(part.digest, ticket.number, ticket.rows, code_hash)
        return ruling

    def _fault_of(self, ticket: TicketIssued, part: _Part, drawing: Drawing) -> Ruling | None:
        terms, (seed, draws) = drawing.terms, seed_and_draws(ticket.number)
        if self._joined_as != self._member.id:
            return Ruling.EARLIER_JOINING
        if lane_of(seed) not in self._lanes:
            return Ruling.WRONG_LANE
        if ticket.rows != seal.rows_as_json(rows_of(ticket.number, terms.max_val, terms.num_nums)):
            return Ruling.WRONG_ROWS
        if ticket.cents != terms.price_of(draws):
            return Ruling.WRONG_PRICE
        if self._source is Source.APART:
            return Ruling.CLONE
        if part.is_sealed:
            return Ruling.AFTER_OWN_SEAL
        if drawing.seal or self._member.state is MemberState.REVOKED:
            return Ruling.LATE
        return Ruling.SEED_REUSED if seed in self._known.by_seed else None

    def _print(self, ending: PrintEnded) -> Ruling | None:
        if ending.number is None:
            return Ruling.KEPT
        if ending.number in self._held:
            return self._hold()
        sold, ruling = self._own(ending.number)
        if not sold:
            return Ruling.KEPT if self._is_apart else Ruling.IMPOSSIBLE
        if ending.state not in NEXT_STATES[State(sold.print_state)] - {State.VOID}:
            return Ruling.KEPT if self._is_apart else Ruling.IMPOSSIBLE
        sold.print_state = ending.state
        return ruling

    def _void(self, void: TicketVoided) -> Ruling | None:
        if void.number in self._held:
            return self._hold()
        sold, ruling = self._own(void.number)
        if not sold or sold.is_void or sold.drawing != void.drawing:
            return Ruling.KEPT if self._is_apart else Ruling.IMPOSSIBLE
        if ruling is Ruling.OF_STRAY:
            sold.is_void = True
            return Ruling.IMPOSSIBLE if sold.is_refunded else ruling
        part = self._part(void.drawing)
        if void.cents != sold.cents:
            return Ruling.WRONG_PRICE
        if part.is_sealed:
            return Ruling.AFTER_OWN_SEAL
        if self._is_over(part):
            return Ruling.LATE
        if part.is_on_hold:
            return Ruling.HELD
        sold.is_void, part.digest = True, seal.with_void(part.digest, void.number)
        return None

    def _seal(self, sealed: PartSealed) -> Ruling | None:
        if self._is_apart or sealed.drawing < 1:
            return Ruling.KEPT
        part = self._part(sealed.drawing)
        if part.is_sealed or self._is_over(part):
            return Ruling.KEPT
        if part.is_on_hold:
            return Ruling.HELD
        part.is_sealed = True
        return None if sealed.digest == part.digest.hex() else Ruling.PART_DIFFERS

    def _handover(self, told: PrizeHandedOver) -> Ruling | None:
        query = "SELECT member, is_handed_over FROM payments WHERE id = ?"
        if payment := self._books.row(query, told.payment):
            return None if tuple(payment) == (self._member.id, 0) else Ruling.KEPT
        query = "SELECT 1 FROM hearsay WHERE number = ? AND payment = ?"
        is_known = self._books.row(query, told.number, told.payment)
        return Ruling.KEPT if is_known else Ruling.UNKNOWN_PAYMENT

    def _own(self, number: int) -> tuple[_Sold | None, Ruling | None]:
        """This member's latest ticket of that number, and the ruling that a change to it gets."""
        for stray in reversed(self._known.strays.get(number, ())):
            if stray.member == self._member.id:
                return stray, Ruling.OF_STRAY
        sold = self._known.by_seed.get(seed_and_draws(number)[0])
        is_own = sold and (sold.number, sold.member) == (number, self._member.id)
        return sold if is_own and not self._is_apart else None, None

    def _hold(self) -> Ruling:
        return Ruling.HELD_APART if self._is_apart else Ruling.HELD

    def _is_over(self, part: _Part) -> bool:
        return bool(part.drawing and part.drawing.seal) or self._member.state is MemberState.REVOKED

    def _part(self, drawing_id: int) -> _Part:
        if drawing_id not in self._parts:
            self._parts[drawing_id] = self._stored_part(drawing_id)
        return self._parts[drawing_id]

    def _stored_part(self, drawing_id: int) -> _Part:
        books, key = self._books, (drawing_id, self._member.id)
        if not (drawing := drawings.drawing_if_any(books, drawing_id)):
            return _Part(None)
        query = "SELECT digest, is_sealed FROM parts WHERE drawing = ? AND member = ?"
        digest, is_sealed = books.row(query, *key) or (drawing.digest, False)
        # A part's events keep their order, so while one is held, those after it are.
        query = "SELECT 1 FROM held WHERE drawing = ? AND member = ? LIMIT 1"
        is_queued = self._source is Source.CHAIN and not drawing.seal and books.row(query, *key)
        is_held = is_queued or (not self._despite_hold and is_on_hold(books, drawing, self._now))
        return _Part(drawing, digest, bool(is_sealed), bool(is_held))
