"""Looking into a ledger's files, and meddling with them, behind the product's back."""

import json
import sqlite3
from contextlib import closing
from hashlib import sha256

TABLES = ("drawings", "tickets", "results", "payments", "accounts", "movements", "terminal")
CASH_TABLES = ("acceptors", "box", "emptyings", "incidents", "refunds")
TABLES += CASH_TABLES


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def tables_of(books):
    return {table: sorted(books.rows(f"SELECT * FROM {table}")) for table in TABLES}


def journal_of(path):
    return [line for (line,) in query(path, "SELECT line FROM events ORDER BY seq")]


def chained(events):
    """Journal lines, by the docs' description alone: what a thorough forger would write."""
    lines, digest = [], ""
    for seq, event in enumerate(events, 1):
        fields = {key: value for key, value in event.items() if key != "digest"} | {"seq": seq}
        opening = json.dumps(fields, separators=(",", ":"), ensure_ascii=False)[:-1]
        digest = sha256((digest + opening).encode()).hexdigest()
        lines.append(f'{opening},"digest":"{digest}"}}')
    return lines


def forge(mirror, change):
    """Let `change` edit a mirror's events, then mend its chain."""
    events = list(map(json.loads, mirror.read_text().splitlines()))
    change(events)
    mirror.write_text("".join(f"{line}\n" for line in chained(events)))


def remove(folder, *patterns):
    for pattern in patterns:
        for path in folder.glob(pattern):
            path.unlink()
