//! Seeing work through before a command exits. In a folder this process does the work; in a stack
//! the worker function does, and the command watches the journal.

mod budget;
mod queue;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use docket_core::job::{Deadline, Job};
use docket_core::journal::{Journal, Query, StreamKey, Work};
use docket_core::{Fault, FaultKind};
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use tokio::sync::Semaphore;

use self::budget::RetryBudget;
pub use self::queue::LocalQueue;
use crate::worker::Worker;

/// Enough to keep a stack's workers busy, and few enough that Slack's uploads wait behind little.
const IN_A_STACK_AT_ONCE: usize = 24;

/// Follow-ups are a courtesy to a folder with no server, so slow ones are soon left for later.
const STALL_MAX: SignedDuration = SignedDuration::from_secs(5);

const PAUSE_MIN: SignedDuration = SignedDuration::from_millis(50);
const PAUSE_MAX: SignedDuration = SignedDuration::from_secs(1);

pub struct Finisher {
    journal: Journal,
    /// `None` where others do the work.
    local: Option<Local>,
    width: usize,
    budget: Mutex<RetryBudget>,
}

struct Local {
    worker: Arc<Worker>,
    queue: Arc<LocalQueue>,
    turns: Semaphore,
}

/// How a stream's work stands after one look or one attempt.
enum WorkStatus {
    Done,
    Unattended,
    Stopped(Fault),
}

impl Finisher {
    pub fn watching(journal: Journal) -> Self {
        Self { journal, local: None, width: IN_A_STACK_AT_ONCE, budget: Mutex::default() }
    }

    /// The worker must have been wired to this queue. It runs `width` jobs at once.
    pub fn working(worker: Arc<Worker>, queue: Arc<LocalQueue>, width: usize) -> Self {
        let journal = worker.journal.clone();
        let local = Some(Local { worker, queue, turns: Semaphore::new(width) });
        Self { local, width, ..Self::watching(journal) }
    }

