"""The commands and their arguments."""

import argparse
import re
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

from kiosk import __version__
from kiosk.errors import UsageError
from kiosk.lottery.money import cents_in
from kiosk.lottery.numbers import LAST_NUMBER, LAST_SEED
from kiosk.text import inert, whole_number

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


def _whole(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        number = whole_number(text)
        if number is None or not low <= number <= high:
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return number

    return convert


def _cents(text: str) -> int:
    if (cents := cents_in(text)) is None:
        raise argparse.ArgumentTypeError("must be an amount such as 5.00")
    return cents


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError("must be a real date, written as YYYY-MM-DD") from None


def _add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="don't ask for confirmation")


def _add_formats(parser: argparse.ArgumentParser, csv: bool = False) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="write one JSON object a line")
    if csv:
        formats.add_argument("--csv", action="store_true", help="write CSV")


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
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    parser.set_defaults(command="run", locked=False, evdev=False)

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, parents=[shared])

    ticket_number, drawing = _whole(1, LAST_NUMBER), _whole(1, 10**9)
    code_help = "asked for if left out, which keeps it out of sudo's log"

    sub = command("run", "run the keypad console")
    sub.add_argument("--locked", action="store_true", help="no key leaves the console")
    sub.add_argument("--evdev", action="store_true", help="take over every keyboard on the machine")

    sub = command("print", "issue and print tickets")
    sub.add_argument("draws", metavar="DRAWS", help="rows on each ticket")
    sub.add_argument("--count", metavar="N", type=_whole(1, 100_000), default=1, help="how many")
    _add_formats(sub)

    sub = command("preview", "show the body of a ticket number, recording nothing")
    sub.add_argument("number", metavar="NUMBER", type=ticket_number)
    sub.add_argument("--png", metavar="FILE", type=Path, help="also draw it as a picture")

    sub = command("play", "play one game")
    games = ("high-low", "dice", "mini-lottery")
    sub.add_argument("game", metavar="GAME", type=str.lower, choices=games, help=", ".join(games))
    sub.add_argument("--seed", metavar="N", type=_whole(0, LAST_SEED), help="replay this game")

    sub = command("tickets", "list the ledger's tickets, oldest first")
    sub.add_argument("number", metavar="NUMBER", type=ticket_number, nargs="?")
    _add_formats(sub, csv=True)

    _add_formats(command("doctor", "check the settings, ledger, drawing, clock and devices"))
    command("align", "print a ruler for lining up forms")

    sub = command("simulate", "run a simulated printer, or cash devices, on a pseudo-terminal")
    sub.add_argument("path", metavar="PATH", type=Path, help="where to link the terminal")
    kinds = ("by-id", "in-order", "status-only", "mute")
    sub.add_argument("--kind", choices=kinds, default="by-id", help="how it acknowledges a ticket")
    quirks = "no-cutter chinese-mode three-wires eager-reset small-buffer wrong-baud"
    sub.add_argument(
        "--quirk", choices=quirks.split(), action="append", default=[], help="may be repeated"
    )
    sub.add_argument("--baud", type=_whole(300, 1_000_000), help="pace the wire")
    sub.add_argument("--speed", metavar="MM/S", type=_whole(1, 1000), help="pace the paper")
    sub.add_argument("--png", metavar="FOLDER", type=Path, help="draw each cut piece there")
    sub.add_argument(
        "--cash",
        choices=("both", "coins", "notes"),
        nargs="?",
        const="both",
        help="a coin acceptor and a note validator, in place of the printer",
    )

    sub = command("check", "say whether a ticket is real, and what it won")
    sub.add_argument("code", metavar="CODE", nargs="*", help=code_help)
    _add_formats(sub)

    sub = command("void", "cancel a ticket while its drawing is open")
    sub.add_argument("number", metavar="NUMBER", type=ticket_number)
    sub.add_argument("--reason", metavar="TEXT", required=True)
    sub.add_argument("--credit", action="store_true", help="return its price to the credit")

    sub = command("close", "end sales for the open drawing, and give its seal")
    sub.add_argument("--print", action="store_true", help="also print the seal for a witness")
    _add_yes(sub)
    _add_formats(sub)

    sub = command("seal", "give a closed drawing's seal again")
    sub.add_argument("drawing", metavar="DRAWING", type=drawing)
    sub.add_argument("--print", action="store_true", help="also print it for a witness")
    _add_formats(sub)

    sub = command("result", "record a closed drawing's winning numbers")
    sub.add_argument("drawing", metavar="DRAWING", type=lambda text: (drawing(text), text))
    sub.add_argument("numbers", metavar="N", nargs="+", help="as typed or pasted")
    sub.add_argument("--bonus", metavar="N", type=_whole(1, 9999), help="the bonus ball")
    _add_yes(sub)
    sub.add_argument("--reason", metavar="TEXT", help="needed for a correction")

    _add_formats(command("results", "give the next drawing's jackpot, and past results"))

    sub = command("winners", "list a drawing's winning tickets")
    sub.add_argument("drawing", metavar="DRAWING", type=drawing)
    _add_formats(sub, csv=True)

    sub = command("pay", "record a prize or a refund slip as paid, once")
    sub.add_argument("code", metavar="CODE", nargs="*", help=code_help)
    sub.add_argument(
        "--number", metavar="N", type=ticket_number, help="an unconfirmed ticket that has no code"
    )
    sub.add_argument(
        "--refund", metavar="N", type=_whole(1, 10**9), help="a refund whose slip didn't print"
    )
    sub.add_argument("--reason", metavar="TEXT", help="needed with no code, or if it has lapsed")
    _add_yes(sub)

    sub = command("report", "give the totals of one drawing, of each, or of a period")
    sub.add_argument("drawing", metavar="DRAWING", type=drawing, nargs="?")
    sub.add_argument("--from", dest="first_day", metavar="DATE", type=_day, help="the first day")
    sub.add_argument("--to", dest="last_day", metavar="DATE", type=_day, help="the last day")
    sub.add_argument("--print", action="store_true", help="also print the drawing or the totals")
    _add_formats(sub, csv=True)

    command("audit", "prove the books against their journal, and test the numbers' fairness")

    sub = command("backup", "copy the ledger, safely while selling")
    sub.add_argument("file", metavar="FILE", type=Path, help="a new file")

    sub = command("restore", "set the ledger aside, and rebuild it from its mirror")
    sub.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="also a backup, or a mirror's copy"
    )
    _add_yes(sub)

    sub = command("credit", "add to the keypad's credit or, below zero, take it back")
    change = sub.add_mutually_exclusive_group(required=True)
    change.add_argument(
        "rows",
        metavar="ROWS",
        type=_whole(-100_000, 100_000),
        nargs="?",
        help="what these cost now",
    )
    change.add_argument("--amount", metavar="AMOUNT", type=_cents, help="this much money")

    sub = command("cash", "give the cash box, its incidents and the refunds that are owed")
    sub.add_argument("--counted", metavar="AMOUNT", type=_cents, help="record that it was emptied")
    _add_formats(sub)

    command("pin", "set the staff PIN")

    sub = command("clock", "give the kiosk's time, and why it is believed")
    sub.add_argument("--confirm", action="store_true", help="vouch for it, until the next boot")

    command("pause", "stop all sales")
    sub = command("resume", "let sales go on")
    sub.add_argument(
        "--drawing",
        metavar="N",
        type=drawing,
        help="in this drawing, closing any other that is open",
    )
    return parser
