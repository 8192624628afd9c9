"""Commands that put something on paper, or show what would be."""

import json
from argparse import Namespace
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from drivers.printer.sheet import Sheet
from drivers.printer.traits import Traits
from kiosk.cli import output
from kiosk.cli.loop import run_loop, stop_on_signals
from kiosk.cli.progress import progress_through
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, Refused, Uncertain, UsageError
from kiosk.ledger import drawings, tickets
from kiosk.ledger.events import Slip
from kiosk.ledger.requests import new_id
from kiosk.ledger.sales import Order
from kiosk.lottery.numbers import rows_of
from kiosk.selling.print_service import PrintService, Sale
from kiosk.text import whole_number
from kiosk.wording import records

if TYPE_CHECKING:
    from kiosk.selling.seller import Seller


def print_tickets(setup: Setup, arguments: Namespace) -> int:
    order = Order(whole_number(arguments.draws) or 0, setup.policy.terms, setup.actor)
    setup.policy.require_fitting(order)
    setup.ledgers.for_writing()

    def own_seller() -> "Seller":
        seller = setup.seller()
        if setup.paths.key.exists():
            from kiosk.cli.joining import in_touch_if_need_be

            stack.enter_context(in_touch_if_need_be(setup, seller))
        return seller

    async def main() -> None:
        async with setup.print_service(own_seller) as service:
            await _sell_batch(service, order, arguments.count, arguments.json)

    with ExitStack() as stack:
        run_loop(main())
    return 0


async def _sell_batch(service: PrintService, order: Order, count: int, as_json: bool) -> None:
    stop = stop_on_signals()  # a signal lets the ticket under way finish
    issued = 0
    try:
        with progress_through(count) as progress:
            while issued < count:
                if stop.is_set():
                    raise Refused("Stopped.")
                sale = await service.sell(replace(order, id=new_id()))
                issued += 1
                progress.step()
                number = sale.ticket.number
                with output.after_change(f"Ticket {number} was issued."):
                    progress.print(_described(sale, as_json))
                if sale.fault:
                    raise Uncertain(
                        f"Ticket {number} was issued, but may not have come out. "
                        f"Don't order it again. {sale.fault}"
                    )
    except KioskError:
        if count > 1:
            output.note(f"Issued {issued} of {count} tickets.")
        raise


def _described(sale: Sale, as_json: bool) -> str:
    if as_json:
        return json.dumps(records.ticket_record(sale.ticket))
    return "\n".join(sale.paper) or f"Ticket {sale.ticket.number} {sale.ticket.state}"


def print_slip(setup: Setup, slip: Slip, lines: list[str]) -> None:
    """A copy of what a command has just written."""

    async def main() -> None:
        async with setup.print_service() as service:
            output.note(*await service.print_slip(slip, lines, setup.actor))

    run_loop(main())


def align(setup: Setup, arguments: Namespace) -> int:
    async def main() -> list[str]:
        async with setup.print_service() as service:
            return await service.print_slip(Slip.RULER, [], setup.actor)

    setup.ledgers.for_writing()
    paper = run_loop(main())
    with output.after_change("The ruler was printed."):
        output.write_lines(paper or ["Printed the ruler."])
    return 0


def preview(setup: Setup, arguments: Namespace) -> int:
    books, terms = setup.ledgers.view(), setup.policy.terms
    with suppress(tickets.UnknownTicket):
        ticket = tickets.with_number(books, arguments.number)
        terms = drawings.find_drawing(books, ticket.drawing).terms
        setup.ledgers.note_demo()
    rows = rows_of(arguments.number, terms.max_val, terms.num_nums)
    body = setup.layout.body(arguments.number, rows)
    if arguments.png:
        _draw(setup, Sheet(body), arguments.png)
    output.write_lines(body)
    return 0


def _draw(setup: Setup, sheet: Sheet, path: Path) -> None:
    from drivers.simulator.machine import SimulatedPrinter
    from drivers.simulator.model import Model
    from drivers.simulator.picture import picture_of

    printer = SimulatedPrinter(lambda: 0, Model(setup.profile))
    printer.write(setup.encoder().encode(sheet, Traits(has_cutter=True)).data)
    piece = (*printer.paper.cut_off, printer.paper.attached)[0]
    try:
        picture_of(piece, setup.profile.columns).save(path, "PNG")
    except OSError as error:
        raise UsageError(f"Can't write {path}: {error.strerror}.") from error
