//! Authorised calls, and what each of Google's refusals means for the operator.

use std::sync::Arc;

use bytes::Bytes;
use docket_core::Fault;
use docket_core::journal::Journal;
use docket_core::ports::{ExposeSecret, Http, HttpLimits};
use docket_core::text::one_line;
use http::{Method, Response};
use jiff::SignedDuration;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::auth::Tokens;

/// Quotas refill each minute, and Google does not say when. The same again is added as jitter.
const QUOTA_WAIT_MS: u128 = 6_000;

/// How long a command waits for a quota or a lease before it gives up.
const RETRY_TIME_MAX: SignedDuration = SignedDuration::from_mins(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GoogleService {
    Drive,
    Sheets,
}

impl GoogleService {
    fn name(self) -> &'static str {
        match self {
            Self::Drive => "Google Drive",
            Self::Sheets => "Google Sheets",
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::Drive => "https://www.googleapis.com",
            Self::Sheets => "https://sheets.googleapis.com",
        }
    }

    /// What the operator must share, and the setting that names it.
    fn target(self) -> (&'static str, &'static str) {
        match self {
            Self::Drive => ("folder", "DOCKET_DRIVE_FOLDER"),
            Self::Sheets => ("spreadsheet", "DOCKET_SHEET"),
        }
    }
}

pub struct GoogleCall {
    service: GoogleService,
    method: Method,
    path_and_query: String,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
    limits: HttpLimits,
}

impl GoogleCall {
    pub fn new(service: GoogleService, method: Method, path_and_query: impl Into<String>) -> Self {
        let (path_and_query, limits) = (path_and_query.into(), HttpLimits::API);
        Self { service, method, path_and_query, headers: Vec::new(), body: Bytes::new(), limits }
    }

    pub fn query(mut self, name: &str, value: &str) -> Self {
        self.path_and_query.push(if self.path_and_query.contains('?') { '&' } else { '?' });
        self.path_and_query.extend([name, "="]);
        self.path_and_query.extend(url::form_urlencoded::byte_serialize(value.as_bytes()));
        self
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn json(self, body: &Value) -> Self {
        self.header("content-type", "application/json; charset=UTF-8").body(body.to_string())
    }

    pub fn limits(self, limits: HttpLimits) -> Self {
        Self { limits, ..self }
    }
}

/// A fault, with what a caller needs to recognise the refusals that are really answers.
#[derive(Debug)]
pub struct GoogleFailure {
    pub status: Option<u16>,
    /// Google's reason codes and message.
    pub said: String,
    pub fault: Fault,
}

impl GoogleFailure {
    pub fn is(&self, status: u16, saying: &str) -> bool {
        self.status == Some(status) && self.said.contains(saying)
    }
}

impl From<Fault> for GoogleFailure {
    fn from(fault: Fault) -> Self {
        Self { status: None, said: String::new(), fault }
    }
}

impl From<GoogleFailure> for Fault {
    fn from(failure: GoogleFailure) -> Self {
        failure.fault
    }
}

#[derive(Clone)]
pub struct Client {
    http: Arc<dyn Http>,
    tokens: Arc<dyn Tokens>,
    origin: Option<String>,
    journal: Journal,
}

impl Client {
    pub fn new(
        http: Arc<dyn Http>,
        tokens: Arc<dyn Tokens>,
        api_url: Option<&Url>,
        journal: Journal,
    ) -> Self {
        let origin = api_url.map(|url| url.as_str().trim_end_matches('/').to_owned());
        Self { http, tokens, origin, journal }
    }

    pub async fn json<T: DeserializeOwned>(&self, call: GoogleCall) -> Result<T, GoogleFailure> {
        Ok(parse(call.service, &self.send(&call).await?)?)
    }

    /// `Ok` for 2xx, and for the 308 with which an upload asks for more.
    pub async fn send(&self, call: &GoogleCall) -> Result<Response<Bytes>, GoogleFailure> {
        let mut response = self.send_once(call).await?;
        if response.status() == 401 {
            self.tokens.forget();
            response = self.send_once(call).await?;
        }
        match response.status().as_u16() {
            200..300 | 308 => Ok(response),
            status => Err(self.explain(call.service, status, response.body())),
        }
    }

