"""The rules for taking money, with simulated devices on a virtual clock."""

import shutil
from itertools import cycle, pairwise

import pytest

from drivers.cash.frames import Checksum, Header
from drivers.printer.traits import Kind
from drivers.simulator.acceptors import Piece
from drivers.simulator.cash_bus import CashFault
from drivers.simulator.machine import Fault
from kiosk.errors import LedgerFault
from kiosk.ledger import pausing
from kiosk.ledger.backup import back_up
from kiosk.ledger.cash import readings
from kiosk.ledger.credit import Credit, credit_of
from kiosk.ledger.events import Incident
from tests.support.books import remove, run_sql, tables_of


def is_shut(booth):
    return not (booth.would_take(100) or booth.would_take(500))


@pytest.mark.parametrize("echoes", [True, False])
@pytest.mark.parametrize("coins_checksum", Checksum)
@pytest.mark.parametrize("notes_checksum", Checksum)
def test_it_finds_the_devices_by_itself(open_booth, echoes, coins_checksum, notes_checksum):
    def prepare(bus):
        bus.echoes, bus.coins.checksum, bus.notes.checksum = echoes, coins_checksum, notes_checksum
        bus.notes.category, bus.notes.serial = "Bill Acceptor", 2**30

    booth = open_booth(prepare=prepare)
    booth.pay(200, 500)
    assert booth.seller.status.credit == Credit(700, cash=700)
    assert booth.box.piles == [("coins", 200, 1), ("notes", 500, 1)]
    found = booth.run(booth.till.inspect()).found
    assert f"serial {2**30}, {notes_checksum.value})" in found
    assert ("has no echo" in found) != echoes


@pytest.mark.parametrize(("kept", "cents"), [(0, 200), (1, 500)])
def test_one_device_is_enough_and_the_other_may_come_later(open_booth, kept, cents):
    booth = open_booth(prepare=lambda bus: bus.attached.pop(1 - kept))
    booth.pay(cents)
    assert (booth.box.total, booth.till.status.for_staff) == (cents, None)
    booth.bus.attached = [booth.coins, booth.notes]
    booth.until_open()


def test_devices_are_shut_first_never_reset_and_notes_polled_no_faster_than_allowed(booth):
    booth.pay(200, 500, 100)
    for address in (2, 40):
        asked = [(header, data) for _, to, header, data in booth.bus.questions if to == address]
        assert asked[0] == (Header.SET_MASTER_ENABLE, b"\0")
        assert 1 not in dict(asked)
    polls = [at for at, _, header, _ in booth.bus.questions if header == Header.NOTE_EVENTS]
    assert min(later - at for at, later in pairwise(polls)) >= 0.2


def test_at_first_contact_old_events_are_no_credit(open_booth):
    booth = open_booth(prepare=lambda bus: [bus.coins.log(5, 1), bus.notes.log(1, 0)])
    booth.pay(100)
    assert (booth.box.total, booth.incidents) == (100, [])


@pytest.mark.parametrize("fault", [Fault.PAPER_OUT, Fault.POWER_OFF, Fault.UNPLUGGED])
@pytest.mark.parametrize("kind", [Kind.BY_ID, Kind.STATUS_ONLY])
def test_a_printer_fault_shuts_the_devices_until_it_is_mended(open_booth, fault, kind):
    booth = open_booth(kind=kind)
    for phase in (0.05, 0.4, 0.75):
        booth.wait(phase)
        booth.printer.cause(fault)
        assert booth.seconds_until(lambda: is_shut(booth)) < 1.5
        booth.printer.mend()
        booth.until_open()
    booth.pay(200, 500)
    assert booth.box.total == 700


def test_a_pause_and_the_draw_break_shut_them(open_booth):
    booth = open_booth(drawing={"schedule": "Mon 21:00"})
    pausing.pause(booth.ledger, "test")
    booth.wait(1.5)
    booth.pay(200, 500)
    pausing.resume(booth.ledger, "test")
    booth.until_open()
    booth.go_to("2027-03-01 20:45")
    booth.pay(200, 500)
    assert (booth.bus.in_box, len(booth.coins.returned + booth.notes.returned)) == (0, 4)
    booth.go_to("2027-03-01 21:00")
    booth.until_open()


