"""Drawings that close by themselves, and the clock that they go by."""

from datetime import datetime

import pytest

from drivers.simulator.machine import Fault
from kiosk.errors import Refused, UsageError
from kiosk.ledger import claims, drawings, sales, timekeeping
from kiosk.lottery.schedule import first_draw_after
from tests.support.books import forge, remove
from tests.support.clock import use_time_zone
from tests.support.console import PIN, Console, staff_console
from tests.support.recipes import recipe

CLUB = recipe("club", sales={"require_credit": False})  # it opens on Monday 1 March, at 09:00


@pytest.fixture
def club(open_shop):
    return open_shop(**CLUB)


def draws(shop):
    return [f"{d.terms.draw_at:%m-%d %H:%M}" for d in drawings.every_drawing(shop.ledger)]


def is_closed(shop, drawing=1):
    return bool(drawings.find_drawing(shop.ledger, drawing).seal)


@pytest.mark.parametrize(
    ("schedule", "after", "expected"),
    [
        (["Mon 21:00"], "2027-03-22T21:00:00+00:00", "2027-03-29T21:00:00+01:00"),
        (["Mon 21:00"], "2027-10-25T21:00:00+01:00", "2027-11-01T21:00:00+00:00"),
        # The clocks go from 01:00 to 02:00 on 28 March, and from 02:00 to 01:00 on 31 October.
        (["Sun 01:30"], "2027-03-27T12:00:00+00:00", "2027-03-28T02:30:00+01:00"),
        (["Sun 01:30"], "2027-03-28T02:10:00+01:00", "2027-03-28T02:30:00+01:00"),
        (["Sun 01:30"], "2027-10-30T12:00:00+01:00", "2027-10-31T01:30:00+01:00"),
        (["Sun 01:30"], "2027-10-31T01:10:00+00:00", "2027-11-07T01:30:00+00:00"),
        (["Sun 02:30 America/New_York"], "2027-03-13T12:00:00+00:00", "2027-03-14T03:30:00-04:00"),
        (["Sat 20:00", "Wed 22:12"], "2027-03-01T09:00:00+00:00", "2027-03-03T22:12:00+00:00"),
        (["2027-06-05 21:00"], "2027-06-05T21:00:00+01:00", None),
    ],
)
def test_the_next_draw(schedule, after, expected):
    use_time_zone("Europe/Dublin")
    found = first_draw_after(tuple(schedule), datetime.fromisoformat(after))
    assert (found and found.isoformat()) == expected


def test_a_week_from_the_first_ticket_to_the_next_weeks(club):
    ticket = club.order(4).ticket
    assert club.piece_of(ticket)[-6:-2] == [
        "Riverside Club Lotto",
        "Draw Mon 2027-03-01 21:00",
        "Claim by 2027-05-30",
        "Price €7.00",
    ]
    club.go_to("2027-03-01 20:44:50")
    assert (club.order().ticket.drawing, is_closed(club)) == (1, False)
    club.wait(11)
    assert is_closed(club)
    assert club.seller.status.words == "Sales reopen Mon 1 Mar 21:00"
    with pytest.raises(Refused, match="reopen"):
        club.order()
    with pytest.raises(Refused, match="is closed"):
        sales.void(club.ledger, ticket.number, "Late", "test")
    with pytest.raises(Refused, match="no result before that"):
        club.draw([1, 2, 3, 4])
    club.go_to("2027-03-01 21:00")
    assert club.order().ticket.drawing == 2
    club.draw([1, 2, 3, 4])
    assert (draws(club), club.findings()) == (["03-01 21:00", "03-08 21:00"], [])


def test_with_the_kiosk_off_the_cutoff_still_ends_voids_and_it_closes_at_the_start(club):
    number = club.order().ticket.number
    club.crash()
    club.clock.set("2027-03-01 20:45")
    with pytest.raises(Refused, match="is closed"):
        sales.void(club.ledger, number, "Late", "test")
    club.printer.cause(Fault.UNPLUGGED)
    club.start()
    club.wait(3)
    assert is_closed(club)


def test_a_cutoff_that_passes_while_the_printer_is_asked_stops_the_sale(club):
    club.order()
    issue = club.seller._issue

    async def late(*arguments):
        club.clock.set("2027-03-01 20:45")
        return await issue(*arguments)

    club.seller._issue = late
    with pytest.raises(Refused, match="reopen"):
        club.order()
    assert (len(club.tickets), is_closed(club)) == (1, True)


def test_the_break_holds_with_nothing_sold_and_sales_end_after_the_last_draw(open_shop):
    shop = open_shop(drawing={"schedule": ["2027-03-01 09:10", "2027-03-02 21:00"]})
    with pytest.raises(Refused, match="reopen Mon 1 Mar 09:10"):
        shop.order()
    shop.go_to("2027-03-02 20:00")
    shop.order()
    for time in ("2027-03-02 20:45", "2027-03-02 21:00", "2028-01-01 12:00"):
        shop.go_to(time)
        assert shop.seller.status.words == "Sales have ended"
    assert draws(shop) == ["03-02 21:00"]


