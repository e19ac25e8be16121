//! The ports, each with [`Chaos`] between Docket and an in-memory service.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_bank::{Answers, Statement, UnreadStatement};
use docket_books::StatementReader;
use docket_core::Fault;
use docket_core::journal::{
    Append, Appended, Head, JournalStore, Paged, Query, StoredEntry, StreamKey,
};
use docket_core::ports::{
    Attachment, Http, HttpError, HttpLimits, Metric, Metrics, ReadRequest, Reader, Rework, Sms,
    Store,
};
use docket_core::reading::Reading;
use docket_standins::InProcess;
use http::{Request, Response, StatusCode};
use jiff::SignedDuration;

use crate::chaos::{Chaos, NoAnswer, Service};
use crate::papers::PaperReader;

pub fn as_fault(no_answer: NoAnswer) -> Fault {
    match no_answer {
        NoAnswer::NeverSent => Fault::outage("The service is unreachable."),
        NoAnswer::Unknown => Fault::outage("The service did not answer."),
        NoAnswer::Throttled => {
            Fault::throttled("The service is throttling.", SignedDuration::from_secs(2))
        }
    }
}

pub struct Unreliable<T> {
    pub chaos: Arc<Chaos>,
    pub service: Service,
    pub inner: Arc<T>,
}

impl<T> Unreliable<T> {
    pub(crate) async fn call<
        R: Send + 'static,
        Effect: Future<Output = Result<R, Fault>> + Send + 'static,
    >(
        &self,
        name: String,
        effect: impl FnOnce(Arc<T>) -> Effect,
    ) -> Result<R, Fault> {
        self.chaos.call(self.service, name, effect(self.inner.clone())).await.map_err(as_fault)?
    }
}

#[async_trait]
impl<T: JournalStore + 'static> JournalStore for Unreliable<T> {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        let append = append.clone();
        let entry_type = append.entries[0].body.split('"').nth(3).unwrap_or_default();
        let name = format!("append {} {entry_type}", append.head.key.kind());
        self.call(name, |journal| async move { journal.append(&append).await }).await
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        let key = key.clone();
        self.call(format!("load {}", key.kind()), |journal| async move { journal.head(&key).await })
            .await
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        let key = key.clone();
        self.call(
            format!("trail {}", key.kind()),
            |journal| async move { journal.entries(&key).await },
        )
        .await
    }

    /// A stale index misses streams, and answers as of a while ago.
    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        let query = query.clone();
        let mut page = self
            .call(format!("list {}", query.partition), |journal| async move {
                journal.list(&query).await
            })
            .await?;
        if self.chaos.strikes(4.0) {
            self.chaos.hide_some(&mut page.items);
            self.chaos.scheduler.wait(self.chaos.up_to(SignedDuration::from_secs(20))).await;
        }
        Ok(page)
    }
}

