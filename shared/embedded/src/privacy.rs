//! Making existing books their owner's alone. The folder may hold other things, which stay as
//! they are, and it then stays as it is too.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::paths::{
    BEFORE_RESTORE, BEFORE_UPGRADE, DATABASE_NAME, EDITED_LEDGER, FILED, FolderPaths, LEDGER_NAME,
    ORIGINALS, PRIVATE, SETTINGS, STAGED, VOIDED, hash_in, record_in,
};

const OTHERS: u32 = 0o077;
/// Marks a folder that every user shares, such as `/tmp`.
const STICKY: u32 = 0o1000;

/// Takes constant time once it has been done: the database comes last, and shows that.
pub fn close_to_others(paths: &FolderPaths) {
    let (database, private) = (paths.database(), paths.private());
    let closed = match database.exists() {
        false => close_root(&paths.root),
        true if is_open(&database) || is_open(&private) => {
            close(&private).and_then(|()| close_books(paths)).and_then(|()| close(&database))
        }
        true => Ok(()),
    };
    if let Err(error) = closed {
        let root = paths.root.display();
        tracing::warn!("Other users may be able to read the books in {root}: {error}.");
    }
}

fn close_books(paths: &FolderPaths) -> io::Result<()> {
    for entry in fs::read_dir(&paths.root)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_own: fn(&Path) -> bool = match name.as_str() {
            DATABASE_NAME => continue,
            ORIGINALS => |path| hash_in(path).is_some(),
            FILED | VOIDED => |path| record_in(path).is_some(),
            STAGED => |path| path.iter().rev().take(2).any(is_grant),
            name if is_own_name(name) => |_| true,
            _ => continue,
        };
        close_tree(&path, is_own)?;
    }
    close_root(&paths.root)
}

/// Whether it was closed. A folder is left open if all that it holds is someone else's.
fn close_tree(path: &Path, is_own: fn(&Path) -> bool) -> io::Result<bool> {
    let mut closed = Vec::new();
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            closed.push(!entry.file_type()?.is_symlink() && close_tree(&entry.path(), is_own)?);
        }
    } else {
        closed.push(is_own(path));
    }
    let is_closed = closed.is_empty() || closed.contains(&true);
    if is_closed {
        close(path)?;
    }
    Ok(is_closed)
}

fn close_root(root: &Path) -> io::Result<()> {
    let is_home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let is_home = is_home == Some(root.canonicalize()?);
    let is_shared = root.metadata()?.permissions().mode() & STICKY != 0;
    let mut names = fs::read_dir(root)?.flatten().map(|entry| entry.file_name());
    let holds_only_books = names.all(|name| name.to_str().is_some_and(is_own_name));
    // Another user's folder, such as a mounted volume, cannot be closed. What is in it still is.
    if holds_only_books && !is_home && !is_shared {
        let _ = close(root);
    }
    Ok(())
}

fn is_own_name(name: &str) -> bool {
    [LEDGER_NAME, PRIVATE, ORIGINALS, FILED, VOIDED, STAGED, ".DS_Store"].contains(&name)
        || SETTINGS.contains(&name)
        || matches!(name.strip_prefix(DATABASE_NAME), Some("" | "-wal" | "-shm"))
        || [EDITED_LEDGER, BEFORE_UPGRADE, BEFORE_RESTORE].iter().any(|it| name.starts_with(it))
}

fn is_grant(name: &std::ffi::OsStr) -> bool {
    name.to_str()
        .is_some_and(|name| name.len() == 32 && name.bytes().all(|it| it.is_ascii_hexdigit()))
}

fn is_open(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| it.permissions().mode() & OTHERS != 0)
}

fn close(path: &Path) -> io::Result<()> {
    if is_open(path) {
        let mode = path.metadata()?.permissions().mode();
        fs::set_permissions(path, Permissions::from_mode(mode & !OTHERS))?;
    }
    // Some disks take the change and keep no permissions.
    match is_open(path) {
        true => Err(io::Error::other("that disk keeps no permissions")),
        false => Ok(()),
    }
}
