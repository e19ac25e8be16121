//! The journal's latest entry, noted outside the database.
//!
//! It is noted only once the entry is durable, so a crash can leave it behind the journal but
//! never ahead. A journal that lacks the entry has therefore been swapped for an older one.

use std::os::unix::fs::FileExt;
use std::path::Path;

use docket_core::ids::hashed_key;
use rusqlite::{Connection, OptionalExtension};

use crate::disk;

/// An entry's stream, version and token.
pub struct LastEntry((String, i64, String));

/// A mark that is late or torn only makes the next check slower, so this neither syncs nor fails.
pub fn update(path: &Path, connection: &Connection) {
    let sql = "SELECT json_array(key, version, token) FROM entries ORDER BY rowid DESC LIMIT 1";
    let latest = connection
        .prepare_cached(sql)
        .and_then(|mut it| it.query_row([], |row| row.get::<_, String>(0)).optional());
    if let Ok(Some(entry)) = latest {
        let line = format!("{} {entry}\n", hashed_key([entry.as_str()]));
        // In place, which still works on a full disk.
        let file = disk::private().create(true).open(path);
        let _ = file.and_then(|file| file.write_all_at(line.as_bytes(), 0));
    }
}

impl LastEntry {
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = std::fs::read(path).ok()?;
        let line = bytes.split(|byte| *byte == b'\n').next()?;
        let (checksum, entry) = str::from_utf8(line).ok()?.split_once(' ')?;
        serde_json::from_str(entry).ok().filter(|_| checksum == hashed_key([entry])).map(Self)
    }

    pub fn is_in(&self, connection: &Connection) -> rusqlite::Result<bool> {
        let sql = "SELECT 1 FROM entries WHERE (key, version, token) = (?, ?, ?)";
        connection.prepare(sql)?.exists(self.0.clone())
    }
}
