"""What a query needs: somewhere to read the ledger's tables."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

T = TypeVar("T")

PAGE_ROWS = 1000  # a long listing reads this many at a time, and holds nothing open in between


class Books(ABC):
    """The ledger itself, or a scratch copy. Answers come whole, so none keeps a read open."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[sqlite3.Connection]:
        """One consistent view. A stored value that makes no sense becomes a `LedgerFault`."""

    @abstractmethod
    def close(self) -> None: ...

    def row(self, query: str, *values: object) -> Any:
        with self.reading() as database:
            return database.execute(query, values).fetchone()

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.reading() as database:
            return database.execute(query, values).fetchall()

    def select(self, build: Callable[..., T], query: str, *values: object) -> list[T]:
        """`build` is called with the columns of each row."""
        with self.reading() as database:
            return [build(*row) for row in database.execute(query, values)]
