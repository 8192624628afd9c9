"""The cash box, its incidents, and refunds."""

from collections.abc import Iterator, Sequence

from drivers.cash.media import MEDIA
from kiosk.ledger.cash.box import CashBox, CashPeriod, DatedIncident, Emptying
from kiosk.ledger.cash.refunds import Refund, RefundClaim
from kiosk.ledger.events import CashIncident, Incident
from kiosk.lottery.money import money
from kiosk.text import counted, day_and_time, inert
from kiosk.wording.columns import amount_lines, figure_line

_LISTED = 10  # of each kind of thing, so that a slip fits a printer's buffer
_INCIDENTS = {
    Incident.LOST_EVENTS: "had more events than it could keep, and about {} were lost",
    Incident.RESTART: "restarted, or may have, while it could take money",
    Incident.STRANGE_MONEY: "took something of no value here, at position {}",
    Incident.SERVICE: "needed attention (event {})",
    Incident.FRAUD: "signalled fraud (event {})",
    Incident.KEPT: "may have kept money that it didn't count (event {})",
    Incident.UNKNOWN: "gave a signal that isn't known (event {})",
}


def incident_words(incident: CashIncident, currency: str) -> str:
    what = _INCIDENTS[incident.incident].format(incident.detail)
    doubt = f" A note of {money(incident.cents, currency)} is in doubt." if incident.cents else ""
    return f"The {MEDIA[incident.medium].device} {what}.{doubt}"


def box_lines(box: CashBox, currency: str, most: int | None = _LISTED) -> Iterator[str]:
    """With the latest `most` incidents and refunds."""
    emptied = box.last_emptying
    yield f"Cash box, since {day_and_time(emptied.at.replace(second=0))}" if emptied else "Cash box"
    for medium, cents, pieces in box.piles:
        label = f"  {pieces:,} x {money(cents, currency)} {inert(medium).removesuffix('s')}"
        yield figure_line(label, money(cents * pieces, currency))
    amounts = {"In the box": box.total, "Unspent credit": box.credit.cents}
    amounts[f"Owed on {counted(box.refunds_owed, 'refund')}"] = box.owed
    yield from amount_lines(amounts, currency)
    refunds = [refund_line(refund, currency) for refund in box.without_slip]
    yield from _listed("Refunds with no slip", refunds, most)
    yield from _incident_lines(box.incidents, currency, most)


def emptying_lines(expected: int, counted_cents: int, currency: str) -> Iterator[str]:
    amounts = {"Expected": expected, "Counted": counted_cents}
    yield from amount_lines(amounts | _difference(expected - counted_cents), currency)


def emptying_receipt(
    before: CashBox, counted_cents: int, currency: str, most: int | None = _LISTED
) -> list[str]:
    lines = [*box_lines(before, currency, most), "", "Emptied"]
    return [*lines, *emptying_lines(before.total, counted_cents, currency)]


def cash_period_lines(cash: CashPeriod, currency: str) -> Iterator[str]:
    yield "The cash box on these days"
    amounts = {"In it before": cash.in_box_before, "Put in": cash.inserted}
    amounts |= {"Counted out": cash.counted, **_difference(cash.short)}
    amounts |= {"In it after": cash.in_box, "Refunds owed": cash.owed}
    yield from amount_lines(amounts, currency)
    emptyings = [_emptying_line(emptying, currency) for emptying in cash.emptyings]
    yield from _listed("Emptied", emptyings, _LISTED)
    yield from _incident_lines(cash.incidents, currency, _LISTED)


def refund_slip_lines(refund: Refund, currency: str) -> list[str]:
    return [
        f"REFUND SLIP {refund.number}",
        f"We owe you {money(refund.cents, currency)}",
        "",
        "It is in no drawing. Staff will pay it, once. Or scan it, or type its code, at this "
        "terminal, to spend it.",
        "",
    ]


def refund_line(refund: Refund, currency: str) -> str:
    when = day_and_time(refund.issued_at.replace(second=0))
    return f"Refund {refund.number}: {money(refund.cents, currency)}, {when}"


def refund_claim_lines(claim: RefundClaim, currency: str) -> Iterator[str]:
    refund = claim.refund
    yield refund_line(refund, currency)
    if not refund.has_slip:
        yield "Take care: its slip may not have reached its owner. Ask when and how they paid."
    if refund.missing_since:
        yield f"Take care: the records from after {refund.missing_since} were lost."
        yield "If it was paid or spent since then, the ledger can't know."


def _difference(short: int) -> dict[str, int]:
    return {"Over" if short < 0 else "Short": abs(short)}


def _emptying_line(emptying: Emptying, currency: str) -> str:
    found, expected = (money(cents, currency) for cents in (emptying.counted, emptying.expected))
    return f"{day_and_time(emptying.at.replace(second=0))}: counted {found}, expected {expected}"


def _incident_lines(
    incidents: list[DatedIncident], currency: str, most: int | None
) -> Iterator[str]:
    lines = [
        f"{day_and_time(at.replace(second=0))}: {incident_words(what, currency)}"
        for at, what in incidents
    ]
    yield from _listed("Incidents", lines, most) if lines else ["No incidents"]


def _listed(heading: str, entries: Sequence[str], most: int | None) -> Iterator[str]:
    shown = entries[-most:] if most else entries
    if entries:
        yield f"{heading}: {len(entries):,}{', the latest' if len(shown) < len(entries) else ''}"
    yield from (f"  {entry}" for entry in shown)
