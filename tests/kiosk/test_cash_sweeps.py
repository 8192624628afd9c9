"""Whatever befalls the wire or the kiosk, the box equals the books, or an incident says why not."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest

from drivers.cash.frames import Checksum
from drivers.simulator.cash_bus import CashFault
from drivers.simulator.machine import Fault
from kiosk.errors import KioskError
from tests.support.commands import kiosk_process, start_kiosk
from tests.support.rig import CashRig, wait_until

ROOMY = {"cash": {"max_credit": "1000000"}, "paced": False}
SOAK = pytest.mark.soak


def with_checksum(checksum, echoes=True):
    def prepare(bus):
        bus.coins.checksum = bus.notes.checksum = checksum
        bus.echoes = echoes

    return prepare


def at_byte(target, harm):
    """`harm` makes a burst's parts, each with its delay, from what is before, at and after it."""

    def tamper(data, first):
        at = target - first
        return harm(data[:at], data[at], data[at + 1 :]) if 0 <= at < len(data) else [(data, 0)]

    return tamper


HARMS = {
    "drop": lambda head, byte, tail: [(head + tail, 0)],
    "corrupt": lambda head, byte, tail: [(head + bytes([byte ^ 0x81]) + tail, 0)],
    "raise": lambda head, byte, tail: [(head + bytes([(byte + 1) % 256]) + tail, 0)],
    "delay": lambda head, byte, tail: [(head, 0), (bytes([byte]) + tail, 0.07)],
    "delay past the time-out": lambda head, byte, tail: [(head, 0), (bytes([byte]) + tail, 0.4)],
}


def bytes_of_an_exchange(booth, cents):
    """All that the wire carries from a piece going in to its credit showing."""
    carried, credit = booth.bus.carried, booth.seller.status.credit
    booth.insert(cents)
    booth.seconds_until(lambda: booth.seller.status.credit != credit)
    return booth.bus.carried - carried


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize(
    ("cents", "checksum", "echoes", "stride"),
    [
        (200, Checksum.SIMPLE, True, 3),
        (500, Checksum.CRC, False, 29),
        *(
            pytest.param(cents, checksum, echoes, 1, marks=SOAK)
            for cents in (200, 500)
            for checksum in Checksum
            for echoes in (True, False)
        ),
    ],
)
def test_harm_to_any_byte_loses_and_doubles_nothing(
    open_booth, harm, cents, checksum, echoes, stride
):
    booth = open_booth(prepare=with_checksum(checksum, echoes), **ROOMY)
    length = max(bytes_of_an_exchange(booth, cents) for _ in range(5))
    for place in range(0, length, stride):
        booth.bus.tamper = at_byte(booth.bus.carried + place, HARMS[harm])
        bytes_of_an_exchange(booth, cents)
    booth.wait(3)
    pieces = 5 + len(range(0, length, stride))
    assert (booth.box.total, booth.bus.in_box) == (cents * pieces, cents * pieces)
    assert (length > 40, booth.incidents) == (True, [])


@pytest.mark.parametrize(
    ("cents", "stride"), [(200, 1), (500, 19), pytest.param(500, 1, marks=SOAK)]
)
@pytest.mark.parametrize("device_restarts", [False, True])
def test_a_kill_at_any_step(open_booth, cents, stride, device_restarts):
    booth, uncounted = open_booth(**ROOMY), 0
    for steps in count(1, stride):
        booth.pay(100)
        credit = booth.seller.status.credit
        booth.insert(cents)
        booth.loop.run_steps(steps)
        was_shown = booth.seller.status.credit != credit
        booth.crash()
        assert booth.box.total == booth.bus.in_box or not was_shown, "recorded before it shows"
        booth.wait(0.3)
        if device_restarts:
            booth.bus.cause(CashFault.POWER_OFF)
            booth.bus.mend()
        booth.start()
        booth.until_open()
        booth.wait(1)
        booth.assert_box_agrees()
        uncounted += booth.bus.in_box - booth.box.total
        assert device_restarts or booth.incidents == []
        booth.empty_box()
        if was_shown:
            break
    assert (steps > 5, bool(uncounted), booth.findings()) == (True, device_restarts, [])


def test_echo_and_reply_may_come_split_or_merged_at_random(open_booth):
    def split(data, first):
        cut, held = chance.randrange(len(data) + 1), chance.choice([0, 0.016])
        is_echo = data[0] != 1
        return [(data[:cut], held * is_echo), (data[cut:], 0.016)]

    chance = random.Random(1)
    booth = open_booth(prepare=lambda bus: setattr(bus, "tamper", split), **ROOMY)
    booth.until_open()
    booth.pay(*[200, 500, 10] * 5)
    assert (booth.box.total, booth.incidents) == (3550, [])


def test_garbling_that_passes_the_checksum_gives_no_credit(open_booth):
    def forge_a_coin(data, first):
        if data[:2] != b"\1\x0b" or next(replies) % 3:
            return [(data, 0)]
        return [(data[:4] + bytes([data[4] + 1]) + data[5:-1] + bytes([(data[-1] - 1) % 256]), 0)]

    booth, replies = open_booth(prepare=lambda bus: bus.attached.pop(), **ROOMY), count()
    booth.pay(*[200] * 6)  # so that a higher counter alone looks like one more of them
    booth.bus.tamper = forge_a_coin
    booth.wait(5)
    assert (booth.box.total, booth.incidents, next(replies) > 30) == (1200, [], True)


