//! Who is alive. Each process locks a file of its own, and the system unlocks it on any death.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use docket_core::Fault;
use docket_core::ids::ProcessId;
use docket_core::ports::Presence;
use tempfile::TempDir;

use crate::{READ_ONLY, disk};

const LOCK_NAME: &str = "alive";

pub struct LockPresence {
    processes: PathBuf,
    id: ProcessId,
    /// `None` in read-only books, where a process holds nothing that others could wait for.
    own: Option<(File, TempDir)>,
}

impl LockPresence {
    /// Also removes what dead processes left, so no other process may be announcing itself.
    pub(crate) fn announce(processes: &Path) -> io::Result<Self> {
        disk::make_folders(processes)?;
        for folder in fs::read_dir(processes)?.flatten().map(|entry| entry.path()) {
            if !is_locked(&folder) {
                // Leftovers only take up space, and the next process tries again.
                let _ = fs::remove_dir_all(folder);
            }
        }
        // The system reuses process numbers, so the random part is what makes the id unique.
        let prefix = format!("{}-", std::process::id());
        let mut own = tempfile::Builder::new();
        let own = own.prefix(&prefix).rand_bytes(12).permissions(Permissions::from_mode(0o700));
        let own = own.tempdir_in(processes)?;
        let id = ProcessId::new(own.path().file_name().unwrap_or_default().to_string_lossy());
        let lock = disk::lock(&own.path().join(LOCK_NAME))?;
        Ok(Self { processes: processes.to_owned(), id, own: Some((lock, own)) })
    }

    pub(crate) fn unannounced(processes: &Path) -> Self {
        Self { processes: processes.to_owned(), id: ProcessId::new("reader"), own: None }
    }

    /// For unfinished writes. It is removed once this process has gone.
    pub(crate) fn scratch(&self) -> Result<&Path, Fault> {
        let read_only = || Fault::misconfigured(READ_ONLY);
        self.own.as_ref().map(|(_, own)| own.path()).ok_or_else(read_only)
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

pub(crate) fn is_anyone_alive(processes: &Path) -> bool {
    fs::read_dir(processes).into_iter().flatten().flatten().any(|entry| is_locked(&entry.path()))
}

fn is_locked(folder: &Path) -> bool {
    match File::open(folder.join(LOCK_NAME)) {
        // Shared, so that two who ask at once do not take each other for the owner.
        Ok(file) => file.try_lock_shared().is_err(),
        Err(error) => !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
    }
}
