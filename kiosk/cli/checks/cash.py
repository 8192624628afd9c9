"""The coin acceptor and the note validator, and what the books say of their box."""

from kiosk.cli.checks import Amiss
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import LedgerFault, Refused
from kiosk.ledger.cash.box import cash_box
from kiosk.lottery.money import decimal
from kiosk.selling.ownership import printer_or_owner
from kiosk.selling.print_service import CashInspection
from kiosk.text import counted


def check_devices(setup: Setup) -> str:
    async def inspect() -> CashInspection | None:
        from kiosk.selling.cash_survey import survey_port

        async with printer_or_owner(setup.ledgers.connection()) as kiosk:
            if kiosk:
                return await kiosk.inspect_cash()
            return await survey_port(setup.cash_port()[0], setup.cash_country)

    if not (inspection := run_loop(inspect())):
        raise Amiss("The running kiosk takes no cash. Restart it, to read the settings.")
    if inspection.trouble:
        raise Refused(f"{inspection.trouble} {inspection.found}".rstrip())
    if not setup.settings.printer.status:
        raise Amiss(
            f"{inspection.found} But with printer.status = false, money is taken even when there "
            "is no paper. Use a printer that can answer."
        )
    return inspection.found


def check_box(setup: Setup) -> str:
    try:
        box = cash_box(setup.ledgers.view())
    except LedgerFault:
        raise Amiss("Not known, until the ledger is mended.") from None
    if box.incidents or box.without_slip:
        raise Amiss(
            f"{counted(len(box.incidents), 'incident')} since it was last emptied, and "
            f"{counted(len(box.without_slip), 'refund')} with no slip. See `kiosk cash`."
        )
    return f"It should hold {decimal(box.total)}."
