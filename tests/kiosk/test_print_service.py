"""Commands beside a running kiosk, and real kills."""

import asyncio
import fcntl
import random
import resource
import socket
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest

from config.loader import load_settings
from drivers.simulator.machine import Fault
from kiosk.cli.setup import Setup
from kiosk.errors import NotReady
from kiosk.ledger.sales import Order
from kiosk.selling.messages import socket_address
from tests.support.commands import kiosk, kiosk_process, start_kiosk
from tests.support.rig import codes_on, numbers_on, wait_until


@pytest.mark.processes
def test_orders_from_the_keypad_and_several_commands_queue(open_rig, state_dir, start_console):
    rig = open_rig(baud=115200)
    daemon = start_console()
    assert (state_dir / "ledger.sock").stat().st_mode & 0o777 == 0o600
    commands = [start_kiosk("print", draws, "--count", 8) for draws in (2, 3, 4)]
    wait_until(lambda: rig.numbers)
    print("1\n1\n" * 4, file=daemon.stdin, flush=True)
    assert [len(command.communicate(timeout=30)[0].splitlines()) for command in commands] == [8] * 3
    wait_until(lambda: len(rig.pieces) == 28)
    for ticket, piece in zip(kiosk("tickets", "--json").records, rig.pieces, strict=True):
        assert numbers_on(piece.lines) == [ticket["number"]]
        assert len(piece.lines) == 13 + len(ticket["rows"])


def test_commands_give_the_same_answers_through_the_service(
    rig, monkeypatch, tmp_path, start_console
):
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
    start_console()
    assert answers() == alone
    assert kiosk("run").exit_code == 3
    monkeypatch.setenv("NUM_NUMS", "5")
    done = kiosk("print", 1)
    assert done.exit_code == 2
    assert "NUM_NUMS 6, not 5" in done.err


def test_the_kiosk_follows_a_replugged_printer_and_shrugs_off_nonsense(
    rig, state_dir, start_console
):
    start_console()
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


def test_a_kiosk_killed_in_mid_order_leaves_the_command_uncertain(open_rig, start_console):
    rig = open_rig(baud=9600, mm_per_second=50)
    daemon = start_console()
    with start_kiosk("print", 5) as command:
        wait_until(lambda: rig.lines)
        daemon.kill()
        complaint = command.communicate(timeout=15)[1]
    assert command.returncode == 4
    assert f"Ticket {kiosk('tickets', '--json').record['number']} was issued" in complaint
    assert kiosk("tickets", "--json").record["state"] == "printing"
    kiosk("doctor")
    assert kiosk("tickets", "--json").record["state"] == "unconfirmed"


def test_an_order_that_a_killed_kiosk_never_reached_is_known_not_to_be_issued(
    open_rig, start_console, state_dir
):
    rig = open_rig(baud=9600, mm_per_second=20)
    console = start_console()
    print("1\n5", file=console.stdin, flush=True)
    wait_until(lambda: rig.lines)

    async def order_behind_it():
        with closing(Setup(load_settings())) as setup:
            async with setup.print_service() as service:
                asyncio.get_running_loop().call_later(0.2, console.kill)
                await service.sell(Order(1, setup.policy.terms, "test"))

    with pytest.raises(NotReady, match="No ticket was issued"):
        asyncio.run(order_behind_it())
    assert len(kiosk("tickets", "--json").records) == 1


def test_an_order_sent_twice_is_one_ticket_and_is_paid_for_from_credit(
    rig, start_console, configure
):
    configure("[sales]\nrow_price = 2")
    kiosk("credit", 5)
    start_console()

    async def order_twice():
        with closing(Setup(load_settings())) as setup:
            order = Order(2, setup.policy.terms, "test", on_credit=True)
            async with setup.print_service() as service:
                return [await service.sell(order), await service.sell(order)]

    first, second = asyncio.run(order_twice())
    assert first == second
    assert rig.numbers == [first.ticket.number]
    assert kiosk("credit", 1).out == "Credit is now $8.00 (4 rows).\n"


def test_a_crowd_of_idle_clients_keeps_nobody_out(rig, state_dir, start_console):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 4096)), hard))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        console = start_console()
        at = stack.enter_context(socket_address(state_dir / "ledger.sock"))
        for _ in range(1100):
            stack.enter_context(socket.socket(socket.AF_UNIX)).connect(at)
        assert kiosk_process("print", 1).exit_code == 0
        print("1\n1", file=console.stdin, flush=True)
        wait_until(lambda: len(rig.pieces) == 2)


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
    assert kiosk("restore", "--yes").exit_code == 0
    assert kiosk("tickets", "--json").records == list(tickets.values())
    return f"{len(on_paper):,} on paper, in the ledger {dict(Counter(states))}"


@pytest.mark.processes
def test_a_few_real_kills_lose_and_duplicate_nothing(open_rig):
    kill_while_printing(open_rig(baud=230400), 3)


@pytest.mark.soak
def test_a_thousand_real_kills_lose_and_duplicate_nothing(open_rig):
    print("\n1,000 kills:", kill_while_printing(open_rig(baud=230400), 1000))
