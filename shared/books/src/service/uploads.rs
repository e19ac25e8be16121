//! Taking an upload in, and telling what became of it.

use docket_core::Fault;
use docket_core::ids::DeliveryKey;
use docket_core::journal::State;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::Upload;

use super::{Actor, Books};
use crate::delivery::{Delivery, Payload};
use crate::document::Document;
use crate::trail::same_file_as;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UploadOutcome {
    pub summary: Summary,
    /// For an email, an archive or a stack of bills, each file in it at any depth. It has no outcome of its own.
    pub parts: Vec<Summary>,
}

impl UploadOutcome {
    /// One summary for each document that the upload brought.
    pub fn documents(&self) -> &[Summary] {
        if self.parts.is_empty() { std::slice::from_ref(&self.summary) } else { &self.parts }
    }

    pub fn is_finished(&self) -> bool {
        self.documents().iter().all(|summary| summary.outcome.is_some())
    }
}

impl Books {
    /// Journals an upload and queues its work. False if it was already known. Anyone may send one.
    pub async fn admit(&self, upload: &Upload) -> Result<bool, Fault> {
        let receive = |state: &State<Delivery>| (state.facts.receive(upload), !state.exists());
        let (state, is_new) = self.journal().open(&upload.key, receive).await?;
        // A known one that nobody has tried may be ours, from a call that died before it could queue.
        if state.version == 1 {
            self.wake(&upload.key, &state).await?;
        }
        Ok(is_new)
    }

    /// `None` also for an upload that this person may not see.
    pub async fn outcome(
        &self,
        actor: &Actor,
        key: &DeliveryKey,
    ) -> Result<Option<UploadOutcome>, Fault> {
        let Some((summary, mut keys)) = self.look_at(actor, key).await? else { return Ok(None) };
        let mut parts = Vec::new();
        keys.reverse();
        while let Some(key) = keys.pop() {
            let unadmitted =
                || (Summary { delivery: Some(key.clone()), ..Summary::default() }, Vec::new());
            match self.look_at(actor, &key).await?.unwrap_or_else(unadmitted) {
                (summary, inner) if inner.is_empty() => parts.push(summary),
                (_, inner) => keys.extend(inner.into_iter().rev()),
            }
        }
        Ok(Some(UploadOutcome { summary, parts }))
    }

    /// How one delivery stands now. While it is unfinished, `reason` holds the latest fault.
    pub async fn summary(
        &self,
        actor: &Actor,
        key: &DeliveryKey,
    ) -> Result<Option<Summary>, Fault> {
        Ok(self.look_at(actor, key).await?.map(|(summary, _)| summary))
    }

    /// Also gives the deliveries that it was unpacked into.
    async fn look_at(
        &self,
        actor: &Actor,
        key: &DeliveryKey,
    ) -> Result<Option<(Summary, Vec<DeliveryKey>)>, Fault> {
        let State { facts: delivery, work, .. } = self.journal().load::<Delivery>(key).await?;
        let upload = delivery.upload.as_ref().filter(|it| actor.sees_what_is_from(&it.submitter));
        let Some(upload) = upload else { return Ok(None) };
        let record = match delivery.record() {
            Some(id) => {
                self.in_context(&[self.journal().load::<Document>(&id).await?.facts]).await?.pop()
            }
            None => None,
        };
        let record = record.map(|record| actor.censor(record));
        // Until the delivery ends, a destination may still lack the bill.
        let has_ended = delivery.is_confirmed || delivery.failure.is_some();
        let outcome = delivery
            .outcome_given(record.as_ref())
            .filter(|_| has_ended || upload.message.is_some());
        let summary = record.as_ref().map(Summary::of_record).unwrap_or_default();
        let reason = match (outcome, &delivery.payload, &record) {
            _ if delivery.failure.is_some() => delivery.failure.clone(),
            (_, Some(Payload::Refused { reason }), _) => Some(reason.clone()),
            (None, _, _) => work.fault.map(|fault| fault.message),
            (Some(Outcome::Duplicate), _, Some(record)) if record.origin.delivery != *key => {
                Some(match actor.sees_what_is_from(&record.origin.submitter) {
                    true => same_file_as(record),
                    false => format!("The same file as {}.", record.id),
                })
            }
            _ => summary.reason.clone(),
        };
        let (file, delivery_key) = (upload.name.clone(), Some(key.clone()));
        let summary = Summary { file, outcome, reason, delivery: delivery_key, ..summary };
        Ok(Some((summary, delivery.parts(record.as_ref()))))
    }
}
