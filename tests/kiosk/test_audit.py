"""Whatever is done to the books behind the kiosk's back, the audit names it."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from hashlib import sha256

import pytest

from drivers.clock import SystemClock
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.readings import record_reading
from kiosk.ledger.events import AcceptorState, CashIncident, Incident
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.lottery.numbers import rows_of
from tests.support.books import (
    CASH_TABLES,
    TABLES,
    chained,
    forge,
    journal_of,
    query,
    remove,
    run_sql,
)
from tests.support.commands import kiosk
from tests.support.rig import codes_on, numbers_on

FORGED = 30000000011
UNGUARDED = """DROP TRIGGER events_are_never_changed; DROP TRIGGER events_are_never_removed;"""


class Books:
    """Two drawings with results. Ticket 1 won the first and was paid, and ticket 3 is void."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "demo.db"
        paper = kiosk("print", 1, "--count", 4).out
        self.numbers, self.codes = [0, *numbers_on([paper])], [0, *codes_on([paper])]
        kiosk("void", self.numbers[3], "--reason", "Torn")
        kiosk("credit", 5)
        kiosk("pin", stdin="2468")
        for drawing, winner in ((1, 1), (2, 2)):
            kiosk("close")
            kiosk("result", drawing, *rows_of(self.numbers[winner], 53, 6)[0], "--yes")
            if drawing == 1:
                kiosk("pay", self.codes[1], "--yes")
                kiosk("print", 1)

    def take_cash(self):
        """The box is emptied, and then has a coin, an incident and a refund."""
        fraud = CashIncident(medium="coins", incident=Incident.FRAUD, detail=17)
        with closing(SqliteLedger(LedgerPaths(self.path), SystemClock(False))) as ledger:
            for count in ("01", "02"):
                kiosk("cash", "--counted", 2)
                state = AcceptorState(
                    reading=count, medium="coins", serial=1, boot="1", buffer=count
                )
                record_reading(ledger, state, [200], [fraud])
            refunds.issue(ledger, None, "test")

    def assert_finds(self, finding):
        done = kiosk("audit")
        findings = [line for line in done.out.splitlines() if line.startswith("FINDING")]
        assert done.exit_code == 1
        assert finding.format(*self.numbers, forged=FORGED) in "\n".join(findings)


@pytest.fixture
def books(state_dir, configure):
    configure('[sales]\nrow_price = 1\n[prizes]\n6 = "10"')
    return Books(state_dir)


def test_honest_books_pass_and_their_money_adds_up(books):
    done = kiosk("audit")
    assert done.exit_code == 0
    assert "taken 10.00 = spent 4.00 + credit 5.00 + handed back 1.00. Prizes 10.00." in done.out


@pytest.mark.parametrize(
    ("tampering", "finding"),
    [
        ("UPDATE tickets SET rows = '[[1,2]]' WHERE number = {2}", "{2} differs from the journal"),
        ("UPDATE tickets SET code_hash = x'00' WHERE number = {2}", "in: code_hash"),
        ("UPDATE tickets SET number = {forged} WHERE number = {2}", "{2} differs"),
        ("UPDATE tickets SET id = 99, number = {forged} WHERE number = {2}", "{forged} was added"),
        ("DELETE FROM tickets WHERE number = {2}", "{2} is in the journal, but gone"),
        ("UPDATE tickets SET void_reason = NULL", "{3} differs from the journal in: void_reason"),
        ("UPDATE tickets SET paid = NULL", "{1} differs from the journal in: paid"),
        ("UPDATE drawings SET terms = replace(terms, '1000', '9000')", "Drawing 1 differs"),
        ("UPDATE drawings SET terms = '[]'", "in: terms"),
        ("UPDATE drawings SET seal = NULL, closed_at = NULL WHERE id = 2", "in: closed_at, seal"),
        ("DELETE FROM drawings WHERE id = 2", "Drawing 2 is in the journal, but gone"),
        ("UPDATE results SET tally = '[0,0,0,0,0,0,9]'", "Result 1 of drawing 1 differs"),
        (
            "INSERT INTO payments VALUES (99, 'aa', {2}, 2, 1, 1000, 0, NULL, NULL, 0)",
            "ticket {2} was added",
        ),
        ("UPDATE accounts SET cents = 99900 WHERE name = 'credit'", "account credit differs"),
        ("UPDATE terminal SET credit_rows = 99", "in: credit_rows"),
        ("UPDATE terminal SET pin_hash = 'mine'", "in: pin_hash"),
        ("DROP TABLE payments", "structure was altered: payments"),
        (UNGUARDED, "structure was altered: events_are_never"),
        (
            UNGUARDED + """UPDATE events SET line = replace(line, '"salt":"', '"salt":"00')""",
            "chain breaks at event 1",
        ),
        (
            UNGUARDED + """UPDATE events SET line = replace(line, '"cents":500', '"cents":900')""",
            "(credit, ",
        ),
        (UNGUARDED + "UPDATE events SET line = 'junk' WHERE seq = 4", "Event 4 of the journal"),
        (UNGUARDED + "DELETE FROM events WHERE seq = 3", "chain breaks at event 4"),
        (
            UNGUARDED + "DELETE FROM events WHERE seq = (SELECT max(seq) FROM events);"
            "DELETE FROM results WHERE drawing = 2",
            "lacks records that its mirror has",
        ),
    ],
    ids=lambda text: text[-40:],
)
def test_tampering_by_sql_is_found_and_named(books, tampering, finding):
    run_sql(books.path, tampering.format(*books.numbers, forged=FORGED))
    books.assert_finds(finding)


