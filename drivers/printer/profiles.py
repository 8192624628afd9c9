"""What a printer model can do, from python-escpos's database.

The file is read directly: importing the library takes a hundred times as long.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Profile:
    columns: int
    cutter: bool
    barcodes: bool
    code_pages: dict[int, str]


@cache
def database() -> Any:
    return json.loads(files("escpos").joinpath("capabilities.json").read_bytes())


def profile_names() -> list[str]:
    return list(database()["profiles"])


def find_profile(name: str) -> Profile | None:
    for known, data in database()["profiles"].items():
        if known.lower() == name.lower():
            features = data["features"]
            return Profile(
                columns=data["fonts"]["0"]["columns"],
                cutter=features["paperFullCut"] or features["paperPartCut"],
                barcodes=features["barcodeB"],
                code_pages={int(slot): page for slot, page in data["codePages"].items()},
            )
    return None


@cache
def code_page(name: str) -> str:
    """The characters for bytes 0x80 to 0xFF. Empty when the database doesn't know them."""
    page = database()["encodings"].get(name, {})
    if "python_encode" not in page:
        return "".join(page.get("data", ()))
    codec = page["python_encode"]
    return "".join(bytes([byte]).decode(codec, "replace") for byte in range(0x80, 0x100))
