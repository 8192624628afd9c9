"""A drawing's seal: a SHA-256 chain over its terms, tickets and voids.

That is version 1. An office's seal, version 2, is a chain over its terminals' parts, each of which
is sealed as in version 1. Witnesses keep seals, so neither may ever change. docs/architecture.md
states both.
"""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from kiosk.lottery.numbers import Rows


class Part(NamedTuple):
    """One terminal's share of a drawing."""

    terminal: str
    member: int  # which tells a terminal from its replacement
    tickets: int
    voids: int
    digest: str
    without: str | None  # why the seal didn't wait for the rest of it


def rows_as_json(rows: Rows) -> str:
    return json.dumps(rows, separators=(",", ":"))


def begin(drawing: int, terms_json: str) -> bytes:
    return _extend(b"", f"lottery-kiosk seal 1 drawing {drawing} {terms_json}")


def with_ticket(digest: bytes, number: int, rows_json: str, code_hash: bytes) -> bytes:
    return _extend(digest, f"ticket {number} {rows_json} {code_hash.hex()}")


def with_void(digest: bytes, number: int) -> bytes:
    return _extend(digest, f"void {number}")


def written(digest: bytes) -> str:
    return f"v1:{digest.hex()}"


def over_parts(start: bytes, parts: Iterable[Part]) -> str:
    """`start` is from `begin`."""
    digest = _extend(start, "seal 2")
    for part in sorted(parts):
        digest = _extend(digest, f"part {json.dumps(part, separators=(',', ':'))}")
    return f"v2:{digest.hex()}"


def _extend(digest: bytes, entry: str) -> bytes:
    return sha256(digest + entry.encode()).digest()
