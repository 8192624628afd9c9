-- The tables that only an office fills.

CREATE TABLE invitations (
    secret_hash TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    member INTEGER,  -- that used it
    is_replaced INTEGER NOT NULL
) STRICT;
CREATE INDEX invitations_by_name ON invitations (name_key);

CREATE TABLE members (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL,  -- the same in any letter case
    origin TEXT NOT NULL,
    credential_hash TEXT NOT NULL UNIQUE,
    seq INTEGER NOT NULL,
    joined_at TEXT NOT NULL,
    first_drawing INTEGER NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    is_latest INTEGER NOT NULL DEFAULT 1,  -- of its name
    -- How far its journal has come:
    head INTEGER NOT NULL DEFAULT 0,
    head_hash TEXT,
    head_digest TEXT,  -- unless that line can't be read
    joined_as INTEGER  -- the member that it was at that point
) STRICT;
CREATE INDEX members_by_name ON members (name_key);

CREATE TABLE lanes (
    lane INTEGER PRIMARY KEY,
    member INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    used INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX lanes_by_member ON lanes (member, seq);

-- Which of the office's events holds each stretch of a terminal's journal.
CREATE TABLE uploads (
    member INTEGER NOT NULL,
    first INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (member, first)
) STRICT;

-- Events that wait for a ruling.
CREATE TABLE held (
    member INTEGER NOT NULL,
    hash TEXT NOT NULL,
    drawing INTEGER NOT NULL,
    number INTEGER,
    is_apart INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    line TEXT NOT NULL,
    PRIMARY KEY (member, hash)
) STRICT;
CREATE INDEX held_by_drawing ON held (drawing, member);
CREATE INDEX held_by_number ON held (number);

-- Tickets that take no part. Their columns are those of `tickets`.
CREATE TABLE strays (
    id INTEGER PRIMARY KEY,
    member INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    number INTEGER NOT NULL,
    drawing INTEGER NOT NULL,
    rows TEXT NOT NULL,
    code_hash BLOB NOT NULL,
    terminal TEXT NOT NULL,
    issued_at TEXT NOT NULL,
    cents INTEGER NOT NULL,
    print_state TEXT NOT NULL,
    ruling TEXT NOT NULL,
    interruption TEXT,
    void_reason TEXT,
    paid INTEGER,
    paid_at TEXT
) STRICT;
CREATE INDEX strays_by_number ON strays (number);
CREATE INDEX strays_by_code ON strays (code_hash);
CREATE INDEX strays_by_drawing ON strays (drawing);

-- Payments that a terminal says it made, and that the office has no record of.
CREATE TABLE hearsay (
    number INTEGER NOT NULL,
    payment TEXT NOT NULL,
    member INTEGER NOT NULL,
    cents INTEGER NOT NULL,
    PRIMARY KEY (number, payment)
) STRICT;

-- By the day on which the office learnt of them, as a terminal's own dates can't be trusted.
CREATE TABLE takings (
    member INTEGER NOT NULL,
    day TEXT NOT NULL,
    tickets INTEGER NOT NULL,
    taken INTEGER NOT NULL,  -- less voids, and refunds of its strays
    paid_out INTEGER NOT NULL,
    PRIMARY KEY (member, day)
) STRICT;

CREATE TABLE alerts (
    member INTEGER NOT NULL,
    alert TEXT NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (member, alert)
) STRICT;

-- A drawing's valid sales, by the ten minutes in which they were made.
CREATE TABLE sales_by_time (
    drawing INTEGER NOT NULL,
    start INTEGER NOT NULL,  -- a Unix time
    cents INTEGER NOT NULL,
    PRIMARY KEY (drawing, start)
) STRICT;

CREATE TABLE users (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    password_seq INTEGER NOT NULL UNIQUE  -- of the event that set it
) STRICT;
