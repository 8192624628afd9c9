"""What the office does for a terminal's request, whatever carried it there."""

import logging
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from kiosk.errors import SEE_THE_LOG, KioskError, LedgerFault, Refused, UsageError
from kiosk.ledger import chain, claims, journal, tickets
from kiosk.ledger.claims import Claim, Verdict
from kiosk.ledger.events import LedgerCreated
from kiosk.ledger.faults import in_brief
from kiosk.ledger.joined.events import Joined, TermsOfSale
from kiosk.ledger.office import admission, intake, members, news, payouts, programme, sightings
from kiosk.ledger.office.events import Alert
from kiosk.ledger.office.members import Member
from kiosk.ledger.office.uploads import take_upload
from kiosk.ledger.store import Ledger
from kiosk.ledger.tickets import Ticket, UnknownTicket
from kiosk.link import messages
from kiosk.link.line import adapter_for
from kiosk.link.messages import Failure, ShutOut, Unavailable
from kiosk.lottery.terms import Terms

log = logging.getLogger(__name__)

M = TypeVar("M", bound=BaseModel)
Answer = tuple[int, bytes]  # an HTTP status, and JSON


def refusal(error: Exception) -> Answer:
    """A terminal learns nothing of the office's own faults."""
    if isinstance(error, LedgerFault):
        log.error("%s", error)
        error = Unavailable("The office can't use its books just now. See its log.")
    elif not isinstance(error, KioskError):
        log.error("A request failed", exc_info=error)
        error = Unavailable(SEE_THE_LOG.replace("kiosk", "office"))
    failure = Failure.of(error)
    return failure.status, failure.model_dump_json().encode()


