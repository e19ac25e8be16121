//! One upload, from its arrival to its reply.
//!
//! A delivery downloads the file, joins the document that those bytes are, waits for that
//! document's result, and answers in its own thread. Many deliveries can share one document.

mod download;
mod join;
mod reply;

use docket_core::Fault;
use docket_core::delivery::{Delivery, DeliveryEvent};
use docket_core::ids::DeliveryKey;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Claim, Lease, State, Stream};
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::summary::Outcome;
use docket_core::upload::Upload;
pub(crate) use reply::outcome_of;
use tracing::{Instrument, info_span};

use crate::Pipeline;

/// A file that kills its worker spends the delivery's attempts with the document's. The spare ones
/// let the delivery outlive the document, and report its failure.
const REPLY_ATTEMPTS_MAX: u32 = ATTEMPTS_MAX + 2;

impl Pipeline {
    /// Takes an upload to its end. Safe to call any number of times, from anywhere, at once.
    pub async fn deliver(&self, upload: &Upload, deadline: Deadline) -> Result<(), Fault> {
        if self.completed.contains(&upload.key) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Cache));
            return Ok(());
        }
        let claim = self
            .journal()
            .open_and_claim(&upload.key, deadline, |state| receive(state, upload))
            .await?;
        if matches!(claim, Claim::Finished(_)) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Delivery));
        }
        self.work_on_delivery(claim).await?;
        self.completed.insert(&upload.key);
        Ok(())
    }

    pub(crate) async fn resume_delivery(
        &self,
        key: &DeliveryKey,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        self.work_on_delivery(self.journal().claim(key, deadline).await?).await
    }

    async fn work_on_delivery(&self, claim: Claim<Delivery>) -> Result<(), Fault> {
        match claim {
            Claim::Finished(_) => Ok(()),
            Claim::Later { wait, .. } => Err(wait),
            Claim::Won(mut lease) => {
                let span = info_span!("delivery", delivery.id = %lease.id());
                let result = self.answer(&mut lease).instrument(span).await;
                lease.finish(result).await.map(drop)
            }
        }
    }

    /// Each step skips what the journal shows to be done, so a retry resumes where the last try
    /// stopped. It loops because a decision can outdate the reply while it is being written.
    async fn answer(&self, lease: &mut Lease<Delivery>) -> Result<(), Fault> {
        self.fail_if_exhausted(lease).await?;
        while lease.facts().owes_work() {
            self.download(lease).await?;
            let document = self.see_document_through(lease).await?;
            self.reply(lease, document.as_ref()).await?;
            self.confirm_delivery(lease, document.as_ref()).await?;
        }
        Ok(())
    }

    async fn fail_if_exhausted(&self, lease: &mut Lease<Delivery>) -> Result<(), Fault> {
        let delivery = lease.facts();
        let is_downloading = delivery.arrival.is_none() && delivery.failure.is_none();
        let attempts_max = if is_downloading { ATTEMPTS_MAX } else { REPLY_ATTEMPTS_MAX };
        let Some(reason) = lease.exhausted(attempts_max) else { return Ok(()) };
        tracing::error!(%reason, "delivery failed");
        self.services.metrics.record(Metric::Failed);

        let mut events = vec![DeliveryEvent::Failed { reason }];
        if !is_downloading {
            // It is the reply that fails, so the failure can show only in the journal and the alarm.
            events.push(DeliveryEvent::Confirmed {
                outcome: Some(Outcome::Failed),
                edition: delivery.edition_wanted,
            });
        }
        lease.record(events).await
    }
}

/// Opens the stream of an upload that is new. A repeat adds nothing.
pub(crate) fn receive(state: &State<Delivery>, upload: &Upload) -> Vec<DeliveryEvent> {
    match state.facts.upload {
        None => vec![DeliveryEvent::Received { upload: Box::new(upload.clone()) }],
        Some(_) => Vec::new(),
    }
}
