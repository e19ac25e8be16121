//! Asking for work to be done again.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use docket_core::journal::{Query, State, Stream, Work};
use jiff::Timestamp;

use super::{Actor, Books, Error, Waiting};
use crate::delivery::{Delivery, DeliveryEvent};
use crate::document::Document;
use crate::event::DocumentEvent;
use crate::record::REVISIONS_MAX;

impl Books {
    /// Resumes at the step that failed, cuts a wait short, or reads again a file in which nothing
    /// could be read. False if nothing is wrong with it.
    pub async fn retry(&self, actor: &Actor, subject: &Subject) -> Result<bool, Error> {
        let sender = match subject {
            Subject::Record(id) => self
                .journal()
                .load::<Document>(id)
                .await?
                .facts
                .record
                .origin
                .map(|it| it.submitter),
            Subject::Delivery(key) => {
                self.journal().load::<Delivery>(key).await?.facts.upload.map(|it| it.submitter)
            }
        };
        if !sender.is_some_and(|sender| actor.may_retry_what_is_from(&sender)) {
            actor.ensure_reviewer()?;
        }
        let by = || actor.person().clone();
        Ok(match subject {
            Subject::Record(id) => {
                let retry = |state: &State<Document>| {
                    let record = &state.facts.record;
                    if record.is_unread()
                        && record.revisions.len() < REVISIONS_MAX - 1
                        && !state.facts.owes_work()
                    {
                        return Some(DocumentEvent::ReadAgain { by: by() });
                    }
                    Document::is_in_trouble(state).then(|| DocumentEvent::Retried { by: by() })
                };
                self.append_and_wake(id, retry).await?
            }
            Subject::Delivery(key) => {
                let retry = |State { facts, work, .. }: &State<Delivery>| {
                    let is_in_trouble = match facts.failure {
                        Some(_) => facts.is_confirmed,
                        None => {
                            work.fault.as_ref().is_some_and(|it| !it.is_relayed)
                                && work.lease.is_none()
                        }
                    };
                    is_in_trouble.then(|| DeliveryEvent::Retried { by: by() })
                };
                self.append_and_wake(key, retry).await?
            }
        })
    }

    /// Everything that has failed, or that owes work and is in no worker's hands. Records come
    /// first, since deliveries wait for them.
    pub async fn in_trouble(&self, actor: &Actor) -> Result<Vec<Subject>, Error> {
        actor.ensure_reviewer()?;
        let failed = self.waiting(actor).await?.into_iter().filter(Waiting::has_failed);
        let mut subjects: BTreeSet<_> = failed.map(|waiting| waiting.subject()).collect();
        let mut pages = self.journal().pages(Query::due_before(Timestamp::MAX));
        while let Some(heads) = pages.next_heads().await? {
            for head in heads {
                let work = Work::of(&head)?;
                let is_held = work.lease.is_some() && self.journal().wait_for(&work).is_some();
                let record = head.key.id::<Document>().map(Subject::Record);
                let subject = record.or_else(|| head.key.id::<Delivery>().map(Subject::Delivery));
                subjects.extend(subject.filter(|_| !is_held));
            }
        }
        Ok(subjects.into_iter().collect())
    }

    /// The records that wait for review because nothing in them could be read, oldest first.
    pub async fn unread(&self, actor: &Actor) -> Result<Vec<Subject>, Error> {
        actor.ensure_reviewer()?;
        let open = self.journal().list_all::<Document>(Document::open()).await?;
        let unread = open.into_iter().filter(|(_, state)| state.facts.record.is_unread());
        Ok(unread.map(|(id, _)| Subject::Record(id)).collect())
    }

    /// Has every destination brought up to date with this record. False if it was never filed.
    pub async fn rebuild(&self, id: &RecordId) -> Result<bool, Fault> {
        let rebuild = |state: &State<Document>| {
            state.facts.record.placed_at().map(|_| DocumentEvent::RebuildRequested)
        };
        self.append_and_wake(id, rebuild).await
    }

    /// Asks for a rebuild of every record that was ever filed, and returns those.
    pub async fn rebuild_all(&self) -> Result<Vec<RecordId>, Fault> {
        let (mut pages, mut asked) = (self.journal().pages(Query::all::<Document>()), Vec::new());
        while let Some(heads) = pages.next_heads().await? {
            for id in heads.iter().filter_map(|head| head.key.id::<Document>()) {
                asked.extend(self.rebuild(&id).await?.then_some(id));
            }
        }
        Ok(asked)
    }
}
