"""Where everything goes on the paper."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self

from drivers.printer.sheet import BARCODE_LINES, Sheet
from kiosk.errors import UsageError
from kiosk.ledger.joined.events import Joined
from kiosk.lottery.codes import CODE_LENGTH, in_fours
from kiosk.lottery.numbers import FIRST_SEED, Rows, ticket_number
from kiosk.lottery.schedule import is_plainly_unset
from kiosk.lottery.terms import Terms
from kiosk.text import counted, time_of_day

NUMBER_WIDTH = 5
FOOTER_WIDTH = 30
_LONGEST_TIME = datetime(2030, 12, 25, 23, 59, 59, tzinfo=UTC)
_RULER_BARCODE = "00000000"  # too short to pass for a code


@dataclass(frozen=True)
class Layout:
    columns: int
    top_margin: int
    left_margin: int
    barcode: bool
    footer: tuple[str, ...]
    form_lines: int | None
    name: str
    terminal: str
    demo: bool
    is_joined: bool = False

    def for_member(self, joined: Joined | None) -> Self:
        if not joined:
            return self
        return replace(self, terminal=joined.name, demo=self.demo or joined.is_demo, is_joined=True)

    def body(self, number: int, rows: Rows) -> list[str]:
        indent = " " * self.left_margin
        lines = [""] * self.top_margin
        lines += [f"{indent}LOTTERY TICKET", f"{indent}Ticket number: {number}"]
        across = self.columns // NUMBER_WIDTH
        for index, row in enumerate(rows):
            if index == 0 or len(row) > across:
                lines.append("")
            for start in range(0, len(row), across):
                lines.append("".join(f"{n:{NUMBER_WIDTH}}" for n in row[start : start + across]))
        return lines

    def ticket(
        self, number: int, rows: Rows, drawing: int, issued_at: datetime, terms: Terms, code: str
    ) -> Sheet:
        origin = f"Drawing {drawing}  Terminal {self.terminal}"
        if len(origin) > FOOTER_WIDTH:
            origin = f"Drawing {drawing} {self.terminal}"
        footer = ["", origin, _stamp(issued_at)]
        footer += _wrapped([*self._name, *_dates(terms)], FOOTER_WIDTH)
        if terms.row_price is not None:
            footer.append(f"Price {terms.money(terms.price_of(len(rows)))}")
        if self.is_joined:
            footer.append("Refunded if late for the close")
        footer += _wrapped(self.footer, FOOTER_WIDTH)
        if self.demo:
            footer.append("DEMO - NOT A REAL TICKET")
        return self._finished(self.body(number, rows) + footer, code)

    def longest_ticket(self, terms: Terms, max_rows: int) -> Sheet:
        """A stand-in for measuring. It is refused if the paper or the form can't hold it."""
        rows = [[terms.max_val] * terms.num_nums] * max_rows
        number = ticket_number(FIRST_SEED, max_rows)
        terms = replace(terms, draw_at=_LONGEST_TIME if terms.schedule else None)
        sheet = self.ticket(number, rows, 1, _LONGEST_TIME, terms, "0" * CODE_LENGTH)
        if (widest := max(FOOTER_WIDTH, *map(len, sheet.lines))) > self.columns:
            raise UsageError(
                f"A ticket is {widest} columns wide, but the paper has {self.columns}. "
                "Lower ticket.left_margin, or set printer.columns."
            )
        if self.form_lines and sheet.length > self.form_lines:
            unpadded = sheet.length - len(sheet.lines_after)
            raise UsageError(
                f"A ticket of {max_rows} rows takes {unpadded} lines, but "
                f"ticket.form_lines is {self.form_lines}. Raise it, or lower MAX_ROWS."
            )
        return sheet

    def slip(self, lines: list[str], now: datetime, code: str = "") -> Sheet:
        """Anything that is no ticket, such as a report. A refund has a code."""
        heading = ["NOT A TICKET (DEMO)" if self.demo else "NOT A TICKET", *self._name]
        heading += [f"Terminal {self.terminal}", _stamp(now), ""]
        return self._finished(_wrapped(heading + lines, self.columns), code)

    def ruler(self) -> Sheet:
        """Numbered lines and columns, with the places where a ticket's text would start.

        Like a ticket, it has a barcode, so that it is as long as one and shows any drift.
        """
        scale = "".join(
            "." if column % 5 else str(column // 10 % 10) if column % 10 == 0 else "+"
            for column in range(1, self.columns + 1)
        )
        labels = {
            self.top_margin + 1: " " * self.left_margin + "^ heading",
            self.top_margin + 4: "".join(["    #"] * (self.columns // NUMBER_WIDTH - 1)),
        }
        count = self.form_lines or self.top_margin + 12
        lines = [
            labels.get(line, scale if line in (1, count) else "RULER - NOT A TICKET")
            for line in range(1, count + 1)
        ]
        width = self.columns - 3
        lines = [f"{text[:width]:{width}}{line:3}" for line, text in enumerate(lines, 1)]
        if not self.barcode:
            return Sheet(lines)
        return Sheet(lines[: -1 - BARCODE_LINES], _RULER_BARCODE, lines[-1:])

    @property
    def _name(self) -> list[str]:
        return [self.name] if self.name else []

    def _finished(self, lines: list[str], code: str) -> Sheet:
        """The code comes last, so that a torn piece can't be claimed."""
        code_line = [f"Code {in_fours(code)}"] if code else []
        sheet = Sheet(lines + code_line, code if self.barcode else "")
        padding = -sheet.length % self.form_lines if self.form_lines else 0
        return Sheet(sheet.lines, sheet.barcode, [""] * padding)


def _stamp(time: datetime) -> str:
    return "Date not known" if is_plainly_unset(time) else f"{time:%Y-%m-%d %H:%M:%S}"


def _dates(terms: Terms) -> Iterator[str]:
    if terms.draw_at:
        yield f"Draw {terms.draw_at:%a %Y-%m-%d} {time_of_day(terms.draw_at)}"
    if last_day := terms.last_day_to_claim():
        yield f"Claim by {last_day}"
    elif terms.claim_days is not None:
        yield f"Claim within {counted(terms.claim_days, 'day')} of the result"


def _wrapped(lines: Iterable[str], width: int) -> list[str]:
    return [piece for line in lines for piece in textwrap.wrap(line, width) or [""]]
