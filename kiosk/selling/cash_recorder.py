"""From a device's reading to the books: what is credit, and what is an incident.

Nothing is guessed. Money is credited only for an event that is known to be new, and whatever may
have put other money in the box is an incident.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

from drivers.cash.buffer import Buffer, News
from drivers.cash.media import Signal
from drivers.cash.slot import Reading
from kiosk.ledger.cash.readings import last_reading, record_reading
from kiosk.ledger.events import AcceptorState, CashIncident, Incident
from kiosk.ledger.store import Ledger
from kiosk.lottery.money import decimal
from kiosk.wording.cash import incident_words

log = logging.getLogger(__name__)

_Mishap = tuple[Incident, int | None, int | None]  # with its detail, and the cents in doubt


class CashRecorder:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._latest: dict[str, AcceptorState] = {}  # by medium, in this run

    def record(self, reading: Reading, reading_id: str) -> None:
        """If this fails, it may be called again with the same id."""
        medium, pieces, mishaps = reading.medium.name, [], []
        state = AcceptorState(
            reading=reading_id,
            medium=medium,
            serial=reading.serial,
            boot=self._ledger.clock.boot,
            buffer=bytes(reading.buffer).hex(),
        )
        if before := self._latest.get(medium) or last_reading(self._ledger, medium):
            is_same_device = before.serial == state.serial
            # An earlier run may have left it open. If the machine went off too, only a count tells.
            was_unwatched = medium not in self._latest and before.boot == state.boot
            was_open = reading.was_open or (was_unwatched and is_same_device)
            old = Buffer.of(bytes.fromhex(before.buffer))
            news = _news(reading, old) if is_same_device else News(has_restarted=True)
            mishaps = list(_mishaps(reading, old, news, was_open))
            credits = filter(reading.medium.is_credit, news.pairs)
            pieces = [cents for pair in credits if (cents := reading.values.get(pair.position))]
        incidents = [
            CashIncident(medium=medium, incident=incident, detail=detail, cents=cents)
            for incident, detail, cents in mishaps
        ]
        if pieces or incidents or not (before and _tells_the_same(before, state)):
            record_reading(self._ledger, state, pieces, incidents)
        self._latest[medium] = state
        for incident in incidents:
            log.warning("Cash incident: %s", incident_words(incident, ""))
        if pieces:
            log.info("Cash taken in %s: %s", medium, " + ".join(map(decimal, pieces)))


def _news(reading: Reading, old: Buffer) -> News:
    news = reading.buffer.since(old)
    is_hidden = reading.may_have_restarted and not old.counter
    return replace(news, has_restarted=True) if is_hidden else news


def _mishaps(reading: Reading, old: Buffer, news: News, was_open: bool) -> Iterator[_Mishap]:
    medium, values = reading.medium, reading.values
    held, previous = medium.escrow_in(old), old.pairs[0] if old.counter else None
    if news.has_restarted and (was_open or held):
        yield Incident.RESTART, None, values.get(held or 0)
    if news.lost:
        yield Incident.LOST_EVENTS, news.lost, None
    if news.has_restarted or news.lost:
        held = previous = None
    for pair in news.pairs:
        signal = medium.signal_in(pair)
        if medium.is_credit(pair) and pair.position not in values:
            yield Incident.STRANGE_MONEY, pair.position, None
        elif signal is not Signal.ROUTINE and (signal is not Signal.SERVICE or pair != previous):
            yield Incident(signal.value), pair.code, values.get(held or 0)
        held, previous = medium.escrow_after(pair, held), pair


def _tells_the_same(before: AcceptorState, state: AcceptorState) -> bool:
    """The counter apart, so that a device that repeats itself for ever can't fill the disk."""
    is_same_device_and_boot = (before.serial, before.boot) == (state.serial, state.boot)
    return is_same_device_and_boot and before.buffer[2:] == state.buffer[2:]
