"""An audit that is asked for in a browser, and done by whichever server is free."""

import logging
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from kiosk.ledger.audit.remarks import Remark
from kiosk.ledger.batch import replacing
from kiosk.ledger.books import Books
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

_ABANDONED_SECONDS = 60
_REMARKS = TypeAdapter(list[Remark])


@dataclass(frozen=True)
class Audit:
    asked_by: str
    asked_at: datetime
    percent: int
    remarks: list[Remark] | None  # None until it is done


def latest(books: Books) -> Audit | None:
    if not (row := books.row("SELECT asked_by, asked_at, percent, remarks FROM audits")):
        return None
    asked_by, asked_at, percent, remarks = row
    found = _REMARKS.validate_json(remarks) if remarks else None
    return Audit(asked_by, datetime.fromisoformat(asked_at), percent, found)


def ask(ledger: Ledger, actor: str) -> None:
    """Unless one is under way."""
    with ledger.writing() as database:
        if not ledger.row("SELECT 1 FROM audits WHERE remarks IS NULL"):
            columns = ["asked_by", "asked_at", "alive_at", "percent", "remarks"]
            row = (1, actor, ledger.now().isoformat(), 0, 0, None)
            database.execute(replacing("audits", "id", columns), row)
            ledger.log_once_committed(log.info, "Audit asked for by %s", actor)


def take_on(ledger: Ledger) -> bool:
    """Whether there is one to do, which is then the caller's."""

    def is_waiting() -> bool:
        query = "SELECT 1 FROM audits WHERE remarks IS NULL AND alive_at < ?"
        return bool(ledger.row(query, ledger.unix_now() - _ABANDONED_SECONDS))

    if is_waiting():
        with ledger.writing():
            if is_waiting():
                report(ledger, 0)
                return True
    return False


def report(ledger: Ledger, percent: int, remarks: list[Remark] | None = None) -> None:
    written = None if remarks is None else _REMARKS.dump_json(remarks).decode()
    with ledger.writing() as database:
        query = "UPDATE audits SET alive_at = ?, percent = ?, remarks = ?"
        database.execute(query, (ledger.unix_now(), percent, written))
