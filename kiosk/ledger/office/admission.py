"""Letting a terminal in, giving it lanes, pausing it, and shutting it out."""

import logging
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from kiosk.errors import Refused, UsageError
from kiosk.ledger import drawings
from kiosk.ledger.chain import hash_of
from kiosk.ledger.office import closing, members, programme
from kiosk.ledger.office.events import (
    InvitationUsed,
    LaneGiven,
    MemberChanged,
    MemberState,
    PartExcused,
    TerminalAdmitted,
    TerminalInvited,
)
from kiosk.ledger.office.members import Member
from kiosk.ledger.pausing import require_not_frozen
from kiosk.ledger.requests import checked_reason
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.lanes import LANES, SEEDS_IN_A_LANE

log = logging.getLogger(__name__)

LONGEST_NAME = 16
TOKEN_LIFE = timedelta(days=1)
_AGAIN = "Make a new one with `kiosk office invite`."
_ID_DIGITS = 12  # in hex. Few enough for JavaScript's numbers


class CredentialSpent(Refused):
    """The terminal must join with a new one."""


@dataclass(frozen=True)
class Application:
    secret: str
    credential_hash: str
    origin: str
    is_demo: bool
    lanes: Iterable[int] = ()  # that it had, from an office that has lost the record of them


def invite(ledger: Ledger, name: str, secret: str, actor: str, may_replace: bool = True) -> str:
    """Any earlier invitation to that name stops working. Gives the name as it will be printed."""
    name = unicodedata.normalize("NFC", name.strip())
    if not (1 <= len(name) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"A terminal's name has 1 to {LONGEST_NAME} plain characters.")
    with ledger.writing():
        if ledger.row("SELECT 1 FROM invitations WHERE secret_hash = ?", hash_of(secret)):
            if invitation_with(ledger, secret)[2]:
                raise Refused(f"That token has been used: {name} has joined.")
            return name
        if not may_replace:
            _require_unused(ledger, name)
        expires_at = (ledger.now() + TOKEN_LIFE).isoformat()
        invited = TerminalInvited(name=name, secret_hash=hash_of(secret), expires_at=expires_at)
        ledger.record(invited, actor)
    log.info("Terminal %s invited by %s", name, actor)
    return name


def _require_unused(ledger: Ledger, name: str) -> None:
    if (member := members.latest_named(ledger, name)) and not member.state.is_retired:
        raise Refused(f"There is already a terminal {member.name}.")
    query = """SELECT expires_at FROM invitations
        WHERE name_key = ? AND member IS NULL AND is_replaced = 0"""
    if any(
        ledger.now() <= at for at in ledger.select(datetime.fromisoformat, query, name.casefold())
    ):
        raise Refused(f"There is already an unused token for {name}.")


def invitation_with(ledger: Ledger, secret: str) -> tuple[str, str, int | None]:
    """Its name, when it expires, and the member that has used it."""
    query = """SELECT name, expires_at, member FROM invitations
        WHERE secret_hash = ? AND is_replaced = 0"""
    if not (found := ledger.row(query, hash_of(secret))):
        raise Refused(f"The office doesn't know that token, or has made a newer one. {_AGAIN}")
    return found[0], found[1], found[2]


def admit(ledger: Ledger, application: Application, random: Random) -> Member:
    """The same application again gives the same answer, so a lost reply can be asked for again."""
    _look_over(ledger, application)  # first, so that a stranger can't hold up writes
    with ledger.writing():
        name, member, is_unused = _look_over(ledger, application)
        if is_unused:
            member = member or _enrol(ledger, name, application, random)
            used = InvitationUsed(secret_hash=hash_of(application.secret), member=member.id)
            ledger.record(used, member.actor)
    assert member
    return member


def _look_over(ledger: Ledger, application: Application) -> tuple[str, Member | None, bool]:
    """The invited name, the member that has it and this credential, and whether it is unused."""
    with ledger.reading():
        name, expires_at, used_by = invitation_with(ledger, application.secret)
        member = members.with_credential(ledger, application.credential_hash)
        is_sound = member and member.state in (MemberState.ACTIVE, MemberState.PAUSED)
        if used_by and not (member and is_sound and member.id == used_by):
            raise Refused(f"That token has been used, and each works only once. {_AGAIN}")
        if not used_by and ledger.now() > datetime.fromisoformat(expires_at):
            raise Refused(f"That token expired at {expires_at}. {_AGAIN}")
        if member and not (is_sound and member.name.casefold() == name.casefold()):
            raise CredentialSpent("This terminal's credential can't be used again.")
        if application.is_demo and not programme.require_terms(ledger).is_demo:
            raise Refused(
                "This terminal has the dummy printer, so it can join only a demo office. Set "
                "printer.driver, or start the office with --demo."
            )
    return name, member, not used_by


