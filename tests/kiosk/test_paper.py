"""What a ticket looks like, read from the simulated paper."""

import pytest
import zxingcpp

from drivers.simulator.machine import Fault
from drivers.simulator.model import Quirk
from drivers.simulator.picture import picture_of
from kiosk.errors import NotReady, UsageError
from kiosk.ledger.events import Slip
from kiosk.ledger.states import State

BODY = """




   LOTTERY TICKET
   Ticket number: 14463651663

    3    8   11   15   26   27
    6   23   30   40   44   46
    4    8   19   24   45   52
"""


def test_a_whole_ticket(open_shop):
    shop = open_shop(
        sales={"row_price": "1.50"},
        ticket={"footer": ["Claim your prize at the bar within 90 days"]},
    )
    shop.random.randint = lambda *_: 1446365166
    shop.order(3)
    (code,) = shop.printer.codes
    assert shop.printer.paper.cut_off[0].lines == [
        *BODY.splitlines(),
        "",
        "Drawing 1  Terminal T1",
        "2027-03-01 09:00:00",
        "Price $4.50",
        "Claim your prize at the bar",
        "within 90 days",
        f"Code {code[:4]} {code[4:8]} {code[8:12]} {code[12:]}",
        f"||||| {code} |||||",
    ]


def test_whatever_state_the_printer_was_left_in(shop):
    shop.wait(1)
    shop.printer.write(b"\x1ba\x01\x1b!\x30\x1b3\x05left over")
    assert shop.came_out_whole(shop.order().ticket)


def test_a_wide_row_wraps_between_numbers_with_a_gap_between_rows(open_shop):
    shop = open_shop(max_val=80, num_nums=20, printer={"columns": 32})
    ticket = shop.order(2).ticket
    lines = shop.piece_of(ticket)[8:17]
    assert [len(line) for line in lines] == [30, 30, 30, 10, 0, 30, 30, 30, 10]
    assert [int(n) for line in lines for n in line.split()] == ticket.rows[0] + ticket.rows[1]


def test_the_largest_game_fits_the_printers_buffer(open_shop):
    shop = open_shop(max_val=9999, num_nums=64, max_rows=10, printer={"columns": 32})
    assert shop.order(10).ticket.state is State.PRINTED
    shop.assert_rules_hold()


@pytest.mark.parametrize("columns", [30, 32, 48])
def test_the_barcode_fits_the_paper_and_decodes_to_the_code(open_shop, columns):
    shop = open_shop(printer={"columns": columns})
    for _ in range(3):
        shop.order()
    pictures = [picture_of(piece, columns) for piece in shop.printer.paper.cut_off]
    scans = [(scan.format, scan.text) for p in pictures for scan in zxingcpp.read_barcodes(p)]
    assert scans == [(zxingcpp.BarcodeFormat.ITF, code) for code in shop.printer.codes]


def test_currency_signs_print_right_even_on_a_printer_that_starts_in_chinese(open_shop):
    shop = open_shop(
        quirks=[Quirk.CHINESE_MODE],
        sales={"row_price": "1", "currency": "€"},
        ticket={"footer": ["£5"]},
    )
    for _ in range(2):
        assert {"Price €3.00", "£5"} <= set(shop.piece_of(shop.order().ticket))


@pytest.mark.parametrize(
    "settings",
    [
        {"printer": {"profile": "POS-5890"}},
        {"printer": {"cut": False}, "ticket": {"barcode": False}},
    ],
)
def test_a_printer_with_no_cutter_or_barcodes(open_shop, settings):
    shop = open_shop(**settings)
    assert shop.order().ticket.state is State.PRINTED
    assert not shop.printer.paper.cut_off
    *_, code, tear_feed = "\n".join(shop.printer.paper.lines).split("\n", 15)
    assert code.startswith("Code ")
    assert tear_feed == "\n" * 7


def test_free_text_on_a_slip_stays_text(shop):
    shop.run(shop.seller.print_slip(Slip.REPORT, ["Reason: £\x1b@ 彩"], "test"))
    assert shop.printer.paper.lines[-1] == "Reason: £?@ ?"


def test_forms_make_every_ticket_and_slip_one_length(open_shop):
    shop = open_shop(ticket={"form_lines": 24})
    shop.order(1)
    shop.order(5)
    shop.run(shop.seller.print_slip(Slip.REPORT, ["Report"], "test"))
    shop.run(shop.seller.print_slip(Slip.RULER, [], "test"))
    lengths = [sum(i.dots for i in piece.imprints) for piece in shop.printer.paper.cut_off]
    assert lengths == [24 * 30] * 4


@pytest.mark.parametrize("black_mark", [False, True])
def test_after_an_interruption_only_unmarked_forms_wait_to_be_lined_up(open_shop, black_mark):
    shop = open_shop(ticket={"form_lines": 24, "black_mark": black_mark})
    shop.printer.cause_after(Fault.POWER_OFF, 200)
    shop.order()
    shop.printer.mend()
    shop.restart()
    if not black_mark:
        with pytest.raises(NotReady, match="kiosk align"):
            shop.order()
        shop.run(shop.seller.print_slip(Slip.RULER, [], "test"))
        assert len(shop.printer.paper.cut_off) == 1  # a second cut would have moved the forms
    assert shop.came_out_whole(shop.order().ticket)


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"ticket": {"form_lines": 18}}, "takes 19 lines, but ticket.form_lines is 18"),
        ({"ticket": {"left_margin": 7}, "printer": {"columns": 32}}, "33 columns wide"),
        ({"ticket": {"footer": ["彩"]}}, 'can\'t print "彩"'),
        ({"printer": {"profile": "TM-T20III"}}, "one of TM-T20II"),
        (
            {"max_val": 99, "num_nums": 64, "max_rows": 10, "ticket": {"footer": ["x" * 99] * 9}},
            "buffer",
        ),
    ],
)
def test_a_layout_that_cannot_fit_is_refused_at_start(open_shop, settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        open_shop(**settings)
