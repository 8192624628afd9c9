"""The product works once installed, far from the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.mark.packaging
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_prints_a_ticket(tmp_path, source):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip = tmp_path / "venv" / "bin" / "pip"
    package = f"git+file://{PROJECT}"
    if source == "wheel":
        run(pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, PROJECT)
        (package,) = tmp_path.glob("*.whl")
    run(pip, "install", "--constraint", PROJECT / "constraints.txt", package)
    paper = run(pip.with_name("kiosk"), "print", 3, cwd=tmp_path)
    assert paper.startswith("\n\n\n\n\n   LOTTERY TICKET\n")
    (installed,) = tmp_path.glob("venv/lib/*/site-packages")
    for path in run("git", "ls-files", "kiosk", "config", "drivers", cwd=PROJECT).splitlines():
        assert (installed / path).exists(), "pages and tables are files too"
