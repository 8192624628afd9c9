"""What `apply` gathers from many events, so that each much-changed row is written once."""

from collections import Counter
from datetime import datetime

from kiosk.ledger import terminal
from kiosk.ledger.accounts import Account, Transfer
from kiosk.ledger.books import Database
from kiosk.ledger.events import Event
from kiosk.ledger.ticket_tables import TicketTables


def unix_time(time: str) -> int:
    return int(datetime.fromisoformat(time).timestamp())


def replacing(table: str, key: str, columns: list[str]) -> str:
    """An INSERT of the key and these columns, which takes the place of a row that is there."""
    changes = ", ".join(f"{column} = excluded.{column}" for column in columns)
    marks = ", ".join("?" * (len(key.split(",")) + len(columns)))
    return (
        f"INSERT INTO {table} ({key}, {', '.join(columns)}) VALUES ({marks}) "
        f"ON CONFLICT ({key}) DO UPDATE SET {changes}"
    )


_STORE_STATE = replacing("terminal", "id", terminal.COLUMNS)


class Batch:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.tickets = TicketTables(database)
        self._stored_state = database.execute(terminal.SELECT).fetchone() or ()
        self.state = terminal.TerminalState(*self._stored_state)
        self._moved: Counter[tuple[str, Account]] = Counter()  # by day
        self._takings: dict[tuple[int, str], Counter[str]] = {}  # by member and day

    def move(self, event: Event, transfer: Transfer) -> None:
        self._moved[event.at[:10], transfer.source] -= transfer.cents
        self._moved[event.at[:10], transfer.target] += transfer.cents

    def takings(self, event: Event, member: int) -> Counter[str]:
        """For the caller to add to."""
        key = member, event.at[:10]
        if key not in self._takings:
            self._takings[key] = Counter()
        return self._takings[key]

    def finish(self) -> None:
        self.tickets.flush()
        if self._moved:
            self.database.executemany(
                """INSERT INTO accounts VALUES (?, ?)
                ON CONFLICT (name) DO UPDATE SET cents = accounts.cents + excluded.cents""",
                [(account, cents) for (_, account), cents in self._moved.items()],
            )
            self.database.executemany(
                """INSERT INTO movements VALUES (?, ?, ?)
                ON CONFLICT (day, name) DO UPDATE SET cents = movements.cents + excluded.cents""",
                [(day, account, cents) for (day, account), cents in self._moved.items()],
            )
        for key, added in self._takings.items():
            self.database.execute(
                """INSERT INTO takings VALUES (?, ?, ?, ?, ?) ON CONFLICT (member, day) DO UPDATE
                SET tickets = takings.tickets + excluded.tickets,
                taken = takings.taken + excluded.taken,
                paid_out = takings.paid_out + excluded.paid_out""",
                (*key, added["tickets"], added["taken"], added["paid_out"]),
            )
        if (state := tuple(vars(self.state).values())) != self._stored_state:
            self.database.execute(_STORE_STATE, (1, *state))
