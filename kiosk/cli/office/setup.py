"""The office's real objects, in place of a kiosk's."""

import re
from contextlib import closing, suppress
from importlib.util import find_spec

from config.schema import Settings
from kiosk.cli import output
from kiosk.cli.ledgers import Ledgers
from kiosk.cli.setup import Setup
from kiosk.errors import LedgerFault, UsageError
from kiosk.ledger.office import closing as closings
from kiosk.ledger.office.programme import terms_set
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.store import Ledger

_LIBRARIES = ("cryptography", "granian", "psycopg", "flask")
_SHARED_COMMAND = re.compile(
    r"`kiosk (?=(audit|backup|check|clock|close|doctor|pay|report|restore|result|resume|seal)\b)"
)


class OfficeLedgers(Ledgers):
    def _paths_in(self, settings: Settings) -> LedgerPaths:
        name = "office.db" if settings.office.is_postgres else settings.office.database
        return LedgerPaths(settings.state_dir / name, settings.mirror_dir, is_office=True)

    def connection(self) -> Ledger:
        if not self._settings.office.is_postgres:
            return super().connection()
        from kiosk.office.postgres import PostgresLedger

        ledger = PostgresLedger(self._settings.office.database, self.paths, self.clock)
        return self._opened.enter_context(closing(ledger))

    def announce(self) -> None:
        self.note_demo()

    def note_demo(self) -> None:
        with suppress(LedgerFault):  # which the command goes on to report, or to mend
            if (
                not self._has_noted_demo
                and (terms := terms_set(self.connection()))
                and terms.is_demo
            ):
                self._has_noted_demo = True
                output.note("DEMO: this is a demo office, and its tickets are not real.")

    def _keep_time(self, ledger: Ledger) -> None:
        closings.keep_time(ledger, last_look=None)


class OfficeSetup(Setup):
    def __init__(self, settings: Settings) -> None:
        if missing := [name for name in _LIBRARIES if not find_spec(name)]:
            raise UsageError(
                f"The office is not installed here, as {missing[0]} is missing. Run `sudo make "
                "install-office`, or install the extra lottery-kiosk[office]."
            )
        super().__init__(settings, OfficeLedgers)

    def worded(self, text: str) -> str:
        return _SHARED_COMMAND.sub("`kiosk office ", text)
