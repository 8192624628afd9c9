"""What a schedule and rollovers cost: at the keypad, and with years of drawings in the books."""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta
from statistics import median

from config.loader import load_settings
from kiosk.cli.setup import Setup
from kiosk.ledger import drawings, prints, proposals, sales
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.ledger.states import State
from kiosk.lottery.numbers import FIRST_SEED, LAST_SEED
from kiosk.lottery.prizes import Balls
from tests.bench.console import echo_milliseconds, idle_share
from tests.bench.paper import MM_PER_SECOND, paper_alone, time_the_kiosk, time_the_script
from tests.bench.tools import COMMAND, figure, heading, scratch_kiosk, seconds_to_run
from tests.support.clock import VirtualClock
from tests.support.recipes import RECIPES
from tests.support.terminal import Terminal

TICKETS_A_DRAWING = 100
STATE_LOTTO = {
    "KIOSK_CONFIG": str(RECIPES / "state.toml"),
    "KIOSK_DRAWING__TRUST_CLOCK": "true",
    "KIOSK_DRAWING__BREAK_MINUTES": "0",
    "KIOSK_SALES__REQUIRE_CREDIT": "false",
}


def at_the_keypad():
    heading("The state-style recipe: five rows at 9600 baud, and idle")
    with scratch_kiosk(STATE_LOTTO, baud=9600, mm_per_second=MM_PER_SECOND) as rig:
        with Terminal(command=COMMAND) as terminal:
            terminal.sees("Printer ready")
            share = idle_share(terminal.process.pid)
            figure("idle share of a core, before a first sale", share, "{:.2%}", 0.003)
            figure("key to screen, 99th percentile", echo_milliseconds(terminal), "{:.1f} ms", 10)
        ours, size = time_the_kiosk(rig, 5)
        lines = rig.pieces[-1].lines
        script = time_the_script(rig, 9600, "plain", lines)
    figure("Enter to cut", ours, "{:.3f} s")
    figure("  to the paper's movement alone", ours / paper_alone(lines), "{:.3f}x", 1.08)
    figure("  to the unchecked script", ours / script, "{:.3f}x", 1)
    figure("bytes on the wire", size, "{:.0f}")


def fill(count):
    """Drawings that are sold, closed and drawn, through the product's own code."""
    clock, chance = VirtualClock(lambda: 0), random.Random(count)
    clock.set(datetime(2026, 1, 1, tzinfo=UTC))
    with (
        closing(Setup(load_settings())) as setup,
        closing(SqliteLedger(setup.paths, clock)) as ledger,
    ):
        for drawing in range(1, count + 1):
            with ledger.writing():
                for _ in range(TICKETS_A_DRAWING):
                    order = sales.Order(5, setup.policy.terms, "bench")
                    seed, code_hash = chance.randint(FIRST_SEED, LAST_SEED), chance.randbytes(16)
                    ticket, terms = sales.issue(ledger, order, seed, code_hash, "T1", demo=False)
                    prints.end_print(ledger, PrintEnded(number=ticket.number, state=State.PRINTED))
            clock.set(terms.draw_at + timedelta(minutes=1))
            drawings.close_if_due(ledger)
            bonus, *numbers = chance.sample(range(1, 54), 7)
            proposal = proposals.propose_result(
                ledger, drawing, Balls(frozenset(numbers), bonus), None
            )
            proposals.record_result(ledger, proposal, "bench")


def many_drawings():
    heading(f"Drawings of {TICKETS_A_DRAWING} tickets, against the same command with only one")
    commands = ("results", "report --from 2026-01-01 --to 2026-01-31", "report --from 2026-01-01")
    times = {}
    for count in (1, 100, 1000):
        with scratch_kiosk(STATE_LOTTO):
            fill(count)
            for command in commands:
                runs = (seconds_to_run(*COMMAND, *command.split()) for _ in range(5))
                times[command, count] = median(runs)
    for command, name in zip(commands, ("results", "a month's report", "all time"), strict=True):
        for count in (100, 1000):
            ratio = times[command, count] / times[command, 1]
            figure(f"{name}, with {count:,} ({times[command, count]:.2f} s)", ratio, "{:.2f}x")
