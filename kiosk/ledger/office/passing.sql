-- An office's tables that are not made from its journal. Losing them loses nothing. They are in the
-- database so that all its servers share them.

CREATE TABLE sightings (
    member INTEGER PRIMARY KEY,
    seen_at INTEGER NOT NULL,
    health TEXT NOT NULL,  -- JSON
    is_current INTEGER NOT NULL,  -- it had sent everything, and would send more at once
    is_troubled INTEGER NOT NULL
) STRICT;

-- Wrong codes and passwords, as the time until which they count against whoever tried them.
CREATE TABLE debts (
    debtor TEXT PRIMARY KEY,
    until INTEGER NOT NULL
) STRICT;
CREATE INDEX debts_by_time ON debts (until);

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    password_seq INTEGER NOT NULL,  -- so that it ends with that password
    began_at INTEGER NOT NULL,
    used_at INTEGER NOT NULL
) STRICT;

-- One row: the latest audit that was asked for in a browser.
CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    asked_by TEXT NOT NULL,
    asked_at TEXT NOT NULL,
    alive_at INTEGER NOT NULL,  -- when a server was last at work on it
    percent INTEGER NOT NULL,
    remarks TEXT  -- JSON, once it is done
) STRICT;

-- Each result's winning tickets, the largest prize first.
CREATE TABLE winners (
    result_seq INTEGER NOT NULL,
    place INTEGER NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (result_seq, place)
) STRICT;
CREATE TABLE winner_lists (  -- those that are complete
    result_seq INTEGER PRIMARY KEY,
    length INTEGER NOT NULL
) STRICT;
