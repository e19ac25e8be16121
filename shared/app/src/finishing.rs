//! A command's requests, each seen through to its result.

use std::collections::BTreeMap;
use std::sync::Arc;

use docket_books::{Actor, Books, Delivery, Document, Error, MatchingRuns, same_file_as};
use docket_core::Fault;
use docket_core::decision::{Action, DecisionRequest, Subject};
use docket_core::ids::{DeliveryKey, RecordId};
use docket_core::job::Deadline;
use docket_core::journal::StreamKey;
use docket_core::record::Status;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{Source, Upload};
use docket_google::Google;
use docket_jobs::{Finisher, LocalQueue};

use crate::ports::Ports;
use crate::wiring::{Adapters, App};

pub struct Finishing {
    /// The work that these books queue is this finisher's to do.
    pub books: Books,
    pub finisher: Finisher,
    pub actor: Actor,
    google: Option<Google>,
}

impl Finishing {
    /// In a folder this process does the work, `width` jobs at once. In a stack it watches.
    pub async fn new(
        ports: &Ports,
        adapters: Arc<dyn Adapters>,
        width: usize,
        actor: Actor,
    ) -> Result<Self, Fault> {
        if !ports.is_folder {
            let finisher = Finisher::watching(ports.journal.clone());
            return Ok(Self { books: ports.books().await?, finisher, actor, google: None });
        }
        let queue = Arc::new(LocalQueue::new(ports.queue.clone()));
        let wiring =
            App::new(Ports { queue: queue.clone(), ..ports.clone() }, adapters).wiring().await?;
        let finisher = Finisher::working(wiring.worker.clone(), queue, width);
        Ok(Self {
            books: wiring.books.clone(),
            finisher,
            actor,
            google: Some(wiring.google.clone()),
        })
    }

    /// The upload of a file that a person gives to a command. Given again, it is the same upload.
    pub fn upload_of(&self, name: &str, source: Source, memo: Option<&str>) -> Upload {
        let contents = match &source {
            Source::Stored(original) => original.hash.to_string(),
            other => serde_json::json!(other).to_string(),
        };
        let person = self.actor.person().clone();
        let key =
            DeliveryKey::command([person.id.as_str(), &contents, name, memo.unwrap_or_default()]);
        Upload::new(key, name, source, person).with_memo(memo)
    }

    /// One summary for each document in the file. A file that came before adds nothing to the
    /// journal, unless some of its work had failed.
    pub async fn file(
        &self,
        upload: &Upload,
        on_trouble: impl FnMut() + Send,
    ) -> Result<Vec<Summary>, Fault> {
        let is_repeat = !self.books.admit(upload).await?;
        let mut summaries = self.upload(&upload.key, is_repeat, on_trouble).await?;
        for summary in summaries.iter_mut().filter(|_| is_repeat) {
            if let (Some(id), Some(Outcome::Filed | Outcome::Review | Outcome::Ignored)) =
                (&summary.record, summary.outcome)
            {
                summary.reason =
                    self.books.record(&self.actor, id).await?.as_ref().map(same_file_as);
                summary.outcome = Some(Outcome::Duplicate);
            }
        }
        Ok(summaries)
    }

    /// Finishes a delivery and those that it is unpacked into, first asking that any which is in
    /// trouble `retries`. Returns a summary for each document.
    pub async fn upload(
        &self,
        key: &DeliveryKey,
        retries: bool,
        mut on_trouble: impl FnMut() + Send,
    ) -> Result<Vec<Summary>, Fault> {
        let (mut keys, mut faults) = (vec![key.clone()], BTreeMap::new());
        while let Some(key) = keys.pop() {
            let record = self.books.journal().load::<Delivery>(&key).await?.facts.record();
            let is_retried = retries && self.retry_if_in_trouble(&key, &record).await?;
            let mut result =
                self.finisher.finish(&StreamKey::of::<Delivery>(&key), &mut on_trouble).await;
            if let Some(id) = record.filter(|_| is_retried && result.is_ok()) {
                result =
                    self.finisher.finish(&StreamKey::of::<Document>(&id), &mut on_trouble).await;
            }
            let delivery = self.books.journal().load::<Delivery>(&key).await?.facts;
            let record = match delivery.record() {
                Some(id) => self.books.journal().load::<Document>(&id).await?.facts.view(),
                None => None,
            };
            let parts = delivery.parts(record.as_ref());
            // A split's pieces are taken in by the last step of its record's work.
            if let Some(record) = record.filter(|_| !parts.is_empty()) {
                result = self
                    .finisher
                    .finish(&StreamKey::of::<Document>(&record.id), &mut on_trouble)
                    .await;
            }
            faults.extend(result.err().map(|fault| (key, fault)));
            keys.extend(parts.into_iter().rev());
        }
        let outcome = self.books.outcome(&self.actor, key).await?;
        let documents = outcome.iter().flat_map(|outcome| outcome.documents()).cloned();
        let with_fault =
            |summary: Summary| match summary.delivery.as_ref().and_then(|it| faults.get(it)) {
                Some(fault) => summary.failed(&fault.message),
                None => summary,
            };
        Ok(documents.map(with_fault).collect())
    }

