"""One job, from its first byte until its fate is known.

A printer that acknowledges is asked to, straight after the job. Any other is watched for as long
as the paper needs. If a fault gets in the way, the printer finishes the job by itself once mended,
and `catch_up` then finds out whether it did.
"""

import math
from collections.abc import Callable

from drivers.link import now
from drivers.printer import protocol
from drivers.printer.channel import ANSWER_SECONDS, Channel
from drivers.printer.conditions import Condition
from drivers.printer.sheet import Job
from drivers.printer.status import StatusReader
from drivers.printer.traits import Kind

_POLL_SECONDS = 0.25
_PROGRESS_SECONDS = 0.02
_GRACE_SECONDS = 2.0
_CUT_SECONDS = 0.3
_LAST_BYTES_MM = 40  # the barcode and the last feed, which a slow wire can't overlap
# A serial line that is held any longer may hide a power cycle. On USB that loses the link.
_LONGEST_SERIAL_HOLD = 1.0
_BYTES_MOVED_AT_ONCE = 64


class SentJob:
    def __init__(
        self,
        job: Job,
        channel: Channel,
        status: StatusReader,
        kind: Kind,
        mm_per_second: float,
        give_up_at: Callable[[], float],
    ) -> None:
        self.job = job
        self.met_silence = False
        self._channel = channel
        self._status = status
        self._kind = kind
        self._give_up_at = give_up_at
        self._on_wire = channel.port.seconds_for(len(job.data))
        self._on_paper = job.millimetres / mm_per_second
        self._after_wire = max(self._on_paper - self._on_wire, _LAST_BYTES_MM / mm_per_second)
        self._patience = self._on_wire + 2 * self._on_paper + _GRACE_SECONDS
        self._marks: list[bytes] = []  # one for each request to acknowledge
        self._arrived = False  # a status answer came after it, so all its bytes got there
        self._is_creditable = True

    @property
    def is_confirmed(self) -> bool:
        return self._is_creditable and self._is_acknowledged()

    async def send(self) -> Condition | None:
        """Gives the fault that got in the way, if one did."""
        began = now()
        self._channel.forget_replies()
        lead = protocol.FILLER if self._kind is Kind.MUTE else b""
        self._channel.write(lead + self.job.data + self._request())
        if fault := await self._until_taken():
            return fault
        on_wire = max(began + self._on_wire - now(), 0)
        if not self._kind.acknowledges:
            return await self._wait_out(on_wire + self._after_wire, on_wire)
        fault = await self._watch(self._is_acknowledged, on_wire)
        if not fault and self._kind is Kind.IN_ORDER:
            fault = await self._fault()
        return fault or (None if self._is_creditable else Condition.HELD)

    async def catch_up(self) -> Condition | None:
        """Let a mended printer finish, before any new job could be mistaken for this one.

        Replies keep their order: once a second request is answered, the first is answered or lost.
        """
        if not self._kind.acknowledges:
            return await self._wait_out(self._on_paper)
        channel, replies_before = self._channel, len(self._channel.in_order)
        channel.write(self._request())
        fault = await self._watch(
            lambda: self._marks[-1] in channel.marks or len(channel.in_order) > replies_before
        )
        if fault or self._kind is Kind.BY_ID:
            return fault
        await channel.until(self._is_acknowledged, ANSWER_SECONDS)  # that may have been either's
        return await self._fault()

    def note_poll(self, condition: Condition) -> None:
        if condition.is_unanswered:
            self.note_silence()
        else:
            self._arrived = True

    def note_silence(self) -> None:
        """It may hide a power cut, which empties the buffer. In two cases that could fool us."""
        self.met_silence = True
        # Flow control keeps the job's tail, with its request, for the restarted printer to answer.
        tail_held = self._channel.port.flow_control and not self._arrived
        # An in-order reply means parsed, not printed.
        only_parsed = len(self._channel.in_order) >= len(self._marks)
        if tail_held or only_parsed:
            self._is_creditable = False

    async def _until_taken(self) -> Condition | None:
        """A small buffer takes a job at the paper's pace, and a poll would only queue behind it."""
        link, port = self._channel.link, self._channel.port
        serial_hold = _LONGEST_SERIAL_HOLD + port.seconds_for(_BYTES_MOVED_AT_ONCE)
        longest_hold = serial_hold if port.baud else self._patience
        unsent, moved_at = link.unsent, now()
        while unsent:
            if now() >= min(moved_at + longest_hold, self._give_up_at()):
                return await self._fault()
            await self._channel.listen(_PROGRESS_SECONDS)
            if (left := link.unsent) != unsent:
                unsent, moved_at = left, now()
        return None

    async def _wait_out(self, seconds: float, on_wire: float = 0) -> Condition | None:
        seconds += _CUT_SECONDS
        first_poll_in = on_wire if self._status.answers_while_printing else seconds
        return await self._watch(lambda: False, first_poll_in, done_at=now() + seconds)

    async def _watch(
        self, done: Callable[[], bool], first_poll_in: float = 0, done_at: float = math.inf
    ) -> Condition | None:
        """Wait until done, or return the fault that got in the way."""
        deadline = now() + self._patience if done_at == math.inf else math.inf
        poll_at = now() + first_poll_in + _POLL_SECONDS
        while not await self._channel.until(
            done, min(poll_at, done_at, self._give_up_at()) - now()
        ):
            fault = await self._fault()
            if not fault and (done() or now() >= done_at):
                break
            overdue = now() >= min(deadline, self._give_up_at())
            # A hot head goes on by itself, but without an acknowledgement we couldn't tell when.
            if overdue or (fault and not (fault is Condition.HOT and self._kind.acknowledges)):
                return fault or Condition.STALLED
            poll_at = now() + _POLL_SECONDS
        return None

    async def _fault(self) -> Condition | None:
        condition = await self._status.read()
        self.note_poll(condition)
        return None if condition.online else condition

    def _request(self) -> bytes:
        if not self._kind.acknowledges:
            return b""
        self._marks.append(mark := self._channel.new_mark())
        return protocol.ask_by_id(mark) if self._kind is Kind.BY_ID else protocol.ASK_IN_ORDER

    def _is_acknowledged(self) -> bool:
        if self._kind is Kind.BY_ID:
            return self._marks[0] in self._channel.marks
        return self._kind is Kind.IN_ORDER and len(self._channel.in_order) >= len(self._marks)
