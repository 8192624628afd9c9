-- Ledger format 2. Times are ISO 8601 with an offset, and amounts are whole cents.

-- The journal. Every other table is what its events add up to.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    line TEXT NOT NULL  -- JSON, as in the mirror
) STRICT;
CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'an event is never changed'); END;
CREATE TRIGGER events_are_never_removed BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'an event is never removed'); END;
-- This also stops REPLACE, which removes a row without firing the trigger above.
CREATE TRIGGER events_are_added_in_turn BEFORE INSERT ON events
WHEN new.seq != coalesce((SELECT max(seq) FROM events), 0) + 1
BEGIN SELECT RAISE(ABORT, 'an event is only added at the end'); END;

CREATE TABLE drawings (
    id INTEGER PRIMARY KEY,
    terms TEXT NOT NULL,  -- JSON
    opened_at TEXT NOT NULL,
    digest BLOB NOT NULL,  -- the seal so far, over these tickets and voids
    tickets INTEGER NOT NULL DEFAULT 0,
    voids INTEGER NOT NULL DEFAULT 0,
    sales INTEGER NOT NULL DEFAULT 0,  -- what the valid tickets cost
    closed_at TEXT,
    seal TEXT
) STRICT;

CREATE TABLE tickets (
    seq INTEGER PRIMARY KEY,  -- of the event that issued it
    number INTEGER NOT NULL,
    seed INTEGER NOT NULL UNIQUE,
    order_id TEXT UNIQUE,
    drawing INTEGER NOT NULL,
    rows TEXT NOT NULL,  -- JSON
    code_hash BLOB NOT NULL UNIQUE,
    terminal TEXT NOT NULL,
    issued_at TEXT NOT NULL,
    cents INTEGER NOT NULL,
    print_state TEXT NOT NULL,
    interruption TEXT,  -- a cause's code
    void_reason TEXT,  -- set when it is void
    refund TEXT,
    paid INTEGER,  -- all its payments together
    paid_at TEXT
) STRICT;
CREATE INDEX tickets_by_drawing ON tickets (drawing);
CREATE INDEX printing_tickets ON tickets (seq) WHERE print_state = 'printing';
CREATE INDEX interrupted_tickets ON tickets (seq) WHERE interruption IS NOT NULL;
CREATE INDEX paid_tickets ON tickets (drawing) WHERE paid IS NOT NULL;

-- A drawing's last revision stands.
CREATE TABLE results (
    drawing INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    numbers TEXT NOT NULL,  -- JSON
    bonus INTEGER,
    tally TEXT NOT NULL,  -- JSON
    bonus_tally TEXT NOT NULL,  -- JSON
    rolled_in TEXT NOT NULL,  -- JSON
    reason TEXT,
    at TEXT NOT NULL,
    PRIMARY KEY (drawing, revision)
) STRICT;

CREATE TABLE payments (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    number INTEGER NOT NULL,
    drawing INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    cents INTEGER NOT NULL,
    by_number INTEGER NOT NULL,
    reason TEXT
) STRICT;

-- The last reading of the coin acceptor, and of the note validator.
CREATE TABLE acceptors (
    medium TEXT PRIMARY KEY,
    reading TEXT NOT NULL,
    serial INTEGER NOT NULL,
    boot TEXT NOT NULL,
    buffer TEXT NOT NULL
) STRICT;

-- What has gone into the cash box since it was last emptied.
CREATE TABLE box (
    medium TEXT NOT NULL,
    cents INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (medium, cents)
) STRICT;

CREATE TABLE emptyings (
    seq INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    expected INTEGER NOT NULL,
    counted INTEGER NOT NULL
) STRICT;

CREATE TABLE incidents (
    seq INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    medium TEXT NOT NULL,
    incident TEXT NOT NULL,
    detail INTEGER,
    cents INTEGER
) STRICT;

CREATE TABLE refunds (
    number INTEGER PRIMARY KEY,
    seq INTEGER NOT NULL,
    issued_at TEXT NOT NULL,
    cents INTEGER NOT NULL,
    code_hash BLOB UNIQUE,
    slip TEXT,  -- how its print first ended, if one began
    settled_at TEXT,
    to_credit INTEGER
) STRICT;

CREATE TABLE accounts (
    name TEXT PRIMARY KEY,
    cents INTEGER NOT NULL
) STRICT;

-- What each account gained on each day, in local time.
CREATE TABLE movements (
    day TEXT NOT NULL,
    name TEXT NOT NULL,
    cents INTEGER NOT NULL,
    PRIMARY KEY (day, name)
) STRICT;

-- One row. terminal.py describes it.
CREATE TABLE terminal (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    paused INTEGER NOT NULL,
    credit_rows INTEGER NOT NULL,
    cash_credit INTEGER NOT NULL,
    cash_moved_at INTEGER NOT NULL,
    pin_hash TEXT,
    pin_tries INTEGER NOT NULL,
    pin_tried_uptime INTEGER NOT NULL,
    print_number INTEGER,
    print_state TEXT,
    print_interrupted INTEGER NOT NULL,
    missing_since TEXT,
    restored_seq INTEGER NOT NULL,
    drawing_unsure INTEGER NOT NULL,
    lowest_next_drawing INTEGER NOT NULL,
    latest_time INTEGER NOT NULL,
    clock_boot TEXT,
    clock_booted_at INTEGER NOT NULL,
    clock_correction INTEGER NOT NULL
) STRICT;
