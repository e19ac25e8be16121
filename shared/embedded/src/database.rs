//! The SQLite connection that the journal, the queue and the ledger share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use docket_core::Fault;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};
use tempfile::NamedTempFile;
use url::Url;

use crate::paths::{FolderPaths, beside};
use crate::{READ_ONLY, disk, mark};

const SCHEMA: &str = concat!(include_str!("schema.sql"), include_str!("texts.sql"));
/// Format 2 adds the index of texts, and streams that an older Docket would damage.
pub const FORMAT: u32 = 2;
/// Docket's own transactions take milliseconds, so a longer wait means another program.
const LOCK_WAIT: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub struct Database {
    path: Arc<PathBuf>,
    connection: Arc<Mutex<Connection>>,
    /// Where the latest entry is noted. `None` if this connection only reads.
    mark: Option<Arc<PathBuf>>,
}

impl Database {
    /// Makes the database if there is none. No other process may be opening it.
    pub fn open(paths: &FolderPaths) -> Result<Self, Fault> {
        let path = paths.database();
        // SQLite would follow the umask. Its other files take this one's permissions.
        if !path.exists() {
            let made = disk::private().create(true).open(&path);
            made.map_err(|error| disk::fault("make", &path, &error))?;
        }
        let database = Self::of(&path, Connection::open(&path), Some(paths.mark()))?;
        let format = database.format()?;
        database.with(|connection| {
            connection.pragma_update(None, "journal_mode", "WAL")?;
            // With less, a power cut could undo a commit that was acknowledged.
            connection.pragma_update(None, "synchronous", "FULL")?;
            connection.pragma_update(None, "fullfsync", true)?;
            match format {
                0 => write(connection, |transaction| transaction.execute_batch(SCHEMA)),
                _ => Ok(()),
            }
        })?;
        Ok(database)
    }

    /// Makes no file, and never copies the write-ahead log into the database.
    pub fn read(path: &Path) -> Result<Self, Fault> {
        match (beside(path, "-wal").exists(), beside(path, "-shm").exists()) {
            // Whoever has the database open has a log, so nobody is writing.
            (false, _) => Self::read_without_log(path),
            (true, true) => Self::read_with(path, "mode=ro"),
            // This keeps the log's index in memory, since its file may be impossible to make.
            (true, false) => {
                let database = Self::read_with(path, "vfs=unix-none")?;
                database.with(|it| it.pragma_update(None, "locking_mode", "EXCLUSIVE"))?;
                Ok(database)
            }
        }
    }

    pub fn read_without_log(path: &Path) -> Result<Self, Fault> {
        Self::read_with(path, "immutable=1")
    }

    fn read_with(path: &Path, parameters: &str) -> Result<Self, Fault> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let uri = uri(path).map(|uri| format!("{uri}?{parameters}"));
        Self::of(path, uri.and_then(|uri| Connection::open_with_flags(uri, flags)), None)
    }

    fn of(
        path: &Path,
        connection: rusqlite::Result<Connection>,
        mark: Option<PathBuf>,
    ) -> Result<Self, Fault> {
        let connection = connection.and_then(|it| it.busy_timeout(LOCK_WAIT).map(|()| it));
        let connection = connection.map_err(|error| fault(path, &error))?;
        connection.set_prepared_statement_cache_capacity(32);
        let (path, connection) = (Arc::new(path.to_owned()), Arc::new(Mutex::new(connection)));
        Ok(Self { path, connection, mark: mark.map(Arc::new) })
    }

    pub fn is_read_only(&self) -> bool {
        self.mark.is_none()
    }

    /// Zero until the tables are made. A format newer than this Docket's is refused.
    pub fn format(&self) -> Result<u32, Fault> {
        match self.with(|it| it.pragma_query_value(None, "user_version", |row| row.get(0)))? {
            format @ ..=FORMAT => Ok(format),
            newer => Err(Fault::misconfigured(format!(
                "{} is in format {newer}, and this Docket reads up to {FORMAT}. Upgrade Docket.",
                self.path.display()
            ))),
        }
    }

    /// A copy as of one moment, in a draft in `folder`. Writers carry on meanwhile.
    pub fn snapshot(&self, folder: &Path) -> Result<NamedTempFile, Fault> {
        let draft = NamedTempFile::new_in(folder);
        let draft = draft.map_err(|error| disk::fault("write to", folder, &error))?;
        self.with(|connection| connection.execute("VACUUM INTO ?", [uri(draft.path())?]))?;
        Ok(draft)
    }

    /// Reads all of it. Pages from two moments can each be sound, so heads are checked too.
    pub fn is_whole(&self) -> bool {
        let sql = "SELECT (SELECT * FROM pragma_integrity_check(1)) = 'ok' AND NOT EXISTS (
                       SELECT 1 FROM entries LEFT JOIN heads USING (key)
                       WHERE entries.version > coalesce(heads.version, 0))";
        self.with(|connection| connection.query_row(sql, [], |row| row.get(0))).unwrap_or(false)
    }

    /// Every write does this too.
    pub fn update_mark(&self) {
        let connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        self.mark.iter().for_each(|path| mark::update(path, &connection));
    }

    /// Blocks the thread.
    pub fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        // A panic rolls its transaction back, so the connection is still sound.
        let mut connection = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let changes = connection.total_changes();
        let result = work(&mut connection).map_err(|error| fault(&self.path, &error))?;
        if connection.total_changes() != changes {
            self.mark.iter().for_each(|path| mark::update(path, &connection));
        }
        Ok(result)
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

/// A path's `?` or `%` would otherwise mean something to SQLite.
fn uri(path: &Path) -> rusqlite::Result<String> {
    let uri = std::path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
    uri.map(String::from).ok_or_else(|| rusqlite::Error::InvalidPath(path.to_owned()))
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
        Some(ErrorCode::ReadOnly) => Fault::misconfigured(READ_ONLY),
        Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            Fault::misconfigured(said("Give this user write access to it and to its folder."))
        }
        _ => Fault::misconfigured(said("It may be damaged: see `docket help restore`.")),
    }
}
