"""Prints sheets, and keeps the ledger's account of them in step with the paper."""

import asyncio
import logging
from collections import deque

from drivers.printer.encoder import Encoder, Unprintable
from drivers.printer.printer import Outcome, Printer
from drivers.printer.sheet import BUFFER_BYTES, Sheet
from kiosk.errors import LedgerFault, UsageError
from kiosk.ledger.prints import advance_print
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

_BUFFER_SPARE = 100  # for the questions that travel with a job
_STATES = {
    Outcome.ACKNOWLEDGED: State.PRINTED,
    Outcome.DELIVERED: State.SENT,
    Outcome.INTERRUPTED: State.UNCONFIRMED,
}


class Press:
    """Only the printer's owner may have one, since it settles what the last owner left."""

    def __init__(self, printer: Printer, encoder: Encoder, ledger: Ledger) -> None:
        self.printer = printer
        self.encoder = encoder
        self._ledger = ledger
        # What has happened to the paper, but isn't in the ledger yet.
        self._unrecorded: deque[tuple[State, str | None]] = deque()
        self._ledger_proven = False
        self.give_up_on_print("The kiosk stopped while printing")

    def require_printable(self, sheet: Sheet) -> None:
        try:
            size = len(self.encoder.encode(sheet, clear_stub=True).data) + _BUFFER_SPARE
        except Unprintable as what:
            raise UsageError(
                f"This printer can't print {what}. Change ticket.footer, sales.currency or "
                "terminal, or name the printer's model in printer.profile."
            ) from None
        if size > BUFFER_BYTES:
            raise UsageError(
                f"That would take {size:,} bytes, but a printer's buffer holds {BUFFER_BYTES:,}. "
                "Shorten ticket.footer or ticket.form_lines, or lower MAX_ROWS."
            )

    def give_up_on_print(self, cause: str) -> None:
        """If the ledger holds a print as under way, nobody will ever confirm it."""
        self._unrecorded.append((State.UNCONFIRMED, cause))
        self._ledger_proven = False

    async def check(self) -> None:
        await self.printer.check()
        if self.printer.take_late_acknowledgement():
            self._unrecorded.append((State.PRINTED, "acknowledged late"))

    async def record(self) -> None:
        """Bring the ledger up to date. No print may begin until this succeeds."""
        if self._unrecorded or not self._ledger_proven:
            await asyncio.to_thread(self._write_records)

    async def print(self, sheet: Sheet, after_stub: bool) -> tuple[State, str | None]:
        """Send a sheet whose `printing` record is on disk. Gives its state, and what went wrong."""
        job = self.encoder.encode(sheet, clear_stub=after_stub)
        state = _STATES[await self.printer.print(job)]
        interrupted = state is State.UNCONFIRMED
        self._unrecorded.append((state, self.printer.condition.value if interrupted else None))
        try:
            await self.record()
        except LedgerFault as fault:
            return State.PRINTING, str(fault)
        return state, self.printer.advice if interrupted else None

    def _write_records(self) -> None:
        if not self._ledger_proven:
            self._ledger.prove_usable()
        self._ledger_proven = False
        while self._unrecorded:
            if done := advance_print(self._ledger, *self._unrecorded[0]):
                level = logging.WARNING if done.state is State.UNCONFIRMED else logging.INFO
                subject = f"Ticket {done.number}" if done.number else "Slip"
                log.log(level, "%s %s%s", subject, done.state, f": {done.cause}" * bool(done.cause))
            self._unrecorded.popleft()
        self._ledger_proven = True
