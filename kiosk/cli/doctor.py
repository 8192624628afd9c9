"""`kiosk doctor`: is everything in order, and if not, what to do."""

import os
import shutil
import stat
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from config.loader import settings_file
from drivers.printer.discovery import likely_printers
from kiosk.cli import output
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, NotReady, Refused, UsageError
from kiosk.ledger import drawings, tickets
from kiosk.ledger.audit import ticket_count
from kiosk.selling.counter import Inspection
from kiosk.text import counted, inert

_LEAST_FREE_MB = 50
_EARLIEST_YEAR = 2026  # a machine with no clock of its own starts far earlier


@dataclass(frozen=True)
class Outcome:
    check: str
    detail: str
    exit_code: int = 0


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
            {"check": o.check, "ok": not o.exit_code, "detail": o.detail} for o in outcomes
        )
    else:
        for outcome in outcomes:
            verdict = "" if outcome.check == "device" else "FAIL" if outcome.exit_code else "ok"
            print(f"{verdict:5}{outcome.check:12}{inert(outcome.detail)}")
    return next((outcome.exit_code for outcome in outcomes if outcome.exit_code), 0)


def _examine(setup: Setup, named_file: Path | None) -> Iterator[Outcome]:
    checks: dict[str, Callable[[Setup], str]] = {
        "settings": lambda setup: _settings(setup, named_file),
        "permissions": _permissions,
        "ledger": _ledger,
        "disk": _disk,
        "clock": _clock,
        "printer": _printer,
    }
    for name, check in checks.items():
        try:
            yield Outcome(name, check(setup))
        except KioskError as error:
            yield Outcome(name, str(error), error.exit_code)
        except OSError as error:
            yield Outcome(name, f"{error.filename}: {error.strerror}. Try sudo.", Refused.exit_code)


def _settings(setup: Setup, named_file: Path | None) -> str:
    terms = setup.policy.terms
    setup.layout.longest_ticket(terms, setup.policy.max_rows)
    demo = " The printer is the dummy, so no ticket is real." * setup.settings.demo
    return f"{settings_file(named_file) or 'Defaults'}: {terms.num_nums} of {terms.max_val}.{demo}"


def _nearest_folder(setup: Setup) -> Path:
    folder = setup.ledger_path.parent.absolute()
    return next(path for path in (folder, *folder.parents) if path.exists())


def _permissions(setup: Setup) -> str:
    folder = _nearest_folder(setup)
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Refused(f"This user can't write in {folder}. Use sudo, or change state_dir.")
    for path in folder.glob(f"{setup.ledger_path.name}*"):
        status = path.stat()
        if status.st_uid != folder.stat().st_uid and os.geteuid() == 0:
            raise Refused(
                f"{path} isn't its folder's owner's. Run: chown --reference={folder} {path}"
            )
        if stat.S_IMODE(status.st_mode) & 0o602 != 0o600:
            raise Refused(f"{path} must be writable by its owner alone. Run: chmod 600 {path}")
    return f"{setup.ledger_path.parent} can be written."


def _ledger(setup: Setup) -> str:
    ledger = setup.ledger()
    if not ledger.exists():
        return f"{ledger.path} will be made when it is needed."
    if damage := ledger.damage():
        raise Refused(f"{ledger.path} is damaged ({damage[0]}). Restore a backup.")
    if not setup.settings.demo and (drawing := drawings.open_drawing(ledger)):
        drawings.require_same_terms(drawing, setup.policy.terms)
    return f"{ledger.path} is sound, with {counted(ticket_count(ledger), 'ticket')}."


def _disk(setup: Setup) -> str:
    free = shutil.disk_usage(_nearest_folder(setup)).free // 10**6
    if free < _LEAST_FREE_MB:
        raise Refused(f"Only {free} MB is free, and sales stop on a full disk. Free some space.")
    return f"{free:,} MB free."


def _clock(setup: Setup) -> str:
    ledger = setup.ledger()
    now, latest = ledger.now(), tickets.recent_tickets(ledger, 1)
    if now.year < _EARLIEST_YEAR or any(t.issued_at > now + timedelta(minutes=5) for t in latest):
        raise Refused(f"{now} is too early to be right. Set the time with timedatectl.")
    return f"{now}"


def _printer(setup: Setup) -> str:
    async def inspect() -> Inspection:
        async with setup.counter() as counter:
            return await counter.inspect_printer()

    inspection = run_loop(inspect())
    if not inspection.ready:
        raise NotReady(inspection.words)
    return inspection.words
