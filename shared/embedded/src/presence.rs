//! Who is alive. Each process locks a file of its own, and the system unlocks it on any death.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use docket_core::ids::ProcessId;
use docket_core::ports::Presence;
use tempfile::TempDir;

use crate::disk;

const LOCK_NAME: &str = "alive";

pub struct LockPresence {
    processes: PathBuf,
    id: ProcessId,
    _lock: File,
    own: TempDir,
}

impl LockPresence {
    /// Also removes what dead processes left, so no other process may be announcing itself.
    pub(crate) fn announce(processes: &Path) -> io::Result<Self> {
        fs::create_dir_all(processes)?;
        for folder in fs::read_dir(processes)?.flatten().map(|entry| entry.path()) {
            if !is_locked(&folder) {
                // Leftovers only take up space, and the next process tries again.
                let _ = fs::remove_dir_all(folder);
            }
        }
        // The system reuses process numbers, so the random part is what makes the id unique.
        let prefix = format!("{}-", std::process::id());
        let own = tempfile::Builder::new().prefix(&prefix).rand_bytes(12).tempdir_in(processes)?;
        let id = ProcessId::new(own.path().file_name().unwrap_or_default().to_string_lossy());
        let lock = disk::lock(&own.path().join(LOCK_NAME))?;
        Ok(Self { processes: processes.to_owned(), id, _lock: lock, own })
    }

    /// For unfinished writes. It is removed once this process has gone.
    pub(crate) fn scratch(&self) -> &Path {
        self.own.path()
    }
}

impl Presence for LockPresence {
    fn this_process(&self) -> ProcessId {
        self.id.clone()
    }

    fn is_alive(&self, process: &ProcessId) -> bool {
        *process == self.id || is_locked(&self.processes.join(process.as_str()))
    }
}

fn is_locked(folder: &Path) -> bool {
    match File::open(folder.join(LOCK_NAME)) {
        // Shared, so that two who ask at once do not take each other for the owner.
        Ok(file) => file.try_lock_shared().is_err(),
        Err(error) => error.kind() != ErrorKind::NotFound,
    }
}
