//! The real ingress and worker, wired to in-memory services.

use std::sync::{Arc, Weak};

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::Journal;
use docket_core::ports::{Chat, Destination, Http, Listener, Metric, SecretName};
use docket_core::upload::Upload;
use docket_events::{Dispatcher, Intake};
use docket_google::auth::FixedToken;
use docket_pipeline::{Desk, FiledCopies, Pipeline, Policy, Services, Worker};
use docket_router::SlackIngress;
use docket_slack_app::SlackApp;
use docket_standins::{InProcess, google, slack};
use docket_testkit::{MemoryJournal, MemoryStore, SeededEntropy};

use crate::chaos::{Chaos, Service};
use crate::papers::PaperReader;
use crate::queue::Sqs;
use crate::scheduler::{Scheduler, TrueClock};
use crate::services::{Kept, Unreliable};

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
    pub policy: Policy,
    pub has_google: bool,
    /// Whether the events API is used, and documents are announced to its workflows.
    pub has_events: bool,
    /// After this many receives a message goes to the dead-letter queue.
    pub receives_max: u32,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            seed: 0,
            policy: Policy { cache_capacity: 16, ..Policy::default() },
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
    pub desk: Desk,
    pub services: Services,
    pub workers: Vec<Worker>,
    /// Broken promises that were seen while the run went on.
    pub complaints: Kept<String>,
}

impl Outside {
    fn new(scheduler: &Scheduler) -> Self {
        let clock = Arc::new(TrueClock(scheduler.clone()));
        let slack = slack::Slack::new(clock.clone());
        let intake_channel = slack.workspace().channels[slack::CHANNEL].clone();
        slack.workspace().channels.insert(ALERTS_CHANNEL.into(), intake_channel);
        let (store, reader, texts, webhooks, metrics) = Default::default();
        Self { slack, google: google::Google::new(clock), store, reader, texts, webhooks, metrics }
    }
}

impl Office {
    pub fn open(setup: Setup) -> Arc<Self> {
        Arc::new_cyclic(|office| Self::wire(setup, office.clone()))
    }

    fn wire(setup: Setup, this: Weak<Self>) -> Self {
        let scheduler = Scheduler::default();
        let chaos = Arc::new(Chaos::new(scheduler.clone(), setup.seed));
        let (outside, database) = (Outside::new(&scheduler), Arc::<MemoryJournal>::default());
        let (clock, entropy) =
            (Arc::new(scheduler.clone()), Arc::new(SeededEntropy::new(!setup.seed)));
        let journal =
            Journal::new(chaos.wrap(Service::Journal, database.clone()), clock.clone(), entropy);
        let store = chaos.wrap(Service::Store, outside.store.clone());
        let sqs = Sqs::new(
            chaos.clone(),
            setup.receives_max,
            Box::new(move |job| Box::pin(Self::work(this.clone(), job))),
        );
        let queue = Arc::new(sqs.clone());
        let secrets = Arc::new(slack::Slack::secrets().with(SecretName::Config, CONFIG));
        let over_http =
            |service, router| chaos.wrap(service, Arc::new(InProcess(router))) as Arc<dyn Http>;

        let (to_slack, api_url) =
            (over_http(Service::Slack, outside.slack.router()), outside.slack.api_url());
        let slack = Arc::new(docket_slack::Slack::new(
            to_slack,
            secrets.clone(),
            clock.clone(),
            api_url.parse().unwrap(),
        ));
        let chat = Some(slack.clone() as Arc<dyn Chat>);
        let targets = docket_google::Settings {
            drive_folder: google::FOLDER.parse().ok().filter(|_| setup.has_google),
            sheet: google::SHEET.parse().ok().filter(|_| setup.has_google),
            ..Default::default()
        };
        let (to_google, token) =
            (over_http(Service::Google, outside.google.router()), FixedToken(google::ACCESS_TOKEN));
        let google = docket_google::Google::new(
            &targets,
            journal.clone(),
            store.clone(),
            to_google,
            Arc::new(token),
        );

        let desk = Desk::new(journal.clone(), queue.clone(), setup.policy.clone());
        let intake = Intake::new(journal.clone(), queue.clone(), secrets.clone(), desk.clone());
        let copies: Arc<dyn Destination> = Arc::new(FiledCopies::new(store.clone()));
        let services = Services {
            journal: journal.clone(),
            store: store.clone(),
            queue: queue.clone(),
            reader: chaos.wrap(Service::Reader, outside.reader.clone()),
            chat: chat.clone(),
            destinations: [copies].into_iter().chain(google.destinations()).collect(),
            listeners: Vec::from_iter(
                setup.has_events.then(|| Arc::new(intake.clone()) as Arc<dyn Listener>),
            ),
            metrics: outside.metrics.clone(),
        };

        let in_slack = docket_slack_app::Settings { digest_hour: None, ..Default::default() };
        let worker = |_| {
            let (http, sms) = (
                chaos.wrap(Service::Webhook, outside.webhooks.clone()),
                chaos.wrap(Service::Sms, outside.texts.clone()),
            );
            let handlers: Vec<Arc<dyn Handler>> = vec![
                Arc::new(Pipeline::new(services.clone(), setup.policy.clone())),
                Arc::new(SlackApp::new(
                    slack.clone(),
                    desk.clone(),
                    store.clone(),
                    in_slack.clone(),
                )),
                Arc::new(Dispatcher::new(intake.clone(), http, chat.clone(), Some(sms))),
                Arc::new(google.clone()),
            ];
            Worker::new(
                journal.clone(),
                queue.clone(),
                Some(queue.clone()),
                handlers,
                outside.metrics.clone(),
            )
        };
        let workers = (0..WORKERS).map(worker).collect();
        let (time_zone, locale) = (in_slack.time_zone, in_slack.locale);
        let routes =
            docket_router::router(SlackIngress { secrets, queue, clock, slack, time_zone, locale });
        let ingress = InProcess(routes.merge(docket_router::api::routes(intake, store, None)));
        let complaints = Kept::default();
        Self {
            setup,
            scheduler,
            chaos,
            outside,
            database,
            queue: sqs,
            ingress,
            desk,
            services,
            workers,
            complaints,
        }
    }

    /// One invocation of the worker.
    pub async fn work(this: Weak<Self>, job: Job) -> Result<(), Fault> {
        let office = this.upgrade().expect("the office outlives its tasks");
        let worker = &office.workers[office.chaos.below(WORKERS)];
        worker.run(&job, Deadline::for_job_starting(office.services.journal.now())).await?;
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

impl Chaos {
    fn wrap<T>(self: &Arc<Self>, service: Service, inner: Arc<T>) -> Arc<Unreliable<T>> {
        Arc::new(Unreliable { chaos: self.clone(), service, inner })
    }
}
