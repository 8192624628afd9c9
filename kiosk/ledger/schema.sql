-- Ledger format 1. Rows are added, and never changed or removed.
-- Times are ISO 8601 with an offset, and amounts are whole cents.

CREATE TABLE code_hashing (
    salt BLOB NOT NULL,
    cost INTEGER NOT NULL  -- scrypt's N
) STRICT;

CREATE TABLE drawings (
    id INTEGER PRIMARY KEY,
    terms TEXT NOT NULL,  -- JSON
    opened_at TEXT NOT NULL
) STRICT;

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    drawing INTEGER NOT NULL REFERENCES drawings,
    rows TEXT NOT NULL,  -- JSON
    code_hash BLOB NOT NULL UNIQUE,
    terminal TEXT NOT NULL,
    issued_at TEXT NOT NULL,
    issued_by TEXT NOT NULL,
    seed INTEGER GENERATED ALWAYS AS ((number - 1) / 10) UNIQUE
) STRICT;
CREATE INDEX tickets_by_drawing ON tickets (drawing);

-- Each change in the state of something sent to the printer. A report or ruler has no ticket.
CREATE TABLE prints (
    id INTEGER PRIMARY KEY,
    ticket INTEGER REFERENCES tickets,
    state TEXT NOT NULL CHECK (state IN ('printing', 'printed', 'sent', 'unconfirmed')),
    cause TEXT,  -- why it is unconfirmed, or that its acknowledgement came late
    at TEXT NOT NULL
) STRICT;
CREATE INDEX prints_by_ticket ON prints (ticket);
CREATE INDEX interruptions ON prints (ticket) WHERE state = 'unconfirmed';

CREATE TABLE voids (
    ticket INTEGER PRIMARY KEY REFERENCES tickets,
    reason TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;

-- The seal after each ticket and each void, with the drawing's counts so far.
CREATE TABLE seal_links (
    id INTEGER PRIMARY KEY,
    drawing INTEGER NOT NULL REFERENCES drawings,
    kind TEXT NOT NULL CHECK (kind IN ('ticket', 'void')),
    number INTEGER NOT NULL,
    digest BLOB NOT NULL,
    tickets INTEGER NOT NULL,
    voids INTEGER NOT NULL
) STRICT;
CREATE INDEX seal_links_by_drawing ON seal_links (drawing);

CREATE TABLE closings (
    drawing INTEGER PRIMARY KEY REFERENCES drawings,
    seal TEXT NOT NULL,
    tickets INTEGER NOT NULL,
    voids INTEGER NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;

-- A drawing's last result stands. Any after the first is a correction, and has a reason.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    drawing INTEGER NOT NULL REFERENCES closings,
    numbers TEXT NOT NULL,  -- JSON
    tally TEXT NOT NULL,  -- JSON: valid rows by count of matches, so that a check needn't count
    reason TEXT,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
CREATE INDEX results_by_drawing ON results (drawing);

CREATE TABLE payments (
    ticket INTEGER PRIMARY KEY REFERENCES tickets,
    result INTEGER NOT NULL REFERENCES results,
    cents INTEGER NOT NULL CHECK (cents > 0),
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;

CREATE TABLE credits (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    balance INTEGER NOT NULL CHECK (balance >= 0),
    ticket INTEGER REFERENCES tickets,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;

-- What staff did that has no table of its own.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
CREATE INDEX actions_by_kind ON actions (kind);
