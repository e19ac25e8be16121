//! Going back to an earlier journal. Whatever is in the way is set aside, and nothing is deleted.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bytes::Bytes;
use docket_core::Fault;
use docket_core::ids::{ContentHash, RecordId};
use serde::Serialize;

use super::backup::Backup;
use super::carry::carry_over;
use super::compare::{Files, lines, records};
use crate::database::Database;
use crate::ledger::LedgerFile;
use crate::paths::{
    BEFORE_RESTORE, DATABASE_NAME, FolderPaths, LEDGER_NAME, Named, ORIGINALS, VOIDED,
};
use crate::{announce, disk, lock_out_others, presence, privacy, store};

const TO_FILE: &str = "to-file";
const WAS_VOIDED: &str = "was-voided";

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Restored {
    pub records: usize,
    /// The folder that holds whatever was replaced.
    pub set_aside: Option<PathBuf>,
    /// Copies of the originals that the journal lacks, in one folder.
    pub to_file: Vec<PathBuf>,
    /// The same, for those that had been voided.
    pub was_voided: Vec<PathBuf>,
    /// Records that had been decided on after the journal's last entry.
    pub changed: Vec<RecordId>,
    /// Whether the journal that was replaced gave its later keys and settings.
    pub has_latest_access: bool,
}

/// Makes the backup's journal that of the books. Without a backup, it accepts the journal that is
/// there, or starts one. Only with `may_replace` does a backup take the place of a journal.
///
/// The ledger is written again. Copies that the ledger does not name are left for a repair to make.
/// If this is cut short, the books stay shut until it is run again.
pub fn restore(root: &Path, backup: Option<&Path>, may_replace: bool) -> Result<Restored, Fault> {
    let paths = FolderPaths::of(root);
    let _opening = lock_out_others(&paths)?;
    if presence::is_anyone_alive(&paths.processes()) {
        let advice = "Stop `docket serve` and any other command, and restore again.";
        return Err(Fault::misconfigured(format!("These books are in use. {advice}")));
    }
    let has_journal = paths.database().metadata().is_ok_and(|it| it.len() > 0);
    if backup.is_some() && has_journal && !may_replace {
        return Err(Fault::misconfigured(format!(
            "{} already has a journal. Give --force to set it aside, or restore to another folder.",
            root.display()
        )));
    }
    let presence = announce(&paths)?;
    let restore = Restore { paths: &paths, aside: paths.restoring(), scratch: presence.scratch()? };
    let backup = backup.map(|path| Backup::check(path, restore.scratch)).transpose()?;
    let set_aside = match backup {
        None if has_journal => unusable_files(&paths)?,
        _ => &["-wal", "-shm", ""],
    };

    privacy::close_to_others(&paths);
    restore.io(disk::make_folders(&restore.aside))?;
    for name in set_aside.iter().map(|suffix| format!("{DATABASE_NAME}{suffix}")) {
        restore.set_aside(&name)?;
    }
    if let Some(backup) = backup {
        restore.unpack(backup)?;
    }
    restore.finish()
}

/// The endings of those of the database's files that must go for the rest to be sound.
fn unusable_files(paths: &FolderPaths) -> Result<&'static [&'static str], Fault> {
    let alone = Database::read_without_log(&paths.database())?;
    let together = Database::read(&paths.database())?;
    if together.is_whole() {
        together.format().map(|_| &[][..])
    } else if alone.is_whole() {
        alone.format().map(|_| &["-wal", "-shm"][..])
    } else {
        Err(Fault::misconfigured(format!(
            "{} is damaged. Restore a backup, or move it away to start a new journal.",
            paths.database().display()
        )))
    }
}

struct Restore<'a> {
    paths: &'a FolderPaths,
    aside: PathBuf,
    scratch: &'a Path,
}

