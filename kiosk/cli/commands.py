"""From a command's name to the function that carries it out."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from importlib import import_module

from config.loader import SettingsError, load_settings
from config.schema import Settings
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError
from kiosk.logs import start_logging

Command = Callable[[Setup, Namespace], int]

# By name, so that no command waits for the others' imports.
_COMMANDS = {
    "run": "running.run",
    "play": "running.play",
    "print": "printing.print_tickets",
    "preview": "printing.preview",
    "align": "printing.align",
    "doctor": "doctor.doctor",
    "simulate": "simulate.simulate",
    "tickets": "listings.list_tickets",
    "winners": "listings.list_winners",
    "results": "listings.list_results",
    "report": "reporting.report",
    "check": "listings.check",
    "close": "drawing.close",
    "seal": "drawing.seal",
    "result": "drawing.result",
    "pay": "paying.pay",
    "audit": "upkeep.audit",
    "backup": "upkeep.backup",
    "restore": "upkeep.restore",
    "void": "staff.void",
    "credit": "staff.change_credit",
    "cash": "cash.cash",
    "pin": "staff.change_pin",
    "clock": "staff.clock",
    "pause": "staff.pause",
    "resume": "staff.resume",
    "join": "joining.join",
    "sync": "joining.sync",
}
_OFFICE_COMMANDS = _COMMANDS | {
    "serve": "office.serving.serve",
    "invite": "office.terminals.invite",
    "terminals": "office.terminals.list_terminals",
    "revoke": "office.terminals.revoke",
    "import": "office.terminals.import_mirror",
    "close": "office.closing.close",
    "postpone": "office.closing.postpone",
    "pause": "office.closing.pause",
    "resume": "office.closing.resume",
    "user": "office.users.set_user",
    "restore": "office.restoring.restore",
}


def run_command(arguments: Namespace) -> int:
    arguments.config = getattr(arguments, "config", None)
    try:
        settings = load_settings(arguments.config, arguments.is_office)
    except SettingsError as error:
        if arguments.command == "doctor":  # its list of devices helps to put them right
            from kiosk.cli.doctor import bad_settings

            return bad_settings(str(error), arguments)
        raise
    with closing(_setup_for(settings, arguments)) as setup:
        start_logging(
            setup.paths.beside(".log"),
            journal=settings.journal,
            use_stderr=arguments.command == "run" and not sys.stderr.isatty(),
        )
        commands = _OFFICE_COMMANDS if arguments.is_office else _COMMANDS
        module, _, name = commands[arguments.command].rpartition(".")
        command: Command = getattr(import_module(f"kiosk.cli.{module}"), name)
        try:
            return command(setup, arguments)
        except KioskError as error:
            error.args = (setup.worded(str(error)),)
            raise


def _setup_for(settings: Settings, arguments: Namespace) -> Setup:
    if not arguments.is_office:
        return Setup(settings)
    from kiosk.cli.office.setup import OfficeSetup

    return OfficeSetup(settings)