def _enrol(ledger: Ledger, name: str, application: Application, random: Random) -> Member:
    require_not_frozen(ledger)
    # The same credential gives the same id, even at an office that has forgotten it.
    member_id = int(application.credential_hash[:_ID_DIGITS], 16)
    if not member_id or members.find_member(ledger, member_id):
        raise CredentialSpent("This terminal's credential is too like another's.")
    if (before := members.latest_named(ledger, name)) and not before.state.is_retired:
        _retire(ledger, before, MemberState.REPLACED, "Replaced by a new terminal", KIOSK)
    on_sale = [d.id for d in drawings.unsealed_drawings(ledger) if d.is_on_sale(ledger.now())]
    admitted = TerminalAdmitted(
        member=member_id,
        name=name,
        origin=application.origin,
        credential_hash=application.credential_hash,
        first_drawing=on_sale[0] if on_sale else drawings.last_drawing_number(ledger) + 1,
    )
    ledger.record(admitted, KIOSK)
    member, free = members.member_now(ledger, member_id), _free_lanes(ledger)
    if not free:
        raise Refused(f"All {LANES:,} lanes have been given out, so no terminal can join.")
    for lane in sorted(set(application.lanes).intersection(free)) or [random.choice(free)]:
        ledger.record(LaneGiven(member=member_id, lane=lane), KIOSK)
    programme.announce(ledger)
    ledger.log_once_committed(log.info, "Terminal %s joined", name)
    return member


def renew_lane(ledger: Ledger, member: Member, random: Random) -> None:
    """Give another, if its newest is half used."""
    _, used = members.lanes_of(ledger, member.id)[0]
    if used * 2 < SEEDS_IN_A_LANE or terminal_state(ledger).is_frozen:
        return
    if free := _free_lanes(ledger):
        ledger.record(LaneGiven(member=member.id, lane=random.choice(free)), KIOSK)
        ledger.log_once_committed(log.info, "A new lane for %s", member.actor)
    else:
        log.error("No lane is left for %s", member.actor)


def _free_lanes(ledger: Ledger) -> list[int]:
    """One is taken at random, as an office that has lost records would give the next one twice."""
    return sorted(set(range(LANES)).difference(ledger.select(int, "SELECT lane FROM lanes")))


def set_paused(ledger: Ledger, name: str, is_paused: bool, actor: str) -> Member:
    with ledger.writing():
        member = members.named(ledger, name)
        if member.state not in (MemberState.ACTIVE, MemberState.PAUSED):
            raise Refused(f"Terminal {member.name} is {member.state}. Only a new token mends that.")
        state = MemberState.PAUSED if is_paused else MemberState.ACTIVE
        ledger.record(MemberChanged(member=member.id, state=state), actor)
    log.info("Terminal %s %s by %s", member.name, "paused" if is_paused else "resumed", actor)
    return member


def revoke(ledger: Ledger, name: str, reason: str, actor: str) -> Member:
    reason = checked_reason(reason)
    members.named(ledger, name)  # first, as a write would make a ledger where there is none
    with ledger.writing():
        member = members.named(ledger, name)
        if member.state.is_retired:
            raise Refused(f"Terminal {member.name} is already {member.state}.")
        _retire(ledger, member, MemberState.REVOKED, reason, actor)
    return member


def _retire(ledger: Ledger, member: Member, state: MemberState, reason: str, actor: str) -> None:
    """Its tickets so far stand, and no seal waits for it any more."""
    ledger.record(MemberChanged(member=member.id, state=state, reason=reason), actor)
    ledger.log_once_committed(
        log.warning, "Terminal %s %s by %s: %s", member.name, state, actor, reason
    )
    for drawing in drawings.unsealed_drawings(ledger):
        if drawing.id >= member.first_drawing:
            ledger.record(PartExcused(drawing=drawing.id, member=member.id, reason=reason), actor)
    closing.seal_those_complete(ledger)
