"""Commands that look after the ledger: its audit, a backup, and a restore."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, suppress

from kiosk.cli import output
from kiosk.cli.joining import exchange
from kiosk.cli.progress import metered
from kiosk.cli.prompts import require_confirmation
from kiosk.cli.setup import Setup
from kiosk.errors import KioskError, LedgerFault, Refused
from kiosk.ledger import journal, pausing, tickets
from kiosk.ledger.audit import replay
from kiosk.ledger.audit.remarks import as_finding
from kiosk.ledger.backup import back_up
from kiosk.ledger.restore.restoration import Listing, Rebuilt, prepared
from kiosk.ledger.store import Ledger
from kiosk.ledger.upgrade.steps import old_kiosk_kept_out
from kiosk.link.fetching import fetched
from kiosk.text import counted, inert
from kiosk.wording.journal import event_line


def audit(setup: Setup, arguments: Namespace) -> int:
    paths, total = setup.paths, 0
    setup.ledgers.announce()
    ledger = setup.ledgers.connection()
    if not ledger.exists() and not paths.trace():
        raise Refused(
            f"There is no ledger at {ledger.name} to audit. If there should be, check "
            "state_dir, or bring it back with `kiosk restore FILE`."
        )
    try:
        books = setup.ledgers.view()
        total = tickets.ticket_count(books)
        remarks = replay.audit(books, paths.mirrors, metered("Auditing", journal.last_seq(books)))
    except LedgerFault as fault:
        remarks = [as_finding(fault)]
    for remark in remarks:
        text = inert(setup.worded(remark.text))
        print(f"FINDING: {text}" if remark.is_finding else text)
    findings = sum(remark.is_finding for remark in remarks)
    print(f"{counted(total, 'ticket')} checked: {counted(findings, 'finding')}.")
    return Refused.exit_code if findings else 0


def backup(setup: Setup, arguments: Namespace) -> int:
    setup.ledgers.announce()
    back_up(setup.ledgers.connection(), arguments.file)
    output.tell_of_change(f"Copied the ledger to {inert(str(arguments.file))}.")
    return 0


def restore(setup: Setup, arguments: Namespace) -> int:
    setup.ledgers.announce()
    with ExitStack() as stack:
        is_older = False
        with suppress(LedgerFault):  # which is why it is being restored
            is_older = setup.ledgers.connection().is_older_format()
        if is_older:
            stack.enter_context(old_kiosk_kept_out(setup.paths))
        paths, from_office = setup.paths, None
        if paths.key.exists() and not (arguments.file or paths.exists() or paths.mirror.exists()):
            from_office = stack.enter_context(fetched(paths, setup.office, 1))
        row_price, meter = setup.policy.terms.row_price, metered("Rebuilding")
        restoration = stack.enter_context(
            prepared(paths, arguments.file, row_price, meter, from_office)
        )
        rebuilt = restoration.rebuilt
        output.write_lines(map(inert, [*contents_of(rebuilt), *_warnings_of(rebuilt)]))
        require_confirmation("Set the present ledger aside, and use this one?", arguments.yes)
        aside = restoration.put_in_place(
            setup.ledgers.clock.now().replace(microsecond=0), setup.actor
        )
    with output.after_change("The ledger is restored."):
        ledger = setup.ledgers.upgraded()
        ledger.prove_usable()  # which writes its mirror
        print(inert(f"Restored. What was here before is in {aside}."))
        if paths.key.exists():
            print(_ask_the_office(setup, ledger))
        elif not rebuilt.is_whole:
            print(f"Sales are paused. {pausing.resuming_advice(ledger)}")
    return 0


def _ask_the_office(setup: Setup, ledger: Ledger) -> str:
    try:
        exchange(setup, ledger)
        pausing.require_not_stopped(ledger)
    except KioskError as trouble:
        return inert(f"The office was asked for what it has. {trouble}")
    sold = counted(tickets.ticket_count(ledger), "ticket")
    return f"With what the office had, the ledger has {sold}."


def contents_of(rebuilt: Rebuilt) -> Iterator[str]:
    sold = counted(rebuilt.tickets, "ticket")
    yield f"The restored ledger has {sold}. Its last record is from {rebuilt.last_at}."
    for path, listing in rebuilt.only_outside.items():
        yield f"Only {path} holds these. Anyone may have written there, so look them over:"
        yield from _listed(listing)
    for source, listing in rebuilt.left_out.items():
        yield f"These records in {source.path} don't follow on from the rest, and are left out:"
        yield from _listed(listing)


def _warnings_of(rebuilt: Rebuilt) -> Iterator[str]:
    if not rebuilt.is_whole:
        yield (
            "No whole mirror survives, so whatever happened after that is missing: tickets, voids, "
            "credit, closings, results and payments. The log has a line for each. Tickets sold "
            "since will check as unknown, and a prize paid since will look unpaid."
        )
    elif not rebuilt.is_vouched_for_here:
        yield (
            "If that copy was not up to date, anything later is missing. Then keep a drawing's "
            "number from being used twice with `kiosk resume --drawing N`."
        )


def _listed(listing: Listing) -> Iterator[str]:
    if listing.counts.total() > len(listing.latest):
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in listing.counts.items())
        yield f"  In all: {kinds}. The latest:"
    yield from (f"  {event_line(event)}" for event in listing.latest)
