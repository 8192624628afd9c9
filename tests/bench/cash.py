"""What taking coins and notes costs, and how quickly the till answers."""

import os
import random
import time
from contextlib import closing, contextmanager

from drivers.cash.frames import Checksum
from drivers.simulator.acceptors import FALL_SECONDS
from drivers.simulator.machine import Fault
from tests.bench.console import IDLE_SECONDS, echo_milliseconds, idle_share
from tests.bench.paper import MM_PER_SECOND, time_the_kiosk
from tests.bench.tools import COMMAND, figure, heading, process_figure, scratch_kiosk
from tests.support.commands import kiosk
from tests.support.rig import CashRig, wait_until
from tests.support.terminal import Terminal

PRICED = {"KIOSK_SALES__ROW_PRICE": "1", "KIOSK_CASH__MAX_CREDIT": "1000"}
COINS = 100
FAULTS = 8


@contextmanager
def paying_kiosk():
    with (
        scratch_kiosk(PRICED, baud=9600, mm_per_second=MM_PER_SECOND) as rig,
        closing(CashRig(rig.path.with_name("cash"))) as cash,
    ):
        os.environ.update(cash.environment)
        yield rig, cash


def slowest_coin(terminal, cash):
    """From its passing the sensor to the new credit on the screen."""
    chance, seconds = random.Random(1), []
    for count in range(1, COINS + 1):
        time.sleep(chance.uniform(0, 0.2))
        cash.insert(100)
        lands_at = time.monotonic() + FALL_SECONDS
        terminal.sees(f"Credit: ${count}.00")
        seconds.append(time.monotonic() - lands_at)
    return max(seconds)


def slowest_refusal(terminal, rig, cash, fault):
    def takes_money():
        return cash.would_take(100) or cash.would_take(500)

    seconds = []
    for _ in range(FAULTS):
        wait_until(lambda: terminal.look() and cash.would_take(100) and cash.would_take(500))
        asked = rig.do(lambda: rig.printer.bytes_received)
        wait_until(lambda asked=asked: rig.do(lambda: rig.printer.bytes_received) > asked)
        time.sleep(0.01)  # just after the printer has answered, which is the worst moment
        rig.cause(fault)
        began = time.monotonic()
        wait_until(lambda: not takes_money(), pause=0.005)
        seconds.append(time.monotonic() - began)
        rig.mend()
    return max(seconds)


def paying():
    heading(f"Coins and notes at 9600 baud: the slowest of {COINS} coins and of {FAULTS} faults")
    for label, checksum, devices in (
        ("both devices", Checksum.SIMPLE, 2),
        ("both, with a CRC", Checksum.CRC, 2),
        ("coins only, while notes are searched for", Checksum.SIMPLE, 1),
    ):
        with paying_kiosk() as (rig, cash), Terminal(command=COMMAND) as terminal:
            cash.device.coins.checksum = cash.device.notes.checksum = checksum
            del cash.device.attached[devices:]
            terminal.sees("Coins $0.10")
            figure(
                f"coin to screen: {label}", slowest_coin(terminal, cash) * 1000, "{:.0f} ms", 250
            )

    with paying_kiosk() as (rig, cash):
        with Terminal(command=COMMAND) as terminal:
            pid = terminal.process.pid
            terminal.sees("Coins $0.10", "Notes $5")
            time.sleep(3)  # the mirror is synced up to two seconds after the first readings
            written, share = process_figure(pid, "io", "write_bytes"), idle_share(pid)
            figure(f"share of a core, idle for {IDLE_SECONDS} s", share, "{:.2%}", 0.01)
            written = process_figure(pid, "io", "write_bytes") - written
            figure("  bytes written to disk", written, "{}", 0)
            figure("key to screen, 99th percentile", echo_milliseconds(terminal), "{:.1f} ms", 10)
            for fault in (Fault.PAPER_OUT, Fault.POWER_OFF):
                seconds = slowest_refusal(terminal, rig, cash, fault)
                figure(f"printer's {fault.value} to all money refused", seconds, "{:.2f} s", 1.5)
            figure("memory", process_figure(pid, "status", "VmHWM") / 1024, "{:.1f} MB", 60)
        kiosk("credit", 100)
        with_cash, _ = time_the_kiosk(rig, 5, once_it_says="Notes $5")
        del os.environ["KIOSK_CASH__DEVICE"]
        without, _ = time_the_kiosk(rig, 5)
    figure("Enter to cut, to the same with no [cash]", with_cash / without, "{:.3f}x", 1.01)
