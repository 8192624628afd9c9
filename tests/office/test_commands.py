"""The office and its terminals as people run them: real commands, a real server, real TLS."""

import shutil
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import ExitStack, suppress

import pytest

from kiosk.link import https, messages
from kiosk.link.keys import Key
from kiosk.link.messages import LARGEST_BODY
from kiosk.office import limits
from tests.support.books import remove
from tests.support.commands import kiosk
from tests.support.office import Office, Terminal
from tests.support.rig import codes_on, wait_until


def test_a_drawing_from_invitation_to_payment(office, tmp_path):
    assert "No terminal has joined" in office.does("terminals")
    token = office.does("invite", "bar")
    assert token.count("\n") == 1
    bar, shop = Terminal(tmp_path / "bar"), office.admit("shop")
    assert bar.run("join", stdin=token).out.startswith("Joined https://127.0.0.1:")
    assert "has been used" in Terminal(tmp_path / "thief").run("join", token).err
    paper = bar.does("print", 1)
    assert "Terminal bar\n" in paper
    assert "Price $2.00\nRefunded if late for the close\n" in paper
    codes = [*codes_on([paper]), shop.sells()]
    assert "not received yet" in bar.run("check", codes[1]).err
    for command in (["close"], ["result", 1, 1, 2, "--yes"]):
        assert "only the office" in bar.run(*command).err

    waiting = office.run("close", "--wait", 0)
    assert waiting.exit_code == 1
    assert "Don't draw until" in waiting.err
    assert "is waiting for bar, last heard at" in waiting.err
    assert "waiting for bar" in office.run("result", 1, 1, 2, "--yes").err
    bar.does("sync"), shop.does("sync")
    sealed = office.run("close", "--json").record
    assert [part["terminal"] for part in sealed["parts"]] == ["bar", "shop"]
    office.does("result", 1, 1, 2, "--yes")

    assert bar.run("check", codes[1], "--json").record["prize"] == "50.00"
    assert bar.does("pay", codes[1], "--yes").startswith("Paid $50.00")
    for place in (bar, shop, office):
        assert "already paid $50.00" in place.run("pay", codes[1], "--yes").err
    office.does("pay", codes[0], "--yes")
    assert sealed["seal"] in bar.does("seal", 1)
    assert "Match 2: 2 x $50.00" in bar.does("results")
    assert "This terminal's part alone" in bar.does("report", 1)
    assert office.run("report", 1, "--json").record["prizes_paid"] == "100.00"
    assert len(office.run("winners", 1, "--json").records) == 2
    assert [t["paid_out"] for t in office.run("terminals", "--json").records] == ["50.00", "0.00"]
    for place in (bar, shop, office):
        assert "0 findings" in place.does("audit")
        assert "FAIL" not in place.does("doctor")

    assert office.stop(signal.SIGTERM) == 0
    assert "FAIL server" in office.run("doctor").out
    assert "warn office" in bar.run("doctor").out
    log = office.log.read_text()
    for words in ("Terminal bar joined", f"seal {sealed['seal']}", "paid $50.00 by terminal bar"):
        assert words in log
    logs = log + "".join(path.read_text() for path in tmp_path.rglob("*.log"))
    secrets = [Key.load(place.folder / "state" / "demo.key").secret for place in (bar, shop)]
    secrets += [*codes, token.strip(), Key.from_token(token).secret]
    assert not any(secret in logs for secret in secrets)


@pytest.mark.processes
def test_a_running_kiosk_syncs_by_itself_and_its_keypad_checks_and_pays(office, places):
    bar, shop = (
        office.admit("bar", settings="[sales]\nrequire_credit = false"),
        office.admit("shop"),
    )
    bar.run("pin", stdin="1234\n")
    places.append(bar.start())
    bar.shows("Jackpot $100.00")
    bar.types(1, 1)
    wait_until(lambda: office.run("tickets", "--json").records, pause=0.1)
    code = shop.sells()
    office.run("close", "--wait", 0)
    shop.does("sync")
    office.does("close", 1)
    office.does("result", 1, 1, 2, "--yes")
    bar.types(5, code)
    bar.shows("YOU WIN $50.00")
    bar.types(9, 1234, 11, 4, code, 1)
    for words in ("Office in touch", "only the office closes", "Hand over $50.00"):
        bar.shows(words)

    office.process.send_signal(signal.SIGTERM)
    bar.types(1, 1)
    bar.shows("Drawing 2  Terminal bar")
    office.stop()
    bar.sells()
    office.start()
    wait_until(lambda: len(office.run("tickets", "--json").records) == 4, pause=0.1)
    office.does("revoke", "bar", "--reason", "Stolen")
    wait_until(lambda: "shut this terminal out" in bar.run("print", 1).err, pause=0.3)


