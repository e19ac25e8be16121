//! The stream of one request that is safe to send twice: its arrival, its plan and its answer.
//!
//! No lease is taken. Every effect is a create under an id derived from the request, so racing
//! and repeated requests all do the work, and the first answer stored is everyone's.

use docket_core::Fault;
use docket_core::ids::{ContentHash, hashed_key};
use docket_core::journal::{Journal, State, Stream};
use docket_core::upload::Upload;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::input::{Error, IdempotencyKey};

const ACCEPTED: u16 = 202;

docket_core::identity!(
    /// Every id that a request leads to is derived from this one.
    RequestKey
);

impl RequestKey {
    pub fn event(credential: &str, reference: Option<&IdempotencyKey>, body: ContentHash) -> Self {
        Self(format!("evt_{}", hashed_key([credential, &basis(reference, body)])))
    }

    pub fn announcement(id: &str) -> Self {
        Self(format!("evt_{}", hashed_key(["announcement", id])))
    }
}

/// What identifies a request. The prefixes keep a sender's reference from passing for a hash.
pub fn basis(reference: Option<&IdempotencyKey>, body: ContentHash) -> String {
    reference.map_or_else(|| format!("body:{body}"), |it| format!("key:{}", it.as_str()))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requested {
    /// The events crate owns the shape.
    Event(serde_json::Value),
    Document(Box<Upload>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KeyedRequest {
    /// The API key's name, or `docket` for the pipeline.
    pub sender: String,
    pub reference: Option<String>,
    pub body_hash: ContentHash,
    pub ask: Requested,
}

/// What the configuration made of an event. It is journalled so that everyone who finishes the
/// request does the same, even if the configuration changes meanwhile.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub workflows: Vec<String>,
    pub channels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredResponse {
    pub status: u16,
    /// JSON, kept as text so that a replay has the same bytes.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RequestEvent {
    Received(KeyedRequest),
    Planned(Plan),
    /// The completion.
    Answered {
        answer: StoredResponse,
        by_worker: bool,
    },
    /// The reference came again with another body.
    Mismatched {
        body_hash: ContentHash,
        refused: bool,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    #[serde(rename = "arrival")]
    pub question: Option<KeyedRequest>,
    pub received_at: Timestamp,
    pub plan: Option<Plan>,
    pub answer: Option<StoredResponse>,
    pub is_answered_by_worker: bool,
    pub mismatches: u64,
}

impl Stream for Request {
    const KIND: &'static str = "request";
    type Id = RequestKey;
    type Event = RequestEvent;

    fn apply(&mut self, at: Timestamp, event: &RequestEvent) {
        match event.clone() {
            RequestEvent::Received(question) => {
                (self.question, self.received_at) = (Some(question), at)
            }
            RequestEvent::Planned(plan) => self.plan = Some(plan),
            RequestEvent::Answered { answer, by_worker } => {
                (self.answer, self.is_answered_by_worker) = (Some(answer), by_worker);
            }
            RequestEvent::Mismatched { .. } => self.mismatches += 1,
        }
    }

    fn owes_work(&self) -> bool {
        self.question.is_some() && self.answer.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Receipt {
    pub answer: StoredResponse,
    pub is_replay: bool,
    /// The reference was first used with another body, and this one was not acted on.
    pub is_mismatch: bool,
}

/// A request that is journalled, and may still owe its work.
pub struct Received {
    pub state: State<Request>,
    is_first: bool,
    is_mismatch: bool,
}

/// A request with its answer, and whether this call is the one that stored it.
pub type Finished = (Request, bool);

impl KeyedRequest {
    pub fn opening(&self, plan: &Option<Plan>) -> Vec<RequestEvent> {
        let planned = plan.clone().map(RequestEvent::Planned);
        [RequestEvent::Received(self.clone())].into_iter().chain(planned).collect()
    }

    pub async fn receive(
        &self,
        journal: &Journal,
        key: &RequestKey,
        plan: Option<Plan>,
        strict: bool,
    ) -> Result<Received, Error> {
        let body_hash = self.body_hash;
        let arrive = |seen: &State<Request>| match &seen.facts.question {
            None => (self.opening(&plan), (true, false)),
            Some(first) if first.body_hash == body_hash => (Vec::new(), (false, false)),
            Some(_) => {
                (vec![RequestEvent::Mismatched { body_hash, refused: strict }], (false, true))
            }
        };
        let (state, (is_first, is_mismatch)) = journal.open(key, arrive).await?;
        if is_mismatch && strict {
            return Err(Error::invalid(
                IdempotencyKey::HEADER,
                "This `Idempotency-Key` was first used with another body, and the API key is \
                 strict. Send the first body again, or use a new `Idempotency-Key`.",
            ));
        }
        Ok(Received { state, is_first, is_mismatch })
    }
}

impl Received {
    pub fn receipt(
        &self,
        key: &RequestKey,
        (request, has_stored): Finished,
    ) -> Result<Receipt, Error> {
        let is_first_answer = has_stored || self.is_first && request.is_answered_by_worker;
        let (answer, is_mismatch) = (request.answer.ok_or_else(|| missing(key))?, self.is_mismatch);
        Ok(Receipt { answer, is_replay: is_mismatch || !is_first_answer, is_mismatch })
    }
}

/// Stores the answer, unless another caller has.
pub async fn answer(
    journal: &Journal,
    key: &RequestKey,
    seen: State<Request>,
    body: &(impl Serialize + Sync),
    by_worker: bool,
) -> Result<Finished, Fault> {
    let body = serde_json::to_string(body).map_err(|_| missing(key))?;
    let answer = StoredResponse { status: ACCEPTED, body };
    let if_unanswered = |seen: &State<Request>| match seen.facts.answer {
        None => (vec![RequestEvent::Answered { answer: answer.clone(), by_worker }], true),
        Some(_) => (Vec::new(), false),
    };
    let (state, has_stored) = journal.update_from(key, seen, if_unanswered).await?;
    Ok((state.facts, has_stored))
}

pub fn missing(id: &dyn std::fmt::Display) -> Fault {
    Fault::misconfigured(format!(
        "The journal's record of {id} is incomplete. Run `docket verify`."
    ))
}
