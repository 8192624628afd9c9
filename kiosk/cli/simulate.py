"""`kiosk simulate`: a printer or cash devices to practise on, with a key for each fault."""

import asyncio
import os
import sys
import termios
import tty
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from drivers.console.keypads import read_some
from drivers.printer.traits import Kind
from drivers.simulator.cash_keys import HELP, CashKeys
from drivers.simulator.device import SimulatedDevice
from drivers.simulator.machine import Fault, SimulatedPrinter
from drivers.simulator.model import Model, Quirk
from drivers.simulator.pty_port import PtyPort
from kiosk.cli import output
from kiosk.cli.loop import run_loop, stop_on_signals
from kiosk.cli.setup import Setup
from kiosk.errors import UsageError

_FAULT_KEYS = {
    "p": Fault.PAPER_OUT,
    "l": Fault.PAPER_LOW,
    "c": Fault.COVER_OPEN,
    "j": Fault.CUTTER_JAM,
    "t": Fault.HOT_HEAD,
    "s": Fault.SILENCE,
    "o": Fault.POWER_OFF,
    "u": Fault.UNPLUGGED,
    "h": Fault.HELD_LINE,
}
_LINES_BEFORE_END = 8


def simulate(setup: Setup, arguments: Namespace) -> int:
    run_loop((_simulate_cash if arguments.cash else _simulate_printer)(setup, arguments))
    return 0


async def _simulate_printer(setup: Setup, arguments: Namespace) -> None:
    kind = Kind[arguments.kind.upper().replace("-", "_")]
    model = Model(setup.profile, kind, frozenset(map(Quirk, arguments.quirk)))
    clock, path = asyncio.get_running_loop().time, arguments.path.absolute()
    printer = SimulatedPrinter(clock, model, arguments.baud, arguments.speed)

    def press(key: str) -> None:
        if fault := _FAULT_KEYS.get(key):
            (printer.mend if fault in printer.faults else printer.cause)(fault)
        elif key == "e":
            printer.run_out_after(_LINES_BEFORE_END)
            output.note(f"[the paper will end after {_LINES_BEFORE_END} lines]")
        elif key == "m":
            printer.mend()

    greeting = [
        f'A simulated printer is at {path}. Use it with printer.driver = "serial".',
        "Each key causes a fault, or mends it:",
        *(f"  {key}  {fault.value}" for key, fault in _FAULT_KEYS.items()),
        "  e  the paper ends part-way through the next ticket",
        "  m  mend everything",
        "  q  quit",
    ]
    with _making_files():
        if arguments.png:
            arguments.png.mkdir(parents=True, exist_ok=True)
    await _serve(printer, path, greeting, press, _Onlooker(printer, arguments.png).look)


async def _simulate_cash(setup: Setup, arguments: Namespace) -> None:
    bus, path = setup.simulated_cash(), arguments.path.absolute()
    if arguments.cash != "both":
        bus.attached = [bus.coins if arguments.cash == "coins" else bus.notes]
    keys = CashKeys(bus, lambda *lines: output.note(*(f"[{line}]" for line in lines)))
    greeting = [
        f"Simulated cash devices are at {path}. Use that as cash.device, with cash.country = "
        f'"{setup.cash_country}".',
        *(f"  {line}" for line in (*HELP, "q quits")),
    ]
    await _serve(bus, path, greeting, keys.press, lambda: None)


async def _serve(
    device: SimulatedDevice,
    path: Path,
    greeting: list[str],
    press: Callable[[str], object],
    on_activity: Callable[[], None],
) -> None:
    stop = stop_on_signals()
    with _making_files():
        if path.is_symlink() and os.readlink(path).startswith("/dev/pts/"):
            path.unlink()  # left by an earlier run
        port = PtyPort(device, path, on_activity)

    async def obey_keys() -> None:
        while data := await read_some(sys.stdin.fileno()):
            for key in data.decode("ascii", "ignore").lower():
                if key == "q":
                    stop.set()
                else:
                    press(key)

    with closing(port), _single_keys():
        output.note(*greeting)
        keys = asyncio.create_task(obey_keys())
        await stop.wait()
        keys.cancel()


@contextmanager
def _making_files() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        name = error.filename2 or error.filename
        raise UsageError(f"Can't make {name}: {error.strerror}.") from error


class _Onlooker:
    """Shows the paper as it comes out, and the faults as they change."""

    def __init__(self, printer: SimulatedPrinter, pictures: Path | None) -> None:
        self._printer = printer
        self._pictures = pictures
        self._faults: set[Fault] = set()
        self._lines_shown = 0
        self._cuts = 0

    def look(self) -> None:
        paper = self._printer.paper
        while paper.cut_off:
            piece = paper.cut_off.pop(0)
            output.write_lines([*piece.lines[self._lines_shown :], "- - - - - - cut - - - - - -"])
            self._lines_shown = 0
            self._cuts += 1
            if self._pictures:
                from drivers.simulator.picture import picture_of

                picture = picture_of(piece, self._printer.model.profile.columns)
                picture.save(self._pictures / f"{self._cuts:04}.png")
        output.write_lines(paper.attached.lines[self._lines_shown :])
        self._lines_shown = len(paper.attached.imprints)
        sys.stdout.flush()
        if self._faults != (faults := self._printer.faults):
            self._faults = faults
            output.note(f"[{', '.join(sorted(fault.value for fault in faults)) or 'no faults'}]")


@contextmanager
def _single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    modes = termios.tcgetattr(sys.stdin)
    tty.setcbreak(sys.stdin)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, modes)