class Service:
    """For one thread. It keeps nothing between requests, so any number can share a database."""

    def __init__(self, ledger: Ledger, random: Random) -> None:
        self.ledger = ledger
        self._random = random

    def require_known(self, route: str, secret: str) -> None:
        """So that a stranger is refused before the body of the request is read."""
        if route == "join":
            admission.invitation_with(self.ledger, secret)
        else:
            self._member_with(secret)

    def answer(self, route: str, secret: str, body: bytes) -> Answer:
        try:
            found = self._answer(route, secret, body)
            return 200, adapter_for(type(found)).dump_json(found)
        except Exception as error:
            return refusal(error)

    def _answer(self, route: str, secret: str, body: bytes) -> object:
        match route:
            case "join":
                return self._join(secret, _read(messages.JoinRequest, body))
            case "sync":
                return self._sync(secret, _read(messages.SyncRequest, body))
            case "events":
                return self._events(secret, _read(messages.EventsRequest, body))
            case "check":
                return self._check(secret, _read(messages.CheckRequest, body))
            case "claim":
                return self._claim(secret, _read(messages.ClaimRequest, body))[1]
            case "pay":
                return self._pay(secret, _read(messages.PayRequest, body))
        raise UsageError("The office has no such request.")

    def _member_with(self, credential: str) -> Member:
        member = members.with_credential(self.ledger, chain.hash_of(credential))
        if not member:
            raise ShutOut("The office doesn't know this terminal. It needs a new token.")
        if member.state.is_retired:
            raise ShutOut(f"The office has {member.state} this terminal. It needs a new token.")
        return member

    def _join(self, secret: str, request: messages.JoinRequest) -> Joined:
        ledger = self.ledger
        created = journal.body_at(ledger, 1, LedgerCreated)
        lottery = chain.parse(journal.line_at(ledger, 1)).origin
        if request.lottery not in (None, lottery):
            raise Refused(
                "This terminal's ledger belongs to another office's lottery. To join this one, "
                "give it a new state_dir."
            )
        application = admission.Application(
            secret, request.credential_hash, request.origin, request.is_demo, request.lanes
        )
        member = admission.admit(ledger, application, self._random)
        return Joined(
            lottery=lottery,
            member=member.id,
            name=member.name,
            salt=created.salt,
            hash_cost=created.hash_cost,
            is_demo=programme.require_terms(ledger).is_demo,
            first_drawing=member.first_drawing,
        )

    def _sync(self, credential: str, request: messages.SyncRequest) -> messages.SyncReply:
        """One that brings no news writes nothing, so an idle fleet takes no lock."""
        ledger = self.ledger
        with ledger.reading():
            member = self._member_with(credential)
            if not request.lines and not self._must_write(member, request):
                return self._reply(member, request)
        with ledger.writing():
            member = self._member_with(credential)
            if request.lines:
                after, lines = request.after, request.lines
                take_upload(ledger, member.id, after, lines, request.is_fork, self._random)
                member = members.member_now(ledger, member.id)
            if not journal.has(ledger, request.news_after):
                members.raise_alert(ledger, member, Alert.AHEAD)
            if (health := _health(member, request)) and sightings.is_news(ledger, member, health):
                sightings.note_sighting(ledger, member, health)
            return self._reply(member, request)

    def _must_write(self, member: Member, request: messages.SyncRequest) -> bool:
        health = _health(member, request)
        is_news = health and sightings.is_news(self.ledger, member, health)
        return bool(is_news) or not journal.has(self.ledger, request.news_after)

    def _reply(self, member: Member, request: messages.SyncRequest) -> messages.SyncReply:
        ledger, wanted = self.ledger, programme.require_terms(self.ledger)
        told = TermsOfSale(
            time=ledger.now().isoformat(),
            offline_hours=wanted.offline_hours,
            lanes=members.lanes_in_use(ledger, member.id),
            hold=news.hold_on(ledger, member, Terms.from_json(wanted.terms)),
            sales=news.sales_so_far(ledger),
        )
        since = request.news_after.seq if journal.has(ledger, request.news_after) else 0
        return messages.SyncReply(
            member=member.id,
            head=member.head,
            terms_of_sale=told,
            news=news.news_since(ledger, member, since),
        )

    def _events(self, credential: str, request: messages.EventsRequest) -> messages.EventsReply:
        with self.ledger.reading():
            lines = intake.lines_from(self.ledger, self._member_with(credential), request.first)
            page = next(journal.pages_of(islice(lines, request.count)), [])
        return messages.EventsReply(lines=page)

    def _check(self, credential: str, request: messages.CheckRequest) -> Verdict:
        _, ticket = self._ticket(credential, request)
        return claims.verdict_on(self.ledger, ticket)

    def _claim(self, credential: str, request: messages.ClaimRequest) -> tuple[Member, Claim]:
        ledger = self.ledger
        member, ticket = self._ticket(credential, request)
        with ledger.reading():
            ticket = tickets.as_it_is_now(ledger, ticket)
            if cents := payouts.agreed_earlier(ledger, request.payment, ticket, member):
                found = Claim(claims.verdict_on(ledger, ticket), cents, is_agreed=True)
            else:
                found = claims.claim_on(ledger, ticket, request.reason, member=member.id)
        return member, replace(found, id=request.payment, member=member.id)

    def _pay(self, credential: str, request: messages.PayRequest) -> Claim:
        member, claim = self._claim(credential, request)
        claims.require_as_shown(claim, request.cents)
        claims.pay(self.ledger, claim, member.actor)
        return claim

    def _ticket(self, credential: str, request: messages.CheckRequest) -> tuple[Member, Ticket]:
        ledger = self.ledger
        with ledger.reading():
            member = self._member_with(credential)
            sightings.require_few_guesses(ledger, member)
            with suppress(UnknownTicket):
                return member, tickets.with_code(ledger, request.code, request.number)
        sightings.note_guess(ledger, member)
        raise payouts.unknown_code(ledger)


def _read(kind: type[M], body: bytes) -> M:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        raise UsageError(f"The office can't read that request: {in_brief(error)}.") from None


def _health(member: Member, request: messages.SyncRequest) -> sightings.Health | None:
    backlog = max(request.last_seq - member.head.seq, 0)
    return request.health and request.health.model_copy(update={"backlog": backlog})
