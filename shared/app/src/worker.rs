//! Everything that reads and files, made from the ports.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::job::Handler;
use docket_core::ports::{Chat, Destination, Listener, SecretName};
use docket_events::Courier;
use docket_pipeline::{Desk, FiledCopies, Pipeline, Services, Worker};
use docket_slack::Slack;

use crate::{ModelAccess, Ports, Settings, reader};

pub struct App {
    pub services: Services,
    pub desk: Desk,
    pub worker: Worker,
    /// `None` in a process that has no bot token and can get none.
    pub slack: Option<Arc<Slack>>,
}

impl App {
    /// Makes no outside call, so that one service's outage cannot keep a worker from starting.
    pub async fn new(settings: &Settings, ports: &Ports) -> Result<Self, Fault> {
        let Ports { journal, store, queue, metrics, .. } = ports.clone();
        let desk = ports.desk(settings);
        let has_slack = !ports.secrets_are_fixed
            || ports.secrets.get(SecretName::SlackBotToken).await?.is_some();
        let slack = has_slack.then(|| ports.slack(settings));
        let chat = slack.clone().map(|slack| slack as Arc<dyn Chat>);

        // Those that give a link come before the ledgers that show it.
        let mut destinations: Vec<Arc<dyn Destination>> = Vec::new();
        let mut listeners: Vec<Arc<dyn Listener>> = Vec::new();
        let mut handlers: Vec<Arc<dyn Handler>> = Vec::new();
        destinations.push(Arc::new(FiledCopies::new(store.clone())));
        destinations.extend(ports.ledger.clone());

        let intake = ports.intake(settings);
        listeners.push(Arc::new(intake.clone()));
        let courier = Courier::new(intake, ports.http.clone(), chat.clone(), ports.sms.clone());
        // A bucket has a lifecycle rule for staged files, and a folder has none.
        let is_folder = ports.ledger.is_some();
        handlers.push(Arc::new(if is_folder { courier.tidying(store.clone()) } else { courier }));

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
        handlers.push(Arc::new(Pipeline::new(services.clone(), settings.policy.clone())));
        let worker = Worker::new(journal, queue, ports.dead_letters.clone(), handlers, metrics);
        Ok(Self { services, desk, worker, slack })
    }
}