def test_a_drawing_that_is_sold_free_takes_no_money(open_booth):
    booth = open_booth(sales={"row_price": "0"}, cash={"device": ""})
    booth.order()
    booth.restart(sales={"row_price": "2"}, cash={"device": "ccTalk", "country": "EU"})
    booth.wait(5)
    assert is_shut(booth)


def test_a_coin_that_was_already_falling_is_credited(booth):
    def drop_a_coin_before_the_order_arrives(data, first):
        if data[3] == Header.SET_ENABLES and not any(data[4:-1]) and data[0] == 2:
            booth.bus.tamper = None
            booth.insert(200)
        return [(data, 0)]

    booth.bus.tamper = drop_a_coin_before_the_order_arrives
    with booth.till.shut():
        booth.wait(1)
        assert is_shut(booth)
    assert booth.box.total == booth.bus.in_box == 200


def test_nothing_that_would_pass_the_limit_is_taken(open_booth):
    booth = open_booth(cash={"max_credit": "11.00"})
    booth.pay(2000, 1000, 500, 200, 100, 10)
    assert (booth.bus.in_box, booth.till.status.coins, booth.till.status.notes) == (1100, (), ())
    booth.order(3, on_credit=True)
    booth.wait(1)
    assert (booth.till.status.coins[-1], booth.till.status.notes) == (200, (500,))


def test_a_note_on_its_way_leaves_no_room_for_a_coin(open_booth):
    booth = open_booth(cash={"max_credit": "5.00"})
    booth.insert(500)
    booth.wait(1.2)
    assert booth.notes.is_busy
    booth.pay(200, 200, 200)
    assert booth.bus.in_box == 500


def test_a_note_counts_only_when_it_is_stacked(booth):
    booth.insert(1000)
    booth.seconds_until(lambda: booth.bus.questions[-1][2] == Header.ROUTE_NOTE)
    booth.wait(0.4)
    assert (booth.box.total, booth.bus.in_box) == (0, 0)
    booth.notes.fault_code = 39  # so it comes back after all
    booth.wait(2)
    assert (booth.box.total, len(booth.notes.returned)) == (0, 1)


def test_a_note_that_can_no_longer_be_used_is_returned(booth):
    booth.insert(1000)
    booth.wait(0.42)
    with booth.till.shut():
        booth.wait(1)
    assert (booth.box.total, booth.bus.in_box, len(booth.notes.returned)) == (0, 0, 1)
    booth.until_open()  # the validator must not stay off
    booth.pay(1000)
    assert booth.box.total == 1000


def test_escrow_that_is_reported_twice_is_one_note(booth):
    booth.notes.reports_escrow_twice = True
    booth.pay(500, 500)
    assert (booth.box.total, booth.bus.in_box, booth.incidents) == (1000, 1000, [])


def test_a_note_that_left_escrow_unannounced_does_not_keep_coins_out(booth):
    booth.notes.log(4, 1)  # as much as the credit may be
    booth.wait(1)
    assert not booth.would_take(10)
    booth.until_open()


def without(device, *headers, above=0):
    answer = device.answer
    device.answer = lambda header, data: (
        None if header in headers and (data or b"\xff")[0] > above else answer(header, data)
    )


def test_plain_devices_that_lack_some_commands_still_work(open_booth):
    def prepare(bus):
        without(bus.coins, Header.MAKER, Header.SELF_CHECK, Header.COIN_ID, above=6)
        without(bus.notes, Header.GET_NOTE_MODE)

    booth = open_booth(prepare=prepare)
    booth.until_open()
    booth.pay(200, 500)
    assert booth.box.total == 700


def test_a_device_that_cannot_be_identified_leaves_the_other_mostly_open(open_booth):
    booth = open_booth(prepare=lambda bus: without(bus.notes, Header.SERIAL_NUMBER))
    booth.pay(*[10] * 100)
    assert 750 < booth.box.total == booth.bus.in_box
    assert booth.till.status.out_of_order == ("notes",)


def test_a_coupon_is_returned(booth):
    booth.notes.log(255, 1)
    booth.wait(1)
    routes = [data for *_, header, data in booth.bus.questions if header == Header.ROUTE_NOTE]
    assert (routes, booth.box.total) == ([b"\0"], 0)


