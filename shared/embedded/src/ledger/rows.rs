//! The ledger's rows in SQLite, and the note of how the file was last left.

use docket_books::{COLUMNS, CsvWriter, Row};
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::RecordId;
use rusqlite::{Connection, OptionalExtension, params};

use super::LedgerFile;
use super::written::Written;
use crate::database::write;

pub(super) enum RowsChange {
    None,
    /// A line at the end, and nothing else.
    Added(String),
    Other,
}

pub(crate) struct StoredRow {
    pub record: RecordId,
    pub revision: u32,
    /// `None` for a record that is not booked.
    pub line: Option<String>,
}

impl LedgerFile {
    /// Stores the filing's row, unless a later revision is there.
    pub(super) fn put(&self, filing: &Filing) -> Result<RowsChange, Fault> {
        let line = Row::of_filing(filing).map(|row| line_of(&row));
        self.database.with(|connection| write(connection, |it| put(it, filing, line)))
    }

    pub(crate) fn rows(&self) -> Result<Vec<StoredRow>, Fault> {
        let sql = "SELECT record, revision, line FROM ledger_rows ORDER BY place";
        let stored = |row: &rusqlite::Row| {
            let record = RecordId::new(row.get::<_, String>(0)?);
            Ok(StoredRow { record, revision: row.get(1)?, line: row.get(2)? })
        };
        self.database.with(|connection| connection.prepare(sql)?.query_map([], stored)?.collect())
    }

    pub(super) fn written(&self) -> Result<Written, Fault> {
        self.database.with(|connection| written(connection))
    }

    pub(super) fn note_written(&self, written: &Written) -> Result<(), Fault> {
        self.database.with(|connection| note_written(connection, written))
    }
}

fn put(
    connection: &Connection,
    filing: &Filing,
    line: Option<String>,
) -> rusqlite::Result<RowsChange> {
    let record = filing.record.as_str();
    let old: Option<(u32, Option<String>)> = connection
        .prepare_cached("SELECT revision, line FROM ledger_rows WHERE record = ?")?
        .query_row([record], |row| row.try_into())
        .optional()?;
    if old.as_ref().is_some_and(|(revision, _)| *revision > filing.revision) {
        return Ok(RowsChange::None);
    }
    connection
        .prepare_cached(
            "INSERT INTO ledger_rows (record, revision, line) VALUES (?1, ?2, ?3)
             ON CONFLICT (record) DO UPDATE SET revision = ?2, line = ?3",
        )?
        .execute(params![record, filing.revision, line])?;
    let change = match (old, line) {
        (None, None) => return Ok(RowsChange::None),
        (Some((_, old)), new) if old == new => return Ok(RowsChange::None),
        (None, Some(line)) => RowsChange::Added(line),
        (Some(_), _) => RowsChange::Other,
    };
    note_written(connection, &Written { lacks_changes: true, ..written(connection)? })?;
    Ok(change)
}

fn written(connection: &Connection) -> rusqlite::Result<Written> {
    let json: Option<String> = connection
        .prepare_cached("SELECT written FROM ledger_file")?
        .query_row([], |row| row.get(0))
        .optional()?;
    // Knowing nothing is safe: the file is then compared in full.
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
}

fn note_written(connection: &Connection, written: &Written) -> rusqlite::Result<()> {
    let json = serde_json::json!(written).to_string();
    connection.prepare_cached("REPLACE INTO ledger_file VALUES (1, ?)")?.execute([json]).map(drop)
}

/// The whole file.
pub(super) fn render(rows: &[StoredRow]) -> Vec<u8> {
    let mut bytes = in_memory(|out| CsvWriter::new(out, &COLUMNS)?.finish());
    for line in rows.iter().filter_map(|row| row.line.as_ref()) {
        bytes.extend_from_slice(line.as_bytes());
    }
    bytes
}

fn line_of(row: &Row) -> String {
    let bytes = in_memory(|out| {
        let mut writer = CsvWriter::continuing(out);
        writer.write(&row.cells())?;
        writer.finish()
    });
    String::from_utf8_lossy(&bytes).into_owned()
}

fn in_memory(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("writing to memory cannot fail");
    bytes
}
