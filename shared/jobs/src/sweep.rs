//! The sweep: finds the work that no queue message will bring back.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::job::{Deadline, EFFECT_TIME, JOB_TIME, Job};
use docket_core::journal::{
    Journal, LEASE_MARGIN, Query, State, Stream, StreamKey, Work, time_left,
};
use docket_core::ports::{DeadLetter, DeadLetters, Finding, Metric, Metrics, Queue, Severity};
use docket_core::text::clip;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::registry::{Handler, Registry};

/// The queue normally brings a retry back by itself. This gives it the chance.
const GRACE: SignedDuration = SignedDuration::from_secs(60);

/// Behind a backlog every stream is overdue. The oldest go first, and the rest can wait a sweep.
const RESUMED_MAX: u64 = 1000;

/// Sweeps are journalled this often, which is enough to tell that they run.
const NOTE_EVERY: SignedDuration = SignedDuration::from_mins(10);

pub(crate) struct Sweeper {
    pub journal: Journal,
    pub queue: Arc<dyn Queue>,
    pub dead_letters: Option<Arc<dyn DeadLetters>>,
    pub metrics: Arc<dyn Metrics>,
}

type Handlers = [Arc<dyn Handler>];

impl Sweeper {
    pub fn register(registry: &mut Registry) {
        registry.add::<Sweeps>();
        registry.add::<Rescue>();
    }

    /// Each part runs even if another has failed. Only a sweep without a fault counts, so a broken
    /// catch-up sets off the same alarm as a sweep that never runs.
    pub async fn sweep(
        &self,
        registry: &Registry,
        handlers: &Handlers,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let mut faults = Vec::from_iter(self.rescue_dead_letters(handlers, deadline).await.err());
        let resumed = self.resume_overdue(registry, deadline).await;
        faults.extend(self.note_sweep().await.err());
        for handler in handlers {
            faults.extend(handler.sweep(deadline).await.err());
        }
        faults.into_iter().find(|fault| !fault.kind.is_waiting()).map_or(Ok(()), Err)?;
        self.metrics.record(Metric::Swept { resumed: resumed? });
        Ok(())
    }

    async fn resume_overdue(&self, registry: &Registry, deadline: Deadline) -> Result<u64, Fault> {
        let now = self.journal.now();
        // A dead process's streams are not due until its leases expire, so look that far ahead.
        let horizon = if self.journal.sees_dead_holders() {
            now + JOB_TIME + LEASE_MARGIN
        } else {
            now - GRACE
        };
        let overdue = self.resume(registry, Query::due_before(horizon), deadline).await?;
        // What was written under a clock that ran ahead is last in the index.
        let last = Query { descending: true, limit: 10, ..Query::due_before(Timestamp::MAX) };
        Ok(overdue + self.resume(registry, last, deadline).await?)
    }

    async fn resume(
        &self,
        registry: &Registry,
        query: Query,
        deadline: Deadline,
    ) -> Result<u64, Fault> {
        let (now, is_from_the_end) = (self.journal.now(), query.descending);
        let (mut pages, mut resumed) = (self.journal.pages(query), 0);
        while resumed < RESUMED_MAX
            && self.has_time(deadline)
            && let Some(heads) = pages.next_heads().await?
        {
            for head in heads {
                // One damaged head must not stop the sweep; its worker will report it.
                let work = Work::of(&head).unwrap_or_default();
                let is_waited_for = work.due.and_then(|due| time_left(now, due)).is_some();
                if is_from_the_end && (is_waited_for || work.due <= Some(now)) {
                    return Ok(resumed);
                }
                if (work.lease.is_some() || !is_waited_for)
                    && self.journal.wait_for(&work).is_none()
                    && registry.kind_of(&head.key).is_some()
                {
                    self.queue.send(&Job::Resume { stream: head.key }).await?;
                    resumed += 1;
                }
            }
        }
        Ok(resumed)
    }

