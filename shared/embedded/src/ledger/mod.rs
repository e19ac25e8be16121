//! `ledger.csv`. Its rows live in SQLite, with their revisions, and the file is made from them.

mod check;
mod file;
mod rows;
mod written;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Destination, Finding};

use crate::database::Database;
use crate::disk::blocking;
use crate::paths::{FolderPaths, LEDGER_NAME};
pub(crate) use check::records_in;
use rows::RowsChange;
pub(crate) use written::Stamp;

pub struct CsvLedger(Arc<LedgerFile>);

pub(crate) struct LedgerFile {
    database: Database,
    path: PathBuf,
    private: PathBuf,
}

impl LedgerFile {
    pub(crate) fn new(database: Database, paths: &FolderPaths) -> Self {
        Self { database, path: paths.ledger(), private: paths.private() }
    }
}

impl CsvLedger {
    pub(crate) fn new(ledger: LedgerFile) -> Self {
        Self(Arc::new(ledger))
    }
}

#[async_trait]
impl Destination for CsvLedger {
    fn id(&self) -> DestinationId {
        DestinationId::new("csv")
    }

    async fn apply(&self, filing: &Filing, _deadline: Deadline) -> Result<Option<String>, Fault> {
        let (ledger, filing) = (self.0.clone(), filing.clone());
        blocking(move || {
            let _turn = ledger.take_turn()?;
            ledger.recognise_copy()?;
            let was_current = ledger.is_current()?;
            match ledger.put(&filing)? {
                RowsChange::None if was_current => Ok(()),
                RowsChange::Added(line) if was_current => ledger.extend(&line),
                _ => ledger.rewrite().map(drop),
            }
        })
        .await?;
        Ok(None)
    }

    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        let (ledger, expected, in_flux) = (self.0.clone(), expected.to_vec(), in_flux.to_vec());
        blocking(move || {
            let _turn = ledger.take_turn()?;
            ledger.check(&expected, &in_flux, repair)
        })
        .await
    }
}
