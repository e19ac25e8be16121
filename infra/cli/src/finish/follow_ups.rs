//! The work that a command's own work leaves behind, and what earlier runs left.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::delivery::Delivery;
use docket_core::document::Document;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Journal, Query, Stream, StreamKey, Work};
use docket_core::ports::{Queue, SecretName};
use docket_core::upload::Route;
use docket_events::streams::{Dispatch, NotificationRecord, Request, RunRecord};
use futures::{StreamExt, stream};
use jiff::Timestamp;

use super::{Finisher, Local};
use crate::books::this_user;
use crate::output;

/// Follow-ups are a courtesy to a folder with no server, so a slow one is soon left for later.
const STALL_MAX: Duration = Duration::from_secs(5);

/// Notifications and workflows, which any process with the configuration file can finish.
const EVENT_KINDS: [&str; 4] =
    [Request::KIND, NotificationRecord::KIND, Dispatch::KIND, RunRecord::KIND];

/// Keeps resumptions in this process, where a server's queue would hand them to someone else.
/// Losing one is harmless: the stream keeps its due time.
pub struct FollowUps {
    streams: Mutex<BTreeSet<StreamKey>>,
    durable: Arc<dyn Queue>,
}

impl FollowUps {
    pub fn new(durable: Arc<dyn Queue>) -> Self {
        Self { streams: Mutex::default(), durable }
    }

    fn take(&self) -> BTreeSet<StreamKey> {
        std::mem::take(&mut self.streams.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[async_trait]
impl Queue for FollowUps {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        let Job::Resume { stream } = job else { return self.durable.send(job).await };
        self.streams.lock().unwrap_or_else(PoisonError::into_inner).insert(stream.clone());
        Ok(())
    }
}

impl Finisher {
    /// Tries each follow-up once, such as a reply to edit or a webhook to call. What it cannot
    /// finish goes to the queue, for `docket serve`.
    pub async fn follow_up(&self) {
        let Some(local) = &self.local else { return };
        let mut left = BTreeSet::new();
        let progressed_at = Mutex::new(Instant::now());
        loop {
            let streams = local.follow_ups.take();
            if streams.is_empty() {
                break;
            }
            let attempts = streams.into_iter().map(|stream| {
                let is_fresh = !left.contains(&stream);
                let progressed_at = &progressed_at;
                async move {
                    let is_done = is_fresh && self.try_once(local, &stream, progressed_at).await;
                    (!is_done).then_some(stream)
                }
            });
            let undone: Vec<_> =
                stream::iter(attempts).buffer_unordered(self.width()).collect().await;
            left.extend(undone.into_iter().flatten());
        }
        for stream in left {
            // If this fails too, the server's sweep finds the stream by its due time.
            let _ = local.follow_ups.durable.send(&Job::Resume { stream }).await;
        }
        // A folder with no server has no sweep to do this. What is left waits for the next run.
        if !self.patience.is_tried() {
            let deadline = Deadline::for_job_starting(self.journal().now());
            let _ =
                tokio::time::timeout(STALL_MAX * 2, local.app.google.flush_audit(deadline)).await;
        }
    }

    async fn try_once(
        &self,
        local: &Local,
        stream: &StreamKey,
        progressed_at: &Mutex<Instant>,
    ) -> bool {
        let progressed_at = || progressed_at.lock().unwrap_or_else(PoisonError::into_inner);
        let has_stalled = progressed_at().elapsed() > STALL_MAX;
        if has_stalled || self.patience.remains().is_err() {
            return false;
        }
        let is_done = self.attempt(local, stream).await.is_ok();
        if is_done {
            *progressed_at() = Instant::now();
        }
        is_done
    }

    /// Finishes what earlier runs of the command gave up on, or were stopped in. A server's
    /// uploads are left to it, since it may have destinations that this run lacks.
    pub async fn catch_up(&self) -> Result<(), Fault> {
        let Some(local) = self.local.as_ref().filter(|_| !self.patience.has_given_up()) else {
            return Ok(());
        };
        let has_config = self.books.ports.secrets.get(SecretName::Config).await?.is_some();
        let mut abandoned = Vec::new();
        for (stream, work) in owed(self.journal()).await? {
            let is_held = work.lease.is_some() && self.journal().wait_for(&work).is_some();
            match subject_of(&stream) {
                _ if is_held => {}
                Some(subject) if self.is_the_commands(&subject).await? => {
                    abandoned.push((stream, subject));
                }
                None if has_config && EVENT_KINDS.contains(&stream.kind()) => {
                    local.follow_ups.send(&Job::Resume { stream }).await?;
                }
                _ => {}
            }
        }
        // Documents first, since their deliveries wait for them.
        abandoned.sort_by_key(|(_, subject)| matches!(subject, Subject::Delivery(_)));
        let resume = async |(stream, subject): &(StreamKey, Subject)| {
            self.patience.remains()?;
            if matches!(subject, Subject::Record(_)) {
                self.desk.retry(subject, &this_user()).await?;
            }
            // One try is enough: this run's own files should not wait on an earlier run's trouble.
            self.finish_with(stream, Err).await
        };
        let mut faults = Vec::new();
        for batch in abandoned.chunk_by(|(a, _), (b, _)| a.kind() == b.kind()) {
            let results = stream::iter(batch).map(resume).buffer_unordered(self.width());
            faults.extend(results.collect::<Vec<_>>().await.into_iter().filter_map(Result::err));
        }
        match faults.first() {
            Some(fault) => output::note(format!("An earlier run's work is still owed: {fault}")),
            None if abandoned.is_empty() => {}
            None => output::note("Finished the work that an earlier run had left."),
        }
        Ok(())
    }

    async fn is_the_commands(&self, subject: &Subject) -> Result<bool, Fault> {
        let person =
            match subject {
                Subject::Delivery(key) => {
                    self.journal().load::<Delivery>(key).await?.facts.upload.map(|it| it.submitter)
                }
                Subject::Record(record) => self.desk.record(record).await?.map(|record| {
                    record.decided.map_or(record.origin.submitter, |decided| decided.by)
                }),
            };
        Ok(person.is_some_and(|person| person.route == Route::Command))
    }
}

/// Every stream that owes work, now or later.
pub async fn owed(journal: &Journal) -> Result<Vec<(StreamKey, Work)>, Fault> {
    let (mut query, mut owed) = (Query::due_before(Timestamp::MAX), Vec::new());
    loop {
        let page = journal.store().list(&query).await?;
        // A damaged head is for `docket verify` to report.
        owed.extend(page.items.iter().filter_map(|it| Some((it.key.clone(), Work::of(it).ok()?))));
        query.cursor = page.next;
        if query.cursor.is_none() {
            return Ok(owed);
        }
    }
}

pub fn subject_of(stream: &StreamKey) -> Option<Subject> {
    let record = stream.id::<Document>().map(Subject::Record);
    record.or_else(|| stream.id::<Delivery>().map(Subject::Delivery))
}
