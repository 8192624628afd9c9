"""What a printer model can do, from python-escpos's database.

The file is read directly: importing the library takes a hundred times as long.
"""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

_MENDED_COLUMNS = {"NT-80-V-UL": 48}  # the database has its characters' width, in dots
_THERMAL_DPI = (180, 203)


@dataclass(frozen=True)
class Profile:
    columns: int
    cutter: bool | None  # None where the profile names no model, and so can't know
    barcodes: bool
    code_pages: dict[int, str]
    has_star_pages: bool  # which are chosen with ESC GS t, not ESC t
    dpi: int | None


@cache
def database() -> Any:
    return json.loads(files("escpos").joinpath("capabilities.json").read_bytes())


def profile_names() -> list[str]:
    return list(database()["profiles"])


def find_profile(name: str) -> Profile | None:
    known = next((known for known in profile_names() if known.lower() == name.lower()), None)
    if not known:
        return None
    data = database()["profiles"][known]
    features, dpi = data["features"], data["media"].get("dpi")
    pages = {int(slot): page for slot, page in data["codePages"].items()}
    return Profile(
        columns=_MENDED_COLUMNS.get(known, data["fonts"]["0"]["columns"]),
        cutter=None if known == "default" else features["paperFullCut"] or features["paperPartCut"],
        barcodes=features["barcodeB"],
        code_pages=pages,
        has_star_pages=features["starCommands"],
        dpi=dpi if dpi in _THERMAL_DPI else None,
    )


@cache
def code_page(name: str) -> str:
    """The characters for bytes 0x80 to 0xFF. Empty when the database doesn't know them."""
    page = database()["encodings"].get(name, {})
    if "python_encode" not in page:
        return "".join(page.get("data", ()))
    codec = page["python_encode"]
    return "".join(bytes([byte]).decode(codec, "replace") for byte in range(0x80, 0x100))
