"""The journal's form: each event as one line of JSON, chained to the one before.

A line ends with its digest: the SHA-256 of the previous line's digest, in hex, followed by this
line up to the comma before "digest". Lines are stored and copied as text and never written anew, so
a digest holds whatever a later release would do with the same event.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from pydantic import ConfigDict

from kiosk.ledger.events import Body, Event, is_business
from kiosk.ledger.facts import Count, F, Hex, Strict

_ENDING = ',"digest":"{}"}}'
_ENDING_LENGTH = len(_ENDING.format(sha256().hexdigest()))


class Place(Strict):
    """Where a line stands in its chain. It can be read whatever the line's body holds."""

    model_config = ConfigDict(extra="ignore")

    origin: Hex
    seq: Count
    digest: Hex


def place_of(line: str) -> Place | None:
    """None for a line that is no event."""
    try:
        return Place.model_validate_json(line)
    except ValueError:
        return None


def parse(line: str) -> Event:
    return Event.model_validate_json(line)


def kinds_among(lines: Iterable[str], kind: type[F]) -> Iterator[F]:
    """The bodies of one rare kind, without reading every line."""
    sign = f'"kind":"{kind.model_fields["kind"].default}"'
    for line in lines:
        with suppress(ValueError):
            if sign in line and isinstance(body := parse(line).body, kind):
                yield body


def holds_business(line: str) -> bool:
    with suppress(ValueError):
        return is_business(parse(line).body)
    return False


def hash_of(line: str) -> str:
    """Names any line, even one that is no event."""
    return sha256(line.encode()).hexdigest()


def first_line(origin: str, at: str, actor: str, body: Body) -> str:
    return _written(Event(origin=origin, seq=1, at=at, actor=actor, body=body), "")


def next_line(previous_line: str, at: str, actor: str, body: Body) -> str:
    previous = Place.model_validate_json(previous_line)
    event = Event(origin=previous.origin, seq=previous.seq + 1, at=at, actor=actor, body=body)
    return _written(event, previous.digest)


def follows(line: str, place: Place | Event, previous: Place | Event | None) -> bool:
    """Whether the line, which claims this place, is the unaltered next one after `previous`."""
    origin, seq, digest = (
        (previous.origin, previous.seq, previous.digest) if previous else (place.origin, 0, "")
    )
    is_next = (place.origin, place.seq) == (origin, seq + 1)
    return is_next and is_digested_after(line, digest)


def is_digested_after(line: str, previous_digest: str) -> bool:
    return line == _with_digest(line[:-_ENDING_LENGTH], previous_digest)


def _written(event: Event, previous_digest: str) -> str:
    return _with_digest(event.model_dump_json().removesuffix("}"), previous_digest)


def _with_digest(opening: str, previous_digest: str) -> str:
    return opening + _ENDING.format(sha256((previous_digest + opening).encode()).hexdigest())
