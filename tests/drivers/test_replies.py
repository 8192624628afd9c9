from hypothesis import given
from hypothesis import strategies as st

from drivers.printer.protocol import AutomaticStatus, InOrder, Mark, Name, ReplyParser, Status

printable = st.text([chr(code) for code in range(0x20, 0x7F)], min_size=4, max_size=4).map(
    str.encode
)


def bytes_where(mask, value):
    return st.sampled_from([byte for byte in range(256) if byte & mask == value])


replies = st.one_of(
    bytes_where(0x93, 0x12).map(lambda bits: (bytes([bits]), Status(bits))),
    bytes_where(0x90, 0).map(lambda bits: (bytes([bits]), InOrder(bits))),
    printable.map(lambda mark: (b"\x37\x22" + mark + b"\0", Mark(mark))),
    printable.map(lambda name: (b"\x5f" + name + b"\0", Name(name))),
    st.tuples(bytes_where(0x93, 0x10), *[bytes_where(0x90, 0)] * 3).map(
        lambda b: (bytes(b), AutomaticStatus())
    ),
    st.just((b"\x37\x25\0", None)),
    bytes_where(0x80, 0x80).map(lambda noise: (bytes([noise]), None)),
)


@given(st.lists(replies), st.randoms(use_true_random=False))
def test_replies_survive_any_split_noise_and_flow_control(sent, chance):
    stream = b"".join(data for data, _ in sent)
    stream = b"".join(
        bytes([byte]) + chance.choice([b"", b"", b"\x11", b"\x13"]) for byte in stream
    )
    parser, found = ReplyParser(), []
    while stream:
        size = chance.randint(1, 8)
        found += parser.feed(stream[:size])
        stream = stream[size:]
    assert found == [reply for _, reply in sent if reply]


@given(st.binary(max_size=300))
def test_after_any_garbage_a_status_and_a_mark_are_still_read(garbage):
    parser = ReplyParser()
    parser.feed(garbage)
    assert parser.feed(b"\x12\x37\x221234\0") == [Status(0x12), Mark(b"1234")]
