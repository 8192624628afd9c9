"""The simulator judges the other tests, so its own behaviour is pinned here."""

from random import Random

import pytest
from PIL import Image

from drivers.printer.encoder import Dummy
from drivers.printer.profiles import find_profile
from drivers.printer.traits import Kind
from drivers.simulator.machine import Fault, SimulatedPrinter
from drivers.simulator.model import Model

ALL_STATUS = b"\x10\x04\x01\x10\x04\x02\x10\x04\x03\x10\x04\x04"


def instant(**options):
    return SimulatedPrinter(lambda: 0, Model(find_profile("default"), **options))


@pytest.mark.parametrize(
    ("fault", "answers"),
    [
        (Fault.PAPER_LOW, "1212121e"),
        (Fault.PAPER_OUT, "1a32127e"),
        (Fault.COVER_OPEN, "1a161212"),
        (Fault.CUTTER_JAM, "1a521a12"),
        (Fault.HOT_HEAD, "1a525212"),
        (Fault.POWER_OFF, ""),
    ],
)
def test_status_bytes(fault, answers):
    printer = instant()
    printer.cause(fault)
    printer.write(ALL_STATUS)
    assert printer.read().hex() == answers


def test_a_job_survives_a_refill_but_not_a_power_cut():
    for second_fault, lines in ((Fault.COVER_OPEN, ["a", "b"]), (Fault.POWER_OFF, ["a"])):
        printer = instant()
        printer.run_out_after(lines=1)
        printer.write(b"a\nb\n")
        assert printer.paper.lines == ["a"]
        printer.cause(second_fault)
        printer.mend()
        assert printer.paper.lines == lines


def test_a_poll_in_mid_command_both_fires_and_is_eaten():
    printer = instant()
    printer.write(b"\x1bd" + b"\x10\x04\x01")
    assert (printer.read(), len(printer.paper.lines)) == (b"\x12", 16)


def test_an_unknown_command_spills_its_tail_as_text():
    printer = instant(kind=Kind.IN_ORDER)
    printer.write(b"\x1d(H\x06\x00001234\n")
    assert (printer.read(), printer.paper.lines) == (b"", ["H001234"])


def test_the_buffer_overflows_while_the_printer_is_stopped():
    printer = instant()
    printer.cause(Fault.COVER_OPEN)
    printer.write(b"x\n" * 3000)
    printer.mend()
    assert len(printer.paper.lines) == 2048


def test_a_barcode_too_wide_is_dropped():
    printer = instant()
    printer.write(b"\x1dw\x06\x1dkF\x10" + b"1" * 16)
    assert printer.paper.lines == []


def test_the_wire_and_the_paper_take_their_time():
    time = [0]
    printer = SimulatedPrinter(
        lambda: time[0], Model(find_profile("default")), baud=1000, mm_per_second=15
    )
    printer.write(b"123456789\n\x1dVB\x00")
    time[0] = 10
    assert printer.paper.cut_off[0].cut_at == pytest.approx(0.1 + 3.75 / 15 + 1 + 0.1)


def test_polls_fill_a_stopped_printers_buffer_and_then_go_unanswered():
    printer = instant()
    printer.cause(Fault.PAPER_OUT)
    printer.write(b"\x10\x04\x01" * 2000)
    assert len(printer.read()) == 4096 // 3


def test_an_epson_feeds_by_half_dots_until_told_otherwise():
    printer = instant()
    printer.write(b"\x1b3\x36\n\x1dP\x00\xcb\x1b3\x36\n")
    assert [line.dots for line in printer.paper.attached.imprints] == [27, 54]


@pytest.mark.parametrize("style", ["bitImageRaster", "graphics", "bitImageColumn"])
@pytest.mark.parametrize(("kind", "baud"), [(Kind.BY_ID, None), (Kind.STATUS_ONLY, 115200)])
def test_another_programs_pictures_and_commands_leave_no_stray_text(style, kind, baud):
    script = Dummy()
    script.hw("INIT")
    script.set(
        font="b",
        bold=True,
        underline=1,
        invert=True,
        density=3,
        custom_size=True,
        width=8,
        height=8,
    )
    script.image(Image.frombytes("1", (512, 400), Random(1).randbytes(64 * 400)), impl=style)
    script.qr("a code", native=True)
    script.cashdraw(2)
    script.buzzer()
    script.panel_buttons(False)
    script.control("HT")
    script._raw(b"\x1dL((\x1dW@A\x1b$AA\x1bRA\x1d8L\x02\x00\x00\x000A")
    script._raw(b"\x1b&\x03AB" + b"\x01xxx" * 2 + b"\x1cq\x01\x01\x00\x01\x00" + b"x" * 8)
    script.textln("The end")
    time = [0]
    printer = SimulatedPrinter(lambda: time[0], Model(find_profile("default"), kind), baud, 80)
    printer.write(script.output)
    time[0] = 100
    assert set(printer.paper.lines) - {""} == {"[picture]", "The end"}
    assert printer.bytes_buffered == 0
