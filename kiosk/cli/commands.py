"""From a command's name to the function that carries it out."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing
from importlib import import_module

from config.loader import SettingsError, load_settings
from kiosk.cli.setup import Setup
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
}


def run_command(arguments: Namespace) -> int:
    arguments.config = getattr(arguments, "config", None)
    try:
        settings = load_settings(arguments.config)
    except SettingsError as error:
        if arguments.command == "doctor":  # its list of devices helps to put them right
            from kiosk.cli.doctor import bad_settings

            return bad_settings(str(error), arguments)
        raise
    with closing(Setup(settings)) as setup:
        start_logging(
            setup.paths.beside(".log"),
            journal=settings.journal,
            use_stderr=arguments.command == "run" and not sys.stderr.isatty(),
        )
        module, name = _COMMANDS[arguments.command].split(".")
        command: Command = getattr(import_module(f"kiosk.cli.{module}"), name)
        return command(setup, arguments)
