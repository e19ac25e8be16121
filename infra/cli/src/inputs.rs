//! The files that a command is given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use bytes::Bytes;
use docket_core::media::{FILE_BYTES_MAX, Refusal, is_system_litter};
use docket_core::summary::{Outcome, Summary};
use docket_core::text::one_line;
use docket_core::upload::NAME_CHARS_MAX;
use docket_embedded::Folder;
use walkdir::{DirEntry, WalkDir};

pub struct Input {
    pub path: PathBuf,
    pub name: String,
}

/// Files in the order given, and what folders hold in the order of their names. A path that cannot
/// be listed is returned as it is, so that reading it reports why.
pub fn gather(paths: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_passed_over(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => found.push(entry.into_path()),
                Err(error) if error.loop_ancestor().is_none() => {
                    found.extend(error.path().map(Path::to_owned));
                }
                _ => {}
            }
        }
    }
    ensure!(!found.is_empty(), "That folder holds no files. Hidden ones are passed over.");
    Ok(found.into_iter().map(Input::new).collect())
}

/// What systems leave in folders, and Docket's own books.
fn is_passed_over(entry: &DirEntry) -> bool {
    is_system_litter(&entry.file_name().to_string_lossy())
        || entry.file_type().is_dir() && Folder::holds_books(entry.path())
}

impl Input {
    pub fn new(path: PathBuf) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        Self { name: one_line(&name, NAME_CHARS_MAX), path }
    }

    /// A file that is too large is refused unread. A pipe is read to one byte past the limit.
    pub async fn read(&self) -> io::Result<Result<Bytes, Refusal>> {
        let path = self.path.clone();
        let read = move || {
            let (file, bytes_max) = (File::open(path)?, FILE_BYTES_MAX as u64);
            let size = file.metadata()?.len();
            if size > bytes_max {
                return Ok(Err(Refusal::TooLarge));
            }
            let mut bytes = Vec::with_capacity(size as usize);
            file.take(bytes_max + 1).read_to_end(&mut bytes)?;
            Ok(Ok(bytes.into()))
        };
        tokio::task::spawn_blocking(read).await?
    }

    pub fn unreadable(&self, error: &io::Error) -> Summary {
        let reason = format!("It could not be read: {error}. Check its path and permissions.");
        Summary::without_record(&self.name, Outcome::Failed, reason)
    }
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}
