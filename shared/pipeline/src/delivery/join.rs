//! Where a delivery meets the document that its bytes are. This is the content defence.

use docket_books::{Delivery, DeliveryEvent, Payload};
use docket_books::{Document, DocumentEvent};
use docket_core::Fault;
use docket_core::journal::{Lease, State};
use docket_core::media::Original;
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::record::Origin;

use crate::pipeline::Pipeline;

impl Pipeline {
    /// Joins the document, and works on it until there is a result to report. `None` if the
    /// delivery has no document: it was refused, was unpacked, or never arrived.
    pub(super) async fn see_document_through(
        &self,
        lease: &mut Lease<Delivery>,
    ) -> Result<Option<Document>, Fault> {
        let delivery = lease.facts();
        let (Some(Payload::Stored(original)), Some(origin)) =
            (&delivery.payload, as_origin(delivery))
        else {
            return Ok(None);
        };
        let (id, has_joined) = (original.record(), delivery.duplicate_of.is_some());
        // The first answer waits for the file and the ledgers that it names. An edit does not.
        let is_edit = delivery.is_confirmed || delivery.reply.posted.is_some();
        let awaited = if is_edit { &[][..] } else { &self.at_hand };
        if is_edit
            && let seen = self.journal().load::<Document>(&id).await?.facts
            && seen.is_reportable(awaited)
        {
            return Ok(Some(seen));
        }
        let opening = |state: &State<Document>| {
            if has_joined { Vec::new() } else { join(state, original, &origin) }
        };
        let acquisition = self.journal().open_and_acquire(&id, lease.deadline(), opening).await?;
        let hash = original.hash;
        let (state, result) = self.work_on_document(acquisition).await;

        let Document { record, .. } = &state.facts;
        if record.original.is_some_and(|first| first.hash != hash) {
            let reason =
                format!("A different file already has the record id {id}. Save this one again.");
            return lease.record([DeliveryEvent::Refused { reason }]).await.map(|()| None);
        }
        let first = record.origin.as_ref().map(|first| first.delivery.clone());
        if let Some(of) = first.filter(|first| !has_joined && first != lease.id()) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Content));
            lease.record([DeliveryEvent::Duplicate { record: id.clone(), of }]).await?;
        }
        match result {
            // The document counts its own attempts; the delivery only waits for it.
            Err(fault) if !state.facts.is_reportable(awaited) => Err(fault.relayed()),
            // Nothing waits for the rest any more, so it needs a message of its own.
            _ => self.books().wake(&id, &state).await.map(|()| Some(state.facts)),
        }
    }
}

/// The first delivery of these bytes opens the document. A later one is noted, and gives a
/// document that is in trouble a fresh start.
fn join(state: &State<Document>, original: &Original, origin: &Origin) -> Vec<DocumentEvent> {
    let Some(first) = state.facts.record.original else {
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
    if Document::is_in_trouble(state) {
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
        tie: upload.tie,
    })
}
