//! Bringing every destination up to the current revision.

use docket_core::Fault;
use docket_core::document::{Document, DocumentEvent};
use docket_core::filing::Filing;
use docket_core::journal::Lease;
use docket_core::ports::Destination;

use crate::Pipeline;

impl Pipeline {
    pub(super) async fn save(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let document = lease.facts();
        let (revision, requests) = (document.current_revision(), document.rebuilds_requested);
        let is_rebuild = document.rebuilds_done < requests;
        let mut done = Vec::new();
        done.extend((document.settled <= revision).then_some(DocumentEvent::Settled { revision }));
        done.extend(is_rebuild.then_some(DocumentEvent::Rebuilt { requests }));

        for destination in &self.services.destinations {
            // Asked again for each destination, so that it sees the links of those before it.
            for filing in owed_to(destination.as_ref(), lease.facts(), is_rebuild) {
                self.apply(lease, destination.as_ref(), &filing).await?;
            }
        }
        lease.record(done).await
    }

    async fn apply(
        &self,
        lease: &mut Lease<Document>,
        destination: &dyn Destination,
        filing: &Filing,
    ) -> Result<(), Fault> {
        if !filing.former.is_empty() {
            lease.ensure_settled()?;
        }
        lease.ensure_time()?;
        let applied = destination.apply(filing, lease.deadline()).await;
        if lease.now() > lease.deadline().0 {
            // This worker overslept, and may have undone a successor's later revision.
            self.desk.rebuild(lease.id()).await?;
        }
        lease
            .record([DocumentEvent::Saved {
                revision: filing.revision,
                destination: destination.id(),
                link: applied?,
            }])
            .await
    }
}

/// The filings that the destination has not confirmed. A rebuild repeats the latest one too.
fn owed_to(destination: &dyn Destination, document: &Document, is_rebuild: bool) -> Vec<Filing> {
    let saved = document.saved.get(&destination.id()).map(|saved| saved.revision);
    let mut filings = document.filings();
    let latest = filings.last().map(|filing| filing.revision);
    filings.retain(|filing| {
        Some(filing.revision) > saved || is_rebuild && Some(filing.revision) == latest
    });
    filings
}
