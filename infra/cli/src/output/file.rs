//! Files that the command writes. A reader, or a crash, finds each whole or as it was before.

use std::fs::{DirBuilder, File, Permissions};
use std::io::{self, BufWriter, ErrorKind, IntoInnerError, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, anyhow};
use tempfile::NamedTempFile;

/// Who may read a file, and any folder that is made for it, from the moment it exists.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner,
    /// They may not write it, whatever the umask.
    Others,
}

/// Replaces any file of that name.
pub fn write(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    let mut draft = draft(path, readers)?;
    draft.write_all(bytes)?;
    keep(draft, path, true)
}

/// A file that a person asked for, such as an export. It is theirs alone, and has no name until it
/// is finished. Dropping it deletes it.
pub struct NewFile {
    pub draft: BufWriter<NamedTempFile>,
    path: PathBuf,
    may_replace: bool,
}

impl NewFile {
    pub fn start(path: &Path, may_replace: bool) -> anyhow::Result<Self> {
        if !may_replace && path.symlink_metadata().is_ok() {
            return Err(taken(path));
        }
        let draft = draft(path, Readers::Owner).with_context(|| unwritable(path))?;
        Ok(Self { draft: BufWriter::new(draft), path: path.to_owned(), may_replace })
    }

    pub fn finish(self) -> anyhow::Result<()> {
        let flushed = self.draft.into_inner().map_err(IntoInnerError::into_error);
        match flushed.and_then(|draft| keep(draft, &self.path, self.may_replace)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(taken(&self.path)),
            kept => kept.with_context(|| unwritable(&self.path)),
        }
    }
}

fn taken(path: &Path) -> anyhow::Error {
    anyhow!("{} exists. Give another name, or --force to replace it.", path.display())
}

fn unwritable(path: &Path) -> String {
    format!("Could not write {}", path.display())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A hidden file beside `path`, in a folder that is made if need be.
fn draft(path: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let (folder_mode, file_mode) = match readers {
        Readers::Owner => (0o700, 0o600),
        Readers::Others => (0o755, 0o644),
    };
    DirBuilder::new().recursive(true).mode(folder_mode).create(folder_of(path))?;
    let permissions = Permissions::from_mode(file_mode);
    tempfile::Builder::new()
        .prefix(".docket-")
        .permissions(permissions)
        .tempfile_in(folder_of(path))
}

fn keep(draft: NamedTempFile, path: &Path, may_replace: bool) -> io::Result<()> {
    draft.as_file().sync_all()?;
    if may_replace { draft.persist(path) } else { draft.persist_noclobber(path) }?;
    File::open(folder_of(path))?.sync_all()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_file_changes_only_when_its_draft_is_finished_and_is_its_owners_alone() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("new/secret");
        write(&path, b"first", Readers::Others).unwrap();
        NewFile::start(&path, true).unwrap().draft.write_all(b"abandoned").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"first");

        write(&path, b"second", Readers::Owner).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(home.path().join("new").read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_not_replaced_unasked() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("pack.zip");
        let late = NewFile::start(&path, false).unwrap();
        fs::write(&path, "first").unwrap();
        assert!(late.finish().unwrap_err().to_string().contains("--force"));
        assert_eq!(fs::read(&path).unwrap(), b"first");
    }
}
