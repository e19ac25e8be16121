-- What a search can find each record by. The ids are in the order of arrival.
CREATE TABLE IF NOT EXISTS texts (
    id   INTEGER PRIMARY KEY,
    key  TEXT NOT NULL UNIQUE,
    text TEXT NOT NULL
) STRICT;

CREATE VIRTUAL TABLE IF NOT EXISTS trigrams
USING fts5(text, content = texts, content_rowid = id, tokenize = trigram, columnsize = 0);

CREATE TRIGGER IF NOT EXISTS text_added AFTER INSERT ON texts BEGIN
    INSERT INTO trigrams (rowid, text) VALUES (new.id, new.text);
END;

CREATE TRIGGER IF NOT EXISTS text_changed AFTER UPDATE ON texts BEGIN
    INSERT INTO trigrams (trigrams, rowid, text) VALUES ('delete', old.id, old.text);
    INSERT INTO trigrams (rowid, text) VALUES (new.id, new.text);
END;

PRAGMA user_version = 2;
