"""Literal bytes here, from the ESC/POS manuals, so that the simulator isn't our only witness."""

import re
import subprocess
import sys

import pytest

from drivers.printer import protocol
from drivers.printer.encoder import Encoder, Unprintable
from drivers.printer.profiles import find_profile, profile_names
from drivers.printer.sheet import Sheet
from drivers.printer.traits import Traits

DEFAULT = find_profile("default")
CUTS = Traits(has_cutter=True)
CODE = "1604011605011620"


def test_a_sheet_is_reset_text_barcode_and_cut(capsys):
    assert Encoder(DEFAULT).encode(Sheet(["", "Hi"], CODE, ["", ""]), CUTS).data == (
        b"\x1b@\nHi\n"
        b"\x1ba\x01\x1dh\x3c\x1dw\x02\x1df\x00\x1dH\x00\x1dk\x46\x10"
        + CODE.encode()
        + b"\n\n\x1dVB\x00"
    )
    assert capsys.readouterr().out == ""


def test_forms_get_their_spacing_and_black_mark():
    job = Encoder(DEFAULT, line_spacing=40, black_mark=True).encode(Sheet(["x"]), CUTS)
    assert job.data == b"\x1b@\x1dP\x00\xcb\x1b3\x28x\n\x1d\x0c\x1dVB\x00"


def test_a_printer_with_no_cutter_feeds_to_the_tear_bar():
    assert (
        Encoder(find_profile("nt-5890k")).encode(Sheet(["x"]), Traits()).data
        == b"\x1b@x" + b"\n" * 9
    )


def test_currency_signs_come_from_common_code_pages_outside_chinese_mode():
    data = Encoder(DEFAULT).encode(Sheet(["£€"]), CUTS).data
    assert data.startswith(b"\x1b@\x1c.\x1bt\x00\x9c\x1bt\x13\xd5\n")


def test_the_questions_are_the_manuals():
    assert protocol.ask_by_id(b"1234").hex(" ") == "1d 28 48 06 00 30 30 31 32 33 34"
    assert protocol.Query.PAPER.value + protocol.ASK_IN_ORDER == bytes.fromhex("100404 1d7201")


@pytest.mark.parametrize("text", ["a\x1b@", "\x10\x04\x01", "a\nb", "\x7f", "彩票", "🎟"])
def test_what_the_printer_would_obey_or_garble_is_refused(text):
    with pytest.raises(Unprintable):
        Encoder(DEFAULT).encode(Sheet([text]), CUTS)


@pytest.mark.parametrize("name", profile_names())
def test_no_profile_puts_a_real_time_command_in_a_ticket(name):
    data = Encoder(find_profile(name)).encode(Sheet(["Price £1"], CODE), CUTS, clear_stub=True).data
    assert not re.search(rb"\x10[\x04\x05\x14]", data)


def test_importing_the_library_leaves_no_trace(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = "import drivers.printer.encoder, logging, os\n"
    script += "print(logging.root.handlers, 'ESCPOS' in str(os.environ))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] False\n"
    assert list(tmp_path.iterdir()) == []
