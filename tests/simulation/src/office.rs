//! Docket's own wiring, on in-memory services.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use docket_app::{Adapters, App, Ports};
use docket_books::{Actor, Books, BooksPorts, Document, Settings, StatementReader};
use docket_core::Fault;
use docket_core::ids::{RecordId, hashed_key};
use docket_core::job::{Deadline, Job};
use docket_core::journal::Journal;
use docket_core::ports::{Metric, Reader, SecretName};
use docket_core::record::Record;
use docket_core::upload::Upload;
use docket_google::auth::{FixedToken, Tokens};
use docket_mailbox::MailServer;
use docket_pipeline::VerifyReport;
use docket_standins::{InProcess, google, slack};
use docket_testkit::{MemoryJournal, MemoryStore, SeededEntropy};
use futures::executor::block_on;

use crate::chaos::{Chaos, Service};
use crate::inbox::Inbox;
use crate::ledger::LedgerFile;
use crate::papers::PaperReader;
use crate::queue::Sqs;
use crate::scheduler::{Scheduler, TrueClock};
use crate::services::{Internet, Kept, Unreliable};

/// Each has its own cache, as Lambda's instances do.
const WORKERS: usize = 3;

pub const ALERTS_CHANNEL: &str = "C0ALERTS";

const CONFIG: &str = r#"
signing_secret = "whsec_c2ltdWxhdGVkLXNlY3JldC1vZi0zMi1ieXRlcy1sb25nIQ=="
channels.team.slack = "C0ALERTS"
channels.phone.sms = "+15555550100"

[[workflows]]
name = "forward"
on = ["order.*", "document.*"]
steps = [{ name = "call", call.url = "https://hooks.example/in" }]
"#;

#[derive(Debug, Clone)]
pub struct Setup {
    pub seed: u64,
    /// Beside those that name the stand-ins.
    pub variables: Vec<(&'static str, &'static str)>,
    /// Whether the books are in a folder, with a real `ledger.csv`. It makes a run much slower.
    pub has_ledger: bool,
    pub has_google: bool,
    /// Whether the events API is used, and documents are announced to its workflows.
    pub has_events: bool,
    /// After this many receives a message goes to the dead-letter queue.
    pub receives_max: u32,
}

pub const MAILBOX: [(&str, &str); 3] = [
    ("DOCKET_MAILBOX", "imaps://bills@mail.example"),
    ("DOCKET_MAIL_SENDERS", "vendor.example"),
    ("DOCKET_MAIL_CHANNEL", ALERTS_CHANNEL),
];

impl Setup {
    pub fn has_mailbox(&self) -> bool {
        self.variables.contains(&MAILBOX[0])
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 0,
            variables: Vec::new(),
            has_ledger: false,
            has_google: true,
            has_events: true,
            receives_max: 50,
        }
    }
}

/// What the world holds, whatever the journal believes.
pub struct Outside {
    pub slack: slack::Slack,
    pub google: google::Google,
    pub store: Arc<MemoryStore>,
    pub(crate) inbox: Arc<Inbox>,
    pub ledger: Option<Arc<LedgerFile>>,
    pub reader: Arc<PaperReader>,
    pub texts: Arc<Kept<String>>,
    /// Ids and bodies.
    pub webhooks: Arc<Kept<(String, String)>>,
    pub metrics: Arc<Kept<Metric>>,
}

pub struct Office {
    pub setup: Setup,
    pub scheduler: Scheduler,
    pub chaos: Arc<Chaos>,
    pub outside: Outside,
    pub database: Arc<MemoryJournal>,
    pub queue: Sqs,
    pub ingress: InProcess,
    pub ports: Ports,
    pub adapters: Arc<dyn Adapters>,
    workers: Vec<App>,
    /// Broken promises that were seen while the run went on.
    pub complaints: Kept<String>,
}

impl Outside {
    fn new(scheduler: &Scheduler, has_ledger: bool) -> Self {
        let clock = Arc::new(TrueClock(scheduler.clone()));
        let slack = slack::Slack::new(clock.clone());
        let intake_channel = slack.workspace().channels[slack::CHANNEL].clone();
        slack.workspace().channels.insert(ALERTS_CHANNEL.into(), intake_channel);
        let (store, reader, texts, webhooks, metrics) = Default::default();
        let ledger = has_ledger.then(|| Arc::new(LedgerFile::new(clock.clone())));
        Self {
            slack,
            google: google::Google::new(clock),
            inbox: Arc::default(),
            ledger,
            store,
            reader,
            texts,
            webhooks,
            metrics,
        }
    }

    /// Docket's posts in threads, which leaves out digests and notifications.
    pub fn replies(&self) -> Vec<slack::Message> {
        self.slack.posts().into_iter().filter(|post| post.thread_ts.is_some()).collect()
    }
}

impl Office {
    pub fn open(setup: Setup) -> Arc<Self> {
        Arc::new_cyclic(|office| Self::wire(setup, office.clone()))
    }

