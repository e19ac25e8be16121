//! Google Drive and Sheets as destinations.
//!
//! Neither service can be fenced, so each effect is made repeatable by a name that is journalled
//! before the first request: a generated id for a file or folder, a marker for a batch of rows.

pub mod auth;
mod check;
mod client;
mod drive;
mod settings;
mod sheet;

use std::sync::Arc;

use async_trait::async_trait;
pub use check::GoogleCheck;
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::journal::{Journal, Stream};
use docket_core::ports::{Destination, Http, Listener, Store};
use docket_jobs::{Handler, Registry, Resume};
pub use settings::{FolderId, GoogleSettings, InvalidTarget, SpreadsheetId};

use crate::auth::Tokens;
use crate::client::Client;
use crate::drive::{Drive, DriveItem};
use crate::sheet::{AuditTab, SheetLedger, SheetRows, SheetTab};

/// Everything that the worker needs of Google. As a [`Handler`] it resumes its own streams,
/// writes the Audit tab and prunes markers.
#[derive(Clone)]
pub struct Google {
    journal: Journal,
    drive: Option<Drive>,
    ledger: Option<SheetLedger>,
    audit: Option<AuditTab>,
}

impl Google {
    pub fn new(
        settings: &GoogleSettings,
        journal: Journal,
        store: Arc<dyn Store>,
        http: Arc<dyn Http>,
        tokens: Arc<dyn Tokens>,
    ) -> Self {
        let client = Client::new(http, tokens, settings.api_url.as_ref(), journal.clone());
        let sheet = settings.sheet.as_ref();
        Self {
            drive: (settings.drive_folder.clone())
                .map(|root| Drive::new(client.clone(), journal.clone(), store, root)),
            ledger: sheet.map(|id| SheetLedger::new(client.clone(), journal.clone(), id)),
            audit: sheet.filter(|_| settings.audit_tab).map(|id| {
                AuditTab::new(client.clone(), journal.clone(), id, settings.time_zone.clone())
            }),
            journal,
        }
    }

    /// Drive comes first, so that a row can link to its file.
    pub fn destinations(&self) -> Vec<Arc<dyn Destination>> {
        let drive = self.drive.clone().map(|drive| Arc::new(drive) as Arc<dyn Destination>);
        let ledger = self.ledger.clone().map(|ledger| Arc::new(ledger) as Arc<dyn Destination>);
        drive.into_iter().chain(ledger).collect()
    }

    pub fn listener(&self) -> Option<Arc<dyn Listener>> {
        self.audit.clone().map(|audit| Arc::new(audit) as Arc<dyn Listener>)
    }

    /// Writes the rows that wait for the Audit tab. Every sweep does so.
    pub async fn flush_audit(&self, deadline: Deadline) -> Result<(), Fault> {
        match &self.audit {
            Some(audit) => audit.writer.drain(deadline).await,
            None => Ok(()),
        }
    }

    fn writers(&self) -> impl Iterator<Item = &sheet::Writer> {
        let ledger = self.ledger.iter().map(|ledger| &ledger.writer);
        ledger.chain(self.audit.iter().map(|audit| &audit.writer))
    }
}

#[async_trait]
impl Handler for Google {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        registry.add::<SheetRows>();
        registry.add_resumed_by::<SheetTab>(self.clone());
        registry.add_resumed_by::<DriveItem>(self);
    }

    /// An outage at Google must not fail the sweep. The next one tries again.
    async fn sweep(&self, deadline: Deadline) -> Result<(), Fault> {
        log_unless_waiting(self.flush_audit(deadline).await);
        for writer in self.writers() {
            log_unless_waiting(writer.prune(deadline).await);
        }
        Ok(())
    }
}

// Neither message need come back: whatever is still owed has a due time in the journal.

#[async_trait]
impl Resume<SheetTab> for Google {
    async fn resume(
        &self,
        tab: &<SheetTab as Stream>::Id,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        log_unless_waiting(match self.writers().find(|writer| writer.id == *tab) {
            Some(writer) => writer.flush(None, deadline).await,
            None => sheet::abandon(&self.journal, tab, deadline).await,
        });
        Ok(())
    }
}

#[async_trait]
impl Resume<DriveItem> for Google {
    async fn resume(
        &self,
        item: &<DriveItem as Stream>::Id,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        log_unless_waiting(
            drive::recheck(&self.journal, self.drive.as_ref(), item, deadline).await,
        );
        Ok(())
    }
}

fn log_unless_waiting(result: Result<(), Fault>) {
    if let Some(fault) = result.err().filter(Fault::costs_an_attempt) {
        tracing::warn!(%fault, "upkeep at Google was put off");
    }
}
