"""What an operator should know of a printer that is ready."""

from collections.abc import Iterator

from drivers.printer.traits import Kind
from kiosk.selling.press import Press


def abilities(press: Press) -> str:
    printer, traits = press.printer, press.printer.traits
    sentences = [f"{printer.condition.value}; it {traits.kind.value}."]
    if not traits.kind.acknowledges:
        sentences.append(
            f"Each ticket is waited for at {printer.mm_per_second:g} mm/s: if it is rated faster, "
            "raise printer.mm_per_second."
        )
    if press.encoder.is_in_doubt_of_cutter(traits):
        sentences.append("It doesn't say if it has a cutter: if so, set printer.cut = true.")
    return " ".join(sentences)


def warnings(press: Press) -> Iterator[str]:
    printer, traits = press.printer, press.printer.traits
    if traits.kind is not Kind.MUTE and printer.is_on_too_few_wires:
        yield (
            "The cable seems to have three wires, with no DTR or DSR, so the printer isn't asked "
            "to acknowledge, which could hang it. To have tickets confirmed, use a full null-modem "
            'cable, or set the printer to XON/XOFF and printer.flow_control = "xonxoff".'
        )
    if printer.has_hung.is_set():
        yield f"It has hung before. With a new cable, delete {printer.has_hung} and restart."
    if press.encoder.may_leave_the_end_inside(traits):
        yield (
            "Forms get no feed to a tear bar. With no cutter, leave 30 mm blank at the foot of "
            "each, or a ticket's code stays inside the printer, for the next customer."
        )
