//! What differs between a stack and a folder.

use std::sync::Arc;

use docket_books::settings::Variables;
use docket_books::{Books, BooksPorts, Settings};
use docket_core::Fault;
use docket_core::journal::Journal;
use docket_core::ports::{
    DeadLetters, Destination, Http, Metrics, NoMetrics, Queue, Secrets, Sms, Store, UploadUrls,
};
use docket_events::Intake;
use docket_slack::Slack;

#[derive(Clone)]
pub struct Ports {
    pub journal: Journal,
    pub store: Arc<dyn Store>,
    pub queue: Arc<dyn Queue>,
    pub secrets: Arc<dyn Secrets>,
    pub variables: Variables,
    /// A folder is shared by processes that each have their own variables and secrets. A stack
    /// has one worker, whose secrets may be stored at any time.
    pub is_folder: bool,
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
    /// With no metrics and none of the optional ports.
    pub fn new(
        journal: Journal,
        store: Arc<dyn Store>,
        queue: Arc<dyn Queue>,
        secrets: Arc<dyn Secrets>,
        variables: Variables,
        http: Arc<dyn Http>,
    ) -> Self {
        Self {
            journal,
            store,
            queue,
            secrets,
            variables,
            is_folder: false,
            http,
            metrics: Arc::new(NoMetrics),
            dead_letters: None,
            sms: None,
            upload_urls: None,
            ledger: None,
            #[cfg(feature = "bedrock")]
            aws: None,
        }
    }

    pub fn of_books(&self) -> BooksPorts {
        let Self { journal, queue, variables, .. } = self.clone();
        BooksPorts { journal, queue, variables }
    }

    pub async fn books(&self) -> Result<Books, Fault> {
        Books::open(&self.of_books()).await
    }

    pub fn intake(&self) -> Intake {
        let Self { journal, queue, secrets, .. } = self.clone();
        Intake::new(journal, queue, secrets)
    }

    /// It asks for the bot token at each call, so it can be made before there is one.
    pub fn slack(&self) -> Result<Arc<Slack>, Fault> {
        let api_url = Settings::read_variable(&self.variables, "slack-api-url", str::parse)?;
        let (http, secrets, clock) =
            (self.http.clone(), self.secrets.clone(), self.journal.clock().clone());
        Ok(Arc::new(Slack::new(http, secrets, clock, api_url.unwrap_or_default())))
    }
}
