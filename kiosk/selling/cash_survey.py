"""What is on the cash line, for `doctor`."""

import asyncio

from drivers.cash.line import CashLine
from drivers.cash.slot import Reading, Slot
from drivers.link import Port
from kiosk.lottery.money import decimal
from kiosk.selling.print_service import CashInspection


class _Onlooker:
    """Keeps the devices shut. What they hold stays in their buffers, for the kiosk."""

    room = 0
    is_up_to_date = False

    def take(self, reading: Reading) -> None:
        pass


async def survey_port(port: Port, country: str) -> CashInspection:
    """For the printer's owner, when that is no running kiosk."""
    line = CashLine(port, country, _Onlooker())
    serving = asyncio.create_task(line.run(lambda: None))
    try:
        return await survey_of(line)
    finally:
        serving.cancel()
        await asyncio.wait([serving])


async def survey_of(line: CashLine) -> CashInspection:
    await line.is_surveyed.wait()
    if not line.bus or not any(slot.acceptor for slot in line.slots):
        return CashInspection("", line.trouble)
    found = [_described(slot) for slot in line.slots if not slot.condition.is_fault]
    echo = f"The interface {'echoes' if line.bus.echoes else 'has no echo'}."
    return CashInspection(" ".join([*found, echo]), line.trouble)


def _described(slot: Slot) -> str:
    if not slot.acceptor:
        return f"The {slot.medium.device} {slot.condition.value}."
    identity = slot.acceptor.identity
    values = " ".join(map(decimal, sorted(set(identity.values.values()))))
    others = [
        money_id
        for position, money_id in identity.ids.items()
        if position not in identity.values and money_id.strip(".")
    ]
    refused = f", and refuses {' '.join(dict.fromkeys(others))}" if others else ""
    return (
        f"The {slot.medium.device} ({identity.name}, serial {identity.serial}, "
        f"{slot.acceptor.checksum.value}) takes {values}{refused}."
    )
