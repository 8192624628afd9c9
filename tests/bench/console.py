"""How the running kiosk feels, and what it costs to leave on."""

import os
import random
import select
import sys
import time
from pathlib import Path
from statistics import median, quantiles

from drivers.simulator.machine import Fault
from tests.bench.tools import (
    COMMAND,
    figure,
    heading,
    process_figure,
    scratch_kiosk,
    seconds_to_run,
)
from tests.support.commands import kiosk
from tests.support.rig import codes_on
from tests.support.terminal import Terminal

IDLE_SECONDS = 30


def echo_milliseconds(terminal, count=400):
    """The 99th percentile from a key to the last byte of its redraw."""
    chance, times = random.Random(1), []
    for index in range(count):
        began = drawn = time.monotonic()
        terminal.press("\x7f" if index % 2 else str(chance.randrange(10)))
        patience = 5
        while select.select([terminal.fd], [], [], patience)[0]:
            os.read(terminal.fd, 65536)
            drawn, patience = time.monotonic(), 0.005
        times.append((drawn - began) * 1000)
    return quantiles(times, n=100)[-1]


def scan_milliseconds(terminal, rig):
    terminal.press("1\r1\r")
    terminal.sees("Please take")
    began = time.monotonic()
    terminal.press(f"{codes_on(rig.lines)[-1]}\r")
    terminal.sees("still to come")
    return (time.monotonic() - began) * 1000


def key_to_screen():
    heading("Key to screen, 99th percentile")
    with scratch_kiosk() as rig, Terminal(command=COMMAND) as terminal:
        terminal.sees("Printer ready")
        figure("at the menu", echo_milliseconds(terminal), "{:.1f} ms", 10)
        scan = median(scan_milliseconds(terminal, rig) for _ in range(9))
        figure("a scan, from its last key to the verdict (median)", scan, "{:.0f} ms")
        rig.do(rig.printer.cause_after, Fault.HOT_HEAD, 100)
        terminal.press("1\r5\r")
        terminal.sees("Printing")
        figure("while a ticket is stalled", echo_milliseconds(terminal), "{:.1f} ms", 10)
        rig.cause(Fault.POWER_OFF)
        terminal.sees("may not")
        figure("while the printer is silent", echo_milliseconds(terminal), "{:.1f} ms", 10)
        terminal.press("2\r5\r")
        terminal.sees("Guess 1")
        figure("in a game", echo_milliseconds(terminal), "{:.1f} ms", 10)


def seconds_to_menu():
    began = time.monotonic()
    with Terminal(command=COMMAND) as terminal:
        terminal.sees("Your choice")
        return time.monotonic() - began


def start_up():
    heading("Start-up, against `import escpos.printer, pydantic_settings`")
    with scratch_kiosk() as rig:
        kiosk("print", 5, "--count", 20)
        commands = [["check", codes_on(rig.lines)[0]], ["tickets"], ["report"], ["--help"]]
        others = [["print", 5], ["preview", 14463651663], ["doctor"], ["audit"]]
        rounds = [
            [
                seconds_to_run(sys.executable, "-c", "import escpos.printer, pydantic_settings"),
                seconds_to_menu(),
                *(seconds_to_run(*COMMAND, *command) for command in commands + others),
            ]
            for _ in range(7)
        ]
    baseline, menu, *times = map(median, zip(*rounds, strict=True))
    figure("the import", baseline, "{:.3f} s")
    figure("start to menu", menu / baseline, "{:.2f}x", 1.25)
    for command, seconds in zip(commands + others, times, strict=True):
        figure(
            f"kiosk {command[0]}", seconds / baseline, "{:.2f}x", 1 if command in commands else None
        )


def processor_seconds(pid):
    stats = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(stat.read_text().split()[0]) for stat in stats) / 1e9


def idle_share(pid):
    time.sleep(1)
    used = processor_seconds(pid)
    time.sleep(IDLE_SECONDS)
    return (processor_seconds(pid) - used) / IDLE_SECONDS


def idle():
    heading(f"Idle for {IDLE_SECONDS} s")
    with scratch_kiosk() as rig, Terminal(command=COMMAND) as terminal:
        pid = terminal.process.pid
        terminal.press("1\r5\r")
        terminal.sees("Please take")
        for state in ("Printer ready", "does not answer"):
            terminal.sees(state)
            time.sleep(3)  # the mirror is synced up to two seconds after a sale
            written, share = process_figure(pid, "io", "write_bytes"), idle_share(pid)
            figure(f"share of a core ({state.lower()})", share, "{:.2%}", 0.003)
            written = process_figure(pid, "io", "write_bytes") - written
            figure("  bytes written to disk", written, "{}", 0)
            rig.cause(Fault.POWER_OFF)
        figure("memory", process_figure(pid, "status", "VmHWM") / 1024, "{:.1f} MB", 60)


def memory_over_many_tickets():
    heading("The running kiosk's memory, with the dummy printer")
    with scratch_kiosk():
        os.environ["KIOSK_PRINTER__DRIVER"] = "dummy"
        with Terminal(command=COMMAND) as terminal:
            terminal.sees("Printer ready")
            for total, more in (
                (1000, 1000),
                (20_000, 19_000),
                (50_000, 30_000),
                (100_000, 50_000),
            ):
                seconds_to_run(*COMMAND, "print", 5, "--count", more)
                megabytes = process_figure(terminal.process.pid, "status", "VmRSS") / 1024
                figure(f"after {total:,} tickets", megabytes, "{:.1f} MB", 60)
