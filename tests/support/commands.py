"""Running `kiosk`: in this process where that will do, since it is quicker, or as a real one."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from kiosk.cli.main import main

KIOSK = [sys.executable, "-m", "kiosk"]


@dataclass
class Done:
    exit_code: int
    out: str
    err: str

    @property
    def records(self):
        assert self.exit_code in (0, 4), self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def record(self):
        (record,) = self.records
        return record


def kiosk(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    typed = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", typed):
        try:
            exit_code = main(list(map(str, arguments)))
        except SystemExit as leaving:
            exit_code = leaving.code
    return Done(exit_code, out.getvalue(), err.getvalue())


def kiosk_process(*arguments, stdin=b""):
    done = subprocess.run(
        [*KIOSK, *map(str, arguments)], input=stdin, capture_output=True, timeout=60
    )
    return Done(done.returncode, done.stdout.decode(), done.stderr.decode())


def start_kiosk(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*KIOSK, *map(str, arguments)], text=True, **pipes)
