//! The stream of one request that is safe to send twice: its arrival, its plan and its answer.

use docket_core::ids::{ContentHash, hashed_key};
use docket_core::journal::Stream;
use docket_core::upload::Upload;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::event::Event;
use crate::input::Reference;

docket_core::identity!(
    /// Every id that a request leads to is derived from this one.
    RequestKey
);

impl RequestKey {
    pub(crate) fn event(
        credential: &str,
        reference: Option<&Reference>,
        body: ContentHash,
    ) -> Self {
        Self(format!("evt_{}", hashed_key([credential, &basis(reference, body)])))
    }

    pub(crate) fn announcement(id: &str) -> Self {
        Self(format!("evt_{}", hashed_key(["announcement", id])))
    }
}

/// What identifies a request. The prefixes keep a sender's reference from passing for a hash.
pub(crate) fn basis(reference: Option<&Reference>, body: ContentHash) -> String {
    reference.map_or_else(|| format!("body:{body}"), |it| format!("key:{}", it.as_str()))
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    Event(Box<Event>),
    Document(Box<Upload>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    /// The API key's name, or `docket` for the pipeline.
    pub sender: String,
    pub reference: Option<String>,
    pub body_hash: ContentHash,
    pub ask: Ask,
}

/// What the configuration made of an event. It is journalled so that everyone who finishes the
/// request does the same, even if the configuration changes meanwhile.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub workflows: Vec<String>,
    pub channels: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub status: u16,
    /// JSON, kept as text so that a replay has the same bytes.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RequestEvent {
    Received(Arrival),
    Planned(Plan),
    /// The completion.
    Answered {
        answer: Answer,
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
    pub arrival: Option<Arrival>,
    pub received_at: Timestamp,
    pub plan: Option<Plan>,
    pub answer: Option<Answer>,
    pub is_answered_by_worker: bool,
    pub mismatches: u64,
}

impl Stream for Request {
    const KIND: &'static str = "request";
    type Id = RequestKey;
    type Event = RequestEvent;

    fn apply(&mut self, at: Timestamp, event: &RequestEvent) {
        match event.clone() {
            RequestEvent::Received(arrival) => {
                (self.arrival, self.received_at) = (Some(arrival), at)
            }
            RequestEvent::Planned(plan) => self.plan = Some(plan),
            RequestEvent::Answered { answer, by_worker } => {
                (self.answer, self.is_answered_by_worker) = (Some(answer), by_worker);
            }
            RequestEvent::Mismatched { .. } => self.mismatches += 1,
        }
    }

    fn owes_work(&self) -> bool {
        self.arrival.is_some() && self.answer.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch::DispatchId;
    use crate::{NotificationId, RunId};

    #[test]
    fn derived_ids_keep_their_encoding() {
        let (reference, body) = (Reference::parse(b"a-1").unwrap(), ContentHash::of(b"abc"));
        let key = RequestKey::event("k", Some(&reference), body);
        let notification = NotificationId::caused_by([key.as_str()]);
        assert_eq!(key.as_str(), "evt_b453b94a8cd8c609e650b76e6af0322a");
        assert_eq!(
            RequestKey::event("k", None, body).as_str(),
            "evt_a6af6cd55440faff5de4b96e17ea9050"
        );
        assert_eq!(RequestKey::announcement("a").as_str(), "evt_1704980b2d7035ed536fd5c5a61ed753");
        assert_eq!(notification.as_str(), "ntf_eea8bab428d3c4d8c4ebae8a77047d21");
        assert_eq!(RunId::of(&key, "w").as_str(), "run_828065eb442442b1e0614630d96bfee4");
        assert_eq!(
            DispatchId::of(&notification, "c").as_str(),
            "msg_b0a9c954cf005fd57045ba25b39892a6"
        );
    }
}
