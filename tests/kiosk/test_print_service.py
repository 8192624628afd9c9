"""Commands beside a running kiosk, and real kills."""

import fcntl
import random
import socket
import time
from collections import Counter
from contextlib import contextmanager

import pytest

from drivers.simulator.machine import Fault
from kiosk.selling.remote import socket_address
from tests.support.commands import kiosk, start_kiosk
from tests.support.rig import codes_on, numbers_on, wait_until


@contextmanager
def running_kiosk():
    with start_kiosk("run") as daemon:
        wait_until(lambda: "Printer ready" in daemon.stdout.readline())
        try:
            yield daemon
        finally:
            daemon.kill()


def test_orders_from_the_keypad_and_several_commands_queue(open_rig, state_dir):
    rig = open_rig(baud=115200)
    with running_kiosk() as daemon:
        assert (state_dir / "ledger.sock").stat().st_mode & 0o777 == 0o600
        commands = [start_kiosk("print", draws, "--count", 8) for draws in (2, 3, 4)]
        wait_until(lambda: rig.numbers)
        print("1\n1\n" * 4, file=daemon.stdin, flush=True)
        assert [len(command.communicate(timeout=30)[0].splitlines()) for command in commands] == [
            8
        ] * 3
        wait_until(lambda: len(rig.pieces) == 28)
    for ticket, piece in zip(kiosk("tickets", "--json").records, rig.pieces, strict=True):
        assert numbers_on(piece.lines) == [ticket["number"]]
        assert len(piece.lines) == 13 + len(ticket["rows"])


def test_commands_give_the_same_answers_through_the_service(rig, monkeypatch, tmp_path):
    monkeypatch.setenv("KIOSK_STATE_DIR", str(tmp_path / ("deep" * 30)))

    def answers():
        found = [kiosk("align"), kiosk("print", 9), kiosk("doctor").exit_code]
        rig.cause(Fault.PAPER_OUT)
        found += [kiosk("print", 1), kiosk("align")]
        rig.mend()
        rig.do(rig.printer.run_out_after, 8)
        interrupted = kiosk("print", 1, "--json")
        rig.mend()
        return [*found, interrupted.exit_code, interrupted.record["interruption"]]

    alone = answers()
    with running_kiosk():
        assert answers() == alone
        assert kiosk("run").exit_code == 3
        monkeypatch.setenv("NUM_NUMS", "5")
        done = kiosk("print", 1)
    assert done.exit_code == 2
    assert "NUM_NUMS 6, not 5" in done.err


def test_the_kiosk_follows_a_replugged_printer_and_shrugs_off_nonsense(rig, state_dir):
    with running_kiosk():
        rig.cause(Fault.UNPLUGGED)
        assert kiosk("print", 1).exit_code == 3
        rig.mend()
        for nonsense in (b"\xff\n", b"[]\n", b"x" * 70_000):
            with (
                socket.socket(socket.AF_UNIX) as client,
                socket_address(state_dir / "ledger.sock") as at,
            ):
                client.connect(at)
                client.sendall(nonsense)
        assert kiosk("print", 1, "--json").record["state"] == "printed"


def test_a_kiosk_killed_in_mid_order_leaves_the_command_uncertain(open_rig):
    rig = open_rig(baud=9600, mm_per_second=50)
    with running_kiosk() as daemon, start_kiosk("print", 5) as command:
        wait_until(lambda: rig.lines)
        daemon.kill()
        assert "may have been issued" in command.communicate(timeout=15)[1]
    assert command.returncode == 4
    assert kiosk("tickets", "--json").record["state"] == "printing"
    kiosk("doctor")
    assert kiosk("tickets", "--json").record["state"] == "unconfirmed"


def test_the_wait_for_the_printer_is_bounded(state_dir, monkeypatch):
    kiosk("print", 1)
    monkeypatch.setattr("kiosk.selling.ownership.WAIT_SECONDS", 0.1)
    with open(state_dir / "demo.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert kiosk("print", 1).exit_code == 3


def kill_while_printing(rig, kills):
    chance = random.Random(kills)
    for _ in range(kills):
        before = rig.do(lambda: rig.printer.bytes_received)
        with start_kiosk("print", 3, "--count", 1000) as process:
            wait_until(lambda before=before: rig.printer.bytes_received > before + 100, pause=0.002)
            time.sleep(chance.uniform(0, 0.1))
            process.kill()
    assert kiosk("print", 1).exit_code == 0

    tickets = {ticket["number"]: ticket for ticket in kiosk("tickets", "--json").records}
    on_paper = rig.numbers
    assert set(on_paper) <= set(tickets)
    assert len(on_paper) == len(set(on_paper))
    assert len({(number - 1) // 10 for number in tickets}) == len(tickets)
    whole = {
        n for piece in rig.pieces if codes_on(piece.lines) for n in numbers_on(piece.lines[6:7])
    }
    states = [ticket["state"] for ticket in tickets.values()]
    assert {n for n, ticket in tickets.items() if ticket["state"] == "printed"} <= whole
    assert set(states) <= {"printed", "unconfirmed"}
    assert kiosk("audit").exit_code == 0
    return f"{len(on_paper):,} on paper, in the ledger {dict(Counter(states))}"


def test_a_few_real_kills_lose_and_duplicate_nothing(open_rig):
    kill_while_printing(open_rig(baud=230400), 3)


@pytest.mark.soak
def test_a_thousand_real_kills_lose_and_duplicate_nothing(open_rig):
    print("\n1,000 kills:", kill_while_printing(open_rig(baud=230400), 1000))
