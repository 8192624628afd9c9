-- Ledger format 2. Times are ISO 8601 with an offset, and amounts are whole cents.
-- PostgreSQL takes these tables too, with its own names for the types.

-- The journal. Every other table is what its events add up to.
CREATE TABLE events (
    seq INTEGER PRIMARY KEY,
    line TEXT NOT NULL  -- JSON, as in the mirror
) STRICT;

CREATE TABLE drawings (
    id INTEGER PRIMARY KEY,
    terms TEXT NOT NULL,  -- JSON
    opened_at TEXT NOT NULL,
    digest BLOB NOT NULL,  -- the seal so far, over these tickets and voids. If shared, its start
    tickets INTEGER NOT NULL DEFAULT 0,
    voids INTEGER NOT NULL DEFAULT 0,
    sales INTEGER NOT NULL DEFAULT 0,  -- what the valid tickets cost
    closed_at TEXT,
    seal TEXT,
    is_shared INTEGER NOT NULL,  -- between an office's terminals
    is_shut INTEGER NOT NULL DEFAULT 0,
    was_doubted INTEGER NOT NULL DEFAULT 0,  -- it may have been drawn in records that were lost
    postponed_to TEXT,
    changed_seq INTEGER NOT NULL DEFAULT 0  -- by anything but a ticket
) STRICT;
CREATE INDEX unsealed_drawings ON drawings (id) WHERE seal IS NULL;
CREATE INDEX drawings_by_change ON drawings (changed_seq);

-- One terminal's share of a shared drawing.
CREATE TABLE parts (
    drawing INTEGER NOT NULL,
    member INTEGER NOT NULL,
    digest BLOB NOT NULL,
    tickets INTEGER NOT NULL,
    voids INTEGER NOT NULL,
    sales INTEGER NOT NULL,
    counted_to INTEGER NOT NULL,  -- its last ticket's seq
    is_sealed INTEGER NOT NULL DEFAULT 0,
    excuse TEXT,
    PRIMARY KEY (drawing, member)
) STRICT;
CREATE INDEX parts_by_member ON parts (member, drawing);

CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    member INTEGER,  -- that sold it, if its drawing is shared
    seq INTEGER NOT NULL,  -- of the event that issued it, in its terminal's journal
    number INTEGER NOT NULL,
    seed INTEGER NOT NULL UNIQUE,
    order_id TEXT UNIQUE,
    drawing INTEGER NOT NULL,
    rows TEXT NOT NULL,  -- JSON
    code_hash BLOB NOT NULL,  -- among millions, two may be the same
    terminal TEXT NOT NULL,
    issued_at TEXT NOT NULL,
    cents INTEGER NOT NULL,
    print_state TEXT NOT NULL,
    interruption TEXT,  -- a cause's code
    void_reason TEXT,  -- set when it is void
    void_seq INTEGER,
    refund TEXT,
    paid INTEGER,  -- all its payments together
    paid_at TEXT,
    ruling TEXT
) STRICT;
CREATE INDEX tickets_by_code ON tickets (code_hash);
CREATE INDEX tickets_by_drawing ON tickets (drawing, id);
CREATE INDEX printing_tickets ON tickets (id) WHERE print_state = 'printing';
CREATE INDEX interrupted_tickets ON tickets (id) WHERE interruption IS NOT NULL;
CREATE INDEX unconfirmed_tickets ON tickets (id) WHERE print_state = 'unconfirmed';
CREATE INDEX paid_tickets ON tickets (drawing, id) WHERE paid IS NOT NULL;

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
    revision INTEGER,  -- a stray's refund has none
    cents INTEGER NOT NULL,
    by_number INTEGER NOT NULL,
    reason TEXT,
    member INTEGER,  -- where it was paid, if not here
    is_handed_over INTEGER NOT NULL DEFAULT 0  -- as that terminal has since said
) STRICT;
CREATE INDEX payments_by_ticket ON payments (number);

-- Payments that this terminal has asked its office for.
CREATE TABLE asks (
    payment TEXT PRIMARY KEY,
    code_hash TEXT NOT NULL,
    is_open INTEGER NOT NULL  -- until the money is handed over
) STRICT;
CREATE INDEX open_asks ON asks (code_hash) WHERE is_open = 1;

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
    clock_correction INTEGER NOT NULL,
    member INTEGER,
    joined_seq INTEGER NOT NULL,
    heard_seq INTEGER NOT NULL,
    news_seq INTEGER NOT NULL,
    office_hold TEXT,
    office_boot TEXT,
    office_booted_at INTEGER NOT NULL,
    is_office INTEGER NOT NULL,
    terms_seq INTEGER NOT NULL,
    is_frozen INTEGER NOT NULL
) STRICT;
