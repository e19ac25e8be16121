//! Spreading the news of a document's result, and completing it.

use docket_core::Fault;
use docket_core::delivery::{Delivery, DeliveryEvent};
use docket_core::document::{Document, DocumentEvent, Record, Standing};
use docket_core::ids::DeliveryKey;
use docket_core::journal::{Lease, State};
use docket_core::ports::Announcement;

use crate::Pipeline;

impl Pipeline {
    pub(super) async fn confirm_document(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let document = lease.facts();
        let (edition, revisions) = (document.edition, document.settled);
        for announcement in announcements(document) {
            for listener in &self.services.listeners {
                listener.announce(&announcement).await?;
            }
        }
        // No reply can predate the first edition.
        if edition > 1 {
            for watcher in document.watchers() {
                self.outdate_reply(&watcher, edition).await?;
            }
        }
        lease.record([DocumentEvent::Confirmed { edition, revisions }]).await
    }

    /// The delivery owns its reply, so it is asked to make the edit, under its own lease.
    async fn outdate_reply(&self, delivery: &DeliveryKey, edition: u32) -> Result<(), Fault> {
        let outdate = |state: &State<Delivery>| {
            let is_behind = state.facts.edition_reported.max(state.facts.edition_wanted) < edition;
            is_behind.then_some(DeliveryEvent::Outdated { edition })
        };
        let (state, _) = self.journal().append_if(delivery, outdate).await?;
        self.desk.resume_if_owed(delivery, &state).await
    }
}

fn announcements(document: &Document) -> Vec<Announcement> {
    let Some(current) = document.record() else { return Vec::new() };
    let announce = |id: String, event, record: Record| Announcement {
        id: format!("{}/{id}", record.id),
        event,
        file_name: record.origin.file_name.clone(),
        reason: record.status.reason().map(str::to_owned),
        record: Some(record),
    };

    let mut announcements = Vec::new();
    let mut was_filed = false;
    for (number, revision) in (0..document.settled).zip(&document.revisions) {
        let Some(standing) = &revision.standing else { break };
        let is_filed = *standing == Standing::Filed;
        let change = match (was_filed, is_filed) {
            (false, true) => Some("document.filed"),
            (true, true) => Some("document.corrected"),
            (true, false) => Some("document.voided"),
            (false, false) => None,
        };
        let review = matches!(standing, Standing::Review { .. }).then_some("document.needs_review");
        was_filed = is_filed;
        for event in change.into_iter().chain(review).filter(|_| number >= document.announced) {
            let record = Record {
                revision: number,
                status: standing.clone().into(),
                bill: revision.bill.clone(),
                decided: revision.decided.clone(),
                ..current.clone()
            };
            announcements.push(announce(format!("{number}/{event}"), event, record));
        }
    }
    if document.failure.is_some() {
        announcements.push(announce(
            format!("failed/{}", document.edition),
            "document.failed",
            current,
        ));
    }
    announcements
}
