"""What every benchmark needs: a scratch kiosk, a stopwatch and a way to report."""

import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

from tests.support.environment import isolated
from tests.support.rig import Rig

COMMAND = [str(Path(sys.executable).with_name("kiosk"))]
SCRATCH = Path(__file__).parents[2] / "build"  # on a real disk, as /tmp may not be


@contextmanager
def scratch_kiosk(variables=None, **printer_options):
    """Gives a simulated serial printer. Its path is in the folder that holds the state folder."""
    SCRATCH.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=SCRATCH) as folder,
        closing(Rig(Path(folder, "printer"), **printer_options)) as rig,
        # Each plain import of python-escpos leaves a temporary folder behind.
        isolated(folder, TMPDIR=folder, **rig.environment, **variables or {}),
    ):
        yield rig


def seconds_to_run(*command):
    began = time.monotonic()
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - began


def process_figure(pid, file, name):
    found = re.search(rf"^{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.M)
    return int(found[1]) if found else 0


def heading(text):
    print(f"\n{text}", flush=True)


def figure(label, value, form, most=None, least=None):
    target = ""
    if most is not None:
        target = f"{'met' if value <= most else 'MISSED'}: at most {form.format(most)}"
    if least is not None:
        target = f"{'met' if value >= least else 'MISSED'}: at least {form.format(least)}"
    print(f"  {label:52}{form.format(value):>12}   {target}".rstrip(), flush=True)
