import pytest

from drivers.console.keys import BACKSPACE, RETURN, KeyDecoder

NUMLOCK_OFF = b"\x1b[2~\x1b[4~\x1b[B\x1b[6~\x1b[D\x1b[G\x1b[C\x1b[1~\x1b[A\x1b[5~\x1b[3~"


@pytest.mark.parametrize(
    ("sent", "keys"),
    [
        (NUMLOCK_OFF, "0123456789."),
        (b"\x1b[F\x1b[E\x1b[H\x1bOA", "1578"),
        (b"\x1bOq\x1bOy\x1bOM\x1bOj", "19" + RETURN + "*"),
        (b"00#\x7f\x08", "00#" + BACKSPACE * 2),
        (b"\x1b[[A\x1b[17~\x1b[1;5C\x1b[200~\x1bx1", "1"),
        (b"\x1a\x13\x1c\x00", ""),
        (b"\xff" + "\N{ARABIC-INDIC DIGIT THREE}".encode(), "???"),
        (b"\x1b1\x1b[12*", "1*"),
    ],
)
def test_bytes_become_keys_however_they_are_split(sent, keys):
    assert KeyDecoder().feed(sent, 0) == keys
    decoder = KeyDecoder()
    assert "".join(decoder.feed(bytes([byte]), 0) for byte in sent) == keys


def test_an_unfinished_sequence_does_not_swallow_a_later_key():
    decoder = KeyDecoder()
    assert decoder.feed(b"\x1b[", 0) + decoder.feed(b"3", 1) == "3"
