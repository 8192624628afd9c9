"""What is particular to PostgreSQL. `make test-postgres` runs these."""

import subprocess
from contextlib import closing

import psycopg
import pytest

from kiosk.errors import LedgerFault
from kiosk.ledger import journal
from tests.support.lottery import Lottery
from tests.support.office import Office
from tests.support.postgres import Postgres
from tests.support.rig import wait_until


def test_restore_moves_an_office_to_postgres_and_back(tmp_path, places, postgres):
    office = Office(tmp_path / "office")
    places.append(office.start())
    bar = office.admit("bar")
    code = bar.sells()
    bar.does("sync")
    for url in (postgres.new_url(), None):
        office.stop()
        office.use_database(url)
        assert "`kiosk office restore`" in office.run("serve", "--demo").err
        assert "missing:" not in office.does("restore", "--yes")
        assert (office.folder / "state" / "office.db").exists() == (url is None)
        office.start().does("resume")
        bar.sells(), bar.does("sync")
        assert office.run("check", code).exit_code == 0
    assert "3 tickets checked: 0 findings" in office.does("audit")


@pytest.fixture
def joined(tmp_path, postgres):
    lottery = Lottery(tmp_path, postgres.new_url())
    (bar,) = lottery.terminals("bar")
    bar.sells()
    bar.syncs()
    with psycopg.connect(lottery.url, autocommit=True) as database:
        yield lottery, database
    lottery.shut_down()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET line = ''",
        "DELETE FROM events WHERE seq = 2",
        "TRUNCATE events",
        "INSERT INTO events VALUES (999, '')",
    ],
)
def test_the_database_keeps_the_journal_from_being_changed(joined, statement):
    with pytest.raises(psycopg.errors.RaiseException):
        joined[1].execute(statement)


def test_the_audit_finds_meddling_and_a_restore_mends_it_and_keeps_the_old(joined):
    lottery, database = joined
    database.execute("UPDATE tickets SET cents = 1; ALTER TABLE events DISABLE TRIGGER USER")
    findings = " ".join(lottery.findings())
    assert "differs from the journal in: cents" in findings
    assert "structure was altered: events_are_added_in_turn" in findings
    lottery.loses_its_disk()
    assert not lottery.findings()
    query = "SELECT 1 FROM pg_tables WHERE tablename = 'tickets' AND schemaname LIKE 'set_aside%'"
    assert database.execute(query).fetchone()


def test_a_database_that_is_newer_or_behind_its_mirror_is_refused(joined):
    lottery, database = joined
    database.execute("UPDATE ledger_format SET format = 3")
    with pytest.raises(LedgerFault, match="newer release"):
        lottery.token_for("shop")
    database.execute("UPDATE ledger_format SET format = 2; ALTER TABLE events DISABLE TRIGGER USER")
    database.execute("DELETE FROM events WHERE seq = %s", [journal.last_seq(lottery.books)])
    for attempt in (lambda: lottery.token_for("shop"), lottery.drawing):
        with pytest.raises(LedgerFault, match="lacks records that its mirror has"):
            attempt()


def test_postgres_restarted_in_mid_upload_loses_and_repeats_nothing(tmp_path, places, postgres):
    with closing(Postgres(is_durable=True)) as own:
        office = Office(tmp_path / "office", url := own.new_url())
        places.append(office.start())
        bar = office.admit("bar")
        bar.does("print", 1, "--count", 1200)
        with psycopg.connect(url) as blocker:
            # The last table that an upload writes, so that it is caught with most of it done.
            blocker.execute("LOCK TABLE takings IN SHARE MODE")
            with bar.launch("sync", stderr=subprocess.PIPE) as sync:
                query = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"
                wait_until(lambda: blocker.execute(query).fetchone())
                own.crash()
                assert "can't use its books" in sync.communicate()[1]
            blocker.close()
        own.start()
        assert office.run("tickets", "--json").records == []
        bar.does("sync")
        assert "1,200 tickets checked: 0 findings" in office.does("audit")
        office.stop()
