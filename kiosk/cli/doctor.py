"""`kiosk doctor`: is everything in order, and if not, what to do."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from drivers.printer.discovery import likely_printers
from kiosk.cli import output
from kiosk.cli.checks import Amiss, cash, lottery, office, printer, storage
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, Refused, UsageError
from kiosk.text import inert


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


def doctor(setup: Setup, arguments: Namespace) -> int:
    return _write(list(_examine(setup, arguments.config)), arguments)


def bad_settings(complaint: str, arguments: Namespace) -> int:
    return _write([Outcome("settings", complaint, UsageError.exit_code)], arguments)


def _write(outcomes: list[Outcome], arguments: Namespace) -> int:
    """Gives the exit code of the first failure."""
    if not arguments.is_office:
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
    is_serial = setup.settings.printer.driver == "serial"
    checks: dict[str, Callable[[Setup], str]] = {
        "settings": lambda setup: lottery.check_settings(setup, named_file),
        "prizes": lottery.check_prizes,
        "permissions": storage.check_permissions,
        "ledger": storage.check_ledger,
        "drawing": lottery.check_drawing,
        "mirror": storage.check_mirror,
        "disk": storage.check_disk,
        "clock": lottery.check_clock,
    }
    if setup.paths.is_office:
        checks |= {"drawing": office.check_terms, "server": office.check_server}
        checks |= {"terminals": office.check_terminals}
    else:
        checks |= {"port": printer.check_serial_port} if is_serial else {}
        checks |= {"printer": printer.check_printer}
        if setup.policy.takes_cash:
            checks |= {"cash": cash.check_devices, "cash box": cash.check_box}
        if setup.paths.key.exists():
            checks |= {"office": office.check_link}
    for name, check in checks.items():
        try:
            yield Outcome(name, check(setup))
        except Amiss as warning:
            yield Outcome(name, setup.worded(str(warning)), is_warning=True)
        except KioskError as error:
            yield Outcome(name, setup.worded(str(error)), error.exit_code)
        except OSError as error:
            yield Outcome(name, f"{error.filename}: {error.strerror}. Try sudo.", Refused.exit_code)
