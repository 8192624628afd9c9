"""The place on the line for one kind of device: finding it, reading it, and opening or shutting it.

    searching ──► identified, shut ◄──► open
        ▲                 │              │
        └─────────────────┴──────────────┘  no answer

A device is shut by the very question that finds it. A change in its buffer is believed only once a
second poll bears it out, and is then handed to the keeper. It opens, and a note is stacked, only
when the keeper has everything so far on record.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from itertools import cycle, product
from typing import Protocol

from drivers.cash.acceptor import Acceptor
from drivers.cash.buffer import Buffer
from drivers.cash.bus import Bus, Unanswered
from drivers.cash.conditions import Condition
from drivers.cash.denominations import country_in
from drivers.cash.frames import Checksum, Header
from drivers.cash.media import Medium, Signal
from drivers.link import now

_CHORE_SECONDS = 2.0
_PROBE_PAUSE = 0.3
_IDENTIFY_PAUSE = 6.0
_PASSAGE_SECONDS = 5.0  # the longest that money takes to go through a device
_MOST_UNSURE_POLLS = 10
_ENCRYPTION_KEY = bytes([170, 85, 0, 0, 85, 170])
PROBES = list(product((Header.SET_MASTER_ENABLE, Header.ENCRYPTION), Checksum))


@dataclass(frozen=True)
class Reading:
    medium: Medium
    serial: int
    values: Mapping[int, int]
    buffer: Buffer
    was_open: bool  # money may have gone in since the reading before
    may_have_restarted: bool  # which the counter can't show if it was at 0


class Keeper(Protocol):
    """Whoever keeps the books."""

    @property
    def room(self) -> int:
        """How many more cents may be taken now."""

    @property
    def is_up_to_date(self) -> bool: ...

    def take(self, reading: Reading) -> None: ...


class Slot:
    def __init__(self, medium: Medium, country: str, keeper: Keeper) -> None:
        self.medium = medium
        self.condition = Condition.CHECKING
        self.detail = ""  # of the condition
        self.acceptor: Acceptor | None = None
        self._country = country
        self._keeper = keeper
        self._probes = cycle(PROBES)
        self._probes_missed = 0
        self._poll_at = self._chore_at = -math.inf
        self._open_until = self._sure_at = self._routed_at = -math.inf
        self._may_have_restarted = False
        self._forget_device()

    def _forget_device(self) -> None:
        self.acceptor = None
        self._known: Buffer | None = None
        self._latest: Buffer | None = None
        self._unsure_polls = 0
        self._enabled: list[int] = []
        self._mask_read_back: bytes | None = None
        self._needs_self_check = True
        self._routed: Buffer | None = None  # as it stood when its note was routed

    @property
    def values(self) -> Mapping[int, int]:
        return self.acceptor.identity.values if self.acceptor else {}

    @property
    def taken(self) -> tuple[int, ...]:
        """The values that it takes now."""
        return tuple(sorted({self.values[position] for position in self._enabled}))

    @property
    def cents_in_escrow(self) -> int:
        return self.values.get(self._escrow or 0, 0)

    @property
    def is_at_rest(self) -> bool:
        """Shut, with no note held and nothing left to confirm."""
        return not (self._enabled or self._escrow) and self._latest == self._known

    @property
    def _escrow(self) -> int | None:
        is_long_gone = self._routed == self._known and now() > self._routed_at + _PASSAGE_SECONDS
        return self.medium.escrow_in(self._known) if self._known and not is_long_gone else None

    def lose(self) -> None:
        """It answered, and then didn't."""
        self.condition, self.detail, self._may_have_restarted = Condition.SILENT, "", True
        self._forget_device()

    async def search(self, bus: Bus, make_way: Callable[[], Awaitable[None]]) -> None:
        """One probe. Identifying takes a second or two, so `make_way` is awaited before it."""
        (header, checksum), address = next(self._probes), self.medium.address
        self._chore_at, self._probes_missed = now() + _PROBE_PAUSE, self._probes_missed + 1
        if header is Header.ENCRYPTION:
            reply = await bus.probe(address, checksum, header, _ENCRYPTION_KEY, range(1, 64))
            if reply and any(reply.data[:1]):
                self.condition, self.detail, self._probes_missed = Condition.ENCRYPTED, "", 0
        elif await bus.probe(address, checksum, header, b"\0", range(1)):
            self._probes_missed = 0
            self._note_shut()
            await self._identify(Acceptor(bus, self.medium, checksum), make_way)
        if self._probes_missed == len(PROBES) and self.condition is not Condition.SILENT:
            self.condition, self.detail = Condition.ABSENT, ""

    async def poll(self) -> None:
        """It waits for its time, even with no device, and so sets the pace of the line."""
        if (wait := self._poll_at - now()) > 0:
            await asyncio.sleep(wait)
        self._poll_at = now() + self.medium.poll_seconds
        if self.acceptor:
            await self._read(self.acceptor)
            if self._latest != self._known and not self.medium.has_escrow:
                await self._read(self.acceptor)  # at once, as the customer is watching

    async def obey(self, room: int) -> None:
        """Take only what fits in `room`, and deal with a note in escrow."""
        if not (acceptor := self.acceptor):
            return
        is_well = self.condition is Condition.READY and not self._needs_self_check
        wanted = [at for at, cents in self.values.items() if is_well and cents <= room]
        is_on_record = self._known is not None and self._keeper.is_up_to_date
        held = self._escrow if is_on_record and self._routed != self._known else None
        if held and await acceptor.route(stack=held in wanted):
            self._routed, self._routed_at = self._known, now()
        if wanted != self._enabled and (is_on_record or set(wanted) < set(self._enabled)):
            await self._enable(acceptor, wanted)

    async def do_chore(self, bus: Bus, make_way: Callable[[], Awaitable[None]]) -> None:
        if now() < self._chore_at:
            return
        self._chore_at = now() + _CHORE_SECONDS
        if not self.acceptor:
            await self.search(bus, make_way)
        elif self._needs_self_check or self.condition.is_fault:
            await self._check_health(self.acceptor)
        else:  # a restart or a watchdog may have cleared them
            await self._enable(self.acceptor, self._enabled)

    async def _identify(self, acceptor: Acceptor, make_way: Callable[[], Awaitable[None]]) -> None:
        if (category := await acceptor.category()).lower() not in self.medium.categories:
            self.condition, self.detail = Condition.STRANGE, f'it says "{category}"'
            return
        self._chore_at = now() + _IDENTIFY_PAUSE  # if it fails, the other device gets its turn
        await make_way()
        await acceptor.identify(self._country)
        self.acceptor, self._chore_at = acceptor, now() + _CHORE_SECONDS
        await self._check_health(acceptor)

    async def _read(self, acceptor: Acceptor) -> None:
        unsure = self._latest
        is_news = unsure != self._known or self._may_have_restarted
        self._latest = await acceptor.read_buffer(surely_its_own=is_news)
        if unsure and is_news and self._latest.vouches_for(unsure, self._known):
            self._believe(acceptor, unsure)
        elif self._latest == self._known:
            self._sure_at, self._unsure_polls = now(), 0
        elif (polls := self._unsure_polls + 1) < _MOST_UNSURE_POLLS:
            self._unsure_polls = polls
        else:
            raise Unanswered

    def _believe(self, acceptor: Acceptor, buffer: Buffer) -> None:
        was_open, serial = self._sure_at < self._open_until, acceptor.identity.serial
        self._keeper.take(
            Reading(self.medium, serial, self.values, buffer, was_open, self._may_have_restarted)
        )
        news = buffer.since(self._known or buffer)
        if news.has_restarted or set(map(self.medium.signal_in, news.pairs)) - {Signal.ROUTINE}:
            self._needs_self_check, self._chore_at = True, -math.inf
            self._mask_read_back = None
        self._known, self._may_have_restarted = buffer, False
        self._sure_at, self._unsure_polls = now(), 0

    async def _enable(self, acceptor: Acceptor, positions: list[int]) -> None:
        """A restart at 0 shows only in the mask, so there it is read back and compared."""
        is_watched = self._known is not None and not self._known.counter
        read_back, self._mask_read_back = self._mask_read_back, None
        if is_watched and read_back and await acceptor.enables() != read_back:
            self._may_have_restarted, read_back = True, None
        if positions:
            self._open_until = math.inf
        await acceptor.set_enables(positions)
        is_unchanged, self._enabled = positions == self._enabled, positions
        if not positions:
            self._note_shut()
        elif is_watched:
            self._mask_read_back = (is_unchanged and read_back) or await acceptor.enables()

    def _note_shut(self) -> None:
        self._open_until = min(self._open_until, now() + _PASSAGE_SECONDS)

    async def _check_health(self, acceptor: Acceptor) -> None:
        code = await acceptor.self_check()
        self.condition, self._needs_self_check = Condition.after_self_check(code), False
        self.detail = f"code {code}" if self.condition is Condition.FAULTY else ""
        if not self.values:
            countries = sorted(set(filter(None, map(country_in, acceptor.identity.ids.values()))))
            self.condition = Condition.FOREIGN
            self.detail = f"it has {', '.join(countries) or 'none'}, not {self._country}"
