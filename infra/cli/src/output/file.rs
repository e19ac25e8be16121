//! Files that the command writes. A reader, or a crash, finds each whole or as it was before.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::NamedTempFile;

/// Who may read a file, from the moment it exists.
#[derive(Clone, Copy)]
pub enum Readers {
    Owner,
    /// They may not write it, whatever the umask.
    Others,
    AsUmaskAllows,
}

pub fn write(path: &Path, bytes: &[u8], readers: Readers) -> io::Result<()> {
    let mut draft = draft(path, readers)?;
    draft.write_all(bytes)?;
    keep(draft, path)
}

/// A hidden file beside `path`, in a folder that is made if need be. Dropping it deletes it.
pub fn draft(path: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let permissions = Permissions::from_mode(match readers {
        Readers::Owner => 0o600,
        Readers::Others => 0o644,
        Readers::AsUmaskAllows => 0o666,
    });
    tempfile::Builder::new().prefix(".docket-").permissions(permissions).tempfile_in(folder)
}

pub fn keep(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_only_when_its_draft_is_kept_and_a_private_one_is_its_owners_alone() {
        let home = tempfile::tempdir().unwrap();
        let path = home.path().join("new/secret");
        write(&path, b"first", Readers::AsUmaskAllows).unwrap();
        draft(&path, Readers::Owner).unwrap().write_all(b"abandoned").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"first");

        write(&path, b"second", Readers::Owner).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(home.path().join("new").read_dir().unwrap().count(), 1);
    }
}
