"""Progress through many tickets, for a person who is watching."""

from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(total: int) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    # None turns it off unless standard error is a terminal.
    return tqdm(total=total, unit=" tickets", leave=False, disable=None if total > 1 else True)
