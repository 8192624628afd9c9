"""The till: it takes money only while a ticket can be sold, and records it before it shows.

The line is polled and the ledger is written by two tasks, with a queue between, so that neither a
slow disk nor a ticket ever stops the polling. Money needs constant leave: if the printer hasn't
just been found ready, or a reading has waited too long for the disk, the devices are shut.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from drivers.cash.conditions import Condition
from drivers.cash.line import CashLine
from drivers.cash.slot import Reading
from drivers.link import Port, now
from kiosk.errors import SEE_THE_LOG, KioskError
from kiosk.ledger.requests import new_id
from kiosk.ledger.store import Ledger
from kiosk.selling.cash_recorder import CashRecorder
from kiosk.selling.cash_survey import survey_of
from kiosk.selling.print_service import CashInspection
from kiosk.selling.seller import Seller

log = logging.getLogger(__name__)

_STALE_STATUS_SECONDS = 1.15  # the printer is asked every second
_SLOW_RECORD_SECONDS = 0.5
_RETRY_SECONDS = 0.5
_MOST_UNRECORDED = 1000  # any that are dropped become an incident
_LAST_COIN_SECONDS = 0.3
_STOP_SECONDS = 4.0  # enough to stack a note


@dataclass(frozen=True)
class TillStatus:
    coins: tuple[int, ...] = ()  # the values that are taken now
    notes: tuple[int, ...] = ()
    out_of_order: tuple[str, ...] = ()  # "coins", "notes" or both
    for_staff: str | None = None  # why, and what to do


class _Unrecorded(NamedTuple):
    reading: Reading
    id: str
    since: float


class Till:
    def __init__(
        self, port: Port, country: str, max_credit: int, seller: Seller, ledger: Ledger
    ) -> None:
        """`ledger` is for its use alone."""
        self.max_credit = max_credit
        self.status = TillStatus()
        self.watchers: list[Callable[[], None]] = []
        self._seller = seller
        self._line = CashLine(port, country, self)
        self._recorder = CashRecorder(ledger)
        self._unrecorded: deque[_Unrecorded] = deque(maxlen=_MOST_UNRECORDED)
        self._reading_came = asyncio.Event()
        self._record_trouble: str | None = None
        self._reasons_to_shut = 0

    @property
    def room(self) -> int:
        status = self._seller.status
        is_in_doubt = now() > self._seller.surveyed_at + _STALE_STATUS_SECONDS or (
            self._unrecorded and now() > self._unrecorded[0].since + _SLOW_RECORD_SECONDS
        )
        if self._reasons_to_shut or is_in_doubt or not status.sells_for_money:
            return 0
        return self.max_credit - status.credit.cents

    @property
    def is_up_to_date(self) -> bool:
        return not self._unrecorded

    def take(self, reading: Reading) -> None:
        self._unrecorded.append(_Unrecorded(reading, new_id(), now()))
        self._reading_came.set()

    @contextmanager
    def shut(self) -> Iterator[None]:
        self._reasons_to_shut += 1
        try:
            yield
        finally:
            self._reasons_to_shut -= 1

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._line.run(self._publish))
            tasks.create_task(self._keep_recording())

    async def inspect(self) -> CashInspection:
        return await survey_of(self._line)

    async def stop(self) -> None:
        """Shut the devices, and record what was on its way. The next start finds any later."""
        self._reasons_to_shut += 1
        last_coin_seconds = _LAST_COIN_SECONDS if self.status.coins else 0
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_SECONDS):
                await self._until_at_rest()
                await asyncio.sleep(last_coin_seconds)
                await self._until_at_rest()

    async def _until_at_rest(self) -> None:
        while not all(slot.is_at_rest for slot in self._line.slots) or (
            self._unrecorded and not self._record_trouble
        ):
            await asyncio.sleep(0.02)

    async def _keep_recording(self) -> None:
        await self._seller.copy_trouble()  # which finds out whether the ledger has lost records
        while True:
            await self._reading_came.wait()
            if not self._unrecorded:
                self._reading_came.clear()
            elif not await self._record(self._unrecorded[0]):
                await asyncio.sleep(_RETRY_SECONDS)

    async def _record(self, oldest: _Unrecorded) -> bool:
        try:
            if loss := self._seller.mirror_keeper.loss:
                raise loss
            await asyncio.to_thread(self._recorder.record, oldest.reading, oldest.id)
        except Exception as error:
            if not (isinstance(error, KioskError) or self._record_trouble):
                log.exception("A reading could not be recorded")
            why = error if isinstance(error, KioskError) else SEE_THE_LOG
            self._record_trouble = f"Cash can't be recorded. {why}"
            return False
        self._record_trouble = None
        self._seller.reread_credit()
        if self._unrecorded[0] is oldest:
            self._unrecorded.popleft()
        return True

    def _publish(self) -> None:
        line = self._line
        for_staff = self._record_trouble or line.trouble
        faulty = [slot for slot in line.slots if slot.condition.is_fault]
        is_alive = any(slot.condition is Condition.READY for slot in line.slots)
        if for_staff and (self._record_trouble or not is_alive):
            faulty = line.slots
        out_of_order = tuple(slot.medium.name for slot in faulty)
        status = TillStatus(line.coins.taken, line.notes.taken, out_of_order, for_staff)
        before, self.status = self.status, status
        if for_staff != before.for_staff:
            log.log(logging.ERROR if for_staff else logging.INFO, for_staff or "Cash is in order")
        if status != before:
            for watcher in self.watchers:
                watcher()
