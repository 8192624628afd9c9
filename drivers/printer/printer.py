"""A printer that tells the truth: is it ready, and did the job come out?

A job is sent once. Printers finish a buffered job by themselves after a refill, so a second
attempt would make a duplicate. `check` moves the printer towards IDLE, the only phase that prints.

Polls of a stopped printer pile up in its buffer, so they back off. What keeps recovery quick is an
alarm: a question left in that buffer, which the printer answers the moment that it goes on.
"""

import math
from enum import Enum, auto
from typing import Protocol

from drivers.link import LinkLost, Port, now
from drivers.printer import protocol
from drivers.printer.backoff import Backoff
from drivers.printer.channel import Channel
from drivers.printer.conditions import Condition
from drivers.printer.identification import Hung, identify, identify_by_harmless_questions
from drivers.printer.sent_job import SentJob
from drivers.printer.sheet import BUFFER_BYTES, Job
from drivers.printer.status import StatusReader
from drivers.printer.traits import Kind, Traits

_QUICKEST_RESTART_SECONDS = 1.5
_NEARLY_FULL = 0.9


class Flag(Protocol):
    """One fact that outlasts the program. As text, it says where it is kept."""

    def is_set(self) -> bool: ...

    def set(self) -> None: ...

    def clear(self) -> None: ...


class Delivery(Enum):
    ACKNOWLEDGED = auto()
    UNACKNOWLEDGED = auto()  # every byte went and no fault showed; this printer can say no more


class Phase(Enum):
    DISCONNECTED = auto()
    UNIDENTIFIED = auto()  # it may be another printer than last time
    ALARM_SET = auto()  # it stopped between jobs, and must be identified again
    IDLE = auto()
    JOB_SENT = auto()  # and its fate is not known yet


_NEXT_PHASES = {
    Phase.DISCONNECTED: {Phase.UNIDENTIFIED},
    Phase.UNIDENTIFIED: {Phase.IDLE, Phase.ALARM_SET},
    Phase.ALARM_SET: {Phase.IDLE, Phase.UNIDENTIFIED},
    Phase.IDLE: {Phase.JOB_SENT, Phase.ALARM_SET, Phase.UNIDENTIFIED},
    Phase.JOB_SENT: {Phase.IDLE, Phase.UNIDENTIFIED},
}  # and the link can be lost in any


