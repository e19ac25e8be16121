//! What people do in Slack beyond uploading, and what Docket does there unasked.
//!
//! [`SlackApp`] is the worker's handler for buttons, forms, `/docket` and App Home. Its share of
//! each sweep is the catch-up on missed uploads and the daily digest.

mod access;
mod catch_up;
mod commands;
mod digest;
mod directory;
mod export;
mod home;
mod lists;
mod tasks;
mod waiting;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
pub use catch_up::{Backfilled, THREAD_WINDOW, backfill};
pub use directory::{Channel, intake_channels};
use docket_core::Fault;
use docket_core::ids::{ChannelId, UserId};
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::{Audit, Journal};
use docket_core::ports::Store;
use docket_core::typed::Locale;
use docket_pipeline::Desk;
use docket_slack::Slack;
use docket_slack::task::{Ask, Task};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::catch_up::{Cursor, Start};
use crate::digest::{Digest, DigestDay};

#[derive(Debug, Clone)]
pub struct Settings {
    pub time_zone: TimeZone,
    pub locale: Locale,
    /// With nobody listed, the members of an intake channel review.
    pub reviewers: Vec<UserId>,
    /// Without one, each channel gets a digest of its own uploads.
    pub digest_channel: Option<ChannelId>,
    /// The hour of the day from which the digest is posted. `None` turns it off.
    pub digest_hour: Option<i8>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            time_zone: TimeZone::UTC,
            locale: Locale::default(),
            reviewers: Vec::new(),
            digest_channel: None,
            digest_hour: Some(9),
        }
    }
}

pub struct SlackApp {
    slack: Arc<Slack>,
    desk: Desk,
    store: Arc<dyn Store>,
    settings: Settings,
    /// Catch-up rests until then, to stay within Slack's rate limits however often sweeps come.
    resting_until: Mutex<Timestamp>,
}

impl SlackApp {
    /// It can be built before there is a bot token. Its sweep then does nothing in Slack.
    pub fn new(slack: Arc<Slack>, desk: Desk, store: Arc<dyn Store>, settings: Settings) -> Self {
        Self { slack, desk, store, settings, resting_until: Mutex::new(Timestamp::MIN) }
    }

    fn journal(&self) -> &Journal {
        self.desk.journal()
    }

    fn today(&self) -> Date {
        self.journal().now().to_zoned_datetime(self.settings.time_zone.clone()).date()
    }
}

fn task_of(task: &serde_json::Value) -> Result<Task, Fault> {
    serde_json::from_value(task.clone()).map_err(|_| {
        Fault::misconfigured("The worker is older than the ingress. Deploy both together.")
    })
}

#[async_trait]
impl Handler for SlackApp {
    fn accepts(&self, job: &Job) -> bool {
        match job {
            Job::Slack { .. } => true,
            Job::Resume { stream } => stream.id::<Digest>().is_some(),
            _ => false,
        }
    }

    async fn handle(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        match job {
            Job::Slack { task } => self.perform(&task_of(task)?, deadline).await,
            Job::Resume { stream } => match stream.id::<Digest>() {
                Some(id) => self.post_digest(&id, deadline).await,
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// A question that went unanswered this long is stale, and can be asked again. A decision is not.
    async fn rescue(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        let Job::Slack { task } = job else { return Ok(()) };
        let task = task_of(task)?;
        match task.ask {
            Ask::Decision { .. } | Ask::Retry { .. } => self.attempt(&task, deadline).await,
            Ask::Command { .. } | Ask::Home | Ask::Form => Ok(()),
        }
    }

    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault> {
        audit.check::<Start>().await?;
        audit.check::<Cursor>().await?;
        audit.check::<DigestDay>().await?;
        audit.check::<Digest>().await
    }

    async fn sweep(&self, deadline: Deadline) -> Result<(), Fault> {
        let start = catch_up::start_of_books(self.journal()).await?;
        if !self.slack.has_token().await? {
            return Ok(());
        }
        let caught_up = self.catch_up(start, deadline).await;
        let digested = self.plan_digests(deadline).await;
        caught_up.and(digested)
    }
}