def test_only_our_own_money_is_enabled_even_high_in_a_long_mask(open_booth):
    def prepare(bus):
        bus.coins.mask_size = 4
        bus.coins.pieces |= {9: Piece("EU?00A", 0), 31: Piece("EU005A", 5)}

    booth = open_booth(prepare=prepare)
    for position in (9, 15, 16, 31):
        booth.coins.insert(booth.coins.pieces[position])
        booth.wait(0.3)
    assert (booth.coins.box, booth.box.total) == ([Piece("EU005A", 5)], 5)


def test_a_foreign_coin_that_gets_in_is_an_incident_and_no_credit(booth):
    booth.coins.log(15, 1)
    booth.wait(1)
    assert (booth.box.total, booth.incidents) == (0, [(Incident.STRANGE_MONEY, 15, None)])


def test_a_fast_stream_of_like_coins_is_counted_round_the_counter(open_booth):
    booth = open_booth(cash={"max_credit": "100"})
    for _ in range(300):
        booth.insert(10)
        booth.wait(0.06)
    booth.wait(1)
    assert (booth.box.total, booth.bus.in_box, booth.incidents) == (3000, 3000, [])


def test_of_a_burst_five_are_credited_and_the_rest_are_an_incident(booth):
    for _ in range(7):
        booth.insert(100)
    booth.wait(1)
    assert (booth.box.total, booth.incidents) == (500, [(Incident.LOST_EVENTS, 2, None)])


@pytest.mark.parametrize(
    ("fault", "medium", "words"),
    [
        (CashFault.COIN_JAM, "coins", "The coin acceptor is jammed. Open it"),
        (CashFault.NOTE_JAM, "notes", "The note validator is jammed"),
        (CashFault.STACKER_OUT, "notes", "has no stacker. Put"),
        (CashFault.STACKER_FULL, "notes", "has a full stacker. Empty"),
    ],
)
def test_a_fault_is_an_incident_and_stops_that_device_until_mended(booth, fault, medium, words):
    booth.bus.cause(fault)
    booth.wait(10)
    status = booth.till.status
    assert (status.out_of_order, getattr(status, medium)) == ((medium,), ())
    assert words in status.for_staff
    booth.pay(200, 500)
    assert [incident for incident, *_ in booth.incidents] == [Incident.SERVICE]
    booth.bus.mend()
    booth.until_open()
    assert booth.box.total == (500 if medium == "coins" else 200)


def test_signals_are_incidents_and_one_that_is_repeated_for_ever_stops_filling_the_books(booth):
    for code in (1, 17, 6, 99, *[14] * 40):
        booth.coins.log(0, code)
        booth.wait(0.2)
    kinds = [Incident.FRAUD, Incident.KEPT, Incident.UNKNOWN, Incident.SERVICE]
    assert [incident for incident, *_ in booth.incidents] == kinds
    assert booth.ledger.row("SELECT count(*) FROM events")[0] < 20
    booth.until_open()
    booth.pay(200)
    assert (booth.box.total, len(booth.incidents)) == (200, 4)


@pytest.mark.parametrize("coins_before", [0, 1, 7])
def test_a_restart_that_hides_a_coin_is_an_incident(booth, coins_before):
    booth.pay(*[10] * coins_before)
    booth.coins.box.append(booth.coins.piece_worth(200))
    booth.coins.restart()
    booth.until_open()
    booth.pay(100)
    assert booth.incidents == [(Incident.RESTART, None, None)]
    assert booth.box.total == 10 * coins_before + 100


def test_a_restart_while_stacking_names_the_note(booth):
    booth.insert(2000)
    booth.wait(1.4)
    booth.notes.restart()
    booth.until_open()
    assert (booth.bus.in_box, booth.box.total) == (2000, 0)
    assert booth.incidents == [(Incident.RESTART, None, 2000)]


def test_a_power_cut_while_stacking_names_the_note(booth):
    booth.insert(2000)
    booth.wait(1.4)
    booth.crash()
    booth.notes.restart()
    booth.clock.reboot()
    booth.start()
    booth.until_open()
    assert (booth.bus.in_box, booth.incidents) == (2000, [(Incident.RESTART, None, 2000)])


