"""An office and its terminals in one process, on a virtual clock, with wires that can fail."""

import random
import shutil
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import count

from config.schema import Settings
from kiosk.cli.health import health_of
from kiosk.cli.terms import terms_in
from kiosk.errors import KioskError
from kiosk.ledger import claims, drawings, journal, prints, proposals, sales, tickets
from kiosk.ledger.audit.replay import audit
from kiosk.ledger.backup import back_up
from kiosk.ledger.events import PrintEnded, Tender, TicketIssued
from kiosk.ledger.joined import membership
from kiosk.ledger.joined.contact import Contact, require_in_touch
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.office import admission, closing, members, parts, programme, uploads
from kiosk.ledger.office.events import TermsSet
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.restore.restoration import prepared
from kiosk.ledger.sales import Order
from kiosk.ledger.states import State
from kiosk.ledger.terminal import terminal_state
from kiosk.link import joining, teller
from kiosk.link.keys import Key, new_secret
from kiosk.link.line import OfficeLine
from kiosk.link.messages import Unavailable
from kiosk.link.sync import Syncer
from kiosk.lottery.codes import new_code
from kiosk.lottery.lanes import seeds_in
from kiosk.lottery.numbers import rows_of, ticket_number
from kiosk.lottery.prizes import Balls
from kiosk.lottery.seal import rows_as_json
from kiosk.lottery.terms import Terms
from kiosk.office.postgres import PostgresLedger
from kiosk.office.service import Service
from tests.support.clock import VirtualClock
from tests.support.shop import UnsyncedLedger

FINGERPRINT = "0" * 64
SETTINGS = {
    "max_val": 6,
    "num_nums": 2,
    "sales": {"row_price": "2.00"},
    "prizes": {"2": {"pot": "1000.00"}},
}
WEEKLY = {"schedule": "Mon 21:00"}  # the clock starts on Monday 2027-03-01, at 09:00


@dataclass(frozen=True)
class Paper:
    """A ticket in a customer's hand."""

    number: int
    code: str
    drawing: int
    cents: int


