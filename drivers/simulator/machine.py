"""The simulated printer: a wire, a buffer and a mechanism, with their speeds and their faults."""

import math
import re
from collections import deque
from collections.abc import Callable
from enum import Enum

from drivers.link import Wiring
from drivers.printer.protocol import RESET, RETRY_CUT, Query
from drivers.printer.sheet import DOTS_PER_MM
from drivers.printer.traits import Kind
from drivers.simulator.interpreter import Interpreter, Step
from drivers.simulator.model import Model, Quirk
from drivers.simulator.paper import Paper

CUT_SECONDS = 0.1
BLACK_MARK_DOTS = 1000
_REAL_TIME = re.compile(rb"\x10[\x04\x05][\x01-\x04]")
# Bytes travel in runs that end wherever the printer might act, which spares an event a byte.
_RUN = re.compile(rb"[^\n][^\n\x10\x1b\x1c\x1d]{0,255}\n?|\n")


class Fault(Enum):
    PAPER_OUT = "paper out"
    PAPER_LOW = "paper low"
    COVER_OPEN = "cover open"
    CUTTER_JAM = "cutter jam"
    HOT_HEAD = "hot head"
    SILENCE = "silence"  # it prints, but its replies are lost
    POWER_OFF = "power off"
    UNPLUGGED = "unplugged"
    HELD_LINE = "held line"


_STOPS_THE_MECHANISM = {Fault.PAPER_OUT, Fault.COVER_OPEN, Fault.HOT_HEAD}


