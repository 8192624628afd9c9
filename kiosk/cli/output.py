"""Writing to standard output and error: notes, and records as a table, JSON or CSV."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from kiosk.errors import Uncertain
from kiosk.wording.cells import Record, cell, csv_lines


def note(*lines: str) -> None:
    """One that can't be written changes nothing, not even the exit code."""
    try:
        for line in lines:
            print(line, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """After a failed write, or Python would try again at exit and print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def after_change(what_was_done: str) -> Iterator[None]:
    """For all that follows a commit. Any other exit code would invite a script to do it again."""
    try:
        yield
        sys.stdout.flush()
    except Exception as error:
        if isinstance(error, OSError):
            discard(sys.stdout)
        trouble = f"The output failed: {error.strerror}." if isinstance(error, OSError) else error
        raise Uncertain(f"{what_was_done} Don't repeat the command. {trouble}") from error


def tell_of_change(*lines: str) -> None:
    with after_change(" ".join(lines)):
        write_lines(lines)


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def write_json(records: Iterable[Record]) -> None:
    write_lines(map(json.dumps, records))


def wrote_as_data(arguments: Namespace, fields: tuple[str, ...], records: Iterable[Record]) -> bool:
    """Write the records if JSON or CSV was asked for."""
    if arguments.json:
        write_json(records)
    elif arguments.csv:
        sys.stdout.writelines(csv_lines(fields, records))
    return bool(arguments.json or arguments.csv)


def write_table(
    widths: dict[str, int],
    records: Iterable[Record],
    justify: Callable[[str, int], str] = str.ljust,
) -> None:
    """Widths are fixed, so that the first row needn't wait for the millionth."""

    def line(cells: Iterable[str]) -> str:
        return "  ".join(map(justify, cells, widths.values())).rstrip()

    print(line(field.replace("_", " ").capitalize() for field in widths))
    write_lines(line(cell(record[field]) for field in widths) for record in records)