class Lottery:
    def __init__(self, folder, url=None, offline_hours=24, is_demo=False, seed=1, **settings):
        self.folder, self.url = folder, url
        self.random = random.Random(seed)
        self.uptime = 0.0
        self.clock = VirtualClock(lambda: self.uptime)
        self.paths = LedgerPaths(folder / "office" / "office.db", is_office=True)
        self.everyone = []
        self._serial = count()
        self.service = None
        self.books = self.connection()  # a manager's commands go on while the server is down
        self._terms = {"offline_hours": offline_hours, "is_demo": is_demo}
        self._settings = SETTINGS | settings
        self.starts()

    def connection(self):
        if self.url:
            return PostgresLedger(self.url, self.paths, self.clock, hash_cost=2)
        return UnsyncedLedger(self.paths, self.clock, hash_cost=2)

    def starts(self, **new_settings):
        self.stops()
        self._settings |= new_settings
        self.terms = terms_in(Settings(**self._settings))
        wanted = TermsSet(terms=self.terms.to_json(), certificate=FINGERPRINT, **self._terms)
        programme.set_terms(self.books, wanted, "test")
        self.service, self._last_look = Service(self.connection(), self.random), None
        self._tick()

    def stops(self):
        if self.service:
            self.service.ledger.close()
        self.service = None

    def shut_down(self):
        self.stops()
        self.books.close()
        for terminal in self.everyone:
            terminal.ledger.close()

    def _tick(self):
        if self.service:
            self._last_look = closing.keep_time(self.books, self._last_look)

    @property
    def now(self):
        return self.clock.now()

    def wait(self, seconds, at_each_draw=lambda drawing: None):
        """A running server is watching when each draw time comes."""
        until = self.uptime + seconds
        while True:
            unsealed = drawings.unsealed_drawings(self.books)
            waits = [((d.draw_at - self.now).total_seconds(), d.id) for d in unsealed if d.draw_at]
            wait, drawing = min((each for each in waits if each[0] > 0), default=(seconds + 1, 0))
            if self.uptime + wait > until:
                break
            self.uptime += wait - 0.5
            self._tick()
            self.uptime += 0.5
            self._tick()
            at_each_draw(drawing)
        self.uptime = until
        self._tick()

    def go_to(self, when):
        self.wait((datetime.fromisoformat(when).astimezone() - self.now).total_seconds())

    def token_for(self, name):
        token = Key(url="https://office", fingerprint=FINGERPRINT, secret=new_secret())
        admission.invite(self.books, name, token.secret, "test")
        return token

    def new_terminal(self, name):
        """It has yet to join."""
        self.everyone.append(Terminal(self, name, self.folder / f"terminal{next(self._serial)}"))
        return self.everyone[-1]

    def terminals(self, *names):
        return [self.new_terminal(name).joins() for name in names]

    def all_sync(self):
        for terminal in self.everyone:
            with suppress(KioskError):
                terminal.syncs()

    def drawing(self, number=1):
        return drawings.find_drawing(self.books, number)

    def closes(self, drawing=1, without=(), reason=None):
        """Gives the names that it still waits for, once all that can have called."""
        closing.close(self.books, drawing, "test", list(without), reason)
        self.all_sync()
        return self.waiting_for(drawing)

    def waiting_for(self, drawing=1):
        return [member.name for member in parts.waiting_for(self.books, drawing)]

    def draws(self, *numbers, drawing=1, reason=None):
        proposal = proposals.propose_result(self.books, drawing, Balls(frozenset(numbers)), reason)
        proposals.record_result(self.books, proposal, "test")

    def checks(self, paper):
        return claims.check(self.books, paper.code)

    def pays(self, paper, reason=None):
        claim = claims.claim_by_code(self.books, paper.code, reason)
        claims.pay(self.books, claim, "test")
        return claim.cents

    def imports(self, terminal):
        return uploads.import_mirror(self.books, Mirror(terminal.paths.mirror).lines, self.random)

    def member(self, name):
        return members.named(self.books, name)

    def alerts(self, name):
        return [alert for alert, _ in members.alerts_on(self.books, name)]

    def backs_up(self):
        path = self.folder / f"backup{len(list(self.folder.glob('backup*')))}.db"
        back_up(self.books, path)
        return path

    def loses_its_disk(self, backup=None):
        """And is restored from the backup or, with none, from its mirror."""
        self.stops()
        self.books.close()
        for path in self.paths.database.parent.glob("office.*"):
            if path.is_file() and (backup or path != self.paths.mirror):
                path.unlink()
        self.books, now = self.connection(), self.now.replace(microsecond=0)
        with self.books.held_for_restore() if self.url else nullcontext():
            load = partial(self.books.replace_with, now=now) if self.url else None
            with prepared(self.paths, backup, None) as restoration:
                restoration.put_in_place(now, "test", load)
        self.starts()

    def findings(self):
        ledgers = [self.books, *(terminal.ledger for terminal in self.everyone)]
        remarks = (r for each in ledgers if each.exists() for r in audit(each, [each.paths.mirror]))
        return [remark.text for remark in remarks if remark.is_finding]


class Wire:
    def __init__(self, lottery):
        self.lottery = lottery
        self.is_cut = False
        self.carried = []
        self.meddle = lambda deliver, route: deliver()

    def send(self, route, secret, body):
        if self.is_cut or not self.lottery.service:
            raise Unavailable("The wire is cut.")
        self.carried.append((route, secret, body))
        return self.meddle(lambda: self.lottery.service.answer(route, secret, body), route)

    def loses_next_answer(self, to):
        def meddle(deliver, route):
            answer = deliver()
            if route == to:
                self.meddle = lambda deliver, route: deliver()
                raise Unavailable("The answer was lost.")
            return answer

        self.meddle = meddle

    def close(self):
        pass


