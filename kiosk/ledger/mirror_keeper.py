"""The mirror's slow work, kept off a ticket's path: syncing it, and keeping its second copy.

The copy is on a disk that may be missing, full or scribbled on, and none of that stops a sale. Only
a copy that shows the ledger to have lost events does, as when an old image of the disk is put back.
"""

import errno
import logging
import os
import threading
from contextlib import suppress
from pathlib import Path

from kiosk.errors import LedgerFault
from kiosk.files import sync
from kiosk.ledger import journal
from kiosk.ledger.faults import LedgerProblem, Problem
from kiosk.ledger.mirror import Mirror, MirrorDiffers
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

_NOT_WRITABLE = (
    "can't be written. Check that its disk is plugged in, and that the kiosk's user owns the "
    "folder. The installed service can write only under /media, /mnt and /srv."
)
_DIFFERS = f"has records that the ledger lacks, and was left as it is. {Problem.BEHIND_COPY.remedy}"
_TROUBLES = {
    errno.ENOENT: "has no folder there. Put the disk back; the copy then catches up.",
    errno.ENOSPC: "has no room. Free some space; the copy then catches up.",
    errno.EACCES: _NOT_WRITABLE,
    errno.EROFS: _NOT_WRITABLE,
}


def loss_shown_by_copy(ledger: Ledger) -> LedgerProblem | None:
    paths = ledger.paths
    with suppress(OSError, MirrorDiffers):
        if paths.mirror_copy and Mirror(paths.mirror_copy).goes_on_from(ledger):
            return LedgerProblem(paths.database, Problem.BEHIND_COPY, str(paths.mirror_copy))
    return None


class MirrorKeeper:
    """Only the printer's owner may have one, which makes it the copy's only writer."""

    def __init__(self, ledger: Ledger) -> None:
        """`ledger` is for its use alone, so that a slow disk holds nobody else up."""
        self.trouble: str | None = None
        self.loss: LedgerProblem | None = None
        self._ledger = ledger
        self._synced = ""
        self._strange_ending: str | None = None  # of the copy, when `loss` was last worked out
        self._turn = threading.Lock()

    def update(self) -> str | None:
        """Gives what is wrong with the copy, if anything. It writes only if there is news."""
        paths = self._ledger.paths
        with self._turn, suppress(LedgerFault):  # which stops sales, and is reported there
            if not (last := journal.last_line(self._ledger)):
                return None
            if last != self._synced:
                with suppress(OSError):  # the next write makes a missing one again
                    sync(paths.mirror)
                    self._synced = last
            if paths.mirror_copy:
                self._report(self._copy_to(paths.mirror_copy, last))
        return self.trouble

    def _copy_to(self, path: Path, last: str) -> str | None:
        copy, ending = Mirror(path), None
        try:
            if (ending := copy.last_line()) != last or self.trouble:
                copy.catch_up(self._ledger)
                sync(path)
                sync(path.parent)
            why = None
        except MirrorDiffers:
            if ending != self._strange_ending:  # since it takes reading the whole copy
                self.loss, self._strange_ending = loss_shown_by_copy(self._ledger), ending
            return f"The mirror's copy {path} {_DIFFERS}"
        except OSError as error:
            why = _TROUBLES.get(error.errno or 0) or f"failed: {os.strerror(error.errno or 0)}."
        self.loss = self._strange_ending = None
        return why and f"The mirror's copy {path} {why}"

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            if trouble:
                log.warning("%s", trouble)
            else:
                log.info("The mirror's copy has caught up")