#[async_trait]
impl<T: Store + 'static> Store for Unreliable<T> {
    async fn create(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<bool, Fault> {
        let (key, mime_type) = (key.to_owned(), mime_type.to_owned());
        self.call(format!("create {key}"), |store| async move {
            store.create(&key, bytes, &mime_type).await
        })
        .await
    }

    async fn replace(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<(), Fault> {
        let (key, mime_type) = (key.to_owned(), mime_type.to_owned());
        self.call(format!("replace {key}"), |store| async move {
            store.replace(&key, bytes, &mime_type).await
        })
        .await
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault> {
        let key = key.to_owned();
        self.call(format!("get {key}"), |store| async move { store.get(&key).await }).await
    }

    async fn delete(&self, key: &str) -> Result<(), Fault> {
        let key = key.to_owned();
        self.call(format!("delete {key}"), |store| async move { store.delete(&key).await }).await
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        let prefix = prefix.to_owned();
        self.call(format!("list {prefix}"), |store| async move { store.list(&prefix).await }).await
    }
}

#[async_trait]
impl Reader for Unreliable<PaperReader> {
    async fn read(&self, request: ReadRequest) -> Result<Reading, Fault> {
        self.call("read".into(), |reader| async move { reader.read(&request.bytes) }).await
    }

    async fn attachments(&self, email: Bytes) -> Result<Vec<Attachment>, Fault> {
        self.call("unpack".into(), |_| async move { Ok(PaperReader::attachments(&email)) }).await
    }

    async fn rework(
        &self,
        files: Vec<Bytes>,
        how: Rework,
    ) -> Result<Result<Vec<Bytes>, String>, Fault> {
        self.call("rework".into(), |_| async move { Ok(PaperReader::rework(&files, &how)) }).await
    }
}

#[async_trait]
impl StatementReader for Unreliable<PaperReader> {
    async fn statement(
        &self,
        file: Bytes,
        answers: Answers,
    ) -> Result<Result<Statement, UnreadStatement>, Fault> {
        self.call("statement".into(), |_| async move { Ok(docket_bank::read(&file, answers)) })
            .await
    }
}

#[async_trait]
impl<T: Http + 'static> Http for Unreliable<T> {
    async fn send(
        &self,
        request: Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<Response<Bytes>, HttpError> {
        let (name, server) =
            (format!("{} {}", request.method(), request.uri().path()), self.inner.clone());
        match self
            .chaos
            .call(self.service, name, async move { server.send(request, limits).await })
            .await
        {
            Ok(answer) => answer,
            Err(NoAnswer::NeverSent) => Err(HttpError::Unreachable("no route".into())),
            Err(NoAnswer::Unknown) => Err(HttpError::Interrupted("timed out".into())),
            Err(NoAnswer::Throttled) => {
                let answer = Response::builder()
                    .status(StatusCode::TOO_MANY_REQUESTS)
                    .header("retry-after", "2");
                Ok(answer.body(Bytes::new()).unwrap())
            }
        }
    }
}

/// Leads each request to the stand-in for its host.
pub struct Internet {
    pub slack: Arc<Unreliable<InProcess>>,
    pub google: Arc<dyn Http>,
    pub webhooks: Arc<dyn Http>,
}

#[async_trait]
impl Http for Internet {
    async fn send(
        &self,
        request: Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<Response<Bytes>, HttpError> {
        let host = request.uri().host().unwrap_or_default();
        if host.ends_with("googleapis.com") {
            return self.google.send(request, limits).await;
        }
        if host == "hooks.example" {
            return self.webhooks.send(request, limits).await;
        }
        let chaos = &self.slack.chaos;
        let is_cut_short = request.uri().path().contains("/download") && chaos.strikes(3.0);
        let mut response = self.slack.send(request, limits).await?;
        if is_cut_short && !response.body().is_empty() {
            let length = chaos.below(response.body().len());
            response.body_mut().truncate(length);
        }
        Ok(response)
    }
}

/// Keeps what it is given, for a test to look at.
pub struct Kept<T>(Mutex<Vec<T>>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Kept<T> {
    pub fn keep(&self, item: T) {
        self.0.lock().unwrap().push(item);
    }

    pub fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

impl Metrics for Kept<Metric> {
    fn record(&self, metric: Metric) {
        self.keep(metric);
    }
}

#[async_trait]
impl Sms for Unreliable<Kept<String>> {
    async fn send(&self, _phone_number: &str, text: &str) -> Result<String, Fault> {
        let text = text.to_owned();
        let send = |phone: Arc<Kept<String>>| async move {
            phone.keep(text);
            Ok("sms".to_owned())
        };
        self.call("sms".into(), send).await
    }
}

/// Takes every webhook, and keeps its id and body.
#[async_trait]
impl Http for Kept<(String, String)> {
    async fn send(
        &self,
        request: Request<Bytes>,
        _: HttpLimits,
    ) -> Result<Response<Bytes>, HttpError> {
        let id = request.headers()["webhook-id"].to_str().unwrap().to_owned();
        self.keep((id, String::from_utf8_lossy(request.body()).into_owned()));
        Ok(Response::new(Bytes::new()))
    }
}
