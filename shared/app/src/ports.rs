//! What differs between a stack and a folder.

use std::sync::Arc;

use docket_core::journal::Journal;
use docket_core::ports::{
    DeadLetters, Destination, Http, Metrics, NoMetrics, Queue, Secrets, Sms, Store, UploadUrls,
};
use docket_events::Intake;
use docket_net::Network;
use docket_pipeline::Desk;
use docket_slack::Slack;

use crate::Settings;

#[derive(Clone)]
pub struct Ports {
    pub journal: Journal,
    pub store: Arc<dyn Store>,
    pub queue: Arc<dyn Queue>,
    pub secrets: Arc<dyn Secrets>,
    /// True where they come from variables, so that one which is unset will stay so.
    pub secrets_are_fixed: bool,
    pub http: Arc<dyn Http>,
    pub metrics: Arc<dyn Metrics>,
    pub dead_letters: Option<Arc<dyn DeadLetters>>,
    pub sms: Option<Arc<dyn Sms>>,
    pub upload_urls: Option<Arc<dyn UploadUrls>>,
    /// A folder's `ledger.csv`.
    pub ledger: Option<Arc<dyn Destination>>,
    /// For `bedrock:` models.
    #[cfg(feature = "bedrock")]
    pub aws: Option<aws_config::SdkConfig>,
}

impl Ports {
    /// On the real network, with no metrics and none of the optional ports.
    pub fn new(
        journal: Journal,
        store: Arc<dyn Store>,
        queue: Arc<dyn Queue>,
        secrets: Arc<dyn Secrets>,
    ) -> Self {
        Self {
            journal,
            store,
            queue,
            secrets,
            secrets_are_fixed: false,
            http: Arc::new(Network::default()),
            metrics: Arc::new(NoMetrics),
            dead_letters: None,
            sms: None,
            upload_urls: None,
            ledger: None,
            #[cfg(feature = "bedrock")]
            aws: None,
        }
    }

    pub fn desk(&self, settings: &Settings) -> Desk {
        Desk::new(self.journal.clone(), self.queue.clone(), settings.policy.clone())
    }

    pub fn intake(&self, settings: &Settings) -> Intake {
        let Self { journal, queue, secrets, .. } = self.clone();
        Intake::new(journal, queue, secrets, self.desk(settings))
    }

    /// It asks for the bot token at each call, so it can be made before there is one.
    pub fn slack(&self, settings: &Settings) -> Arc<Slack> {
        let (api_url, clock) = (settings.slack_api_url.clone(), self.journal.clock().clone());
        Arc::new(Slack::new(self.http.clone(), self.secrets.clone(), clock, api_url))
    }
}
