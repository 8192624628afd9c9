"""Read the settings, and explain a bad one: where it is, what is wrong and what is allowed."""

import difflib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from config.lottery import TIER, Pot
from config.schema import Settings
from config.values import Key, Section

INSTALLED_FILE = Path("/etc/lottery-kiosk/kiosk.toml")
INSTALLED_OFFICE_FILE = Path("/etc/lottery-office/office.toml")
LARGEST_FILE = 100_000  # characters
MOST_KEY_PARTS = 100  # TOML's reader takes memory by the square of a dotted key's length
_BARE_VARIABLES = ("MAX_VAL", "NUM_NUMS", "MAX_ROWS")


class SettingsError(Exception):
    pass


def _allowed_values(model: type[BaseModel], section: Key = ()) -> Iterator[tuple[Key, str]]:
    for name, field in model.model_fields.items():
        yield (*section, name), field.description or f"a [{name}] section"
        if isinstance(field.default, Section):
            yield from _allowed_values(type(field.default), (name,))


ALLOWED = dict(_allowed_values(Settings))
_IN_A_POT = {name: allowed for (name,), allowed in _allowed_values(Pot)}


def settings_file(named: Path | None, is_office: bool = False) -> Path | None:
    if named:
        return named
    if from_variable := os.environ.get("KIOSK_CONFIG"):
        return Path(from_variable)
    installed = INSTALLED_OFFICE_FILE if is_office else INSTALLED_FILE
    return installed if os.path.lexists(installed) else None


def load_settings(named: Path | None = None, is_office: bool = False) -> Settings:
    origins: dict[Key, str] = {}
    values: dict[str, Any] = {}
    if path := settings_file(named, is_office):
        values = _lower_keys(_read(path), (), str(path), origins)
        for name in ("state_dir", "mirror_dir"):
            if isinstance(folder := values.get(name), str) and not folder.startswith("~"):
                # Relative to the file, so that every working directory finds the same ledger.
                values[name] = path.absolute().parent / folder
    for name in _BARE_VARIABLES:
        if value := os.environ.get(name):
            values[name.lower()] = value
            origins[name.lower(),] = name
    for name, value in os.environ.items():
        if name.upper().startswith("KIOSK_") and name.upper() != "KIOSK_CONFIG" and value:
            key = tuple(name.lower().removeprefix("kiosk_").split("__"))
            _require_known(key, name, is_variable=True)
            origins[key] = name

    try:
        settings = Settings(**values)
    except ValidationError as error:
        raise SettingsError(_explain(error, origins)) from None
    for keys, problem in settings.conflicts():
        places = dict.fromkeys(origins[key] for key in keys if key in origins)
        raise SettingsError(f"{' and '.join(places) or 'Settings'}: {problem}.")
    return settings


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
        if len(text) > LARGEST_FILE:
            raise SettingsError(f"{path}: a settings file has {LARGEST_FILE:,} characters at most.")
        text = text.replace("\N{NO-BREAK SPACE}", " ")  # pasted from a web page
        for number, line in enumerate(text.split("\n"), 1):
            if sum(bool(part.strip()) for part in line.split(".")) > MOST_KEY_PARTS:
                raise SettingsError(
                    f"{path}: line {number} has over {MOST_KEY_PARTS} parts between dots. "
                    "A setting's name has three at most."
                )
        return tomllib.loads(text)
    except OSError as error:
        raise SettingsError(f"{path}: can't read the settings file: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SettingsError(
            f"{path}: this is not valid TOML: {error}. Write each setting once, as key = value, "
            'with text in "straight quotes" and true or false in lower case.'
        ) from None


def _lower_keys(
    table: dict[str, Any], section: Key, origin: str, origins: dict[Key, str]
) -> dict[str, Any]:
    lowered = {}
    for name, value in table.items():
        key = (*section, name.lower().replace(" ", "") if section == ("prizes",) else name.lower())
        _require_known(key, origin)
        if key in origins:
            raise SettingsError(f"{origin}: {_spelt(key)} is set twice. Keep one.")
        origins[key] = origin
        is_table = isinstance(value, dict) and len(key) < 3
        lowered[key[-1]] = _lower_keys(value, key, origin, origins) if is_table else value
    return lowered


def _require_known(key: Key, origin: str, is_variable: bool = False) -> None:
    if key[:2] == ("sales", "bundles") and key[2:]:
        if not re.fullmatch("[1-9][0-9]?", ".".join(key[2:])):
            raise SettingsError(f"{origin}: {_spelt(key)} is no bundle. Use {ALLOWED[key[:2]]}.")
        return
    if key[0] == "prizes" and key[1:]:
        if not TIER.fullmatch(key[1]):
            raise SettingsError(f"{origin}: {_spelt(key)} is not a prize. Use {ALLOWED[key[:1]]}.")
        if key[2:] and ".".join(key[2:]) not in _IN_A_POT:
            raise SettingsError(
                f"{origin}: {_spelt(key)} is not a setting. Use {', '.join(_IN_A_POT)}, as in "
                '{ pot = "1000.00" }.'
            )
        return
    if key in ALLOWED:
        return
    same_name = [known for known in ALLOWED if known[-1] == key[-1]]
    by_text = {".".join(known): known for known in ALLOWED}
    near = [by_text[text] for text in difflib.get_close_matches(_shortened(".".join(key)), by_text)]
    if not (likely := same_name or near):
        names = ", ".join(_spelt(known) for known in ALLOWED if known[:-1] == key[:-1])
        advice = f"Use one of {names}." if names else "Remove it."
    elif is_variable:
        advice = f"Did you mean KIOSK_{'__'.join(likely[0]).upper()}?"
    elif same_name:
        place = f"under [{likely[0][0]}]" if likely[0][1:] else "above the first [section]"
        advice = f"Did you mean {_spelt(likely[0])}? It goes {place}."
    else:
        advice = f"Did you mean {_spelt(likely[0])}?"
    raise SettingsError(f"{origin}: {_spelt(key)} is not a setting. {advice}")


def _explain(error: ValidationError, origins: dict[Key, str]) -> str:
    first = error.errors()[0]
    key = tuple(str(part) for part in first["loc"][:2])
    origin = origins.get(key) or next(
        (place for known, place in reversed(origins.items()) if known[0] == key[0]), "Settings"
    )
    problem = first["ctx"]["error"] if first["type"] == "value_error" else "is not allowed"
    value = _shortened(json.dumps(first["input"], default=str, ensure_ascii=False))
    if key in (("office", "database"), ("office",)):
        value = "..."  # it may hold a password
    allowed = ALLOWED.get(key) or ALLOWED[key[:1]]
    if key[0] == "prizes" and first["loc"][-1] in _IN_A_POT and first["type"] != "missing":
        key, allowed = (*key, str(first["loc"][-1])), _IN_A_POT[str(first["loc"][-1])]
    return f"{origin}: {_spelt(key)} = {value} {problem}. Use {allowed}."


def _spelt(key: Key) -> str:
    """The key as the sample file spells it."""
    *section, name = key
    is_capital = name.upper() in (*_BARE_VARIABLES, "MAX_ROLL")
    return _shortened(".".join([*section, name.upper() if is_capital else name]))


def _shortened(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:60]}..."
