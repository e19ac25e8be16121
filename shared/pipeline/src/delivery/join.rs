//! Where a delivery meets the document that its bytes are. This is the content defence.

use docket_core::delivery::{Arrival, Delivery, DeliveryEvent};
use docket_core::document::{Document, DocumentEvent, Origin};
use docket_core::journal::{Claim, Lease, State};
use docket_core::media::Original;
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::{Fault, FaultKind};

use crate::Pipeline;

impl Pipeline {
    /// Joins the document, and works on it until there is a result to report. `None` if the
    /// delivery has no document: it was refused, was unpacked, or never arrived.
    pub(super) async fn see_document_through(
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