def test_nothing_moves_a_ticket_or_reopens_a_drawing(club):
    club.clock.is_trusted = True
    club.order()
    use_time_zone("Pacific/Auckland")
    club.restart(drawing={"schedule": "Tue 12:00", "break_minutes": 0})
    assert club.order().ticket.drawing == 1
    club.go_to("2027-03-01 20:45Z")
    with pytest.raises(Refused, match="reopen"):
        club.order()
    for time in ("2027-03-01 20:00Z", "2027-02-01 12:00Z"):
        club.go_to(time)
        assert club.order().ticket.drawing == 2
    assert draws(club) == ["03-01 21:00", "03-02 12:00"]


def test_after_an_early_close_tickets_are_for_the_draw_after(club):
    club.order()
    drawings.close_drawing(club.ledger, "test")
    club.order()
    assert draws(club) == ["03-01 21:00", "03-08 21:00"]


def test_a_mistyped_schedule_is_undone_by_voiding_and_closing(open_shop):
    shop = open_shop(drawing={"schedule": "2072-06-05 21:00"})
    sales.void(shop.ledger, shop.order().ticket.number, "Wrong date", "test")
    drawings.close_drawing(shop.ledger, "test")
    shop.restart(drawing={"schedule": "2027-06-05 21:00"})
    shop.order()
    assert drawings.open_drawing(shop.ledger).terms.draw_at.year == 2027


def test_new_settings_wait_for_the_next_drawing_while_sales_go_on(club):
    club.order()
    club.restart(num_nums=5, sales={"row_price": "3"}, prizes={5: "99"})
    console = Console(club)
    assert "€2.00 a row" in console.text
    old = club.order(1).ticket
    club.go_to("2027-03-01 21:00")
    assert "Jackpot $99.00" in console.text
    new = club.order(1).ticket
    assert [(t.drawing, len(t.rows[0]), t.cents) for t in (old, new)] == [(1, 4, 200), (2, 5, 300)]
    assert club.findings() == []


def test_with_no_schedule_a_price_waits_but_a_game_is_refused_in_words_for_staff_alone(shop):
    shop.order()
    shop.restart(sales={"row_price": "3"})
    assert shop.order().ticket.cents == 0
    shop.restart(max_val=40)
    with pytest.raises(UsageError, match="MAX_VAL 53, not 40"):
        shop.order()
    console = staff_console(shop)
    assert "MAX_VAL 53, not 40" in console.text
    console.enter("*1")
    assert "no tickets just now. Please ask staff." in console.text
    assert "settings" not in console.text.lower()


def test_a_customer_is_never_charged_a_price_that_was_not_shown(open_shop):
    shop = open_shop(
        **recipe("club", sales={"require_credit": False}, drawing={"break_minutes": 0})
    )
    shop.order()
    shop.restart(sales={"row_price": "3", "require_credit": False})
    shop.go_to("2027-03-01 20:59:50")
    console = Console(shop)
    console.enter(1)
    shop.wait(10)
    console.enter(1)
    assert ("The price has just changed" in console.text, len(shop.tickets)) == (True, 1)


@pytest.mark.parametrize("reason", [None, "has_battery", "has_sync", "is_trusted", "staff"])
def test_scheduled_sales_wait_for_a_reason_to_believe_the_clock(club, reason):
    number = club.order().ticket.number
    club.clock.has_battery = False
    timekeeping.confirm_clock(club.ledger, "test")
    club.clock.reboot()
    if reason == "staff":
        timekeeping.confirm_clock(club.ledger, "test")
    elif reason:
        setattr(club.clock, reason, True)
    club.restart()
    for act in (club.order, lambda: sales.void(club.ledger, number, "Torn", "test")):
        if reason:
            assert act()
        else:
            with pytest.raises(Refused, match="clock may be wrong"):
                act()


def test_a_battery_clock_behind_the_books_is_not_believed_whatever_is_recorded_next(club):
    club.order()
    club.go_to("2027-02-20 12:00")
    console = staff_console(club)
    assert "The clock may be wrong" in console.text
    console.enter("*")
    assert ("Please ask staff" in console.text, "Next draw" in console.text) == (True, False)
    console.enter(9, PIN, 14, 1, 0, 1, 1)
    assert len(club.tickets) == 2


def test_a_hardware_clock_that_lost_the_time_vouches_for_nothing(club):
    club.order()
    club.clock.battery_time = lambda: 946_684_800  # while the system's was restored from a file
    assert not timekeeping.is_believable(club.ledger)


def test_a_confirmed_clock_that_is_then_set_back_is_in_doubt_again(club):
    timekeeping.confirm_clock(club.ledger, "test")
    club.clock.set("2027-02-20 12:00")
    assert not timekeeping.is_believable(club.ledger)


