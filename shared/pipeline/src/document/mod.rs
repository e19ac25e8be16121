//! One document, from its bytes to the books.
//!
//! A document is read once, validated, saved to every destination and confirmed. Only a bill with
//! no doubt is filed. Any other waits for a person, whose decision starts again at validation.

mod analyse;
mod confirm;
mod save;
mod validate;

pub use analyse::assess;
use docket_core::Fault;
use docket_core::document::{Document, DocumentEvent};
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Claim, Lease, Stream};
use docket_core::ports::Metric;
use tracing::{Instrument, info_span};

use crate::Pipeline;

impl Pipeline {
    pub(crate) async fn resume_document(
        &self,
        record: &RecordId,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.work_on_document(self.journal().claim(record, deadline).await?).await.map(drop)
    }

    pub(crate) async fn work_on_document(&self, claim: Claim<Document>) -> Result<Document, Fault> {
        match claim {
            Claim::Finished(state) => Ok(state.facts),
            Claim::Later { wait, .. } => Err(wait),
            Claim::Won(mut lease) => {
                let span = info_span!("document", record.id = %lease.id());
                let result = self.advance(&mut lease).instrument(span).await;
                lease.finish(result).await.map(|state| state.facts)
            }
        }
    }

    /// Takes the next step until none is left. Each step journals its result, and a decision made
    /// meanwhile simply adds steps. A failure is a result too, and is confirmed like any other.
    async fn advance(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        while lease.facts().owes_work() {
            let document = lease.facts();
            if document.is_reportable() {
                self.confirm_document(lease).await?;
            } else if let Some(reason) = lease.exhausted(ATTEMPTS_MAX) {
                tracing::error!(%reason, "document failed");
                self.services.metrics.record(Metric::Failed);
                lease.record([DocumentEvent::Failed { reason }]).await?;
            } else if document.reading.is_none() {
                self.analyse(lease).await?;
            } else if document.standing().is_none() {
                self.validate(lease).await?;
            } else {
                self.save(lease).await?;
            }
        }
        Ok(())
    }
}
