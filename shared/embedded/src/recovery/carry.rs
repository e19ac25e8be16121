//! What a restore keeps of the journal that it replaces.

use std::path::Path;

use docket_core::Fault;
use docket_core::ids::RecordId;

use crate::database::{Database, write};

/// Going back must not revive a revoked key or undo a change of reviewers. Neither kind of stream
/// depends on any other, so each is taken whole.
const CARRY_OVER: &str = "
    CREATE TEMP TABLE carried AS SELECT key FROM later.heads AS newer
    WHERE (key GLOB 'key/*' OR key GLOB 'settings/*')
      AND version > coalesce((SELECT version FROM main.heads WHERE key = newer.key), 0);
    INSERT OR REPLACE INTO main.heads SELECT * FROM later.heads WHERE key IN carried;
    INSERT OR REPLACE INTO main.entries SELECT * FROM later.entries WHERE key IN carried;
    INSERT OR REPLACE INTO main.shelves SELECT * FROM later.shelves WHERE key IN carried;
    DROP TABLE carried;";

const ARE_THE_SAME_BOOKS: &str =
    "SELECT 1 FROM main.entries JOIN later.entries USING (key, version, token)";

const DECIDED_LATER: &str = "
    SELECT DISTINCT substr(key, length('document/') + 1) FROM later.entries AS entry
    JOIN main.heads AS head USING (key)
    WHERE key GLOB 'document/*' AND entry.version > head.version AND body ->> 'type' = 'decided'";

/// Keeps the later journal's keys and settings, and returns the records that it has decisions on
/// which this one lacks. `None` if it is missing or damaged, or belongs to other books.
pub fn carry_over(
    database: &Database,
    later: &Path,
    scratch: &Path,
) -> Result<Option<Vec<RecordId>>, Fault> {
    let sound = later.is_file().then(|| Database::read(later).ok()).flatten();
    let Some(later) = sound.filter(Database::is_whole) else { return Ok(None) };
    // A copy, since attaching the file itself would write to it.
    let copy = later.snapshot(scratch)?;
    database.with(|connection| {
        connection.execute("ATTACH ? AS later", [copy.path().to_string_lossy()])?;
        let decided = write(connection, |transaction| {
            if !transaction.prepare(ARE_THE_SAME_BOOKS)?.exists([])? {
                return Ok(None);
            }
            transaction.execute_batch(CARRY_OVER)?;
            let mut query = transaction.prepare(DECIDED_LATER)?;
            let records = query.query_map([], |row| row.get::<_, String>(0).map(RecordId::new))?;
            records.collect::<Result<_, _>>().map(Some)
        })?;
        connection.execute("DETACH later", []).map(|_| decided)
    })
}
