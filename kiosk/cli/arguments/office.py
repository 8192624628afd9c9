"""The commands that only an office has."""

from pathlib import Path

from kiosk.cli.arguments.values import AddCommand, add_formats, add_yes, moment, whole


def add_commands(command: AddCommand) -> None:
    drawing = whole(1, 10**9)

    sub = command("serve", "run the office")
    sub.add_argument("--demo", action="store_true", help="no ticket is real, and dummies may join")
    sub.add_argument(
        "--simulate", metavar="N", type=whole(1, 50), help="with terminals that sell by themselves"
    )
    sub.add_argument(
        "--new-certificate", action="store_true", help="if the old key is lost; needs new tokens"
    )

    sub = command("invite", "write a token with which one terminal can join")
    sub.add_argument("name", metavar="NAME", help="a new one, or that of a terminal to replace")

    sub = command("terminals", "list the terminals, and whatever needs a look")
    sub.add_argument("--clear", metavar="NAME", help="clear that terminal's alerts")
    add_formats(sub)

    sub = command("revoke", "shut a terminal out")
    sub.add_argument("name", metavar="NAME")
    sub.add_argument("--reason", metavar="TEXT", required=True)

    sub = command("import", "take in a terminal's mirror, carried by hand")
    sub.add_argument("file", metavar="FILE", type=Path)

    sub = command("user", "add a user of the web pages, or give one a new password")
    sub.add_argument("name", metavar="NAME")
    change = sub.add_mutually_exclusive_group(required=True)
    change.add_argument("--role", type=str.lower, choices=("viewer", "cashier", "manager"))
    change.add_argument("--remove", action="store_true")

    sub = command("close", "end a drawing's sales, wait for every terminal, and give its seal")
    sub.add_argument("drawing", metavar="DRAWING", type=drawing, nargs="?")
    sub.add_argument(
        "--without", metavar="NAME", action="append", default=[], help="may be repeated"
    )
    sub.add_argument("--reason", metavar="TEXT", help="why; it goes into the seal")
    sub.add_argument("--wait", metavar="SECONDS", type=whole(0, 86_400), default=60)
    sub.add_argument(
        "--seal", metavar="SEAL", help="after a restore: the old one, its file, or `lost`"
    )
    add_yes(sub)
    add_formats(sub)

    sub = command("postpone", "put off a draw that is not sealed yet")
    sub.add_argument("drawing", metavar="DRAWING", type=drawing)
    sub.add_argument("time", metavar="TIME", type=moment, help='such as "2027-06-05 21:00"')
    sub.add_argument("--reason", metavar="TEXT", required=True)

    sub = command("pause", "stop the sales of all terminals, or of one")
    sub.add_argument("name", metavar="NAME", nargs="?")

    sub = command("resume", "let sales go on, and lift the freeze after a restore")
    either = sub.add_mutually_exclusive_group()
    either.add_argument("name", metavar="NAME", nargs="?")
    either.add_argument(
        "--drawing", metavar="N", type=drawing, help="the first that has surely not been drawn"
    )
