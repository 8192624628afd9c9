"""How close a ticket comes to the speed of the paper."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from drivers.printer.encoder import Encoder
from drivers.printer.profiles import find_profile
from drivers.printer.sheet import Sheet
from drivers.printer.traits import Kind, Traits
from drivers.simulator.machine import SimulatedPrinter
from drivers.simulator.model import Model
from tests.bench.tools import COMMAND, figure, heading, scratch_kiosk, seconds_to_run
from tests.support.rig import wait_until
from tests.support.terminal import Terminal

MM_PER_SECOND = 200
BAUD_RATES = (9600, 115200)
ROUNDS = 9
SCRIPT = [sys.executable, Path(__file__).with_name("script.py")]


def paper_alone(lines):
    """The same ticket, with all of it in the printer's buffer from the start."""
    clock, profile = [0], find_profile("default")
    printer = SimulatedPrinter(lambda: clock[0], Model(profile), mm_per_second=MM_PER_SECOND)
    sheet = Sheet(lines[:-1], lines[-1].strip("| "))
    printer.write(Encoder(profile).encode(sheet, Traits(has_cutter=True)).data)
    clock[0] = 1000
    return printer.paper.cut_off[0].cut_at


def seconds_to_cut(rig, place_order):
    before, began = len(rig.pieces), time.monotonic()
    place_order()
    wait_until(lambda: len(rig.pieces) > before, pause=0.1)
    return rig.pieces[-1].cut_at - began


def time_the_kiosk(rig, draws, once_it_says="Printer ready"):
    """Seconds from Enter to cut, and the bytes that went with a ticket."""
    seconds, sizes = [], []
    with Terminal(command=COMMAND) as terminal:
        terminal.sees(once_it_says)
        for _ in range(ROUNDS):
            terminal.press(f"1\r{draws}")
            terminal.sees(f"? {draws}_")
            before = rig.do(lambda: rig.printer.bytes_received)
            seconds.append(seconds_to_cut(rig, lambda: terminal.press("\r")))
            terminal.sees("Please take")
            sizes.append(rig.do(lambda: rig.printer.bytes_received) - before)
    return median(seconds), median(sizes)


def time_the_script(rig, baud, style, lines):
    command = [*SCRIPT, rig.path, str(baud), style]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as script:
        script.stdout.readline()
        seconds = [
            seconds_to_cut(rig, lambda: print(json.dumps(lines), file=script.stdin, flush=True))
            for _ in range(3)
        ]
        script.communicate()
    return median(seconds)


def sync_seconds(folder):
    times = []
    with open(folder / "sync", "wb", buffering=0) as file:
        for _ in range(30):
            began = time.monotonic()
            file.write(bytes(4096))
            os.fsync(file.fileno())
            times.append(time.monotonic() - began)
    return median(times)


def order_to_cut():
    for baud, draws in [(baud, 5) for baud in BAUD_RATES] + [(9600, 1), (9600, 10)]:
        heading(f"Enter to cut: a {draws}-row ticket at {baud} baud")
        variables = {"KIOSK_PRINTER__BAUD": str(baud), "MAX_ROWS": "10"}
        with scratch_kiosk(variables, baud=baud, mm_per_second=MM_PER_SECOND) as rig:
            ours, size = time_the_kiosk(rig, draws)
            lines = rig.pieces[-1].lines
            script, tuned, checked = (
                time_the_script(rig, baud, style, lines) for style in ("plain", "tuned", "checked")
            )
            sync = sync_seconds(rig.path.parent)
        targets = (1.08, 1, 4, 400) if draws == 5 else (None,) * 4  # set for five rows
        figure("kiosk: checked, recorded and confirmed", ours, "{:.3f} s")
        figure("  to the paper's movement alone", ours / paper_alone(lines), "{:.3f}x", targets[0])
        figure("  to the unchecked script", ours / script, "{:.3f}x", targets[1])
        figure("  to that script, tuned to feed no further than we do", ours / tuned, "{:.3f}x")
        figure(
            "  times faster than the checked script", checked / ours, "{:.2f}x", least=targets[2]
        )
        figure("bytes on the wire", size, "{:.0f}", targets[3])
        figure("this disk's sync", sync * 1000, "{:.2f} ms")


def doubtful_cutter():
    heading("Enter to cut: five rows at 9600 baud, on a printer that doesn't say if it cuts")
    for name, variables in {
        "by default": {},
        "with cut = true": {"KIOSK_PRINTER__CUT": "1"},
    }.items():
        options = {"kind": Kind.IN_ORDER, "baud": 9600, "mm_per_second": MM_PER_SECOND}
        with scratch_kiosk(variables, **options) as rig:
            ours, _ = time_the_kiosk(rig, 5)
            lines = "\n".join(rig.pieces[-1].lines).rstrip().split("\n")
            script = time_the_script(rig, 9600, "plain", lines)
        figure(f"to the unchecked script, {name}", ours / script, "{:.3f}x")


def whole_command():
    heading("One ticket from a cold start: launch to cut")
    for baud in BAUD_RATES:
        variables = {"KIOSK_PRINTER__BAUD": str(baud)}
        with scratch_kiosk(variables, baud=baud, mm_per_second=MM_PER_SECOND) as rig:

            def median_of(*command, **options):
                run = partial(
                    subprocess.run, command, stdout=subprocess.DEVNULL, check=True, **options
                )
                return median(seconds_to_cut(rig, run) for _ in range(5))

            alone = median_of(*COMMAND, "print", "5")
            order = json.dumps(rig.pieces[-1].lines).encode()
            script = median_of(*SCRIPT, rig.path, str(baud), "plain", input=order)
            with Terminal(command=COMMAND) as terminal:
                terminal.sees("Printer ready")
                served = median_of(*COMMAND, "print", "5")
        figure(f"kiosk print to the unchecked script, {baud} baud", alone / script, "{:.2f}x")
        figure("  the same beside a running kiosk", served / script, "{:.2f}x")


def batch():
    heading("kiosk print 5 --count 50, from start to exit")
    for baud in BAUD_RATES:
        variables = {"KIOSK_PRINTER__BAUD": str(baud)}
        with scratch_kiosk(variables, baud=baud, mm_per_second=MM_PER_SECOND) as rig:
            seconds = seconds_to_run(*COMMAND, "print", 5, "--count", 50)
            share = 50 * paper_alone(rig.pieces[-1].lines) / seconds
        figure(f"share of the paper's own speed at {baud} baud", share, "{:.1%}", least=0.9)
