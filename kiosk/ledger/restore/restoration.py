"""A restore: build a new ledger beside the old, say what it holds, and only then change places.

The write lock is held throughout, so nothing is recorded meanwhile. A running kiosk takes up the
new file by itself. Nothing is deleted: the old files move into a folder of their own.
"""

import logging
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path

from kiosk.errors import Refused
from kiosk.files import fresh_draft, give_to_folder_owner, sync
from kiosk.ledger import chain, events, journal, tickets
from kiosk.ledger.database import FORMAT, PlainBooks, connect, fill_draft
from kiosk.ledger.events import Event
from kiosk.ledger.faults import faults_explained, in_brief
from kiosk.ledger.joined.events import Joined
from kiosk.ledger.journal import Meter
from kiosk.ledger.office.events import (
    DrawPostponed,
    MemberChanged,
    TerminalAdmitted,
    TerminalInvited,
    TermsSet,
    UserSet,
)
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.restore.sources import Source, find_sources
from kiosk.ledger.restore.splice import Splice, Strand
from kiosk.ledger.terminal import terminal_state

log = logging.getLogger(__name__)

_LISTED = 50
# Besides business, these too could do harm if they were forged.
_WORTH_LISTING = (
    *(events.DrawingOpened, events.PinSet, events.SalesResumed),
    *(Joined, TermsSet, TerminalInvited, TerminalAdmitted, MemberChanged, DrawPostponed, UserSet),
)


@dataclass
class Listing:
    """Events for a person to look over: how many of each kind, and the latest."""

    counts: Counter[str] = field(default_factory=Counter)
    latest: deque[Event] = field(default_factory=lambda: deque(maxlen=_LISTED))

    def add(self, event: Event) -> None:
        self.counts[event.body.kind] += 1
        self.latest.append(event)


@dataclass
class Rebuilt:
    """What a new ledger holds, and what it doesn't."""

    splice: Splice
    last_line: str = ""
    last_at: str = ""
    last_business: int = 0  # the place of the last event that sold, paid or settled anything
    tickets: int = 0
    is_office: bool = False
    only_outside: dict[Path, Listing] = field(default_factory=dict)
    left_out: dict[Source, Listing] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        """Whether it reaches the end of a mirror or a live ledger, leaving out none of ours."""
        return bool(self._witnesses) and not any(source.is_ours for source in self.left_out)

    @property
    def is_vouched_for_here(self) -> bool:
        """Whether its end rests on more than a copy, which may have lagged."""
        return any(source.is_ours for source in self._witnesses)

    @property
    def _witnesses(self) -> list[Source]:
        ending = filter(self.splice.ends_with, self.splice.strands)
        return [strand.source for strand in ending if strand.source.is_live]


class Restoration:
    def __init__(self, paths: LedgerPaths, draft: Path, rebuilt: Rebuilt) -> None:
        self.rebuilt = rebuilt
        self._paths = paths
        self._draft = draft

    def put_in_place(
        self, now: datetime, actor: str, load: Callable[[Iterator[str]], None] | None = None
    ) -> Path:
        """Gives the folder that holds the old files. `load` puts the lines in another database."""
        paths, rebuilt = self._paths, self.rebuilt
        restored = events.LedgerRestored(
            missing_since=None if rebuilt.is_whole else rebuilt.last_at
        )
        line = chain.next_line(rebuilt.last_line, now.isoformat(), actor, restored)
        with faults_explained(paths.database):
            with closing(connect(self._draft)) as database:
                database.execute("BEGIN")
                journal.append(database, [line])
                database.commit()
                if load:
                    load(journal.lines_after(PlainBooks(database, self._draft), 0))
            sync(self._draft)
            aside = _new_folder(paths, now)
            # In this order, a kill between any two steps leaves what a second restore needs: the
            # database is never beside another's -wal file, and the mirror goes last.
            _move_into(aside, paths.database, *paths.sidecars)
            if not load:
                self._draft.rename(paths.database)
            sync(aside.parent)
            _move_into(aside, paths.mirror)
        log.warning(
            "Ledger restored by %s up to %s. The old is in %s", actor, rebuilt.last_at, aside
        )
        return aside


