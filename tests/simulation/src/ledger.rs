//! A real `ledger.csv`, in a temporary folder.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::filing::Filing;
use docket_core::ids::{DestinationId, RecordId};
use docket_core::job::Deadline;
use docket_core::ports::{Clock, Destination, Finding};
use docket_embedded::{CsvLedger, Folder};
use rust_decimal::Decimal;
use serde::Deserialize;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

use crate::services::Unreliable;

pub struct LedgerFile {
    ledger: Arc<CsvLedger>,
    /// Each write ends before the simulation takes its next step, so a seed still fixes the run.
    runtime: Runtime,
    root: TempDir,
}

impl LedgerFile {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        let root = TempDir::new().unwrap();
        let ledger = Folder::open(root.path(), clock).unwrap().ledger;
        Self { ledger, runtime: Builder::new_current_thread().build().unwrap(), root }
    }

    /// Each row's record and total.
    pub fn totals(&self) -> Vec<(RecordId, Decimal)> {
        totals_in(&std::fs::read(self.root.path().join("ledger.csv")).unwrap_or_default())
    }
}

pub fn totals_in(ledger: &[u8]) -> Vec<(RecordId, Decimal)> {
    #[derive(Deserialize)]
    struct Row {
        record: RecordId,
        total: String,
    }
    let rows = csv::Reader::from_reader(ledger).into_deserialize::<Row>().map(Result::unwrap);
    rows.map(|row| (row.record, row.total.parse().unwrap())).collect()
}

#[async_trait]
impl Destination for Unreliable<LedgerFile> {
    fn id(&self) -> DestinationId {
        self.inner.ledger.id()
    }

    async fn apply(&self, filing: &Filing, deadline: Deadline) -> Result<Option<String>, Fault> {
        let filing = filing.clone();
        self.call("write ledger.csv".into(), |file| async move {
            file.runtime.block_on(file.ledger.apply(&filing, deadline))
        })
        .await
    }

    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault> {
        self.inner.runtime.block_on(self.inner.ledger.verify(expected, in_flux, repair))
    }
}
