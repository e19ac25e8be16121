//! One upload, from its arrival to its reply.
//!
//! A delivery downloads the file, joins the document that those bytes are, waits for that
//! document's result, and answers in its own thread. Many deliveries can share one document.

mod disclosure;
mod download;
mod join;
mod reactions;
mod reply;
mod summary;

use async_trait::async_trait;
use docket_books::{Delivery, DeliveryEvent};
use docket_core::Fault;
use docket_core::ids::DeliveryKey;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, State, Stream};
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::summary::Outcome;
use docket_core::upload::{Route, Upload};
use docket_jobs::Resume;
use tracing::{Instrument, info_span};

pub(crate) use self::reactions::Reactions;
use crate::pipeline::Pipeline;

/// A file that kills its worker spends the delivery's attempts with the document's. The spare ones
/// let the delivery outlive the document, and report its failure.
const REPLY_ATTEMPTS_MAX: u32 = ATTEMPTS_MAX + 2;

#[async_trait]
impl Resume<Delivery> for Pipeline {
    async fn resume(&self, key: &DeliveryKey, deadline: Deadline) -> Result<(), Fault> {
        self.work_on_delivery(self.journal().acquire(key, deadline).await?).await
    }

    async fn adopt(&self, key: &DeliveryKey) -> Result<bool, Fault> {
        let upload = self.journal().load::<Delivery>(key).await?.facts.upload;
        Ok(upload.is_some_and(|it| {
            matches!(it.submitter.route, Route::Command | Route::Email) && it.message.is_none()
        }))
    }
}

impl Pipeline {
    /// Takes an upload to its end. Safe to call any number of times, from anywhere, at once.
    pub async fn deliver(&self, upload: &Upload, deadline: Deadline) -> Result<(), Fault> {
        if self.completed.contains(&upload.key) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Cache));
            return Ok(());
        }
        let acquisition = self
            .journal()
            .open_and_acquire(&upload.key, deadline, |state: &State<Delivery>| {
                state.facts.receive(upload)
            })
            .await?;
        if matches!(acquisition, Acquisition::Finished(_)) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Delivery));
        }
        self.work_on_delivery(acquisition).await?;
        self.completed.insert(&upload.key);
        Ok(())
    }

    async fn work_on_delivery(&self, acquisition: Acquisition<Delivery>) -> Result<(), Fault> {
        match acquisition {
            Acquisition::Finished(_) => Ok(()),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Won(mut lease) => {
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
        let is_downloading = delivery.payload.is_none() && delivery.failure.is_none();
        let attempts_max = if is_downloading { ATTEMPTS_MAX } else { REPLY_ATTEMPTS_MAX };
        let Some(reason) = lease.exhausted(attempts_max) else { return Ok(()) };
        tracing::error!(%reason, "delivery failed");
        self.services.metrics.record(Metric::Failed);

        let mut events = vec![DeliveryEvent::Failed { reason }];
        if !is_downloading {
            // It is the reply that fails, so the failure can show only in the journal and the alarm.
            events.push(DeliveryEvent::Confirmed {
                outcome: Some(Outcome::Failed),
                change: delivery.change_wanted,
            });
        }
        lease.record(events).await
    }
}