@contextmanager
def prepared(
    paths: LedgerPaths,
    named: Path | None,
    row_price: int | None,
    meter: Meter = iter,
    preferred: Source | None = None,
) -> Iterator[Restoration]:
    """`named` is a backup, or a copy of a mirror. `preferred` comes before all other sources."""
    with ExitStack() as stack:
        if not (named or preferred or paths.exists() or paths.trace()):
            raise _nothing_to_restore(paths)
        stack.enter_context(paths.write_lock_held())
        with faults_explained(paths.database), ExitStack() as opened:
            draft = stack.enter_context(fresh_draft(paths.beside(".draft")))
            sources = [*filter(None, [preferred]), *find_sources(paths, named, row_price, opened)]
            rebuilt = _rebuild(draft, sources, meter)
            if better := _longer_history(rebuilt):
                sources.sort(key=lambda source: source is not better)
                rebuilt = _rebuild(draft, sources, meter)
        if not rebuilt.splice.tip and named:
            raise Refused(
                f"{named} doesn't begin with a ledger's first event, exactly as it was written. "
                "A mirror that was edited or reformatted can't be used. Nothing was changed."
            )
        if not rebuilt.splice.tip:
            raise _nothing_to_restore(paths)
        _require_same_ledger(rebuilt, named)
        if rebuilt.is_office != paths.is_office:
            whose = "an office's" if rebuilt.is_office else "a terminal's"
            raise Refused(f"Those records are {whose}, so they can't go here. Nothing was changed.")
        yield Restoration(paths, draft, rebuilt)


def _rebuild(draft: Path, sources: list[Source], meter: Meter) -> Rebuilt:
    rebuilt = Rebuilt(Splice(sources))

    def lines() -> Iterator[str]:
        for line, holders in rebuilt.splice:
            event = _readable(line, holders[0])
            rebuilt.last_line, rebuilt.last_at = line, event.at
            if is_business := events.is_business(event.body):
                rebuilt.last_business = event.seq
            is_worth_listing = is_business or isinstance(event.body, _WORTH_LISTING)
            if is_worth_listing and not any(s.is_ours for s in holders):
                rebuilt.only_outside.setdefault(holders[0].path, Listing()).add(event)
            yield line

    os.truncate(draft, 0)
    fill_draft(draft, meter(lines()))
    with closing(PlainBooks(connect(draft), draft)) as books:
        rebuilt.tickets = tickets.ticket_count(books)
        rebuilt.is_office = terminal_state(books).is_office
        for strand in rebuilt.splice.strands:
            if strand.has_more:
                for event in _business_left_out(strand, books):
                    rebuilt.left_out.setdefault(strand.source, Listing()).add(event)
    return rebuilt


def _readable(line: str, source: Source) -> Event:
    """A line that the chain vouches for was written so, and can't be passed over."""
    try:
        event = chain.parse(line)
        if isinstance(event.body, events.LedgerCreated) and event.body.format > FORMAT:
            raise ValueError(f"format {event.body.format}")
    except ValueError as error:
        raise Refused(
            f"{source.path} has a record that this release can't read ({in_brief(error)}). "
            "If a newer one wrote it, upgrade lottery-kiosk. Nothing was changed."
        ) from error
    return event


def _business_left_out(strand: Strand, books: PlainBooks) -> Iterator[Event]:
    for line in strand.source.lines():
        with suppress(ValueError):
            event = chain.parse(line)
            body = event.body
            if event.seq <= strand.agrees_to or not events.is_business(body):
                continue
            # An older format may tell the same history in another order, so go by its tickets.
            if not strand.source.is_upgraded or (
                isinstance(body, events.TicketIssued) and not tickets.is_sold(books, body.number)
            ):
                yield event


def _longer_history(rebuilt: Rebuilt) -> Source | None:
    """A source that parts from the chain only where the chain has nothing more to lose.

    So it is when a new machine has made a blank ledger, or a mirror turns up after a restore.
    """
    for strand in rebuilt.splice.strands:
        if strand.source in rebuilt.left_out and rebuilt.last_business <= strand.agrees_to:
            return strand.source
    return None


def _require_same_ledger(rebuilt: Rebuilt, named: Path | None) -> None:
    for strand in rebuilt.splice.strands:
        if strand.source.path == named and rebuilt.splice.is_foreign(strand):
            raise Refused(
                f"{named} is another ledger's, and this one has records of its own. To put it here "
                "all the same, move this one's files out of the state folder. Nothing was changed."
            )


def _nothing_to_restore(paths: LedgerPaths) -> Refused:
    return Refused(
        f"No mirror of {paths.database} survives. Name a backup or a mirror's copy: "
        "`kiosk restore FILE`."
    )


def _new_folder(paths: LedgerPaths, now: datetime) -> Path:
    names = (paths.beside(f".set-aside-{now:%Y%m%d}-{number}") for number in count(1))
    folder = next(name for name in names if not name.exists())
    folder.mkdir(mode=0o700)
    give_to_folder_owner(folder)
    return folder


def _move_into(folder: Path, *paths: Path) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            path.rename(folder / path.name)
    sync(folder)
