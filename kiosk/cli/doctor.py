"""`kiosk doctor`: is everything in order, and if not, what to do."""

import os
import shutil
import stat
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from config.loader import settings_file
from drivers.printer.discovery import is_linux_console, likely_printers
from kiosk.cli import output
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, LedgerFault, NotReady, Refused, UsageError
from kiosk.ledger import offers, tickets, timekeeping
from kiosk.ledger.clock import is_behind, reason_to_believe, time_now
from kiosk.ledger.credit import credit_of
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import TerminalState, terminal_state
from kiosk.lottery.money import decimal
from kiosk.lottery.schedule import first_draw_after, is_plainly_unset
from kiosk.lottery.terms import Terms
from kiosk.selling.print_service import Inspection
from kiosk.selling.remote import RemotePrintService
from kiosk.text import counted, day_and_time, inert

_LEAST_FREE_MB = 50


@dataclass(frozen=True)
class Outcome:
    check: str
    detail: str
    exit_code: int = 0
    is_warning: bool = False

    @property
    def verdict(self) -> str:
        if self.check == "device":
            return ""
        return "FAIL" if self.exit_code else "warn" if self.is_warning else "ok"


class _Warning(Exception):
    """Something is amiss, though it stops no sale."""


def doctor(setup: Setup, arguments: Namespace) -> int:
    return _write(list(_examine(setup, arguments.config)), arguments)


def bad_settings(complaint: str, arguments: Namespace) -> int:
    return _write([Outcome("settings", complaint, UsageError.exit_code)], arguments)


def _write(outcomes: list[Outcome], arguments: Namespace) -> int:
    """Gives the exit code of the first failure."""
    outcomes += [
        Outcome("device", f'Try driver = "{found.driver}" with device = "{found.device}"')
        for found in likely_printers()
    ] or [Outcome("device", "No serial or USB printer is in sight.")]
    if arguments.json:
        output.write_json(
            {"check": o.check, "ok": not o.exit_code, "detail": o.detail, "warning": o.is_warning}
            for o in outcomes
        )
    else:
        output.write_lines(f"{o.verdict:5}{o.check:12}{inert(o.detail)}" for o in outcomes)
    return next((outcome.exit_code for outcome in outcomes if outcome.exit_code), 0)


def _examine(setup: Setup, named_file: Path | None) -> Iterator[Outcome]:
    checks: dict[str, Callable[[Setup], str]] = {
        "settings": lambda setup: _settings(setup, named_file),
        "prizes": _prizes,
        "permissions": _permissions,
        "ledger": _ledger,
        "drawing": _drawing,
        "mirror": _mirror,
        "disk": _disk,
        "clock": _clock,
        **({"port": _serial_port} if setup.settings.printer.driver == "serial" else {}),
        "printer": _printer,
    }
    for name, check in checks.items():
        try:
            yield Outcome(name, check(setup))
        except _Warning as warning:
            yield Outcome(name, str(warning), is_warning=True)
        except KioskError as error:
            yield Outcome(name, str(error), error.exit_code)
        except OSError as error:
            yield Outcome(name, f"{error.filename}: {error.strerror}. Try sudo.", Refused.exit_code)


def _settings(setup: Setup, named_file: Path | None) -> str:
    terms = setup.policy.terms
    setup.layout.longest_ticket(terms, setup.policy.max_rows)
    demo = " The printer is the dummy, so no ticket is real." if setup.settings.demo else ""
    return f"{settings_file(named_file) or 'Defaults'}: {terms.game}.{demo}"


def _prizes(setup: Setup) -> str:
    terms = setup.policy.terms
    if terms.row_price and not terms.prizes:
        raise _Warning(
            "Tickets have a price, but there are no [prizes], so the kiosk can't tell a winner "
            "what is due, or pay it. Add them before the drawing's first sale."
        )
    return f"{counted(len(terms.prizes), 'prize')} set."


def _nearest_folder(setup: Setup) -> Path:
    folder = setup.paths.database.parent.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists())


def _permissions(setup: Setup) -> str:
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


def _ledger(setup: Setup) -> str:
    setup.ledgers.announce()
    books, path = setup.ledgers.view(), setup.paths.database
    if not setup.paths.exists():
        return f"{path} will be made when it is needed."
    if (damage := books.row("PRAGMA integrity_check(1)")[0]) != "ok":
        raise Refused(f"{path} is damaged ({damage}). Run `kiosk restore`.")
    on_sale = setup.offer(books).terms
    credit = credit_of(books)
    if credit.rows if on_sale.row_price else credit.cents:
        held = counted(credit.rows, "row") if on_sale.row_price else decimal(credit.cents)
        raise _Warning(
            f"Credit of {held} can't be spent, as it was added when tickets had "
            f"{'no price' if on_sale.row_price else 'a price'}. Settle it with its owner."
        )
    upgrade = "" if isinstance(books, Ledger) else " The next change upgrades its format."
    return f"{path} is sound, with {counted(tickets.ticket_count(books), 'ticket')}.{upgrade}"