@pytest.mark.parametrize("nth_id", range(4))
def test_a_garbled_id_that_passes_the_checksum_gives_no_coin_another_value(open_booth, nth_id):
    def garble(data, first):
        is_target = data[4:6] == b"EU" and len(data) == 11 and next(ids) == nth_id
        swapped = data[:6] + data[6:8][::-1] + data[8:]  # "010" becomes "100"
        return [(swapped if is_target else data, 0)]

    ids = count()
    booth = open_booth(prepare=lambda bus: setattr(bus, "tamper", garble))
    booth.until_open()
    booth.pay(10, 20)
    assert (booth.box.total, next(ids) > nth_id) == (30, True)


@pytest.mark.parametrize("lag", [0.27, 0.4, 0.55])
def test_a_late_id_is_never_taken_for_the_next_coins(open_booth, lag):
    def delay_ids(data, first):
        return [(data, lag if data[0] == 1 and data[4:6] == b"EU" else 0)]

    booth = open_booth(prepare=lambda bus: setattr(bus, "tamper", delay_ids))
    booth.wait(40)
    booth.until_open()
    for cents in (10, 20, 50, 100, 200):
        booth.pay(cents)
        assert booth.box.total == booth.bus.in_box > 0


@pytest.mark.parametrize("lag", [0.1, 0.27, 0.4, 0.55, 0.7, 0.9, 1.3, 2.5, 6])
def test_late_replies_are_never_taken_for_the_other_devices(open_booth, lag):
    """With a CRC and no echo, nothing in a reply says whose it is."""
    booth = open_booth(prepare=with_checksum(Checksum.CRC, echoes=False), **ROOMY)
    booth.pay(10, 20, 50, 500, 1000)
    booth.bus.tamper = lambda data, first: [(data, lag if data[0] == 1 else 0)]
    booth.wait(20)
    booth.bus.tamper = None
    booth.wait(10)
    booth.until_open()
    booth.pay(200)
    assert (booth.box.total, booth.incidents) == (1780, [])


@pytest.mark.parametrize("coins", [300, pytest.param(100_000, marks=SOAK)])
def test_a_long_run_of_customers_and_mishaps(open_booth, coins):
    booth, chance, seen = open_booth(paced=False), random.Random(coins), Counter()

    def mishap():
        match chance.randrange(6):
            case 0:
                booth.restart()
            case 1:
                booth.printer.cause(chance.choice([Fault.PAPER_OUT, Fault.POWER_OFF]))
            case 2:
                chance.choice([booth.coins, booth.notes]).restart()
            case _:
                booth.bus.cause(chance.choice([*CashFault, CashFault.NOISE]))

    while seen["coins"] < coins:
        for _ in range(chance.randrange(1, 40)):
            booth.insert(chance.choice([10, 10, 20, 50, 100, 200] * 5 + [500]))
            if chance.random() < 0.01:
                mishap()
            booth.wait(chance.uniform(0.05, 0.2))
        booth.bus.mend()
        booth.printer.mend()
        try:
            booth.order(chance.randint(1, 5), on_credit=True)
        except KioskError:
            seen["refusals"] += 1
        booth.refund()
        booth.wait(2)  # by which time a device that was lost is known to be
        booth.until_open()
        booth.wait(2.5)
        booth.assert_box_agrees()
        seen.update(coins=len(booth.coins.box), notes=len(booth.notes.box), visits=1)
        seen["boxes that were over"] += booth.bus.in_box != booth.box.total
        booth.empty_box()
        booth.printer.paper.tear_off()
    print(dict(seen))
    assert booth.findings() == []


def kill_while_paying(folder, kills):
    """Gives what is in the box in the end."""

    def is_ready():
        return cash.would_take(200) and not cash.do(lambda: cash.device.notes.is_busy)

    def command(*words):
        return kiosk_process("--config", folder / "kiosk.toml", *words)

    folder.mkdir()
    (folder / "kiosk.toml").write_text(
        f"""state_dir = "."\n[sales]\nrow_price = 2
        [cash]\ndevice = "{folder / "cash"}"\ncountry = "EU"\nmax_credit = 1000000"""
    )
    chance = random.Random(folder.name)
    with closing(CashRig(folder / "cash")) as cash:
        cash.device.coins.mask_size = cash.device.notes.mask_size = 1  # which shortens each start
        for kills_left in range(kills, -1, -1):
            with start_kiosk("--config", folder / "kiosk.toml", "run") as console:
                try:
                    wait_until(lambda: "Notes $5" in console.stdout.readline(), 60, pause=0)
                    wait_until(is_ready, 60)
                    if kills_left:
                        cash.insert(cents := chance.choice([200, 200, 500]))
                        time.sleep(chance.uniform(0, 0.25 if cents < 500 else 1.9))
                    else:
                        time.sleep(0.6)
                finally:
                    console.kill()
        box = command("cash", "--json").record
        assert (box["in_box"], box["incidents"]) == (f"{cash.in_box / 100:.2f}", [])
        assert command("audit").exit_code == 0
        return cash.in_box


@pytest.mark.parametrize(("kiosks", "kills"), [(2, 1), pytest.param(5, 200, marks=SOAK)])
@pytest.mark.processes
def test_real_kills(tmp_path, kiosks, kills):
    folders = [tmp_path / f"kiosk{number}" for number in range(kiosks)]
    with ThreadPoolExecutor(kiosks) as pool:
        taken = sum(pool.map(kill_while_paying, folders, [kills] * kiosks))
    print(f"{kiosks * kills} kills, and {taken / 100:.2f} in the boxes and the books")
    assert taken >= 100 * kiosks * kills