def test_a_sale_in_the_last_second_is_recorded_in_it(club):
    club.clock.set("2027-03-01 20:44:59")
    with club.ledger.writing():
        allowed_at = club.ledger.now()
        club.clock.set("2027-03-01 20:45:00")
        assert club.ledger.now() == allowed_at


def test_an_open_drawings_tickets_must_still_fit_the_forms(club):
    club.order()
    club.restart(drawing={}, ticket={"form_lines": 22})
    with pytest.raises(UsageError, match="form_lines is 22"):
        club.order()


def test_a_result_recorded_on_an_unset_clock_starts_no_deadline(open_shop):
    shop = open_shop(drawing={"claim_days": 2}, prizes={6: "5"})
    shop.go_to("1970-01-01 00:05")
    shop.draw(shop.order(1).ticket.rows[0])
    shop.go_to("2027-03-01 09:00")
    assert claims.claim_by_code(shop.ledger, *shop.printer.codes).verdict.owed == 500


def test_a_clock_in_doubt_closes_nothing(club):
    club.order()
    club.clock.has_battery = False
    club.go_to("2031-01-01 12:00")
    assert not is_closed(club)


@pytest.mark.parametrize("ending", ["set", "synchronised", "rebooted"])
def test_staff_give_the_right_time_which_holds_until_the_machine_knows_better(club, ending):
    club.order()
    club.clock.has_battery = False
    console = staff_console(club)
    console.enter(14, 0, "20270230", "2027-03-03", "2500", "1015")
    assert "That closes drawing 1" in console.text
    console.enter(1, 0, 1, 1)
    assert f"{club.last_ticket.issued_at:%F %H:%M}" == "2027-03-03 10:15"
    assert (draws(club), club.findings()) == (["03-01 21:00", "03-08 21:00"], [])
    if ending == "set":
        club.clock.set("2027-03-03 11:00")
    elif ending == "rebooted":
        club.clock.reboot()
    else:
        club.clock.has_sync = True
    assert club.ledger.now() == club.clock.now().replace(microsecond=0)


def test_an_unset_clock_puts_no_date_on_a_ticket_and_sells_nothing_on_a_schedule(shop, club):
    for each in (shop, club):
        each.clock.is_trusted = True
        each.go_to("1970-01-01 00:05")
    lines = shop.piece_of(shop.order().ticket)
    assert ("Date not known" in lines, "1970-" in "".join(lines)) == (True, False)
    with pytest.raises(Refused, match="clock may be wrong"):
        club.order()


@pytest.mark.parametrize(("schedule", "last_day"), [("Mon 21:00", "03-03"), ((), "03-04")])
def test_a_prize_lapses_at_the_end_of_its_last_day(open_shop, schedule, last_day):
    shop = open_shop(drawing={"schedule": schedule, "claim_days": 2}, prizes={6: "5"})
    row, (code,) = shop.order(1).ticket.rows[0], shop.printer.codes
    shop.go_to("2027-03-02 12:00")
    shop.draw(row)
    shop.go_to(f"2027-{last_day} 23:59:50")
    assert (claims.claim_by_code(shop.ledger, code).verdict.owed, shop.report(1).lapsed) == (500, 0)
    shop.wait(10)
    with pytest.raises(Refused, match=r"lapsed after .* needs --reason"):
        claims.claim_by_code(shop.ledger, code)
    assert (shop.report(1).lapsed, shop.report(1).left) == (500, 0)
    claims.pay(shop.ledger, claims.claim_by_code(shop.ledger, code, "In hospital"), "test")
    assert (shop.report(1).lapsed, shop.report(1).left, shop.findings()) == (0, -500, [])


@pytest.mark.parametrize(
    ("kind", "change", "finding"),
    [
        ("ticket", {"at": "2027-03-08T20:45:00+00:00"}, "after its drawing's cutoff"),
        ("result", {"at": "2027-03-08T20:59:59+00:00"}, "result before its draw"),
        ("result", {"rolled_in": {"4": 9999_00}}, "rollover isn't what the one before passed on"),
    ],
)
@pytest.mark.ledger_file
def test_the_audit_finds_a_forgery_of_time_or_rollover(club, kind, change, finding):
    for drawing, draw_day in enumerate((1, 8), 1):
        club.order()
        club.go_to(f"2027-03-0{draw_day} 21:00")
        club.draw([1, 2, 3, 4], drawing)
    club.crash()

    def edit(events):
        event = [event for event in events if event["body"]["kind"] == kind][-1]
        (event if "at" in change else event["body"]).update(change)

    forge(club.setup.paths.mirror, edit)
    remove(club.setup.paths.database.parent, "ledger.db*")
    club.restore()
    club.start()
    assert [finding in found for found in club.findings()] == [True]
