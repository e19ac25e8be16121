//! The SQLite connection that the journal, the queue and the ledger share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use docket_core::Fault;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::disk;

const SCHEMA: &str = include_str!("schema.sql");
const SCHEMA_VERSION: u32 = 1;
/// Docket's own transactions take milliseconds, so a longer wait means another program.
const LOCK_WAIT: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub struct Database {
    path: Arc<PathBuf>,
    connection: Arc<Mutex<Connection>>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        let connection = Connection::open(path).map_err(|error| fault(path, &error))?;
        let database =
            Self { path: Arc::new(path.to_owned()), connection: Arc::new(Mutex::new(connection)) };
        let version: u32 = database.with(|connection| {
            connection.busy_timeout(LOCK_WAIT)?;
            connection.set_prepared_statement_cache_capacity(32);
            connection.pragma_query_value(None, "user_version", |row| row.get(0))
        })?;
        if version > SCHEMA_VERSION {
            return Err(Fault::misconfigured(format!(
                "{} is in format {version}, and this Docket reads up to {SCHEMA_VERSION}. \
                 Upgrade Docket.",
                path.display()
            )));
        }
        database.with(|connection| {
            connection.pragma_update(None, "journal_mode", "WAL")?;
            // With less, a power cut could undo a commit that was acknowledged.
            connection.pragma_update(None, "synchronous", "FULL")?;
            connection.pragma_update(None, "fullfsync", true)?;
            match version {
                0 => write(connection, |transaction| transaction.execute_batch(SCHEMA)),
                _ => Ok(()),
            }
        })?;
        Ok(database)
    }

    /// Blocks the thread.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        // A panic rolls its transaction back, so the connection is still sound.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        work(&mut connection).map_err(|error| fault(&self.path, &error))
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Fault> {
        let database = self.clone();
        disk::blocking(move || database.with(work)).await
    }
}

/// Takes the write lock first: a reader that upgrades fails at once instead of waiting its turn.
pub fn write<T>(
    connection: &mut Connection,
    work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = work(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

fn fault(path: &Path, error: &rusqlite::Error) -> Fault {
    let said = |advice| format!("Could not use {}: {error}. {advice}", path.display());
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            Fault::outage(said("Close any other program that is writing to it."))
        }
        Some(ErrorCode::DiskFull) => Fault::misconfigured(said("Free some space on that disk.")),
        // A failed sync may yet have committed.
        Some(ErrorCode::SystemIoFailure) => {
            Fault::outage(said("Check that the disk is sound and has space."))
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            Fault::misconfigured(said("Give this user write access to it and to its folder."))
        }
        _ => Fault::misconfigured(said("It may be damaged: restore it from a backup.")),
    }
}
