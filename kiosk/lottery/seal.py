"""A drawing's seal: a SHA-256 chain over its terms, tickets and voids.

Witnesses keep seals, so version 1 must never change. docs/architecture.md states the format.
"""

import json
from hashlib import sha256

from kiosk.lottery.numbers import Rows

VERSION = 1


def rows_as_json(rows: Rows) -> str:
    return json.dumps(rows, separators=(",", ":"))


def begin(drawing: int, terms_json: str) -> bytes:
    return _extend(b"", f"lottery-kiosk seal {VERSION} drawing {drawing} {terms_json}")


def with_ticket(digest: bytes, number: int, rows_json: str, code_hash: bytes) -> bytes:
    return _extend(digest, f"ticket {number} {rows_json} {code_hash.hex()}")


def with_void(digest: bytes, number: int) -> bytes:
    return _extend(digest, f"void {number}")


def written(digest: bytes) -> str:
    return f"v{VERSION}:{digest.hex()}"


def _extend(digest: bytes, entry: str) -> bytes:
    return sha256(digest + entry.encode()).digest()
