"""The first release's own code, from this repository's history."""

import subprocess
from pathlib import Path

COMMIT = "9c94c55"


def unpack_release_1(folder):
    folder.mkdir(exist_ok=True)
    archive = subprocess.check_output(["git", "archive", COMMIT], cwd=Path(__file__).parents[2])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder
