//! The checks of `docket doctor` that only a worker can make, because they depend on its role, its
//! settings and the files that were deployed with it.

mod reading;

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::Settings;
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Stream, StreamKey};
use docket_jobs::{Handler, Registry, Resume};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Live;
use super::reading::ReaderSettings;
use crate::google::google_settings;
use crate::ports::Ports;

const LOOK_EVERY: SignedDuration = SignedDuration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Ok,
    /// Not in use, or not checked because of another problem.
    Skipped,
    /// Worth a look, though bills are being filed.
    Warning,
    Problem,
}

/// What one link was found to be like.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub check: String,
    pub status: Health,
    pub detail: String,
    pub fix: Option<String>,
}

impl Check {
    pub fn new(check: &str, status: Health, detail: impl Into<String>) -> Self {
        Self { check: check.to_owned(), status, detail: detail.into(), fix: None }
    }

    pub fn ok(check: &str, detail: impl Into<String>) -> Self {
        Self::new(check, Health::Ok, detail)
    }

    pub fn skipped(check: &str, detail: impl Into<String>) -> Self {
        Self::new(check, Health::Skipped, detail)
    }

    pub fn warning(check: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..Self::new(check, Health::Warning, detail) }
    }

    pub fn problem(check: &str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Health::Problem, ..Self::warning(check, detail, fix) }
    }

    /// A fault's first sentence is the cause, and the rest is the next step. `usual_fix` serves
    /// where there is no rest.
    pub fn failed(check: &str, fault: &Fault, usual_fix: &str) -> Self {
        let message = fault.message.replace(" Run `docket doctor`.", "");
        match message.split_once(". ") {
            Some((cause, fix)) => Self::problem(check, format!("{cause}."), fix),
            None => Self::problem(check, message, usual_fix),
        }
    }
}

docket_core::identity!(CheckupId);

/// A worker's answer to one run of `docket doctor`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Checkup {
    checks: Vec<Check>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CheckupEvent {
    Examined { checks: Vec<Check> },
}

impl Stream for Checkup {
    const KIND: &'static str = "checkup";
    type Id = CheckupId;
    type Event = CheckupEvent;

    fn apply(&mut self, _: Timestamp, CheckupEvent::Examined { checks }: &CheckupEvent) {
        self.checks.clone_from(checks);
    }
}

pub struct Doctor {
    settings: Settings,
    ports: Ports,
}

impl Doctor {
    pub fn new(settings: &Settings, ports: &Ports) -> Self {
        Self { settings: settings.clone(), ports: ports.clone() }
    }

    /// Makes the checks in this process.
    pub async fn examine(&self, deadline: Deadline) -> Vec<Check> {
        let mut checks = match ReaderSettings::of(&self.settings) {
            Ok(it) => {
                vec![self.check_model(&it, deadline).await, self.check_ocr(&it, deadline).await]
            }
            Err(fault) => vec![Check::failed("model", &fault, "Correct that setting.")],
        };
        checks.extend(self.check_google().await);
        checks.extend(self.check_mailbox().await.unwrap_or_else(|fault| {
            Some(Check::failed("mailbox", &fault, "Run `docket setup mailbox`."))
        }));
        checks
    }

    async fn check_mailbox(&self) -> Result<Option<Check>, Fault> {
        let mailbox = self.ports.mailbox(self.ports.books().await?, None, &Live);
        if !mailbox.is_set() {
            return Ok(None);
        }
        let reads = format!("Docket reads {}.", mailbox.try_login().await?);
        Ok(Some(match mailbox.hold_up().await? {
            Some(why) => {
                Check::warning("mailbox", format!("{reads} {why}"), "Run `docket mailbox fetch`.")
            }
            None => Check::ok("mailbox", reads),
        }))
    }

    async fn check_google(&self) -> [Check; 2] {
        let usual_fix = "Run `docket setup google`.";
        let settings = match google_settings(&self.settings) {
            Ok(settings) => settings,
            Err(fault) => return ["drive", "sheet"].map(|it| Check::failed(it, &fault, usual_fix)),
        };
        let mut results = self.ports.google(&settings, &Live).check().await.into_iter();
        let targets =
            [("drive", settings.drive_folder.is_some()), ("sheet", settings.sheet.is_some())];
        targets.map(|(check, is_set)| match is_set.then(|| results.next()).flatten() {
            None => Check::skipped(check, "None is set."),
            Some(found) => match found.result {
                Ok(detail) => Check::ok(check, format!("Docket {detail}.")),
                Err(fault) => Check::failed(check, &fault, usual_fix),
            },
        })
    }

    /// Has a worker make them, by way of the queue. `None` if none has answered within `wait`.
    pub async fn ask_worker(&self, wait: SignedDuration) -> Result<Option<Vec<Check>>, Fault> {
        let journal = &self.ports.journal;
        let (id, asked_at) = (CheckupId::new(journal.token().as_str()), journal.now());
        self.ports.queue.send(&Job::Resume { stream: StreamKey::of::<Checkup>(&id) }).await?;
        while journal.now().duration_since(asked_at) < wait {
            journal.clock().sleep(LOOK_EVERY).await;
            let checkup = journal.load::<Checkup>(&id).await?;
            if checkup.exists() {
                return Ok(Some(checkup.facts.checks));
            }
        }
        Ok(None)
    }
}

impl Handler for Doctor {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        registry.add::<docket_models::Usage>();
        registry.add_resumed_by::<Checkup>(self);
    }
}

#[async_trait]
impl Resume<Checkup> for Doctor {
    async fn resume(&self, id: &CheckupId, deadline: Deadline) -> Result<(), Fault> {
        if self.ports.journal.load::<Checkup>(id).await?.exists() {
            return Ok(());
        }
        let answer = CheckupEvent::Examined { checks: self.examine(deadline).await };
        self.ports.journal.create::<Checkup>(id, &[answer]).await.map(drop)
    }
}
