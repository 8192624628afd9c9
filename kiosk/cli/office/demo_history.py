"""A few weeks of past sales for a new demo office, made by the real rules on a clock set back."""

import logging
import random
from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta

from config.schema import Settings
from kiosk.cli.health import health_of
from kiosk.cli.office.setup import OfficeSetup
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import drawings, prints, proposals, sales, tickets
from kiosk.ledger.cash.refunds import RefundClaim
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.office import admission, programme
from kiosk.ledger.office import closing as closings
from kiosk.ledger.office.events import TermsSet
from kiosk.ledger.sales import Order
from kiosk.ledger.states import State
from kiosk.ledger.store import Ledger
from kiosk.link import joining, teller
from kiosk.link.keys import Key, new_secret
from kiosk.link.line import OfficeLine
from kiosk.link.sync import Syncer
from kiosk.lottery.codes import new_code
from kiosk.lottery.prizes import Balls
from kiosk.office.service import Answer, Service

ACTOR = "demo"
_DAYS = 24
_MOST_STOPS = 400  # so that a schedule of many draws a day can't keep it going for long
_OPENING_HOURS = range(10, 23)


class _PastClock:
    is_trusted = True
    boot = "demo"

    def __init__(self, time: datetime) -> None:
        self.time = self._start = time

    def now(self) -> datetime:
        return self.time.astimezone()

    def uptime(self) -> float:
        return (self.time - self._start).total_seconds()

    def booted_at(self) -> float:
        return self._start.timestamp()

    def battery_time(self) -> None:
        return None

    def is_synchronised(self) -> bool:
        return False


class _DirectWire:
    def __init__(self, service: Service) -> None:
        self._service = service

    def send(self, route: str, secret: str, body: bytes) -> Answer:
        return self._service.answer(route, secret, body)

    def close(self) -> None:
        pass


class _Terminal:
    def __init__(self, name: str, ledger: Ledger, office: Ledger, token: Key) -> None:
        wire = _DirectWire(Service(office, random.Random()))
        self._name, self._ledger = name, ledger
        self._line = OfficeLine(ledger.paths.key, lambda url, fingerprint: wire)
        self._codes: dict[int, str] = {}  # by number
        admission.invite(office, name, token.secret, ACTOR)
        joining.join(ledger, self._line, token, True, ACTOR)
        self.sync = Syncer(ledger, self._line, Contact(), lambda: health_of(ledger)).exchange

    def sell(self, order: Order, is_torn: bool = False) -> None:
        code_hash, member = tickets.hash_code(self._ledger, code := new_code(random.Random()))
        seed = random.getrandbits(32)
        ticket, _ = sales.issue(self._ledger, order, seed, code_hash, self._name, True, member)
        state, cause = (State.UNCONFIRMED, "paper_out") if is_torn else (State.PRINTED, None)
        prints.end_print(self._ledger, PrintEnded(number=ticket.number, state=state, cause=cause))
        if not is_torn and random.random() < 0.01:
            sales.void(self._ledger, ticket.number, "Sold by mistake", ACTOR)
        self._codes[ticket.number] = code

    def pay_most_winners(self, numbers: list[int]) -> None:
        for code in filter(None, map(self._codes.get, numbers)):
            if random.random() < 0.7:
                with suppress(Refused):
                    claim = teller.claim(self._ledger, self._line, code)
                    assert not isinstance(claim, RefundClaim)
                    teller.pay(self._ledger, self._line, claim, code, ACTOR)


def make_history(settings: Settings, terms: TermsSet, terminals: dict[str, Settings]) -> None:
    """The latest drawing is left without its result, for the visitor to enter."""
    with ExitStack() as stack:
        logging.disable(logging.WARNING)
        stack.callback(logging.disable, logging.NOTSET)
        setup = stack.enter_context(closing(OfficeSetup(settings)))
        today = setup.ledgers.clock.now().replace(microsecond=0)
        setup.ledgers.clock = clock = _PastClock(today - timedelta(days=_DAYS))
        programme.set_terms(office := setup.ledgers.connection(), terms, ACTOR)
        fleet = []
        for name, own_settings in terminals.items():
            own = stack.enter_context(closing(Setup(own_settings)))
            own.ledgers.clock = clock
            url = settings.office.own_url
            token = Key(url=url, fingerprint=terms.certificate, secret=new_secret())
            fleet.append(_Terminal(name, own.ledgers.connection(), office, token))

        def order() -> Order:
            return Order(random.randint(1, setup.policy.max_rows), setup.policy.terms, "keypad")

        def stride() -> timedelta:
            """Shorter for the days that the overview's chart shows."""
            is_fine = clock.now().hour in _OPENING_HOURS and (today - clock.time).days < 7
            return timedelta(minutes=30 if is_fine else 180)

        def customers() -> int:
            hour = clock.now().hour
            mean = stride() / timedelta(hours=1) * (hour - 7) / 6  # evenings are the busiest
            return round(random.uniform(0, 2 * mean)) if hour in _OPENING_HOURS else 0

        for _ in range(_MOST_STOPS):
            closings.keep_time(office, None)
            for terminal in fleet:
                terminal.sync()
                for _ in range(customers()):
                    with suppress(Refused):  # sales are shut
                        terminal.sell(order())
            _draw_all_but_the_latest(office, fleet)
            if clock.time == today:
                break
            clock.time = min(_next_stop(office, stride()), today)
        with suppress(Refused):
            fleet[-1].sell(order(), is_torn=True)


def _next_stop(office: Ledger, stride: timedelta) -> datetime:
    """Never past a cutoff, at which the terminals must call."""
    now = office.now()
    cutoffs = [d.terms.cutoff for d in drawings.unsealed_drawings(office) if d.terms.cutoff]
    return min([now + stride, *(cutoff for cutoff in cutoffs if cutoff > now)])


def _draw_all_but_the_latest(office: Ledger, fleet: list[_Terminal]) -> None:
    for drawing in drawings.undrawn_drawings(office)[:-1]:
        terms = drawing.terms
        drawn = random.sample(range(1, terms.max_val + 1), terms.num_nums + terms.bonus)
        balls = Balls(frozenset(drawn[: terms.num_nums]), drawn[-1] if terms.bonus else None)
        proposal = proposals.propose_result(office, drawing.id, balls, None)
        proposals.record_result(office, proposal, ACTOR)
        winners = [
            number for number, _ in tickets.winning_rows(office, drawing.id, proposal.payout)
        ]
        for terminal in fleet:
            terminal.pay_most_winners(winners)