def test_a_new_device_that_loses_power_with_its_first_coin_is_an_incident(booth):
    booth.coins.box.append(booth.coins.piece_worth(200))
    booth.bus.cause(CashFault.POWER_OFF)
    booth.wait(3)
    booth.bus.mend()
    booth.until_open()
    assert booth.box.total == 0
    booth.assert_box_agrees()


def test_a_device_whose_polls_never_agree_is_out_of_order(booth):
    answer, counters = booth.coins.answer, cycle([50, 150])
    booth.coins.answer = lambda header, data: (
        bytes([next(counters), *[5, 1] * 5])
        if header == Header.COIN_EVENTS
        else answer(header, data)
    )
    booth.seconds_until(lambda: booth.till.status.out_of_order == ("coins",), limit=2)
    assert booth.box.total == 0


def test_one_device_is_shut_while_the_other_is_identified(open_booth):
    booth = open_booth(prepare=lambda bus: bus.attached.pop())
    booth.coins.has_watchdog = False
    booth.bus.attached.append(booth.notes)
    booth.seconds_until(lambda: booth.bus.questions[-1][2] == Header.NOTE_ID)
    assert not booth.would_take(200)


def test_a_restart_while_long_shut_is_no_incident(booth):
    booth.pay(200, 500)
    with booth.till.shut():
        booth.wait(10)
        booth.bus.cause(CashFault.POWER_OFF)
        booth.wait(5)
        assert booth.till.status.out_of_order == ("coins", "notes")
        booth.bus.mend()
        booth.wait(8)
    booth.until_open()
    assert (booth.box.total, booth.incidents) == (700, [])


@pytest.mark.parametrize("machine_too", [False, True])
def test_a_device_that_restarted_while_the_kiosk_was_down(booth, machine_too):
    booth.pay(200)
    booth.crash()
    booth.coins.restart()
    if machine_too:
        booth.clock.reboot()
    booth.start()
    booth.until_open()
    assert booth.incidents == ([] if machine_too else [(Incident.RESTART, None, None)])
    assert booth.box.total == 200


def test_a_coin_that_fell_as_the_cable_was_pulled_is_credited_after_the_replug(booth):
    booth.pay(100, 500)
    booth.insert(200)
    booth.bus.cause(CashFault.UNPLUGGED)
    booth.wait(7)  # the validator's watchdog shuts it meanwhile
    assert "can't be used: it is unplugged" in booth.till.status.for_staff
    booth.bus.mend()
    booth.until_open()
    assert (booth.box.total, booth.incidents) == (800, [])


def test_another_device_is_not_credited_with_its_past(booth):
    booth.pay(200)
    booth.crash()
    booth.coins.serial += 7
    booth.coins.log(5, 1)
    booth.start()
    booth.until_open()
    assert (booth.box.total, booth.incidents) == (200, [])


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda bus: setattr(bus.notes, "is_encrypted", True), "validator uses encryption. Turn"),
        (lambda bus: setattr(bus.notes, "category", "Pay\x1b"), 'of device (it says "Pay?")'),
        (lambda bus: setattr(bus.notes, "pieces", {1: Piece("GB0005A", 500)}), "has GB, not EU"),
        (lambda bus: setattr(bus.notes, "fault_code", 3), "fails its self-check (code 3)"),
    ],
)
def test_a_validator_that_cannot_be_used_is_named_and_coins_go_on(open_booth, prepare, words):
    booth = open_booth(prepare=prepare)
    booth.pay(500, 200, 500, 200)
    assert words in booth.till.status.for_staff
    assert (booth.box.total, booth.bus.in_box) == (400, 400)


def test_a_line_with_no_device_says_where_to_look(open_booth):
    booth = open_booth(prepare=lambda bus: bus.attached.clear())
    assert "The interface works, so check their power" in booth.till.status.for_staff
    assert booth.order().ticket.state == "printed"


