"""How long a terminal may sell on without its office."""

import asyncio
import math
from dataclasses import dataclass, field
from datetime import datetime

from kiosk.errors import Refused
from kiosk.ledger import timekeeping
from kiosk.ledger.clock import Clock
from kiosk.ledger.joined.events import OfficeHeard
from kiosk.ledger.offers import SalesShut
from kiosk.ledger.store import Ledger
from kiosk.text import counted

IN_TOUCH_SECONDS = 30


@dataclass
class Contact:
    """What this process knows of the office. It changes too often to be written down."""

    first_call_until: float = -math.inf  # sales wait for it, as it would show up an old disk
    heard_at: float | None = None  # by the machine's uptime
    trouble: str | None = None  # with the last call
    head: int | None = None  # the last of this terminal's events that the office has
    sales: dict[int, int] = field(default_factory=dict)  # the whole lottery's, by drawing

    async def first_call_made(self, clock: Clock) -> None:
        while clock.uptime() < self.first_call_until:
            await asyncio.sleep(0.02)


class OutOfTouch(Refused):
    def __init__(self, why: str, contact: Contact) -> None:
        remedy = contact.trouble or "`kiosk sync` calls it."
        super().__init__(f"{why} {remedy}", "The office can't be reached")


def require_in_touch(ledger: Ledger, heard: OfficeHeard | None, contact: Contact) -> None:
    if ledger.clock.uptime() < contact.first_call_until:
        raise SalesShut("Calling the office")
    if not heard:
        raise OutOfTouch("This terminal has yet to hear from its office.", contact)
    allowed = heard.offline_hours * 3600
    if contact.heard_at is not None:
        silence = ledger.clock.uptime() - contact.heard_at
        if silence < (allowed or (0 if contact.trouble else IN_TOUCH_SECONDS)):
            return
    if not allowed:
        raise OutOfTouch("This terminal sells only while it is in touch with its office.", contact)
    timekeeping.require_believable(ledger)
    if (ledger.now() - datetime.fromisoformat(heard.time)).total_seconds() >= allowed:
        hours = counted(heard.offline_hours, "hour")
        raise OutOfTouch(f"This terminal has not heard from its office for {hours}.", contact)