    /// Says whether the record was.
    async fn retry_if_in_trouble(
        &self,
        key: &DeliveryKey,
        record: &Option<RecordId>,
    ) -> Result<bool, Error> {
        self.books.retry(&self.actor, &Subject::Delivery(key.clone())).await?;
        let Some(id) = record else { return Ok(false) };
        Ok(Document::is_in_trouble(&self.books.journal().load(id).await?)
            && self.books.retry(&self.actor, &Subject::Record(id.clone())).await?)
    }

    /// The record as it stands once its work is done, or as `failed` with the cause.
    pub async fn record(&self, id: &RecordId) -> Result<Summary, Fault> {
        let result = self.finisher.finish(&StreamKey::of::<Document>(id), || ()).await;
        let missing = || Fault::misconfigured(format!("There is no record {id}."));
        let record = self.books.record(&self.actor, id).await?.ok_or_else(missing)?;
        let summary = Summary::of_record(&record);
        Ok(match result.err().map(|fault| fault.message).or(record.failure) {
            Some(reason) => summary.failed(reason),
            None => summary,
        })
    }

    /// The record as the decision leaves it, and then any others that it changed or made.
    pub async fn decide(&self, request: &DecisionRequest) -> Result<Vec<Summary>, Error> {
        self.books.decide(&self.actor, request).await?;
        let mut summaries =
            self.records_and_successors(std::slice::from_ref(&request.record)).await?;
        let decided =
            self.books.record(&self.actor, &request.record).await?.and_then(|it| it.decided);
        if let Some(Action::Replace { earlier: other } | Action::TakePlace { of: other }) =
            decided.map(|it| it.action)
        {
            summaries.push(self.record(&other).await?);
        }
        Ok(summaries)
    }

    /// Each record once its work is done, and then those that they were split or joined into.
    pub async fn records_and_successors(&self, ids: &[RecordId]) -> Result<Vec<Summary>, Fault> {
        let mut summaries = Vec::new();
        for id in ids {
            summaries.push(self.record(id).await?);
        }
        if let Some(Status::Superseded { by }) =
            self.books.records(&self.actor, ids.to_vec()).await?.pop().map(|it| it.status)
        {
            for original in by {
                summaries.extend(
                    self.upload(&DeliveryKey::made(&original.record()), false, || ()).await?,
                );
            }
        }
        Ok(summaries)
    }

    /// Sees through any matching of the bank's transactions that is owed.
    pub async fn matching(&self) -> Result<(), Fault> {
        self.finisher.finish(&StreamKey::of::<MatchingRuns>(&MatchingRuns::id()), || ()).await
    }

    pub async fn retry(&self, subject: &Subject) -> Result<Vec<Summary>, Error> {
        Ok(match subject {
            Subject::Record(id) => {
                self.books.retry(&self.actor, subject).await?;
                vec![self.record(id).await?]
            }
            Subject::Delivery(key) => self.upload(key, true, || ()).await?,
        })
    }

    /// Does what the command's own work has left behind. Call it last.
    pub async fn follow_up(&self) {
        self.finisher.follow_up().await;
        // A folder with no server has no sweep to do this. What is left waits for the next run.
        if let Some(google) = self.google.as_ref().filter(|_| !self.finisher.has_given_up()) {
            google.flush_audit(Deadline::for_job_starting(self.books.journal().now())).await.ok();
        }
    }
}
