//! Files in a folder. Each is written under another name, synced, and only then given its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::Store;
use tempfile::NamedTempFile;

use crate::LockPresence;
use crate::disk::{self, blocking, folder_of, unless_absent};

pub struct FolderStore {
    root: PathBuf,
    presence: Arc<LockPresence>,
}

impl FolderStore {
    pub(crate) fn new(root: &Path, presence: Arc<LockPresence>) -> Self {
        Self { root: root.to_owned(), presence }
    }

    fn path(&self, key: &str) -> Result<PathBuf, Fault> {
        let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', '\0']);
        if key.split('/').all(is_name) {
            return Ok(self.root.join(key));
        }
        Err(Fault::misconfigured("A file's key would lead out of the books. Report this bug."))
    }
}

// Faults name the folder only: a filed copy's name holds text from the document.
#[async_trait]
impl Store for FolderStore {
    async fn create(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<bool, Fault> {
        let (path, presence) = (self.path(key)?, self.presence.clone());
        blocking(move || {
            create(&path, &bytes, presence.scratch()?)
                .map_err(|error| disk::fault("write to", folder_of(&path), &error))
        })
        .await
    }

    async fn replace(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<(), Fault> {
        let (path, _may_write) = (self.path(key)?, self.presence.scratch()?);
        blocking(move || {
            let folder = folder_of(&path);
            let replace = || {
                disk::make_folders(folder)?;
                draft(&bytes, folder)?.persist(&path)?;
                disk::sync_folder(folder)
            };
            replace().map_err(|error| disk::fault("write to", folder, &error))
        })
        .await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault> {
        let path = self.path(key)?;
        blocking(move || {
            unless_absent(read(&path))
                .map_err(|error| disk::fault("read a file in", folder_of(&path), &error))
        })
        .await
    }

    async fn delete(&self, key: &str) -> Result<(), Fault> {
        let path = self.path(key)?;
        self.presence.scratch()?;
        blocking(move || {
            let removed = fs::remove_file(&path).and_then(|()| disk::sync_folder(folder_of(&path)));
            unless_absent(removed)
                .map(drop)
                .map_err(|error| disk::fault("remove a file from", folder_of(&path), &error))
        })
        .await
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        let (folder, prefix) = (self.path(prefix.trim_end_matches('/'))?, prefix.to_owned());
        blocking(move || {
            let mut keys = Vec::new();
            collect_keys(&folder, &prefix, &mut keys)
                .map_err(|error| disk::fault("list", &folder, &error))?;
            keys.sort();
            Ok(keys)
        })
        .await
    }
}

pub(crate) fn create(path: &Path, bytes: &[u8], scratch: &Path) -> io::Result<bool> {
    let folder = folder_of(path);
    let is_new = !path.is_file() && {
        disk::make_folders(folder)?;
        match place(path, bytes, scratch) {
            // The folder is a link to another disk.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => place(path, bytes, folder),
            other => other,
        }?
    };
    // Also for a file that was there: its writer may have died before this step.
    disk::sync_folder(folder)?;
    Ok(is_new)
}

fn draft(bytes: &[u8], folder: &Path) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all().map(|()| draft)
}

fn place(path: &Path, bytes: &[u8], scratch: &Path) -> io::Result<bool> {
    match draft(bytes, scratch)?.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(_) if path.is_file() => Ok(false),
        Err(failure) => Err(failure.error),
    }
}

pub(crate) fn read(path: &Path) -> io::Result<Bytes> {
    let (file, bytes_max) = (File::open(path)?, FILE_BYTES_MAX as u64 + 1);
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(bytes_max) as usize);
    file.take(bytes_max).read_to_end(&mut bytes)?;
    Ok(bytes.into())
}

fn collect_keys(folder: &Path, prefix: &str, keys: &mut Vec<String>) -> io::Result<()> {
    for entry in unless_absent(fs::read_dir(folder))?.into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // File managers leave these in any folder that a person opens.
        if name.starts_with('.') || matches!(name.as_str(), "Thumbs.db" | "desktop.ini") {
            continue;
        }
        if entry.path().is_dir() {
            collect_keys(&entry.path(), &format!("{prefix}{name}/"), keys)?;
        } else {
            keys.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
