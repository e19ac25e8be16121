//! One file as it arrives, by any route.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ids::{ChannelId, DeliveryKey, FileId, MessageTs, RecordId, UserId};
use crate::media::Original;
use crate::reading::Doubt;
use crate::text::one_line;

pub const NAME_CHARS_MAX: usize = 255;
pub const MEMO_CHARS_MAX: usize = 1000;

/// Why a staged file is refused if it took the place of another.
pub const TWO_FILES_STAGED: &str = "Different files were put to one upload URL. Send each of them \
                                    through a URL of its own, from POST /v1/uploads.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Upload {
    pub key: DeliveryKey,
    /// For people only. No decision depends on it.
    pub name: String,
    pub source: Source,
    pub submitter: Person,
    pub memo: Option<String>,
    /// The Slack message to answer, if there is one.
    pub message: Option<MessageRef>,
    /// How many emails or archives it lay inside.
    #[serde(default)]
    pub nesting: u8,
    /// What those gave cause to doubt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tie: Option<Tie>,
    /// It came out of a zip, whose reply answers for it too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_archived: bool,
}

/// The records that a file is bound to from the start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tie {
    /// It was split from that record, or joined from those.
    MadeFrom(Vec<RecordId>),
    /// It is kept beside that record's file, and books nothing.
    AttachedTo(RecordId),
}

impl Upload {
    pub fn new(key: DeliveryKey, name: &str, source: Source, submitter: Person) -> Self {
        let (name, doubts) = (one_line(name, NAME_CHARS_MAX), Vec::new());
        Self {
            key,
            name,
            source,
            submitter,
            memo: None,
            message: None,
            nesting: 0,
            doubts,
            tie: None,
            is_archived: false,
        }
    }

    /// A blank memo is none.
    #[must_use]
    pub fn with_memo(self, memo: Option<&str>) -> Self {
        let memo = memo.map(|memo| one_line(memo, MEMO_CHARS_MAX)).filter(|it| !it.is_empty());
        Self { memo, ..self }
    }
}

/// Where the bytes are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "at", rename_all = "snake_case")]
pub enum Source {
    Slack(SlackFile),
    /// Already stored under its hash.
    Stored(Original),
    /// Put in the store by the sender, and not yet checked.
    Staged {
        store_key: String,
    },
    /// Known to be unusable on arrival. It still gets its answer and its journal entry.
    Refused {
        reason: String,
    },
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlackFile {
    pub id: FileId,
    /// Absent from a Slack Connect stub, which must be looked up first.
    pub url: Option<String>,
    /// As Slack declares it. It tells a real HTML upload from a sign-in page.
    pub mime_type: Option<String>,
    pub size_bytes: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageRef {
    pub channel: ChannelId,
    pub ts: MessageTs,
    pub thread_ts: Option<MessageTs>,
}

/// Where to post: in a thread, or at the top level of a channel.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    pub channel: ChannelId,
    pub root: Option<MessageTs>,
}

impl MessageRef {
    pub fn thread(&self) -> Thread {
        let root = self.thread_ts.as_ref().unwrap_or(&self.ts);
        Thread { channel: self.channel.clone(), root: Some(root.clone()) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    Slack,
    Email,
    Command,
    Api,
}

/// Whoever sent a file or made a decision.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub route: Route,
    /// A Slack user id, an email address, a login name or an API key's name.
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

impl Person {
    pub fn new(route: Route, id: impl Into<String>) -> Self {
        Self { route, id: id.into(), name: None }
    }

    pub fn slack(user: &UserId) -> Self {
        Self::new(Route::Slack, user.as_str())
    }

    /// For what Docket does unasked.
    pub fn docket() -> Self {
        Self::new(Route::Command, "Docket")
    }

    pub fn is(&self, other: &Self) -> bool {
        self.route == other.route && self.id == other.id
    }
}

impl fmt::Display for Person {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name.as_ref().unwrap_or(&self.id))
    }
}
