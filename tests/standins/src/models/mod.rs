//! Anthropic, an OpenAI-compatible server and Bedrock, each enforcing its documented limits.
//!
//! They cannot see: a test scripts what they say. Every accepted request is kept for inspection.
//!
//! | Under `/_control/models` | Body | Answer |
//! |---|---|---|
//! | `POST /script` | a list of [`Reply`], such as `[{"says": {"kind": "invoice"}}, "throttles"]` | |
//! | `GET /state` | | `calls`, `violations` |

mod anthropic;
mod bedrock;
mod limits;
mod openai;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::samples::Sample;

pub const KEY: &str = "sk-stand-in";
pub const INPUT_TOKENS: u64 = 1200;
pub const OUTPUT_TOKENS: u64 = 150;

/// What the model does with a request that is within the limits.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reply {
    /// Properties of the request's schema that are missing here are filled in as empty.
    Says(Value),
    /// Says this, but reports that it ran out of tokens.
    IsCutOff(Value),
    Refuses,
    Rambles,
    Throttles,
    IsOverloaded,
    IsOutOfCredit,
    FindsItTooLong,
    LosesResponse,
    /// Fails with this status and message, in the provider's own frame.
    Fails(u16, String),
}

impl Reply {
    /// A faithful reading of a default [`Sample`] from this vendor.
    pub fn reading_of(vendor: &str, sample: &Sample) -> Self {
        Self::Says(json!({
            "kind": "invoice",
            "vendor": vendor,
            "number": "0042",
            "date": "2026-03-04",
            "currency": "EUR",
            "subtotal": sample.subtotal().to_string(),
            "tax": sample.tax().to_string(),
            "total": sample.total().to_string(),
        }))
    }

    /// The same answer with these fields changed.
    #[must_use]
    pub fn but(mut self, changes: &[(&str, &str)]) -> Self {
        if let Self::Says(answer) = &mut self {
            changes.iter().for_each(|(field, value)| answer[field] = (*value).into());
        }
        self
    }
}

/// A request that reached the model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Call {
    pub system: String,
    pub text: String,
    /// The width and height of each.
    pub pictures: Vec<(u32, u32)>,
}

#[derive(Default, Serialize)]
struct Log {
    #[serde(skip)]
    script: VecDeque<Reply>,
    calls: Vec<Call>,
    violations: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Models(Arc<Mutex<Log>>);

impl Models {
    /// Replaces the script. Its last reply repeats; with none, the model refuses.
    pub fn script(&self, replies: impl IntoIterator<Item = Reply>) {
        self.log().script = replies.into_iter().collect();
    }

    pub fn calls(&self) -> Vec<Call> {
        self.log().calls.clone()
    }

    /// Why requests were turned away as invalid.
    pub fn violations(&self) -> Vec<String> {
        self.log().violations.clone()
    }

    pub fn router(&self) -> Router {
        let script = |State(models): State<Self>, Json(replies): Json<Vec<Reply>>| async move {
            models.script(replies);
        };
        let state = |State(models): State<Self>| async move { Json(json!(*models.log())) };
        Router::new()
            .route("/v1/messages", post(anthropic::messages))
            .route("/v1/chat/completions", post(openai::chat_completions))
            .route("/model/{model}/converse", post(bedrock::converse))
            .route("/_control/models/script", post(script))
            .route("/_control/models/state", get(state))
            .layer(DefaultBodyLimit::disable())
            .with_state(self.clone())
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap()
    }

    /// Logs the request, and takes the next reply if it was valid.
    fn take(&self, checked: Result<Call, String>, schema: &Value) -> Result<Reply, String> {
        let mut log = self.log();
        let call = checked.inspect_err(|violation| log.violations.push(violation.clone()))?;
        log.calls.push(call);
        let is_last = log.script.len() == 1;
        let reply = if is_last { log.script.front().cloned() } else { log.script.pop_front() };
        Ok(match reply.unwrap_or(Reply::Refuses) {
            Reply::Says(answer) => Reply::Says(limits::filled_in(answer, schema)),
            other => other,
        })
    }
}

const RAMBLING: &str = "This looks like an invoice for about a hundred euros.";

fn respond(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(body)).into_response()
}
