"""Prints sheets, and keeps the ledger's account of them in step with the paper."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from drivers.printer.conditions import Condition
from drivers.printer.encoder import Encoder, Unprintable
from drivers.printer.printer import Delivery, Printer
from drivers.printer.sheet import BUFFER_BYTES, Sheet
from drivers.printer.traits import Traits
from kiosk.errors import SEE_THE_LOG, LedgerFault, NotReady, UsageError
from kiosk.ledger import prints
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.locks import RETRY_SECONDS
from kiosk.ledger.paths import BUSY_SECONDS
from kiosk.ledger.states import Cause, IllegalStep, State
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

_BUFFER_SPARE = 80  # for the questions that travel with a job
_STATES = {Delivery.ACKNOWLEDGED: State.PRINTED, Delivery.UNACKNOWLEDGED: State.SENT}


@dataclass(frozen=True)
class Outcome:
    state: State  # as the ledger has it
    cause: str | None = None
    trouble: str | None = None  # why it is not known to have come out, and what to do


class Press:
    """Prints a sheet and records what became of it. Only the printer's owner may have one."""

    def __init__(self, printer: Printer, encoder: Encoder, ledger: Ledger) -> None:
        self.printer = printer
        self.encoder = encoder
        self._ledger = ledger
        self._unrecorded: deque[PrintEnded] = deque()  # what the ledger has yet to be told
        self._last_sent: int | None = None
        self._cause_of_dead_prints = Cause.KIOSK_STOPPED
        self._ledger_proven = False

    def require_printable(self, sheet: Sheet) -> None:
        try:
            size = len(self.encoder.encode(sheet, Traits(), clear_stub=True).data) + _BUFFER_SPARE
        except Unprintable as what:
            raise UsageError(
                f"This printer can't print {what}. Change name, terminal, ticket.footer or "
                "sales.currency, or name the printer's model in printer.profile."
            ) from None
        if size > BUFFER_BYTES:
            raise UsageError(
                f"That would take {size:,} bytes, but a printer's buffer holds {BUFFER_BYTES:,}. "
                "Shorten ticket.footer or ticket.form_lines, or lower MAX_ROWS."
            )

    async def check(self, at_once: bool = True) -> None:
        await self.printer.check(at_once)
        if self.printer.take_late_acknowledgement():
            self._unrecorded.append(PrintEnded(number=self._last_sent, state=State.PRINTED))

    async def record(self) -> None:
        """Bring the ledger and its mirror up to date. No print may begin until this succeeds."""
        if self._unrecorded or not self._ledger_proven or self._has_loose_ends():
            await asyncio.to_thread(self._write_records)
        self._cause_of_dead_prints = Cause.KIOSK_STOPPED

    @asynccontextmanager
    async def printing(self) -> AsyncIterator[bool]:
        """Holds the print lock, for a record and its `print`. Gives whether there is a stub."""
        lock = self._ledger.paths.print_lock()
        deadline = asyncio.get_running_loop().time() + BUSY_SECONDS
        while not lock.try_acquire():
            if asyncio.get_running_loop().time() > deadline:
                raise NotReady("Another kiosk command is holding up printing.", "The kiosk is busy")
            await asyncio.sleep(RETRY_SECONDS)
        try:
            yield terminal_state(self._ledger).print_state is State.UNCONFIRMED
        except LedgerFault:
            self._ledger_proven, self._cause_of_dead_prints = False, Cause.LEDGER_FAILED
            raise
        except Exception:
            self._cause_of_dead_prints = Cause.INTERNAL_ERROR
            raise
        finally:
            lock.release()

    async def print(
        self, number: int | None, compose: Callable[[], Sheet], after_stub: bool
    ) -> Outcome:
        """Send a sheet whose `printing` record is on disk. From here on, nothing is raised."""
        try:
            job = self.encoder.encode(compose(), self.printer.traits, clear_stub=after_stub)
            self._last_sent = number
            delivery = await self.printer.print(job)
        except Exception:
            log.exception("A print failed")
            outcome = Outcome(State.UNCONFIRMED, Cause.INTERNAL_ERROR, SEE_THE_LOG)
        else:
            if isinstance(delivery, Condition):
                outcome = Outcome(
                    State.UNCONFIRMED, delivery.code, self.printer.advice_on(delivery)
                )
            else:
                outcome = Outcome(_STATES[delivery])
        self._unrecorded.append(PrintEnded(number=number, state=outcome.state, cause=outcome.cause))
        try:
            await self.record()
        except Exception as error:  # it is tried again before the next print
            return Outcome(State.PRINTING, trouble=str(error))
        return outcome

    def _has_loose_ends(self) -> bool:
        with self._ledger.reading():
            return bool(prints.under_way(self._ledger)) or self._ledger.mirror_lags()

    def _write_records(self) -> None:
        if not self._ledger_proven or not self._unrecorded:
            self._ledger.prove_usable()
        self._ledger_proven = False
        while self._unrecorded:
            try:
                prints.end_print(self._ledger, self._unrecorded[0])
            except IllegalStep as step:  # a command or a restore settled it while we couldn't
                log.warning("The outcome of a print came too late: %s", step)
            self._unrecorded.popleft()
        prints.settle_dead_prints(self._ledger, self._cause_of_dead_prints)
        self._ledger_proven = True
