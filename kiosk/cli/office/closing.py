"""Commands for the office's drawings: the close, putting off a draw, and pausing."""

import os
import sys
import time
from argparse import Namespace

from kiosk.cli import output
from kiosk.cli.drawing import give_seal
from kiosk.cli.prompts import require_confirmation
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import drawings, pausing
from kiosk.ledger.drawings import Drawing
from kiosk.ledger.office import admission, closing, parts, recovery
from kiosk.ledger.office.recovery import Witnessed
from kiosk.ledger.store import Ledger
from kiosk.text import day_and_time, listed
from kiosk.wording.drawings import early_close_warning

_POLL_SECONDS = 0.2
_LARGEST_SEAL_FILE = 20_000_000  # bytes


def close(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    drawing = closing.drawing_to_close(ledger, arguments.drawing)
    is_confirmed = arguments.yes or not sys.stdin.isatty()
    excused = (setup.actor, arguments.without, arguments.reason)
    if arguments.seal:
        witnessed = _witnessed(arguments.seal)
        if not witnessed:
            require_confirmation("Refund every ticket that was sent again?", arguments.yes)
        drawing = recovery.close_as_witnessed(ledger, drawing.id, witnessed, *excused)
    elif not drawing.seal:
        _confirm_close(ledger, drawing, is_confirmed)
        drawing = closing.close(ledger, drawing.id, *excused)
    if not drawing.seal:
        output.note(f"Sales of drawing {drawing.id} have ended. Don't draw until it has its seal.")
        drawing = _once_sealed(ledger, drawing, arguments.wait)
    again = f"`kiosk office seal {drawing.id}` gives its seal again."
    with output.after_change(f"Drawing {drawing.id} is closed, and {again}"):
        give_seal(setup, ledger, drawing, arguments)
    return 0


def _confirm_close(ledger: Ledger, drawing: Drawing, is_confirmed: bool) -> None:
    if drawing.is_in_doubt:
        return  # which is refused
    if closing.is_past_draw(ledger, drawing):
        output.note(
            f"Drawing {drawing.id} is past its draw time, so whatever has not been counted by now "
            "is refunded. If the draw has not taken place, `kiosk office postpone` lets it count."
        )
        require_confirmation("Seal it as it is?", is_confirmed)
    elif drawing.is_on_sale(ledger.now()):
        output.note(*filter(None, [early_close_warning(drawing, ledger.now())]))
        require_confirmation(f"End the sales of drawing {drawing.id}?", is_confirmed)


def _once_sealed(ledger: Ledger, drawing: Drawing, seconds: int) -> Drawing:
    deadline = time.monotonic() + seconds
    while True:
        with ledger.reading():
            drawing = drawings.find_drawing(ledger, drawing.id)
            missing = parts.waiting_for(ledger, drawing.id)
        if drawing.seal:
            return drawing
        if time.monotonic() >= deadline:
            raise Refused(
                f"{parts.waiting_words(ledger, drawing.id, missing)} The office seals it once "
                f"all have reported. To go without one, run `kiosk office close {drawing.id} "
                "--without NAME --reason TEXT`."
            )
        time.sleep(_POLL_SECONDS)


def _witnessed(given: str) -> Witnessed | None:
    if os.path.isfile(given):
        with open(given, encoding="utf-8-sig", errors="replace") as file:
            given = file.read(_LARGEST_SEAL_FILE)
    return recovery.witnessed_in(given)


def postpone(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    closing.postpone(ledger, arguments.drawing, arguments.time, arguments.reason, setup.actor)
    when = day_and_time(arguments.time, year=True)
    output.tell_of_change(f"Drawing {arguments.drawing} is put off until {when}.")
    return 0


def pause(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    if arguments.name:
        whose = admission.set_paused(ledger, arguments.name, True, setup.actor).name
    else:
        pausing.pause(ledger, setup.actor)
        whose = "every terminal"
    output.tell_of_change(f"Sales are paused at {whose}, from when it next hears from the office.")
    return 0


def resume(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    if arguments.name:
        member = admission.set_paused(ledger, arguments.name, False, setup.actor)
        output.tell_of_change(f"Terminal {member.name} is no longer paused.")
        return 0
    lines = ["The office is no longer paused or frozen."]
    if doubted := recovery.resume(ledger, setup.actor, arguments.drawing):
        lines.append(
            f"Drawing {listed(list(map(str, doubted)))} may have been drawn in the lost records. "
            "Run `kiosk office close DRAWING --seal SEAL`, with the seal that a witness or a "
            "terminal has."
        )
    output.tell_of_change(*lines)
    return 0
