"""The real program on a pseudo-terminal, with its screen read by pyte."""

import os
import select
import subprocess
import termios
import time
from contextlib import suppress

import pyte

from tests.support.commands import KIOSK


class Terminal:
    def __init__(self, *arguments, columns=80, rows=25, term="linux", command=KIOSK):
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self.fd, self.far_end = os.openpty()
        termios.tcsetwinsize(self.fd, (rows, columns))
        self.modes_before = termios.tcgetattr(self.far_end)
        self.everything_shown = b""
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command, *map(str, arguments)],
            env=environment | {"TERM": term, "LC_ALL": "C.UTF-8"},
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.far_end),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        for descriptor in (self.fd, self.far_end):
            if descriptor is not None:
                os.close(descriptor)

    def press(self, keys):
        os.write(self.fd, keys if isinstance(keys, bytes) else keys.encode())

    def look(self, seconds=0.0):
        """Take in what has been drawn, waiting this long for the first of it."""
        with suppress(OSError):
            while select.select([self.fd], [], [], seconds)[0]:
                data, seconds = os.read(self.fd, 65536), 0.005
                self.everything_shown += data
                self._stream.feed(data)
        return self.text

    @property
    def text(self):
        return " ".join(" ".join(self.screen.display).split())

    def sees(self, *texts, seconds=15):
        deadline = time.monotonic() + seconds
        self.look()
        while not all(text in self.text for text in texts):
            assert time.monotonic() < deadline, f"no {texts} on:\n" + "\n".join(self.screen.display)
            self.look(0.05)

    def answers(self, prompt, line):
        """Wait for an empty prompt, then type."""
        self.sees(f"{prompt} _")
        self.press(f"{line}\r")
        self.look(1)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        termios.tcsetwinsize(self.fd, (rows, columns))

    def hang_up(self):
        os.close(self.fd)
        self.fd = None

    def exit_code(self):
        deadline = time.monotonic() + 15
        while self.process.poll() is None:
            assert time.monotonic() < deadline, "it is still running"
            self.look(0.02) if self.fd else time.sleep(0.02)
        if self.fd:
            self.look()
        return self.process.returncode
