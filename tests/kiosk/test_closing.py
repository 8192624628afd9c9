"""A close beside prints that are under way, interrupted or killed."""

import pytest

from drivers.simulator.machine import Fault
from tests.support.commands import kiosk, start_kiosk
from tests.support.rig import wait_until
from tests.support.terminal import Terminal

CERTAIN_WIN = 'MAX_VAL = 1\nNUM_NUMS = 1\n[prizes]\n1 = { pot = "10" }'


def interrupted_ticket(rig):
    rig.do(rig.printer.run_out_after, 8)
    number = kiosk("print", 1, "--json").record["number"]
    rig.cause(Fault.POWER_OFF)
    rig.mend()
    return number


def test_a_close_waits_for_the_ticket_under_way_even_in_a_batch(open_rig):
    rig = open_rig(baud=9600, mm_per_second=200)
    with start_kiosk("print", 1, "--count", 4) as batch:
        wait_until(lambda: rig.lines)
        closed = kiosk("close", "--json")
        assert kiosk("report", 1, "--json").record["printed"] == closed.record["tickets"] < 4
        batch.communicate(timeout=15)
    assert (closed.err, batch.returncode) == ("", 0)


@pytest.mark.parametrize("command", ["void", "close"])
def test_a_killed_print_is_settled_by_whatever_meets_it(open_rig, command):
    rig = open_rig(baud=9600, mm_per_second=50)
    with start_kiosk("print", 5) as process:
        wait_until(lambda: rig.lines)
        process.kill()
    number = kiosk("tickets", "--json").record["number"]
    done = kiosk(command, *([number, "--reason", "Torn"] if command == "void" else []))
    ticket = kiosk("tickets", "--json").record
    assert (done.exit_code, ticket["state"]) == (0, "void" if command == "void" else "unconfirmed")
    assert ticket["interruption"] == "The kiosk stopped while printing"


def test_a_person_is_asked_about_unconfirmed_tickets_while_they_can_still_be_voided(rig):
    first = interrupted_ticket(rig)
    with Terminal("close") as terminal:
        terminal.sees(str(first), "out of paper", "[y/N]")
        second = interrupted_ticket(rig)
        terminal.press("y\r")
        terminal.sees(str(second), "2 tickets may not have come out")
        terminal.press("n\r")
        assert terminal.exit_code() == 1
    assert kiosk("void", first, "--reason", "Torn").exit_code == 0


def test_a_winner_with_no_code_is_listed_flagged_and_paid_on_its_number(rig, configure):
    configure(CERTAIN_WIN)
    whole, stub = kiosk("print", 1, "--json").record["number"], interrupted_ticket(rig)
    closed = kiosk("close")
    assert (closed.exit_code, str(stub) in closed.err, str(whole) in closed.err) == (0, True, False)
    kiosk("result", 1, 1, "--yes")
    assert ["unconfirmed" in line for line in kiosk("winners", 1).out.splitlines()] == [0, 0, 1]

    assert kiosk("pay", "--number", stub, "--yes").exit_code == 2
    assert "only on its code" in kiosk("pay", "--number", whole, "--reason", "Lost", "--yes").err
    paid = [kiosk("pay", "--number", stub, "--reason", "Has the stub", "--yes") for _ in range(2)]
    assert (paid[0].out, "already paid" in paid[1].err) == (f"Paid $5.00 for ticket {stub}.\n", 1)
    audit = kiosk("audit")
    assert (audit.exit_code, "on its number: Has the stub" in audit.out) == (0, True)


def test_a_close_with_a_slip_is_refused_while_the_forms_need_lining_up(rig, configure):
    configure("[ticket]\nform_lines = 24")
    interrupted_ticket(rig)
    done = kiosk("close", "--print")
    assert (done.exit_code, "forms need lining up" in done.err) == (3, True)
    assert "still open" in kiosk("seal", 1).err


def test_a_seal_whose_slip_fails_is_printed_later(rig):
    kiosk("print", 1)
    rig.do(rig.printer.run_out_after, 2)
    closed = kiosk("close", "--print", "--json")
    assert (closed.exit_code, "`kiosk seal 1 --print`" in closed.err) == (4, True)
    assert kiosk("seal", 1, "--print").exit_code == 3
    rig.mend()
    assert kiosk("seal", 1, "--print", "--json").record == closed.record
    assert closed.record["seal"] in "".join(rig.pieces[-1].lines)
