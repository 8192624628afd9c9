"""Auditing an office: each terminal's events are judged again, on the books as they then were."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from kiosk.ledger.audit.remarks import Remark, noted
from kiosk.ledger.books import Books
from kiosk.ledger.chain import hash_of, kinds_among
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.events import Event
from kiosk.ledger.joined.events import PrizeHandedOver
from kiosk.ledger.office import members, parts
from kiosk.ledger.office.events import Received, Ruling
from kiosk.ledger.office.judge import Source, rule_on
from kiosk.lottery import seal
from kiosk.text import counted

_UNREMARKABLE = (Ruling.KEPT, Ruling.OF_STRAY, Ruling.HELD, Ruling.HELD_APART)


class UploadChecker:
    def __init__(self) -> None:
        self._set_aside: Counter[tuple[str, Ruling]] = Counter()

    def check(self, replayed: Books, event: Event, received: Received) -> Iterator[Remark]:
        """Before the event is applied."""
        if not (member := members.find_member(replayed, received.member)):
            yield Remark(f"Event {event.seq} has records of a terminal that never joined.")
            return
        if received.first not in (None, member.head.seq + 1):
            yield Remark(f"Terminal {member.name}'s records skip or repeat at {received.first}.")
        source = Source.RELEASE if received.first is None else Source.CHAIN
        at = datetime.fromisoformat(event.at)
        due = rule_on(replayed, member, received.lines, source, at, source is Source.RELEASE)
        # A clock in doubt holds more back than a replay can know, so only the reverse is a finding.
        for place, line in enumerate(received.lines):
            if ruling := received.rulings.get(place):
                if ruling not in _UNREMARKABLE:
                    self._set_aside[member.name, ruling] += 1
            elif place in due or not (source is Source.CHAIN or _may_count_apart(replayed, line)):
                why = due.get(place, "never held").replace("_", " ")
                yield Remark(f"Event {event.seq} counts a record of {member.name}'s that is {why}.")

    def summary(self) -> Iterator[Remark]:
        for (name, ruling), count in sorted(self._set_aside.items()):
            words = ruling.replace("_", " ")
            yield noted(f"Terminal {name}: {counted(count, 'record')} flagged as {words}")


def _may_count_apart(books: Books, line: str) -> bool:
    """A line that was held, or a note that an agreed prize was handed over, even by a clone."""
    was_held = books.row("SELECT 1 FROM held WHERE hash = ? AND is_apart = 0", hash_of(line))
    return bool(was_held) or any(kinds_among([line], PrizeHandedOver))


def seal_is_that_of_its_parts(books: Books, drawing: Drawing) -> Iterator[Remark]:
    found = parts.parts_of(books, drawing.id)
    if drawing.seal and drawing.seal != seal.over_parts(drawing.digest, found):
        yield Remark(f"Drawing {drawing.id}: its parts don't give its seal, {drawing.seal}.")
        return
    state = f"seal {drawing.seal}" if drawing.seal else "not sealed"
    sold = f"{counted(drawing.tickets, 'ticket')} from {counted(len(found), 'terminal')}"
    yield noted(f"Drawing {drawing.id}: {sold}, {state}")
    for part in found:
        if part.without:
            yield noted(
                f"Drawing {drawing.id}: without the rest of {part.terminal}: {part.without}"
            )
