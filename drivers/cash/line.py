"""The serial line and both its slots, served in turn from the one loop."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from itertools import cycle

from drivers.cash.bus import Bus, Unanswered
from drivers.cash.conditions import Condition
from drivers.cash.media import COINS, NOTES
from drivers.cash.slot import PROBES, Keeper, Slot
from drivers.link import LinkLost, Port

log = logging.getLogger(__name__)

_REOPEN_SECONDS = 1.0


class CashLine:
    def __init__(self, port: Port, country: str, keeper: Keeper) -> None:
        self.port = port
        self.coins, self.notes = self.slots = [Slot(m, country, keeper) for m in (COINS, NOTES)]
        self.bus: Bus | None = None  # while the port is open
        self.why_closed = ""
        self.is_surveyed = asyncio.Event()  # once the first search has ended
        self._keeper = keeper

    @property
    def trouble(self) -> str | None:
        """What is wrong, and what to do about it."""
        if self.why_closed:
            return f"The cash port {self.port.name} can't be used: {self.why_closed}."
        if self.bus and all(slot.condition is Condition.ABSENT for slot in self.slots):
            return f"No coin acceptor or note validator answers on {self.port.name}. {self._hint}"
        faults = [
            f"The {slot.medium.device} {slot.condition.value}"
            f"{f' ({slot.detail})' if slot.detail else ''}. {slot.condition.remedy}"
            for slot in self.slots
            if slot.condition.is_fault
        ]
        return " ".join(faults) or None

    @property
    def _hint(self) -> str:
        assert self.bus
        if self.bus.is_noisy:
            return "There is only noise: check the ground wire, and that they are set to ccTalk."
        if self.bus.echoes:
            return "The interface works, so check their power, and that they are set to ccTalk."
        return "Check cash.device, the interface and their power."

    async def run(self, on_turn: Callable[[], None]) -> None:
        """For ever, through any fault. `on_turn` is called whenever something may have changed."""
        while True:
            try:
                link = await self.port.open()
                try:
                    self.bus, self.why_closed = Bus(self.port, link), ""
                    await self._serve(self.bus, on_turn)
                finally:
                    self.bus = None
                    await link.close()
            except LinkLost as error:
                self.why_closed = str(error)
            except Exception:  # the first question on the new connection shuts each device
                log.exception("The cash line failed")
                self.why_closed = "there was an internal error; see the log"
            for slot in self.slots:
                if slot.acceptor:
                    slot.lose()
            self.is_surveyed.set()
            on_turn()
            await asyncio.sleep(_REOPEN_SECONDS)

    async def _serve(self, bus: Bus, on_turn: Callable[[], None]) -> None:
        for _ in PROBES:
            for slot in self.slots:
                if not slot.acceptor:
                    await self._step(slot, slot.search(bus, self._shut_all))
        self.is_surveyed.set()
        for tended in cycle(self.slots):
            await self._turn(self.coins, self.coins.poll(), on_turn)
            await self._turn(self.notes, self.notes.poll(), on_turn)
            await self._turn(self.coins, self.coins.poll(), on_turn)
            await self._turn(tended, tended.do_chore(bus, self._shut_all), on_turn)

    async def _turn(self, slot: Slot, work: Awaitable[None], on_turn: Callable[[], None]) -> None:
        await self._step(slot, work)
        room_for_coins = self._keeper.room - self.notes.cents_in_escrow
        await self._step(self.coins, self.coins.obey(room_for_coins))
        await self._step(self.notes, self.notes.obey(self._keeper.room))
        on_turn()

    async def _shut_all(self) -> None:
        for slot in self.slots:
            await self._step(slot, slot.obey(0))

    async def _step(self, slot: Slot, work: Awaitable[None]) -> None:
        try:
            await work
        except Unanswered:
            slot.lose()
