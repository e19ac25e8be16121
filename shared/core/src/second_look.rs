//! Looking again at an effect once every request of unknown fate must have landed.
//!
//! Work waits only the settling time for such a request. One that lands later can double a message,
//! or bring back an old text or file name. So whoever goes on regardless first asks for this look.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::journal::{Journal, State, Stream, StreamKey};
use crate::upload::Thread;

/// How long work waits for a request of unknown fate. A second look mends what lands later.
pub const SETTLING_TIME: SignedDuration = SignedDuration::from_secs(30);

/// Longer than Lambda lets any invocation live.
pub const LATE_MAX: SignedDuration = SignedDuration::from_mins(20);

/// Its id is the key of the stream whose effects are in doubt.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SecondLook {
    pub due: Option<Timestamp>,
    pub post: Option<UncertainPost>,
}

/// A message that may exist twice.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UncertainPost {
    pub thread: Thread,
    pub marker: String,
    pub since: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SecondLookEvent {
    Requested { due: Timestamp, post: Option<UncertainPost> },
    Taken { due: Timestamp },
}

impl Stream for SecondLook {
    const KIND: &'static str = "second-look";
    type Id = StreamKey;
    type Event = SecondLookEvent;

    fn apply(&mut self, _: Timestamp, event: &SecondLookEvent) {
        match event.clone() {
            SecondLookEvent::Requested { due, post } => {
                (self.due, self.post) = (self.due.max(Some(due)), post.or(self.post.take()));
            }
            SecondLookEvent::Taken { due } => self.due = self.due.filter(|wanted| *wanted > due),
        }
    }

    fn owes_work(&self) -> bool {
        self.due.is_some()
    }
}

impl SecondLook {
    /// The sweep finds it by its due time.
    pub(crate) async fn request(
        journal: &Journal,
        stream: &StreamKey,
        uncertain_at: Timestamp,
        post: Option<UncertainPost>,
    ) -> Result<(), Fault> {
        let due = uncertain_at.min(journal.now()) + LATE_MAX;
        let request = |State { facts, .. }: &State<Self>| {
            let is_news = facts.due < Some(due) || post.is_some() && facts.post.is_none();
            is_news.then(|| SecondLookEvent::Requested { due, post: post.clone() })
        };
        journal.append_if(stream, request).await.map(drop)
    }
}
