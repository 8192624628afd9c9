"""Timings, side by side: python -m tests.bench [long] [SECTION...]"""

import platform
import sys

from tests.bench import cash, console, ledger, office, paper, schedule, upgrade

QUICK = {
    "cut": paper.order_to_cut,
    "cutter": paper.doubtful_cutter,
    "command": paper.whole_command,
    "batch": paper.batch,
    "keys": console.key_to_screen,
    "start": console.start_up,
    "idle": console.idle,
    "schedule": schedule.at_the_keypad,
    "cash": cash.paying,
    "office": office.requests,
    "drawings": schedule.many_drawings,
    "ledger": lambda: ledger.at_scale(10_000, 100_000),
    "upgrade": lambda: upgrade.from_release_1(100_000),
}
LONG = {
    "memory": console.memory_over_many_tickets,
    "ledger": lambda: ledger.at_scale(100_000, 1_000_000),
    "upgrade": lambda: upgrade.from_release_1(1_000_000),
}

sections = LONG if "long" in sys.argv else QUICK
print(f"Python {platform.python_version()} on {platform.machine()}; simulated printer")
for name in [name for name in sections if name in sys.argv] or sections:
    sections[name]()
