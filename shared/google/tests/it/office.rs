//! Books that file to the stand-in, with workers that take turns at each Google call.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use bytes::Bytes;
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_books::originals::store_original;
use docket_books::{Books, BooksPorts, Caller, Document, StatementReader};
use docket_core::Fault;
use docket_core::bill::{Bill, Field, Kind};
use docket_core::correction::Correction;
use docket_core::decision::{Action, DecisionRequest};
use docket_core::ids::{ContentHash, DeliveryKey, RecordId, RequestId};
use docket_core::job::{Deadline, JOB_TIME, Job};
use docket_core::journal::{Journal, Query, Stream};
use docket_core::ports::{Attachment, Finding, NoMetrics, ReadRequest, Reader, Rework};
use docket_core::reading::Reading;
use docket_core::record::Record;
use docket_core::upload::{Person, Route, Upload};
use docket_google::auth::{FixedToken, Tokens};
use docket_google::{Google, GoogleSettings};
use docket_jobs::Worker;
use docket_pipeline::{Pipeline, Services};
use docket_standins::InProcess;
use docket_standins::google::{self as standin, ACCESS_TOKEN, FOLDER, SHEET};
use docket_testkit::{ManualClock, MemoryQueue, MemoryStore, memory_journal};
use futures::executor::block_on;
use futures::future::BoxFuture;
use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;

use crate::wire::{Fate, Wire};

/// How long each Google call takes.
const LATENCY: SignedDuration = SignedDuration::from_millis(200);

/// The stack's `maxReceiveCount`.
const RECEIVES_MAX: u32 = 50;

/// Bill `n` is from March 2026 and comes to n.25 EUR.
pub fn bill(n: u32) -> Bill {
    Bill {
        kind: Kind::Invoice,
        vendor: Some("Acme Gas".into()),
        number: Some(format!("{n:05}")),
        date: Some(date(2026, 3, 4)),
        currency: "EUR".parse().ok(),
        total: Some(Decimal::new(i64::from(n) * 100 + 25, 2)),
        tax: Some(Decimal::new(19, 2)),
        ..Bill::default()
    }
}

pub fn euros(amount: Decimal) -> BTreeMap<String, Decimal> {
    BTreeMap::from([("EUR".to_owned(), amount)])
}

/// Reads the bill that [`Office::upload`] wrote on the file's second line.
struct LineReader;

#[async_trait]
impl Reader for LineReader {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        let line = request.bytes.split(|byte| *byte == b'\n').nth(1).unwrap();
        Ok(Reading { bill: serde_json::from_slice(line).unwrap(), ..Reading::default() })
    }

    async fn attachments(&self, _: Bytes) -> Result<Vec<Attachment>, Fault> {
        Ok(Vec::new())
    }

    async fn rework(&self, _: Vec<Bytes>, _: Rework) -> Result<Result<Vec<Bytes>, String>, Fault> {
        Ok(Err("These files have no pages.".into()))
    }
}

#[async_trait]
impl StatementReader for LineReader {
    async fn statement(
        &self,
        _: Bytes,
        _: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        Err(Fault::misconfigured("This office has no bank."))
    }
}

struct Message {
    job: Job,
    visible_at: Timestamp,
    receives: u32,
}

