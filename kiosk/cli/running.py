"""Commands that take over the terminal: the console, and one game."""

import asyncio
import logging
import math
import signal
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from drivers import systemd
from kiosk.cli import output
from kiosk.cli.loop import run_loop, until_first_ends
from kiosk.cli.setup import Setup
from kiosk.errors import LedgerFault, NotReady, UsageError
from kiosk.ledger.store import Ledger
from kiosk.selling.ownership import printer_or_owner

if TYPE_CHECKING:
    from kiosk.cli.front_end import FrontEnd
    from kiosk.console.cashier import Cashier
    from kiosk.selling.seller import Seller
    from kiosk.selling.till import Till

log = logging.getLogger(__name__)

_UPGRADE_MICROSECONDS = 6 * 3600 * 10**6  # a large ledger on a slow card
_DEMO_WORDS_SECONDS = 3


def run(setup: Setup, arguments: Namespace) -> int:
    if arguments.locked:  # until the terminal is raw, its keys still send these
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP):
            signal.signal(number, signal.SIG_IGN)
    _upgrade_ledger(setup)
    run_loop(_run_daemon(setup, arguments.locked, arguments.evdev))
    return 0


def _upgrade_ledger(setup: Setup) -> None:
    """A ledger that can't be used stops sales, and the screen says so. It never stops the start."""
    setup.ledgers.announce()
    try:
        if setup.ledgers.connection().is_older_format():
            systemd.notify(
                f"STATUS=Upgrading the ledger\nEXTEND_TIMEOUT_USEC={_UPGRADE_MICROSECONDS}"
            )
        setup.ledgers.upgraded()
    except LedgerFault as fault:
        log.error("%s", fault)


async def _run_daemon(setup: Setup, locked: bool, evdev: bool) -> None:
    from kiosk.cli.front_end import front_end
    from kiosk.console.games.catalogue import games_in
    from kiosk.console.games.chance import system_roll
    from kiosk.console.home import Home
    from kiosk.selling.server import serving

    settings, seller = setup.settings, setup.seller()
    seller.on_change(lambda: systemd.notify(f"STATUS={seller.status.staff_words}"))
    ledger = setup.ledgers.connection()
    async with printer_or_owner(ledger) as other_kiosk:
        if other_kiosk:
            raise NotReady(f"Another kiosk is already running on {setup.paths.database}.")
        with front_end(settings.console.idle_seconds, settings.demo, locked, evdev) as front:
            cashier = _cashier(setup, seller, ledger, front) if setup.policy.takes_cash else None
            games = games_in(settings)
            home = Home(
                front.visit,
                seller,
                ledger,
                setup.office,
                games,
                system_roll,
                settings.name,
                cashier,
            )
            till = cashier.till if cashier else None
            async with serving(seller, setup.paths.socket, till), _synced(setup, seller, till):
                if not front.is_live:  # a transcript can't be put right afterwards
                    await seller.contact.first_call_made(ledger.clock)
                    await seller.refresh()
                systemd.notify(f"READY=1\nSTATUS={seller.status.staff_words}")

                async def stop_selling() -> None:
                    systemd.notify("STOPPING=1")
                    await asyncio.gather(seller.stop(), *([cashier.till.stop()] if cashier else []))

                await until_first_ends(
                    home.run(),
                    front.run(),
                    seller.watch(),
                    seller.keep_mirror(),
                    systemd.feed_watchdog(),
                    *([cashier.till.run(), cashier.refund_when_left()] if cashier else []),
                    then=stop_selling,
                )


@asynccontextmanager
async def _synced(setup: Setup, seller: "Seller", till: "Till | None") -> AsyncIterator[None]:
    from kiosk.cli.health import health_of
    from kiosk.link.line import OfficeLine
    from kiosk.link.sync import Syncer
    from kiosk.link.thread import syncing

    # A connection and a line of its own, so that nothing else ever waits for it.
    ledger, office = setup.ledgers.connection(), OfficeLine(setup.paths.key)
    health = partial(health_of, ledger, seller, till, setup.settings.cash.full_at)
    syncer = Syncer(ledger, office, seller.contact, health)
    with syncing(syncer, ledger, seller.contact):
        yield


def _cashier(setup: Setup, seller: "Seller", ledger: Ledger, front: "FrontEnd") -> "Cashier":
    from drivers.simulator.cash_keys import HINT, CashKeys
    from kiosk.console.cashier import Cashier
    from kiosk.console.visit import Tone

    visit, (port, simulated) = front.visit, setup.cash_port()
    till = setup.till_on(port, seller, setup.ledgers.connection())

    def tell(*lines: str) -> None:
        visit.show_paper([])  # which would hide them on a small screen
        is_recent = visit.for_seconds(_DEMO_WORDS_SECONDS * len(lines))
        visit.say(*(f"DEMO: {line}" for line in lines), tone=Tone.DETAIL, while_true=is_recent)

    if simulated:
        front.divert = CashKeys(simulated, tell).press
    idle_seconds = setup.settings.console.idle_seconds
    return Cashier(visit, seller, till, ledger, idle_seconds, f"DEMO: {HINT}" if simulated else "")


def play(setup: Setup, arguments: Namespace) -> int:
    from kiosk.cli.front_end import front_end
    from kiosk.console.games.catalogue import games_in
    from kiosk.console.games.chance import replayed_roll, system_roll
    from kiosk.console.visit import InputEnded, Left

    game = {game.name: game for game in games_in(setup.settings)}.get(arguments.game)
    if not game:
        raise UsageError(f"{arguments.game} is turned off. Add it to console.games.")
    roll = system_roll if arguments.seed is None else replayed_roll(arguments.seed)

    async def main() -> None:
        with front_end(math.inf, demo=False) as front, suppress(Left, InputEnded):
            await until_first_ends(game.play(front.visit, roll), front.run())
        output.write_lines(front.last_words)

    run_loop(main())
    return 0
