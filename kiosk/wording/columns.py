"""Labels and figures, in two columns that fit the narrowest paper."""

from collections.abc import Iterator, Mapping

from kiosk.lottery.money import money

_WIDTH = 30


def amount_lines(amounts: Mapping[str, int | None], currency: str) -> Iterator[str]:
    for label, cents in amounts.items():
        if cents is not None:
            yield figure_line(label, money(cents, currency))


def figure_line(label: str, figure: str) -> str:
    return f"{label} {figure.rjust(_WIDTH - len(label) - 1)}"
