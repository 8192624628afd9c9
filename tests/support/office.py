"""A real office, and real terminals, as processes that speak TLS."""

import os
import signal
import socket
import subprocess
from contextlib import suppress

from tests.support.commands import KIOSK, Done, kiosk
from tests.support.rig import codes_on, wait_until

TERMS = """MAX_VAL = 2
NUM_NUMS = 2
[sales]
row_price = "2.00"
[prizes]
2 = { pot = "100.00" }
"""  # every row wins


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Place:
    """A settings file and its state folder. `prefix` is a command to run everything under."""

    def __init__(self, folder, settings="", prefix=()):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.prefix, self.process = folder, list(prefix), None
        self.settings, self.log = folder / "settings.toml", folder / "stderr"
        self.configure(settings)

    def configure(self, settings):
        self.settings.write_text(f'state_dir = "state"\n{settings}')

    def run(self, *arguments, stdin=""):
        arguments = [*map(str, arguments), "--config", str(self.settings)]
        if not self.prefix:
            return kiosk(*arguments, stdin=stdin)
        command = [*self.prefix, *KIOSK, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=90)
        return Done(done.returncode, done.stdout, done.stderr)

    def does(self, *arguments):
        done = self.run(*arguments)
        assert done.exit_code == 0, done.err
        return done.out

    def launch(self, *arguments, **pipes):
        command = [*self.prefix, *KIOSK, *map(str, arguments), "--config", self.settings]
        return subprocess.Popen(command, text=True, **pipes)

    def stop(self, number=signal.SIGKILL):
        process, self.process = self.process, None
        if process:
            process.send_signal(number)
            process.communicate(timeout=20)
            return process.returncode
        return None


class Office(Place):
    def __init__(self, folder, url=None, terms=TERMS, more="", host="127.0.0.1", prefix=()):
        self.host, self.port = host, free_port()
        self.terms, self.more = terms, more
        super().__init__(folder, prefix=prefix)
        self.use_database(url)

    def use_database(self, url):
        self.url = url
        database = f'database = "{url}"\n' if url else ""
        self.configure(
            f'{self.terms}[office]\nlisten = "{self.host}:{self.port}"\n{database}{self.more}'
        )

    def run(self, *arguments, stdin=""):
        return super().run("office", *arguments, stdin=stdin)

    def start(self, *options):
        with self.log.open("a") as log:
            before = self.log.read_text().count("with its books in")
            self.process = self.launch(
                "office", "serve", "--demo", *options, stdout=log, stderr=log
            )

        def is_serving():
            assert self.process.poll() is None, self.log.read_text()
            return self.log.read_text().count("with its books in") > before

        wait_until(is_serving, 60, pause=0.05)
        return self

    def stop(self, number=signal.SIGKILL):
        """Once its workers have gone too."""
        exit_code = super().stop(number)

        def is_free():
            with suppress(OSError), socket.create_server((self.host, self.port)):
                return True

        if not self.prefix:
            wait_until(is_free)
        return exit_code

    def admit(self, name, **options):
        terminal = Terminal(self.folder.parent / name, **options)
        terminal.does("join", self.does("invite", name))
        return terminal


class Terminal(Place):
    def sells(self, draws=1):
        (code,) = codes_on([self.does("print", draws)])
        return code

    def start(self):
        """`kiosk run`, on pipes. Its screen goes to a file."""
        self.screen = self.folder / "screen"
        with self.log.open("a") as log, self.screen.open("w") as screen:
            self.process = self.launch("run", stdin=subprocess.PIPE, stdout=screen, stderr=log)
        self.shows("Quick pick")
        return self

    def types(self, *answers):
        os.write(self.process.stdin.fileno(), "".join(f"{each}\n" for each in answers).encode())

    def shows(self, words, times=1):
        wait_until(lambda: self.screen.read_text().count(words) >= times, 30, pause=0.05)
