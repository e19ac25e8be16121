//! The check before the books are opened. It only reads, and on sound books it reads little.

use std::os::unix::fs::MetadataExt;

use docket_core::Fault;

use super::compare::Files;
use crate::database::Database;
use crate::ledger::{LedgerFile, Stamp};
use crate::mark::LastEntry;
use crate::paths::{DATABASE_NAME, FolderPaths};
use crate::{is_read_only, presence, upgrade};

/// Fails unless the journal is as new as everything else in the folder. Returns the ledger's stamp
/// if the ledger had to be read.
pub fn inspect(paths: &FolderPaths) -> Result<Option<Stamp>, Fault> {
    let stop = |problem: &str| {
        Err(Fault::misconfigured(format!(
            "The journal {problem}, so Docket has stopped and changed nothing. Put the latest \
             {DATABASE_NAME} back, or run `docket restore BACKUP`. With neither, `docket restore \
             --as-is` carries on from what is there, and offers the rest for filing again. The \
             books are in {}.",
            paths.root.display()
        )))
    };
    if paths.restoring().exists() {
        return stop("was being restored when that was cut short");
    }
    let unless_new = |problem| if needs_journal(paths)? { stop(problem) } else { Ok(None) };
    match paths.database().metadata().map(|it| it.len()) {
        Err(_) => return unless_new("is missing"),
        // SQLite would delete the log beside an empty file.
        Ok(0) => return unless_new("is empty"),
        Ok(_) => {}
    }

    let mark = LastEntry::read(&paths.mark());
    let is_alone = !presence::is_anyone_alive(&paths.processes());
    let database = Database::read(&paths.database())?;
    let format = database.format();
    if is_alone && is_newer_than_its_log(paths) && format != Ok(0) && !database.is_whole() {
        // A later format may fail that check too, and has its own message.
        Database::read_without_log(&paths.database())?.format()?;
        return stop(&format!("does not go with the {DATABASE_NAME}-wal beside it"));
    }
    match format? {
        0 => return unless_new("is empty"),
        1 if !is_read_only(paths) => upgrade::ensure_alone(paths)?,
        _ => {}
    }

    let older = "is older than the ledger or the other files";
    let unfamiliar = LedgerFile::new(database.clone(), paths).unfamiliar_stamp()?;
    match &mark {
        Some(mark) if !database.with(|it| mark.is_in(it))? => return stop(older),
        Some(_) if unfamiliar.is_none() => return Ok(None),
        _ => {}
    }
    let files = Files::of(paths)?;
    // A person could mimic a later change by hand, so a mark is trusted over that sign.
    let may_have_changed = mark.is_none() && unfamiliar.is_some() && is_alone;
    if !files.unknown_records(&database)?.is_empty()
        || may_have_changed && !files.changed_records(&database, paths)?.is_empty()
    {
        return stop(older);
    }
    Ok(unfamiliar)
}

/// Whether the folder holds anything that Docket writes only once it has a journal.
pub fn needs_journal(paths: &FolderPaths) -> Result<bool, Fault> {
    if paths.mark().exists() || paths.restoring().exists() {
        return Ok(true);
    }
    let Files { originals, copies, in_ledger, .. } = Files::of(paths)?;
    Ok(!(originals.is_empty() && copies.is_empty() && in_ledger.is_empty()))
}

/// A crash leaves a log, which SQLite would replay over whatever file was put back since. Putting
/// one back sets its change time, however it is done.
fn is_newer_than_its_log(paths: &FolderPaths) -> bool {
    let (Ok(database), Ok(log)) = (paths.database().metadata(), paths.log().metadata()) else {
        return false;
    };
    log.len() > 0 && (database.ctime(), database.ctime_nsec()) >= (log.mtime(), log.mtime_nsec())
}