class Terminal:
    """All of a terminal but its printer and its screen."""

    def __init__(self, lottery, name, folder):
        self.lottery, self.name = lottery, name
        self.paths = LedgerPaths(folder / "ledger.db")
        self.clock = VirtualClock(lambda: lottery.uptime)
        self.wire = Wire(lottery)
        self.ledger = None
        self.restarts()

    def restarts(self):
        if self.ledger:
            self.ledger.close()
        self.ledger = UnsyncedLedger(self.paths, self.clock, hash_cost=2)
        self.contact = Contact()
        self.office = OfficeLine(self.paths.key, lambda url, fingerprint: self.wire)

        def health():
            return health_of(self.ledger).model_copy(update={"is_running": True})

        self.syncer = Syncer(self.ledger, self.office, self.contact, health)

    def reboots(self):
        self.clock.reboot()
        self.restarts()

    def joins(self, token=None, is_demo=False):
        token = token or self.lottery.token_for(self.name)
        joining.join(self.ledger, self.office, token, is_demo, "test")
        return self.syncs()

    def syncs(self):
        self.syncer.exchange()
        return self

    def loses_network(self):
        self.wire.is_cut = True

    def regains_network(self):
        self.wire.is_cut = False
        self.syncs()

    def sells(self, draws=1, ending=State.PRINTED):
        ledger, rng = self.ledger, self.lottery.random
        if not ledger.exists():
            ledger.prove_usable()
        code_hash, member = tickets.hash_code(ledger, code := new_code(rng))
        if member:
            require_in_touch(ledger, membership.last_heard(ledger), self.contact)
        order, seed = Order(draws, Terms(53, 6), "test"), rng.randrange(2**30, 2**32)
        ticket, _ = sales.issue(ledger, order, seed, code_hash, self.name, False, member)
        if ending:
            cause = "paper_out" if ending is State.UNCONFIRMED else None
            prints.end_print(ledger, PrintEnded(number=ticket.number, state=ending, cause=cause))
        return Paper(ticket.number, code, ticket.drawing, ticket.cents)

    def forges(self, row=None, drawing=1, code=None, **changes):
        """A ticket written straight into its journal, as a thief would. `row` is its one row."""
        terms, rng = self.lottery.terms, self.lottery.random
        seeds = seeds_in(membership.last_heard(self.ledger).lanes[0])
        picks = (rng.choice(seeds) for _ in seeds)
        query = "SELECT 1 FROM tickets WHERE seed = ?"
        numbers = (ticket_number(seed, 1) for seed in picks if not self.ledger.row(query, seed))
        number = changes.get("number") or next(
            n for n in numbers if row in (None, *rows_of(n, terms.max_val, terms.num_nums))
        )
        code = code or new_code(rng)
        fields = {
            "order": None,
            "number": number,
            "drawing": drawing,
            "rows": rows_as_json(rows_of(number, terms.max_val, terms.num_nums)),
            "code_hash": tickets.hash_code(self.ledger, code)[0].hex(),
            "terminal": self.name,
            "cents": terms.price_of(1),
            "tender": Tender.MONEY,
        }
        self.ledger.record(TicketIssued(**fields | changes), "thief")
        return Paper(number, code, drawing, terms.price_of(1))

    def sells_row(self, *row):
        """As if it had happened to pick that row."""
        drawing = drawings.unsealed_drawings(self.ledger)[-1].id
        drawing = min(drawing, terminal_state(self.ledger).lowest_next_drawing)
        paper = self.forges(list(row), drawing)
        prints.end_print(self.ledger, PrintEnded(number=paper.number, state=State.PRINTED))
        return paper

    def voids(self, paper):
        sales.void(self.ledger, paper.number, "Sold by mistake", "test")

    def checks(self, paper, number=None):
        return teller.check(self.ledger, self.office, paper.code, number)

    def pays(self, paper, reason=None):
        """Gives what staff hand over."""
        claim = teller.claim(self.ledger, self.office, paper.code, reason)
        teller.pay(self.ledger, self.office, claim, paper.code, "test")
        return claim.cents

    def copy_of_disk(self):
        self.ledger.close()
        copy = self.lottery.folder / f"disk{len(list(self.lottery.folder.glob('disk*')))}"
        return shutil.copytree(self.paths.database.parent, copy)

    def gets_disk(self, copy):
        self.ledger.close()
        shutil.rmtree(self.paths.database.parent, ignore_errors=True)
        shutil.copytree(copy, self.paths.database.parent)
        self.reboots()
        return self

    @property
    def is_held(self):
        return bool(membership.last_heard(self.ledger).hold)

    @property
    def numbers(self):
        return [ticket.number for ticket in tickets.every_ticket(self.ledger)]

    @property
    def backlog(self):
        return journal.last_seq(self.ledger) - self.lottery.member(self.name).head.seq
