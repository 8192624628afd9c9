"""Fitting what a terminal sends, or what is carried from it by hand, to what the office has."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

from kiosk.errors import Refused
from kiosk.ledger import chain, journal
from kiosk.ledger.joined.events import Joined, Mark
from kiosk.ledger.office import admission, closing, intake, members
from kiosk.ledger.office.members import Member
from kiosk.ledger.store import Ledger


def take_upload(
    ledger: Ledger, member_id: int, after: Mark, lines: list[str], is_fork: bool, random: Random
) -> None:
    """Lines that don't fit on are passed over. The terminal sees that from the head."""
    with ledger.writing():
        member = members.member_now(ledger, member_id)
        if not is_fork:
            if not _has(ledger, member, after):
                return
            known = list(
                itertools.islice(intake.lines_from(ledger, member, after.seq + 1), len(lines))
            )
            same = next((n for n, line in enumerate(known) if line != lines[n]), len(known))
            is_fork, lines = same < len(known), lines[same:]
            if is_fork and not any(map(chain.holds_business, lines)):
                return  # it has only been put back to an earlier state, and will fetch the rest
        if is_fork:
            intake.set_apart(ledger, member, lines)
        elif lines:
            intake.extend_chain(ledger, member, lines)
            admission.renew_lane(ledger, member, random)
            closing.seal_those_complete(ledger)


def _has(ledger: Ledger, member: Member, mark: Mark) -> bool:
    if not 0 < mark.seq < member.head.seq:
        return mark in (member.head, Mark())
    return chain.hash_of(next(intake.lines_from(ledger, member, mark.seq))) == mark.hash


@dataclass(frozen=True)
class Imported:
    member: Member  # as it is afterwards
    new: int  # events
    is_fork: bool


def import_mirror(ledger: Ledger, read: Callable[[], Iterator[str]], random: Random) -> Imported:
    """A page at a time, so that terminals' uploads go on meanwhile."""
    member = _owner_of(ledger, read())
    after, lines = Mark(), _whole_lines(read())
    first_new: list[str] = []
    known = intake.lines_from(ledger, member, 1)
    for line in lines:
        if line != next(known, None):
            first_new = [line]
            break
        after = Mark(seq=after.seq + 1, hash=chain.hash_of(line))
    is_fork = bool(first_new) and after.seq < member.head.seq
    if is_fork and not any(map(chain.holds_business, itertools.islice(read(), after.seq, None))):
        return Imported(member, 0, False)
    new = 0
    for page in journal.pages_of(itertools.chain(first_new, lines)):
        take_upload(ledger, member.id, after, page, is_fork, random)
        after = Mark(seq=after.seq + len(page), hash=chain.hash_of(page[-1]))
        new += len(page)
    return Imported(members.member_now(ledger, member.id), new, is_fork)


def _whole_lines(lines: Iterator[str]) -> Iterator[str]:
    """Only the last may be half-written."""
    return filter(chain.place_of, lines)


def _owner_of(ledger: Ledger, lines: Iterator[str]) -> Member:
    """A file has no credential to vouch for it, so its chain must be whole."""
    previous, owner = None, None
    for number, line in enumerate(lines, 1):
        place = chain.place_of(line)
        if previous and not place and next(lines, None) is None:
            break
        if not place or not chain.follows(line, place, previous):
            raise Refused(
                f"That is no terminal's mirror, exactly as it was written: see its line {number}. "
                "Nothing was changed."
            )
        previous = place
        for joining in chain.kinds_among([line], Joined):
            owner = members.find_member(ledger, joining.member)
    if not (owner and previous and owner.origin == previous.origin):
        raise Refused("That is not the mirror of a terminal of this office. Nothing was changed.")
    return owner
