"""The settings files in the docs."""

import tomllib
from pathlib import Path

RECIPES = Path(__file__).parents[2] / "docs" / "recipes"


def recipe(name, **sections):
    """As arguments for a shop, with any of its sections added to."""
    values = tomllib.loads((RECIPES / f"{name}.toml").read_text(encoding="utf-8"))
    values = {key.lower(): value for key, value in values.items()}
    return values | {key: values.get(key, {}) | more for key, more in sections.items()}
