"""Finding out what a printer can do, without marking its paper.

One that lacks a question takes the question's tail as text, which RESET drops unprinted.
"""

from collections.abc import Callable

from drivers.printer import protocol
from drivers.printer.channel import ANSWER_SECONDS, Channel
from drivers.printer.traits import Kind, Traits

_CUTTER_BIT = 0x02
_HUNG_SECONDS = 2.0  # longer than any last feed and cut
_MODELS_AT_180_DPI = (b"TM-T88", b"TM-T70", b"TM-T90")


class Hung(Exception):
    """It answered, then met a question that makes it wait for a modem line, and answers no more."""


async def identify_by_harmless_questions(channel: Channel) -> Traits:
    """For a cable on which `GS I` and `GS r` might hang the printer."""
    has_automatic_status = await _has_automatic_status(channel, channel.prompt_seconds)
    channel.write(protocol.RESET)
    return Traits(Kind.STATUS_ONLY, has_automatic_status=has_automatic_status)


async def identify(channel: Channel, is_slow: bool) -> Traits:
    """`is_slow`: it has answered too late before."""

    async def ask(question: bytes, is_answered: Callable[[], object]) -> bool:
        channel.forget_replies()  # and Epson wants nothing more sent until the answer has come
        seconds = ANSWER_SECONDS if is_slow else channel.prompt_seconds
        return await channel.ask(question, is_answered, seconds)

    channel.forget_replies()
    opening = protocol.AUTOMATIC_STATUS_ON + protocol.ASK_IN_ORDER
    kind = (
        Kind.IN_ORDER if await channel.ask(opening, lambda: channel.in_order) else Kind.STATUS_ONLY
    )
    has_automatic_status = bool(channel.automatic_statuses)
    may_be_hung = has_automatic_status and kind is Kind.STATUS_ONLY and channel.port.baud
    if may_be_hung and not await _has_automatic_status(channel, _HUNG_SECONDS):
        raise Hung

    # The maker comes first: by its answer or its absence, any earlier owner's replies are in.
    is_epson = await ask(protocol.ASK_MAKER, lambda: channel.names) and (
        channel.names[-1].upper().startswith(b"EPSON")
    )
    has_cutter = dpi = None
    if await ask(protocol.ASK_TYPE, lambda: channel.in_order):
        has_cutter = bool(channel.in_order[-1] & _CUTTER_BIT)
    if is_epson:
        if await ask(protocol.ASK_MODEL, lambda: channel.names):
            dpi = 180 if channel.names[-1].startswith(_MODELS_AT_180_DPI) else None
        mark = channel.new_mark()
        if await channel.ask(protocol.ask_by_id(mark), lambda: mark in channel.marks):
            kind = Kind.BY_ID
    channel.write(protocol.RESET)
    return Traits(kind, has_cutter, has_automatic_status, dpi)


async def _has_automatic_status(channel: Channel, seconds: float) -> bool:
    channel.automatic_statuses = 0
    return await channel.ask(
        protocol.AUTOMATIC_STATUS_ON, lambda: channel.automatic_statuses, seconds
    )
