"""A printer that tells the truth: is it ready, and did the job come out?

A job is sent once. Printers finish a buffered job by themselves after a refill, so a second
attempt would make a duplicate.
"""

import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from drivers.printer import protocol
from drivers.printer.channel import ANSWER_SECONDS, Channel, now
from drivers.printer.conditions import Condition
from drivers.printer.link import LinkLost, Port
from drivers.printer.protocol import Kind
from drivers.printer.sheet import Job

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 2.0
_CUT_SECONDS = 0.3
_RETRY_CUT_SECONDS = 1.0
_NO_ANSWER = (Condition.SILENT, Condition.HELD)


class Delivery(Enum):
    ACKNOWLEDGED = auto()
    UNACKNOWLEDGED = auto()  # every byte went and no fault showed; this printer can say no more


@dataclass
class _Pending:
    """A job that the printer has yet to acknowledge."""

    patience: float
    mark: bytes
    in_order_requests: int = 1
    arrived: bool = False  # a status answer came after it, so all its bytes got there
    met_silence: bool = False
    creditable: bool = True


class Printer:
    """For one task at a time."""

    def __init__(self, port: Port, answers: bool, mm_per_second: float) -> None:
        self.port = port
        self.condition = Condition.CHECKING
        self.kind: Kind | None = None if answers else Kind.MUTE
        self._answers = answers
        self._mm_per_second = mm_per_second
        self._channel: Channel | None = None
        self._pending: _Pending | None = None
        self._acknowledged_late = False
        self._why_unplugged = ""
        self._last_mark = secrets.randbelow(10_000)
        self._cut_retried_at = -math.inf
        self._give_up_at = math.inf

    async def check(self) -> Condition:
        try:
            self._channel = self._channel or Channel(self.port, await self.port.open())
            self.condition = await self._examine(self._channel)
        except LinkLost as error:
            await self._lose(error)
        return self.condition

    async def print(self, job: Job) -> Delivery | Condition:
        """Send the job, after a `check` that found it online. A condition is what stopped it."""
        assert self._channel
        try:
            fault = await self._send(self._channel, job)
        except LinkLost as error:
            await self._lose(error)
            return Condition.UNPLUGGED
        if fault:
            self.condition = fault
            return fault
        self._pending = None
        acknowledges = self.kind in (Kind.BY_ID, Kind.IN_ORDER)
        return Delivery.ACKNOWLEDGED if acknowledges else Delivery.UNACKNOWLEDGED

    def take_late_acknowledgement(self) -> bool:
        """True, once, when the interrupted job has turned out to be printed after all."""
        late, self._acknowledged_late = self._acknowledged_late, False
        return late

    def hurry(self, seconds: float) -> None:
        """Wait no longer than this for any job, because the program is stopping."""
        self._give_up_at = min(self._give_up_at, now() + seconds)

    async def close(self) -> None:
        channel, self._channel = self._channel, None
        self._pending = None  # an acknowledgement counts only on the connection that asked for it
        self.kind = None if self._answers else Kind.MUTE
        if channel:
            await channel.link.close()

    def advice_on(self, condition: Condition) -> str:
        """The condition, where it is, and its remedy, for the operator."""
        why = f": {self._why_unplugged}" if condition is Condition.UNPLUGGED else ""
        advice = f"{condition.value} ({self.port.name}{why}). {condition.remedy}".rstrip()
        if condition is Condition.SILENT and self.port.baud:
            advice += f" Check that printer.baud ({self.port.baud}) matches its self-test page."
        return advice

    async def _lose(self, error: LinkLost) -> None:
        self.condition, self._why_unplugged = Condition.UNPLUGGED, str(error)
        await self.close()

    async def _examine(self, channel: Channel) -> Condition:
        condition = await self._poll(channel)
        if not condition.online or self.kind is Kind.MUTE:
            return condition
        if self._pending:
            return await self._catch_up(channel, self._pending) or await self._examine(channel)
        # A reply that nobody waits for means that the printer was too busy to be identified.
        if self.kind is None or channel.marks or channel.in_order_replies:
            self.kind = await self._identify(channel)
            channel.forget_replies()
            return await self._poll(channel)
        return condition

    async def _poll(self, channel: Channel) -> Condition:
        if self.kind is Kind.MUTE:
            await channel.listen(0)
            return Condition.HELD if channel.link.unsent else Condition.READY
        condition = await channel.poll()
        if self._pending:
            self._note_silence(channel, self._pending, silence=condition in _NO_ANSWER)
        elif condition in _NO_ANSWER:
            self.kind = None  # it may be another printer that answers next
        if condition is Condition.CUTTER_JAM and now() > self._cut_retried_at + _RETRY_CUT_SECONDS:
            self._cut_retried_at = now()
            channel.link.write(protocol.RETRY_CUT)  # it stays stopped until told, even when freed
            return await self._poll(channel)
        return condition

    def _note_silence(self, channel: Channel, pending: _Pending, silence: bool) -> None:
        """Decide whether a late acknowledgement can still be believed.

        Silence may be a power cut, which empties the buffer, and in two cases that could fool us.
        """
        if not silence:
            pending.arrived = True
            return
        pending.met_silence = True
        # Flow control keeps the job's tail, with its request, for the restarted printer to answer.
        tail_held = self.port.flow_control and not pending.arrived
        # An in-order reply means parsed, not printed.
        only_parsed = channel.in_order_replies >= pending.in_order_requests
        if tail_held or only_parsed:
            pending.creditable = False

    async def _identify(self, channel: Channel) -> Kind:
        """A printer that lacks a question takes its tail as text, which RESET drops unprinted."""
        channel.forget_replies()
        channel.maker = b""
        channel.link.write(protocol.ASK_MAKER + protocol.ASK_IN_ORDER + protocol.RESET)
        in_order = await channel.until(lambda: channel.in_order_replies, ANSWER_SECONDS)
        if not channel.maker:
            await channel.settle()  # that reply may have been an earlier owner's
        if channel.maker.upper().startswith(b"EPSON"):
            mark = self._new_mark()
            channel.link.write(protocol.ask_by_id(mark) + protocol.RESET)
            if await channel.until(lambda: mark in channel.marks, ANSWER_SECONDS):
                return Kind.BY_ID
        return Kind.IN_ORDER if in_order else Kind.STATUS_ONLY

    async def _send(self, channel: Channel, job: Job) -> Condition | None:
        on_wire = self.port.seconds_for(len(job.data))
        on_paper = job.millimetres / self._mm_per_second
        patience = on_wire + 2 * on_paper + _GRACE_SECONDS
        if self.kind not in (Kind.BY_ID, Kind.IN_ORDER):
            channel.link.write(protocol.FILLER * (self.kind is Kind.MUTE) + job.data)
            out_at = now() + max(on_wire, on_paper) + _CUT_SECONDS
            return await self._watch(channel, lambda: False, patience, on_wire, out_at)

        pending = self._pending = _Pending(patience, self._new_mark())
        channel.forget_replies()
        channel.link.write(job.data + self._request(pending.mark))
        fault = await self._watch(
            channel, lambda: self._is_acknowledged(channel, pending), patience, on_wire
        )
        if not fault and self.kind is Kind.IN_ORDER:
            fault = await self._fault(channel)
        if not fault and not pending.creditable:
            fault = Condition.HELD
        if not fault:
            channel.forget_replies()
        return fault

    async def _catch_up(self, channel: Channel, pending: _Pending) -> Condition | None:
        """Settle the interrupted job's fate, before any new job could be mistaken for it.

        Replies keep their order: once a second request is answered, the first is answered or lost.
        """
        mark, replies_before = self._new_mark(), channel.in_order_replies
        pending.in_order_requests += 1
        channel.link.write(self._request(mark))
        fault = await self._watch(
            channel,
            lambda: mark in channel.marks or channel.in_order_replies > replies_before,
            pending.patience,
        )
        if fault is Condition.STALLED and pending.met_silence:
            self._pending = self.kind = None  # it may be another printer now
            return None
        if fault:
            return fault
        if self.kind is Kind.IN_ORDER:  # that may have been the reply to either request
            await channel.until(lambda: self._is_acknowledged(channel, pending), ANSWER_SECONDS)
            if fault := await self._fault(channel):
                return fault
        self._acknowledged_late = pending.creditable and self._is_acknowledged(channel, pending)
        self._pending = None
        channel.forget_replies()
        return None

    async def _watch(
        self,
        channel: Channel,
        done: Callable[[], bool],
        patience: float,
        on_wire: float = 0,
        done_at: float = math.inf,
    ) -> Condition | None:
        """Wait until done, or return the fault that got in the way."""
        deadline, poll_at = now() + patience, now() + on_wire + _POLL_SECONDS
        while not await channel.until(done, min(poll_at, done_at, self._give_up_at) - now()):
            fault = await self._fault(channel)
            if not fault and (done() or now() >= done_at):
                break
            overdue = now() >= min(deadline, self._give_up_at)
            # A hot head goes on by itself, but without an acknowledgement we couldn't tell when.
            if overdue or (fault and not (fault is Condition.HOT and self._pending)):
                return fault or Condition.STALLED
            poll_at = now() + _POLL_SECONDS
        return None

    async def _fault(self, channel: Channel) -> Condition | None:
        condition = await self._poll(channel)
        return None if condition.online else condition

    def _request(self, mark: bytes) -> bytes:
        return protocol.ask_by_id(mark) if self.kind is Kind.BY_ID else protocol.ASK_IN_ORDER

    def _is_acknowledged(self, channel: Channel, pending: _Pending) -> bool:
        if self.kind is Kind.BY_ID:
            return pending.mark in channel.marks
        return channel.in_order_replies >= pending.in_order_requests

    def _new_mark(self) -> bytes:
        self._last_mark = (self._last_mark + 1) % 10_000
        return b"%04d" % self._last_mark
