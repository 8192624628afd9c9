"""One unbroken chain of events, spliced from several sources.

All are read side by side. Each next event is taken from the first source whose line follows the
chain so far, so one source fills another's hole, and a forged or garbled line is never taken.
"""

from collections.abc import Iterator

from kiosk.ledger import chain
from kiosk.ledger.chain import Place
from kiosk.ledger.restore.sources import Source


class Strand:
    """A source, and how far it has been read."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.agrees_to = 0  # the last place in the chain at which it has the same line
        self.reached = 0  # the last place at which it has any
        self.line = ""
        self.place: Place | None = None
        self.ends_garbled = False
        self._lines = source.lines()
        self.move_past(0)
        self.origin = self.place and self.place.origin

    def move_past(self, seq: int) -> None:
        """To its first event after that place, if it has one."""
        if self.place and self.place.seq > seq:
            return
        self.place = None
        for line in self._lines:
            place = chain.place_of(line)
            self.ends_garbled = not place
            if place and place.seq > seq:
                self.line, self.place, self.reached = line, place, place.seq
                return

    @property
    def has_more(self) -> bool:
        """Once the splice is done: whether it ends with events that the chain didn't take."""
        return self.reached > self.agrees_to


class Splice:
    def __init__(self, sources: list[Source]) -> None:
        self.strands = list(map(Strand, sources))
        self.tip: Place | None = None

    def __iter__(self) -> Iterator[tuple[str, list[Source]]]:
        """Each line, with the sources that hold it."""
        while chosen := next(filter(self._follows, self.strands), None):
            line, self.tip = chosen.line, chosen.place
            assert self.tip
            holders = []
            for strand in self.strands:
                if strand.place and strand.line == line:
                    strand.agrees_to = self.tip.seq
                    holders.append(strand.source)
                strand.move_past(self.tip.seq)
            yield line, holders

    def _follows(self, strand: Strand) -> bool:
        return strand.place is not None and chain.follows(strand.line, strand.place, self.tip)

    def ends_with(self, strand: Strand) -> bool:
        """Whether the finished chain and the strand end at the same event."""
        is_spent = not strand.has_more and not strand.ends_garbled
        return is_spent and self.tip is not None and strand.agrees_to == self.tip.seq

    def is_foreign(self, strand: Strand) -> bool:
        return self.tip is not None and strand.origin not in (None, self.tip.origin)
