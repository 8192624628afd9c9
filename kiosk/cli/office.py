"""The staff's commands: closing, results, payments, and looking after the ledger."""

import sys
from argparse import Namespace
from dataclasses import asdict

from kiosk.cli import output
from kiosk.cli.loop import run_loop
from kiosk.cli.progress import progress_through
from kiosk.cli.prompts import ask_unseen, code_from, require_confirmation
from kiosk.cli.setup import Setup
from kiosk.errors import NotReady, Refused, UsageError
from kiosk.ledger import audit as auditing
from kiosk.ledger import drawings, results, sales, staff, tickets
from kiosk.ledger.backup import back_up
from kiosk.text import counted, inert, spaced
from kiosk.wording import closing_lines, payment_lines


def void(setup: Setup, arguments: Namespace) -> int:
    sales.void(setup.ledger(), arguments.number, arguments.reason, setup.actor)
    print(f"Ticket {arguments.number} is void.")
    return 0


def close(setup: Setup, arguments: Namespace) -> int:
    def close_and_show() -> list[str]:
        closing = drawings.close_drawing(setup.ledger(), setup.actor)
        if arguments.json:
            output.write_json([asdict(closing)])
        else:
            output.write_lines(closing_lines(closing))
        return closing_lines(closing)

    async def with_slip() -> None:
        async with setup.counter() as counter:
            # Asked first, because a drawing closes only once, and so does its slip.
            if not (inspection := await counter.inspect_printer()).ready:
                raise NotReady(f"The drawing is still open. {inspection.words}")
            output.note(*await counter.print_slip(close_and_show(), setup.actor))

    if arguments.print:
        run_loop(with_slip())
    else:
        close_and_show()
    return 0


def result(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledger()
    typed = " ".join(arguments.numbers)
    proposal = results.propose_result(ledger, arguments.drawing, typed, arguments.reason)
    drawing, numbers = proposal.drawing, spaced(proposal.numbers)
    if proposal.replaces:
        output.note(f"This corrects the result {spaced(proposal.replaces.numbers)}.")
    require_confirmation(f"Record {numbers} for drawing {drawing.id}?", arguments.yes)
    results.record_result(ledger, proposal, setup.actor)
    print(f"Drawing {drawing.id}: {numbers}")
    standing, money = results.standing_result(ledger, drawing), drawing.terms.money
    for ticket in tickets.paid_tickets(ledger, drawing.id):
        now_won = money(results.judge(ticket, drawing.terms, standing).prize or 0)
        paid = money(ticket.paid or 0)
        print(f"Already paid: ticket {ticket.number}, {paid}; it now wins {now_won}")
    return 0


def pay(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledger()
    verdict = results.check(ledger, code_from(arguments.code))
    amount = verdict.terms.money(results.require_payable(verdict))
    output.note(*payment_lines(verdict))
    require_confirmation(f"Pay {amount}?", arguments.yes)
    results.pay(ledger, verdict, setup.actor)
    print(f"Paid {amount} for ticket {verdict.ticket.number}.")
    return 0


def audit(setup: Setup, arguments: Namespace) -> int:
    ledger, findings = setup.ledger(), 0
    with ledger.reading():
        total = auditing.ticket_count(ledger)
        with progress_through(total) as progress:
            for remark in auditing.audit(ledger, progress.step):
                findings += remark.is_finding
                progress.print("FINDING: " * remark.is_finding + inert(remark.text))
    print(f"{counted(total, 'ticket')} checked: {counted(findings, 'finding')}.")
    return Refused.exit_code if findings else 0


def backup(setup: Setup, arguments: Namespace) -> int:
    back_up(setup.ledger(), arguments.file)
    print(f"Copied the ledger to {inert(str(arguments.file))}.")
    return 0


def credit(setup: Setup, arguments: Namespace) -> int:
    if not arguments.rows:
        raise UsageError("ROWS can't be 0.")
    balance = staff.change_credit(setup.ledger(create=True), arguments.rows, setup.actor)
    print(f"Credit is now {counted(balance, 'row')}.")
    if not setup.policy.needs_credit:
        output.note("The keypad sells without credit until sales.require_credit is true.")
    return 0


def pin(setup: Setup, arguments: Namespace) -> int:
    new_pin = ask_unseen("New PIN (4 to 12 digits): ")
    if sys.stdin.isatty() and ask_unseen("Again: ") != new_pin:
        raise UsageError("The two PINs differ. Nothing was changed.")
    staff.set_pin(setup.ledger(create=True), new_pin, setup.actor)
    print("The PIN is set. Staff press 9 at the menu.")
    return 0


def pause_or_resume(setup: Setup, arguments: Namespace) -> int:
    pause = arguments.command == "pause"
    staff.set_paused(setup.ledger(create=True), pause, setup.actor)
    print("Sales are paused." if pause else "Sales are no longer paused.")
    return 0
