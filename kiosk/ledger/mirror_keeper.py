"""The mirror's slow work, kept off a ticket's path: syncing it, and keeping its second copy.

The copy is on a disk that may be missing, full or slow, so no trouble with it ever stops a sale.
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
from kiosk.ledger.mirror import Mirror, MirrorDiffers
from kiosk.ledger.store import Ledger

log = logging.getLogger(__name__)

_NOT_WRITABLE = (
    "can't be written. Check that its disk is plugged in, and that the kiosk's user owns the "
    "folder. The installed service can write only under /media, /mnt and /srv."
)
_TROUBLES = {
    errno.ENOENT: "has no folder there. Put the disk back; the copy then catches up.",
    errno.ENOSPC: "has no room. Free some space; the copy then catches up.",
    errno.EACCES: _NOT_WRITABLE,
    errno.EROFS: _NOT_WRITABLE,
}


class MirrorKeeper:
    """Only the printer's owner may have one, which makes it the copy's only writer."""

    def __init__(self, ledger: Ledger) -> None:
        """`ledger` is for its use alone, so that a slow disk holds nobody else up."""
        self.trouble: str | None = None
        self._ledger = ledger
        self._synced = ""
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
        copy = Mirror(path)
        try:
            if self.trouble or copy.last_line() != last:
                copy.catch_up(self._ledger)
                sync(path)
                sync(path.parent)
        except MirrorDiffers:
            why = (
                "holds records that the ledger lacks, so it was left as it is. "
                "`kiosk restore` lists them. If they are not wanted, move the file away."
            )
        except OSError as error:
            why = _TROUBLES.get(error.errno or 0) or f"failed: {os.strerror(error.errno or 0)}."
        else:
            return None
        return f"The mirror's copy {path} {why}"

    def _report(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            if trouble:
                log.warning("%s", trouble)
            else:
                log.info("The mirror's copy has caught up")
