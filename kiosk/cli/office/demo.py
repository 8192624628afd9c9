"""Simulated terminals for a demo office. Each is a real kiosk with the dummy printer."""

import asyncio
import random
import threading
from contextlib import closing, suppress

from config.schema import Settings
from kiosk.cli.health import health_of
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError
from kiosk.ledger.office import admission
from kiosk.ledger.sales import Order
from kiosk.link.joining import join
from kiosk.link.keys import Key, new_secret
from kiosk.link.sync import Syncer
from kiosk.link.thread import syncing

ACTOR = "demo"
_NAMES = ("bar", "shop", "foyer")
_MEAN_SECONDS_BETWEEN_SALES = 6


def start_terminals(office: Setup, count: int, fingerprint: str, stop: threading.Event) -> None:
    names = [*_NAMES, *(f"stall-{n}" for n in range(1, count))][:count]
    for name in names:
        work = (office, name, fingerprint, stop)
        threading.Thread(target=_run_terminal, args=work, name=name, daemon=True).start()


def _run_terminal(office: Setup, name: str, fingerprint: str, stop: threading.Event) -> None:
    state_dir = office.settings.state_dir / "simulated" / name
    settings = Settings.model_construct(state_dir=state_dir, name=office.settings.name)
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
        while not stop.is_set():
            await asyncio.sleep(random.expovariate(1 / _MEAN_SECONDS_BETWEEN_SALES))
            with suppress(KioskError):  # sales are shut, or paused
                rows = random.randint(1, setup.policy.max_rows)
                sale = await seller.sell(Order(rows, setup.policy.terms, ACTOR))
                # As on the dummy's paper, so that there is something to check and to pay.
                code = next(line for line in sale.paper if line.startswith("Code"))
                print(f"DEMO: {sale.ticket.terminal} sold {sale.ticket.number}. {code}", flush=True)
