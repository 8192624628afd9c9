"""One whole exchange with the office: this terminal's events go up, and the lottery's news down.

The office's head is the only cursor, so a lost or repeated message costs nothing. Until the head
is known to be a point in this journal, nothing is sent and nothing recorded. If it isn't one, this
ledger has been put back to an earlier state, or has a twin:

- with no business of its own since they parted, it takes the office's lines, and goes on;
- with business, it hands that in apart, to be refunded, and the office stops it.
"""

import logging
import math
from collections.abc import Callable
from contextlib import suppress

from kiosk.errors import KioskError, Refused
from kiosk.ledger import chain, journal
from kiosk.ledger.joined import hearing, membership
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.joined.events import Mark, OfficeHeard
from kiosk.ledger.mirror_keeper import loss_shown_by_copy
from kiosk.ledger.office.news import MOST_DRAWINGS
from kiosk.ledger.office.sightings import Health
from kiosk.ledger.store import Ledger
from kiosk.ledger.terminal import terminal_state
from kiosk.link import fetching
from kiosk.link.line import OfficeLine
from kiosk.link.messages import ShutOut, SyncReply, SyncRequest, Unavailable

log = logging.getLogger(__name__)

_MOST_IDLE_ROUNDS = 5


class Syncer:
    def __init__(
        self, ledger: Ledger, office: OfficeLine, contact: Contact, health: Callable[[], Health]
    ) -> None:
        self._ledger = ledger
        self._office = office
        self._contact = contact
        self._health = health
        self._member: int | None = None
        self._sent: Mark | None = None  # the office has this journal up to here
        self._is_fork = False  # though it has set the last of that apart
        self._unrecorded: OfficeHeard | None = None

    @property
    def backlog(self) -> int | None:
        """None until the office has said what it has."""
        return journal.last_seq(self._ledger) - self._sent.seq if self._sent else None

    def exchange(self, record_contact: bool = False) -> None:
        """With `record_contact`, later processes will know of it even if it brought no news."""
        try:
            membership.seal_due_parts(self._ledger)
            idle_rounds = 0
            while True:
                before = self._sent, membership.news_mark(self._ledger)
                is_heard, has_more_news = self._round(record_contact)
                record_contact &= not is_heard
                if is_heard and not has_more_news and not self.backlog:
                    break
                is_idle = before == (self._sent, membership.news_mark(self._ledger))
                if (idle_rounds := idle_rounds + is_idle) > _MOST_IDLE_ROUNDS:
                    raise Unavailable("The office doesn't take this terminal's records.")
        except KioskError as error:
            self._note_failure(error)
            raise
        finally:
            self._contact.first_call_until = -math.inf
        if self._contact.trouble:
            log.info("The office can be reached again")
        self._contact.trouble = None

    def _round(self, record_contact: bool) -> tuple[bool, bool]:
        """Gives whether the office's answer could be taken in, and whether it has more news."""
        ledger = self._ledger
        request, asked_at = self._request(), ledger.clock.uptime()
        reply = self._office.ask("sync", request, SyncReply)
        if not self._find_place(request, reply.head):
            return False, False
        if reply.member != terminal_state(ledger).member:
            raise Refused("This terminal's joining was cut short. Run `kiosk join` again.")
        heard = hearing.heard_now(ledger, reply.terms_of_sale, asked_at)
        is_recorded = hearing.hear(ledger, heard, request.news_after, reply.news, record_contact)
        self._unrecorded = None if is_recorded else heard
        self._contact.heard_at, self._contact.sales = asked_at, reply.terms_of_sale.sales
        self._contact.head = self._sent.seq if self._sent else None
        membership.seal_due_parts(ledger)
        return True, len(reply.news) == MOST_DRAWINGS

    def _request(self) -> SyncRequest:
        ledger = self._ledger
        with ledger.reading():
            member = terminal_state(ledger).member
            if member != self._member or (self._sent and not journal.has(ledger, self._sent)):
                self._member, self._sent, self._is_fork = member, None, False
            unsent = journal.lines_after(ledger, self._sent.seq) if self._sent else ()
            lines = next(journal.pages_of(unsent), [])
            last_seq, news_after = journal.last_seq(ledger), membership.news_mark(ledger)
        if not self._sent and (loss := loss_shown_by_copy(ledger)):
            raise loss  # going on would part this journal from its own lost records
        return SyncRequest(
            last_seq=last_seq,
            news_after=news_after,
            health=self._health(),
            after=self._sent or Mark(),
            lines=lines,
            is_fork=self._is_fork and bool(lines),
        )

    def _find_place(self, request: SyncRequest, head: Mark) -> bool:
        """False if the ledger had to be rebuilt, so that the answer is out of date."""
        ledger = self._ledger
        if journal.has(ledger, head):
            self._sent, self._is_fork = head, False
        elif self._is_fork:
            self._sent = journal.mark_at(ledger, request.after.seq + len(request.lines))
        else:
            shared = fetching.last_shared(ledger, self._office, head)
            if any(map(chain.holds_business, journal.lines_after(ledger, shared))):
                if not terminal_state(ledger).member:
                    raise Refused(
                        f"This ledger is not the one that joined the office. Put that back, or "
                        f"remove {self._office.key_file} and join with a new token."
                    )
                self._sent, self._is_fork = journal.mark_at(ledger, shared), True
            else:
                self._sent, self._contact.first_call_until = None, math.inf  # which holds sales
                fetching.fetch_back(ledger, self._office, shared)
                return False
        return True

    def _note_failure(self, error: KioskError) -> None:
        if str(error) != self._contact.trouble:
            log.warning("%s", error)
        self._contact.trouble = str(error)
        # So the next call is a short one, whose refusal can't be cut off in mid-upload.
        self._sent, self._is_fork = None, False
        unrecorded, self._unrecorded = self._unrecorded, None
        with suppress(KioskError):
            if isinstance(error, ShutOut):
                hearing.note_turned_away(self._ledger)
            elif unrecorded:  # so that a restart doesn't cut its time offline short
                hearing.hear_late(self._ledger, unrecorded)
