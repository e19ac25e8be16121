//! Books in one folder, which several processes may share.
//!
//! ```text
//! docket.sqlite    the journal, the queue and the ledger's rows
//! ledger.csv       one current row for each booked record
//! filed/ voided/   copies under readable names
//! originals/       every document, under its hash
//! .docket/         locks and unfinished writes
//! ```

mod database;
mod disk;
mod journal;
mod ledger;
mod presence;
mod queue;
mod store;

use std::path::Path;
use std::sync::Arc;

use docket_core::Fault;
use docket_core::ports::Clock;

pub use journal::SqliteJournal;
pub use ledger::CsvLedger;
pub use presence::LockPresence;
pub use queue::{Message, RECEIVES_MAX, SqliteQueue};
pub use store::FolderStore;

use database::Database;

pub const DATABASE_NAME: &str = "docket.sqlite";
const PRIVATE_FOLDER: &str = ".docket";

/// One process's handles on the books. The process counts as alive while any of them is held.
#[derive(Clone)]
pub struct Folder {
    pub journal: Arc<SqliteJournal>,
    pub queue: Arc<SqliteQueue>,
    pub store: Arc<FolderStore>,
    pub ledger: Arc<CsvLedger>,
    pub presence: Arc<LockPresence>,
}

impl Folder {
    pub fn holds_books(root: &Path) -> bool {
        root.join(DATABASE_NAME).is_file()
    }

    /// Makes the books if there are none.
    pub fn open(root: &Path, clock: Arc<dyn Clock>) -> Result<Self, Fault> {
        let private = root.join(PRIVATE_FOLDER);
        let cannot_open = |error| disk::fault("open the books in", root, &error);
        disk::make_folders(&private).map_err(cannot_open)?;
        // One at a time: neither SQLite's switch to WAL nor clearing up after the dead can race.
        let _opening = disk::lock(&private.join("open.lock")).map_err(cannot_open)?;
        let presence = LockPresence::announce(&private.join("processes")).map_err(cannot_open)?;
        let presence = Arc::new(presence);
        let database = Database::open(&root.join(DATABASE_NAME))?;
        Ok(Self {
            journal: Arc::new(SqliteJournal::new(database.clone())),
            queue: Arc::new(SqliteQueue::new(database.clone(), clock, presence.clone())),
            store: Arc::new(FolderStore::new(root, presence.clone())),
            ledger: Arc::new(CsvLedger::new(database, root, &private)),
            presence,
        })
    }
}
