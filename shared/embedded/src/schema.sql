CREATE TABLE heads (
    key      TEXT PRIMARY KEY,
    version  INTEGER NOT NULL,
    format   INTEGER NOT NULL,
    token    TEXT NOT NULL,
    state    TEXT NOT NULL,
    listings TEXT NOT NULL
) STRICT;

CREATE TABLE entries (
    key     TEXT NOT NULL,
    version INTEGER NOT NULL,
    format  INTEGER NOT NULL,
    at      TEXT NOT NULL,
    token   TEXT NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (key, version)
) STRICT;

CREATE TABLE shelves (
    index_name TEXT NOT NULL,
    shelf      TEXT NOT NULL,
    position   TEXT NOT NULL,
    key        TEXT NOT NULL,
    PRIMARY KEY (index_name, shelf, position, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE jobs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    body          TEXT NOT NULL,
    visible_at_ms INTEGER NOT NULL,
    holder        TEXT,
    receives      INTEGER NOT NULL DEFAULT 0,
    is_dead       INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX jobs_in_order ON jobs (is_dead, visible_at_ms);
CREATE INDEX jobs_held ON jobs (holder) WHERE holder IS NOT NULL;

-- A withdrawn record keeps its revision and has no line, so a late write cannot bring it back.
CREATE TABLE ledger_rows (
    place    INTEGER PRIMARY KEY,
    record   TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL,
    line     TEXT
) STRICT;

-- How Docket last left ledger.csv, as JSON.
CREATE TABLE ledger_file (
    only    INTEGER PRIMARY KEY CHECK (only = 1),
    written TEXT NOT NULL
) STRICT;
