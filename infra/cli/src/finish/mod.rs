//! Seeing work through before the command exits. In a folder this process does the work; in a
//! stack the worker function does, and the command watches the journal.

mod follow_ups;
mod patience;

use std::sync::Arc;
use std::time::{Duration, Instant};

use docket_app::{App, Ports};
use docket_core::delivery::Delivery;
use docket_core::document::Document;
use docket_core::ids::RecordId;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Journal, StreamKey, Work};
use docket_core::summary::{Outcome, Summary};
use docket_core::{Fault, FaultKind};
use docket_pipeline::Desk;
use tokio::sync::Semaphore;

use crate::books::Books;
use crate::inputs::cores;
use follow_ups::FollowUps;
pub use follow_ups::{owed, subject_of};
use patience::Patience;

/// Enough to keep a stack's workers busy, and few enough that Slack's uploads wait behind little.
const IN_A_STACK_AT_ONCE: usize = 24;

pub struct Finisher {
    pub books: Books,
    /// The work that it asks for is this finisher's to do.
    pub desk: Desk,
    /// `None` for a stack.
    local: Option<Local>,
    patience: Patience,
}

struct Local {
    app: App,
    follow_ups: Arc<FollowUps>,
    turns: Semaphore,
}

enum Standing {
    Done,
    Held { by_this_process: bool },
    Owed(Work),
}

impl Finisher {
    pub async fn new(books: Books) -> anyhow::Result<Arc<Self>> {
        let (mut desk, mut local) = (books.desk(), None);
        if books.folder().is_some() {
            let follow_ups = Arc::new(FollowUps::new(books.ports.queue.clone()));
            let ports = Ports { queue: follow_ups.clone(), ..books.ports.clone() };
            let app = App::new(&books.settings, &ports).await?;
            desk = app.desk.clone();
            local = Some(Local { app, follow_ups, turns: Semaphore::new(local_width()) });
        }
        Ok(Arc::new(Self { books, desk, local, patience: Patience::default() }))
    }

    /// How many pieces of work to have under way.
    pub fn width(&self) -> usize {
        if self.local.is_some() { local_width() } else { IN_A_STACK_AT_ONCE }
    }

    fn journal(&self) -> &Journal {
        self.books.journal()
    }

    /// Returns once the stream owes nothing. It waits as long as another worker holds the work,
    /// and rides out brief trouble. After a fault the work stays owed.
    pub async fn finish(&self, stream: &StreamKey) -> Result<(), Fault> {
        self.finish_with(stream, |_| Ok(())).await
    }

    /// Tells `on_trouble` while a retry is awaited. It can start other work, or give up sooner.
    pub async fn finish_with(
        &self,
        stream: &StreamKey,
        mut on_trouble: impl FnMut(Fault) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.patience.remains()?;
        let (mut is_due, mut latest_fault, mut pause) = (true, None, Duration::from_millis(50));
        let mut was_troubled = false;
        loop {
            let started = Instant::now();
            if let Some(local) = self.local.as_ref().filter(|_| is_due) {
                latest_fault = self.attempt(local, stream).await.err();
            }
            let standing = match self.standing(stream).await {
                Ok(standing) => standing,
                Err(fault) => Standing::Owed(Work { fault: Some(fault), ..Work::default() }),
            };
            is_due = match standing {
                Standing::Done => {
                    self.patience.progress(was_troubled || self.was_filed(stream).await);
                    return Ok(());
                }
                Standing::Held { by_this_process } => {
                    if let Some(fault) = latest_fault.as_ref().filter(|_| by_this_process)
                        && self.is_stranded(stream).await?
                    {
                        return Err(fault.clone());
                    }
                    false
                }
                Standing::Owed(work) => {
                    let wait = work.due.map(|due| due.duration_since(self.journal().now()));
                    let wait = wait.and_then(|it| it.try_into().ok()).unwrap_or(Duration::ZERO);
                    // A fault that could not be journalled is the more urgent news.
                    let unjournalled = latest_fault.clone().filter(|it| !it.kind.is_waiting());
                    let fault = unjournalled.or(work.fault);
                    self.patience.endure(fault.as_ref(), started, wait)?;
                    was_troubled |= fault.is_some();
                    if let Some(fault) = fault.filter(|fault| !fault.kind.is_waiting()) {
                        on_trouble(fault)?;
                    }
                    wait.is_zero()
                }
            };
            tokio::time::sleep(pause).await;
            pause = (pause * 3 / 2).min(Duration::from_secs(1));
        }
    }

