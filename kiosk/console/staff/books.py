"""Reports: of the latest drawings, and of a period."""

from kiosk.console.staff.calendar import ask_day
from kiosk.console.staff.desk import Desk
from kiosk.ledger import drawings
from kiosk.ledger.events import Slip
from kiosk.ledger.period import period_of, usual_periods
from kiosk.ledger.report import report_on
from kiosk.wording.reports import period_lines, report_lines


async def print_report(desk: Desk) -> None:
    """The last two drawings, since one is often being paid while the next is on sale."""
    latest = await desk.work(drawings.latest_drawings, 3)
    if desk.seller.status.joined:  # whose office announces the next one early
        latest = [d for d in latest if d.id <= desk.seller.status.billboard.offer.drawing]
    if not latest:
        desk.visit.say("Nothing has been sold yet.")
    for drawing in reversed(latest[:2]):
        report = await desk.work(report_on, drawing.id, await desk.now())
        await desk.print(Slip.REPORT, report_lines(report))
        desk.visit.say(f"Drawing {drawing.id}: report printed.")


async def report_on_period(desk: Desk) -> None:
    now = await desk.now()
    usual = usual_periods(now.date())
    key = await desk.pick("Which? ", [*usual, "Other dates"])
    if key < len(usual):
        first, last = list(usual.values())[key]
    else:
        first, last = await ask_day(desk, "First day"), await ask_day(desk, "Last day")
    lines = list(period_lines(await desk.work(period_of, first, last, now)))
    desk.visit.begin("Staff: Period report")
    desk.visit.say(*lines)
    await desk.offer_to_print(Slip.REPORT, lines)