def test_while_the_ledger_fails_no_more_is_taken_and_nothing_is_lost(booth, monkeypatch):
    def fail(*_):
        raise LedgerFault("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("kiosk.selling.cash_recorder.record_reading", fail)
        booth.pay(200)
        booth.wait(0.6)
        booth.pay(*[100] * 8)  # each comes back, and pushes the first out of the buffer
        assert (booth.seller.status.credit.cents, booth.bus.in_box) == (0, 200)
        assert booth.till.status.for_staff == "Cash can't be recorded. The disk is full."
    booth.until_open()
    assert (booth.seller.status.credit.cents, booth.incidents) == (200, [])


def test_a_note_is_not_stacked_until_its_arrival_is_on_record(booth, monkeypatch):
    def fail(*_):
        raise LedgerFault("The disk is full.")

    monkeypatch.setattr("kiosk.selling.cash_recorder.record_reading", fail)
    booth.pay(500)
    assert booth.bus.in_box == 0


def test_a_commit_that_is_repeated_credits_once(booth, monkeypatch):
    failures = [LedgerFault("It may not have been saved.")]

    def succeed_but_fail(*args):
        readings.record_reading(*args)
        if failures:
            raise failures.pop()

    monkeypatch.setattr("kiosk.selling.cash_recorder.record_reading", succeed_but_fail)
    booth.pay(200)
    booth.wait(1)
    assert (booth.box.total, failures) == (200, [])


def test_a_stop_shuts_the_devices_and_records_a_note_on_its_way(booth):
    booth.insert(500)
    booth.wait(1.1)
    booth.insert(200)
    booth.run(booth.till.stop())
    assert (is_shut(booth), booth.box.total, booth.bus.in_box) == (True, 700, 700)


def test_a_surprise_in_the_driver_is_a_fault_that_passes(booth, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("drivers.cash.buffer.Buffer.of", lambda _: 1 / 0)
        booth.wait(0.5)
        assert "internal error" in booth.till.status.for_staff
    booth.until_open()
    booth.pay(200)
    assert booth.box.total == 200


def test_a_restore_rebuilds_the_cash_and_credits_nothing_again(booth):
    booth.pay(200, 500)
    booth.refund()
    booth.coins.log(0, 17)
    booth.pay(100)
    booth.crash()
    before = tables_of(booth.ledger)
    booth.ledger.close()
    remove(booth.setup.paths.database.parent, "ledger.db*")
    booth.restore()
    assert tables_of(booth.ledger) == before
    booth.start()
    booth.until_open()
    assert (booth.box.total, booth.findings()) == (booth.bus.in_box, [])


@pytest.mark.ledger_file
def test_nothing_is_recorded_in_a_ledger_that_is_behind_the_mirrors_copy(open_booth, tmp_path):
    def while_stopped(work):
        booth.crash()
        booth.ledger.close()
        booth.setup.close()
        work()
        booth.start()
        booth.wait(5)

    (tmp_path / "stick").mkdir()
    booth = open_booth(mirror_dir=tmp_path / "stick")
    disk, image = booth.setup.paths.database.parent, tmp_path / "image"
    while_stopped(lambda: shutil.copytree(disk, image))
    booth.pay(200)
    booth.run(booth.seller.copy_trouble())
    while_stopped(lambda: shutil.copytree(image, disk, dirs_exist_ok=True))
    assert (is_shut(booth), booth.box.total) == (True, 0)
    while_stopped(booth.restore)
    assert (is_shut(booth), booth.box.total) == (False, 200)


def test_after_records_are_lost_spent_coins_are_not_credited_again(booth, tmp_path):
    back_up(booth.ledger, tmp_path / "backup.db")
    booth.pay(200)
    booth.order(1, on_credit=True)
    booth.crash()
    booth.ledger.close()
    remove(booth.setup.paths.database.parent, "ledger.db*", "ledger.jsonl")
    booth.restore(tmp_path / "backup.db")
    booth.start()
    booth.wait(5)
    assert credit_of(booth.ledger) == Credit()


@pytest.mark.parametrize(
    ("meddling", "finding"),
    [
        ("UPDATE box SET count = 0", "The cash box's count of coins of 200 cents differs"),
        ("DELETE FROM incidents", "is in the journal, but gone"),
        ("UPDATE refunds SET cents = 9000", "Refund 1 differs from the journal in: cents"),
    ],
)
@pytest.mark.ledger_file
def test_the_audit_names_meddling_with_the_cash(booth, meddling, finding):
    booth.coins.log(0, 17)
    booth.wait(1)
    booth.pay(200)
    booth.refund()
    run_sql(booth.setup.paths.database, meddling)
    assert finding in " ".join(booth.findings())
