"""What the menu shows of the ledger, worked out again only when it may have changed."""

from dataclasses import dataclass, replace
from datetime import datetime

from kiosk.ledger import journal
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.joined.events import Joined, OfficeHeard
from kiosk.ledger.joined.membership import last_heard, membership
from kiosk.ledger.notices import Billboard, billboard_for
from kiosk.ledger.offers import current_offer
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import TerminalState, terminal_state
from kiosk.selling.policy import Policy


@dataclass(frozen=True)
class Outlook:
    billboard: Billboard
    credit: Credit
    state: TerminalState
    joined: Joined | None
    heard: OfficeHeard | None
    office_sales: dict[int, int]
    last_line: str
    taken_at: datetime

    def holds(self, last_line: str, now: datetime) -> bool:
        """For a minute at most, so that a new time zone is noticed."""
        terms, then = self.billboard.offer.terms, self.taken_at
        turns = (time for time in (terms.cutoff, terms.draw_at) if time)
        is_recent = 0 <= (now - then).total_seconds() < 60
        return last_line == self.last_line and is_recent and not any(then < t <= now for t in turns)


def outlook_now(
    ledger: Ledger, policy: Policy, office_sales: dict[int, int], before: Outlook | None
) -> Outlook:
    with ledger.reading():
        last_line, now = journal.last_line(ledger), ledger.now()
        if before and before.holds(last_line, now) and before.office_sales == office_sales:
            return before
        offer, state = current_offer(ledger, policy.terms, now, policy.demo), terminal_state(ledger)
        offer = replace(offer, sales=office_sales.get(offer.drawing, offer.sales))
        joined, heard = (membership(ledger), last_heard(ledger)) if state.member else (None, None)
        billboard, credit = billboard_for(ledger, offer), credit_of(ledger)
        return Outlook(billboard, credit, state, joined, heard, office_sales, last_line, now)
