"""Commands for the office's terminals."""

from argparse import Namespace
from random import SystemRandom

from kiosk.cli import output
from kiosk.cli.progress import metered
from kiosk.cli.setup import Setup
from kiosk.errors import Refused, UsageError
from kiosk.ledger.mirror import Mirror
from kiosk.ledger.office import admission, members, uploads
from kiosk.ledger.office.fleet import TerminalReport, report_on, terminal_reports
from kiosk.link.keys import Key, new_secret
from kiosk.lottery.money import decimal
from kiosk.office.certificate import own_fingerprint
from kiosk.text import inert
from kiosk.wording.cells import Record
from kiosk.wording.office import NO_URL, concern_lines, import_words

_COLUMNS = {"name": 16, "state": 8, "last_seen": 25, "backlog": 7, "sold_today": 0}


def invite(setup: Setup, arguments: Namespace) -> int:
    if not (url := setup.settings.office.terminals_url):
        raise UsageError(NO_URL)
    ledger = setup.ledgers.for_writing()
    token = Key(url=url, fingerprint=own_fingerprint(ledger), secret=new_secret())
    name = admission.invite(ledger, arguments.name, token.secret, setup.actor)
    before = members.latest_named(ledger, name)
    with output.after_change(f"A token for {name} was made."):
        print(token.as_token())
    output.note(f"Within a day, run `kiosk join` with this on {name}. It works once.")
    if before and not before.state.is_retired:
        output.note(f"A new terminal that uses it replaces the present {before.name}.")
    return 0


def list_terminals(setup: Setup, arguments: Namespace) -> int:
    if arguments.clear:
        members.named(setup.ledgers.for_reading(), arguments.clear)
        cleared = members.clear_alerts(setup.ledgers.for_writing(), arguments.clear, setup.actor)
        output.tell_of_change(f"The alerts for {cleared.name} are cleared.")
        return 0
    books = setup.ledgers.for_reading()
    reports = terminal_reports(books, setup.ledgers.now(books))
    if arguments.json:
        output.write_json(map(_record, reports))
    elif not reports:
        print("No terminal has joined yet. `kiosk office invite NAME` makes a token for one.")
    else:
        output.write_table(_COLUMNS, map(_record, reports))
        concerns = [line for report in reports for line in concern_lines(report)]
        output.write_lines(["", *map(inert, concerns)] if concerns else [])
    return 0


def _record(report: TerminalReport) -> Record:
    member, seen = report.member, report.sighting
    return {
        "name": member.name,
        "state": report.state,
        "last_seen": seen and seen.at.isoformat(),
        "backlog": seen and seen.health.backlog,
        "received": member.head.seq,
        "sold_today": report.tickets_today,
        "takings": decimal(report.taken),
        "paid_out": decimal(report.paid_out),
        "in_box": seen and decimal(seen.health.in_box),
        "trouble": seen and seen.health.trouble,
        "alerts": [alert for alert, _ in report.alerts],
        "release": seen and seen.health.release,
        "joined_at": member.joined_at,
    }


def revoke(setup: Setup, arguments: Namespace) -> int:
    ledger = setup.ledgers.for_writing()
    member = admission.revoke(ledger, arguments.name, arguments.reason, setup.actor)
    output.tell_of_change(f"Terminal {member.name} is shut out. Its tickets so far stand.")
    return 0


def import_mirror(setup: Setup, arguments: Namespace) -> int:
    ledger, mirror = setup.ledgers.for_writing(), Mirror(arguments.file)
    try:
        next(mirror.lines(), None)
    except OSError as error:
        raise Refused(f"{arguments.file} can't be read: {error.strerror}.") from None
    imported = uploads.import_mirror(
        ledger, lambda: metered("Importing")(mirror.lines()), SystemRandom()
    )
    report = report_on(ledger, imported.member, ledger.now())
    output.tell_of_change(import_words(imported), *concern_lines(report))
    return 0
