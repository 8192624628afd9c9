"""The full-screen console over a shop, on its virtual clock."""

from drivers.console.canvas import Canvas
from drivers.console.keys import QUIT, KeyDecoder
from drivers.console.scans import TerminalScanReader
from kiosk.console.cashier import Cashier
from kiosk.console.fullscreen import FullScreen
from kiosk.console.games.catalogue import games_in
from kiosk.console.home import Home
from kiosk.ledger import pin

PIN = "2468"


class Console:
    def __init__(self, shop, columns=80, rows=25, games=None):
        self.shop = shop
        self.size = (columns, rows)
        self.canvas = self.blank_canvas()
        self._decoder = KeyDecoder()
        self.was_told_to_quit = False
        self.everything_shown = []
        settings = shop.setup.settings
        idle_seconds = settings.console.idle_seconds

        async def serve():
            self.visit = FullScreen(self, idle_seconds, demo=False)
            self._reader = TerminalScanReader(self._pass_on, self.visit.scan)
            cashier = None
            if till := shop.till:
                cashier = Cashier(self.visit, shop.seller, till, shop.ledger, idle_seconds)
                shop.loop.create_task(cashier.refund_when_left())
            await Home(
                self.visit,
                shop.seller,
                shop.ledger,
                shop.setup.office,
                games or games_in(settings),
                lambda highest: shop.random.randint(1, highest),
                settings.name,
                cashier,
            ).run()

        self.task = shop.loop.create_task(serve())
        shop.wait(1)

    def blank_canvas(self):
        return Canvas(*self.size)

    def show(self, canvas):
        self.canvas = canvas
        self.everything_shown = [*self.everything_shown[-999:], canvas]

    def _pass_on(self, keys):
        self.was_told_to_quit |= QUIT in keys
        self.visit.press(keys.replace(QUIT, ""))

    def press(self, keys, then_wait=0.1):
        async def press():
            data = keys if isinstance(keys, bytes) else keys.encode()
            now = self.shop.loop.time()
            self._reader.feed(self._decoder.feed(data, now), now)

        self.shop.loop.create_task(press())
        self.shop.wait(then_wait)

    def enter(self, *lines):
        for line in lines:
            self.press(f"{line}\r", then_wait=1)

    @property
    def lines(self):
        grid = [[" "] * self.canvas.columns for _ in range(self.canvas.rows)]
        for row, column, text, _ in self.canvas.runs:
            grid[row][column : column + len(text)] = text
        return ["".join(row) for row in grid]

    @property
    def text(self):
        return " ".join(" ".join(self.lines).split())

    @property
    def at_home(self):
        return self.visit.scene.at_home and "Your choice:" in self.text


def staff_console(shop, *size):
    pin.set_pin(shop.ledger, PIN, "test")
    console = Console(shop, *size)
    shop.wait(1)
    console.enter(9, PIN)
    return console
