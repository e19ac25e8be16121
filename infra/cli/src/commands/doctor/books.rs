//! The books themselves, and whether their work is getting done.

use bytes::Bytes;
use docket_app::Check;
use docket_books::settings::variable_of;
use docket_books::{Document, Waiting};
use docket_core::Fault;
use docket_core::journal::Query;
use docket_core::ports::{ExposeSecret, SecretName};
use docket_events::Config;
use docket_jobs::{has_ever_swept, last_sweep};
use jiff::SignedDuration;

use super::Checks;
use crate::commands::setup::{business, describe};
use crate::output::counted;
use crate::site::Location;

/// More than the workers clear in a minute or two.
const BACKLOG_USUAL_MAX: u64 = 100;

/// A stack sweeps every five minutes, and the journal notes one sweep in ten minutes.
const SWEEP_SILENCE_MAX: SignedDuration = SignedDuration::from_mins(20);

const TRY_AGAIN: &str = "Run this again in a minute.";

impl Checks<'_> {
    pub(super) async fn check_storage(&self) -> Check {
        match self.try_storage().await {
            Ok(()) => {
                Check::ok("books", "The journal answers, and a test file was kept and removed.")
            }
            Err(fault) => Check::failed("books", &fault, TRY_AGAIN),
        }
    }

    async fn try_storage(&self) -> Result<(), Fault> {
        let (journal, store) = (self.site.journal(), &self.site.ports.store);
        journal.list::<Document>(&Query { limit: 1, ..Query::all::<Document>() }).await?;
        let key = format!("staged/doctor-{}", journal.token());
        let bytes = Bytes::from_static(b"Written by docket doctor.");
        store.create(&key, bytes.clone(), "text/plain").await?;
        let read = store.get(&key).await?;
        store.delete(&key).await?;
        match read == Some(bytes) {
            true => Ok(()),
            false => Err(Fault::outage("A test file came back changed. Run `docket verify`.")),
        }
    }

    pub(super) fn check_settings(&self) -> Check {
        let overridden = self.site.settings().all.iter().filter(|it| it.overrides.is_some());
        let conflicts: Vec<_> = overridden
            .map(|it| {
                format!(
                    "{} is not used, since the books set {} otherwise.",
                    variable_of(it.name),
                    it.name
                )
            })
            .collect();
        let list = self.context.suggest("settings list");
        match docket_app::check_settings(self.site.settings()) {
            Err(fault) => {
                Check::problem("settings", fault.message, format!("See each with `{list}`."))
            }
            Ok(()) if conflicts.is_empty() => {
                Check::ok("settings", "No variable conflicts with the books' own.")
            }
            Ok(()) => Check::warning(
                "settings",
                conflicts.join(" "),
                format!("Remove the variable, or unset the setting. See `{list}`."),
            ),
        }
    }

    pub(super) fn check_business(&self) -> Check {
        let unset = business::unanswered(self.site.settings());
        let effects: Vec<_> =
            unset.iter().map(|(name, _, it)| format!("Without {name}, {it}.")).collect();
        match unset.is_empty() {
            true => Check::ok("business", "Its name, country and tax id are set."),
            false => Check::warning(
                "business",
                effects.join(" "),
                self.run_advice("settings set NAME VALUE"),
            ),
        }
    }

    pub(super) async fn check_config(&self) -> Check {
        let text = match self.site.ports.secrets.get(SecretName::Config).await {
            Ok(Some(text)) => text,
            Ok(None) => return Check::skipped("config", "There is no config file."),
            Err(fault) => return Check::failed("config", &fault, TRY_AGAIN),
        };
        match Config::parse(text.expose_secret()) {
            Ok(config) => Check::ok("config", describe(&config)),
            // The error's own text can quote the file, which holds secrets.
            Err(errors) => Check::problem(
                "config",
                format!("Line {} has an error.", errors.first().map_or(1, |error| error.line)),
                format!("Correct the file. {}", self.run_advice("setup --config FILE")),
            ),
        }
    }

    pub(super) async fn check_queue(&self) -> Check {
        let (jobs, dead_letters) = match self.backlog().await {
            Ok(backlog) => backlog,
            Err(fault) => return Check::failed("queue", &fault, TRY_AGAIN),
        };
        let waiting = format!("It holds {}.", counted(jobs as usize, "job"));
        match (jobs, dead_letters) {
            (0, 0) => Check::ok("queue", "It is empty."),
            (_, 1..) => Check::problem(
                "queue",
                format!("The dead-letter queue holds {}.", counted(dead_letters as usize, "job")),
                "The next sweep takes them back. If they stay, read the worker's log.",
            ),
            (..=BACKLOG_USUAL_MAX, _) => Check::ok("queue", waiting),
            _ if self.is_stack() => Check::warning(
                "queue",
                waiting,
                "If the number does not fall, read the worker's log or raise WorkerConcurrency.",
            ),
            _ => Check::warning("queue", waiting, self.run_advice("serve")),
        }
    }

    /// Jobs, and dead letters where those have a queue of their own.
    async fn backlog(&self) -> Result<(u64, u64), Fault> {
        match &self.site.location {
            Location::Folder { folder, .. } => Ok((folder.queue.backlog().await?.into(), 0)),
            #[cfg(feature = "aws")]
            Location::Stack(aws) => {
                let (jobs, dead) =
                    (aws.queue().backlog().await?, aws.dead_letters().backlog().await?);
                Ok((jobs.waiting + jobs.in_flight, dead.waiting + dead.in_flight))
            }
        }
    }

    pub(super) async fn check_failures(&self) -> Check {
        match self
            .site
            .books
            .waiting(&self.site.actor)
            .await
            .map(|open| open.into_iter().filter(Waiting::has_failed).count())
        {
            Ok(0) => Check::ok("failures", "Nothing has failed."),
            Ok(failed) => Check::problem(
                "failures",
                format!("{} ran out of attempts.", counted(failed, "document")),
                format!(
                    "See why with `{}`, and mend that. {}",
                    self.context.suggest("list --status failed"),
                    self.run_advice("retry --all")
                ),
            ),
            Err(fault) => Check::failed("failures", &fault, TRY_AGAIN),
        }
    }

    pub(super) async fn check_sweep(&self) -> Check {
        let journal = self.site.journal();
        let silence = match last_sweep(journal).await {
            Ok(latest) => latest.map(|latest| journal.now().duration_since(latest)),
            Err(fault) => return Check::failed("sweep", &fault, TRY_AGAIN),
        };
        let detail = silence.map_or("None has run today or yesterday.".to_owned(), |silence| {
            let minutes = counted(silence.as_mins().max(0) as usize, "minute");
            format!("The latest on record ran {minutes} ago.")
        });
        let schedule = "Check that the worker's schedule is enabled, and read its log.";
        match silence {
            Some(silence) if silence <= SWEEP_SILENCE_MAX => Check::ok("sweep", detail),
            // Books that are only ever used through commands need no sweep.
            None if !self.is_stack() => Check::skipped("sweep", "Only `docket serve` sweeps."),
            _ if !self.is_stack() => Check::warning("sweep", detail, self.run_advice("serve")),
            None if has_ever_swept(journal).await == Ok(false) => Check::warning(
                "sweep",
                "None has run yet.",
                "A new stack sweeps within five minutes.",
            ),
            _ => Check::problem("sweep", detail, schedule),
        }
    }
}