@pytest.mark.parametrize(
    "sql",
    ["UPDATE events SET line = ''", "DELETE FROM events", "REPLACE INTO events VALUES (1, '')"],
)
def test_the_database_itself_refuses_to_change_an_event(books, sql):
    with pytest.raises(sqlite3.IntegrityError, match="an event is"):
        run_sql(books.path, sql)


def nth(events, kind, index=0):
    return [event for event in events if event["body"]["kind"] == kind][index]


def edit(kind, index=0, **changes):
    return lambda events: nth(events, kind, index)["body"].update(changes)


def pay_ticket_2_under(drawing):
    def change(events):
        paid, number = nth(events, "paid"), nth(events, "ticket", 1)["body"]["number"]
        changes = {"payment": "aa", "number": number, "drawing": drawing}
        events.append(paid | {"body": paid["body"] | changes})

    return change


def sell_after_the_close(events):
    ticket = nth(events, "ticket")
    changes = {"number": FORGED, "order": "aa", "code_hash": "aa"}
    events.append(ticket | {"body": ticket["body"] | changes})


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (edit("ticket", 1, rows="[[1,2,3,4,5,6]]"), "{2} has rows that don't come from its number"),
        (edit("ticket", 1, code_hash="aa"), "Drawing 1: its tickets don't give its seal"),
        (edit("ticket", 1, cents=0), "{2} was not sold at its drawing's price"),
        (edit("void", cents=900), "was spent, on tickets worth 4.00"),
        (edit("credit", cents=-100), "More credit was spent"),
        (edit("result", tally=[0, 0, 0, 0, 0, 0, 9]), "count of winning rows"),
        (edit("result", tally=[1]), "Drawing 1 has a ticket or result that can't be read"),
        (edit("paid", cents=2000), "{1} was paid 20.00, which it had not won"),
        (edit("paid", by_number=True, reason="Lost it"), "on its number, though it had printed"),
        (pay_ticket_2_under(1), "{2} was paid 10.00, which it had not won"),
        (pay_ticket_2_under(2), "{2} was paid 10.00 under a result that is not its own drawing's"),
        (sell_after_the_close, "{forged} was sold while its drawing was not open"),
        (lambda events: events.append(nth(events, "void")), "the voids in its seal are not"),
        (lambda events: events.remove(nth(events, "closed")), "Drawing 1 has lost its seal"),
    ],
)
def test_a_forgery_with_a_whole_chain_still_breaks_a_rule(books, change, finding):
    forge(books.folder / "demo.jsonl", change)
    remove(books.folder, "demo.db*")
    assert kiosk("restore", "--yes").exit_code == 0
    books.assert_finds(finding)


@pytest.mark.parametrize(("pattern", "replacement"), [("Torn", "Worn"), ("Torn.*", "")])
def test_an_edited_mirror_is_found_and_a_restore_mends_it(books, pattern, replacement):
    mirror = books.folder / "demo.jsonl"
    mirror.write_text(mirror.read_text()[:-50])  # as a killed writer leaves it
    assert kiosk("audit").exit_code == 0
    mirror.write_text(re.sub(pattern, replacement, mirror.read_text()))
    books.assert_finds("demo.jsonl differs from the journal at event 11")
    assert [kiosk("restore", "--yes").exit_code, kiosk("audit").exit_code] == [0, 0]
    assert "Torn" in mirror.read_text()


