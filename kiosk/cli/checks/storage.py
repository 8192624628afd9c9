"""The ledger, its mirror, and the disk that they are on."""

import os
import shutil
import stat
import time
from pathlib import Path

from kiosk.cli.checks import Amiss
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import chain, journal, tickets
from kiosk.ledger.credit import credit_of
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.store import Ledger
from kiosk.lottery.money import decimal
from kiosk.text import counted

_LEAST_FREE_MB = 50
_COPY_SECONDS = 1


def check_permissions(setup: Setup) -> str:
    folder = _nearest_folder(setup)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Refused(f"This user can't write in {folder}. Use sudo, or change state_dir.")
    for path in [
        *folder.glob(f"{setup.paths.database.name}*"),
        *folder.glob(setup.paths.mirror.name),
    ]:
        status = path.stat()
        if status.st_uid != folder.stat().st_uid and os.geteuid() == 0:
            raise Refused(
                f"{path} isn't its folder's owner's. Run: chown --reference={folder} {path}"
            )
        if stat.S_IMODE(status.st_mode) & 0o602 != 0o600:
            raise Refused(f"{path} must be writable by its owner alone. Run: chmod 600 {path}")
    return f"{setup.paths.database.parent} can be written."


def check_ledger(setup: Setup) -> str:
    setup.ledgers.announce()
    books, path = setup.ledgers.view(), setup.ledgers.connection().name
    if not setup.ledgers.connection().exists():
        return f"{path} will be made when it is needed."
    if damage := books.damage():
        raise Refused(f"{path} is damaged ({damage[0]}). Run `kiosk restore`.")
    on_sale = setup.offer(books).terms
    credit = credit_of(books)
    if credit.rows if on_sale.row_price else credit.cents:
        held = counted(credit.rows, "row") if on_sale.row_price else decimal(credit.cents)
        raise Amiss(
            f"Credit of {held} can't be spent, as it was added when tickets had "
            f"{'no price' if on_sale.row_price else 'a price'}. Settle it with its owner."
        )
    upgrade = "" if isinstance(books, Ledger) else " The next change upgrades its format."
    return f"{path} is sound, with {counted(tickets.ticket_count(books), 'ticket')}.{upgrade}"


def check_mirror(setup: Setup) -> str:
    async def copy_trouble() -> str | None:
        async with setup.print_service() as service:  # the kiosk may lack rights that we have
            return await service.copy_trouble()

    paths = setup.paths
    if not paths.copy_folder:
        return f"{paths.mirror}. For a copy on another disk, set mirror_dir."
    if trouble := _lag_of_copy(setup) if paths.is_office else run_loop(copy_trouble()):
        raise Amiss(trouble)
    if not paths.copy_folder.is_dir():
        raise Amiss(f"mirror_dir, {paths.copy_folder}, is not there. Plug the disk in, or make it.")
    if paths.copy_folder.stat().st_dev == _nearest_folder(setup).stat().st_dev:
        raise Amiss(f"The copy {paths.mirror_copy} is on the ledger's own disk. Is yours mounted?")
    return f"{paths.mirror}, with a copy in {paths.mirror_copy}."


def _lag_of_copy(setup: Setup) -> str | None:
    """The office's server keeps it, if that is running."""
    ledger, copy = setup.ledgers.connection(), setup.paths.mirror_copy
    last = journal.last_line(ledger)
    time.sleep(_COPY_SECONDS)
    if not copy or (at := chain.place_of(last)) is None:
        return None
    copied = chain.place_of(Mirror(copy).last_line())
    return None if copied and copied.seq >= at.seq else f"The mirror's copy {copy} is behind."


def check_disk(setup: Setup) -> str:
    free = shutil.disk_usage(_nearest_folder(setup)).free // 10**6
    if free < _LEAST_FREE_MB:
        raise Refused(f"Only {free} MB is free, and sales stop on a full disk. Free some space.")
    return f"{free:,} MB free."


def _nearest_folder(setup: Setup) -> Path:
    folder = setup.paths.database.parent.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists())
