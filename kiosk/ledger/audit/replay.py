"""The audit itself: replay the journal into scratch books, and hold the ledger against them."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from kiosk.errors import LedgerFault
from kiosk.ledger import chain, events, journal, tickets
from kiosk.ledger.apply import apply
from kiosk.ledger.audit.comparison import mirror_matches_journal, tables_match
from kiosk.ledger.audit.invariants import check_invariants
from kiosk.ledger.audit.remarks import Remark, as_finding, noted
from kiosk.ledger.audit.uploads import UploadChecker
from kiosk.ledger.books import Books
from kiosk.ledger.database import scratch_books
from kiosk.ledger.drawings import every_drawing
from kiosk.ledger.events import Event, Flaw
from kiosk.ledger.faults import BAD_VALUE, in_brief
from kiosk.ledger.joined.events import DrawingHeard, Joined, PartSealed
from kiosk.ledger.journal import Meter
from kiosk.ledger.office.events import Received
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.fairness import Sample
from kiosk.lottery.numbers import rows_of
from kiosk.lottery.seal import rows_as_json
from kiosk.lottery.terms import Terms

MOST_FINDINGS = 1000

_TIMED = (events.TicketIssued, events.TicketVoided, events.ResultRecorded)
_FLAWS = {
    Flaw.SEAL_BROKEN: "the seal of drawing {drawing} broke at ticket {number}",
    Flaw.UNSEALED: "ticket {number}, or its voiding, was added outside the seal",
    Flaw.GONE: "ticket {number}, or its voiding, was sealed but gone",
    Flaw.DRAWING_GONE: "drawing {drawing} was gone",
    Flaw.STRAY_RECORDS: "a ticket, void or payment belonged to nothing, and was left behind",
    Flaw.CREDIT: "the credit was not what its changes added up to",
}


def audit(books: Books, mirrors: list[Path], meter: Meter = iter) -> list[Remark]:
    """Gathered before any is shown, so that a slow reader can't hold the ledger's view open."""
    remarks: list[Remark] = []
    findings = 0
    try:
        with books.reading(), closing(scratch_books()) as replayed:
            for remark in _remarks(books, replayed, mirrors, meter):
                remarks.append(remark)
                if (findings := findings + remark.is_finding) == MOST_FINDINGS:
                    return [*remarks, noted(f"The audit stopped at {MOST_FINDINGS:,} findings.")]
    except LedgerFault as fault:
        remarks.append(as_finding(fault))
    return remarks


def _remarks(books: Books, replayed: Books, mirrors: list[Path], meter: Meter) -> Iterator[Remark]:
    yield from (Remark(f"The file is damaged: {problem}") for problem in books.damage())
    checker, uploads = _EventChecker(), UploadChecker()
    for batch in journal.pages_of(meter(journal.lines_after(books, 0))):
        readable: list[Event] = []
        for line in batch:
            yield from checker.check(line, readable)
        with replayed.reading() as database:
            try:
                start = 0
                for place, event in enumerate(readable):
                    if isinstance(event.body, Received):
                        apply(database, readable[start:place])
                        start = place
                        yield from uploads.check(replayed, event, event.body)
                apply(database, readable[start:])
            except (sqlite3.IntegrityError, *BAD_VALUE) as error:
                yield Remark(f"The journal doesn't add up ({in_brief(error)}), so the audit ends.")
                return
    for mirror in mirrors:
        yield from mirror_matches_journal(mirror, books)
    differences = 0
    for remark in tables_match(books, replayed):
        differences += 1
        yield remark
    if differences:
        yield noted("`kiosk restore` makes the tables again from the journal.")
    yield from check_invariants(replayed)
    yield from uploads.summary()
    if terminal_state(replayed).is_office:
        for drawing in every_drawing(replayed):
            sample = checker.sample_of(drawing.terms)
            for _, rows in tickets.valid_rows(replayed, drawing.id):
                sample.add(rows)
    yield from _fairness(list(checker.samples.values()))


class _EventChecker:
    """Checks each event by itself, and against the one before."""

    def __init__(self) -> None:
        self.samples: dict[tuple[int, int], Sample] = {}
        self._previous: Event | chain.Place | None = None
        self._on_sale: dict[int, tuple[Terms, Sample]] = {}
        self._scheduled: dict[int, Terms] = {}
        self._last_part = 0  # that a joined terminal has sealed

    def sample_of(self, terms: Terms) -> Sample:
        game = (terms.max_val, terms.num_nums)
        return self.samples.setdefault(game, Sample(*game))

    def check(self, line: str, readable: list[Event]) -> Iterator[Remark]:
        """Adds the event to `readable`, if it is."""
        previous = self._previous
        try:
            event = self._previous = chain.parse(line)
        except ValueError as error:
            seq = previous.seq + 1 if previous else 1
            yield Remark(f"Event {seq} of the journal can't be read: {in_brief(error)}.")
            self._previous = chain.place_of(line) or previous
            return
        readable.append(event)
        if not chain.follows(line, event, previous):
            yield Remark(
                f"The journal's chain breaks at event {event.seq} ({event.body.kind}, {event.at}): "
                "it was changed, or the one before it was."
            )
        if self._scheduled:
            yield from self._check_time(event)
        match event.body:
            case events.TicketIssued() as ticket:
                yield from self._check_ticket(ticket)
            case events.DrawingOpened() | DrawingHeard() as opened:
                terms = Terms.from_json(opened.terms)
                if opened.drawing > self._last_part:
                    self._on_sale[opened.drawing] = terms, self.sample_of(terms)
                if terms.draw_at:
                    self._scheduled[opened.drawing] = terms
            case events.DrawingClosed(drawing=drawing):
                self._on_sale.pop(drawing, None)
            case PartSealed(drawing=drawing):
                self._on_sale.pop(drawing, None)
                self._last_part = drawing
            case Joined():
                self._scheduled.clear()
                self._last_part = 0
            case events.FlawInherited() as flaw:
                words = _FLAWS[flaw.flaw].format(drawing=flaw.drawing, number=flaw.number)
                yield Remark(f"Before the ledger was upgraded, {words}.")
            case events.LedgerRestored(missing_since=since):
                lost = f", without any records from after {since}" if since else ""
                yield noted(f"The ledger was restored at {event.at}{lost}.")
            case events.ClockConfirmed(correction=correction, time=time) if correction:
                yield noted(f"At {event.at}, staff set the kiosk's time to {time}.")

    def _check_time(self, event: Event) -> Iterator[Remark]:
        if not isinstance(body := event.body, _TIMED) or body.drawing not in self._scheduled:
            return
        terms, at = self._scheduled[body.drawing], datetime.fromisoformat(event.at)
        if not isinstance(body, events.ResultRecorded):
            if terms.is_past_cutoff(at):
                yield Remark(f"Ticket {body.number} was sold or voided after its drawing's cutoff.")
        elif body.revision == 1 and not body.heard_as_of and terms.draw_at and at < terms.draw_at:
            yield Remark(f"Drawing {body.drawing} had its result before its draw.")

    def _check_ticket(self, ticket: events.TicketIssued) -> Iterator[Remark]:
        if ticket.drawing not in self._on_sale:
            yield Remark(f"Ticket {ticket.number} was sold while its drawing was not open.")
            return
        terms, sample = self._on_sale[ticket.drawing]
        rows = rows_of(ticket.number, terms.max_val, terms.num_nums)
        sample.add(rows)
        if ticket.rows != rows_as_json(rows):
            yield Remark(f"Ticket {ticket.number} has rows that don't come from its number.")
        if ticket.cents != terms.price_of(len(rows)):
            yield Remark(f"Ticket {ticket.number} was not sold at its drawing's price.")


def _fairness(samples: list[Sample]) -> Iterator[Remark]:
    for sample in samples:
        subject = f"Fairness of {sample.num_nums} of {sample.max_val}"
        faults = sample.faults(games=len(samples))
        yield from (Remark(f"{subject}: {fault}.") for fault in faults)
        if not faults:
            yield noted(f"{subject}: {sample.summary}.")
