//! One set of books, one Slack workspace and a clock that the test moves.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_app::{Adapters, App, Ports};
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_books::originals::store_original;
use docket_books::settings::{Variables, variable_of};
use docket_books::{Books, Settings, StatementReader};
use docket_core::Fault;
use docket_core::bill::{Bill, Field, Kind};
use docket_core::ids::{ContentHash, DeliveryKey};
use docket_core::job::{Deadline, Job};
use docket_core::journal::Journal;
use docket_core::ports::{
    Attachment, Clock, FixedSecrets, Http, HttpLimits, Queue, ReadRequest, Reader, Rework,
};
use docket_core::reading::{Doubt, DoubtKind, Reading};
use docket_core::record::Record;
use docket_core::upload::{Person, Route, Upload};
use docket_google::auth::{FixedToken, Tokens};
use docket_slack_app::SlackApp;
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
    read_as(&Reading { bill, doubts: vec![doubt.about(Field::Total)], ..Reading::default() })
}

pub fn nth_share(index: usize) -> Share {
    Share::of("bill.pdf", sound(nth(index)))
}

pub fn several_bills(bill: Bill) -> Bytes {
    let doubt = Doubt::new(DoubtKind::SeveralBills, "The file holds several bills.");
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

    async fn attachments(&self, bytes: Bytes) -> Result<Vec<Attachment>, Fault> {
        let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(Vec::new()) };
        let count = zip.len();
        let member = |index| {
            let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            Attachment {
                name: file.name().unwrap().into(),
                bytes: bytes.into(),
                doubts: Vec::new(),
            }
        };
        Ok((0..count).map(member).collect())
    }

    async fn rework(
        &self,
        _: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault> {
        let Rework::Split(pieces) = how else { return Ok(Err("Nothing is joined here.".into())) };
        Ok(Ok((0..pieces.len()).map(|index| sound(nth(index))).collect()))
    }
}

#[async_trait]
impl StatementReader for Scripted {
    async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        Ok(docket_bank::read(&file, answers))
    }
}

struct Scripts(Arc<Service<Scripted>>);

impl Adapters for Scripts {
    fn reader(&self, _: &Settings, _: &Ports) -> Result<Arc<dyn Reader>, Fault> {
        Ok(self.0.clone())
    }

    fn statements(&self) -> Arc<dyn StatementReader> {
        Arc::new(Scripted)
    }

    fn google_tokens(&self, _: &docket_google::GoogleSettings, _: &Ports) -> Arc<dyn Tokens> {
        Arc::new(FixedToken("unused"))
    }
}

pub struct Office {
    pub slack: slack::Slack,
    pub client: Arc<docket_slack::Slack>,
    pub clock: Arc<ManualClock>,
    pub journal: Journal,
    pub queue: Arc<Service<MemoryQueue>>,
    pub reader: Arc<Service<Scripted>>,
    pub store: Arc<MemoryStore>,
    pub worker: App,
    ports: Ports,
    ingress: InProcess,
    redeliveries: Mutex<Vec<(Timestamp, Job)>>,
}

impl Office {
    pub fn open() -> Self {
        Self::with(&[])
    }

    /// The settings are given as variables, by their short names.
    pub fn with(settings: &[(&str, &str)]) -> Self {
        Self::with_secrets(settings, slack::Slack::secrets())
    }

    pub fn with_secrets(settings: &[(&str, &str)], secrets: FixedSecrets) -> Self {
        let (journal, clock) = memory_journal();
        let slack = slack::Slack::new(clock.clone());
        let queue = Arc::new(Service::<MemoryQueue>::default());
        let reader = Arc::new(Service::<Scripted>::default());
        let store = Arc::new(MemoryStore::default());

        let api_url = slack.api_url();
        let settings = settings.iter().copied().chain([("slack-api-url", api_url.as_str())]);
        let values: BTreeMap<_, _> =
            settings.map(|(name, value)| (variable_of(name), value.to_owned())).collect();
        let variables: Variables = Arc::new(move |name| values.get(name).cloned());
        let (secrets, http) = (Arc::new(secrets), Arc::new(InProcess(slack.router())));
        let ports =
            Ports::new(journal.clone(), store.clone(), queue.clone(), secrets, variables, http);
        Self {
            client: ports.slack().unwrap(),
            ingress: InProcess(docket_app::router(&ports).unwrap()),
            worker: App::new(ports.clone(), Arc::new(Scripts(reader.clone()))),
            redeliveries: Mutex::default(),
            slack,
            clock,
            journal,
            queue,
            reader,
            store,
            ports,
        }
    }

    pub async fn books(&self) -> Books {
        self.ports.books().await.unwrap()
    }

    /// As `docket settings set` does.
    pub async fn set(&self, name: &str, value: Option<&str>) {
        let books = self.books().await;
        books.set_setting(&books.docket_itself(), name, value, |_| Ok(())).await.unwrap();
    }

    /// Invites Docket to a new channel.
    pub fn join(&self, channel: &str) {
        self.slack.workspace().add_channel(channel, &[slack::BOT_USER, slack::OWNER]);
    }

    /// Beside the usual one.
    pub async fn add_intake_channel(&self, channel: &str) {
        self.join(channel);
        self.set("intake-channels", Some(&format!("{} {channel}", slack::CHANNEL))).await;
    }

    /// Files it as `docket file` does.
    pub async fn file_by_command(&self, bytes: Bytes) {
        let key = DeliveryKey::command([ContentHash::of(&bytes).to_string().as_str()]);
        let source = store_original(self.store.as_ref(), bytes).await.unwrap();
        let upload = Upload::new(key, "by command.pdf", source, Person::new(Route::Command, "sam"));
        self.books().await.admit(&upload).await.unwrap();
        self.drain().await;
    }

    /// What a sweep does with a job in the dead-letter queue.
    pub async fn rescue(&self, job: &Job) -> Result<(), Fault> {
        let app = SlackApp::new(self.client.clone(), self.books().await, self.store.clone());
        docket_jobs::Handler::rescue(&app, job, self.deadline()).await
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
        let books = self.books().await;
        books
            .record(&books.docket_itself(), &ContentHash::of(file).record_id())
            .await
            .unwrap()
            .unwrap()
    }

    pub fn filed(&self) -> Vec<String> {
        self.store.files().into_keys().filter(|key| key.starts_with("filed/")).collect()
    }

    pub fn calls_to(&self, method: &str) -> usize {
        self.slack.calls().iter().filter(|call| *call == method).count()
    }

    /// Checks every stream against its entries.
    pub async fn audit(&self) {
        let audit = self.worker.wiring().await.unwrap().worker.audit(false).await.unwrap();
        assert_eq!(audit.findings, []);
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
