"""A PostgreSQL server of the tests' own, on a Unix socket in a temporary folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg


def _program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    found = debians[-1] if debians else shutil.which(name)
    assert found, f"{name} is missing. Install PostgreSQL."
    return str(found)


class Postgres:
    def __init__(self, is_durable=False):
        self.folder = Path(tempfile.mkdtemp(prefix="pg"))
        self._user = "nobody" if os.geteuid() == 0 else None  # it won't run as root
        self._options = f"-k {self.folder} -h '' -c fsync={'on' if is_durable else 'off'}"
        self._schemas = itertools.count(1)
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=office", "--encoding=UTF8")
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-l", self.folder / "log", "-o", self._options)

    def crash(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)

    def new_url(self):
        """Of an empty schema."""
        url = f"postgresql://office@/postgres?host={self.folder}"
        schema = f"test{next(self._schemas)}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {schema}")
        return f"{url}&options={quote(f'-csearch_path={schema}')}"

    def _run(self, program, *arguments):
        command = [_program(program), *map(str, arguments), "-D", self.folder / "data"]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)