type Running = (Message, BoxFuture<'static, Result<(), Fault>>);

pub struct Office {
    pub google: standin::Google,
    pub wire: Arc<Wire>,
    pub clock: Arc<ManualClock>,
    pub journal: Journal,
    pub books: Books,
    pub workers: usize,
    /// Every fault that a job has returned.
    pub faults: Vec<Fault>,
    pub receives_max: u32,
    pub store: Arc<MemoryStore>,
    queue: Arc<MemoryQueue>,
    connected: Option<(Google, Arc<Pipeline>, Arc<Worker>)>,
    messages: Vec<Message>,
    stalled: Vec<Running>,
}

pub fn both() -> GoogleSettings {
    GoogleSettings {
        drive_folder: FOLDER.parse().ok(),
        sheet: SHEET.parse().ok(),
        ..GoogleSettings::default()
    }
}

impl Office {
    pub fn open() -> Self {
        let (journal, clock) = memory_journal();
        Self::with(standin::Google::new(clock.clone()), journal, clock)
    }

    pub fn with(google: standin::Google, journal: Journal, clock: Arc<ManualClock>) -> Self {
        let queue = Arc::new(MemoryQueue::default());
        let variables = docket_books::Settings::no_variables();
        let ports = BooksPorts { journal: journal.clone(), queue: queue.clone(), variables };
        let mut office = Self {
            wire: Arc::new(Wire::new(InProcess(google.router()))),
            books: block_on(Books::open(&ports)).unwrap(),
            workers: 1,
            faults: Vec::new(),
            receives_max: 0,
            store: Arc::default(),
            connected: None,
            messages: Vec::new(),
            stalled: Vec::new(),
            google,
            clock,
            journal,
            queue,
        };
        office.connect(&both());
        office
    }

    pub fn connect(&mut self, settings: &GoogleSettings) {
        self.connect_as(settings, Arc::new(FixedToken(ACCESS_TOKEN)));
    }

    pub fn connect_as(&mut self, settings: &GoogleSettings, tokens: Arc<dyn Tokens>) {
        let (journal, queue) = (self.journal.clone(), self.queue.clone());
        let google =
            Google::new(settings, journal.clone(), self.store.clone(), self.wire.clone(), tokens);
        let services = Services {
            books: self.books.clone(),
            store: self.store.clone(),
            turned_off: vec!["drive", "sheet"],
            cache_capacity: 0,
            reader: Arc::new(LineReader),
            statements: Arc::new(LineReader),
            http: self.wire.clone(),
            chat: None,
            destinations: google.destinations(),
            listeners: Vec::from_iter(google.listener()),
            metrics: Arc::new(NoMetrics),
        };
        let pipeline = Arc::new(Pipeline::new(services));
        let worker = Worker::new(
            journal,
            queue,
            None,
            vec![pipeline.clone(), Arc::new(google.clone())],
            Arc::new(NoMetrics),
        );
        self.connected = Some((google, pipeline, Arc::new(worker)));
    }

    pub fn check(&self) -> Vec<Result<String, Fault>> {
        let checks = block_on(self.connected.as_ref().unwrap().0.check());
        checks.into_iter().map(|check| check.result).collect()
    }

    pub fn upload(&self, bill: &Bill) -> RecordId {
        self.upload_padded(bill, 0)
    }

    pub fn upload_padded(&self, bill: &Bill, padding: usize) -> RecordId {
        let mut bytes =
            format!("%PDF-1.7\n{}\n", serde_json::to_string(bill).unwrap()).into_bytes();
        bytes.extend((0..=250).collect::<Vec<u8>>().repeat(padding / 251));
        let record = ContentHash::of(&bytes).record_id();
        let source = block_on(store_original(self.store.as_ref(), bytes.into())).unwrap();
        let (key, sender) = (
            DeliveryKey::command([self.journal.token().as_str()]),
            Person::new(Route::Command, "bookkeeper"),
        );
        block_on(self.books.admit(&Upload::new(key, "bill.pdf", source, sender))).unwrap();
        record
    }

    pub fn file(&mut self, bill: &Bill) -> RecordId {
        let record = self.upload(bill);
        self.drain();
        assert!(self.is_delivered(&record), "{:?}", self.faults.last());
        record
    }

    pub fn record(&self, record: &RecordId) -> Record {
        block_on(self.books.record(&self.books.docket_itself(), record)).unwrap().unwrap()
    }

    /// Whether it is booked, and every destination has it.
    pub fn is_delivered(&self, record: &RecordId) -> bool {
        let document = block_on(self.journal.load::<Document>(record)).unwrap().facts;
        !document.owes_work() && self.status(record) == "filed" && !self.record(record).is_open()
    }

    pub fn status(&self, record: &RecordId) -> &'static str {
        self.record(record).status.as_str()
    }

    pub fn decide(&self, record: &RecordId, action: Action) {
        let request = DecisionRequest {
            id: RequestId::new(self.journal.token().as_str()),
            record: record.clone(),
            revision: self.record(record).revision,
            reason: None,
            action,
        };
        let owner = self.books.actor(Caller::Operator(Person::new(Route::Command, "owner")));
        block_on(self.books.decide(&owner.unwrap(), &request)).unwrap();
    }

    /// Changes the total, and moves the bill to another month.
    pub fn correct(&self, record: &RecordId, total: Decimal, month: i8) {
        let changes = Correction {
            total: Some(total),
            date: Some(date(2026, month, 1)),
            confirmed: [Field::Tax].into(),
            ..Correction::default()
        };
        self.decide(record, Action::Correct { changes: Box::new(changes) });
    }

    pub fn rebuild(&mut self) {
        block_on(self.books.rebuild_all()).unwrap();
        self.drain();
    }

    pub fn verify(&self, repair: bool) -> Vec<Finding> {
        let (_, pipeline, worker) = self.connected.as_ref().unwrap();
        block_on(pipeline.verify(block_on(worker.audit(repair)).unwrap(), repair)).unwrap().findings
    }

    pub fn paths(&self) -> Vec<String> {
        self.google.files(FOLDER).into_iter().map(|file| file.path).collect()
    }

    /// One column of the ledger, from the top.
    pub fn column(&self, header: &str) -> Vec<String> {
        let text =
            |value: &serde_json::Value| value.as_str().map_or(value.to_string(), str::to_owned);
        self.google
            .rows(SHEET)
            .iter()
            .map(|row| row.get(header).map(text).unwrap_or_default())
            .collect()
    }

    pub fn ledger<T>(&self, with: impl FnOnce(&mut standin::Tab) -> T) -> T {
        self.google.tab(SHEET, "Ledger", with).unwrap()
    }

    pub fn sweep(&mut self) {
        self.messages.push(Message {
            job: Job::Sweep,
            visible_at: self.journal.now(),
            receives: 0,
        });
        self.run_for(SignedDuration::from_hours(24), Vec::new());
    }

    /// Works until the queue is empty and the journal owes nothing.
    pub fn drain(&mut self) {
        self.run_for(SignedDuration::from_hours(24), Vec::new());
        for _ in 0..10 {
            let due = Query::due_before(self.journal.now() + SignedDuration::from_hours(48));
            if block_on(self.journal.store().list(&due)).unwrap().items.is_empty() {
                return;
            }
            self.clock.advance(SignedDuration::from_mins(5));
            self.sweep();
        }
        panic!("work is still owed; the last fault was {:?}", self.faults.last());
    }

    pub fn work_for(&mut self, time: SignedDuration) {
        self.run_for(time, Vec::new());
    }

    pub fn wake_stalled(&mut self) {
        let stalled = std::mem::take(&mut self.stalled);
        assert!(!stalled.is_empty());
        self.run_for(SignedDuration::from_hours(24), stalled);
    }

    fn run_for(&mut self, time: SignedDuration, mut running: Vec<Running>) {
        let end = self.journal.now() + time;
        loop {
            let now = self.journal.now();
            let sent = self.queue.take().into_iter();
            self.messages.extend(sent.map(|job| Message { job, visible_at: now, receives: 0 }));
            self.messages.sort_by_key(|message| message.visible_at);
            let next =
                self.messages.first().map(|message| message.visible_at).filter(|at| *at <= end);
            match next {
                Some(at) if at <= now && running.len() < self.workers => {
                    let started = self.receive();
                    running.extend(self.poll(started));
                }
                _ if !running.is_empty() => {
                    self.clock.advance(LATENCY);
                    running = running.into_iter().filter_map(|it| self.poll(it)).collect();
                }
                Some(at) => self.clock.advance(at.duration_since(now)),
                None => return,
            }
        }
    }

    fn receive(&mut self) -> Running {
        let (mut message, now) = (self.messages.remove(0), self.journal.now());
        message.receives += 1;
        message.visible_at = now + JOB_TIME * 2;
        self.receives_max = self.receives_max.max(message.receives);
        assert!(message.receives <= RECEIVES_MAX, "a dead letter, after {:?}", self.faults.last());
        let (worker, job) = (self.connected.as_ref().unwrap().2.clone(), message.job.clone());
        (message, Box::pin(async move { worker.run(&job, Deadline::for_job_starting(now)).await }))
    }

    fn poll(&mut self, (mut message, mut job): Running) -> Option<Running> {
        let polled = job.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        match (polled, self.wire.mishap.lock().unwrap().take()) {
            (Poll::Pending, None) => return Some((message, job)),
            (Poll::Pending, Some(Fate::Stalled)) => {
                self.messages.push(Message { job: message.job.clone(), ..message });
                self.stalled.push((message, job));
            }
            (Poll::Pending, Some(_)) => self.messages.push(message),
            (Poll::Ready(Ok(())), _) => {}
            (Poll::Ready(Err(fault)), _) => {
                let wait = fault.retry_after.unwrap_or(SignedDuration::from_secs(5));
                message.visible_at = self.journal.now() + wait;
                self.messages.push(message);
                self.faults.push(fault);
            }
        }
        None
    }
}
