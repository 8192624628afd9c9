"""Picture every screen of the real program: python -m tests.gallery FOLDER"""

import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from PIL import Image, ImageDraw

from drivers.simulator.machine import Fault
from drivers.simulator.picture import monospace
from tests.support.commands import kiosk
from tests.support.environment import isolated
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
CLUB = {"KIOSK_SALES__ROW_PRICE": "2", "KIOSK_PRIZES__6__POT": "1000"}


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
    os.environ.update(rig.environment | CLUB | {"KIOSK_CONSOLE__IDLE_SECONDS": "4"})
    kiosk("pin", stdin="2468")
    kiosk("credit", 10)
    winning_row = kiosk("print", 5, "--json").record["rows"][1]
    kiosk("close")
    kiosk("result", 1, *winning_row, "--yes")
    (code,) = codes_on(rig.lines)
    with closing(rig), Terminal(**size) as terminal:
        shoot("menu-priced", "", "Printer ready")
        shoot("code", f"5\r{code[:11]}", "•••• •••_")
        shoot("winner", f"{code[11:]}\r", "Prize")
        rig.do(rig.printer.cause_after, Fault.PAPER_OUT, 100)
        shoot("interrupted", "1\r3\r", "may not")
        shoot("pin", "9\r246", "•••_")
        shoot("staff", "8\r", "Recent")
        shoot("staff-tickets", "1\r", "unconfirmed")
        shoot("staff-pay", f"4\r{code}\r", "Pay $")
        shoot("still-there", "*2\r", "Still there")


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, size in (("", {}), ("-small", {"columns": 40, "rows": 15})):
        with tempfile.TemporaryDirectory() as state, isolated(state):
            tour(folder, suffix, **size)


if __name__ == "__main__":
    main()