    /// How many pieces of work to have under way.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn has_given_up(&self) -> bool {
        self.budget().has_given_up
    }

    /// Returns once the stream owes nothing that can be done here. It waits as long as another
    /// worker holds the work, and rides out brief trouble, of which it tells `on_trouble`. After a
    /// fault the work stays owed.
    pub async fn finish(
        &self,
        stream: &StreamKey,
        mut on_trouble: impl FnMut(),
    ) -> Result<(), Fault> {
        let mut pause = PAUSE_MIN;
        loop {
            let (started, progress) = match &self.local {
                Some(local) => self.attempt(local, stream).await?,
                None => (self.journal.now(), self.look_at(stream).await?),
            };
            let (now, mut wait) = (self.journal.now(), pause);
            match progress {
                WorkStatus::Done => {
                    self.budget().note_progress();
                    return Ok(());
                }
                WorkStatus::Unattended => self.budget().wait_for_worker(now)?,
                WorkStatus::Stopped(fault) => {
                    self.budget().wait_out(&fault, started, now)?;
                    if !fault.kind.is_waiting() {
                        on_trouble();
                    }
                    // Each early attempt would be journalled, whereas a look costs only a read.
                    if self.local.is_some() && fault.kind != FaultKind::Held {
                        wait = wait.max(fault.retry_after.unwrap_or_default());
                    }
                }
            }
            self.journal.clock().sleep(wait).await;
            pause = (pause * 3 / 2).min(PAUSE_MAX);
        }
    }

    /// Also says when the attempt began.
    async fn attempt(
        &self,
        local: &Local,
        stream: &StreamKey,
    ) -> Result<(Timestamp, WorkStatus), Fault> {
        let _turn = local.turns.acquire().await;
        self.ensure_budget()?;
        let (job, now) = (Job::Resume { stream: stream.clone() }, self.journal.now());
        let result = local.worker.run(&job, Deadline::for_job_starting(now)).await;
        Ok((now, result.map_or_else(WorkStatus::Stopped, |()| WorkStatus::Done)))
    }

    async fn look_at(&self, stream: &StreamKey) -> Result<WorkStatus, Fault> {
        self.ensure_budget()?;
        let work = match self.journal.store().head(stream).await {
            Ok(head) => head.as_ref().map(Work::of).transpose()?.unwrap_or_default(),
            Err(fault) => return Ok(WorkStatus::Stopped(fault)),
        };
        let Some(due) = work.due else { return Ok(WorkStatus::Done) };
        let wait = due.duration_since(self.journal.now());
        let fault = work.fault.clone().filter(|_| wait.is_positive()).map(|it| it.after(wait));
        Ok(self
            .journal
            .wait_for(&work)
            .or(fault)
            .map_or(WorkStatus::Unattended, WorkStatus::Stopped))
    }

    /// Tries once each piece of work that this process has queued, such as a reply to edit or a
    /// webhook to call. What it cannot finish goes to the durable queue, for a server.
    pub async fn follow_up(&self) {
        let Some(local) = &self.local else { return };
        let (mut left, mut progressed_at) = (BTreeSet::new(), self.journal.now());
        loop {
            let fresh: Vec<_> = local.queue.take().difference(&left).cloned().collect();
            if fresh.is_empty() {
                break;
            }
            for batch in fresh.chunks(self.width) {
                if self.journal.now().duration_since(progressed_at) > STALL_MAX {
                    left.extend(batch.iter().cloned());
                    continue;
                }
                let undone = self.try_each(local, batch.to_vec()).await;
                if undone.len() < batch.len() {
                    progressed_at = self.journal.now();
                }
                left.extend(undone.into_iter().map(|(stream, _)| stream));
            }
        }
        for stream in left {
            // If this fails too, the server's sweep finds the stream by its due time.
            let _ = local.queue.durable.send(&Job::Resume { stream }).await;
        }
    }

    /// Tries once what earlier commands gave up on, or were stopped in. Returns how many streams
    /// that was, or the fault of one that is still owed.
    pub async fn catch_up(&self) -> Result<usize, Fault> {
        let Some(local) = self.local.as_ref().filter(|_| !self.has_given_up()) else {
            return Ok(0);
        };
        let mut pages = self.journal.pages(Query::due_before(Timestamp::MAX));
        let mut adopted = Vec::new();
        while let Some(heads) = pages.next_heads().await? {
            for head in heads {
                // A damaged head is for `docket verify` to report.
                let is_free =
                    |work: Work| work.lease.is_none() || self.journal.wait_for(&work).is_none();
                if let Some(kind) = local.worker.registry.kind_of(&head.key)
                    && Work::of(&head).is_ok_and(is_free)
                    && kind.adopt(&head.key).await?
                {
                    adopted.push(head.key);
                }
            }
        }
        let count = adopted.len();
        let undone = self.try_each(local, adopted).await;
        // One stream may only have found another of these held.
        let held = undone.iter().filter(|(_, fault)| fault.kind == FaultKind::Held);
        let again = self.try_each(local, held.map(|(stream, _)| stream.clone()).collect()).await;
        let mut faults = undone.into_iter().chain(again).map(|(_, fault)| fault);
        faults.find(|fault| fault.kind != FaultKind::Held).map_or(Ok(count), Err)
    }

    /// Returns those that are not done.
    async fn try_each(&self, local: &Local, streams: Vec<StreamKey>) -> Vec<(StreamKey, Fault)> {
        let attempts = stream::iter(streams).map(|stream| async move {
            match self.attempt(local, &stream).await {
                Ok((started, WorkStatus::Stopped(fault))) => {
                    self.budget().wait_out(&fault, started, self.journal.now()).ok();
                    Some((stream, fault))
                }
                Ok(_) => None,
                Err(fault) => Some((stream, fault)),
            }
        });
        let results: Vec<_> = attempts.buffer_unordered(self.width).collect().await;
        results.into_iter().flatten().collect()
    }

    fn ensure_budget(&self) -> Result<(), Fault> {
        self.budget().spent_on.clone().map_or(Ok(()), Err)
    }

    fn budget(&self) -> MutexGuard<'_, RetryBudget> {
        self.budget.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