class SimulatedPrinter:
    """With no `baud` or `mm_per_second`, the wire or the paper takes no time."""

    def __init__(
        self,
        clock: Callable[[], float],
        model: Model,
        baud: int | None = None,
        mm_per_second: float | None = None,
    ) -> None:
        self.model = model
        self.bytes_received = 0
        self.unplug_count = 0
        self.on_change: Callable[[], None] = lambda: None
        self._clock = clock
        self._byte_seconds = 10 / baud if baud else 0
        self._mm_per_second = mm_per_second
        self._now = -math.inf
        self._paper = Paper()
        self._faults: set[Fault] = set()
        self._wire: deque[tuple[float, bytes]] = deque()
        self._wire_free_at = -math.inf
        self._replies: deque[tuple[float, bytes]] = deque()
        self._byte_trap: tuple[int, Fault] | None = None
        self._lines_left = math.inf
        self._dots_fed = 0
        self._restart()

    def _restart(self) -> None:
        self._interpreter = Interpreter(self.model)
        self._buffer = bytearray()
        self._recent = b""
        self._steps: deque[Step] = deque()
        self._step_ends_at = math.inf
        self._cutter_error = Fault.CUTTER_JAM in self._faults
        self._is_hung = False
        self._last_automatic_status: bytes | None = None  # None while that is off

    # The host's side

    def write(self, data: bytes) -> None:
        self._catch_up()
        self._wire.extend((self._now, run) for run in _RUN.findall(data))

    def read(self) -> bytes:
        self._catch_up()
        arrived = b""
        while self._replies and self._replies[0][0] <= self._now:
            arrived += self._replies.popleft()[1]
        return arrived

    def hang_up(self) -> None:
        self._catch_up()
        self._wire.clear()
        self._replies.clear()

    @property
    def unsent(self) -> int:
        self._catch_up()
        return sum(len(run) for _, run in self._wire)

    @property
    def is_unplugged(self) -> bool:
        return Fault.UNPLUGGED in self.faults

    @property
    def wiring(self) -> Wiring:
        return Wiring.THREE_WIRES if Quirk.THREE_WIRES in self.model.quirks else Wiring.NO_HANDSHAKE

    @property
    def next_event_at(self) -> float:
        reply_at = self._replies[0][0] if self._replies else math.inf
        return min(self._next_arrival(), self._step_ends_at, reply_at)

    # The operator's side

    @property
    def paper(self) -> Paper:
        self._catch_up()
        return self._paper

    @property
    def bytes_buffered(self) -> int:
        self._catch_up()
        return len(self._buffer)

    @property
    def faults(self) -> set[Fault]:
        self._catch_up()
        return set(self._faults)

    def cause(self, fault: Fault) -> None:
        self._catch_up()
        self._break(fault)
        self.on_change()

    def cause_after(self, fault: Fault, byte_count: int) -> None:
        self._catch_up()
        self._byte_trap = (self.bytes_received + byte_count, fault)

    def run_out_after(self, lines: int) -> None:
        self._catch_up()
        self._lines_left = lines

    def mend(self, *faults: Fault) -> None:
        """With no argument, mend everything, and call off the faults that are still to come."""
        self._catch_up()
        if not faults:
            self._byte_trap, self._lines_left = None, math.inf
        if self._holds_the_line:
            self._wire_free_at = self._now
        self._faults -= set(faults or Fault)
        self._send_automatic_status()
        self._start_step()
        self.on_change()

    # Inside

    def _break(self, fault: Fault) -> None:
        self._faults.add(fault)
        if fault is Fault.CUTTER_JAM:
            self._cutter_error = True
        elif fault is Fault.POWER_OFF:
            self._restart()
        elif fault is Fault.UNPLUGGED:
            self.unplug_count += 1
            self._wire.clear()
            self._replies.clear()
        self._send_automatic_status()

    def _catch_up(self) -> None:
        now = self._clock()
        while (at := min(arrival := self._next_arrival(), self._step_ends_at)) <= now:
            self._now = at
            if self._holds_the_line:
                self._wire_free_at = at
            if self._step_ends_at <= arrival:
                self._finish_step()
            else:
                self._receive()
            self._start_step()
        self._now = now

    @property
    def _room(self) -> int:
        return self.model.buffer_bytes - len(self._buffer)

    @property
    def _waits_for_room(self) -> bool:
        """A wire that takes no time would overrun any printer, so it waits for one that works."""
        is_instant = not (self._byte_seconds or self._stopped or self._is_hung)
        return is_instant or Quirk.SMALL_BUFFER in self.model.quirks

    @property
    def _holds_the_line(self) -> bool:
        return Fault.HELD_LINE in self._faults or (not self._room and self._waits_for_room)

    def _next_run(self) -> bytes:
        run = self._wire[0][1]
        if len(run) > self._room and self._waits_for_room:
            run = run[: self._room]
        return run[: self._byte_trap[0] - self.bytes_received] if self._byte_trap else run

    def _next_arrival(self) -> float:
        if not self._wire or self._holds_the_line:
            return math.inf
        leaves_at = max(self._wire[0][0], self._wire_free_at)
        return leaves_at + len(self._next_run()) * self._byte_seconds

    def _receive(self) -> None:
        data = self._next_run()
        written_at, run = self._wire.popleft()
        if rest := run[len(data) :]:
            self._wire.appendleft((written_at, rest))
        self._wire_free_at = self._now
        self.bytes_received += len(data)
        if not self._faults & {Fault.POWER_OFF, Fault.UNPLUGGED}:
            self._take_in(data[: self._room])  # a full buffer shuts out even real-time commands
        if self._byte_trap and self.bytes_received >= self._byte_trap[0]:
            fault, self._byte_trap = self._byte_trap[1], None
            self._start_step()
            self._break(fault)

    def _take_in(self, data: bytes) -> None:
        if Quirk.WRONG_BAUD in self.model.quirks:
            data = b"?" * len(data)
        if Quirk.EAGER_RESET in self.model.quirks and data.startswith(RESET):
            self._restart()
        # Real-time commands fire as they arrive, even inside another command.
        for command in _REAL_TIME.findall(self._recent + data):
            self._obey_at_once(command)
        self._recent = (self._recent + data)[-2:]
        self._buffer += data

    def _obey_at_once(self, command: bytes) -> None:
        if command == RETRY_CUT:
            self._cutter_error = Fault.CUTTER_JAM in self._faults
            self._send_automatic_status()
        elif command[1] == 0x04 and Query(command) in self.model.real_time_queries:
            self._reply(bytes([0x12 | self._status_bits(Query(command))]))

    def _send_automatic_status(self) -> None:
        if self._last_automatic_status is None:
            return
        offline = 0x08 * self._stopped | 0x20 * (Fault.COVER_OPEN in self._faults)
        paper = 0x0F * (Fault.PAPER_OUT in self._faults)
        status = bytes([0x10 | offline, self._status_bits(Query.ERROR_CAUSE), paper, 0])
        if status != self._last_automatic_status:
            self._last_automatic_status = status
            self._reply(status)

    def _status_bits(self, query: Query) -> int:
        out, hot = Fault.PAPER_OUT in self._faults, Fault.HOT_HEAD in self._faults
        match query:
            case Query.PRINTER:
                return 0x08 * self._stopped
            case Query.OFFLINE_CAUSE:
                cover = Fault.COVER_OPEN in self._faults
                return 0x04 * cover | 0x20 * out | 0x40 * (self._cutter_error or hot)
            case Query.ERROR_CAUSE:
                return 0x08 * self._cutter_error | 0x40 * hot
            case _:
                return 0x0C * (out or Fault.PAPER_LOW in self._faults) | 0x60 * out

    def _reply(self, data: bytes) -> None:
        is_lost = self._faults & {Fault.SILENCE, Fault.UNPLUGGED}
        if self.model.kind is not Kind.MUTE and not is_lost:
            leaves_at = max(self._now, self._replies[-1][0]) if self._replies else self._now
            self._replies.append((leaves_at + len(data) * self._byte_seconds, data))

    @property
    def _stopped(self) -> bool:
        return self._cutter_error or not self._faults.isdisjoint(_STOPS_THE_MECHANISM)

    def _start_step(self) -> None:
        if self._stopped or self._is_hung:
            return
        self._interpreter.pass_over_payload(self._buffer)  # a picture prints as it arrives
        if self._step_ends_at < math.inf:
            return
        if not self._steps:
            self._steps.extend(self._interpreter.next_steps(self._buffer))
        if self._steps and self._steps[0].imprint and self._lines_left <= 0:
            self._lines_left = math.inf
            self._break(Fault.PAPER_OUT)
        elif self._steps:
            self._step_ends_at = self._now + self._seconds_for(self._steps[0])

    def _finish_step(self) -> None:
        step, self._step_ends_at = self._steps.popleft(), math.inf
        self._dots_fed += self._dots_for(step)
        if step.imprint:
            self._paper.attached.imprints.append(step.imprint)
            self._lines_left -= 1
        if step.cut:
            self._paper.cut(self._now)
        if step.reply and Quirk.THREE_WIRES in self.model.quirks:
            self._is_hung = True
        elif step.reply:
            self._reply(step.reply)
        if step.automatic_status is not None:
            self._last_automatic_status = b"" if step.automatic_status else None
            self._send_automatic_status()

    def _dots_for(self, step: Step) -> int:
        if step.to_black_mark:
            return -self._dots_fed % BLACK_MARK_DOTS
        return step.imprint.dots if step.imprint else step.feed_dots

    def _seconds_for(self, step: Step) -> float:
        if not self._mm_per_second:
            return 0
        return self._dots_for(step) / DOTS_PER_MM / self._mm_per_second + CUT_SECONDS * step.cut
