//! One set of books, one Slack workspace and a clock that the test moves.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::bill::{Bill, Kind};
use docket_core::ids::ContentHash;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::{Audit, Journal};
use docket_core::ports::{
    Attachment, Clock, FixedSecrets, Http, HttpLimits, NoMetrics, Queue, ReadRequest, Reader,
};
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::record::Record;
use docket_pipeline::{Desk, FiledCopies, Pipeline, Policy, Services, Worker};
use docket_router::SlackIngress;
use docket_slack_app::{Settings, SlackApp};
use docket_standins::InProcess;
use docket_standins::slack::{self, Event, Message, Share, Signed};
use docket_testkit::{ManualClock, MemoryQueue, MemoryStore, memory_journal};
use jiff::{SignedDuration, Timestamp};

const HEADER: &str = "%PDF-1.7\n";

pub fn minutes(count: i64) -> SignedDuration {
    SignedDuration::from_mins(count)
}

pub fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}

pub fn bill(vendor: &str, number: &str, total: &str) -> Bill {
    Bill {
        kind: Kind::Invoice,
        vendor: Some(vendor.to_owned()),
        number: Some(number.to_owned()),
        date: "2026-03-04".parse().ok(),
        currency: "EUR".parse().ok(),
        total: total.parse().ok(),
        ..Bill::default()
    }
}

pub fn gas() -> Bill {
    Bill { tax: "19.00".parse().ok(), ..bill("Acme Gas", "0042", "119.00") }
}

/// A file that the office's reader will read as this.
pub fn read_as(reading: &Reading) -> Bytes {
    format!("{HEADER}{}", serde_json::to_string(reading).unwrap()).into()
}

pub fn sound(bill: Bill) -> Bytes {
    read_as(&Reading { bill, ..Reading::default() })
}

pub fn doubtful(bill: Bill) -> Bytes {
    let doubt = Doubt::new(DoubtKind::Arithmetic, "The lines do not add up to the total.");
    read_as(&Reading { bill, doubts: vec![doubt], ..Reading::default() })
}

pub fn nth(index: usize) -> Bill {
    bill(&format!("Vendor {index}"), &format!("N{index}"), &format!("{}.00", 100 + index))
}

/// Something that a test can take down.
#[derive(Default)]
pub struct Service<T> {
    pub inner: T,
    is_down: AtomicBool,
}

impl<T> Service<T> {
    pub fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, Ordering::Relaxed);
    }

    fn reach(&self) -> Result<&T, Fault> {
        let is_up = !self.is_down.load(Ordering::Relaxed);
        is_up.then_some(&self.inner).ok_or_else(|| Fault::outage("The service is down."))
    }
}

#[async_trait]
impl Queue for Service<MemoryQueue> {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        self.reach()?.send(job).await
    }
}

#[derive(Default)]
pub struct Scripted;

#[async_trait]
impl Reader for Service<Scripted> {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        self.reach()?;
        let script = request.bytes.strip_prefix(HEADER.as_bytes()).unwrap_or_default();
        Ok(serde_json::from_slice(script).unwrap_or_else(|_| Reading::unreadable("No text.")))
    }

    async fn attachments(&self, _: Bytes) -> Result<Vec<Attachment>, Fault> {
        Ok(Vec::new())
    }
}

pub struct Office {
    pub slack: slack::Slack,
    pub client: Arc<docket_slack::Slack>,
    pub clock: Arc<ManualClock>,
    pub journal: Journal,
    pub desk: Desk,
    pub queue: Arc<Service<MemoryQueue>>,
    pub reader: Arc<Service<Scripted>>,
    pub store: Arc<MemoryStore>,
    pub app: Arc<SlackApp>,
    ingress: InProcess,
    worker: Worker,
    redeliveries: Mutex<Vec<(Timestamp, Job)>>,
}

impl Office {
    pub fn open() -> Self {
        Self::with(Settings::default())
    }

    pub fn with(settings: Settings) -> Self {
        Self::with_secrets(settings, slack::Slack::secrets())
    }

    pub fn with_secrets(settings: Settings, secrets: FixedSecrets) -> Self {
        let (journal, clock) = memory_journal();
        let (slack, secrets) = (slack::Slack::new(clock.clone()), Arc::new(secrets));
        let (http, api) = (Arc::new(InProcess(slack.router())), slack.api_url().parse().unwrap());
        let client = Arc::new(docket_slack::Slack::new(http, secrets.clone(), clock.clone(), api));
        let queue = Arc::new(Service::<MemoryQueue>::default());
        let reader = Arc::new(Service::<Scripted>::default());
        let store = Arc::new(MemoryStore::default());

        let ingress = InProcess(docket_router::router(SlackIngress {
            secrets,
            queue: queue.clone(),
            clock: clock.clone(),
            slack: client.clone(),
            time_zone: settings.time_zone.clone(),
            locale: settings.locale,
        }));
        let services = Services {
            journal: journal.clone(),
            store: store.clone(),
            queue: queue.clone(),
            reader: reader.clone(),
            chat: Some(client.clone()),
            destinations: vec![Arc::new(FiledCopies::new(store.clone()))],
            listeners: Vec::new(),
            metrics: Arc::new(NoMetrics),
        };
        let desk = Desk::new(journal.clone(), queue.clone(), Policy::default());
        let app = Arc::new(SlackApp::new(client.clone(), desk.clone(), store.clone(), settings));
        let handlers: Vec<Arc<dyn Handler>> =
            vec![Arc::new(Pipeline::new(services, Policy::default())), app.clone()];
        let worker =
            Worker::new(journal.clone(), queue.clone(), None, handlers, Arc::new(NoMetrics));
        let redeliveries = Mutex::default();
        Self {
            slack,
            client,
            clock,
            journal,
            desk,
            queue,
            reader,
            store,
            app,
            ingress,
            worker,
            redeliveries,
        }
    }

