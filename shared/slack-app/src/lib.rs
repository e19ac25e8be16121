//! What people do in Slack beyond uploading, and what Docket does there unasked.
//!
//! [`SlackApp`] is the worker's handler for buttons, forms, `/docket` and App Home, and decides
//! which uploads reach the pipeline. Its share of each sweep is the catch-up on missed uploads
//! and the daily digest.

mod catch_up;
mod channels;
mod commands;
mod decisions;
mod digest;
mod export;
mod home;
mod intake;
mod lists;
mod payments;
mod tasks;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
pub use catch_up::{Backfilled, THREAD_WINDOW, backfill};
pub use channels::{Channel, joined_channels};
use docket_books::Books;
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::journal::Journal;
use docket_core::ports::Store;
use docket_jobs::{Handler, Registry};
use docket_slack::Slack;
use docket_slack::task::{Intent, Task};
use jiff::Timestamp;

use crate::catch_up::CatchUpCursor;
use crate::digest::{Digest, DigestDay, Reminders};
use crate::intake::TurnedAway;

pub struct SlackApp {
    slack: Arc<Slack>,
    books: Books,
    store: Arc<dyn Store>,
    /// Catch-up rests until then, to stay within Slack's rate limits however often sweeps come.
    resting_until: Mutex<Timestamp>,
}

impl SlackApp {
    /// It can be built before there is a bot token. Its sweep then does nothing in Slack.
    pub fn new(slack: Arc<Slack>, books: Books, store: Arc<dyn Store>) -> Self {
        Self { slack, books, store, resting_until: Mutex::new(Timestamp::MIN) }
    }

    fn journal(&self) -> &Journal {
        self.books.journal()
    }
}

fn task_of(task: &serde_json::Value) -> Result<Task, Fault> {
    serde_json::from_value(task.clone()).map_err(|_| {
        Fault::misconfigured("The worker is older than the ingress. Deploy both together.")
    })
}

#[async_trait]
impl Handler for SlackApp {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        registry.add::<CatchUpCursor>();
        registry.add::<DigestDay>();
        registry.add::<Reminders>();
        registry.add_resumed_by::<TurnedAway>(self.clone());
        registry.add_resumed_by::<Digest>(self);
    }

    async fn handle(&self, job: &Job, deadline: Deadline) -> Option<Result<(), Fault>> {
        match job {
            Job::Slack { task } => {
                Some(async { self.perform(&task_of(task)?, deadline).await }.await)
            }
            Job::Uploads { uploads } => match self.takes_in(uploads).await {
                Ok(true) => None,
                turned_away => Some(turned_away.map(drop)),
            },
            _ => None,
        }
    }

    /// A question that went unanswered this long is stale, and can be asked again. A decision is not.
    async fn rescue(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        if let Job::Uploads { uploads } = job
            && self.takes_in(uploads).await?
        {
            for upload in uploads {
                self.books.admit(upload).await?;
            }
        }
        let Job::Slack { task } = job else { return Ok(()) };
        let task = task_of(task)?;
        match task.ask {
            Intent::Decision { .. } | Intent::Retry { .. } => self.attempt(&task, deadline).await,
            Intent::Command { .. } | Intent::Home | Intent::Form => Ok(()),
        }
    }

    async fn sweep(&self, deadline: Deadline) -> Result<(), Fault> {
        if !self.slack.has_token().await? {
            return Ok(());
        }
        let caught_up = self.catch_up(deadline).await;
        let digested = self.plan_digests(deadline).await;
        caught_up.and(digested)
    }
}
