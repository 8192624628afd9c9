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

    def by_best_name(stable: list[Path], *patterns: str) -> list[str]:
        """A stable name follows its device through a replug; a numbered one doesn't."""
        named = {path.resolve() for path in stable}
        return [str(path) for path in stable + paths(*patterns) if path not in named]

    usb = by_best_name(paths("dev/receipt-printer", "dev/receipt-printers/*"), "dev/usb/lp*")
    serial = by_best_name(paths("dev/serial/by-id/*"), "dev/ttyUSB*", "dev/ttyACM*", "dev/serial0")
    return [
        *(Candidate("usb", device) for device in usb),
        *(Candidate("serial", device) for device in serial),
        *(Candidate("usb", usb_id) for usb_id in _usb_ids(paths("sys/bus/usb/devices/*:*"))),
    ]


def is_linux_console(device: str, root: Path = Path("/")) -> bool:
    """Whether kernel messages or a login prompt go to this serial port."""
    name, consoles = Path(device).resolve().name, root / "sys/class/tty/console/active"
    has_login = (root / f"run/systemd/units/invocation:serial-getty@{name}.service").is_symlink()
    return has_login or (consoles.exists() and name in consoles.read_text().split())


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
