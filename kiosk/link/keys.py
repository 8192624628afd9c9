"""The token that lets a terminal join, and the key file that it keeps from then on."""

import base64
import os
import secrets
import zlib
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from kiosk.errors import LedgerFault, UsageError
from kiosk.files import make_folder, open_private, sync

_PREFIX = "kiosk1_"
_LONGEST_TOKEN = 1000


def new_secret() -> str:
    return secrets.token_hex(16)


class Key(BaseModel):
    """Where the office is, how to know it, and a secret to be known by.

    In a token, the secret is an invitation's. In a terminal's file, it is its credential.
    """

    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)

    url: Annotated[str, Field(pattern=r"^https://[!-~]{1,300}$")]
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]  # the certificate's SHA-256
    secret: Annotated[str, Field(pattern="^[0-9a-f]{32}$", repr=False)]

    def as_token(self) -> str:
        packed = bytes.fromhex(self.fingerprint + self.secret) + self.url.encode()
        packed += _check_bytes(packed)
        return _PREFIX + base64.b32encode(packed).decode().rstrip("=").lower()

    @classmethod
    def from_token(cls, typed: str) -> Self:
        """Spaces and line breaks are passed over, since mail adds them."""
        text = "".join(typed[:_LONGEST_TOKEN].split()).strip("\"'").lower().removeprefix(_PREFIX)
        try:
            packed = base64.b32decode(text + "=" * (-len(text) % 8), casefold=True)
            packed, check = packed[:-4], packed[-4:]
            if check != _check_bytes(packed):
                raise ValueError
            url = packed[48:].decode()
            return cls(url=url, fingerprint=packed[:32].hex(), secret=packed[32:48].hex())
        except ValueError:
            raise UsageError(
                "That is not a whole token. Copy all of what `kiosk office invite` wrote."
            ) from None

    @classmethod
    def load(cls, path: Path) -> Self | None:
        try:
            return cls.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except OSError as error:
            raise LedgerFault(f"{path} can't be read: {error.strerror}. Try sudo.") from None
        except ValueError:
            raise LedgerFault(
                f"{path} is damaged. Remove it, and join again with a new token."
            ) from None

    def save(self, path: Path) -> None:
        make_folder(path.parent)
        draft = path.with_name(f".{path.name}")
        with open(open_private(draft, os.O_WRONLY | os.O_TRUNC), "w") as file:
            file.write(self.model_dump_json())
        sync(draft)
        draft.rename(path)
        sync(path.parent)


def _check_bytes(packed: bytes) -> bytes:
    """So that a token that was cut or mistyped can't send its secret to another address."""
    return zlib.crc32(packed).to_bytes(4)
