//! The routes and the worker in one process, on a clock that the test moves.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use bytes::Bytes;
use docket_api::{ApiKeys, Scope};
use docket_app::{App, Ports};
use docket_books::settings::Variables;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Journal, Query, Stream};
use docket_core::ports::UploadUrls;
use docket_events::Intake;
use docket_standins::webhooks::Receiver;
use docket_standins::{InProcess, slack};
use docket_testkit::{ManualClock, MemoryStore, SeededEntropy};
use http::{HeaderMap, Request};
use http_body_util::BodyExt;
use jiff::SignedDuration;
use serde_json::Value;
use tower::ServiceExt;

use super::fakes::{Backend, ConfigFile, Phone, ScriptedReader};

const SECRET: &str = "signing_secret = 'whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX'";

pub struct Office {
    pub backend: Arc<Backend>,
    pub clock: Arc<ManualClock>,
    pub journal: Journal,
    pub store: Arc<MemoryStore>,
    pub keys: ApiKeys,
    pub key: String,
    pub intake: Intake,
    pub ports: Ports,
    pub receiver: Receiver,
    pub slack: slack::Slack,
    pub phone: Arc<Phone>,
    config: Arc<ConfigFile>,
    router: Router,
    app: App,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Answer {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn text(&self, field: &str) -> String {
        self.json()[field].as_str().unwrap_or_else(|| panic!("no {field} in {self:?}")).to_owned()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.headers.get(name).is_some_and(|value| value == "true")
    }

    pub fn is_replay(&self) -> bool {
        self.flag("Idempotent-Replayed")
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, field: &str) {
        assert_eq!((self.status, &self.json()["field"]), (status, &field.into()), "{self:?}");
        assert_eq!(self.headers["content-type"], "application/problem+json");
    }
}

impl Office {
    pub async fn open(config: &str) -> Self {
        Self::with_upload_urls(config, None).await
    }

    pub async fn with_upload_urls(text: &str, upload_urls: Option<Arc<dyn UploadUrls>>) -> Self {
        let (backend, clock) = (Arc::new(Backend::default()), Arc::new(ManualClock::default()));
        let journal = Journal::new(backend.clone(), clock.clone(), Arc::new(SeededEntropy::new(1)));
        let (store, config) = (Arc::new(MemoryStore::default()), Arc::new(ConfigFile::default()));
        let (receiver, slack) = (Receiver::new(clock.clone()), slack::Slack::new(clock.clone()));
        let http = Arc::new(InProcess(receiver.router().merge(slack.router())));
        let api_url = slack.api_url().to_string();
        let variables: Variables =
            Arc::new(move |name| (name == "DOCKET_SLACK_API_URL").then(|| api_url.clone()));
        let (queue, phone) = (backend.clone(), Arc::new(Phone::default()));
        let mut ports =
            Ports::new(journal.clone(), store.clone(), queue, config.clone(), variables, http);
        ports.is_folder = upload_urls.is_none();
        ports.sms = Some(phone.clone());
        ports.upload_urls = upload_urls;

        let (keys, intake) = (ApiKeys::new(journal.clone()), ports.intake());
        let office = Self {
            app: App::new(ports.clone(), Arc::new(ScriptedReader)),
            router: docket_app::router(&ports).unwrap(),
            key: keys.create("script", &[], false).await.unwrap(),
            backend,
            clock,
            journal,
            store,
            keys,
            intake,
            ports,
            receiver,
            slack,
            phone,
            config,
        };
        office.configure(text);
        office
    }

    pub fn configure(&self, text: &str) {
        *self.config.0.lock().unwrap() = format!("{SECRET}\n{text}");
    }

    /// `route` is a method and a path. Sends the office's key unless `headers` hold another.
    pub async fn send(
        &self,
        route: &str,
        headers: &[(&str, &str)],
        body: impl Into<Body>,
    ) -> Answer {
        let (method, path) = route.split_once(' ').unwrap();
        let mut request = Request::builder().method(method).uri(path).header("host", "docket.test");
        if !headers.iter().any(|(name, _)| *name == "Authorization") {
            request = request.header("Authorization", format!("Bearer {}", self.key));
        }
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        let Ok(response) = self.router.clone().oneshot(request.body(body.into()).unwrap()).await;
        let (head, body) = response.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        Answer { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        self.send(&format!("POST {path}"), &[], body.to_string()).await
    }

    pub async fn get(&self, path: &str) -> Value {
        let answer = self.send(&format!("GET {path}"), &[], ()).await;
        assert_eq!(answer.status, 200, "{answer:?}");
        answer.json()
    }

    pub async fn items(&self, path: &str) -> Vec<Value> {
        self.get(path).await["items"].as_array().unwrap().clone()
    }

    pub async fn bearer(&self, name: &str, strict: bool) -> String {
        format!("Bearer {}", self.keys.create(name, &[], strict).await.unwrap())
    }

    pub async fn bearer_with(&self, name: &str, scopes: &[Scope]) -> String {
        format!("Bearer {}", self.keys.create(name, scopes, false).await.unwrap())
    }

    /// From now on, the office's key also reads the books and decides.
    pub async fn become_a_reviewer(&mut self) {
        let scopes = [Scope::Documents, Scope::Books, Scope::Decide];
        self.key = self.keys.create("clerk", &scopes, false).await.unwrap();
    }

    /// Returns the record's path, once the work is done.
    pub async fn submit(&self, file: impl Into<Body>) -> String {
        let answer = self.send("POST /v1/documents", &[], file).await;
        let outcome = super::documents::outcome(self, &answer).await;
        format!("/v1/records/{}", outcome["record"].as_str().unwrap())
    }

    pub async fn set(&self, name: &str, value: &str) {
        let books = self.ports.books().await.unwrap();
        books.set_setting(&books.docket_itself(), name, Some(value), |_| Ok(())).await.unwrap();
    }

    pub async fn count<S: Stream>(&self) -> usize {
        self.journal.list_all::<S>(Query::all::<S>()).await.unwrap().len()
    }

    pub async fn run(&self, job: &Job) -> Result<(), docket_core::Fault> {
        self.app.run(job, Deadline::for_job_starting(self.journal.now())).await
    }

    /// Runs every job that can run now, and returns those that failed, with their waits.
    pub async fn work(&self) -> Vec<(Job, SignedDuration)> {
        let mut failed = Vec::new();
        while let jobs @ [_, ..] = self.backend.queue.take().as_slice() {
            for job in jobs {
                if let Err(fault) = self.run(job).await {
                    failed.push((job.clone(), fault.retry_after.unwrap_or_default()));
                }
            }
        }
        failed
    }

    /// Works, waits and redelivers until the queue is empty.
    pub async fn drain(&self) {
        for _ in 0..200 {
            let failed = self.work().await;
            let Some(wait) = failed.iter().map(|(_, wait)| *wait).min() else { return };
            self.clock.advance(wait);
            for (job, _) in failed {
                docket_core::ports::Queue::send(&self.backend.queue, &job).await.unwrap();
            }
        }
        panic!("the queue never emptied");
    }

    /// Lets every lease lapse, then sweeps and drains.
    pub async fn sweep(&self) {
        self.clock.advance(SignedDuration::from_mins(20));
        self.run(&Job::Sweep).await.unwrap();
        self.drain().await;
    }

    /// Returns how many streams were checked.
    pub async fn verify(&self) -> usize {
        let report = self.app.wiring().await.unwrap().verify(false).await.unwrap();
        assert!(report.is_sound(), "{report:?}");
        report.streams
    }
}
