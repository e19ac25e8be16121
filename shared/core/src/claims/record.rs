//! The stream of one claim, and the partitions that list it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ClaimId, ClaimKey};
use crate::ids::{ContentHash, hashed_key};
use crate::journal::{Index, Listing, Query, Stream, sortable_time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClaimEvent {
    Taken { key: ClaimKey, holder: String, token_hash: ContentHash, expires: Timestamp },
    Renewed { expires: Timestamp },
    GivenBack,
    Completed { result: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClaimStatus {
    Held,
    Expired,
    Released,
    Done,
}

/// It never owes work: the consumer's own queue does the retrying.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClaimRecord {
    pub key: Option<ClaimKey>,
    /// The latest one.
    pub holder: String,
    pub(super) token_hash: Option<ContentHash>,
    pub times_taken: u32,
    pub taken_at: Timestamp,
    /// Absent once it is released or done.
    pub expires: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    /// JSON.
    pub result: Option<String>,
}

impl Stream for ClaimRecord {
    const KIND: &'static str = "claim";
    type Id = ClaimId;
    type Event = ClaimEvent;

    fn apply(&mut self, at: Timestamp, event: &ClaimEvent) {
        match event.clone() {
            ClaimEvent::Taken { key, holder, token_hash, expires } => {
                (self.key, self.holder, self.token_hash) = (Some(key), holder, Some(token_hash));
                (self.taken_at, self.expires) = (at, Some(expires));
                self.times_taken += 1;
            }
            ClaimEvent::Renewed { expires } => self.expires = Some(expires),
            ClaimEvent::GivenBack => self.expires = None,
            ClaimEvent::Completed { result } => {
                (self.expires, self.completed_at, self.result) = (None, Some(at), Some(result));
            }
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let position = sortable_time(self.taken_at);
        let on = |index, partition| Listing { index, partition, position: position.clone() };
        let sender = self.key.as_ref().and_then(|key| key.sender.as_deref());
        let by_status = on(Index::Status, status_partition(self.status(self.taken_at)));
        sender
            .map(|it| on(Index::Group, sender_partition(it)))
            .into_iter()
            .chain([by_status])
            .collect()
    }
}

impl ClaimRecord {
    pub fn status(&self, now: Timestamp) -> ClaimStatus {
        match self.expires {
            _ if self.result.is_some() => ClaimStatus::Done,
            Some(expires) if expires > now => ClaimStatus::Held,
            Some(_) => ClaimStatus::Expired,
            None => ClaimStatus::Released,
        }
    }

    /// The smallest partition that holds every such claim. It may hold others too.
    pub fn partition(sender: Option<&str>, status: Option<ClaimStatus>) -> Query {
        match (sender, status) {
            (Some(sender), None | Some(ClaimStatus::Done)) => {
                Query::partition(Index::Group, sender_partition(sender))
            }
            (_, Some(status)) => Query::partition(Index::Status, status_partition(status)),
            (None, None) => Query::all::<Self>(),
        }
    }
}

fn sender_partition(sender: &str) -> String {
    format!("claim/{}", hashed_key([sender]))
}

/// Expiry writes nothing, so an expired claim stays among the held ones.
fn status_partition(status: ClaimStatus) -> String {
    let name = match status {
        ClaimStatus::Held | ClaimStatus::Expired => "taken",
        ClaimStatus::Released => "released",
        ClaimStatus::Done => "done",
    };
    format!("claim/{name}")
}
