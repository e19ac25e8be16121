//! Slack, in the pipeline's terms. The adapter chooses the words and the layout.

use async_trait::async_trait;
use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::ids::{ChannelId, DeliveryKey, MessageTs, UserId};
use crate::record::Record;
use crate::summary::{Outcome, Summary};
use crate::upload::{MessageRef, Person, SlackFile, Source, Thread};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fetched {
    /// `name` is set when a look-up found one that the event lacked.
    File { bytes: Bytes, name: Option<String> },
    /// A stub turned out to be an email with these attachments.
    Parts(Vec<Part>),
    /// Deleted, hidden, external or too large. Trying again will not help.
    Refused { reason: String },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Part {
    pub name: String,
    pub source: Source,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct UploadDetails {
    pub permalink: Option<String>,
    pub submitter_name: Option<String>,
}

/// Someone in Slack, as Slack describes them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub person: Person,
    pub is_admin: bool,
    /// From another organisation, gone, or unknown to Slack.
    pub is_outsider: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Started,
    /// `replaces` is the outcome that the message showed until now, if any.
    Ended {
        outcome: Outcome,
        replaces: Option<Outcome>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Message {
    Reply(Reply),
    Notice(Notice),
}

/// The one answer to one upload.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub delivery: DeliveryKey,
    pub file_name: String,
    pub body: ReplyBody,
    /// Its readers may not learn of other records: not even their ids, or who sent a file first.
    pub hides_other_records: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReplyBody {
    /// This upload brought the document.
    Origin(Box<Record>),
    /// The same bytes were here already.
    Duplicate(Box<Record>),
    /// What became of each file in a zip.
    Archive(Vec<Summary>),
    Refused {
        reason: String,
    },
    /// The file could not be fetched, so there is no record. Retry names the delivery.
    Failed {
        reason: String,
    },
}

/// A message that answers no upload. All of it is shown as plain text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notice {
    pub title: Option<String>,
    pub text: String,
    pub level: Option<String>,
    pub link: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Posted {
    At(MessageTs),
    /// The channel is archived, the thread locked or the like. Trying again will not help.
    Undeliverable(String),
}

#[async_trait]
pub trait Chat: Send + Sync {
    async fn fetch(&self, file: &SlackFile) -> Result<Fetched, Fault>;

    /// Whatever Slack will not tell is left empty. A fault means that a later try may do better.
    async fn details(
        &self,
        message: &MessageRef,
        submitter: &Person,
    ) -> Result<UploadDetails, Fault>;

    async fn member(&self, id: &UserId) -> Result<Member, Fault>;

    /// Whether another organisation can read the channel, or is invited to.
    async fn is_shared(&self, channel: &ChannelId) -> Result<bool, Fault>;

    /// Marks the message with reactions. A fault means that a later try may do better.
    async fn show(&self, message: &MessageRef, progress: Progress) -> Result<(), Fault>;

    /// Sends once. After an [`crate::FaultKind::Outage`] the message may exist; after any other
    /// fault it does not.
    async fn post(&self, thread: &Thread, marker: &str, message: &Message)
    -> Result<Posted, Fault>;

    /// Finds Docket's own messages with this marker, first tried at `since`. That includes the
    /// channel's top level, where a reply to a deleted message lands.
    async fn find(
        &self,
        thread: &Thread,
        marker: &str,
        since: Timestamp,
    ) -> Result<Vec<MessageTs>, Fault>;

    /// Succeeds also if the message is gone or can no longer be deleted.
    async fn delete(&self, channel: &ChannelId, ts: &MessageTs) -> Result<(), Fault>;

    /// Succeeds also if the message is gone or can no longer be edited.
    async fn update(
        &self,
        channel: &ChannelId,
        ts: &MessageTs,
        message: &Message,
    ) -> Result<(), Fault>;
}
