"""Terminals and their office."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from kiosk.ledger import journal
from kiosk.ledger.joined.contact import Contact
from kiosk.ledger.joined.membership import last_heard
from kiosk.ledger.office.events import Alert
from kiosk.ledger.office.fleet import TerminalReport
from kiosk.ledger.office.uploads import Imported
from kiosk.ledger.store import Ledger
from kiosk.text import counted, day_and_time

NO_URL = "office.listen doesn't say what terminals should call. Set office.url."
_ALERTS = {
    Alert.CLONED: "It has sent two different records, so its disk was copied or put back. It is "
    "stopped, and the second record's tickets are refunded. It needs a new token.",
    Alert.RULE_BROKEN: "It sent records that break the rules, and they don't count. It may have "
    "been tampered with. The audit says more.",
    Alert.LATE: "Records came from it too late to count. Such tickets are refunded.",
    Alert.PART_DIFFERS: "It sealed a part that differs from what the office counted.",
    Alert.AHEAD: "It has heard news that the office has no record of. If the office's disk was "
    "put back, stop the office, and run `kiosk office restore` with its latest mirror.",
    Alert.UNKNOWN_PAYMENT: "It reports a payment that the office has no record of. Only a manager "
    "can now pay that ticket.",
    Alert.UNUSUAL_SALES: "Its sales today are far above its busiest day before. If it was stolen, "
    "revoke it.",
    Alert.GUESSING: "It has tried many unknown codes, and is being slowed down.",
    Alert.RESTORED: "Its ledger was restored. Whatever it had not sent may be lost.",
}


def alert_words(alert: Alert) -> str:
    return _ALERTS[alert]


def concern_lines(report: TerminalReport) -> Iterator[str]:
    name = report.member.name
    yield from (f"{name}: {words}" for words in health_lines(report))
    for alert, at in report.alerts:
        yield f"{name}, {day_and_time(at.replace(second=0))}: {alert_words(alert)}"


def health_lines(report: TerminalReport) -> Iterator[str]:
    if not report.sighting or report.member.state.is_retired:
        return
    health = report.sighting.health
    if health.trouble:
        yield health.trouble
    if health.is_box_full:
        yield "Its cash box is full. Empty it, and record the count there."
    if health.incidents:
        yield f"It has {counted(health.incidents, 'cash incident')}. Count its cash box."


def import_words(imported: Imported) -> str:
    name = imported.member.name
    if imported.is_fork:
        return f"That differs from what {name} has sent, so its tickets are set aside for refund."
    return f"Took in {counted(imported.new, 'new record')} of {name}'s."


def contact_words(ledger: Ledger, contact: Contact) -> str:
    """How far behind its office a running terminal is."""
    backlog = None if contact.head is None else journal.last_seq(ledger) - contact.head
    unsent = f", {counted(backlog, 'record')} to send" if backlog else ""
    if contact.heard_at is not None and not contact.trouble:
        return f"Office in touch{unsent}"
    if contact.heard_at is not None:
        heard_at = ledger.now() - timedelta(seconds=ledger.clock.uptime() - contact.heard_at)
    elif heard := last_heard(ledger):
        heard_at = datetime.fromisoformat(heard.time).astimezone()
    else:
        return "Office never heard"
    return f"Office last heard {day_and_time(heard_at.replace(second=0))}{unsent}"
