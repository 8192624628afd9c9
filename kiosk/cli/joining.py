"""A terminal's commands for its office."""

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kiosk.cli import output
from kiosk.cli.health import health_of
from kiosk.cli.prompts import ask_unseen
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, Refused
from kiosk.ledger import journal, pausing
from kiosk.ledger.joined import membership
from kiosk.ledger.joined.contact import Contact, require_in_touch
from kiosk.ledger.store import Ledger
from kiosk.link import joining
from kiosk.link.keys import Key
from kiosk.link.sync import Syncer
from kiosk.link.thread import syncing
from kiosk.text import counted

if TYPE_CHECKING:
    from kiosk.selling.seller import Seller

# The installer puts it beside the release. The service has no network until this has run.
_ALLOW_NETWORK = Path(sys.prefix).parent / "allow-network"


def join(setup: Setup, arguments: Namespace) -> int:
    token = Key.from_token(" ".join(arguments.token) or ask_unseen("Token (not shown): "))
    setup.policy.require_fit_to_join()
    ledger = setup.ledgers.for_writing()
    joined = joining.join(ledger, setup.office, token, setup.settings.demo, setup.actor)
    with output.after_change(f"This terminal has joined as {joined.name}."):
        if os.geteuid() == 0 and _ALLOW_NETWORK.exists():
            subprocess.run([_ALLOW_NETWORK], check=True)
        exchange(setup, ledger)
        demo = " It is a demo office, so no ticket is real." if joined.is_demo else ""
        print(f"Joined {token.url} as {joined.name}.{demo}")
    return 0


def sync(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    if not (setup.paths.key.exists() or membership.membership(ledger)):
        raise Refused("This terminal hasn't joined an office. `kiosk join TOKEN` does that.")
    exchange(setup, ledger)
    pausing.require_not_stopped(ledger)
    output.tell_of_change(f"The office has all {counted(journal.last_seq(ledger), 'record')}.")
    return 0


def exchange(setup: Setup, ledger: Ledger) -> None:
    Syncer(ledger, setup.office, Contact(), lambda: health_of(ledger)).exchange(record_contact=True)


@contextmanager
def in_touch_if_need_be(setup: Setup, seller: "Seller") -> Iterator[None]:
    """For a command that sells. It calls the office only if it could sell nothing otherwise."""
    ledger, contact = setup.ledgers.connection(), seller.contact
    try:
        if membership.membership(ledger):
            require_in_touch(ledger, membership.last_heard(ledger), contact)
        is_needed = False
    except KioskError:
        is_needed = True
    if not is_needed:
        yield
        return
    syncer = Syncer(ledger, setup.office, contact, lambda: health_of(ledger))
    with suppress(KioskError):  # the refusal to sell says why
        syncer.exchange()
    with syncing(syncer, ledger, contact, is_first_call=False):
        yield
