"""The settings, the drawing on sale, and the clock that it goes by."""

from contextlib import closing, suppress
from pathlib import Path

from config.loader import settings_file
from kiosk.cli.checks import Amiss
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import LedgerFault, Refused
from kiosk.ledger import offers, timekeeping
from kiosk.ledger.clock import is_behind, reason_to_believe, time_now
from kiosk.ledger.terminal import TerminalState, terminal_state
from kiosk.lottery.schedule import first_draw_after, is_plainly_unset
from kiosk.lottery.terms import Terms
from kiosk.selling.remote import RemotePrintService
from kiosk.text import counted, day_and_time


def check_settings(setup: Setup, named_file: Path | None) -> str:
    terms = setup.policy.terms
    if setup.paths.is_office:
        return f"{settings_file(named_file, is_office=True) or 'Defaults'}: {terms.game}."
    setup.layout.longest_ticket(terms, setup.policy.max_rows)
    demo = " The printer is the dummy, so no ticket is real." if setup.settings.demo else ""
    return f"{settings_file(named_file) or 'Defaults'}: {terms.game}.{demo}"


def check_prizes(setup: Setup) -> str:
    terms = setup.policy.terms
    if not setup.paths.is_office and setup.paths.key.exists():
        return "The office sets them."
    if terms.row_price and not terms.prizes:
        raise Amiss(
            "Tickets have a price, but there are no [prizes], so the kiosk can't tell a winner "
            "what is due, or pay it. Add them before the drawing's first sale."
        )
    return f"{counted(len(terms.prizes), 'prize')} set."


def check_drawing(setup: Setup) -> str:
    async def running_kiosks_terms() -> Terms | None:
        if not (kiosk := await RemotePrintService.connect(setup.paths.socket, books)):
            return None
        with closing(kiosk):
            return (await kiosk.inspect_printer()).terms

    books, wanted = setup.ledgers.connection(), setup.policy.terms
    try:
        offer = setup.offer(view := setup.ledgers.view())
    except LedgerFault:
        raise Amiss("Not known, until the ledger is mended.") from None
    offers.require_same_game(offer, wanted)
    if offer.is_shared:
        return f"Drawing {offer.drawing} is the office's: {offer.terms.game}."
    waiting = []
    if not offer.is_shut and (differences := offer.terms.differences(wanted)):
        waiting.append(
            f"Drawing {offer.drawing} is being sold with {differences}. The settings take effect "
            f"with the next, {'after its cutoff' if offer.terms.draw_at else 'once you close it'}."
        )
    if differences := (run_loop(running_kiosks_terms()) or wanted).differences(wanted):
        waiting.append(f"The running kiosk has {differences}. Restart it, to read the settings.")
    if wanted.schedule and not first_draw_after(wanted.schedule, setup.ledgers.now(view)):
        waiting.append("drawing.schedule has no more draws, so no more drawings will open.")
    if waiting:
        raise Amiss(" ".join(waiting))
    draw_at = offer.terms.draw_at
    when = f"is drawn on {day_and_time(draw_at, year=True)}" if draw_at else "is closed by staff"
    return f"Drawing {offer.drawing} {when}."


def check_clock(setup: Setup) -> str:
    clock, state, is_scheduled = setup.ledgers.clock, TerminalState(), setup.policy.terms.schedule
    with suppress(LedgerFault):  # the ledger's own check reports that
        state = terminal_state(books := setup.ledgers.connection())
        is_scheduled = setup.offer(books).terms.schedule
    now = time_now(state, clock)
    if reason := reason_to_believe(state, clock, now):
        return f"{now}, {reason}."
    if is_plainly_unset(now) or is_behind(state, now.timestamp()):
        raise Refused(
            f"{now} is too early to be right. Set the time with timedatectl or, if the ledger's "
            "times were the wrong ones, run `kiosk clock --confirm`."
        )
    if is_scheduled:
        raise Refused(f"{now}. {timekeeping.DOUBT}")
    raise Amiss(
        f"{now}, but with neither a battery clock nor a time sync it will be wrong after a power "
        "cut, and so will each ticket's date. Fit a clock, or connect a network."
    )
