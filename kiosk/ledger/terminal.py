"""How things stand at the terminal or the office, apart from its tickets and its money."""

from dataclasses import dataclass, fields

from kiosk.ledger.books import Books
from kiosk.ledger.joined.events import Hold
from kiosk.ledger.states import State


@dataclass
class TerminalState:
    paused: bool = False
    credit_rows: int = 0
    cash_credit: int = 0  # the part of the credit that came as cash. It is spent first
    cash_moved_at: int = 0  # the Unix time at which that last changed
    pin_hash: str | None = None
    pin_tries: int = 0  # since one was last set or accepted
    pin_tried_uptime: int = 0
    # The last thing sent to the printer. Only one is ever under way.
    print_number: int | None = None
    print_state: State | None = None
    print_interrupted: bool = False  # stays, even if it came out in the end
    # After a restore that may have lost events:
    missing_since: str | None = None
    restored_seq: int = 0  # tickets from before it may have been paid unrecorded
    drawing_unsure: bool = False  # until staff resume sales, or a terminal hears from its office
    lowest_next_drawing: int = 1
    latest_time: int = 0  # the Unix time of the latest event since staff last confirmed the clock
    # From that confirmation:
    clock_boot: str | None = None
    clock_booted_at: int = 0
    clock_correction: int = 0
    # Once it has joined an office:
    member: int | None = None
    joined_seq: int = 0  # of its latest `Joined`
    heard_seq: int = 0  # of its latest `OfficeHeard` since then
    news_seq: int = 0  # of its latest `DrawingHeard`
    office_hold: Hold | None = None
    office_boot: str | None = None  # this machine's, when it last heard the office's time
    office_booted_at: int = 0  # that boot's Unix time, by the office's clock
    # If it is the office:
    is_office: bool = False
    terms_seq: int = 0  # of its latest `TermsSet`
    is_frozen: bool = False  # by a restore

    def __post_init__(self) -> None:
        self.print_state = State(self.print_state) if self.print_state else None
        self.office_hold = Hold(self.office_hold) if self.office_hold else None


COLUMNS = [field.name for field in fields(TerminalState)]
SELECT = f"SELECT {', '.join(COLUMNS)} FROM terminal"


def terminal_state(books: Books) -> TerminalState:
    return next(iter(books.select(TerminalState, SELECT)), TerminalState())
