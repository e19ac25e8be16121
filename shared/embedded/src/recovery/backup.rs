//! A backup is one zip: the journal as of one moment, and every file that cannot be made from it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use docket_core::Fault;
use docket_core::ids::{ContentHash, RecordId};
use serde::Serialize;
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::compare::records;
use crate::database::Database;
use crate::disk::{self, unless_absent};
use crate::paths::{
    DATABASE_NAME, EDITED_LEDGER, FILED, FolderPaths, Named, ORIGINALS, SETTINGS, STATEMENTS,
    VOIDED, hash_in,
};
use crate::{Folder, store};

/// What a backup holds.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct BackupContents {
    pub records: usize,
    pub originals: usize,
    /// Records of which the books had no sound file to back up.
    pub without_original: Vec<RecordId>,
}

impl BackupContents {
    fn of(journal: &Database, originals: &BTreeSet<RecordId>) -> Result<Self, Fault> {
        let records = records(journal)?;
        let without_original = records.difference(originals).cloned().collect();
        Ok(Self { records: records.len(), originals: originals.len(), without_original })
    }
}

impl Folder {
    /// Writes a backup, while other processes work on. `scratch` needs room for the journal.
    pub fn back_up(&self, out: impl Write + Seek, scratch: &Path) -> Result<BackupContents, Fault> {
        // The journal comes first. An original is stored before the journal names it, and stays.
        let snapshot = self.database.snapshot(scratch)?;
        let journal = Database::read_without_log(snapshot.path())?;
        if !journal.is_whole() {
            let advice = "Keep your earlier backups, and see `docket help restore`.";
            return Err(Fault::misconfigured(format!("The journal is damaged. {advice}")));
        }
        let originals = write_zip(&self.paths, snapshot.path(), out)
            .map_err(|error| disk::fault("write a backup in", scratch, &error))?;
        BackupContents::of(&journal, &originals)
    }
}

/// Returns the records whose originals it holds.
fn write_zip(
    paths: &FolderPaths,
    journal: &Path,
    out: impl Write + Seek,
) -> io::Result<BTreeSet<RecordId>> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().unix_permissions(0o600);
    let fast = options.compression_method(CompressionMethod::Deflated).compression_level(Some(1));
    zip.start_file(DATABASE_NAME, fast.large_file(true))?;
    io::copy(&mut File::open(journal)?, &mut zip)?;

    let mut add = |key: &str, bytes: &[u8]| {
        zip.start_file(key, options.compression_method(CompressionMethod::Stored))?;
        zip.write_all(bytes)
    };
    let read = |key: &str| unless_absent(store::read(&paths.root.join(key)));
    let mut held = BTreeSet::new();
    for Named { key, id } in paths.originals()? {
        if let Some(bytes) = read(&key)?.filter(|bytes| ContentHash::of(bytes) == id) {
            add(&key, &bytes)?;
            held.insert(id.record_id());
        }
    }
    for Named { key, id } in paths.copies()? {
        let Some(bytes) = unless_absent(fs::read(paths.root.join(&key)))? else { continue };
        let hash = ContentHash::of(&bytes);
        if hash.record_id() != id {
            // A person has stamped or annotated it.
            add(&key, &bytes)?;
        } else if held.insert(id) {
            // It stands in for an original that is lost or damaged.
            let extension = key.rsplit('.').next().unwrap_or_default();
            add(&format!("{ORIGINALS}/{hash}.{extension}"), &bytes)?;
        }
    }
    for Named { key, .. } in paths.statements()? {
        read(&key)?.map(|bytes| add(&key, &bytes)).transpose()?;
    }
    for entry in fs::read_dir(&paths.root)? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_str().filter(|name| is_loose_file(name)) {
            add(name, &fs::read(entry.path())?)?;
        }
    }
    zip.finish()?.flush()?;
    Ok(held)
}

fn is_loose_file(name: &str) -> bool {
    SETTINGS.contains(&name) || name.starts_with(EDITED_LEDGER) && !name.contains('/')
}

/// A backup of which every byte has been checked.
pub struct Backup {
    pub contents: BackupContents,
    path: PathBuf,
    zip: ZipArchive<BufReader<File>>,
    pub(super) journal: NamedTempFile,
    /// Every file but the journal.
    pub(super) keys: Vec<String>,
}

impl Backup {
    /// Checks each file's checksum, each original's hash and the journal's pages. The journal is
    /// unpacked into `scratch`.
    pub fn check(path: &Path, scratch: &Path) -> Result<Self, Fault> {
        let file = File::open(path).map_err(|error| disk::fault("read", path, &error))?;
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(|it| unsound(path, it))?;
        let no_room = |error| disk::fault("unpack the journal in", scratch, &error);
        let mut journal = NamedTempFile::new_in(scratch).map_err(no_room)?;
        let mut entry =
            zip.by_name(DATABASE_NAME).map_err(|_| unsound(path, "it has no journal"))?;
        io::copy(&mut entry, &mut journal).map_err(|error| match error.raw_os_error() {
            Some(_) => no_room(error),
            None => unsound(path, error),
        })?;
        drop(entry);
        let database = Database::read_without_log(journal.path())?;
        if database.format()? == 0 || !database.is_whole() {
            return Err(unsound(path, "its journal is damaged"));
        }

        let (mut keys, mut originals) = (Vec::new(), BTreeSet::new());
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(|it| unsound(path, it))?;
            let key = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if key == DATABASE_NAME || entry.is_dir() {
                continue;
            }
            if !belongs_in_books(&key) {
                return Err(unsound(path, "it holds a file that is no part of any books"));
            }
            let hash = ContentHash::of(&read_whole(entry).map_err(|it| unsound(path, it))?);
            if key.starts_with(ORIGINALS) {
                if hash_in(Path::new(&key)) != Some(hash) {
                    return Err(unsound(path, "an original does not match its hash"));
                }
                originals.insert(hash.record_id());
            }
            keys.push(key);
        }
        let contents = BackupContents::of(&database, &originals)?;
        Ok(Self { contents, path: path.to_owned(), zip, journal, keys })
    }

    pub(super) fn read(&mut self, key: &str) -> Result<Vec<u8>, Fault> {
        let entry = self.zip.by_name(key).map_err(|it| unsound(&self.path, it))?;
        read_whole(entry).map_err(|it| unsound(&self.path, it))
    }
}

/// Several times the largest document, which leaves room for whatever a person added to one.
const ENTRY_BYTES_MAX: u64 = 512 << 20;

fn read_whole(entry: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match entry.take(ENTRY_BYTES_MAX).read_to_end(&mut bytes)? as u64 {
        ENTRY_BYTES_MAX => Err(io::Error::other("it holds a file of 512 MB or more")),
        _ => Ok(bytes),
    }
}

fn belongs_in_books(key: &str) -> bool {
    let in_folder = key.split_once('/').is_some_and(|(folder, rest)| {
        [ORIGINALS, FILED, VOIDED, STATEMENTS].contains(&folder)
            && rest.split('/').all(|part| !matches!(part, "" | "." | ".."))
    });
    in_folder || is_loose_file(key)
}

fn unsound(path: &Path, why: impl std::fmt::Display) -> Fault {
    Fault::misconfigured(format!(
        "{} is damaged, or is not from `docket backup`: {why}. Use another backup.",
        path.display()
    ))
}
