"""The commands that only a terminal has."""

from pathlib import Path

from kiosk.cli.arguments.values import (
    TICKET_NUMBER,
    AddCommand,
    add_formats,
    add_yes,
    cents,
    whole,
)
from kiosk.lottery.numbers import LAST_SEED


def add_commands(command: AddCommand) -> None:
    sub = command("run", "run the keypad console")
    sub.add_argument("--locked", action="store_true", help="no key leaves the console")
    sub.add_argument("--evdev", action="store_true", help="take over every keyboard on the machine")

    sub = command("print", "issue and print tickets")
    sub.add_argument("draws", metavar="DRAWS", help="rows on each ticket")
    sub.add_argument("--count", metavar="N", type=whole(1, 100_000), default=1, help="how many")
    add_formats(sub)

    sub = command("preview", "show the body of a ticket number, recording nothing")
    sub.add_argument("number", metavar="NUMBER", type=TICKET_NUMBER)
    sub.add_argument("--png", metavar="FILE", type=Path, help="also draw it as a picture")

    sub = command("play", "play one game")
    games = ("high-low", "dice", "mini-lottery")
    sub.add_argument("game", metavar="GAME", type=str.lower, choices=games, help=", ".join(games))
    sub.add_argument("--seed", metavar="N", type=whole(0, LAST_SEED), help="replay this game")

    command("align", "print a ruler for lining up forms")

    sub = command("simulate", "run a simulated printer, or cash devices, on a pseudo-terminal")
    sub.add_argument("path", metavar="PATH", type=Path, help="where to link the terminal")
    kinds = ("by-id", "in-order", "status-only", "mute")
    sub.add_argument("--kind", choices=kinds, default="by-id", help="how it acknowledges a ticket")
    quirks = "no-cutter chinese-mode three-wires eager-reset small-buffer wrong-baud"
    sub.add_argument(
        "--quirk", choices=quirks.split(), action="append", default=[], help="may be repeated"
    )
    sub.add_argument("--baud", type=whole(300, 1_000_000), help="pace the wire")
    sub.add_argument("--speed", metavar="MM/S", type=whole(1, 1000), help="pace the paper")
    sub.add_argument("--png", metavar="FOLDER", type=Path, help="draw each cut piece there")
    sub.add_argument(
        "--cash",
        choices=("both", "coins", "notes"),
        nargs="?",
        const="both",
        help="a coin acceptor and a note validator, in place of the printer",
    )

    sub = command("void", "cancel a ticket while its drawing is open")
    sub.add_argument("number", metavar="NUMBER", type=TICKET_NUMBER)
    sub.add_argument("--reason", metavar="TEXT", required=True)
    sub.add_argument("--credit", action="store_true", help="return its price to the credit")

    sub = command("close", "end sales for the open drawing, and give its seal")
    sub.add_argument("--print", action="store_true", help="also print the seal for a witness")
    add_yes(sub)
    add_formats(sub)

    sub = command("credit", "add to the keypad's credit or, below zero, take it back")
    change = sub.add_mutually_exclusive_group(required=True)
    change.add_argument(
        "rows",
        metavar="ROWS",
        type=whole(-100_000, 100_000),
        nargs="?",
        help="what these cost now",
    )
    change.add_argument("--amount", metavar="AMOUNT", type=cents, help="this much money")

    sub = command("cash", "give the cash box, its incidents and the refunds that are owed")
    sub.add_argument("--counted", metavar="AMOUNT", type=cents, help="record that it was emptied")
    add_formats(sub)

    command("pin", "set the staff PIN")

    command("pause", "stop all sales")
    sub = command("resume", "let sales go on")
    sub.add_argument(
        "--drawing",
        metavar="N",
        type=whole(1, 10**9),
        help="in this drawing, closing any other that is open",
    )

    sub = command("join", "make this terminal part of an office's lottery")
    sub.add_argument("token", metavar="TOKEN", nargs="*", help="from `kiosk office invite`")
    command("sync", "send everything to the office, and hear its news")
