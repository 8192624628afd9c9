"""Picture every screen and slip of the real program: python -m tests.gallery FOLDER"""

import os
import sys
import tempfile
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from PIL import Image, ImageDraw

from drivers.simulator.machine import Fault
from drivers.simulator.picture import monospace
from drivers.simulator.picture import picture_of as picture_of_paper
from tests.support.commands import kiosk
from tests.support.environment import isolated
from tests.support.recipes import RECIPES
from tests.support.rig import Rig, codes_on
from tests.support.terminal import Terminal

CELL_WIDTH, CELL_HEIGHT = 12, 24
# The Linux console's palette: normal, then bold.
COLOURS = {
    "black": ("#000", "#555"),
    "red": ("#a00", "#f55"),
    "green": ("#0a0", "#5f5"),
    "brown": ("#a50", "#ff5"),
    "blue": ("#00a", "#55f"),
    "cyan": ("#0aa", "#5ff"),
    "white": ("#aaa", "#fff"),
    "default": ("#aaa", "#fff"),
}


def picture_of(screen):
    picture = Image.new("RGB", (screen.columns * CELL_WIDTH, screen.lines * CELL_HEIGHT))
    pen, font = ImageDraw.Draw(picture), monospace(20)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell, x, y = screen.buffer[row][column], column * CELL_WIDTH, row * CELL_HEIGHT
            ink = COLOURS[cell.fg][cell.bold]
            ground = "#000" if cell.bg == "default" else COLOURS[cell.bg][0]
            box = (x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1)
            pen.rectangle(box, ink if cell.data == "█" else ground)
            if cell.data != "█":
                pen.text((x, y), cell.data, ink, font)
    return picture


def tour(folder, suffix, **size):
    def shoot(name, keys, expected):
        terminal.press(keys)
        terminal.sees(expected)
        terminal.look(0.1)
        picture_of(terminal.screen).save(folder / f"{name}{suffix}.png")

    with Terminal(**size) as terminal:
        shoot("menu", "", "Printer ready")
        shoot("draws", "1\r5", "5_")
        shoot("ticket", "\r", "Please take")
        shoot("dice", "3\r7\r3\r", "to exit")
        shoot("high-low", "*2\r250\r20\r80\r42", "42_")
        shoot("mini-lottery", "*4\r777\r12", "12_")

    rig = Rig(Path(os.environ["XDG_STATE_HOME"], "printer"))
    club = {"KIOSK_CONFIG": str(RECIPES / "club.toml"), "KIOSK_DRAWING__TRUST_CLOCK": "true"}
    os.environ.update(rig.environment | club | {"KIOSK_CONSOLE__IDLE_SECONDS": "6"})
    os.environ.update(KIOSK_DRAWING__BREAK_MINUTES="0")  # so that it sells at any hour
    kiosk("pin", stdin="2468")
    kiosk("credit", 3)
    row = sell_for_a_draw_now()[1]
    kiosk("result", 1, *row[:3], min({1, 2, 3, 4, 5} - set(row)), "--yes")
    balls = "".join(f"{ball}\r" for ball in sell_for_a_draw_now()[1])
    code, staff = codes_on(rig.lines)[-1], "*9\r2468\r"
    with closing(rig), Terminal(**size) as terminal:
        shoot("club", "", "Printer ready")
        shoot("club-prices", "1\r", "How many")
        shoot("pin", "*9\r246", "•••_")
        shoot("staff", "8\r", "Recent")
        shoot("staff-sell", "9\r5\r", "and print")
        shoot("staff-sold", "1\r", "Please take")
        shoot("staff-credit", f"{staff}5\r50\r", "a lot")
        shoot("staff-close", "0\r10\r1\r", "for good")
        shoot("staff-seal", "0\r10\r2\r", "witness")
        shoot("staff-result", f"11\r1\r{balls}{balls[:-1]}", "again")
        shoot("staff-preview", "\r", "Record it")
        shoot("staff-winners", "1\r12\r1\r", "Print this")
        shoot("staff-printed", "1\r", "Your choice")
        shoot("staff-correction", "11\r2\r1\r" + "1\r2\r3\r4\r" * 2, "Record it")
        shoot("staff-period", "0\r13\r3\r", "Print this")
        shoot("staff-printed", "1\r", "Your choice")
        shoot("staff-report", "6\r", "Drawing 3: report printed")
        shoot("staff-clock", "14\r0\r2027", "2027_")
        shoot("results", "*6\r", "Numbers")
        shoot("code", f"5\r{code[:11]}", "•••• •••_")
        shoot("winner", f"{code[11:]}\r", "YOU WIN")
        rig.do(rig.printer.cause_after, Fault.PAPER_OUT, 100)
        shoot("interrupted", "1\r3\r", "may not")
        shoot("staff-tickets", f"{staff}1\r", "unconfirmed")
        shoot("staff-pay", f"4\r{code}\r", "Pay €")
        shoot("still-there", "*2\r", "Still there")
        for number, piece in enumerate(rig.pieces, 1):
            picture_of_paper(piece, 42).save(folder / f"paper-{number}.png")

    os.environ.update(KIOSK_PRINTER__DRIVER="dummy", KIOSK_CONFIG=str(RECIPES / "state.toml"))
    with Terminal(**size) as terminal:
        shoot("state-results", "6\r", "Prizes")
    os.environ.update(KIOSK_SALES__REQUIRE_CREDIT="false")
    with Terminal(**size) as terminal:
        shoot("state-prices", "1\r", "How many")
        shoot("state-ticket", "3\r", "Please take")
    with (
        patch.dict(
            os.environ, club, KIOSK_CASH__DEVICE="dummy", KIOSK_SALES__REQUIRE_CREDIT="true"
        ),
        tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"],
        Terminal(**size) as terminal,
    ):
        kiosk("pin", stdin="2468")
        shoot("cash", "", "Notes €5")
        shoot("cash-coin", "d", "Credit: €2.00")
        shoot("cash-short", "1\r3\r", "Pay the rest")
        shoot("cash-note", "f", "Credit: €7.00")
        shoot("cash-ticket", "3\r", "Please take")
        shoot("cash-slip", "0\r", "your slip")
        shoot("cash-jam", "j", "out of order")
        shoot("staff-cash", f"{staff}16\r", "In the box")
        shoot("staff-empty", "1\r6.5\r", "Record that")
    tomorrow = datetime.now() + timedelta(days=1)
    os.environ.update(
        KIOSK_DRAWING__BREAK_MINUTES="10000", KIOSK_DRAWING__SCHEDULE=f"{tomorrow:%a} 22:00"
    )
    os.environ.update(XDG_STATE_HOME=str(Path(os.environ["XDG_STATE_HOME"], "other")))
    with Terminal(**size) as terminal:
        shoot("state-break", "", "reopen")


def sell_for_a_draw_now():
    """Gives the ticket's rows, once the time of its draw has come."""
    soon = f"{datetime.now() + timedelta(seconds=3):%F %T}"
    with patch.dict(os.environ, KIOSK_DRAWING__SCHEDULE=soon):
        rows = kiosk("print", 5, "--json").record["rows"]
    time.sleep(3)
    return rows


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, size in (("", {}), ("-small", {"columns": 40, "rows": 15})):
        with tempfile.TemporaryDirectory() as state, isolated(state):
            tour(folder, suffix, **size)


if __name__ == "__main__":
    main()
