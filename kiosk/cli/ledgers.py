"""A command's way to the ledger: the right one, in this release's format, and closed after it."""

import asyncio
import os
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from functools import cached_property

from config.schema import Settings
from drivers.clock import SystemClock
from kiosk.cli import output
from kiosk.cli.loop import run_loop
from kiosk.cli.progress import metered
from kiosk.errors import KioskError, UsageError
from kiosk.ledger.books import Books
from kiosk.ledger.clock import Clock, time_now
from kiosk.ledger.drawings import close_if_due
from kiosk.ledger.joined.membership import seal_due_parts
from kiosk.ledger.mirror_keeper import MirrorKeeper, loss_shown_by_copy
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.ledger.upgrade.steps import upgrade_if_due, upgraded_view
from kiosk.selling.remote import RemotePrintService
from kiosk.text import inert

_COPY_SECONDS = 2  # a stick that takes longer is left to it


class Ledgers:
    def __init__(self, settings: Settings, row_price: int | None) -> None:
        self.paths = self._paths_in(settings)
        self.clock: Clock = SystemClock(settings.drawing.trust_clock)
        self._settings = settings
        self._row_price = row_price
        self._opened = ExitStack()
        self._may_have_written = False
        self._has_noted_demo = False

    def _paths_in(self, settings: Settings) -> LedgerPaths:
        # The demo never writes to the stick that guards the real books.
        return LedgerPaths(settings.ledger_file, None if settings.demo else settings.mirror_dir)

    def for_reading(self) -> Books:
        self.announce()
        return self.view()

    def now(self, books: Books) -> datetime:
        return time_now(terminal_state(books), self.clock)

    def for_writing(self, on_time: bool = True) -> Ledger:
        """With `on_time`, a drawing that is past its cutoff is closed first."""
        ledger = self.upgraded()
        if loss := loss_shown_by_copy(ledger):
            raise loss
        if on_time:
            self._keep_time(ledger)
        return ledger

    def _keep_time(self, ledger: Ledger) -> None:
        close_if_due(ledger)
        seal_due_parts(ledger)

    def upgraded(self) -> Ledger:
        """For writing, without waiting for the disk that has the mirror's copy."""
        self.announce()
        ledger = self.connection()
        upgrade_if_due(ledger, self._row_price, metered("Upgrading the ledger"))
        self._may_have_written = True
        return ledger

    def view(self) -> Books:
        """Reading never changes a ledger, so one of an older format is upgraded only in passing."""
        ledger = self.connection()
        return self._upgraded_view if ledger.is_older_format() else ledger

    @cached_property
    def _upgraded_view(self) -> Books:
        view = upgraded_view(
            self.paths.database, self._row_price, metered("Reading the old ledger")
        )
        return self._opened.enter_context(closing(view))

    def connection(self) -> Ledger:
        """A new one for each caller, to the file as it is."""
        return self._opened.enter_context(closing(SqliteLedger(self.paths, self.clock)))

    def announce(self) -> None:
        """Make sure that nobody takes the demo for the real thing."""
        is_default = "driver" not in self._settings.printer.model_fields_set
        real = LedgerPaths(self._settings.state_dir / "ledger.db")
        if is_default and any(map(os.path.lexists, (real.database, real.mirror))):
            raise UsageError(
                f"No printer is set, which means the demo, but there is a real ledger in "
                f"{self._settings.state_dir}. For that, give the settings that you sell with: "
                "--config FILE, or KIOSK_PRINTER__DRIVER and KIOSK_PRINTER__DEVICE. "
                "For the demo, set KIOSK_PRINTER__DRIVER=dummy."
            )
        self.note_demo()

    def note_demo(self) -> None:
        if self._settings.demo and not self._has_noted_demo:
            self._has_noted_demo = True
            output.note(f"DEMO: this is the demo ledger, {self.paths.database}.")

    def close(self) -> None:
        with self._opened:
            if self._may_have_written:
                self._keep_mirror()

    def _keep_mirror(self) -> None:
        """Or have the printer's owner do it. Either way, staff hear of trouble with the copy."""
        lock, trouble = self.paths.printer_lock(), None
        with suppress(KioskError, TimeoutError):
            if self.connection().exists() and lock.try_acquire():
                self._opened.callback(lock.release)
                trouble = MirrorKeeper(self.connection()).update()
            elif self.paths.mirror_copy:
                trouble = run_loop(self._ask_owner_to_keep_mirror())
        if trouble:
            output.note(inert(trouble))

    async def _ask_owner_to_keep_mirror(self) -> str | None:
        if owner := await RemotePrintService.connect(self.paths.socket, self.connection()):
            with closing(owner):
                return await asyncio.wait_for(owner.copy_trouble(), _COPY_SECONDS)
        return None
