"""A record's values as text, for a table or for CSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import Any

from kiosk.text import inert, spaced

Record = dict[str, Any]

_DEBIT = re.compile(r"-[0-9]+\.[0-9]{2}")


class _Echo:
    """Has `csv` give each line back, in place of writing it."""

    write = str


def csv_lines(fields: tuple[str, ...], records: Iterable[Record]) -> Iterator[str]:
    line = csv.writer(_Echo()).writerow
    yield line(fields)
    yield from (line([_csv_cell(record[field]) for field in fields]) for record in records)


def cell(value: Any) -> str:
    if not isinstance(value, list):
        return "" if value is None else inert(str(value))
    if value and isinstance(value[0], list):  # rows, in one go since exports are long
        return str(value)[2:-2].replace("], [", " / ").replace(",", "")
    return inert(spaced(value))


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int):
        return value
    text = cell(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _DEBIT.fullmatch(text)
    return f"'{text}" if is_formula else text
