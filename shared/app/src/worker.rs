//! Everything that reads and files, made from the ports.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::Audit;
use docket_core::ports::{Chat, Destination, ExposeSecret, Listener, SecretName};
use docket_events::{Config, Courier};
use docket_google::Google;
use docket_pipeline::{Desk, FiledCopies, Pipeline, Services, Worker};
use docket_slack::Slack;
use docket_slack_app::SlackApp;

use crate::google::Unusable;
use crate::{Examiner, ModelAccess, Ports, Settings, reader};

pub struct App {
    pub services: Services,
    pub desk: Desk,
    pub worker: Worker,
    pub google: Google,
    pub slack: Arc<Slack>,
}

impl App {
    /// Makes no outside call, so that one service's outage cannot keep a worker from starting.
    pub async fn new(settings: &Settings, ports: &Ports) -> Result<Self, Fault> {
        if ports.secrets_are_fixed {
            check_config(ports).await?;
        }
        let Ports { journal, store, queue, metrics, .. } = ports.clone();
        let desk = ports.desk(settings);
        let has_slack = !ports.secrets_are_fixed
            || ports.secrets.get(SecretName::SlackBotToken).await?.is_some();
        let slack = ports.slack(settings);
        let chat = has_slack.then(|| slack.clone() as Arc<dyn Chat>);

        let mut courier = Courier::new(
            ports.intake(settings),
            ports.http.clone(),
            chat.clone(),
            ports.sms.clone(),
        );
        if ports.ledger.is_some() {
            // A bucket has a lifecycle rule for staged files; a folder has none.
            courier = courier.tidying(store.clone());
        }
        let slack_app =
            SlackApp::new(slack.clone(), desk.clone(), store.clone(), slack_settings(settings));
        let mut handlers: Vec<Arc<dyn Handler>> =
            vec![Arc::new(courier), Arc::new(slack_app), Arc::new(ModelUsage)];
        let mut listeners: Vec<Arc<dyn Listener>> = vec![Arc::new(ports.intake(settings))];

        // Those that give a link come before the ledgers that show it.
        let mut destinations: Vec<Arc<dyn Destination>> = Vec::new();
        destinations.push(Arc::new(FiledCopies::new(store.clone())));
        let google_settings = settings.google();
        let google = ports.google(&google_settings.clone().unwrap_or_default());
        if let Err(fault) = google_settings {
            destinations.push(Arc::new(Unusable(fault)));
        }
        destinations.extend(google.destinations());
        listeners.extend(google.listener());
        handlers.push(Arc::new(google.clone()));
        destinations.extend(ports.ledger.clone());

        let services = Services {
            journal: journal.clone(),
            store,
            queue: queue.clone(),
            reader: reader(settings, ModelAccess::of(ports))?,
            chat,
            destinations,
            listeners,
            metrics: metrics.clone(),
        };
        handlers.push(Arc::new(Examiner::new(settings, ports)));
        handlers.push(Arc::new(Pipeline::new(services.clone(), settings.policy.clone())));
        let worker = Worker::new(journal, queue, ports.dead_letters.clone(), handlers, metrics);
        Ok(Self { services, desk, worker, google, slack })
    }
}

fn slack_settings(settings: &Settings) -> docket_slack_app::Settings {
    docket_slack_app::Settings {
        time_zone: settings.policy.time_zone.clone(),
        locale: settings.locale,
        reviewers: settings.reviewers.clone(),
        digest_channel: settings.digest_channel.clone(),
        digest_hour: settings.digest_hour,
    }
}

/// A file that is read once cannot be mended while the process runs, so it is refused at the start.
async fn check_config(ports: &Ports) -> Result<(), Fault> {
    let Some(text) = ports.secrets.get(SecretName::Config).await? else { return Ok(()) };
    Config::parse(text.expose_secret()).map(drop).map_err(|errors| {
        let line = errors.first().map_or(1, |error| error.line);
        Fault::misconfigured(format!(
            "DOCKET_CONFIG: the file has an error on line {line}. Run `docket config check` on it."
        ))
    })
}

/// Takes no job. It has `docket verify` check the streams that count model calls.
struct ModelUsage;

#[async_trait]
impl Handler for ModelUsage {
    fn accepts(&self, _: &Job) -> bool {
        false
    }

    async fn handle(&self, _: &Job, _: Deadline) -> Result<(), Fault> {
        Ok(())
    }

    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault> {
        audit.check::<docket_models::Usage>().await
    }
}
