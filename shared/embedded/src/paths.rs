//! Where things are in a folder of books, and which files there are Docket's.

use std::io;
use std::path::{Path, PathBuf};

use docket_core::ids::{ContentHash, RecordId};
use walkdir::WalkDir;

pub const DATABASE_NAME: &str = "docket.sqlite";
pub const LEDGER_NAME: &str = "ledger.csv";
pub const PRIVATE: &str = ".docket";
pub const ORIGINALS: &str = "originals";
pub const FILED: &str = "filed";
pub const VOIDED: &str = "voided";
pub const STATEMENTS: &str = "statements";
pub const STAGED: &str = "staged";
/// What `setup` and `serve` remember. None holds a secret.
pub const SETTINGS: [&str; 4] = [".config-path", ".google.json", ".public-url", ".secrets-path"];
/// These start names, which a number may follow.
pub const EDITED_LEDGER: &str = "ledger (edited ";
pub const BEFORE_UPGRADE: &str = "docket-format-1";
pub const BEFORE_RESTORE: &str = "before-restore";

#[derive(Clone)]
pub struct FolderPaths {
    pub root: PathBuf,
}

/// A file of Docket's, with what its name says of it.
pub struct Named<T> {
    /// Its path below the root.
    pub key: String,
    pub id: T,
}

impl FolderPaths {
    pub fn of(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub fn database(&self) -> PathBuf {
        self.root.join(DATABASE_NAME)
    }

    /// SQLite's write-ahead log, which holds the latest commits.
    pub fn log(&self) -> PathBuf {
        beside(&self.database(), "-wal")
    }

    pub fn ledger(&self) -> PathBuf {
        self.root.join(LEDGER_NAME)
    }

    pub fn private(&self) -> PathBuf {
        self.root.join(PRIVATE)
    }

    pub fn processes(&self) -> PathBuf {
        self.private().join("processes")
    }

    pub fn mark(&self) -> PathBuf {
        self.private().join("latest-entry")
    }

    /// What a restore has set aside so far. It is there only while one is unfinished.
    pub fn restoring(&self) -> PathBuf {
        self.private().join("restoring")
    }

    pub fn originals(&self) -> io::Result<Vec<Named<ContentHash>>> {
        self.find(&[ORIGINALS], hash_in)
    }

    pub fn statements(&self) -> io::Result<Vec<Named<()>>> {
        self.find(&[STATEMENTS], |_| Some(()))
    }

    /// Filed and voided.
    pub fn copies(&self) -> io::Result<Vec<Named<RecordId>>> {
        self.find(&[FILED, VOIDED], record_in)
    }

    fn find<T>(
        &self,
        folders: &[&str],
        id_in: fn(&Path) -> Option<T>,
    ) -> io::Result<Vec<Named<T>>> {
        let folders = folders.iter().map(|name| self.root.join(name)).filter(|it| it.is_dir());
        let mut found = Vec::new();
        for entry in folders.flat_map(|it| WalkDir::new(it).follow_links(true).sort_by_file_name())
        {
            let entry = match entry {
                Ok(entry) => entry,
                // A link that leads nowhere or in a circle, or a file that has just been moved.
                Err(error) if error.io_error().is_none_or(is_absence) => continue,
                Err(error) => return Err(error.into()),
            };
            let key = entry.path().strip_prefix(&self.root).ok().and_then(Path::to_str);
            if let (Some(key), Some(id), true) =
                (key, id_in(entry.path()), entry.file_type().is_file())
            {
                found.push(Named { key: key.to_owned(), id });
            }
        }
        Ok(found)
    }
}

fn is_absence(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::NotFound
}

/// An original's name is its hash.
pub fn hash_in(path: &Path) -> Option<ContentHash> {
    path.file_stem()?.to_str()?.to_owned().try_into().ok()
}

/// A copy's name ends in its record's id. A hidden file of that name is a file manager's.
pub fn record_in(path: &Path) -> Option<RecordId> {
    let name = path.file_stem()?.to_str().filter(|name| !name.starts_with('.'))?;
    RecordId::parse(name.rsplit(' ').next()?)
}

pub fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
