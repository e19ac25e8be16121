//! Durable file operations, and their errors in plain words.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use docket_core::Fault;
use tempfile::NamedTempFile;

pub fn fault(action: &str, path: &Path, error: &io::Error) -> Fault {
    let advice = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "Free some space on that disk."
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "Give this user write access to it, and close any program that has it open."
        }
        ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists => {
            "Something else has that name, or its folder's. Move it away."
        }
        _ => "Check the folder and its disk.",
    };
    Fault::misconfigured(format!("Could not {action} {}: {error}. {advice}", path.display()))
}

/// A file that is made with these options is its owner's alone.
pub fn private() -> OpenOptions {
    let mut options = File::options();
    options.write(true).mode(0o600);
    options
}

/// Held until the file is dropped or the process dies.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = private().create(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Makes the names in a folder survive a power cut.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    File::open(folder)?.sync_all()
}

pub fn make_folders(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    make_folders(parent)?;
    match DirBuilder::new().mode(0o700).create(folder) {
        Err(error) if !folder.is_dir() => Err(error),
        _ => sync_folder(parent),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// `path` if it is free, or else the first free one of `name 2.ext`, `name 3.ext` and so on.
pub fn free_name(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let ending = path.extension().map(|it| format!(".{}", it.display())).unwrap_or_default();
    let (mut free, mut number) = (path.to_owned(), 1);
    while free.symlink_metadata().is_ok() {
        number += 1;
        free.set_file_name(format!("{stem} {number}{ending}"));
    }
    free
}

/// Gives a finished draft its name, for good. It replaces nothing.
pub fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path)?;
    sync_folder(folder_of(path))
}

/// Moves a file, if there is one. It replaces nothing: a taken name gets a number.
pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    if from.symlink_metadata().is_err() {
        return Ok(());
    }
    make_folders(folder_of(to))?;
    let to = free_name(to);
    match fs::rename(from, &to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            let mut draft = NamedTempFile::new_in(folder_of(&to))?;
            io::copy(&mut File::open(from)?, &mut draft)?;
            keep(draft, &to)?;
            fs::remove_file(from)?;
        }
        renamed => renamed.and_then(|()| sync_folder(folder_of(&to)))?,
    }
    sync_folder(folder_of(from))
}

pub fn unless_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Runs work that waits for the disk, without holding up other tasks.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let stopped = |error| Fault::outage(format!("Work on the books was cut short: {error}."));
    tokio::task::spawn_blocking(work).await.map_err(stopped)?
}
