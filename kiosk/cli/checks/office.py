"""An office's server and terminals, and a terminal's way to its office."""

from contextlib import closing

from kiosk.cli.checks import Amiss
from kiosk.cli.setup import Setup
from kiosk.errors import Refused
from kiosk.ledger import drawings, journal, pausing
from kiosk.ledger.joined.membership import membership, news_mark
from kiosk.ledger.office import parts, programme
from kiosk.ledger.office.fleet import terminal_reports
from kiosk.link.messages import SyncReply, SyncRequest, Unavailable
from kiosk.lottery.terms import Terms
from kiosk.text import counted
from kiosk.wording.office import NO_URL, concern_lines


def check_link(setup: Setup) -> str:
    books = setup.ledgers.view()
    if not (joined := membership(books)):
        raise Amiss("This terminal has a key, but its ledger hasn't joined. Run `kiosk sync`.")
    setup.policy.require_fit_to_join()
    last_seq = journal.last_seq(books)
    request = SyncRequest(last_seq=last_seq, news_after=news_mark(books), health=None)
    try:
        head = setup.office.ask("sync", request, SyncReply).head
    except Unavailable as trouble:
        raise Amiss(f"{trouble} Sales go on for as long as the office allows.") from None
    if not journal.has(books, head):
        raise Amiss("The office has records of this terminal's that it lacks. Run `kiosk sync`.")
    pausing.require_not_stopped(books)
    return f"Joined as {joined.name}, with {counted(last_seq - head.seq, 'record')} to send."


def check_server(setup: Setup) -> str:
    from kiosk.link.https import HttpsWire
    from kiosk.office.certificate import fingerprint_in

    terms, url = programme.require_terms(setup.ledgers.view()), setup.settings.office.own_url
    if fingerprint_in(setup.paths.key) != terms.certificate:
        raise Refused(f"{setup.paths.key} is not the key that the terminals know this office by.")
    with closing(HttpsWire(url, terms.certificate)) as wire:
        if wire.request("GET", "/health", b"", {})[0] != 200:
            raise Refused(f"The server at {url} can't use its books. See its log.")
    if not setup.settings.office.terminals_url:
        raise Amiss(NO_URL)
    return f"It answers at {url}."


def check_terms(setup: Setup) -> str:
    books, wanted = setup.ledgers.view(), setup.policy.terms
    pausing.require_not_frozen(books)
    served = programme.terms_set(books)
    if served and (differences := Terms.from_json(served.terms).differences(wanted)):
        raise Amiss(f"The server was started with {differences}. Restart it, to read the settings.")
    unsealed, now = drawings.unsealed_drawings(books), setup.ledgers.now(books)
    for drawing in unsealed:
        if drawing.is_in_doubt or (drawing.draw_at and drawing.draw_at <= now):
            raise Refused(
                f"Drawing {drawing.id} may have been drawn, but has no seal. Run `kiosk office "
                "close` if it was, or `kiosk office postpone` if it wasn't."
            )
        if not drawing.is_on_sale(now) and (missing := parts.waiting_for(books, drawing.id)):
            raise Amiss(parts.waiting_words(books, drawing.id, missing))
        if differences := drawing.terms.differences(wanted):
            raise Amiss(f"Drawing {drawing.id} was announced with {differences}, and keeps that.")
    return f"Drawing {unsealed[0].id} is on sale." if unsealed else "None is on sale."


def check_terminals(setup: Setup) -> str:
    books = setup.ledgers.view()
    reports = terminal_reports(books, setup.ledgers.now(books))
    in_service = [report for report in reports if not report.member.state.is_retired]
    if troubled := [r for r in in_service if r.is_silent or any(concern_lines(r))]:
        raise Amiss(
            f"{len(troubled):,} of {len(in_service):,} are silent or need a look. "
            "`kiosk office terminals` says more."
        )
    return f"{counted(len(in_service), 'terminal')} in service."
