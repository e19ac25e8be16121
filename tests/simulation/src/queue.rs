//! A queue that behaves as SQS may: unordered, late, twice over, and with a dead-letter queue.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::job::{JOB_TIME, Job};
use docket_core::ports::{DeadLetter, DeadLetters, Queue};
use futures::future::BoxFuture;
use jiff::SignedDuration;

use crate::chaos::{Chaos, Service};
use crate::services::as_fault;

/// Runs one job on some worker.
pub type Consumer = Box<dyn Fn(Job) -> BoxFuture<'static, Result<(), Fault>> + Send + Sync>;

/// Shorter than a stack's, so that redeliveries meet live leases more often.
const VISIBILITY: SignedDuration = JOB_TIME;

pub const CLOCK_SKEW_MAX: SignedDuration = SignedDuration::from_secs(3);

struct Message {
    body: String,
    receives: u32,
    /// Counts reschedulings, so that a superseded timer does nothing.
    turn: u32,
}

#[derive(Default)]
struct Contents {
    sent: u64,
    waiting: BTreeMap<u64, Message>,
    dead: BTreeMap<u64, String>,
    ever_dead: usize,
}

struct Inner {
    chaos: Arc<Chaos>,
    receives_max: u32,
    consumer: Consumer,
    contents: Mutex<Contents>,
}

#[derive(Clone)]
pub struct Sqs(Arc<Inner>);

impl Sqs {
    pub fn new(chaos: Arc<Chaos>, receives_max: u32, consumer: Consumer) -> Self {
        Self(Arc::new(Inner { chaos, receives_max, consumer, contents: Mutex::default() }))
    }

    pub fn is_empty(&self) -> bool {
        let contents = self.contents();
        contents.waiting.is_empty() && contents.dead.is_empty()
    }

    pub fn dead_letters_ever(&self) -> usize {
        self.contents().ever_dead
    }

    fn push(&self, body: String) {
        let chaos = &self.0.chaos;
        let id = {
            let mut contents = self.contents();
            contents.sent += 1;
            let id = contents.sent;
            contents.waiting.insert(id, Message { body, receives: 0, turn: 0 });
            id
        };
        let longest = if chaos.strikes(2.0) {
            SignedDuration::from_mins(10)
        } else {
            SignedDuration::from_millis(100)
        };
        self.show_after(id, chaos.up_to(longest));
    }

    fn show_after(&self, id: u64, delay: SignedDuration) {
        let Some(turn) = self.contents().waiting.get_mut(&id).map(|message| {
            message.turn += 1;
            message.turn
        }) else {
            return;
        };
        let (queue, chaos) = (self.clone(), &self.0.chaos);
        let skew = if chaos.strikes(10.0) {
            chaos.up_to(CLOCK_SKEW_MAX * 2) - CLOCK_SKEW_MAX
        } else {
            SignedDuration::ZERO
        };
        chaos.scheduler.spawn_skewed(skew, async move {
            queue.0.chaos.scheduler.wait(delay).await;
            if let Some(job) = queue.receive_job(id, turn) {
                queue.consume(id, job).await;
            }
        });
    }

    fn receive_job(&self, id: u64, turn: u32) -> Option<Job> {
        let mut contents = self.contents();
        let message = contents.waiting.get_mut(&id).filter(|message| message.turn == turn)?;
        message.receives += 1;
        if message.receives <= self.0.receives_max {
            return Some(serde_json::from_str(&message.body).unwrap());
        }
        let body = contents.waiting.remove(&id)?.body;
        contents.dead.insert(id, body);
        contents.ever_dead += 1;
        None
    }

    async fn consume(&self, id: u64, job: Job) {
        self.show_after(id, VISIBILITY);
        // A throttled function spends the receive without ever seeing the message.
        if self.0.chaos.strikes(1.0) {
            return;
        }
        match (self.0.consumer)(job).await {
            Ok(()) => drop(self.contents().waiting.remove(&id)),
            Err(fault) => {
                let wait = fault.retry_after.unwrap_or(SignedDuration::from_secs(5));
                self.show_after(id, wait.max(SignedDuration::from_secs(1)));
            }
        }
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.contents.lock().unwrap()
    }

    async fn call<T: Send + 'static>(
        &self,
        name: &str,
        effect: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, Fault> {
        let queue = self.clone();
        self.0
            .chaos
            .call(Service::Queue, format!("queue {name}"), async move { effect(&queue) })
            .await
            .map_err(as_fault)
    }
}

#[async_trait]
impl Queue for Sqs {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        let body = serde_json::to_string(job).unwrap();
        self.call("send", move |queue| {
            if queue.0.chaos.strikes(3.0) {
                queue.push(body.clone());
            }
            queue.push(body);
        })
        .await
    }
}

#[async_trait]
impl DeadLetters for Sqs {
    async fn receive(&self) -> Result<Vec<DeadLetter>, Fault> {
        let letter = |(id, body): (&u64, &String)| DeadLetter {
            receipt: id.to_string(),
            body: body.clone(),
        };
        self.call("receive dead letters", move |queue| {
            queue.contents().dead.iter().take(10).map(letter).collect()
        })
        .await
    }

    async fn delete(&self, letter: &DeadLetter) -> Result<(), Fault> {
        let id: u64 = letter.receipt.parse().unwrap();
        self.call("delete dead letter", move |queue| drop(queue.contents().dead.remove(&id))).await
    }
}