def _drawing(setup: Setup) -> str:
    async def running_kiosks_terms() -> Terms | None:
        if not (kiosk := await RemotePrintService.connect(setup.paths.socket, books)):
            return None
        with closing(kiosk):
            return (await kiosk.inspect_printer()).terms

    books, wanted = setup.ledgers.connection(), setup.policy.terms
    try:
        offer = setup.offer(view := setup.ledgers.view())
    except LedgerFault:
        raise _Warning("Not known, until the ledger is mended.") from None
    offers.require_same_game(offer, wanted)
    waiting = []
    if not offer.is_shut and (differences := offer.terms.differences(wanted)):
        waiting.append(
            f"Drawing {offer.drawing} is being sold with {differences}. The settings take effect "
            f"with the next, {'after its cutoff' if offer.terms.draw_at else 'once you close it'}."
        )
    if differences := (run_loop(running_kiosks_terms()) or wanted).differences(wanted):
        waiting.append(f"The running kiosk has {differences}. Restart it, to read the settings.")
    if wanted.schedule and not first_draw_after(wanted.schedule, setup.ledgers.now(view)):
        waiting.append("drawing.schedule has no more draws, so no more drawings will open.")
    if waiting:
        raise _Warning(" ".join(waiting))
    draw_at = offer.terms.draw_at
    when = f"is drawn on {day_and_time(draw_at, year=True)}" if draw_at else "is closed by staff"
    return f"Drawing {offer.drawing} {when}."


def _mirror(setup: Setup) -> str:
    async def copy_trouble() -> str | None:
        async with setup.print_service() as service:  # the kiosk may lack rights that we have
            return await service.copy_trouble()

    paths = setup.paths
    if not paths.copy_folder:
        return f"{paths.mirror}. For a copy on another disk, set mirror_dir."
    if trouble := run_loop(copy_trouble()):
        raise _Warning(trouble)
    if not paths.copy_folder.is_dir():
        raise _Warning(
            f"mirror_dir, {paths.copy_folder}, is not there. Plug the disk in, or make it."
        )
    if paths.copy_folder.stat().st_dev == _nearest_folder(setup).stat().st_dev:
        raise _Warning(
            f"The copy {paths.mirror_copy} is on the ledger's own disk. Is yours mounted?"
        )
    return f"{paths.mirror}, with a copy in {paths.mirror_copy}."


def _disk(setup: Setup) -> str:
    free = shutil.disk_usage(_nearest_folder(setup)).free // 10**6
    if free < _LEAST_FREE_MB:
        raise Refused(f"Only {free} MB is free, and sales stop on a full disk. Free some space.")
    return f"{free:,} MB free."


def _clock(setup: Setup) -> str:
    clock, state, is_scheduled = setup.ledgers.clock, TerminalState(), setup.policy.terms.schedule
    with suppress(LedgerFault):  # the ledger's own check reports that
        state = terminal_state(books := setup.ledgers.connection())
        is_scheduled = setup.offer(books).terms.schedule
    now = time_now(state, clock)
    if reason := reason_to_believe(state, clock, now):
        return f"{now}, {reason}."
    if is_plainly_unset(now) or is_behind(state, now.timestamp()):
        raise Refused(
            f"{now} is too early to be right. Set the time with timedatectl or, if the ledger's "
            "times were the wrong ones, run `kiosk clock --confirm`."
        )
    if is_scheduled:
        raise Refused(f"{now}. {timekeeping.DOUBT}")
    raise _Warning(
        f"{now}, but with neither a battery clock nor a time sync it will be wrong after a power "
        "cut, and so will each ticket's date. Fit a clock, or connect a network."
    )


def _serial_port(setup: Setup) -> str:
    device = setup.settings.printer.device
    if is_linux_console(device):
        raise _Warning(
            f"{device} is a Linux console, so boot messages get printed, and a login prompt takes "
            "the printer's answers. Free it: in raspi-config, or by removing its console= from the "
            "kernel's command line and disabling its serial-getty."
        )
    return f"{device} is no Linux console."


def _printer(setup: Setup) -> str:
    async def inspect() -> Inspection:
        async with setup.print_service() as service:
            return await service.inspect_printer()

    inspection = run_loop(inspect())
    if not inspection.is_ready:
        raise NotReady(inspection.words)
    if inspection.warnings:
        raise _Warning(" ".join([inspection.words, *inspection.warnings]))
    return inspection.words
