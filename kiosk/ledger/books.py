"""What a query needs: somewhere to read the ledger's tables."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

T = TypeVar("T")

PAGE_ROWS = 1000  # a long listing reads this many at a time, and holds nothing open in between


class Cursor(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchone(self) -> Any: ...

    def fetchall(self) -> list[Any]: ...

    def __iter__(self) -> Iterator[Any]: ...


class Database(Protocol):
    """As much of a connection as SQLite and PostgreSQL share. `?` marks a value."""

    def execute(self, query: str, values: Sequence[Any] = ..., /) -> Cursor: ...

    def executemany(self, query: str, rows: Iterable[Sequence[Any]], /) -> object: ...


class Books(ABC):
    """The ledger itself, or a scratch copy. Answers come whole, so none keeps a read open."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Database]:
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

    # What follows is as SQLite does it.

    def stream(self, query: str) -> Iterator[Any]:
        """An answer too long to hold, for a caller that keeps its own read open."""
        with self.reading() as database:
            rows = database.execute(query)
        return iter(rows)

    def damage(self) -> list[str]:
        """What the database finds wrong with its own storage."""
        return [problem for (problem,) in self.rows("PRAGMA integrity_check") if problem != "ok"]

    def structure_unlike(self, fresh: "Books") -> set[str]:
        """The names of the tables, indexes and guards that are not as a new ledger has them."""
        query = "SELECT name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'"
        return {name for name, _ in set(self.rows(query)) ^ set(fresh.rows(query))}
