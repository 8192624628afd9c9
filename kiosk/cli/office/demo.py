"""Simulated terminals for a demo office. Each is a real kiosk with the dummy printer."""

import asyncio
import random
import secrets
import threading
from contextlib import closing, suppress

from config.schema import Settings
from kiosk.cli.health import health_of
from kiosk.cli.loop import run_loop
from kiosk.cli.office.demo_history import ACTOR, make_history
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError
from kiosk.ledger.office import admission, users
from kiosk.ledger.office.events import Role, TermsSet
from kiosk.ledger.sales import Order
from kiosk.link.joining import join
from kiosk.link.keys import Key, new_secret
from kiosk.link.sync import Syncer
from kiosk.link.thread import syncing
from kiosk.office.passwords import hashed

_NAMES = ("bar", "shop", "foyer")
_MEAN_SECONDS_BETWEEN_SALES = 30


def make_past(office: Setup, count: int, terms: TermsSet) -> None:
    print("Making a few weeks of sales...", flush=True)
    make_history(office.settings, terms, _terminals(office, count))


def start(office: Setup, count: int, fingerprint: str, stop: threading.Event) -> None:
    """With a login that is new each time, since it is shown."""
    password = secrets.token_urlsafe(9)
    users.set_user(office.ledgers.connection(), "demo", Role.MANAGER, hashed(password), ACTOR)
    url = office.settings.office.pages_url
    print(f"\nOpen {url} and log in as demo, with the password {password}\n", flush=True)
    for name, settings in _terminals(office, count).items():
        work = (office, name, settings, fingerprint, stop)
        threading.Thread(target=_run_terminal, args=work, name=name, daemon=True).start()


def _terminals(office: Setup, count: int) -> dict[str, Settings]:
    names = [*_NAMES, *(f"stall-{n}" for n in range(1, count))][:count]
    folder, title = office.settings.state_dir / "simulated", office.settings.name
    return {name: Settings.model_construct(state_dir=folder / name, name=title) for name in names}


def _run_terminal(
    office: Setup, name: str, settings: Settings, fingerprint: str, stop: threading.Event
) -> None:
    with closing(Setup(settings)) as setup:
        token = Key(
            url=office.settings.office.own_url, fingerprint=fingerprint, secret=new_secret()
        )
        admission.invite(office.ledgers.connection(), name, token.secret, ACTOR)
        join(setup.ledgers.connection(), setup.office, token, True, ACTOR)
        run_loop(_sell(setup, stop))


async def _sell(setup: Setup, stop: threading.Event) -> None:
    seller, ledger = setup.seller(), setup.ledgers.connection()
    syncer = Syncer(ledger, setup.office, seller.contact, lambda: health_of(ledger, seller))
    with syncing(syncer, ledger, seller.contact):
        await seller.contact.first_call_made(ledger.clock)
        while not stop.is_set():
            with suppress(KioskError):  # sales are shut, or paused
                rows = random.randint(1, setup.policy.max_rows)
                sale = await seller.sell(Order(rows, setup.policy.terms, ACTOR))
                # As on the dummy's paper, so that there is something to check and to pay.
                code = next(line for line in sale.paper if line.startswith("Code"))
                words = f"DEMO: {sale.ticket.terminal} sold {sale.ticket.number}. {code}\n"
                print(words, end="", flush=True)  # in one write, as other terminals print too
            await asyncio.sleep(random.expovariate(1 / _MEAN_SECONDS_BETWEEN_SALES))
