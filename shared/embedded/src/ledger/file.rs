//! Replacing the file whole, at the cost of one row.
//!
//! An append can be torn by a full disk or a power cut, and a fresh copy for each row costs as much
//! as the ledger is long. So two files take turns: the spare, which is one row behind, gets that
//! row and the new one, and is renamed into place. The file that it replaces is the next spare.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use docket_core::Fault;
use tempfile::NamedTempFile;

use super::LedgerFile;
use super::rows::render;
use super::written::{Stamp, Written};
use crate::disk::{self, unless_absent};

impl LedgerFile {
    /// Keeps every other thread and process away from the ledger.
    pub(super) fn take_turn(&self) -> Result<Option<File>, Fault> {
        let lock = || disk::lock(&self.private.join("ledger.lock"));
        (!self.database.is_read_only()).then(lock).transpose().map_err(|error| self.fault(&error))
    }

    /// The file's stamp, unless this journal wrote the file or has been compared with it.
    pub(crate) fn unfamiliar_stamp(&self) -> Result<Option<Stamp>, Fault> {
        let (found, written) = (self.stamp()?, self.written()?);
        Ok(found.filter(|_| !written.includes(found) && found != written.compared))
    }

    pub(crate) fn note_compared(&self, stamp: Stamp) -> Result<(), Fault> {
        let _turn = self.take_turn()?;
        self.note_written(&Written { compared: Some(stamp), ..self.written()? })
    }

    /// Copying the books changes the file's stamp. Its bytes show that it is still Docket's own,
    /// but only until a row changes.
    pub(super) fn recognise_copy(&self) -> Result<(), Fault> {
        let found = self.stamp()?;
        if found.is_none() || self.written()?.includes(found) {
            return Ok(());
        }
        let (own, contents) = (render(&self.rows()?), self.contents()?.unwrap_or_default());
        let ((own_header, own_rows), (header, rows)) =
            (split_header(&own), split_header(&contents));
        // An earlier Docket's header lacks the columns that have been added since.
        if own_header.starts_with(header) && own_rows == rows {
            let lacks_changes = own != contents;
            self.note_written(&Written { latest: found, lacks_changes, ..Written::default() })?;
        }
        Ok(())
    }

    /// Whether the file holds every stored row, and is as Docket left it.
    pub(super) fn is_current(&self) -> Result<bool, Fault> {
        let (written, found) = (self.written()?, self.stamp()?);
        Ok(!written.lacks_changes && found.is_some() && found == written.latest)
    }

    pub(super) fn stamp(&self) -> Result<Option<Stamp>, Fault> {
        stamp(&self.path).map_err(|error| self.fault(&error))
    }

    pub(super) fn contents(&self) -> Result<Option<Vec<u8>>, Fault> {
        unless_absent(fs::read(&self.path)).map_err(|error| self.fault(&error))
    }

    /// The file must have been current before this line was stored.
    pub(super) fn extend(&self, line: &str) -> Result<(), Fault> {
        let written = self.written()?;
        let draft = || {
            let reusable = written.replaced.filter(|_| written.only_grew);
            let (mut spare, held) = match stamp(&self.spare())? {
                Some(spare) if Some(spare) == reusable => {
                    (File::options().append(true).open(self.spare())?, spare.bytes)
                }
                _ => (self.fresh_spare()?, 0),
            };
            let mut ledger = File::open(&self.path)?;
            ledger.seek(SeekFrom::Start(held))?;
            io::copy(&mut ledger, &mut spare)?;
            spare.write_all(line.as_bytes())?;
            spare.sync_all()
        };
        draft().map_err(|error| self.fault(&error))?;
        self.publish(written.latest, true)
    }

    /// Writes every row again. A file that someone else has saved is first kept under another
    /// name, which is returned: rows added to it would not match its dates, separators or encoding.
    pub(crate) fn rewrite(&self) -> Result<Option<PathBuf>, Fault> {
        let (bytes, found) = (render(&self.rows()?), self.stamp()?);
        let is_own = self.written()?.includes(found);
        let edited = match is_own {
            true => None,
            false => self.contents()?.filter(|contents| !bytes.starts_with(contents)),
        };
        let draft = || {
            let mut spare = self.fresh_spare()?;
            spare.write_all(&bytes)?;
            spare.sync_all()?;
            edited.map(|contents| self.keep(&contents)).transpose()
        };
        let kept = draft().map_err(|error| self.fault(&error))?;
        // From here on an edited file counts as Docket's to replace, since a copy has been kept.
        self.publish(found, false)?;
        Ok(kept)
    }

    fn keep(&self, contents: &[u8]) -> io::Result<PathBuf> {
        let mut draft = NamedTempFile::new_in(&self.private)?;
        draft.as_file_mut().write_all(contents)?;
        draft.as_file().sync_all()?;
        let mut number = 1;
        loop {
            let path = self.path.with_file_name(format!("ledger (edited {number}).csv"));
            match draft.persist_noclobber(&path) {
                Ok(_) => {
                    tracing::warn!(
                        "ledger.csv was saved by another program. That version is now {}.",
                        path.display()
                    );
                    return Ok(path);
                }
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                Err(failure) => return Err(failure.error),
            }
            number += 1;
        }
    }

    fn publish(&self, replaced: Option<Stamp>, only_grew: bool) -> Result<(), Fault> {
        let latest = stamp(&self.spare()).map_err(|error| self.fault(&error))?;
        self.note_written(&Written { latest, replaced, only_grew, ..Written::default() })?;
        let swap = || {
            let outgoing = self.private.join("ledger.outgoing");
            unless_absent(fs::remove_file(&outgoing))?;
            // Without hard links (FAT, some shares) there is no spare, and each row costs a copy.
            let is_kept = only_grew && fs::hard_link(&self.path, &outgoing).is_ok();
            fs::rename(self.spare(), &self.path)?;
            disk::sync_folder(self.path.parent().unwrap_or(Path::new("")))?;
            if is_kept { fs::rename(outgoing, self.spare()) } else { Ok(()) }
        };
        swap().map_err(|error| self.fault(&error))
    }

    fn spare(&self) -> PathBuf {
        self.private.join("ledger.spare")
    }

    /// A new file, since someone may still be reading the old one.
    fn fresh_spare(&self) -> io::Result<File> {
        unless_absent(fs::remove_file(self.spare()))?;
        disk::private().create_new(true).open(self.spare())
    }

    fn fault(&self, error: &io::Error) -> Fault {
        disk::fault("write", &self.path, error)
    }
}

fn split_header(contents: &[u8]) -> (&[u8], &[u8]) {
    let end = contents.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
    contents.split_at(end.unwrap_or(contents.len()))
}

fn stamp(path: &Path) -> io::Result<Option<Stamp>> {
    let Some(metadata) = unless_absent(fs::metadata(path))? else { return Ok(None) };
    Ok(Some(Stamp { bytes: metadata.len(), modified: metadata.modified()? }))
}
