//! A webhook receiver. It takes any request under `/hooks/`, and remembers it.
//!
//! | Under `/_control/webhooks` | Body | Answer |
//! |---|---|---|
//! | `GET /calls` | | every call, oldest first |
//! | `POST /fail` | `path`, `trouble` (`{"status": 500}`, `"lose_response"`...), `times` | |

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Json, Router};
use docket_core::ports::Clock;
use http::{HeaderMap, Method, StatusCode, Uri};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::lost_response;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    Status(u16),
    /// HTTP 429, asking for this many seconds.
    Throttle(u32),
    /// The call is accepted, and the connection breaks.
    LoseResponse,
    /// The call is accepted after this many seconds.
    Delay(u32),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Call {
    pub at: Timestamp,
    pub method: String,
    /// With its query, as it was sent.
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
    pub accepted: bool,
}

impl Call {
    pub fn id(&self) -> &str {
        &self.headers["webhook-id"]
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

#[derive(Deserialize)]
struct Failing {
    path: String,
    trouble: Trouble,
    times: u32,
}

/// Clones share their calls.
#[derive(Clone)]
pub struct Receiver {
    calls: Arc<Mutex<Vec<Call>>>,
    troubles: Arc<Mutex<BTreeMap<String, (Trouble, u32)>>>,
    clock: Arc<dyn Clock>,
}

impl Receiver {
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self { calls: Arc::default(), troubles: Arc::default(), clock }
    }

    /// Makes the next `times` calls to exactly this path go wrong. Zero mends it.
    pub fn fail(&self, path: &str, trouble: Trouble, times: u32) {
        self.troubles.lock().unwrap().insert(path.to_owned(), (trouble, times));
    }

    /// The calls whose path starts with `prefix`, oldest first.
    pub fn calls(&self, prefix: &str) -> Vec<Call> {
        let calls = self.calls.lock().unwrap();
        calls.iter().filter(|call| call.path.starts_with(prefix)).cloned().collect()
    }

    pub fn router(&self) -> Router {
        let calls = async |State(receiver): State<Self>| Json(receiver.calls(""));
        let fail = async |State(receiver): State<Self>, Json(order): Json<Failing>| {
            receiver.fail(&order.path, order.trouble, order.times);
        };
        Router::new()
            .route("/hooks/{*rest}", any(receive))
            .route("/_control/webhooks/calls", get(calls))
            .route("/_control/webhooks/fail", post(fail))
            .with_state(self.clone())
    }

    fn next_trouble(&self, path: &str) -> Option<Trouble> {
        let mut troubles = self.troubles.lock().unwrap();
        let (trouble, times) = troubles.get_mut(path)?;
        *times = times.checked_sub(1)?;
        Some(*trouble)
    }
}

async fn receive(
    State(receiver): State<Receiver>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let trouble = receiver.next_trouble(uri.path());
    let headers = headers.iter().map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    receiver.calls.lock().unwrap().push(Call {
        at: receiver.clock.now(),
        method: method.to_string(),
        path: uri.path_and_query().unwrap().to_string(),
        headers: headers.collect(),
        body,
        accepted: !matches!(trouble, Some(Trouble::Status(_) | Trouble::Throttle(_))),
    });
    match trouble {
        None => StatusCode::NO_CONTENT.into_response(),
        Some(Trouble::Status(status)) => StatusCode::from_u16(status).unwrap().into_response(),
        Some(Trouble::Throttle(seconds)) => {
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", seconds.to_string())]).into_response()
        }
        Some(Trouble::LoseResponse) => lost_response(),
        Some(Trouble::Delay(seconds)) => {
            receiver.clock.sleep(SignedDuration::from_secs(seconds.into())).await;
            StatusCode::NO_CONTENT.into_response()
        }
    }
}
