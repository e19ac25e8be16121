//! The way in for requests. Each is journalled here and its work queued, so the desk needs no
//! reader and no destination.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::decision::{Action, Answer, DecisionRequest, Subject};
use docket_core::delivery::{Arrival, Delivery, DeliveryEvent};
use docket_core::document::{Decided, Document, DocumentEvent, Record, Standing};
use docket_core::ids::{DeliveryKey, RecordId};
use docket_core::job::Job;
use docket_core::journal::{Journal, Query, State, Stream, StreamKey};
use docket_core::ports::Queue;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{Person, Upload};

use crate::decisions::judge;
use crate::delivery::{outcome_of, receive};
use crate::{Policy, Trail, VendorRule, trail, vendors};

#[derive(Clone)]
pub struct Desk {
    journal: Journal,
    queue: Arc<dyn Queue>,
    policy: Policy,
}

impl Desk {
    pub fn new(journal: Journal, queue: Arc<dyn Queue>, policy: Policy) -> Self {
        Self { journal, queue, policy }
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Journals an upload and queues its work. False if it was already known.
    pub async fn admit(&self, upload: &Upload) -> Result<bool, Fault> {
        let (state, is_new) = self
            .journal
            .open(&upload.key, |state| (receive(state, upload), !state.exists()))
            .await?;
        // A known one that nobody has tried may be ours, from a call that died before it could queue.
        if state.version == 1 {
            self.resume_if_owed(&upload.key, &state).await?;
        }
        Ok(is_new)
    }

    /// A repeat of the request gets the first answer. Refusals are journalled too.
    pub async fn decide(&self, request: &DecisionRequest) -> Result<Answer, Fault> {
        let decide = |state: &State<Document>| {
            if !state.exists() {
                return (
                    Vec::new(),
                    Answer::Refused { reason: format!("There is no record {}.", request.record) },
                );
            }
            if let Some(first) = state.facts.answer_to(&request.id) {
                return (Vec::new(), first);
            }
            let verdict = judge(&state.facts, request, &self.policy.approval_limits);
            let DecisionRequest { id: request, by, action, .. } = request.clone();
            match verdict {
                Ok(bill) => (
                    vec![DocumentEvent::Decided { request, by, action, bill: Box::new(bill) }],
                    Answer::Accepted { revision: state.facts.current_revision() + 1 },
                ),
                Err(reason) => (
                    vec![DocumentEvent::DecisionRefused {
                        request,
                        by,
                        action,
                        reason: reason.clone(),
                    }],
                    Answer::Refused { reason },
                ),
            }
        };
        let (state, answer) = self.journal.update(&request.record, decide).await?;
        self.resume_if_owed(&request.record, &state).await?;
        Ok(answer)
    }

    /// The other half of "replace the earlier one". A record that is changing just now is left
    /// alone; if it still matches, the newer one returns to review.
    pub(crate) async fn withdraw_replaced(
        &self,
        earlier: &RecordId,
        decided: &Decided,
    ) -> Result<(), Fault> {
        let decide = |State { facts, .. }: &State<Document>| {
            let action = match facts.standing() {
                _ if facts.answer_to(&decided.request).is_some() => None,
                Some(Standing::Filed) => Some(Action::Void),
                Some(Standing::Review { .. }) => Some(Action::Reject),
                _ => None,
            };
            action.zip(facts.revisions.last()).map(|(action, current)| DocumentEvent::Decided {
                request: decided.request.clone(),
                by: decided.by.clone(),
                action,
                bill: Box::new(current.bill.clone()),
            })
        };
        let (state, _) = self.journal.append_if(earlier, decide).await?;
        self.resume_if_owed(earlier, &state).await
    }

    /// Resumes at the step that failed, cuts a wait short, or reads again a file in which nothing
    /// could be read. False if nothing is wrong with it.
    pub async fn retry(&self, subject: &Subject, by: &Person) -> Result<bool, Fault> {
        match subject {
            Subject::Record(record) => {
                let is_unread =
                    |State { facts, .. }: &State<Document>| facts.is_unread() && !facts.owes_work();
                if self
                    .append_if(record, DocumentEvent::Reread { by: by.clone() }, is_unread)
                    .await?
                {
                    return Ok(true);
                }
                let in_trouble = |state: &State<Document>| {
                    state.facts.failure.is_some() || state.work.fault.is_some()
                };
                self.append_if(record, DocumentEvent::Retried { by: by.clone() }, in_trouble).await
            }
            Subject::Delivery(key) => {
                let in_trouble = |State { facts, work, .. }: &State<Delivery>| match facts.failure {
                    Some(_) => facts.is_confirmed,
                    None => work.fault.is_some() && work.lease.is_none(),
                };
                self.append_if(key, DeliveryEvent::Retried { by: by.clone() }, in_trouble).await
            }
        }
    }

    /// Everything that has run out of attempts, oldest first.
    pub async fn failures(&self) -> Result<Vec<Subject>, Fault> {
        let documents = self.journal.list_all::<Document>(Document::open()).await?;
        let deliveries = self.journal.list_all::<Delivery>(Delivery::failed()).await?;
        let records = documents.into_iter().filter(|(_, state)| state.facts.failure.is_some());
        let deliveries = deliveries.into_iter().filter(|(_, state)| state.facts.failure.is_some());
        Ok(records
            .map(|(id, _)| Subject::Record(id))
            .chain(deliveries.map(|(key, _)| Subject::Delivery(key)))
            .collect())
    }

    /// The records that wait for review because nothing in them could be read, oldest first.
    pub async fn unread(&self) -> Result<Vec<Subject>, Fault> {
        let open = self.journal.list_all::<Document>(Document::open()).await?;
        let unread = open.into_iter().filter(|(_, state)| state.facts.is_unread());
        Ok(unread.map(|(id, _)| Subject::Record(id)).collect())
    }

    /// Has every destination brought up to date with this record. False if it was never filed.
    pub async fn rebuild(&self, record: &RecordId) -> Result<bool, Fault> {
        let was_filed = |state: &State<Document>| !state.facts.filings().is_empty();
        self.append_if(record, DocumentEvent::RebuildRequested, was_filed).await
    }

    pub async fn record(&self, record: &RecordId) -> Result<Option<Record>, Fault> {
        Ok(self.journal.load::<Document>(record).await?.facts.record())
    }

    /// How a delivery stands now. While it is unfinished, `reason` holds the latest fault.
    pub async fn summary(&self, key: &DeliveryKey) -> Result<Option<Summary>, Fault> {
        let State { facts: delivery, work, .. } = self.journal.load::<Delivery>(key).await?;
        let Some(upload) = &delivery.upload else { return Ok(None) };
        let record = match delivery.record() {
            Some(record) => self.record(&record).await?,
            None => None,
        };
        let outcome = outcome_of(&delivery, record.as_ref());
        let summary = record.as_ref().map(Summary::of_record).unwrap_or_default();
        let reason = match (outcome, &delivery.arrival, &record) {
            _ if delivery.failure.is_some() => delivery.failure.clone(),
            (_, Some(Arrival::Refused { reason }), _) => Some(reason.clone()),
            (None, _, _) => work.fault.map(|fault| fault.message),
            (Some(Outcome::Duplicate), _, Some(record)) if record.origin.delivery != *key => {
                Some(trail::same_file_as(record))
            }
            _ => summary.reason.clone(),
        };
        Ok(Some(Summary {
            file: upload.name.clone(),
            outcome,
            reason,
            delivery: Some(key.clone()),
            ..summary
        }))
    }

    /// The audit trail of a document and of every delivery of it, in plain words.
    pub async fn explain(&self, subject: &Subject) -> Result<Option<Trail>, Fault> {
        trail::explain(&self.journal, subject).await
    }

    pub async fn rules(&self) -> Result<Vec<VendorRule>, Fault> {
        vendors::rules(&self.journal).await
    }

    /// False if there is no rule for that vendor.
    pub async fn forget_rule(&self, vendor: &str, by: &Person) -> Result<bool, Fault> {
        vendors::forget(&self.journal, vendor, by).await
    }

    async fn append_if<S: Stream>(
        &self,
        id: &S::Id,
        event: S::Event,
        applies: impl Fn(&State<S>) -> bool + Sync,
    ) -> Result<bool, Fault> {
        let decide = |state: &State<S>| applies(state).then(|| event.clone());
        let (state, appended) = self.journal.append_if(id, decide).await?;
        self.resume_if_owed(id, &state).await?;
        Ok(appended)
    }

    /// For speed only: should the message be lost, the sweep finds the stream by its due time.
    pub(crate) async fn resume_if_owed<S: Stream>(
        &self,
        id: &S::Id,
        state: &State<S>,
    ) -> Result<(), Fault> {
        if !state.facts.owes_work() {
            return Ok(());
        }
        self.queue.send(&Job::Resume { stream: StreamKey::of::<S>(id) }).await
    }
}

/// Asks for a rebuild of every record that was ever filed, and returns those.
pub async fn rebuild_all(desk: &Desk) -> Result<Vec<RecordId>, Fault> {
    let mut asked = Vec::new();
    for (record, _) in desk.journal.list_all::<Document>(Query::all::<Document>()).await? {
        if desk.rebuild(&record).await? {
            asked.push(record);
        }
    }
    Ok(asked)
}
