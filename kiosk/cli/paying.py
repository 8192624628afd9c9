"""`kiosk pay`: a prize, or a refund."""

from argparse import Namespace
from contextlib import suppress

from kiosk.cli import output
from kiosk.cli.joining import exchange
from kiosk.cli.prompts import code_from, require_confirmation
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, UsageError
from kiosk.ledger import claims
from kiosk.ledger.cash import refunds
from kiosk.ledger.cash.refunds import RefundClaim
from kiosk.ledger.claims import Claim
from kiosk.ledger.store import Ledger
from kiosk.link import teller
from kiosk.lottery.money import money
from kiosk.wording.cash import refund_claim_lines
from kiosk.wording.tickets import claim_lines


def pay(setup: Setup, arguments: Namespace) -> int:
    numbers = [number for number in (arguments.number, arguments.refund) if number]
    if numbers and (arguments.reason is None or arguments.code or numbers[1:]):
        option = "--refund" if arguments.refund else "--number"
        raise UsageError(f"Give either a code, or both {option} and --reason.")
    ledger = setup.ledgers.for_writing()
    code = "" if numbers else code_from(arguments.code)
    claim = _claim(setup, ledger, code, arguments)
    if isinstance(claim, RefundClaim):
        currency = setup.offer(ledger).terms.currency
        amount, subject = money(claim.refund.cents, currency), f"refund {claim.refund.number}"
        output.note(*refund_claim_lines(claim, currency))
    else:
        verdict = claim.verdict
        amount, subject = verdict.terms.money(claim.cents), f"ticket {verdict.ticket.number}"
        output.note(*claim_lines(claim, ledger.now()))
    require_confirmation(f"Pay {amount}?", arguments.yes)
    if isinstance(claim, RefundClaim):
        refunds.pay(ledger, claim, setup.actor)
    else:
        teller.pay(ledger, setup.office, claim, code, setup.actor)
    output.tell_of_change(f"Paid {amount} for {subject}.")
    if isinstance(claim, Claim) and claim.member:
        with suppress(KioskError):  # the next call tells the office that it was handed over
            exchange(setup, ledger)
    return 0


def _claim(setup: Setup, ledger: Ledger, code: str, arguments: Namespace) -> Claim | RefundClaim:
    if arguments.number:
        return claims.claim_by_number(ledger, arguments.number, arguments.reason)
    if arguments.refund:
        return refunds.claim_by_number(ledger, arguments.refund, arguments.reason)
    return teller.claim(ledger, setup.office, code, arguments.reason, arguments.ticket)
