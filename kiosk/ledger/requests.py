"""What comes with a request to change the books: its id, and staff's reason for it."""

import secrets
import time

from kiosk.errors import Refused, UsageError

LONGEST_REASON = 500


class ReasonNeeded(Refused):
    """It may still be done, with one. `for_public` says why it is needed."""


def new_id() -> str:
    """Made by whoever asks, so that asking twice is harmless. The time keeps an index in order."""
    return f"{int(time.time()) % 2**32:08x}{secrets.token_hex(8)}"


def checked_reason(reason: str) -> str:
    if not 1 <= len(reason.strip()) <= LONGEST_REASON:
        raise UsageError(f"A reason has 1 to {LONGEST_REASON} characters.")
    # Neither stray bytes nor a NUL can be stored.
    return reason.strip().replace("\0", "?").encode(errors="replace").decode()
