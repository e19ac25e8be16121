//! Telling listeners and replies that a record has changed.

use docket_books::{Delivery, DeliveryEvent, Document, DocumentEvent};
use docket_core::Fault;
use docket_core::journal::{Lease, State};
use docket_core::ports::Announcement;
use docket_core::record::{Record, Status};

use crate::pipeline::Pipeline;

impl Pipeline {
    pub(super) async fn announce(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        let document = lease.facts();
        let change = document.record.changes;
        let checked = document.record.revisions.iter().take_while(|it| it.status.is_some());
        let revisions = checked.count() as u32;
        self.books().draw_consequences(lease.id(), &document.record).await?;
        for announcement in announcements(document) {
            for listener in &self.services.listeners {
                listener.announce(&announcement).await?;
            }
        }
        // A delivery owns its reply, so it is asked to make the edit. No reply predates change 1.
        for delivery in document.replies().iter().filter(|_| change > 1) {
            let outdate = |State { facts, .. }: &State<Delivery>| {
                let is_behind = facts.change_reported.max(facts.change_wanted) < change;
                is_behind.then_some(DeliveryEvent::Outdated { change })
            };
            self.books().append_and_wake(delivery, outdate).await?;
        }
        lease.record([DocumentEvent::Announced { change, revisions }]).await
    }
}

fn announcements(document: &Document) -> Vec<Announcement> {
    let Some(current) = document.view() else { return Vec::new() };
    let announce = |id: String, event, record: Record| Announcement {
        id: format!("{}/{id}", record.id),
        event,
        file_name: record.origin.file_name.clone(),
        reason: record.failure.as_deref().or(record.status.reason()).map(str::to_owned),
        record: Some(record),
    };

    let (mut announcements, mut was_filed) = (Vec::new(), false);
    for (number, revision) in (0..).zip(&document.record.revisions) {
        let Some(status) = &revision.status else { break };
        let change = match (was_filed, revision.is_booked()) {
            (false, true) => Some("document.filed"),
            (true, true) => Some("document.corrected"),
            (true, false) => Some("document.voided"),
            (false, false) => None,
        };
        let review = matches!(status, Status::Review { .. }).then_some("document.needs_review");
        was_filed = revision.is_booked();
        let is_news = number >= document.followers.revisions_announced;
        for event in change.into_iter().chain(review).filter(|_| is_news) {
            let record = Record {
                revision: number,
                status: status.clone(),
                bill: revision.bill.clone(),
                decided: revision.decided.clone(),
                failure: None,
                ..current.clone()
            };
            announcements.push(announce(format!("{number}/{event}"), event, record));
        }
    }
    if document.record.failure.is_some() || current.failure.is_some() {
        let id = format!("failed/{}", document.record.failed_at);
        announcements.push(announce(id, "document.failed", current));
    }
    announcements
}
