"""`kiosk office user`."""

import sys
from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.prompts import ask_unseen
from kiosk.cli.setup import Setup
from kiosk.errors import UsageError
from kiosk.ledger.office import users
from kiosk.ledger.office.events import Role
from kiosk.office import passwords


def set_user(setup: Setup, arguments: Namespace) -> int:
    name, ledger = users.checked_name(arguments.name), setup.ledgers.for_writing()
    if arguments.remove:
        users.remove_user(ledger, name, setup.actor)
        output.tell_of_change(f"{name} is removed, and logged out.")
        return 0
    password = ask_unseen(f"Password for {name}: ")
    if sys.stdin.isatty() and ask_unseen("Again: ") != password:
        raise UsageError("The two passwords differ. Nothing was changed.")
    user = users.set_user(
        ledger, name, Role(arguments.role), passwords.hashed(password), setup.actor
    )
    output.tell_of_change(
        f"{user.name} is a {user.role}, and can log in at {setup.settings.office.pages_url}."
    )
    return 0
