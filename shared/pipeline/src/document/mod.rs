//! One document, from its bytes to the books.
//!
//! It is read once and checked. Only a bill with no doubt is filed; any other waits for a person,
//! whose decision is checked in turn. Then each follower catches up with the record.

mod announce;
mod read;
mod rework;
mod save;

use async_trait::async_trait;
use docket_books::{Document, DocumentEvent, DocumentStep};
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, State, Stream, time_left};
use docket_core::ports::{DuplicateLayer, Metric};
use docket_core::upload::Route;
use docket_jobs::Resume;
use jiff::SignedDuration;
use tracing::{Instrument, info_span};

use crate::pipeline::Pipeline;

/// How soon a sweep comes back to work that was left for a process with other settings.
const LEFT_FOR: SignedDuration = SignedDuration::from_hours(1);

#[async_trait]
impl Resume<Document> for Pipeline {
    async fn resume(&self, id: &RecordId, deadline: Deadline) -> Result<(), Fault> {
        let seen = self.journal().load::<Document>(id).await?;
        if let Some(result) = self.without_a_lease(&seen) {
            return result;
        }
        let acquisition = self.journal().acquire_from(id, seen, deadline).await?;
        self.work_on_document(acquisition).await.1
    }

    /// A server's unread uploads are left to it, since it may have a model that a command lacks.
    async fn adopt(&self, id: &RecordId) -> Result<bool, Fault> {
        let Document { record, followers } = self.journal().load(id).await?.facts;
        let is_commands =
            record.origin.as_ref().is_some_and(|it| it.submitter.route == Route::Command);
        let is_for_others = followers.is_enrolled()
            && followers.owed().next().is_some()
            && !self.at_hand.iter().any(|id| followers.is_owed(id));
        if is_for_others || record.reading.is_none() && !is_commands {
            return Ok(false);
        }
        let books = self.books();
        books.retry(&books.docket_itself(), &Subject::Record(id.clone())).await?;
        Ok(true)
    }
}

impl Pipeline {
    /// The result, where it is plain that a lease would be taken only to be given back.
    pub(crate) fn without_a_lease(&self, seen: &State<Document>) -> Option<Result<(), Fault>> {
        let now = self.journal().now();
        let is_scheduled = seen.work.lease.is_none()
            && seen.work.due.and_then(|due| time_left(now, due)).is_some();
        match seen.facts.next_step(now, &self.at_hand) {
            None => Some(Ok(())),
            Some(DocumentStep::Leave(_)) if is_scheduled && self.services.turned_off.is_empty() => {
                Some(Ok(()))
            }
            Some(DocumentStep::Wait(fault)) if is_scheduled => Some(Err(fault)),
            Some(_) => None,
        }
    }

    /// Returns the document as it then stands, and why work on it is still owed, if it is.
    pub(crate) async fn work_on_document(
        &self,
        acquisition: Acquisition<Document>,
    ) -> (State<Document>, Result<(), Fault>) {
        let mut lease = match acquisition {
            Acquisition::Finished(state) => return (state, Ok(())),
            Acquisition::Later { state, wait } => return (state, Err(wait)),
            Acquisition::Won(lease) => lease,
        };
        let span = info_span!("document", record.id = %lease.id());
        let result = self.advance(&mut lease).instrument(span).await;
        let state = lease.state().clone();
        let result = match result {
            Ok(Some(left)) => lease.finish(Err(left)).await.map(drop).or(Ok(())),
            result => lease.finish(result.map(drop)).await.map(drop),
        };
        (state, result)
    }

    /// Takes the next step until none is left. Each step journals its result, and a decision made
    /// meanwhile simply adds steps. Returns why the rest is left to another process, if it is.
    async fn advance(&self, lease: &mut Lease<Document>) -> Result<Option<Fault>, Fault> {
        while let Some(step) = lease.facts().next_step(lease.now(), &self.at_hand) {
            match (step, lease.exhausted(ATTEMPTS_MAX)) {
                (DocumentStep::Read | DocumentStep::Rework | DocumentStep::Check, Some(reason)) => {
                    self.fail(lease, DocumentEvent::Failed { reason }).await?;
                }
                // These attempts ended with their worker, so the destination could not count them.
                (DocumentStep::Save(destination), Some(reason)) => {
                    self.fail(lease, DocumentEvent::SaveFailed { destination, reason }).await?;
                }
                (DocumentStep::Read, _) => self.read(lease).await?,
                (DocumentStep::Rework, _) => self.rework(lease).await?,
                (DocumentStep::Check, _) => self.check(lease).await?,
                (DocumentStep::Enrol, _) => _ = self.enrol(lease).await?,
                (DocumentStep::Save(destination), _) => self.save(lease, &destination).await?,
                (DocumentStep::Announce, _) => self.announce(lease).await?,
                (DocumentStep::Wait(fault), _) => return Err(fault),
                (DocumentStep::Leave(destination), _) => {
                    // The books may have dropped that destination since.
                    if !self.enrol(lease).await? {
                        let name = destination.name();
                        let why =
                            format!("It waits for a process that has the settings for {name}.");
                        return Ok(Some(Fault::busy(why, LEFT_FOR)));
                    }
                }
            }
        }
        debug_assert!(!lease.facts().owes_work());
        Ok(None)
    }

    async fn check(&self, lease: &mut Lease<Document>) -> Result<(), Fault> {
        self.books().check_if_due(lease).await?;
        if lease.facts().record.status().is_some_and(|status| status.matches().next().is_some()) {
            self.services.metrics.record(Metric::Duplicate(DuplicateLayer::Bill));
        }
        Ok(())
    }

    async fn fail(&self, lease: &mut Lease<Document>, failure: DocumentEvent) -> Result<(), Fault> {
        if let DocumentEvent::Failed { reason } | DocumentEvent::SaveFailed { reason, .. } =
            &failure
        {
            tracing::error!(%reason, "document failed");
        }
        self.services.metrics.record(Metric::Failed);
        lease.record([failure]).await
    }
}
