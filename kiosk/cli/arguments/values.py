"""The kinds of argument that commands take."""

import argparse
from collections.abc import Callable
from datetime import date, datetime

from kiosk.lottery.money import cents_in
from kiosk.lottery.numbers import LAST_NUMBER
from kiosk.text import whole_number

AddCommand = Callable[[str, str], argparse.ArgumentParser]  # from its name and its purpose


def whole(low: int, high: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        number = whole_number(text)
        if number is None or not low <= number <= high:
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return number

    return convert


def cents(text: str) -> int:
    if (cents := cents_in(text)) is None:
        raise argparse.ArgumentTypeError("must be an amount such as 5.00")
    return cents


def day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise argparse.ArgumentTypeError("must be a real date, written as YYYY-MM-DD") from None


def moment(text: str) -> datetime:
    """In this machine's time zone, unless it names an offset."""
    try:
        if ":" not in text:
            raise ValueError
        return datetime.fromisoformat(text.strip()).replace(microsecond=0).astimezone()
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError('must be a time such as "2027-06-05 21:00"') from None


def add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="don't ask for confirmation")


def add_formats(parser: argparse.ArgumentParser, csv: bool = False) -> None:
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true", help="write one JSON object a line")
    if csv:
        formats.add_argument("--csv", action="store_true", help="write CSV")


TICKET_NUMBER = whole(1, LAST_NUMBER)
DRAWING = whole(-(10**9), 10**9)  # below zero, one from before a terminal joined its office
