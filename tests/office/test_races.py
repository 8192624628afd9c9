"""Real processes, at once. On PostgreSQL there are two servers, and the terminals are split."""

import shutil
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from kiosk.errors import Refused
from kiosk.ledger.claims import Claim
from kiosk.ledger.requests import new_id
from kiosk.link.line import OfficeLine
from kiosk.link.messages import PayRequest
from tests.support.office import Office
from tests.support.rig import codes_on

pytestmark = pytest.mark.processes
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def terminals(office, places, tmp_path):
    second = office
    if url := office.url:
        places.append(second := Office(tmp_path / "second", url))
        first = office.admit("shop0")
        assert "key that the terminals know" in second.run("serve", "--demo").err
        shutil.copy(office.folder / "state" / "office.key", second.folder / "state")
        second.start()
    else:
        first = office.admit("shop0")
    return [first, second.admit("shop1"), office.admit("shop2"), second.admit("shop3")]


def test_many_pay_at_once_and_one_succeeds(office, terminals):
    codes = codes_on([terminals[0].does("print", 1, "--count", 25)])
    office.run("close", "--wait", 0)
    for terminal in terminals:
        terminal.does("sync")
    office.does("result", 1, 1, 2, "--yes")

    paying = [terminal.launch("pay", codes[0], "--yes", **PIPES) for terminal in terminals]
    paying.append(office.launch("office", "pay", codes[0], "--yes", **PIPES))
    assert sorted(p.communicate()[0].startswith("Paid $4.00") for p in paying) == [0, 0, 0, 0, 1]

    def ask_for_each(terminal):
        with closing(OfficeLine(terminal.folder / "state" / "demo.key")) as line:
            for code in codes[1:]:
                request = PayRequest(
                    code=code, number=None, payment=new_id(), reason=None, cents=400
                )
                with suppress(Refused):
                    line.ask("pay", request, Claim)
                    yield code

    with ThreadPoolExecutor(4) as threads:
        paid = Counter(
            c for found in threads.map(list, map(ask_for_each, terminals)) for c in found
        )
    assert paid == Counter(codes[1:])
    assert office.run("report", 1, "--json").record["prizes_paid"] == "100.00"
    assert "0 findings" in office.does("audit")


def test_uploads_race_the_close_and_each_ticket_is_in_the_seal_or_late(office, terminals, places):
    for terminal in terminals:
        terminal.does("print", 1, "--count", 40)
    syncing = [terminal.launch("sync", **PIPES) for terminal in terminals]
    without = [word for n in range(4) for word in ("--without", f"shop{n}")]
    close = ("office", "close", 1, "--json", *without, "--reason", "In a hurry")
    closings = [office.launch(*close, **PIPES) for _ in range(2)]
    (seal,) = {process.communicate()[0] for process in closings}
    assert [process.communicate() and process.returncode for process in syncing] == [0] * 4

    states = Counter(ticket["state"] for ticket in office.run("tickets", "--json").records)
    assert (states["printed"] + states["late"], f'"tickets": {states["printed"]},' in seal) == (
        160,
        True,
    )
    for server in places:
        assert "0 findings" in server.does("audit")
