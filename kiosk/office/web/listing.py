"""Long lists: a page at a time, or whole as CSV."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from urllib.parse import urlencode

from flask import Response, request

from kiosk.text import whole_number
from kiosk.wording.cells import Record, csv_lines

PAGE_LENGTH = 25


@dataclass(frozen=True)
class Pager:
    total: int
    length: int = PAGE_LENGTH
    key: str = "page"

    @property
    def last(self) -> int:
        return max((self.total - 1) // self.length + 1, 1)

    @property
    def number(self) -> int:
        return min(max(whole_number(request.args.get(self.key, "")) or 1, 1), self.last)

    @property
    def skipped(self) -> int:
        return (self.number - 1) * self.length

    def url_of(self, number: int) -> str:
        return f"{request.path}?{urlencode({**request.args, self.key: number})}"


def csv_file(name: str, fields: tuple[str, ...], records: Iterable[Record]) -> Response:
    """With a mark at its start, without which a spreadsheet misreads a currency's sign."""
    lines = chain(["\N{BYTE ORDER MARK}"], csv_lines(fields, records))
    download = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(_in_chunks(lines), mimetype="text/csv", headers=download)


def _in_chunks(lines: Iterator[str]) -> Iterator[str]:
    while chunk := "".join(islice(lines, 500)):
        yield chunk
