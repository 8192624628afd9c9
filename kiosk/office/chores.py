"""Long work that a page asks for, done in the server's own time."""

import logging
import threading
from collections.abc import Iterator
from contextlib import suppress

from kiosk.errors import SEE_THE_LOG, KioskError
from kiosk.ledger import journal
from kiosk.ledger.audit import replay
from kiosk.ledger.audit.remarks import Remark
from kiosk.ledger.office import audits, winner_lists
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

_LOOK_SECONDS = 0.5
_REPLAYS_SHARE = 80  # percent of an audit's time


def do_chores(ledger: Ledger, auditors_ledger: Ledger, stop: threading.Event) -> None:
    while not stop.wait(_LOOK_SECONDS):
        with suppress(KioskError):  # the watch reports a ledger that fails
            winner_lists.make_next_large_one(ledger)
            if audits.take_on(ledger):
                run_audit(ledger, auditors_ledger, stop)


def run_audit(ledger: Ledger, auditors_ledger: Ledger, stop: threading.Event) -> None:
    """The audit holds one read open throughout, so its progress is written by another hand."""
    total, done, remarks = max(journal.last_seq(ledger), 1), 0, [Remark(SEE_THE_LOG)]

    def meter(lines: Iterator[str]) -> Iterator[str]:
        nonlocal done
        for done, line in enumerate(lines, 1):  # noqa: B007
            if stop.is_set():
                raise SystemExit  # of this thread. Another server, or the next start, takes it on
            yield line

    def audit() -> None:
        try:
            remarks[:] = replay.audit(auditors_ledger, ledger.paths.mirrors, meter)
        except KioskError as error:
            remarks[:] = [Remark(f"The audit could not be finished. {error}")]

    auditor = threading.Thread(target=audit, daemon=True)
    auditor.start()
    while auditor.is_alive() and not stop.is_set():
        with suppress(KioskError):
            audits.report(ledger, min(done, total) * _REPLAYS_SHARE // total)
        auditor.join(_LOOK_SECONDS)
    if not stop.is_set():
        audits.report(ledger, 100, remarks)
        log.info("Audit done, with %d findings", sum(remark.is_finding for remark in remarks))
