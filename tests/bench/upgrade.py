"""Whole-ledger work, against release 1's audit of the same tickets."""

import os
import subprocess
import sys
import time
from contextlib import suppress

from tests.bench.tools import COMMAND, figure, heading, process_figure, scratch_kiosk
from tests.support.release_1 import unpack_release_1

FILL = """
import sys
from config.loader import load_settings
from kiosk.cli.setup import Setup
from tests.bench.ledger import fill, sales
setup = Setup(load_settings())
fill(setup, sales.Order(5, setup.policy.terms, "bench"), int(sys.argv[1]))
setup.close()
"""


def measured(*command, cwd, state):
    """Seconds, peak megabytes of memory, and the state folder's peak size."""
    began, megabytes, size = time.monotonic(), 0, 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=cwd) as run:
        while run.poll() is None:
            with suppress(OSError, subprocess.TimeoutExpired):
                megabytes = max(megabytes, process_figure(run.pid, "status", "VmHWM") / 1024)
                size = max(size, sum(map(os.path.getsize, state.iterdir())))
                run.wait(0.05)
    assert run.returncode == 0, command
    return time.monotonic() - began, megabytes, size


def from_release_1(count):
    heading(f"A release 1 ledger of {count:,} five-row tickets")
    with scratch_kiosk() as rig:
        folder = rig.path.parent
        old, state = unpack_release_1(folder / "release-1"), folder / "lottery-kiosk"
        subprocess.run([sys.executable, "-c", FILL, str(count)], cwd=old, check=True)
        old_size = (state / "ledger.db").stat().st_size
        baseline, _, _ = measured(sys.executable, "-m", "kiosk", "audit", cwd=old, state=state)
        figure("release 1's audit", baseline, "{:.1f} s")
        for name, command in (
            ("upgrade", "pause"),
            ("audit", "audit"),
            ("restore", "restore --yes"),
        ):
            seconds, megabytes, size = measured(*COMMAND, *command.split(), cwd=folder, state=state)
            figure(name, seconds, "{:.1f} s")
            figure(
                "  to release 1's audit",
                seconds / baseline,
                "{:.2f}x",
                1.5 if name == "audit" else None,
            )
            figure("  memory", megabytes, "{:.0f} MB")
            if name == "upgrade":
                figure("  disk at its peak, to the old ledger's size", size / old_size, "{:.1f}x")
        kept = sum((state / name).stat().st_size for name in ("ledger.db", "ledger.jsonl"))
        figure("ledger and mirror, for each ticket", kept / count, "{:,.0f} B")
