"""Fetching a terminal's own events back from its office."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kiosk.errors import Refused
from kiosk.files import fresh_draft
from kiosk.ledger import journal
from kiosk.ledger.books import Books
from kiosk.ledger.faults import faults_explained
from kiosk.ledger.joined.events import Mark
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.restore.restoration import prepared
from kiosk.ledger.restore.sources import Source
from kiosk.ledger.store import KIOSK, Ledger
from kiosk.link.line import OfficeLine
from kiosk.link.messages import MOST_LINES, EventsReply, EventsRequest


def last_shared(books: Books, office: OfficeLine, head: Mark) -> int:
    """The last event that both have. Each is chained to all before it, so halving finds it."""
    shared, limit = 0, min(head.seq, journal.last_seq(books))
    guess = limit
    while shared < limit:
        if _page(office, guess, 1) == [journal.line_at(books, guess)]:
            shared = guess
        else:
            limit = guess - 1
        guess = (shared + limit + 1) // 2
    return shared


@contextmanager
def fetched(paths: LedgerPaths, office: OfficeLine, first: int) -> Iterator[Source]:
    """Into a file first, so that the ledger isn't locked while the network is waited for."""
    with (
        faults_explained(paths.database),
        fresh_draft(paths.beside(f".{os.getpid()}.back")) as path,
    ):
        with path.open("w", encoding="utf-8") as file:
            while lines := _page(office, first, MOST_LINES):
                file.writelines(f"{line}\n" for line in lines)
                first += len(lines)
        # Not live: this terminal may have recorded more than it had sent.
        yield Source(path, Mirror(path).lines, is_ours=True, is_live=False)


def fetch_back(ledger: Ledger, office: OfficeLine, shared: int) -> None:
    """It is a restore, in which the office's lines come first."""
    paths = replace(ledger.paths, copy_folder=None)  # nobody is here to look a copy over
    with (
        fetched(paths, office, max(shared, 1)) as source,
        prepared(paths, None, None, preferred=source) as restoration,
    ):
        rebuilt = restoration.rebuilt
        if rebuilt.left_out or not rebuilt.splice.ends_with(rebuilt.splice.strands[0]):
            raise Refused("The office's copy of this terminal's records doesn't fit those here.")
        restoration.put_in_place(ledger.clock.now().replace(microsecond=0), KIOSK)
    ledger.prove_usable()


def _page(office: OfficeLine, first: int, count: int) -> list[str]:
    return office.ask("events", EventsRequest(first=first, count=count), EventsReply).lines
