//! Everything that reads and files, made from the ports. A new destination or handler is added here.

use std::sync::{Arc, Mutex, PoisonError};

use docket_api::StagedFiles;
use docket_books::settings::values;
use docket_books::{Books, Settings, StatementReader};
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::ports::{Chat, Destination, Listener, Reader, SecretName};
use docket_events::Dispatcher;
use docket_google::Google;
use docket_google::auth::Tokens;
use docket_jobs::{Handler, Worker};
use docket_mailbox::{Imap, MailServer, Mailbox};
use docket_pipeline::{FiledCopies, Pipeline, Services, VerifyReport};
use docket_slack_app::SlackApp;

use crate::google::{TARGETS, google_settings, unusable};
use crate::ports::Ports;

const CACHE_SIZE: usize = 10_000;

/// The parts that a simulation cannot run, and so supplies its own of.
pub trait Adapters: Send + Sync {
    fn reader(&self, settings: &Settings, ports: &Ports) -> Result<Arc<dyn Reader>, Fault>;

    fn statements(&self) -> Arc<dyn StatementReader>;

    fn google_tokens(
        &self,
        settings: &docket_google::GoogleSettings,
        ports: &Ports,
    ) -> Arc<dyn Tokens>;

    fn mail_server(&self, ports: &Ports) -> Arc<dyn MailServer> {
        Arc::new(Imap { secrets: ports.secrets.clone(), http: ports.http.clone() })
    }

    fn handlers(&self, _settings: &Settings, _ports: &Ports) -> Vec<Arc<dyn Handler>> {
        Vec::new()
    }
}

/// A worker that follows the books' settings: it is wired again whenever they change.
pub struct App {
    ports: Ports,
    adapters: Arc<dyn Adapters>,
    latest: Mutex<Option<Arc<Wiring>>>,
}

/// The parts of a worker, under one set of settings.
pub struct Wiring {
    pub books: Books,
    pub worker: Arc<Worker>,
    pub google: Google,
    pipeline: Arc<Pipeline>,
    has_slack: bool,
}

impl App {
    /// Makes no outside call, so that one service's outage cannot keep a worker from starting.
    pub fn new(ports: Ports, adapters: Arc<dyn Adapters>) -> Self {
        Self { ports, adapters, latest: Mutex::default() }
    }

    /// `Ok` means that the job's message can be deleted.
    pub async fn run(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        self.wiring().await?.worker.run(job, deadline).await
    }

    pub async fn wiring(&self) -> Result<Arc<Wiring>, Fault> {
        let (ports, books) = (&self.ports, self.ports.books().await?);
        let has_slack =
            !ports.is_folder || ports.secrets.get(SecretName::SlackBotToken).await?.is_some();
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_current = |it: &&Arc<Wiring>| {
            it.books.settings() == books.settings() && it.has_slack == has_slack
        };
        match latest.as_ref().filter(is_current) {
            Some(wiring) => Ok(wiring.clone()),
            None => Ok(latest.insert(Arc::new(self.wire(books, has_slack)?)).clone()),
        }
    }

    fn wire(&self, books: Books, has_slack: bool) -> Result<Wiring, Fault> {
        let (ports, settings) = (&self.ports, books.settings());
        let Ports { journal, store, queue, http, metrics, sms, .. } = ports.clone();
        let (slack, intake) = (ports.slack()?, ports.intake());
        let chat = has_slack.then(|| slack.clone() as Arc<dyn Chat>);
        let targets = google_settings(settings);
        let google = ports.google(&targets.clone().unwrap_or_default(), self.adapters.as_ref());

        let mut destinations: Vec<Arc<dyn Destination>> =
            vec![Arc::new(FiledCopies::new(store.clone()))];
        destinations.extend(targets.err().iter().flat_map(|fault| unusable(settings, fault)));
        destinations.extend(google.destinations());
        destinations.extend(ports.ledger.clone());
        // Drive gives the link that ledgers show, and the ledger at hand need not wait for Google's.
        destinations.sort_by_key(|destination| destination.id().kind() == "sheet");
        let is_off = |name| {
            settings.is_turned_off(name) || !ports.is_folder && settings.text(name).is_none()
        };
        let mailbox = Arc::new(ports.mailbox(books.clone(), chat.clone(), self.adapters.as_ref()));
        let mut listeners: Vec<Arc<dyn Listener>> = vec![Arc::new(intake.clone()), mailbox.clone()];
        listeners.extend(google.listener());

        let pipeline = Arc::new(Pipeline::new(Services {
            books: books.clone(),
            store: store.clone(),
            reader: self.adapters.reader(settings, ports)?,
            statements: self.adapters.statements(),
            http: http.clone(),
            chat: chat.clone(),
            destinations,
            turned_off: TARGETS
                .into_iter()
                .filter(|(name, _)| is_off(name))
                .map(|(_, it)| it)
                .collect(),
            listeners,
            metrics: metrics.clone(),
            cache_capacity: settings.read("cache-size", values::count)?.unwrap_or(CACHE_SIZE),
        }));
        let mut handlers: Vec<Arc<dyn Handler>> = vec![
            // First, since it turns away the uploads that are not for the pipeline.
            Arc::new(SlackApp::new(slack, books.clone(), store.clone())),
            pipeline.clone(),
            Arc::new(Dispatcher { intake, books: books.clone(), http, chat, sms }),
            Arc::new(google.clone()),
        ];
        // A bucket has a lifecycle rule for staged files; a folder has none.
        handlers.extend(
            ports.is_folder.then(|| Arc::new(StagedFiles { journal: journal.clone(), store }) as _),
        );
        handlers.extend(self.adapters.handlers(settings, ports));
        // Last, since a full mailbox takes whatever time a sweep has left.
        handlers.push(mailbox);
        let worker =
            Arc::new(Worker::new(journal, queue, ports.dead_letters.clone(), handlers, metrics));
        Ok(Wiring { books, worker, google, pipeline, has_slack })
    }
}

impl Ports {
    /// With no folder and no sheet it has no destinations, and never asks for credentials.
    pub fn google(
        &self,
        settings: &docket_google::GoogleSettings,
        adapters: &dyn Adapters,
    ) -> Google {
        let Self { journal, store, http, .. } = self.clone();
        Google::new(settings, journal, store, http, adapters.google_tokens(settings, self))
    }

    pub fn mailbox(
        &self,
        books: Books,
        chat: Option<Arc<dyn Chat>>,
        adapters: &dyn Adapters,
    ) -> Mailbox {
        Mailbox { books, store: self.store.clone(), server: adapters.mail_server(self), chat }
    }
}

impl Wiring {
    /// A repair may queue work, which the caller should see through.
    pub async fn verify(&self, repair: bool) -> Result<VerifyReport, Fault> {
        self.pipeline.verify(self.worker.audit(repair).await?, repair).await
    }
}