    /// The record as it stands once its work is done, or as `failed` with the cause.
    pub async fn finish_record(&self, record: &RecordId) -> Result<Summary, Fault> {
        let result = self.finish(&StreamKey::of::<Document>(record)).await;
        let missing = || Fault::misconfigured(format!("There is no record {record}."));
        let summary = Summary::of_record(&self.desk.record(record).await?.ok_or_else(missing)?);
        Ok(match result {
            Ok(()) => summary,
            Err(fault) => failed(summary, &fault),
        })
    }

    async fn attempt(&self, local: &Local, stream: &StreamKey) -> Result<(), Fault> {
        let _turn = local.turns.acquire().await;
        self.patience.remains()?;
        let job = Job::Resume { stream: stream.clone() };
        local.app.worker.run(&job, Deadline::for_job_starting(self.journal().now())).await
    }

    /// A delivery that waits for its document stands as the document does.
    async fn standing(&self, stream: &StreamKey) -> Result<Standing, Fault> {
        let work = match stream.id::<Delivery>() {
            Some(key) => {
                let delivery = self.journal().load::<Delivery>(&key).await?;
                let is_waiting = delivery.work.due.is_some() && delivery.work.lease.is_none();
                let of_document = match delivery.facts.record().filter(|_| is_waiting) {
                    Some(record) => Some(self.journal().load::<Document>(&record).await?.work),
                    None => None,
                };
                let has_reply = delivery.facts.upload.is_some_and(|it| it.message.is_some());
                let only_waited = !has_reply
                    && delivery.work.fault.as_ref().is_some_and(|it| it.kind == FaultKind::Busy);
                match of_document {
                    Some(work) if work.due.is_some() => work,
                    // Its wait ended with the document's work, whatever its due time says.
                    Some(_) if only_waited => return Ok(Standing::Owed(Work::default())),
                    _ => delivery.work,
                }
            }
            None => {
                let head = self.journal().store().head(stream).await?;
                head.as_ref().map(Work::of).transpose()?.unwrap_or_default()
            }
        };
        Ok(match &work.lease {
            _ if work.due.is_none() => Standing::Done,
            Some(lease) if self.journal().wait_for(&work).is_some() => {
                let by_this_process = self
                    .books
                    .this_process()
                    .is_some_and(|this_process| lease.process.as_ref() == Some(&this_process));
                Standing::Held { by_this_process }
            }
            Some(_) => Standing::Owed(Work { due: None, ..work }),
            None => Standing::Owed(work),
        })
    }

    /// Whether this process holds the lease with no attempt running: its release was not written,
    /// as on a full disk. The lease ends with the process.
    async fn is_stranded(&self, stream: &StreamKey) -> Result<bool, Fault> {
        let Some(local) = &self.local else { return Ok(false) };
        let Ok(_all_turns) = local.turns.try_acquire_many(local_width() as u32) else {
            return Ok(false);
        };
        Ok(matches!(self.standing(stream).await?, Standing::Held { by_this_process: true }))
    }

    /// A duplicate or a refusal ends without touching a destination, so it shows nothing of them.
    async fn was_filed(&self, stream: &StreamKey) -> bool {
        match stream.id::<Delivery>().filter(|_| self.patience.is_tried()) {
            Some(key) => (self.journal().load::<Delivery>(&key).await)
                .is_ok_and(|delivery| delivery.facts.outcome == Some(Outcome::Filed)),
            None => true,
        }
    }
}

/// One more than there are cores, since each document also waits for the disk.
fn local_width() -> usize {
    cores() + 1
}

pub fn failed(summary: Summary, fault: &Fault) -> Summary {
    Summary { outcome: Some(Outcome::Failed), reason: Some(fault.message.clone()), ..summary }
}