def test_a_terminal_gets_its_records_back_and_a_dead_ones_are_carried_in(office, tmp_path):
    bar = office.admit("bar")
    state = bar.folder / "state"
    bar.does("backup", tmp_path / "old.db")
    bar.sells(), bar.does("sync")
    for named in ([tmp_path / "old.db"], []):
        remove(state, "demo.db*", "demo.jsonl")
        assert "the ledger has 1 ticket" in bar.does("restore", *named, "--yes")
    code = bar.sells()
    assert "Took in 2 new records of bar's" in office.does("import", state / "demo.jsonl")
    assert "can't be read" in office.run("import", tmp_path).err
    assert "no terminal's mirror" in office.run("import", bar.settings).err
    late = bar.sells()
    assert "Without the rest of bar: Flood" in office.does(
        "close", "--without", "BAR", "--reason", "Flood"
    )
    bar.does("sync")
    assert "is refunded: $2.00" in bar.does("check", late)
    assert "Paid $2.00" in bar.does("pay", late, "--yes")
    assert [t["state"] for t in office.run("tickets", "--json").records] == ["printed"] * 2 + [
        "late"
    ]
    assert office.run("check", code).exit_code == 0
    assert sorted(office.run("terminals", "--json").record["alerts"]) == ["late", "restored"]
    assert "too late to count" in office.does("terminals")
    office.does("terminals", "--clear", "bar")
    assert office.run("terminals", "--json").record["alerts"] == []


@pytest.mark.processes
def test_an_office_comes_back_from_a_backup_and_its_witnessed_seal(office, tmp_path, new_database):
    bar = office.admit("bar")
    office.does("backup", tmp_path / "backup.db")
    code = bar.sells()
    office.run("close", "--wait", 0)
    bar.does("sync")
    (tmp_path / "seal.json").write_text("\ufeff" + office.does("seal", 1, "--json"))
    office.stop()
    key = shutil.move(office.folder / "state" / "office.key", tmp_path)
    shutil.rmtree(office.folder / "state")
    office.use_database(new_database())

    assert "Revoke again" in office.does("restore", tmp_path / "backup.db", "--yes")
    assert "key that the terminals know" in office.run("invite", "shop").err
    shutil.copy(key, office.folder / "state")
    office.start()
    bar.does("sync")
    assert "`kiosk office resume --drawing N`" in office.run("resume").err
    assert "Drawing 1 may have been drawn" in office.does("resume", "--drawing", 2)
    assert office.run("close", "--seal", "v2:12").exit_code == 2
    assert "doesn't give that seal" in office.run("close", "--seal", "0" * 64).err
    office.does("close", "--seal", tmp_path / "seal.json")
    office.does("result", 1, 1, 2, "--yes")
    assert "were lost" in bar.run("pay", code, "--yes").err
    assert "0 findings" in office.does("audit")


def connection_to(office, sent=b""):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    connection = context.wrap_socket(socket.create_connection((office.host, office.port), 10))
    connection.sendall(sent)
    return connection


def head(secret, length):
    return (
        f"POST /api/sync HTTP/1.1\r\nHost: x\r\nKiosk-Protocol: 1\r\n"
        f"Authorization: Bearer {secret}\r\nContent-Length: {length}\r\n\r\n"
    ).encode()


