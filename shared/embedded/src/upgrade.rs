//! From format 1 to format 2. The streams are brought up to date elsewhere, once this is done.

use std::path::Path;

use docket_core::Fault;

use crate::database::{Database, FORMAT, write};
use crate::paths::{BEFORE_UPGRADE, FolderPaths};
use crate::{disk, presence};

/// An earlier Docket checks the format only when it starts, so a running one would write on.
pub fn ensure_alone(paths: &FolderPaths) -> Result<(), Fault> {
    match presence::is_anyone_alive(&paths.processes()) {
        false => Ok(()),
        true => Err(Fault::misconfigured(format!(
            "An earlier version of Docket is running on the books in {}. Stop it, so that this \
             one can upgrade them.",
            paths.root.display()
        ))),
    }
}

/// The copy is whole and durable before the format changes. A crash in between costs a second copy.
pub fn upgrade(paths: &FolderPaths, database: &Database, scratch: &Path) -> Result<(), Fault> {
    let copy = disk::free_name(&paths.root.join(format!("{BEFORE_UPGRADE}.sqlite")));
    disk::keep(database.snapshot(scratch)?, &copy)
        .map_err(|error| disk::fault("write", &copy, &error))?;
    database
        .with(|connection| write(connection, |it| it.execute_batch(include_str!("texts.sql"))))?;
    tracing::warn!(
        "The books are now in format {FORMAT}, which earlier versions of Docket refuse. The \
         journal as it was is kept as {}.",
        copy.display()
    );
    Ok(())
}