    async fn send_once(&self, call: &GoogleCall) -> Result<Response<Bytes>, Fault> {
        let (name, token) = (call.service.name(), self.tokens.access_token().await?);
        let origin = self.origin.as_deref().unwrap_or(call.service.origin());
        let mut request = http::Request::builder()
            .method(&call.method)
            .uri(format!("{origin}{}", call.path_and_query))
            .header("authorization", format!("Bearer {}", token.expose_secret()));
        for (header, value) in &call.headers {
            request = request.header(*header, value);
        }
        let request = request.body(call.body.clone()).map_err(|error| {
            Fault::misconfigured(format!(
                "A request to {name} could not be built ({error}). Run `docket doctor`."
            ))
        })?;
        self.http.send(request, call.limits).await.map_err(|error| {
            Fault::outage(format!(
                "{name} did not answer ({error}). Check the network; Docket will try again."
            ))
        })
    }

    fn explain(&self, service: GoogleService, status: u16, body: &[u8]) -> GoogleFailure {
        let error = serde_json::from_slice::<Value>(body).unwrap_or_default()["error"].clone();
        let message = one_line(error["message"].as_str().unwrap_or("no reason given"), 240);
        let reasons = [&error["errors"], &error["details"]].into_iter().filter_map(Value::as_array);
        let reasons = reasons.flatten().filter_map(|it| it["reason"].as_str());
        let said = reasons.chain([message.as_str()]).collect::<Vec<_>>().join(" ");
        let says = |words: &[&str]| words.iter().any(|word| said.contains(word));

        let (name, (target, setting)) = (service.name(), service.target());
        let account =
            self.tokens.account().unwrap_or_else(|| "the account that Docket uses".into());
        let fault = if status == 429 || status == 403 && says(&["ateLimitExceeded"]) {
            let wait_ms = QUOTA_WAIT_MS + self.journal.random() % QUOTA_WAIT_MS;
            Fault::throttled(
                format!(
                    "The {name} quota is used up for this minute. Docket continues when it refills."
                ),
                SignedDuration::from_millis(wait_ms as i64),
            )
        } else if status >= 500 || status == 408 {
            Fault::outage(format!("{name} is unavailable (HTTP {status}). Docket will try again."))
        } else {
            Fault::misconfigured(match status {
                401 => {
                    format!("{name} refused Docket's credentials. Run `docket setup google` again.")
                }
                403 if says(&["storageQuotaExceeded"]) => format!(
                    "{name} has no storage for {account}. A service account has none of its own: \
                     use a folder on a shared drive, or sign in as a user with `docket setup google`. \
                     For a user, free some space."
                ),
                403 if says(&["accessNotConfigured", "SERVICE_DISABLED"]) => format!(
                    "The {name} API is not enabled in the credentials' Google Cloud project. \
                     Enable it under APIs & Services."
                ),
                403 if says(&["SCOPE_INSUFFICIENT", "insufficientPermissions"]) => format!(
                    "The Google sign-in does not cover {name}. Run `docket setup google` with a \
                     desktop app's OAuth client, and allow everything that it asks for."
                ),
                403 => format!(
                    "{name} refused access to the {target} ({message}). Share it with {account} as an editor."
                ),
                404 => format!(
                    "{name} cannot find the {target}. Check {setting}, and share the {target} with \
                     {account} as an editor."
                ),
                400 if says(&["not supported for this document"]) => format!(
                    "{setting} names an Excel file. Open it, choose File > Save as Google Sheets, \
                     and use the new address."
                ),
                _ => format!(
                    "{name} refused a request (HTTP {status}: {message}). Run `docket doctor`."
                ),
            })
        };
        GoogleFailure { status: Some(status), said, fault }
    }
}

pub fn parse<T: DeserializeOwned>(
    service: GoogleService,
    response: &Response<Bytes>,
) -> Result<T, Fault> {
    serde_json::from_slice(response.body()).map_err(|_| garbled(service))
}

pub fn garbled(service: GoogleService) -> Fault {
    let name = service.name();
    Fault::outage(format!(
        "{name} sent an answer that Docket cannot read. Check any proxy; Docket will try again."
    ))
}

/// Waits out quotas and leases. Only for commands: a job releases its lease and is queued again.
pub async fn patiently<T, F: Future<Output = Result<T, Fault>>>(
    journal: &Journal,
    mut attempt: impl FnMut() -> F,
) -> Result<T, Fault> {
    let give_up_at = journal.now() + RETRY_TIME_MAX;
    loop {
        match attempt().await {
            Err(fault) if fault.kind.is_waiting() && journal.now() < give_up_at => {
                let wait = fault.retry_after.unwrap_or_default();
                journal.clock().sleep(wait.max(SignedDuration::from_secs(1))).await;
            }
            result => return result,
        }
    }
}