    /// Throttling can send a message here before any stream exists, so it is journalled first.
    async fn rescue_dead_letters(
        &self,
        handlers: &Handlers,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let Some(dead_letters) = &self.dead_letters else { return Ok(()) };
        let mut result = Ok(());
        while self.has_time(deadline) {
            let letters = dead_letters.receive().await?;
            if letters.is_empty() {
                break;
            }
            for letter in letters {
                match self.rescue(handlers, &letter, deadline).await {
                    Ok(()) => dead_letters.delete(&letter).await?,
                    Err(fault) => result = Err(fault),
                }
            }
            result.clone()?;
        }
        result
    }

    async fn rescue(
        &self,
        handlers: &Handlers,
        letter: &DeadLetter,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let job = serde_json::from_str::<Job>(&letter.body).ok();
        if let Some(job) = &job {
            for handler in handlers {
                handler.rescue(job, deadline).await?;
            }
        }
        let body = job.is_none().then(|| clip(&letter.body, 8000));
        let id = DeadLetterId::new(hashed_key([letter.body.as_str()]));
        self.journal.create::<Rescue>(&id, &[RescueEvent::Rescued { body }]).await?;
        self.metrics.record(Metric::DeadLetter);
        tracing::warn!(dead_letter.id = %id, understood = job.is_some(), "dead letter journalled");
        Ok(())
    }

    pub async fn strange_dead_letters(&self) -> Result<Vec<Finding>, Fault> {
        let text = "A message in the dead-letter queue was no job. Its text is in this stream.";
        let rescues = self.journal.list_all::<Rescue>(Query::all::<Rescue>()).await?.into_iter();
        let strange = rescues.filter(|(_, rescue)| !rescue.facts.was_understood);
        let note = |(id, _)| Finding::new(Severity::Note, StreamKey::of::<Rescue>(&id), text);
        Ok(strange.map(note).collect())
    }

    async fn note_sweep(&self) -> Result<(), Fault> {
        let now = self.journal.now();
        let note = |state: &State<Sweeps>| {
            let is_time = state.facts.latest.is_none_or(|latest| {
                now.duration_since(latest) >= NOTE_EVERY || self.journal.is_in_the_future(latest)
            });
            is_time.then_some(SweepEvent::Swept)
        };
        self.journal.append_if(&day_of(now), note).await.map(drop)
    }

    fn has_time(&self, deadline: Deadline) -> bool {
        deadline.ensure(self.journal.now(), EFFECT_TIME).is_ok()
    }
}

/// To within ten minutes. `None` if no sweep has run today or yesterday. One that was noted by a
/// clock that ran ahead does not count.
pub async fn last_sweep(journal: &Journal) -> Result<Option<Timestamp>, Fault> {
    let now = journal.now();
    for day in [now, now - SignedDuration::from_hours(24)] {
        let noted = journal.trail::<Sweeps>(&day_of(day)).await?.into_iter().map(|it| it.at);
        if let Some(latest) = noted.filter(|at| !journal.is_in_the_future(*at)).max() {
            return Ok(Some(latest));
        }
    }
    Ok(None)
}

pub async fn has_ever_swept(journal: &Journal) -> Result<bool, Fault> {
    let first = journal.store().list(&Query { limit: 1, ..Query::all::<Sweeps>() }).await?;
    Ok(!first.items.is_empty())
}

docket_core::identity!(Day);

fn day_of(time: Timestamp) -> Day {
    Day::new(time.strftime("%Y-%m-%d").to_string())
}

/// One stream a day, so that none grows for ever.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Sweeps {
    latest: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum SweepEvent {
    Swept,
}

impl Stream for Sweeps {
    const KIND: &'static str = "sweep";
    type Id = Day;
    type Event = SweepEvent;

    fn apply(&mut self, at: Timestamp, _: &SweepEvent) {
        self.latest = Some(at);
    }
}

docket_core::identity!(DeadLetterId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Rescue {
    was_understood: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum RescueEvent {
    /// The body is kept only if it is no job. A job lives on in its own stream.
    Rescued { body: Option<String> },
}

impl Stream for Rescue {
    const KIND: &'static str = "dead-letter";
    type Id = DeadLetterId;
    type Event = RescueEvent;

    fn apply(&mut self, _: Timestamp, RescueEvent::Rescued { body }: &RescueEvent) {
        self.was_understood = body.is_none();
    }
}
