//! Books in one folder, which several processes may share. All of it is its owner's alone.
//!
//! ```text
//! docket.sqlite    the journal, the queue and the ledger's rows
//! ledger.csv       one current row for each booked record
//! filed/ voided/   copies under readable names
//! originals/       every document, under its hash
//! statements/      every bank statement that was imported
//! pictures/        pages for the console, made when wanted
//! .docket/         locks, unfinished writes, and a note of the journal's latest entry
//! ```

mod database;
mod disk;
mod journal;
mod ledger;
mod mark;
mod paths;
mod presence;
mod privacy;
mod queue;
mod recovery;
mod store;
mod upgrade;

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use docket_core::Fault;
use docket_core::ports::Clock;
use rustix::fs::Access;
use rustix::io::Errno;

pub use journal::SqliteJournal;
pub use ledger::CsvLedger;
pub use paths::DATABASE_NAME;
pub use presence::LockPresence;
pub use queue::{HeldJob, Lane, RECEIVES_MAX, SqliteQueue};
pub use recovery::{Backup, BackupContents, Restored, restore};
pub use store::FolderStore;

use database::Database;
use ledger::LedgerFile;
use paths::FolderPaths;

const READ_ONLY: &str =
    "These books are read-only. Copy them, or give this user write access to their folder.";

/// One process's handles on the books. The process counts as alive while any of them is held.
#[derive(Clone)]
pub struct Folder {
    pub journal: Arc<SqliteJournal>,
    pub queue: Arc<SqliteQueue>,
    pub store: Arc<FolderStore>,
    pub ledger: Arc<CsvLedger>,
    pub presence: Arc<LockPresence>,
    paths: FolderPaths,
    database: Database,
}

impl Folder {
    /// Whether it has a journal.
    pub fn holds_books(root: &Path) -> bool {
        FolderPaths::of(root).database().is_file()
    }

    /// Whether it has neither a journal nor any sign that one was lost.
    pub fn is_unused(root: &Path) -> bool {
        !Self::holds_books(root) && !recovery::needs_journal(&FolderPaths::of(root)).unwrap_or(true)
    }

    /// Makes the books if there are none, and upgrades those of format 1. Books that this user
    /// cannot write to are opened as they are, to be read.
    ///
    /// Fails, having changed nothing, if the journal is missing or older than the other files.
    pub fn open(root: &Path, clock: Arc<dyn Clock>) -> Result<Self, Fault> {
        let paths = FolderPaths::of(root);
        if Self::holds_books(root) && is_read_only(&paths) {
            recovery::inspect(&paths)?;
            let presence = LockPresence::unannounced(&paths.processes());
            return Self::of(Database::read(&paths.database())?, presence, paths, clock);
        }
        let _opening = lock_out_others(&paths)?;
        let compared = recovery::inspect(&paths)?;
        privacy::close_to_others(&paths);
        let presence = announce(&paths)?;
        let database = Database::open(&paths)?;
        if database.format()? == 1 {
            upgrade::upgrade(&paths, &database, presence.scratch()?)?;
        }
        // Both only spare the next process a longer check, so a full disk is no reason to stop.
        let _ = compared.map(|it| LedgerFile::new(database.clone(), &paths).note_compared(it));
        database.update_mark();
        Self::of(database, presence, paths, clock)
    }

    /// If so, every write fails, and the books may still be in format 1.
    pub fn is_read_only(&self) -> bool {
        self.database.is_read_only()
    }

    fn of(
        database: Database,
        presence: LockPresence,
        paths: FolderPaths,
        clock: Arc<dyn Clock>,
    ) -> Result<Self, Fault> {
        let presence = Arc::new(presence);
        Ok(Self {
            journal: Arc::new(SqliteJournal::new(database.clone())?),
            queue: Arc::new(SqliteQueue::new(database.clone(), clock, presence.clone())),
            store: Arc::new(FolderStore::new(&paths.root, presence.clone())),
            ledger: Arc::new(CsvLedger::new(LedgerFile::new(database.clone(), &paths))),
            presence,
            paths,
            database,
        })
    }
}

fn is_read_only(paths: &FolderPaths) -> bool {
    [paths.root.clone(), paths.database(), paths.private()].iter().any(|path| {
        let access = rustix::fs::access(path, Access::WRITE_OK);
        matches!(access, Err(Errno::ACCESS | Errno::PERM | Errno::ROFS))
    })
}

/// One process opens the books at a time: checking, upgrading, restoring, SQLite's switch to its
/// log and clearing up after the dead cannot race.
fn lock_out_others(paths: &FolderPaths) -> Result<File, Fault> {
    let private = paths.private();
    disk::make_folders(&private)
        .and_then(|()| disk::lock(&private.join("open.lock")))
        .map_err(|error| disk::fault("open the books in", &paths.root, &error))
}

fn announce(paths: &FolderPaths) -> Result<LockPresence, Fault> {
    LockPresence::announce(&paths.processes())
        .map_err(|error| disk::fault("open the books in", &paths.root, &error))
}