impl Restore<'_> {
    fn unpack(&self, mut backup: Backup) -> Result<(), Fault> {
        for key in std::mem::take(&mut backup.keys) {
            let (path, bytes) = (self.paths.root.join(&key), backup.read(&key)?);
            // Only an original is known to be damaged if it differs. Any other file may be newer.
            if key.starts_with(ORIGINALS) && !store::read(&path).is_ok_and(|held| held == bytes) {
                self.set_aside(&key)?;
            }
            self.io(store::create(&path, &bytes, self.scratch))?;
        }
        self.io(disk::keep(backup.journal, &self.paths.database()))
    }

    /// Brings the other files into line with the journal, and opens the books again.
    fn finish(&self) -> Result<Restored, Fault> {
        let (paths, database) = (self.paths, Database::open(self.paths)?);
        let files = Files::of(paths)?;
        let decided = carry_over(&database, &self.aside.join(DATABASE_NAME), self.scratch)?;
        let has_latest_access = decided.is_some();
        let changed = match decided {
            Some(records) => records,
            None => files.changed_records(&database, paths)?.into_iter().collect(),
        };
        let (to_file, was_voided) = self.offer(&files, &database)?;

        let (known, lines) = (records(&database)?, lines(&database, paths)?);
        for Named { key, id } in &files.copies {
            let is_current = match lines.get(id) {
                Some(line) => line.contains(key),
                // A voided or supporting copy has no row to tell by. A repair makes a plain one again.
                None => known.contains(id) && self.is_edited(key, id),
            };
            if !is_current {
                self.set_aside(key)?;
            }
        }
        self.set_aside(LEDGER_NAME)?;
        LedgerFile::new(database.clone(), paths).rewrite()?;
        self.io(disk::unless_absent(fs::remove_file(paths.mark())))?;
        database.update_mark();
        self.io(disk::sync_folder(&paths.private()))?;

        let kept = disk::free_name(&paths.root.join(BEFORE_RESTORE));
        let is_empty = fs::remove_dir(&self.aside).is_ok();
        self.io(disk::move_file(&self.aside, &kept))?;
        let within = |files: Vec<PathBuf>| files.iter().map(|path| kept.join(path)).collect();
        Ok(Restored {
            records: known.len(),
            to_file: within(to_file),
            was_voided: within(was_voided),
            changed,
            has_latest_access,
            set_aside: (!is_empty).then_some(kept),
        })
    }

    /// Copies out the originals that the journal lacks, under the names that they were filed by.
    fn offer(
        &self,
        files: &Files,
        database: &Database,
    ) -> Result<(Vec<PathBuf>, Vec<PathBuf>), Fault> {
        // A restore that was cut short may have set some of the copies aside already.
        let moved = self.io(FolderPaths::of(&self.aside).copies())?;
        let copies = moved.iter().chain(&files.copies);
        let copies: BTreeMap<_, _> = copies.map(|copy| (&copy.id, &copy.key)).collect();
        let (mut to_file, mut was_voided) = (Vec::new(), Vec::new());
        for original in files.unknown_originals(database)? {
            let key = copies.get(&original.id.record_id()).copied().unwrap_or(&original.key);
            let (folder, offered) = match key.starts_with(VOIDED) {
                true => (WAS_VOIDED, &mut was_voided),
                false => (TO_FILE, &mut to_file),
            };
            let path = Path::new(folder).join(key.rsplit('/').next().unwrap_or(key));
            let held = self.io(store::read(&self.paths.root.join(&original.key)))?;
            // The original may be damaged, and its copy the last good one.
            let copies = [&self.paths.root, &self.aside].map(|it| store::read(&it.join(key)));
            let is_sound = |bytes: &Bytes| ContentHash::of(bytes) == original.id;
            let bytes = copies.into_iter().flatten().find(is_sound).unwrap_or(held);
            self.io(store::create(&self.aside.join(&path), &bytes, self.scratch))?;
            offered.push(path);
        }
        Ok((to_file, was_voided))
    }

    fn is_edited(&self, key: &str, record: &RecordId) -> bool {
        let bytes = store::read(&self.paths.root.join(key));
        bytes.is_ok_and(|bytes| ContentHash::of(&bytes).record_id() != *record)
    }

    fn set_aside(&self, key: &str) -> Result<(), Fault> {
        self.io(disk::move_file(&self.paths.root.join(key), &self.aside.join(key)))
    }

    fn io<T>(&self, result: io::Result<T>) -> Result<T, Fault> {
        result.map_err(|error| disk::fault("restore the books in", &self.paths.root, &error))
    }
}
