"""Real objects, built from the settings. Slow imports wait until something needs them."""

import asyncio
import os
import re
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from random import Random, SystemRandom
from typing import TYPE_CHECKING

from config.cash import DUMMY
from config.schema import Settings
from drivers.link import Link, LinkLost, Port
from drivers.printer.profiles import Profile, find_profile, profile_names
from kiosk.cli.ledgers import Ledgers
from kiosk.cli.terms import terms_in
from kiosk.errors import UsageError
from kiosk.files import FileFlag
from kiosk.ledger.books import Books
from kiosk.ledger.mirror_keeper import MirrorKeeper
from kiosk.ledger.offers import Offer, current_offer
from kiosk.ledger.store import Ledger
from kiosk.link.line import OfficeLine
from kiosk.selling.layout import Layout
from kiosk.selling.ownership import print_service_for
from kiosk.selling.policy import Policy
from kiosk.selling.print_service import DemoPaper, PrintService
from kiosk.text import inert

if TYPE_CHECKING:
    from drivers.printer.encoder import Encoder
    from drivers.simulator.cash_bus import SimulatedCashBus
    from kiosk.selling.seller import Seller
    from kiosk.selling.till import Till


class Setup:
    def __init__(self, settings: Settings, ledgers: type[Ledgers] = Ledgers) -> None:
        self.settings = settings
        self.ledgers = ledgers(settings, self.policy.terms.row_price)
        self.paths = self.ledgers.paths
        self.office = OfficeLine(self.paths.key)

    def worded(self, text: str) -> str:
        """A message, with the commands that it names as they are typed here."""
        return text

    def close(self) -> None:
        self.office.close()
        self.ledgers.close()

    @property
    def actor(self) -> str:
        user = os.environ.get("SUDO_USER") or os.environ.get("USER") or f"uid {os.getuid()}"
        return f"command line ({inert(user)})"

    @cached_property
    def policy(self) -> Policy:
        settings = self.settings
        return Policy(
            terms_in(settings),
            max_rows=settings.max_rows,
            demo=settings.demo,
            require_credit=settings.sales.require_credit,
            takes_cash=bool(settings.cash.device),
            seed_from_clock=settings.seed_source == "clock",
            sell_when_low=settings.printer.sell_when_low,
            unmarked_forms=bool(settings.ticket.form_lines) and not settings.ticket.black_mark,
        )

    def offer(self, books: Books) -> Offer:
        return current_offer(books, self.policy.terms, self.ledgers.now(books), self.policy.demo)

    @cached_property
    def profile(self) -> Profile:
        printer = self.settings.printer
        if not (profile := find_profile(printer.profile)):
            near = get_close_matches(printer.profile.upper(), profile_names()) or profile_names()
            raise UsageError(
                f'printer.profile = "{printer.profile}" is not a python-escpos profile. '
                f'Use "default" with printer.columns, or one of {", ".join(near)}.'
            )
        cutter = profile.cutter if printer.cut is None else printer.cut
        return replace(profile, columns=printer.columns or profile.columns, cutter=cutter)

    @cached_property
    def layout(self) -> Layout:
        ticket = self.settings.ticket
        return Layout(
            columns=self.profile.columns,
            top_margin=ticket.top_margin,
            left_margin=ticket.left_margin,
            barcode=ticket.barcode and self.profile.barcodes,
            footer=ticket.footer,
            form_lines=ticket.form_lines,
            name=self.settings.name,
            terminal=self.settings.terminal,
            demo=self.settings.demo,
        )

    def encoder(self) -> "Encoder":
        from drivers.printer.encoder import Encoder

        ticket = self.settings.ticket
        return Encoder(
            self.profile, ticket.line_spacing, ticket.black_mark, bool(ticket.form_lines)
        )

    def print_service(
        self, make_seller: Callable[[], "Seller"] | None = None
    ) -> AbstractAsyncContextManager[PrintService]:
        return print_service_for(self.ledgers.connection(), make_seller or self.seller)

    def seller(self) -> "Seller":
        port, tear_off = self._port()
        return self.seller_on(port, self.ledgers.connection(), SystemRandom(), tear_off)

    def seller_on(
        self, port: Port, ledger: Ledger, random: Random, tear_off: Callable[[], DemoPaper] = list
    ) -> "Seller":
        from drivers.printer.printer import Printer
        from kiosk.selling.press import Press
        from kiosk.selling.seller import Seller

        wanted = self.settings.printer
        hang = f"printer-hung-{wanted.driver}-{wanted.flow_control}"  # other settings may mend it
        has_hung = FileFlag(self.settings.state_dir / hang)
        printer = Printer(port, wanted.status, wanted.mm_per_second, has_hung)
        press = Press(printer, self.encoder(), ledger)
        keeper = MirrorKeeper(self.ledgers.connection())
        return Seller(self.policy, self.layout, ledger, press, keeper, random, tear_off)

    @property
    def cash_country(self) -> str:
        return self.settings.cash.country or "EU"  # only the dummy may go without

    def simulated_cash(self) -> "SimulatedCashBus":
        from drivers.simulator.cash_bus import SimulatedCashBus

        return SimulatedCashBus(asyncio.get_running_loop().time, self.cash_country, SystemRandom())

    def cash_port(self) -> tuple[Port, "SimulatedCashBus | None"]:
        """With the dummy's devices, if those are what is behind it."""
        from drivers.cash.frames import BAUD
        from drivers.device_links import serial_port
        from drivers.simulator.dummy import dummy_port

        device = self.settings.cash.device
        if device == DUMMY:
            return dummy_port(simulated := self.simulated_cash(), BAUD), simulated
        port = serial_port(device, BAUD, "none", "none")

        async def open_if_simulated() -> Link:
            if not os.path.realpath(device).startswith("/dev/pts/"):
                raise LinkLost("the demo takes no real money, so set printer.driver")
            return await port.open()

        return replace(port, open=open_if_simulated) if self.settings.demo else port, None

    def till_on(self, port: Port, seller: "Seller", ledger: Ledger) -> "Till":
        from kiosk.selling.till import Till

        max_credit = int(self.settings.cash.max_credit * 100)
        return Till(port, self.cash_country, max_credit, seller, ledger)

    def _port(self) -> tuple[Port, Callable[[], DemoPaper]]:
        printer = self.settings.printer
        if printer.driver == "dummy":
            from drivers.simulator.dummy import dummy_port
            from drivers.simulator.machine import SimulatedPrinter
            from drivers.simulator.model import Model

            simulated = SimulatedPrinter(asyncio.get_running_loop().time, Model(self.profile))
            return dummy_port(simulated), lambda: simulated.paper.tear_off()
        if printer.driver == "usb" and re.fullmatch("(?i)[0-9a-f]{4}:[0-9a-f]{4}", printer.device):
            from drivers.printer.libusb_link import libusb_port

            return libusb_port(printer.device), list

        from drivers.device_links import serial_port, usblp_port

        if printer.driver == "usb":
            return usblp_port(printer.device), list
        return serial_port(printer.device, printer.baud, printer.parity, printer.flow_control), list