def test_bad_requests_get_a_quick_refusal_and_hold_up_nobody(office, monkeypatch, tmp_path):
    bar, stolen = office.admit("bar"), office.admit("stolen")
    key = Key.load(stolen.folder / "state" / "demo.key")
    for sent, status in (
        (head("0" * 32, 100), b"401"),
        (head(key.secret, LARGEST_BODY + 1), b"413"),
        (head(key.secret, 1) + b"{", b"400"),
        (b"GET /api/sync HTTP/1.1\r\nHost: x\r\n\r\n", b"404"),
        (b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n", b"200"),
    ):
        with connection_to(office, sent) as connection:
            assert connection.recv(999).split()[1] == status

    with ExitStack() as stack:
        for _ in range(20):
            stack.enter_context(socket.create_connection((office.host, office.port)))
            stack.enter_context(connection_to(office, b"POST /api/sync HT"))
            stack.enter_context(connection_to(office, head(key.secret, 100) + b"{"))
        bar.sells(), bar.does("sync")

    for protocol, older in ((2, "the office"), (0, "this terminal")):
        with monkeypatch.context() as patch:
            patch.setattr(https, "PROTOCOL", protocol)
            assert f"Upgrade {older}" in bar.run("sync").err

    token = Key.from_token(office.does("invite", "shop"))
    shop = Terminal(tmp_path / "shop")
    wrong = token.model_copy(update={"fingerprint": "0" * 64})
    assert "wrong certificate, so nothing was sent" in shop.run("join", wrong.as_token()).err
    shop.configure('seed_source = "clock"')
    assert shop.run("join", token.as_token()).exit_code == 2
    shop.configure("")
    shop.does("join", token.as_token())
    assert "Can't listen on" in office.run("serve", "--demo").err


def test_each_terminal_has_its_own_limit_of_requests():
    now = 0
    limit = limits.Limits(lambda: now)

    def is_admitted(caller):
        with suppress(messages.Busy), limit.admitting(caller):
            return True
        return False

    assert sum(is_admitted("a") for _ in range(1000)) == pytest.approx(limits.BURST, abs=1)
    assert is_admitted("b")
    now = 1
    assert sum(is_admitted("a") for _ in range(1000)) == pytest.approx(50, abs=1)


@pytest.mark.ledger_file
@pytest.mark.processes
def test_with_no_offline_hours_a_command_calls_before_it_sells(tmp_path, places):
    office = Office(tmp_path / "office", more="offline_hours = 0")
    places.append(office.start())
    bar = office.admit("bar")
    bar.sells()
    office.stop()
    refused = bar.run("print", 1)
    assert (refused.exit_code, "only while it is in touch" in refused.err) == (1, True)


@pytest.mark.processes
def test_the_demo_has_a_past_and_a_terminal_that_sells(tmp_path, places):
    places.append(office := Office(tmp_path / "office").start("--simulate", 1))
    wait_until(lambda: "DEMO: bar sold" in office.log.read_text(), 40, pause=0.2)
    assert len(office.run("tickets", "--json").records) > 100
    assert "0 findings" in office.does("audit")


def test_a_kiosk_loads_nothing_of_the_office():
    script = "from kiosk.cli.main import main; import sys; main(['run']); print(list(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", script], input="1\n1\n", capture_output=True, text=True
    )
    assert "Ticket number" in done.stdout
    for name in ("kiosk.office", "granian", "psycopg", "cryptography", "kiosk.link.https"):
        assert f"'{name}'" not in done.stdout


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('listen = "8443"', "is no address and port"),
        ('listen = "[::1]:70000"', "is no address and port"),
        ('url = "http://office"', "is no https:// address"),
        ("offline_hours = -1", "from 0 to 8760"),
        ('database = "mysql://me:hunter2@host/db"', "is no database for an office"),
        ('database = "ledger.db"', "is no database for an office"),
        ('database = "postgresql://me:hunter2@[host/db"', "not a URL that PostgreSQL can read"),
        (
            'database = "postgresql://me:hunter2@/db?host=/nowhere"',
            "Check that PostgreSQL is running",
        ),
        ('listen = "0.0.0.0:8443"', "Set office.url"),
    ],
)
def test_bad_office_settings_name_the_cause_and_never_a_password(configure, line, words):
    configure(f"[office]\n{line}")
    done = kiosk("office", "invite", "bar")
    assert (done.exit_code > 0, words in done.err, "hunter2" in done.err) == (True, True, False)
