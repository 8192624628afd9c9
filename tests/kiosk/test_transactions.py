"""A write is whole, durable and checked under its lock. The races here use real threads."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from threading import Barrier

import pytest

from drivers.clock import SystemClock
from drivers.printer.printer import Printer
from kiosk.errors import KioskError, LedgerFault, Uncertain, UsageError
from kiosk.ledger import credit, drawings, pausing, prints, proposals, results, sales, tickets
from kiosk.ledger.credit import credit_of
from kiosk.ledger.events import PrintEnded
from kiosk.ledger.paths import LedgerPaths
from kiosk.ledger.sales import Order
from kiosk.ledger.sqlite_ledger import SqliteLedger
from kiosk.ledger.states import IllegalStep, State
from kiosk.ledger.terminal import terminal_state
from kiosk.lottery.numbers import FIRST_SEED
from kiosk.lottery.prizes import Balls
from kiosk.lottery.terms import Terms
from kiosk.selling.press import Press
from tests.support.books import journal_of
from tests.support.commands import kiosk, start_kiosk
from tests.support.console import Console

TERMS = Terms(53, 6, row_price=100)


@pytest.fixture
def ledger(state_dir):
    with closing(SqliteLedger(LedgerPaths(state_dir / "demo.db"), SystemClock())) as ledger:
        yield ledger


def sell(ledger, index, terms=TERMS, on_credit=False):
    order, code_hash = Order(1, terms, "test", on_credit), index.to_bytes(16)
    with ledger.writing():
        ticket, _ = sales.issue(ledger, order, FIRST_SEED + index, code_hash, "T1", demo=False)
        prints.end_print(ledger, PrintEnded(number=ticket.number, state=State.PRINTED))
    return ticket


def race(ledger, prepare, count=6):
    """Each thread prepares on its own connection, then all act at once. Gives who succeeded."""
    together = Barrier(count)

    def run(index):
        with closing(SqliteLedger(ledger.paths, SystemClock())) as own:
            act = prepare(own, index)
            together.wait()
            try:
                act()
            except LedgerFault:
                raise
            except KioskError:
                return False
            return True

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def test_a_commit_is_synced_to_the_disk(ledger):
    with ledger.writing() as database:
        assert database.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_first_writes_at_once_make_one_ledger_and_one_chain(ledger):
    assert all(race(ledger, lambda own, _: partial(credit.add_rows, own, 1, TERMS, "test")))
    assert credit_of(ledger).cents == 600
    assert ledger.paths.mirror.read_text().splitlines() == journal_of(ledger.paths.database)


def test_credit_is_spent_once(ledger):
    credit.add_rows(ledger, 2, TERMS, "test")
    assert sum(race(ledger, lambda own, index: partial(sell, own, index, on_credit=True))) == 2


def test_of_several_results_at_once_exactly_one_is_recorded(ledger):
    sell(ledger, 0)
    closed = drawings.close_drawing(ledger, "test")

    def prepare(own, index):
        proposal = proposals.propose_result(
            own, 1, Balls(frozenset({1, 2, 3, 4, 5, 6 + index})), None
        )
        return partial(proposals.record_result, own, proposal, "test")

    assert sum(race(ledger, prepare)) == len(results.results_of(ledger, closed)) == 1


def test_of_several_voids_or_closes_at_once_exactly_one_succeeds(ledger):
    number = sell(ledger, 0).number
    assert sum(race(ledger, lambda own, _: partial(sales.void, own, number, "Torn", "test"))) == 1
    assert sum(race(ledger, lambda own, _: partial(drawings.close_drawing, own, "test"))) == 1


def test_a_sale_checks_the_terms_and_the_pause_inside_its_own_commit(ledger):
    def prepare(own, index):
        return partial(sell, own, index, replace(TERMS, max_val=50 + index))

    assert sum(race(ledger, prepare)) == 1
    with pytest.raises(UsageError, match="not 30"):
        sell(ledger, 9, replace(TERMS, max_val=30))
    pausing.pause(ledger, "test")
    with pytest.raises(KioskError, match="paused"):
        sell(ledger, 9, drawings.open_drawing(ledger).terms)


def test_a_reader_beside_a_busy_writer_never_takes_the_ledger_for_behind_its_mirror(ledger):
    sell(ledger, 0)

    def prepare(own, index):
        if index:
            return lambda: [tickets.ticket_count(own) for _ in range(300)]
        return lambda: [sell(own, each) for each in range(1, 60)]

    assert all(race(ledger, prepare, count=3))


def test_a_write_inside_a_loop_over_the_ledger_is_kept(ledger):
    for index in range(3):
        sell(ledger, index)
    for ticket in tickets.every_ticket(ledger):
        sales.void(ledger, ticket.number, "Torn", "test")
        break
    for _ in ledger.rows("SELECT * FROM tickets"):
        pausing.pause(ledger, "test")
        break
    ledger.close()
    assert (next(tickets.every_ticket(ledger)).state, terminal_state(ledger).paused) == ("void", 1)
    with ledger.reading(), pytest.raises(RuntimeError, match="write inside a read"):
        pausing.resume(ledger, "test")


@pytest.mark.parametrize("made_by_another", [False, True])
def test_a_ledger_read_before_its_file_existed_then_uses_the_file(ledger, made_by_another):
    assert credit_of(ledger).cents == 0
    if made_by_another:
        kiosk("pause")
    credit.add_rows(ledger, 1, TERMS, "test")
    assert "credit 1.00" in kiosk("audit").out


def test_a_step_that_a_ticket_cannot_take_raises(ledger):
    number = sell(ledger, 0).number
    with pytest.raises(IllegalStep):
        prints.end_print(ledger, PrintEnded(number=number, state=State.UNCONFIRMED))


def test_a_listing_left_open_keeps_the_log_bounded(ledger):
    with ledger.writing():
        for index in range(1500):
            sell(ledger, index)
    with start_kiosk("tickets") as listing:
        listing.stdout.readline()  # the heading
        listing.stdout.readline()  # and then, like `less`, it reads no more
        for index in range(1500, 2000):
            sell(ledger, index)
        assert listing.poll() is None
        assert ledger.paths.sidecars[0].stat().st_size < 5_000_000
        assert len(listing.stdout.readlines()) == 1499


def test_the_log_shrinks_again_after_a_long_read(ledger):
    sell(ledger, 0)
    with closing(SqliteLedger(ledger.paths, SystemClock())) as reader, reader.reading():
        for index in range(1, 200):
            sell(ledger, index)
        assert ledger.paths.sidecars[0].stat().st_size > 6_000_000
    for index in range(200, 203):
        sell(ledger, index)
    assert ledger.paths.sidecars[0].stat().st_size < 5_000_000


@pytest.fixture
def failing_commits(monkeypatch):
    """Add to this list whether each of the next commits survives the failure that it reports."""
    fates = []

    class Connection(sqlite3.Connection):
        def commit(self):
            if not (fates and self.total_changes):
                return super().commit()
            if fates.pop(0):
                super().commit()
            error = sqlite3.OperationalError("disk I/O error")
            error.sqlite_errorcode = sqlite3.SQLITE_IOERR_FSYNC
            raise error

    monkeypatch.setattr("sqlite3.connect", partial(sqlite3.connect, factory=Connection))
    return fates


@pytest.mark.parametrize("survives", [False, True])
@pytest.mark.ledger_file
def test_a_sale_whose_commit_reports_failure_is_settled(failing_commits, open_shop, survives):
    shop = open_shop(sales={"row_price": "1"})
    credit.add_rows(shop.ledger, 5, shop.terms, "test")
    console = Console(shop)
    failing_commits.append(survives)
    console.enter(1, 3)
    assert ("Please take ticket" if survives else "No ticket was issued") in console.text
    assert [ticket.number for ticket in shop.tickets] == shop.printer.ticket_numbers
    assert credit_of(shop.ledger).cents == (200 if survives else 500)


@pytest.mark.parametrize("survives", [False, True])
def test_a_command_whose_commit_reports_failure_tells_the_truth(failing_commits, survives):
    kiosk("credit", 1)
    failing_commits.append(survives)
    assert kiosk("credit", 5).exit_code == (0 if survives else 1)
    assert kiosk("credit", 1).out == f"Credit is now {7 if survives else 2} rows.\n"


@pytest.mark.ledger_file
def test_a_commit_that_cannot_be_settled_is_never_called_a_failure(
    failing_commits, shop, monkeypatch
):
    shop.order()
    failing_commits.append(True)
    with monkeypatch.context() as patch:
        patch.setattr(
            "kiosk.ledger.sqlite_ledger._touch", lambda database: database.execute("nonsense")
        )
        with pytest.raises(Uncertain, match="may have been recorded"):
            shop.order()
    assert shop.seconds_until_selling() <= 2
    assert (shop.last_ticket.state, shop.last_ticket.interruption) == (
        "unconfirmed",
        "ledger_failed",
    )


@pytest.mark.parametrize(("owner", "method"), [(Printer, "print"), (Press, "print")])
def test_a_surprise_after_the_commit_leaves_the_ticket_unconfirmed(
    shop, monkeypatch, owner, method
):
    console = Console(shop)
    with monkeypatch.context() as patch:
        patch.setattr(owner, method, lambda *_: 1 / 0)
        console.enter(1, 1)
        assert kiosk("print", 1).exit_code == 4
    assert "No ticket was issued" not in console.text
    assert "fetch staff" in console.text
    console.enter(1, 1)
    assert [ticket.state for ticket in shop.tickets] == [State.UNCONFIRMED, State.PRINTED]


def test_a_surprise_while_watching_the_printer_stops_sales_and_not_the_kiosk(shop, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Press, "check", lambda _: 1 / 0)
        shop.wait(3)
        assert shop.seller.status.for_staff == "The kiosk met an internal error. See its log."
    assert shop.seconds_until_selling() <= 2
