"""The settings that only an office reads."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from config.values import Conflict, Folder, Section, Text, Whole, whole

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


def _whole_path(path: Path) -> Path:
    if not path.is_absolute():
        raise ValueError("doesn't start with /")
    return path


def host_and_port(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    return host.strip("[]"), int(port)


def _as_called_here(listen: str) -> str:
    host, _, port = listen.rpartition(":")
    return f"{'localhost' if host in _EVERY_ADDRESS else host}:{port}"


_File = Annotated[Folder, AfterValidator(_whole_path)]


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
    web_listen: Annotated[Text, AfterValidator(_with_port)] | None = Field(
        default=None, description='an address and a port, such as "127.0.0.1:8080"'
    )
    web_certificate: _File | None = Field(default=None, description="a PEM file's full path")
    web_key: _File | None = Field(default=None, description="a PEM file's full path")
    offline_hours: Whole = whole(24, 0, 8760)

    @property
    def is_postgres(self) -> bool:
        return "://" in self.database

    @property
    def own_url(self) -> str:
        """By which this machine reaches its server."""
        return f"https://{_as_called_here(self.listen)}"

    @property
    def pages_url(self) -> str:
        if not self.web_listen:
            return self.terminals_url or self.own_url
        return f"http{'s' if self.web_certificate else ''}://{_as_called_here(self.web_listen)}"

    @property
    def terminals_url(self) -> str | None:
        """None if `listen` doesn't tell."""
        return self.url or (None if self.listen.startswith(_EVERY_ADDRESS) else self.own_url)


def office_conflicts(office: OfficeSettings) -> Iterator[Conflict]:
    listen, certificate = ("office", "web_listen"), ("office", "web_certificate")
    if not office.web_listen and (office.web_certificate or office.web_key):
        yield [certificate], "office.web_certificate is for office.web_listen, which is not set"
    if not office.web_listen:
        return
    host, port = host_and_port(office.web_listen)
    if port == host_and_port(office.listen)[1]:
        yield [listen], "office.web_listen has the port of office.listen. It needs its own"
    if not office.web_certificate and host not in ("127.0.0.1", "::1", "localhost"):
        yield (
            [listen],
            "office.web_listen would send passwords over the network in plain HTTP. Use "
            '"127.0.0.1:8080" behind a proxy, or set office.web_certificate',
        )
