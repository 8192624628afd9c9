"""The parser of the whole command line."""

import argparse
import re
import sys
from pathlib import Path
from typing import Any, NoReturn

from kiosk import __version__
from kiosk.cli.arguments import books, office, terminal
from kiosk.cli.arguments.values import AddCommand
from kiosk.errors import UsageError
from kiosk.text import inert

_EXIT_CODES = """exit codes:
  0  done
  1  refused or failed
  2  bad usage or settings
  3  the printer is not ready; no ticket was issued
  4  it was or may have been done, but its paper or output failed; don't retry"""


class _Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._numbers_given = re.findall(
            "[0-9]{4,}", " ".join(sys.argv[1:] if args is None else args)
        )
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        # argparse repeats what it was given, and a long number may be a code or a PIN.
        message = re.sub(
            "[0-9]+", lambda n: "****" if n[0] in self._numbers_given else n[0], message
        )
        self.exit(
            UsageError.exit_code, f"{self.prog}: {inert(message)}. See `{self.prog} --help`.\n"
        )


def build_parser() -> argparse.ArgumentParser:
    shared = _Parser(add_help=False)
    shared.add_argument(
        "--config", metavar="FILE", type=Path, default=argparse.SUPPRESS, help="the settings file"
    )
    parser = _Parser(
        prog="kiosk",
        description="An unattended lottery terminal. With no command, it runs the keypad console.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        parents=[shared],
    )
    parser.add_argument("--version", action="version", version=f"lottery-kiosk {__version__}")
    parser.set_defaults(locked=False, evdev=False, is_office=False)

    def commands_of(parent: argparse.ArgumentParser, is_required: bool) -> AddCommand:
        commands = parent.add_subparsers(
            dest="command", metavar="COMMAND", title="commands", required=is_required
        )
        return lambda name, purpose: commands.add_parser(
            name, help=purpose, description=purpose, parents=[shared]
        )

    command = commands_of(parser, is_required=False)
    parser.set_defaults(command="run")
    terminal.add_commands(command)
    books.add_commands(command, is_office=False)
    office_parser = command("office", "run one lottery on many terminals")
    office_parser.set_defaults(is_office=True, print=False, refund=None)
    office_command = commands_of(office_parser, is_required=True)
    office.add_commands(office_command)
    books.add_commands(office_command, is_office=True)
    return parser