class Printer:
    """For one task at a time."""

    _channel: Channel  # in every phase but DISCONNECTED, like `_status`
    _status: StatusReader
    _job: SentJob  # in JOB_SENT

    def __init__(self, port: Port, answers: bool, mm_per_second: float, has_hung: Flag) -> None:
        """A printer that we have hung looks like one that can't acknowledge, so we remember it."""
        self.port = port
        self.mm_per_second = mm_per_second
        self.condition = Condition.CHECKING
        self.traits = self._least_traits = Traits(Kind.STATUS_ONLY if answers else Kind.MUTE)
        self._phase = Phase.DISCONNECTED
        self._backoff = Backoff()
        self.has_hung = has_hung
        self._acknowledged_late = False
        self._why_unplugged = ""
        self._give_up_at = math.inf

    @property
    def is_on_too_few_wires(self) -> bool:
        """Whether this connected printer mustn't be asked what waits for a modem line."""
        return not self._channel.link.wiring.lets_it_reply or self.has_hung.is_set()

    async def check(self, at_once: bool = True) -> Condition:
        """Unless `at_once`, a printer with a lasting fault is asked only now and then."""
        try:
            if self._phase is Phase.DISCONNECTED:
                await self._connect()
            if at_once or await self._is_worth_asking():
                sent_before = self._channel.bytes_sent
                condition = await self._examine(thorough=at_once)
                self._note(condition, self._channel.bytes_sent - sent_before)
        except LinkLost as error:
            await self._lose(error)
        return self.condition

    async def print(self, job: Job) -> Delivery | Condition:
        """Send the job, after a `check` that found it online. A condition is what stopped it."""
        self._enter(Phase.JOB_SENT)
        kind = self.traits.kind
        self._job = SentJob(
            job, self._channel, self._status, kind, self.mm_per_second, lambda: self._give_up_at
        )
        try:
            fault = await self._job.send()
        except LinkLost as error:
            await self._lose(error)
            return Condition.UNPLUGGED
        if fault:
            self._note(fault, 0)
            return fault
        self._enter(Phase.IDLE)
        return Delivery.ACKNOWLEDGED if kind.acknowledges else Delivery.UNACKNOWLEDGED

    def take_late_acknowledgement(self) -> bool:
        """True, once, when the interrupted job has turned out to be printed after all."""
        late, self._acknowledged_late = self._acknowledged_late, False
        return late

    def hurry(self, seconds: float) -> None:
        """Wait no longer than this for any job, because the program is stopping."""
        self._give_up_at = min(self._give_up_at, now() + seconds)

    async def close(self) -> None:
        """A job's fate goes with it: an acknowledgement counts only on its own connection."""
        phase, self._phase = self._phase, Phase.DISCONNECTED
        if phase is not Phase.DISCONNECTED:
            await self._channel.link.close()

    def advice_on(self, condition: Condition) -> str:
        """The condition, where it is, and its remedy, for the operator."""
        why = f": {self._why_unplugged}" if condition is Condition.UNPLUGGED else ""
        advice = f"{condition.value} ({self.port.name}{why}). {condition.remedy}".rstrip()
        if condition is Condition.SILENT and self.port.baud:
            advice += f" Check that printer.baud ({self.port.baud}) matches its self-test page."
        if condition is Condition.HUNG:
            advice += f" With a new cable or printer, delete {self.has_hung}."
        return advice

    def _enter(self, phase: Phase) -> None:
        if phase not in _NEXT_PHASES[self._phase]:
            raise RuntimeError(f"a printer can't go from {self._phase.name} to {phase.name}")
        if phase is Phase.IDLE:
            self._channel.forget_replies()
        self._phase = phase

    async def _connect(self) -> None:
        self._channel = Channel(self.port, await self.port.open())
        self._status = StatusReader(self._channel, is_mute=self.traits.kind is Kind.MUTE)
        self.traits, self._backoff = self._least_traits, Backoff()
        self._enter(Phase.UNIDENTIFIED)

    async def _lose(self, error: LinkLost) -> None:
        self.condition, self._why_unplugged = Condition.UNPLUGGED, str(error)
        await self.close()

    async def _examine(self, thorough: bool) -> Condition:
        condition = await self._status.read(thorough)
        if self._phase is Phase.JOB_SENT:
            self._job.note_poll(condition)
            if condition.online:
                return await self._settle_job() or await self._examine(thorough)
        elif condition.is_unanswered:
            if self._phase is not Phase.UNIDENTIFIED:
                self._enter(Phase.UNIDENTIFIED)
        elif not condition.online:
            if self._phase is not Phase.ALARM_SET:
                self._set_alarm()
        elif self._phase is not Phase.IDLE or self._has_answered_late():
            return await self._identify()
        return condition

    async def _settle_job(self) -> Condition | None:
        job, fault = self._job, await self._job.catch_up()
        if fault and not (fault is Condition.STALLED and job.met_silence):
            return fault
        self._acknowledged_late = not fault and job.is_confirmed
        is_in_doubt = job.met_silence and (fault or not self.traits.kind.acknowledges)
        self._enter(Phase.UNIDENTIFIED if is_in_doubt else Phase.IDLE)
        return None

    def _set_alarm(self) -> None:
        in_order = protocol.ASK_IN_ORDER if self.traits.kind.acknowledges else b""
        self._channel.write(protocol.AUTOMATIC_STATUS_ON + in_order)
        self._enter(Phase.ALARM_SET)

    def _has_answered_late(self) -> bool:
        """A reply that nobody waits for means that it was too busy to be identified."""
        channel = self._channel
        is_surprise = channel.automatic_statuses and not self.traits.has_automatic_status
        return self._can_be_identified() and bool(
            channel.marks or channel.in_order or channel.names or is_surprise
        )

    def _can_be_identified(self) -> bool:
        return self.traits.kind is not Kind.MUTE and self._status.answers_while_printing

    async def _identify(self) -> Condition:
        is_slow = self._phase is Phase.IDLE
        if self._phase is not Phase.UNIDENTIFIED:
            self._enter(Phase.UNIDENTIFIED)
        try:
            if self._can_be_identified():
                self.traits = await self._find_traits(is_slow)
        except Hung:
            if not (condition := await self._status.read()).online:
                return condition
            self.has_hung.set()
            return Condition.HUNG
        self._enter(Phase.IDLE)
        return await self._status.read()

    async def _find_traits(self, is_slow: bool) -> Traits:
        if not self.is_on_too_few_wires:
            return await identify(self._channel, is_slow)
        traits = await identify_by_harmless_questions(self._channel)
        if self.has_hung.is_set() and self._channel.in_order:  # it was only slow
            self.has_hung.clear()
            return await self._find_traits(is_slow=True)
        if self.has_hung.is_set() and not traits.has_automatic_status:
            raise Hung
        return traits

    def _note(self, condition: Condition, byte_count: int) -> None:
        was_switched_on = self.condition is Condition.SILENT and not condition.is_unanswered
        if condition.online or was_switched_on:
            self._backoff = Backoff()
        else:
            self._backoff.note_poll(byte_count)
        # A full buffer blocks the queries, and mustn't hide why the printer stopped.
        is_blocked = condition is Condition.HELD or (
            condition is Condition.SILENT
            and self._backoff.bytes_spent > _NEARLY_FULL * self._room_in_buffer()
        )
        if not (is_blocked and self.condition.ends_by_itself):
            self.condition = condition

    async def _is_worth_asking(self) -> bool:
        if self._backoff.is_due(self._room_for_polls()) or await self._channel.has_news():
            return True
        is_unwatched = now() > self._backoff.polled_at + _QUICKEST_RESTART_SECONDS
        if self._phase is Phase.JOB_SENT and is_unwatched:
            self._job.note_silence()
        return False

    def _room_in_buffer(self) -> int:
        return BUFFER_BYTES - (len(self._job.job.data) if self._phase is Phase.JOB_SENT else 0)

    def _room_for_polls(self) -> float:
        """Unlimited where only a poll can show the remedy, and too many can do no harm."""
        if self.condition.is_unanswered:
            is_harmless = bool(self._status.queries)  # the baud rate is right, so it is off
        else:
            has_alarm = self.traits.has_automatic_status or self.traits.kind.acknowledges
            is_harmless = self.condition.ends_by_itself and not has_alarm
        return math.inf if is_harmless else self._room_in_buffer()
