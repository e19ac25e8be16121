//! What the folder's files show that a journal does not know.
//!
//! A person may edit the ledger or move a copy, so nothing counts unless two files agree on it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use docket_core::Fault;
use docket_core::ids::{ContentHash, RecordId};

use crate::database::Database;
use crate::disk;
use crate::ledger::{LedgerFile, records_in};
use crate::paths::{FolderPaths, Named, VOIDED};

/// Listed before the journal is asked. It only grows, and is written ahead of the ledger and the
/// copies, so work that goes on meanwhile cannot make it look behind.
pub struct Files {
    pub originals: Vec<Named<ContentHash>>,
    pub copies: Vec<Named<RecordId>>,
    pub in_ledger: BTreeSet<RecordId>,
    ledger: Vec<u8>,
}

impl Files {
    pub fn of(paths: &FolderPaths) -> Result<Self, Fault> {
        let list = || -> io::Result<Self> {
            let path = paths.ledger();
            let ledger = if path.is_file() { std::fs::read(path)? } else { Vec::new() };
            let in_ledger = records_in(&ledger).into_keys().collect();
            Ok(Self { copies: paths.copies()?, originals: paths.originals()?, in_ledger, ledger })
        };
        list().map_err(|error| disk::fault("read the books in", &paths.root, &error))
    }

    /// Records that were filed, and that the journal lacks.
    pub fn unknown_records(&self, database: &Database) -> Result<BTreeSet<RecordId>, Fault> {
        let known = records(database)?;
        let stored: BTreeSet<_> = self.originals.iter().map(|it| it.id.record_id()).collect();
        let copied: BTreeSet<_> = self.copies.iter().map(|it| it.id.clone()).collect();
        let is_unknown = |record: &&RecordId| {
            let signs = [&stored, &copied, &self.in_ledger].map(|it| it.contains(*record));
            !known.contains(*record)
                && (known.is_empty() || signs.iter().filter(|it| **it).count() > 1)
        };
        Ok(copied.union(&self.in_ledger).filter(is_unknown).cloned().collect())
    }

    /// Records that the ledger and the copies both show as approved, corrected or voided later.
    pub fn changed_records(
        &self,
        database: &Database,
        paths: &FolderPaths,
    ) -> Result<BTreeSet<RecordId>, Fault> {
        let (known, lines) = (records(database)?, lines(database, paths)?);
        let mut reader = csv::ReaderBuilder::new();
        let rows = reader.flexible(true).from_reader(self.ledger.as_slice()).into_records();
        let rows: Vec<_> = rows.flatten().collect();
        let cells: BTreeSet<&str> = rows.iter().flatten().collect();
        let mut changed = BTreeSet::new();
        for Named { key, id } in self.copies.iter().filter(|copy| known.contains(&copy.id)) {
            let is_changed = match lines.get(id) {
                Some(line) if line.contains(key) => false,
                Some(_) if key.starts_with(VOIDED) => {
                    !self.in_ledger.contains(id) && !is_under_way(database, id)?
                }
                _ => cells.contains(key.as_str()),
            };
            changed.extend(is_changed.then(|| id.clone()));
        }
        Ok(changed)
    }

    /// Originals that no record has, and that nothing else names, as a delivery names an email.
    pub fn unknown_originals(
        &self,
        database: &Database,
    ) -> Result<Vec<&Named<ContentHash>>, Fault> {
        let known = records(database)?;
        let unknown = self.originals.iter().filter(|it| !known.contains(&it.id.record_id()));
        let mut unknown: BTreeMap<_, _> = unknown.map(|it| (it.id.to_string(), it)).collect();
        database.with(|connection| {
            let sql = "SELECT state FROM heads UNION ALL SELECT body FROM jobs";
            for json in connection.prepare(sql)?.query_map([], |row| row.get::<_, String>(0))? {
                for text in json?.split('"') {
                    unknown.remove(text);
                }
            }
            Ok(unknown.into_values().collect())
        })
    }
}

/// Every record in the journal.
pub fn records(database: &Database) -> Result<BTreeSet<RecordId>, Fault> {
    let sql = "SELECT substr(key, length('document/') + 1) FROM heads WHERE key GLOB 'document/*'";
    let record = |row: &rusqlite::Row| row.get::<_, String>(0).map(RecordId::new);
    database.with(|connection| connection.prepare(sql)?.query_map([], record)?.collect())
}

/// Each booked record's line in the ledger, which names its copy.
pub fn lines(
    database: &Database,
    paths: &FolderPaths,
) -> Result<BTreeMap<RecordId, String>, Fault> {
    let rows = LedgerFile::new(database.clone(), paths).rows()?;
    Ok(rows.into_iter().filter_map(|row| Some((row.record, row.line?))).collect())
}

/// Its copy may then have moved ahead of its row.
fn is_under_way(database: &Database, record: &RecordId) -> Result<bool, Fault> {
    let sql = r#"SELECT 1 FROM heads WHERE key = 'document/' || ?
                 AND (instr(listings, '"document/open"') OR instr(listings, '"due"'))"#;
    database.with(|connection| connection.prepare_cached(sql)?.exists([record.as_str()]))
}
