"""How the commands grow with the ledger, and whether they get in a sale's way."""

import asyncio
import random
import subprocess
import time
from collections import namedtuple
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from statistics import median

from config.loader import load_settings
from kiosk.cli.setup import Setup
from kiosk.ledger import claims, prints, sales
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.requests import new_id
from kiosk.ledger.states import State
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED
from tests.bench.tools import COMMAND, figure, heading, process_figure, scratch_kiosk
from tests.support.rig import codes_on
from tests.support.terminal import Terminal

PRIZES = {"KIOSK_PRIZES__3": "5", "KIOSK_PRIZES__4": "50", "KIOSK_PRIZES__5__POT": "1000"}
COMMANDS = (
    "close",
    "result 1 3 14 15 26 35 48 --yes",
    "winners 1",
    "report 1",
    "tickets --csv",
    "audit",
    "backup copy.db",
)

Kiosk = namedtuple("Kiosk", "rig sell ledger")


def fill(setup, order, count):
    """Through the product's own code, but with no printer and few commits."""
    ledger, chance = setup.ledgers.connection(), random.Random(count)
    for _ in range(count // 5000):
        with ledger.writing():
            for _ in range(5000):
                seed = chance.randint(FIRST_SEED, LAST_SEED)
                another, code_hash = replace(order, id=new_id()), chance.randbytes(16)
                ticket, _ = sales.issue(ledger, another, seed, code_hash, "T1", demo=False)
                prints.end_print(ledger, PrintEnded(number=ticket.number, state=State.PRINTED))


async def timed(work):
    began = time.monotonic()
    await work
    return time.monotonic() - began


async def beside_sales(command, kiosk):
    """The command's seconds and megabytes, and the slowest sale while it ran."""
    began, megabytes, slowest = time.monotonic(), 0, 0
    with subprocess.Popen(
        [*COMMAND, *command.split()],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=kiosk.rig.path.parent,
    ) as run:
        while run.poll() is None:
            with suppress(OSError):
                megabytes = max(megabytes, process_figure(run.pid, "status", "VmHWM") / 1024)
            slowest = max(slowest, await timed(kiosk.sell()))
            with suppress(subprocess.TimeoutExpired):
                run.wait(0.05)
    assert run.returncode == 0, command
    return time.monotonic() - began, megabytes, slowest


@asynccontextmanager
async def running_kiosk(count):
    with scratch_kiosk(PRIZES) as rig, closing(Setup(load_settings())) as setup:
        order = sales.Order(5, setup.policy.terms, "bench")
        fill(setup, order, count)
        with Terminal(command=COMMAND) as terminal:
            terminal.sees("Printer ready", seconds=60)
            async with setup.print_service() as service:
                yield Kiosk(
                    rig,
                    lambda: service.sell(replace(order, id=new_id())),
                    setup.ledgers.connection(),
                )


async def sales_and_checks(*kiosks):
    """Median seconds at each kiosk. They take turns, as the machine's speed drifts."""
    sold = [[await timed(kiosk.sell()) for kiosk in kiosks] for _ in range(200)]
    checked = [
        [
            await timed(asyncio.to_thread(claims.check, kiosk.ledger, code))
            for kiosk, code in zip(kiosks, codes, strict=True)
        ]
        for codes in zip(*(codes_on(kiosk.rig.lines) for kiosk in kiosks), strict=True)
    ]
    return [list(map(median, zip(*turns, strict=True))) for turns in (sold, checked)]


async def measure(fewer, more):
    async with running_kiosk(fewer) as kiosk:
        small = [await beside_sales(command, kiosk) for command in COMMANDS]
    async with running_kiosk(0) as empty, running_kiosk(more) as full:
        pairs = await sales_and_checks(empty, full)
        large = [await beside_sales(command, full) for command in COMMANDS]
    return pairs, small, large


def at_scale(fewer, more):
    heading(f"A ledger of {more:,} five-row tickets")
    pairs, small, large = asyncio.run(measure(fewer, more))
    for name, (empty, full) in zip(("a sale (instant printer)", "a check"), pairs, strict=True):
        figure(name, full * 1000, "{:.1f} ms")
        figure("  to the same in an empty ledger", full / empty, "{:.2f}x", 1.2)
    for command, before, (seconds, megabytes, slowest) in zip(COMMANDS, small, large, strict=True):
        limit = 2 if command.startswith("winners") and more == 100_000 else None
        figure(f"kiosk {command}", seconds, "{:.2f} s", limit)
        figure(
            f"  time, to that with {fewer:,} (linear is {more // fewer})",
            seconds / before[0],
            "{:.1f}x",
        )
        figure(f"  memory, to that with {fewer:,}", megabytes / before[1], "{:.2f}x")
        figure("  slowest sale meanwhile", slowest, "{:.3f} s", 0.2)
