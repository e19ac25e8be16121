//! Bringing one destination up to date. Its trouble is its own, and stops no other step.

use docket_books::originals::load_original;
use docket_books::{Document, DocumentEvent};
use docket_core::ids::DestinationId;
use docket_core::journal::{ATTEMPTS_MAX, Lease, WAIT_MAX, backoff};
use docket_core::{Fault, FaultKind};
use jiff::SignedDuration;

use crate::pipeline::Pipeline;

const WAIT_MIN: SignedDuration = SignedDuration::from_millis(200);

impl Pipeline {
    /// Gives the record the books' list of destinations. False if it had that list already.
    pub(super) async fn enrol(&self, lease: &mut Lease<Document>) -> Result<bool, Fault> {
        let destinations =
            self.books().destinations(&self.at_hand, &self.services.turned_off).await?;
        let followers = &lease.facts().followers;
        if followers.is_enrolled() && followers.destinations.keys().eq(&destinations) {
            return Ok(false);
        }
        lease.record([DocumentEvent::Enrolled { destinations }]).await.map(|()| true)
    }

    pub(super) async fn save(
        &self,
        lease: &mut Lease<Document>,
        id: &DestinationId,
    ) -> Result<(), Fault> {
        let Document { record, followers } = lease.facts();
        let place = self.at_hand.iter().position(|at_hand| at_hand == id);
        let Some((place, filing)) = place.zip(lease.facts().filing()) else {
            return Err(Fault::misconfigured(
                "It has nothing to file. Run `docket verify --repair`.",
            ));
        };
        let (change, cursor) = (Some(record.changes), followers.destinations[id].clone());
        if !filing.former.is_empty() {
            lease.before_overwriting(cursor.uncertain_at).await?;
        }
        lease.ensure_time()?;
        let was_overtaken = self.at_hand[place + 1..].iter().any(|it| followers.is_current(it));
        let applied = self.services.destinations[place].apply(&filing, lease.deadline()).await;
        if lease.now() > lease.deadline().0 {
            // This worker overslept, and may have undone a successor's later revision.
            self.books().rebuild(lease.id()).await?;
        }

        if applied.as_ref().is_err_and(|fault| fault.kind == FaultKind::Misconfigured) {
            // The cause may be a damaged original, which the filed copy mends for the next attempt.
            load_original(self.services.store.as_ref(), &filing.original, &filing.paths())
                .await
                .ok();
        }
        let destination = id.clone();
        match applied {
            Ok(link) => {
                // A ledger that went ahead without this link is owed it now.
                let rebuild = was_overtaken && link.is_some() && link != cursor.link;
                let saved =
                    DocumentEvent::Saved { revision: filing.revision, destination, link, change };
                let rebuild = rebuild.then_some(DocumentEvent::RebuildRequested);
                lease.record(Vec::from_iter([saved].into_iter().chain(rebuild))).await
            }
            Err(fault) if fault.costs_an_attempt() && cursor.attempts + 1 >= ATTEMPTS_MAX => {
                let reason = fault.message;
                self.fail(lease, DocumentEvent::SaveFailed { destination, reason }).await
            }
            Err(fault) => {
                let mut wait = fault.retry_after.unwrap_or_default();
                if fault.costs_an_attempt() {
                    tracing::warn!(%fault, destination = id.kind(), "a destination is behind");
                    wait = wait.max(backoff(cursor.attempts + 1));
                }
                let retry_at = lease.now() + wait.clamp(WAIT_MIN, WAIT_MAX);
                lease
                    .record([DocumentEvent::SaveInterrupted { destination, fault, retry_at }])
                    .await
            }
        }
    }
}
