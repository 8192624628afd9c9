"""The office over TLS, on both databases, beside a bare server on PostgreSQL in plain HTTP."""

import http.client
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median

import psycopg

from kiosk.errors import Refused
from kiosk.ledger.claims import Claim, Verdict
from kiosk.ledger.requests import new_id
from kiosk.link.messages import CheckRequest, PayRequest
from tests.bench.fleet import StandIn
from tests.bench.tools import SCRATCH, figure, heading
from tests.support.environment import isolated
from tests.support.office import Office, free_port
from tests.support.postgres import Postgres
from tests.support.rig import wait_until

TERMS = '[sales]\nrow_price = "1.00"\n[prizes]\n0 = "0.10"\n1 = "0.10"\n2 = "0.10"\n'
BACKLOG = 20_000  # tickets, in all
SINGLES = 200


@contextmanager
def scratch_office(url=None, terms=TERMS, **options):
    SCRATCH.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder, isolated(folder):
        office = Office(Path(folder, "office"), url, terms, **options)
        try:
            yield office.start()
        finally:
            office.stop()


@contextmanager
def bare_server(url):
    with psycopg.connect(url) as database:
        database.execute("CREATE TABLE bare (number BIGINT PRIMARY KEY, rows TEXT, hash TEXT)")
    port = free_port()
    options = f"--no-control-socket --workers 2 --bind 127.0.0.1:{port} --log-level error"
    command = [sys.executable, "-m", "gunicorn", *options.split(), "tests.bench.bare_server:app"]

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    def post(body):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("POST", "/rows", body, {"Content-Type": "application/json"})
            assert connection.getresponse().status == 200

    with subprocess.Popen(command, env=os.environ | {"BARE_DATABASE": url}) as server:
        try:
            wait_until(is_listening)
            yield post
        finally:
            server.terminate()


def rows_body(count):
    rows = json.dumps([[1, 12, 23, 34, 45, 53]] * 5)
    return json.dumps([[random.getrandbits(60), rows, "0" * 32] for _ in range(count)])


def seconds_for(work, *shares):
    """Each share has a client of its own."""
    began = time.monotonic()
    with ThreadPoolExecutor(len(shares)) as threads:
        list(threads.map(work, shares))
    return time.monotonic() - began


def median_ms(calls):
    def timed(call):
        began = time.monotonic()
        call()
        return (time.monotonic() - began) * 1000

    return median(map(timed, calls))


def bare_figures(url):
    with bare_server(url) as post:
        for _ in range(20):
            post(rows_body(1))

        def rate(clients, rows, requests):
            shares = [[rows_body(rows) for _ in range(requests)] for _ in range(clients)]
            return clients * requests * rows / seconds_for(lambda s: list(map(post, s)), *shares)

        one_row = median_ms(partial(post, rows_body(1)) for _ in range(SINGLES))
        return {1: rate(1, 500, 40), 4: rate(4, 500, 10)}, rate(4, 1, SINGLES), one_row


def office_figures(office):
    stand_ins = [StandIn.invited(office, f"t{n}") for n in range(4)]

    def rate(clients, tickets, lines_at_a_time):
        for stand_in in stand_ins[:clients]:
            for _ in range(tickets // clients):
                stand_in.sell()
        return tickets / seconds_for(lambda s: s.drain(lines_at_a_time), *stand_ins[:clients])

    backlog = {clients: rate(clients, BACKLOG, 1000) for clients in (1, 4)}
    singles = rate(4, 4 * SINGLES, 2)
    first = stand_ins[0]
    codes = [first.sell(draws=1, has_code=True) for _ in range(SINGLES)]
    office.run("close", "--wait", 0)
    for stand_in in stand_ins:
        stand_in.seal_part()
        stand_in.drain()
    office.does("result", 1, 1, 2, 3, 4, 5, 6, "--yes")

    def ask(route, request, answer):
        def call():
            with suppress(Refused):  # a row with three matches wins nothing here
                first.line.ask(route, request, answer, first.key)

        return call

    def paced(calls):
        for call in calls:
            time.sleep(0.02)  # within a terminal's limit of requests
            yield call

    check = median_ms(
        paced(ask("check", CheckRequest(code=c, number=None), Verdict) for c in codes)
    )
    payments = (
        PayRequest(code=c, number=None, payment=new_id(), reason=None, cents=10) for c in codes
    )
    return backlog, singles, check, median_ms(paced(ask("pay", p, Claim) for p in payments))


def requests():
    with closing(Postgres(is_durable=True)) as postgres:
        heading("A bare server")
        bare_backlog, bare_singles, bare_ms = bare_figures(postgres.new_url())
        for clients, rate in bare_backlog.items():
            figure(f"500 rows a request, from {clients}", rate, "{:,.0f}/s")
        figure("one row a request, from 4", bare_singles, "{:,.0f}/s")
        figure("one row", bare_ms, "{:.2f} ms")
        for name, url in (("SQLite", None), ("PostgreSQL", postgres.new_url())):
            heading(f"The office on {name}, to the bare server")
            with scratch_office(url) as office:
                backlog, singles, check, pay = office_figures(office)
            for clients, rate in backlog.items():
                label = f"a backlog from {clients} ({rate:,.0f} tickets/s)"
                figure(label, rate / bare_backlog[clients], "{:.1%}", least=0.1)
            label = f"one sale a request, from 4 ({singles:,.0f}/s)"
            figure(label, singles / bare_singles, "{:.1%}", least=0.25)
            figure(f"a check ({check:.1f} ms)", check / bare_ms, "{:.1f}", 7)
            figure(f"a payment ({pay:.1f} ms)", pay / bare_ms, "{:.1f}", 7)
