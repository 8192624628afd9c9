"""Slowing down whoever guesses. Each miss adds some seconds to a debt, which time pays off."""

from dataclasses import dataclass

from kiosk.ledger.batch import replacing
from kiosk.ledger.store import Ledger


@dataclass(frozen=True)
class Throttle:
    free_misses: int
    seconds_each: int

    def wait_for(self, ledger: Ledger, debtor: str) -> int:
        """The seconds until another try is allowed."""
        return max(self._debt(ledger, debtor) - (self.free_misses - 1) * self.seconds_each, 0)

    def charge(self, ledger: Ledger, debtor: str, misses: int = 1) -> None:
        with ledger.writing() as database:
            now = ledger.unix_now()
            until = now + self._debt(ledger, debtor) + misses * self.seconds_each
            database.execute(replacing("debts", "debtor", ["until"]), (debtor, until))
            database.execute("DELETE FROM debts WHERE until <= ?", (now,))

    def _debt(self, ledger: Ledger, debtor: str) -> int:
        """One far beyond what misses can run up comes of a clock that was put back."""
        row = ledger.row("SELECT until FROM debts WHERE debtor = ?", debtor)
        debt = int(row[0]) - ledger.unix_now() if row else 0
        return debt if 0 < debt <= 2 * self.free_misses * self.seconds_each else 0
