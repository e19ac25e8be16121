//! One upload, from its arrival to its reply.

mod download;
mod reply;

use docket_core::Fault;
use docket_core::FaultKind;
use docket_core::delivery::{Arrival, Delivery, DeliveryEvent};
use docket_core::document::{Document, DocumentEvent, Origin};
use docket_core::ids::DeliveryKey;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Claim, Lease, State, Stream};
use docket_core::media::Original;
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::summary::Outcome;
use docket_core::upload::Upload;
pub use download::stow;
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

    pub async fn resume_delivery(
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

    /// Joins the document that the bytes are, and works on it until there is a result to report.
    async fn see_document_through(
        &self,
        lease: &mut Lease<Delivery>,
    ) -> Result<Option<Document>, Fault> {
        let delivery = lease.facts();
        let (Some(Arrival::Stored(original)), Some(origin)) =
            (&delivery.arrival, as_origin(delivery))
        else {
            return Ok(None);
        };
        let (record, has_joined) = (original.record(), delivery.duplicate_of.is_some());
        let opening = |state: &State<Document>| {
            if has_joined { Vec::new() } else { join(state, original, &origin) }
        };
        let claim = self.journal().open_and_claim(&record, lease.deadline(), opening).await?;

        let seen = claim.facts();
        if seen.original.is_some_and(|first| first.hash != original.hash) {
            let reason = format!(
                "A different file already has the record id {record}. Save this one again."
            );
            self.work_on_document(claim).await.ok();
            return lease.record([DeliveryEvent::Refused { reason }]).await.map(|()| None);
        }
        let first = seen.origin.as_ref().map(|first| first.delivery.clone());
        let result = match claim {
            Claim::Later { state, .. } if state.facts.is_reportable() => Ok(state.facts),
            claim => self.work_on_document(claim).await,
        };
        if let Some(of) = first.filter(|first| !has_joined && first != lease.id()) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Content));
            lease.record([DeliveryEvent::Duplicate { record, of }]).await?;
        }
        // The document counts its own attempts; the delivery only waits for it.
        result.map(Some).map_err(|fault| Fault { kind: FaultKind::Busy, ..fault })
    }
}

pub(crate) fn receive(state: &State<Delivery>, upload: &Upload) -> Vec<DeliveryEvent> {
    match state.facts.upload {
        None => vec![DeliveryEvent::Received { upload: Box::new(upload.clone()) }],
        Some(_) => Vec::new(),
    }
}

/// The first delivery of these bytes opens the document. A later one is noted, and gives a
/// document that is in trouble a fresh start.
fn join(state: &State<Document>, original: &Original, origin: &Origin) -> Vec<DocumentEvent> {
    let Some(first) = state.facts.original else {
        return vec![DocumentEvent::Received {
            original: *original,
            origin: Box::new(origin.clone()),
        }];
    };
    if first.hash != original.hash || state.facts.has_seen(&origin.delivery) {
        return Vec::new();
    }
    let mut events = vec![DocumentEvent::Duplicate {
        delivery: origin.delivery.clone(),
        file_name: origin.file_name.clone(),
        submitter: origin.submitter.clone(),
        watches: origin.message.is_some(),
    }];
    let is_backing_off = state.work.fault.as_ref().is_some_and(|fault| !fault.kind.is_waiting());
    if is_backing_off || state.facts.failure.is_some() {
        events.push(DocumentEvent::Retried { by: origin.submitter.clone() });
    }
    events
}

fn as_origin(delivery: &Delivery) -> Option<Origin> {
    let upload = delivery.upload.clone()?;
    Some(Origin {
        delivery: upload.key,
        at: delivery.received_at?,
        file_name: upload.name,
        submitter: upload.submitter,
        memo: upload.memo,
        message: upload.message,
        permalink: delivery.permalink.clone(),
    })
}
