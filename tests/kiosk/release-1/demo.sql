-- A demo ledger as the first release wrote it.
PRAGMA application_id = 0x4C4F544B;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    detail TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "actions" VALUES(1,'pin set','scrypt:8192:57fbdc863e7c10f041c42d6837db92b7:02d57ffeb161000c7ee0470fcab0969ff42e15b1e27c9a5db53deb483f70163a','2027-01-02T16:43:31+00:00','command line (staff)');
CREATE TABLE closings (
    drawing INTEGER PRIMARY KEY REFERENCES drawings,
    seal TEXT NOT NULL,
    tickets INTEGER NOT NULL,
    voids INTEGER NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "closings" VALUES(1,'v1:ee2d3143541f9ebaeb57e629692843de2cbd957a84d32be855a4c0f0d28880b0',2,1,'2027-01-02T16:43:29+00:00','command line (staff)');
CREATE TABLE code_hashing (
    salt BLOB NOT NULL,
    cost INTEGER NOT NULL  -- scrypt's N
) STRICT;
INSERT INTO "code_hashing" VALUES(X'29A68C4F7F5E0FBD174FE716A806AE58',1024);
CREATE TABLE credits (
    id INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    balance INTEGER NOT NULL CHECK (balance >= 0),
    ticket INTEGER REFERENCES tickets,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "credits" VALUES(1,3,3,NULL,'2027-01-02T16:43:30+00:00','command line (staff)');
CREATE TABLE drawings (
    id INTEGER PRIMARY KEY,
    terms TEXT NOT NULL,  -- JSON
    opened_at TEXT NOT NULL
) STRICT;
INSERT INTO "drawings" VALUES(1,'{"currency":"$","max_val":30,"num_nums":4,"prizes":[{"cents":2000,"matches":4,"shared":true}],"row_price":200}','2027-01-02T16:43:28+00:00');
INSERT INTO "drawings" VALUES(2,'{"currency":"$","max_val":30,"num_nums":4,"prizes":[{"cents":2000,"matches":4,"shared":true}],"row_price":200}','2027-01-02T16:43:31+00:00');
CREATE TABLE payments (
    ticket INTEGER PRIMARY KEY REFERENCES tickets,
    result INTEGER NOT NULL REFERENCES results,
    cents INTEGER NOT NULL CHECK (cents > 0),
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "payments" VALUES(1,1,2000,'2027-01-02T16:43:30+00:00','command line (staff)');
CREATE TABLE prints (
    id INTEGER PRIMARY KEY,
    ticket INTEGER REFERENCES tickets,
    state TEXT NOT NULL CHECK (state IN ('printing', 'printed', 'sent', 'unconfirmed')),
    cause TEXT,  -- why it is unconfirmed, or that its acknowledgement came late
    at TEXT NOT NULL
) STRICT;
INSERT INTO "prints" VALUES(1,1,'printing',NULL,'2027-01-02T16:43:28+00:00');
INSERT INTO "prints" VALUES(2,1,'printed',NULL,'2027-01-02T16:43:28+00:00');
INSERT INTO "prints" VALUES(3,2,'printing',NULL,'2027-01-02T16:43:28+00:00');
INSERT INTO "prints" VALUES(4,2,'printed',NULL,'2027-01-02T16:43:28+00:00');
INSERT INTO "prints" VALUES(5,3,'printing',NULL,'2027-01-02T16:43:31+00:00');
INSERT INTO "prints" VALUES(6,3,'printed',NULL,'2027-01-02T16:43:31+00:00');
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    drawing INTEGER NOT NULL REFERENCES closings,
    numbers TEXT NOT NULL,  -- JSON
    tally TEXT NOT NULL,  -- JSON: valid rows by count of matches, so that a check needn't count
    reason TEXT,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "results" VALUES(1,1,'[19, 24, 27, 30]','[0, 0, 1, 0, 1]',NULL,'2027-01-02T16:43:30+00:00','command line (staff)');
CREATE TABLE seal_links (
    id INTEGER PRIMARY KEY,
    drawing INTEGER NOT NULL REFERENCES drawings,
    kind TEXT NOT NULL CHECK (kind IN ('ticket', 'void')),
    number INTEGER NOT NULL,
    digest BLOB NOT NULL,
    tickets INTEGER NOT NULL,
    voids INTEGER NOT NULL
) STRICT;
INSERT INTO "seal_links" VALUES(1,1,'ticket',22793123992,X'B0340039ACC2E03AE1EDB743C8B7E6254D0DC437D4D333734FD8DB84A3026494',1,0);
INSERT INTO "seal_links" VALUES(2,1,'ticket',21999067381,X'7CCCC7FC9F35422CBA398C6C94B48E50F1769512E18C84EAA9CB9E5FFA905C61',2,0);
INSERT INTO "seal_links" VALUES(3,1,'void',21999067381,X'EE2D3143541F9EBAEB57E629692843DE2CBD957A84D32BE855A4C0F0D28880B0',2,1);
INSERT INTO "seal_links" VALUES(4,2,'ticket',41177953751,X'9AE139F688605257CDE415E966B15D2608AB4A61D36D7595E2970302AAC01483',1,0);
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
INSERT INTO "tickets" VALUES(1,22793123992,1,'[[19,24,27,30],[13,24,29,30]]',X'C8A611E5088916BA1A1DBB805D720794','T1','2027-01-02T16:43:28+00:00','command line (staff)');
INSERT INTO "tickets" VALUES(2,21999067381,1,'[[4,7,15,25]]',X'D198B15F1C8097B6A7D981971C6CECED','T1','2027-01-02T16:43:28+00:00','command line (staff)');
INSERT INTO "tickets" VALUES(3,41177953751,2,'[[8,13,17,23]]',X'A0213A19DE2D9A86A98B3249E8AC16AD','T1','2027-01-02T16:43:31+00:00','command line (staff)');
CREATE TABLE voids (
    ticket INTEGER PRIMARY KEY REFERENCES tickets,
    reason TEXT NOT NULL,
    at TEXT NOT NULL,
    actor TEXT NOT NULL
) STRICT;
INSERT INTO "voids" VALUES(2,'Torn','2027-01-02T16:43:29+00:00','command line (staff)');
CREATE INDEX tickets_by_drawing ON tickets (drawing);
CREATE INDEX prints_by_ticket ON prints (ticket);
CREATE INDEX interruptions ON prints (ticket) WHERE state = 'unconfirmed';
CREATE INDEX seal_links_by_drawing ON seal_links (drawing);
CREATE INDEX results_by_drawing ON results (drawing);
CREATE INDEX actions_by_kind ON actions (kind);
COMMIT;
