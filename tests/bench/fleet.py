"""Stand-ins for terminals. They write a real terminal's lines, with no ledger to slow them."""

import hashlib
import random
import secrets
from datetime import datetime

from kiosk.ledger import chain
from kiosk.ledger.events import LedgerCreated, PrintEnded, Tender, TicketIssued
from kiosk.ledger.joined.events import Joined, Mark, PartSealed
from kiosk.ledger.office.sightings import Health
from kiosk.ledger.states import State
from kiosk.link.keys import Key, new_secret
from kiosk.link.line import OfficeLine
from kiosk.link.messages import JoinRequest, SyncReply, SyncRequest
from kiosk.lottery import seal
from kiosk.lottery.codes import new_code
from kiosk.lottery.lanes import seeds_in
from kiosk.lottery.numbers import rows_of, ticket_number
from kiosk.lottery.terms import Terms

HEALTH = Health(release="bench", is_running=True)


class StandIn:
    def __init__(self, token, line=None):
        self.line = line or OfficeLine(None)
        self.key = token.model_copy(update={"secret": new_secret()})
        self.head, self.news_mark, self.unsent, self.drawings = Mark(), Mark(), [], {}
        origin, created = secrets.token_hex(8), LedgerCreated(format=2, salt="00", hash_cost=2)
        self._last = chain.first_line(origin, self._now(), "kiosk", created)
        self.unsent.append(self._last)
        hashed = chain.hash_of(self.key.secret)
        asking = JoinRequest(
            credential_hash=hashed, origin=origin, lottery=None, is_demo=True, lanes=[]
        )
        self.joined = self.line.ask("join", asking, Joined, token)
        self.record(self.joined)
        self.drawing, self._digest, self._random = self.joined.first_drawing, None, random.Random()
        lane = self.sync().terms_of_sale.lanes[0]
        self._seeds, self._used = seeds_in(lane), set()

    @classmethod
    def invited(cls, office, name):
        return cls(Key.from_token(office.does("invite", name)))

    @property
    def terms(self):
        return Terms.from_json(self.drawings[self.drawing].terms)

    def _now(self):
        return datetime.now().astimezone().isoformat(timespec="seconds")

    def record(self, body):
        self._last = chain.next_line(self._last, self._now(), "keypad", body)
        self.unsent.append(self._last)

    def sell(self, draws=5, has_code=False):
        """Only a ticket with a code pays for the hash."""
        while (seed := self._random.choice(self._seeds)) in self._used:
            pass
        self._used.add(seed)
        terms, number, code = self.terms, ticket_number(seed, draws), new_code(self._random)
        salt, cost = bytes.fromhex(self.joined.salt), self.joined.hash_cost
        hashed = (
            hashlib.scrypt(code.encode(), salt=salt, n=cost, r=8, p=1, dklen=16)
            if has_code
            else self._random.randbytes(16)
        )
        rows = seal.rows_as_json(rows_of(number, terms.max_val, terms.num_nums))
        self._digest = seal.with_ticket(self._part_digest(), number, rows, hashed)
        sold = TicketIssued(
            order=secrets.token_hex(12),
            number=number,
            drawing=self.drawing,
            rows=rows,
            code_hash=hashed.hex(),
            terminal=self.joined.name,
            cents=terms.price_of(draws),
            tender=Tender.MONEY,
        )
        self.record(sold)
        self.record(PrintEnded(number=number, state=State.PRINTED))
        return code

    def _part_digest(self):
        return self._digest or seal.begin(self.drawing, self.drawings[self.drawing].terms)

    def seal_part(self):
        self.record(PartSealed(drawing=self.drawing, digest=self._part_digest().hex()))
        self.drawing, self._digest = self.drawing + 1, None

    def request(self, most=1000):
        return SyncRequest(
            last_seq=self.head.seq + len(self.unsent),
            news_after=self.news_mark,
            health=HEALTH,
            after=self.head,
            lines=self.unsent[:most],
        )

    def hear(self, reply):
        del self.unsent[: reply.head.seq - self.head.seq]
        self.head = reply.head
        for news in reply.news:
            self.drawings[news.drawing.drawing], self.news_mark = news.drawing, news.drawing.as_of
        return reply

    def sync(self, most=1000):
        return self.hear(self.line.ask("sync", self.request(most), SyncReply, self.key))

    def drain(self, most=1000):
        while self.unsent:
            self.sync(most)
