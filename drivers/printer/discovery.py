"""Devices on this machine that may be printers. They are only listed, never opened."""

from dataclasses import dataclass
from pathlib import Path

EPSON = "04b8"


@dataclass(frozen=True)
class Candidate:
    driver: str
    device: str


def likely_printers(root: Path = Path("/")) -> list[Candidate]:
    def paths(*patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(root.glob(pattern))]

    # A by-id name follows its adapter through a replug; a ttyUSB number doesn't.
    stable = paths("dev/serial/by-id/*")
    named = {path.resolve() for path in stable}
    others = [p for p in paths("dev/ttyUSB*", "dev/ttyACM*", "dev/serial0") if p not in named]
    return [
        *(Candidate("usb", str(path)) for path in paths("dev/usb/lp*")),
        *(Candidate("serial", str(path)) for path in stable + others),
        *(Candidate("usb", usb_id) for usb_id in _usb_ids(paths("sys/bus/usb/devices/*:*"))),
    ]


def _usb_ids(interfaces: list[Path]) -> list[str]:
    ids = set()
    for interface in interfaces:
        device = interface.resolve().parent
        try:
            usb_class = (interface / "bInterfaceClass").read_text().strip()
            vendor = (device / "idVendor").read_text().strip()
            product = (device / "idProduct").read_text().strip()
        except OSError:  # unplugged as we looked
            continue
        if usb_class == "07" or (usb_class == "ff" and vendor == EPSON):
            ids.add(f"{vendor}:{product}")
    return sorted(ids)
