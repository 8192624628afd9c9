"""Progress through long work, for a person who is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from kiosk.ledger.journal import Meter


@dataclass(frozen=True)
class Progress:
    step: Callable[[], object] = lambda: None
    print: Callable[[str], None] = print  # to standard output, without breaking the bar


@contextmanager
def progress_through(tickets: int) -> Iterator[Progress]:
    if tickets < 2 or not sys.stderr.isatty():
        yield Progress()
        return
    from tqdm import tqdm

    with tqdm(total=tickets, unit=" tickets", leave=False) as bar:
        yield Progress(bar.update, bar.write)


def metered(work: str, events: int | None = None) -> Meter:
    def meter(lines: Iterator[str]) -> Iterator[str]:
        if not sys.stderr.isatty():
            return lines
        from tqdm import tqdm

        return iter(tqdm(lines, work, events, leave=False, unit=" events", delay=0.5))

    return meter
