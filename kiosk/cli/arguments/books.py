"""The commands that a kiosk and an office both have."""

from argparse import ArgumentParser
from pathlib import Path

from kiosk.cli.arguments.values import (
    DRAWING,
    TICKET_NUMBER,
    AddCommand,
    add_formats,
    add_yes,
    day,
    whole,
)


def _add_code(parser: ArgumentParser) -> None:
    parser.add_argument(
        "code",
        metavar="CODE",
        nargs="*",
        help="asked for if left out, which keeps it out of sudo's log",
    )
    parser.add_argument(
        "--ticket",
        metavar="N",
        type=TICKET_NUMBER,
        help="its number, if two tickets have that code",
    )


def add_commands(command: AddCommand, is_office: bool) -> None:
    sub = command("tickets", "list the ledger's tickets, oldest first")
    sub.add_argument("number", metavar="NUMBER", type=TICKET_NUMBER, nargs="?")
    add_formats(sub, csv=True)

    add_formats(command("doctor", "check the settings, ledger, drawing, clock and the rest"))

    sub = command("check", "say whether a ticket is real, and what it won")
    _add_code(sub)
    add_formats(sub)

    sub = command("seal", "give a closed drawing's seal again")
    sub.add_argument("drawing", metavar="DRAWING", type=DRAWING)
    if not is_office:
        sub.add_argument("--print", action="store_true", help="also print it for a witness")
    add_formats(sub)

    sub = command("result", "record a closed drawing's winning numbers")
    sub.add_argument("drawing", metavar="DRAWING", type=lambda text: (DRAWING(text), text))
    sub.add_argument("numbers", metavar="N", nargs="+", help="as typed or pasted")
    sub.add_argument("--bonus", metavar="N", type=whole(1, 9999), help="the bonus ball")
    add_yes(sub)
    sub.add_argument("--reason", metavar="TEXT", help="needed for a correction")

    add_formats(command("results", "give the next drawing's jackpot, and past results"))

    sub = command("winners", "list a drawing's winning tickets")
    sub.add_argument("drawing", metavar="DRAWING", type=DRAWING)
    add_formats(sub, csv=True)

    sub = command("pay", "record a prize or a refund slip as paid, once")
    _add_code(sub)
    sub.add_argument(
        "--number", metavar="N", type=TICKET_NUMBER, help="an unconfirmed ticket that has no code"
    )
    if not is_office:
        sub.add_argument(
            "--refund", metavar="N", type=whole(1, 10**9), help="a refund whose slip didn't print"
        )
    sub.add_argument("--reason", metavar="TEXT", help="needed with no code, or if it has lapsed")
    add_yes(sub)

    sub = command("report", "give the totals of one drawing, of each, or of a period")
    sub.add_argument("drawing", metavar="DRAWING", type=DRAWING, nargs="?")
    sub.add_argument("--from", dest="first_day", metavar="DATE", type=day, help="the first day")
    sub.add_argument("--to", dest="last_day", metavar="DATE", type=day, help="the last day")
    if not is_office:
        sub.add_argument(
            "--print", action="store_true", help="also print the drawing or the totals"
        )
    add_formats(sub, csv=True)

    command("audit", "prove the books against their journal, and test the numbers' fairness")

    sub = command("backup", "copy the ledger, safely while selling")
    sub.add_argument("file", metavar="FILE", type=Path, help="a new file")

    sub = command("restore", "set the ledger aside, and rebuild it from its mirror")
    sub.add_argument(
        "file", metavar="FILE", type=Path, nargs="?", help="also a backup, or a mirror's copy"
    )
    add_yes(sub)

    sub = command("clock", "give the kiosk's time, and why it is believed")
    sub.add_argument("--confirm", action="store_true", help="vouch for it, until the next boot")