    fn wire(setup: Setup, this: Weak<Self>) -> Self {
        let scheduler = Scheduler::default();
        let chaos = Arc::new(Chaos::new(scheduler.clone(), setup.seed));
        let outside = Outside::new(&scheduler, setup.has_ledger);
        let database = Arc::<MemoryJournal>::default();
        let journal = Journal::new(
            chaos.wrap(Service::Journal, database.clone()),
            Arc::new(scheduler.clone()),
            Arc::new(SeededEntropy::new(!setup.seed)),
        );
        let queue = Sqs::new(
            chaos.clone(),
            setup.receives_max,
            Box::new(move |job| Box::pin(Self::work(this.clone(), job))),
        );
        let secrets = match setup.has_events {
            true => slack::Slack::secrets().with(SecretName::Config, CONFIG),
            false => slack::Slack::secrets(),
        };
        let internet = Internet {
            slack: chaos.wrap(Service::Slack, Arc::new(InProcess(outside.slack.router()))),
            google: chaos.wrap(Service::Google, Arc::new(InProcess(outside.google.router()))),
            webhooks: chaos.wrap(Service::Webhook, outside.webhooks.clone()),
        };
        let api_url = outside.slack.api_url();
        let in_google = [("DOCKET_DRIVE_FOLDER", google::FOLDER), ("DOCKET_SHEET", google::SHEET)];
        let variables: BTreeMap<_, _> =
            [("DOCKET_SLACK_API_URL", api_url.as_str()), ("DOCKET_RATES_URL", "none")]
                .into_iter()
                .chain(in_google.into_iter().filter(|_| setup.has_google))
                .chain(setup.variables.iter().copied())
                .map(|(name, value)| (name, value.to_owned()))
                .collect();
        let ports = Ports {
            is_folder: setup.has_ledger,
            ledger: outside.ledger.clone().map(|file| chaos.wrap(Service::Store, file) as _),
            metrics: outside.metrics.clone(),
            dead_letters: Some(Arc::new(queue.clone())),
            sms: Some(chaos.wrap(Service::Sms, outside.texts.clone())),
            ..Ports::new(
                journal,
                chaos.wrap(Service::Store, outside.store.clone()),
                Arc::new(queue.clone()),
                Arc::new(secrets),
                Arc::new(move |name: &str| variables.get(name).cloned()),
                Arc::new(internet),
            )
        };
        let adapters: Arc<dyn Adapters> = Arc::new(Scripted {
            reader: chaos.wrap(Service::Reader, outside.reader.clone()),
            inbox: chaos.wrap(Service::Mail, outside.inbox.clone()),
        });
        Self {
            workers: (0..WORKERS).map(|_| App::new(ports.clone(), adapters.clone())).collect(),
            ingress: InProcess(docket_app::router(&ports).unwrap()),
            complaints: Kept::default(),
            setup,
            scheduler,
            chaos,
            outside,
            database,
            queue,
            ports,
            adapters,
        }
    }

    /// The books as they truly stand. Reading these takes no time and meets no fault.
    pub fn true_books(&self) -> (Books, Actor) {
        let (clock, entropy) = (Arc::new(self.scheduler.clone()), Arc::new(SeededEntropy::new(0)));
        let journal = Journal::new(self.database.clone(), clock, entropy);
        let books =
            block_on(Books::open(&BooksPorts { journal, ..self.ports.of_books() })).unwrap();
        let actor = books.docket_itself();
        (books, actor)
    }

    pub fn record(&self, id: &RecordId) -> Option<Record> {
        let (books, actor) = self.true_books();
        block_on(books.record(&actor, id)).unwrap()
    }

    pub fn was_ever_booked(&self, id: &RecordId) -> bool {
        let document = block_on(self.true_books().0.journal().load::<Document>(id)).unwrap();
        document.facts.record.revisions.iter().any(|it| it.is_booked())
    }

    pub async fn verify(&self, repair: bool) -> VerifyReport {
        self.workers[0].wiring().await.unwrap().verify(repair).await.unwrap()
    }

    /// One invocation of the worker.
    pub async fn work(this: Weak<Self>, job: Job) -> Result<(), Fault> {
        let office = this.upgrade().expect("the office outlives its tasks");
        let worker = &office.workers[office.chaos.below(WORKERS)];
        worker.run(&job, Deadline::for_job_starting(office.ports.journal.now())).await?;
        // The message is about to be deleted, so this is the moment at which success is claimed.
        if let Job::Uploads { uploads } = &job {
            for upload in uploads.iter().filter(|upload| !office.was_answered(upload)) {
                office
                    .complaints
                    .keep(format!("success was reported for {}, which has no reply", upload.key));
            }
        }
        Ok(())
    }

    fn was_answered(&self, upload: &Upload) -> bool {
        let marker = hashed_key(["reply", upload.key.as_str()]);
        let is_marked = |post: &slack::Message| {
            post.metadata.as_ref().is_some_and(|it| it["event_payload"]["marker"] == *marker)
        };
        self.outside.slack.workspace().messages.values().any(is_marked)
    }
}

struct Scripted {
    reader: Arc<Unreliable<PaperReader>>,
    inbox: Arc<Unreliable<Inbox>>,
}

impl Adapters for Scripted {
    fn reader(&self, _: &Settings, _: &Ports) -> Result<Arc<dyn Reader>, Fault> {
        Ok(self.reader.clone())
    }

    fn statements(&self) -> Arc<dyn StatementReader> {
        self.reader.clone()
    }

    fn mail_server(&self, _: &Ports) -> Arc<dyn MailServer> {
        self.inbox.clone()
    }

    fn google_tokens(&self, _: &docket_google::GoogleSettings, _: &Ports) -> Arc<dyn Tokens> {
        Arc::new(FixedToken(google::ACCESS_TOKEN))
    }
}

impl Chaos {
    fn wrap<T>(self: &Arc<Self>, service: Service, inner: Arc<T>) -> Arc<Unreliable<T>> {
        Arc::new(Unreliable { chaos: self.clone(), service, inner })
    }
}