@pytest.mark.parametrize("rows", ["[[1,2,3,4,5,6]]", "nonsense"])
def test_a_ticket_edited_into_a_winner_is_not_paid(books, rows):
    kiosk("result", 1, "1 2 3 4 5 6", "--yes", "--reason", "Misheard")
    run_sql(books.path, f"UPDATE tickets SET rows = '{rows}'")
    done = kiosk("pay", books.codes[2], "--yes")
    assert (done.exit_code, "record" in done.err) == (1, True)


@pytest.mark.parametrize(
    ("kind", "change", "finding"),
    [
        ("emptied", {"expected": 100}, "The box should hold 3.00, but its pieces make 2.00"),
        ("refund_settled", {"cents": 100}, "3.00 is owed, on refunds worth 0.00"),
    ],
)
def test_forged_cash_records_do_not_add_up(books, kind, change, finding):
    def edit(events):
        next(event for event in events if event["body"]["kind"] == kind)["body"] |= change

    books.take_cash()
    kiosk("pay", "--refund", 1, "--reason", "x", "--yes")
    assert kiosk("audit").exit_code == 0
    forge(books.folder / "demo.jsonl", edit)
    remove(books.folder, "demo.db*")
    kiosk("restore", "--yes")
    books.assert_finds(finding)


def test_a_full_temporary_folder_is_named_and_is_no_finding(books, monkeypatch):
    def connect(name, *arguments, real=sqlite3.connect, **options):
        database = real(name, *arguments, **options)
        if not name:
            database.execute("PRAGMA max_page_count = 3")  # SQLite's own "disk full"
        return database

    monkeypatch.setattr("sqlite3.connect", connect)
    done = kiosk("audit")
    assert (done.exit_code, done.out) == (1, "")
    assert "temporary folder can't grow" in done.err


def test_nothing_is_sold_under_an_edited_salt(books):
    edited = """UPDATE events SET line = replace(line, '"salt":"', '"salt":"00')"""
    run_sql(books.path, UNGUARDED + edited)
    done = kiosk("print", 1)
    assert (done.exit_code, "first event was altered" in done.err) == (1, True)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("most", [1, pytest.param(3, marks=pytest.mark.soak)])
def test_no_stored_value_gives_a_traceback_or_escapes_the_audit(books, table, most, tmp_path):
    """In this process, so that a traceback fails the test."""
    junk = {"TEXT": ["''", "'[[[]]]'", "'[9]'"], "INTEGER": ["-7", str(2**63 - 1)], "BLOB": ["x''"]}
    commands = ["tickets", "report", "winners 1", "seal 1", f"pay {books.codes[1]} --yes"]
    commands += ["credit 1", "print 1", "close", "results", "report --from 2027-01-01"]
    if table in CASH_TABLES:
        books.take_cash()
        commands = ["cash", "cash --json", "pay --refund 1 --reason x --yes", commands[-1]]
        commands.append("cash --counted 1")
    shutil.copytree(books.folder, tmp_path / "clean")
    tried = 0
    for place, column, kind, *_ in query(books.path, f"PRAGMA table_info({table})"):
        values = dict.fromkeys(junk[kind][(place + n) % len(junk[kind])] for n in range(most))
        for value in values if (table, column) != ("terminal", "id") else ():
            shutil.copytree(tmp_path / "clean", books.folder, dirs_exist_ok=True)
            first = f"(SELECT min(rowid) FROM {table})"
            run_sql(books.path, f"UPDATE {table} SET {column} = {value} WHERE rowid = {first}")
            assert kiosk("audit").exit_code == 1, (column, value)
            for command in commands if most > 1 else commands[place % 3 :: 3]:
                assert kiosk(*command.split()).exit_code in (0, 1, 2), (column, value, command)
            tried += 1
    assert tried
    assert "Traceback" not in (books.folder / "demo.log").read_text()


def test_the_seal_and_the_journal_are_what_the_docs_say(books):
    [(terms,)] = query(books.path, "SELECT terms FROM drawings WHERE id = 1")
    sold = query(
        books.path,
        "SELECT number, rows, lower(hex(code_hash)) FROM tickets WHERE drawing = 1 ORDER BY seq",
    )
    entries = [f"lottery-kiosk seal 1 drawing 1 {terms}"]
    entries += ["ticket {} {} {}".format(*ticket) for ticket in sold] + [f"void {sold[2][0]}"]
    digest = b""
    for entry in entries:
        digest = sha256(digest + entry.encode()).digest()
    assert kiosk("seal", 1, "--json").record["seal"] == f"v1:{digest.hex()}"

    mirrored = (books.folder / "demo.jsonl").read_text().splitlines()
    assert mirrored == journal_of(books.path) == chained(map(json.loads, mirrored))