    pub fn deadline(&self) -> Deadline {
        Deadline::for_job_starting(self.clock.now())
    }

    pub async fn request(&self, request: http::Request<Bytes>) -> (u16, String) {
        let response = self.ingress.send(request, HttpLimits::API).await.unwrap();
        (response.status().as_u16(), String::from_utf8_lossy(response.body()).into_owned())
    }

    /// Delivers the request, and returns the body of its 200.
    pub async fn accept(&self, signed: Signed) -> String {
        let (status, body) = self.request(signed.to("")).await;
        assert_eq!(status, 200, "{body}");
        body
    }

    /// Delivers the request, and does all the work that follows from it.
    pub async fn send(&self, signed: Signed) -> String {
        let body = self.accept(signed).await;
        self.drain().await;
        body
    }

    /// Runs jobs until none is left, moving the clock to each retry.
    pub async fn drain(&self) {
        for _ in 0..1000 {
            let mut jobs = self.queue.inner.take();
            if jobs.is_empty() {
                let mut waiting = self.redeliveries.lock().unwrap();
                waiting.sort_by_key(|(due, _)| std::cmp::Reverse(*due));
                let Some((due, job)) = waiting.pop() else { return };
                self.clock.advance(due.duration_since(self.clock.now()).max(SignedDuration::ZERO));
                jobs.push(job);
            }
            for job in jobs {
                if let Err(fault) = self.worker.run(&job, self.deadline()).await {
                    let wait = fault.retry_after.unwrap_or(SignedDuration::from_secs(5));
                    self.redeliveries.lock().unwrap().push((self.clock.now() + wait, job));
                }
            }
        }
        panic!("the work never ends: {:?}", self.redeliveries.lock().unwrap());
    }

    pub async fn try_sweep(&self) -> Result<(), Fault> {
        self.worker.run(&Job::Sweep, self.deadline()).await
    }

    /// Lets time pass, then sweeps.
    pub async fn sweep_after(&self, wait: SignedDuration) {
        self.clock.advance(wait);
        self.try_sweep().await.unwrap();
        self.drain().await;
    }

    pub async fn share(&self, share: Share) -> Event {
        let event = self.slack.share(share);
        self.send(self.slack.signed(&event)).await;
        event
    }

    /// Uploads one file, and returns Docket's one reply.
    pub async fn upload(&self, name: &str, bytes: Bytes) -> Message {
        self.slack.reply(&self.share(Share::of(name, bytes)).await.ts)
    }

    /// Presses a button, and returns the message as it then stands.
    pub async fn press(&self, user: &str, message: &Message, action_id: &str) -> Message {
        self.send(self.slack.click(user, message, action_id)).await;
        self.current(message)
    }

    pub fn current(&self, message: &Message) -> Message {
        self.slack.workspace().messages.get(&message.ts).unwrap_or(message).clone()
    }

    /// Runs `/docket`, and returns the private answer.
    pub async fn ask(&self, user: &str, text: &str) -> Message {
        let before = self.slack.told(user).len();
        self.send(self.slack.command(user, text)).await;
        let mut told = self.slack.told(user);
        assert_eq!(told.len(), before + 1, "one answer to {text}");
        told.pop().unwrap()
    }

    pub fn last_told(&self, user: &str) -> String {
        self.slack.told(user).last().expect("nothing was said").shown()
    }

    pub async fn record(&self, file: &Bytes) -> Record {
        self.desk.record(&ContentHash::of(file).record_id()).await.unwrap().unwrap()
    }

    pub fn filed(&self) -> Vec<String> {
        self.store.files().into_keys().filter(|key| key.starts_with("filed/")).collect()
    }

    pub fn calls_to(&self, method: &str) -> usize {
        self.slack.calls().iter().filter(|call| *call == method).count()
    }

    /// How many streams the Slack app keeps, having checked that each is sound.
    pub async fn audit(&self) -> usize {
        let mut audit = Audit::new(self.journal.clone(), false);
        self.app.audit(&mut audit).await.unwrap();
        assert_eq!(audit.findings, []);
        audit.streams
    }
}

/// Every story also checks Block Kit's limits.
impl Drop for Office {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.slack.violations(), [""; 0]);
        }
    }
}

#[track_caller]
pub fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}
