"""The settings that only an office reads."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from config.values import Section, Text, Whole, whole

_HOST = r"([A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])"
_EVERY_ADDRESS = ("0.0.0.0", "[::]")


def _with_port(text: str) -> str:
    found = re.fullmatch(f"{_HOST}:([0-9]{{1,5}})", text.strip())
    if not found or not 0 < int(found[2]) < 2**16:
        raise ValueError("is no address and port")
    return text.strip()


def _https_url(text: str) -> str:
    if not (found := re.fullmatch(f"(?i:https)://({_HOST}(:[0-9]+)?)/?", text.strip())):
        raise ValueError("is no https:// address")
    return f"https://{_with_port(found[1]) if found[3] else found[1]}"


def _database(text: str) -> str:
    scheme, separator, rest = text.strip().partition("://")
    if separator and scheme.lower() in ("postgresql", "postgres"):
        return f"postgresql://{rest}"
    if not re.fullmatch(r"[\w-]{1,60}\.db", text.strip()) or scheme in ("ledger.db", "demo.db"):
        raise ValueError("is no database for an office")
    return text.strip()


class OfficeSettings(Section):
    database: Annotated[Text, AfterValidator(_database)] = Field(
        default="office.db",
        repr=False,
        description='a file in state_dir, such as "office.db", or a postgresql:// URL',
    )
    listen: Annotated[Text, AfterValidator(_with_port)] = Field(
        default="127.0.0.1:8443", description='an address and a port, such as "192.168.1.10:8443"'
    )
    url: Annotated[Text, AfterValidator(_https_url)] | None = Field(
        default=None, description='an address such as "https://office.example.org:8443"'
    )
    offline_hours: Whole = whole(24, 0, 8760)

    @property
    def is_postgres(self) -> bool:
        return "://" in self.database

    @property
    def host_and_port(self) -> tuple[str, int]:
        host, _, port = self.listen.rpartition(":")
        return host.strip("[]"), int(port)

    @property
    def own_url(self) -> str:
        """By which this machine reaches its server."""
        host, _, port = self.listen.rpartition(":")
        return f"https://{'localhost' if host in _EVERY_ADDRESS else host}:{port}"

    @property
    def terminals_url(self) -> str | None:
        """None if `listen` doesn't tell."""
        return self.url or (None if self.listen.startswith(_EVERY_ADDRESS) else self.own_url)
