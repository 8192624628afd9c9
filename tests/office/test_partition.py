"""A real office and real terminals in network namespaces, cut apart across a cutoff. Needs root."""

import os
import subprocess
import time
from datetime import datetime, timedelta

import pytest

from tests.support.office import TERMS, Office
from tests.support.rig import wait_until

pytestmark = pytest.mark.namespaces


def ip(line):
    subprocess.run(["ip", *line.split()], check=True)


@pytest.fixture
def network():
    """Four namespaces of its own, joined by a bridge in the office's. None reaches any other."""
    spaces = {name: f"lottery-{name}-{os.getpid()}" for name in ("office", "bar", "shop", "hut")}
    hub = f"-n {spaces['office']}"
    try:
        for space in spaces.values():
            ip(f"netns add {space}")
            ip(f"-n {space} link set lo up")
        # Left to itself it takes a port's address, and that port then hears it even when cut off.
        ip(f"{hub} link add hub up address 02:00:00:00:00:01 type bridge")
        ip(f"{hub} address add 10.0.0.1/24 dev hub")
        for host, name in enumerate(list(spaces)[1:], 2):
            ip(f"{hub} link add {name} up master hub type veth peer name eth netns {spaces[name]}")
            ip(f"-n {spaces[name]} address add 10.0.0.{host}/24 dev eth")
            ip(f"-n {spaces[name]} link set eth up")
        yield {name: ["ip", "netns", "exec", space] for name, space in spaces.items()}, hub
    finally:
        for space in spaces.values():
            subprocess.run(["ip", "netns", "delete", space], check=False)


def test_a_partition_that_spans_the_cutoff(tmp_path, network, places):
    prefixes, hub = network
    draw_at = (datetime.now() + timedelta(seconds=115)).replace(microsecond=0)
    times = [f"{draw_at}", f"{draw_at + timedelta(hours=1)}"]
    terms = f"{TERMS}[drawing]\nschedule = {times}\nbreak_minutes = 1\ntrust_clock = true\n"
    office = Office(tmp_path / "office", terms=terms, host="10.0.0.1", prefix=prefixes["office"])
    places.append(office.start())
    terminals = [office.admit(name, prefix=prefixes[name]) for name in ("bar", "shop", "hut")]
    places.extend(terminal.start() for terminal in terminals)
    bar, shop, hut = terminals

    def sleep_until(seconds_before_draw):
        time.sleep((draw_at - datetime.now()).total_seconds() - seconds_before_draw)

    early = hut.sells()
    wait_until(lambda: office.run("tickets", "--json").records, pause=0)
    for name in ("shop", "hut"):
        ip(f"{hub} link set {name} nomaster")  # packets vanish, and nobody is told
    at_bar, at_shop, at_hut = (terminal.sells() for terminal in terminals)
    assert not subprocess.check_output([*prefixes["bar"], "ss", "-Hltun"]), "it listens on nothing"

    sleep_until(55)
    assert "Sales reopen" in shop.run("print", 1).err
    assert "waiting for hut, last heard" in office.run("close", "--wait", 0).err
    ip(f"{hub} link set shop master hub")
    wait_until(lambda: "shop" not in office.run("close", "--wait", 0).err, 40, pause=0)
    sleep_until(-2)
    assert "Without the rest of hut: Missing at" in office.does("seal", 1)
    office.does("result", 1, 1, 2, "--yes")
    next_week = hut.sells()
    assert "offline" in hut.does("check", at_hut)

    ip(f"{hub} link set hut master hub")
    wait_until(lambda: office.run("check", next_week).exit_code == 0, 40, pause=0)
    for code in (early, at_bar, at_shop):
        assert hut.does("pay", code, "--yes").startswith("Paid $33.33")
    assert bar.does("pay", at_hut, "--yes").startswith("Paid $2.00")
    for place in (office, *terminals):
        assert "0 findings" in place.does("audit")
