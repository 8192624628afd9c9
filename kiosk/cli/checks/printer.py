"""The printer and its port."""

from drivers.printer.discovery import is_linux_console
from kiosk.cli.checks import Amiss
from kiosk.cli.loop import run_loop
from kiosk.cli.setup import Setup
from kiosk.errors import NotReady
from kiosk.selling.print_service import Inspection


def check_serial_port(setup: Setup) -> str:
    device = setup.settings.printer.device
    if is_linux_console(device):
        raise Amiss(
            f"{device} is a Linux console, so boot messages get printed, and a login prompt takes "
            "the printer's answers. Free it: in raspi-config, or by removing its console= from the "
            "kernel's command line and disabling its serial-getty."
        )
    return f"{device} is no Linux console."


def check_printer(setup: Setup) -> str:
    async def inspect() -> Inspection:
        async with setup.print_service() as service:
            return await service.inspect_printer()

    inspection = run_loop(inspect())
    if not inspection.is_ready:
        raise NotReady(inspection.words)
    if inspection.warnings:
        raise Amiss(" ".join([inspection.words, *inspection.warnings]))
    return inspection.words
