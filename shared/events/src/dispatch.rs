//! The stream of one notification on one channel. Each has its own lease and attempts, so a
//! failing channel neither blocks nor repeats another.

use docket_core::ids::hashed_key;
use docket_core::journal::{Index, Listing, State, Stream, sortable_time};
use docket_core::ports::Posted;
use docket_core::posting::{PostStep, Posting, Posts};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Channels that failed, or whose outcome is unknown.
pub(crate) const UNSENT_PARTITION: &str = "dispatch/unsent";

docket_core::identity!(
    /// Derived from whatever caused the notification, so a repeat of the cause makes no second one.
    NotificationId
);

docket_core::identity!(
    /// Also the Slack message's marker, and the `webhook-id`.
    DispatchId
);

impl DispatchId {
    pub fn of(notification: &NotificationId, channel: &str) -> Self {
        Self(format!("msg_{}", hashed_key([notification.as_str(), channel])))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DispatchStatus {
    #[default]
    Pending,
    Sent,
    /// A text message that may or may not have gone. It is never sent again.
    Unknown,
    Failed,
}

impl DispatchStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Sent => "sent",
            Self::Unknown => "unknown",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DispatchEvent {
    Queued {
        notification: NotificationId,
        channel: String,
    },
    Post(PostStep),
    /// Written before a text message is sent.
    Texting,
    /// The provider turned it away, so it is safe to try again.
    NotTexted,
    Ended {
        status: DispatchStatus,
        detail: String,
    },
    Retried {
        by: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispatch {
    pub notification: Option<NotificationId>,
    pub channel: String,
    pub queued_at: Timestamp,
    pub posting: Posting,
    pub may_have_texted: bool,
    pub status: DispatchStatus,
    pub detail: Option<String>,
}

impl Stream for Dispatch {
    const KIND: &'static str = "dispatch";
    type Id = DispatchId;
    type Event = DispatchEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &DispatchEvent) {
        match event.clone() {
            DispatchEvent::Queued { notification, channel } => {
                (self.notification, self.channel) = (Some(notification), channel);
                self.queued_at = at;
            }
            DispatchEvent::Post(step) => self.posting.apply(at, &step),
            DispatchEvent::Texting => self.may_have_texted = true,
            DispatchEvent::NotTexted => self.may_have_texted = false,
            DispatchEvent::Ended { status, detail } => {
                (self.status, self.detail) = (status, Some(detail));
            }
            DispatchEvent::Retried { .. } => {
                (self.status, self.detail) = (DispatchStatus::Pending, None);
                self.posting.posted.take_if(|posted| matches!(posted, Posted::Undeliverable(_)));
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.notification.is_some() && self.status == DispatchStatus::Pending
    }

    fn listings(&self) -> Vec<Listing> {
        let position = sortable_time(self.queued_at);
        let unsent = Listing { index: Index::Status, partition: UNSENT_PARTITION.into(), position };
        Vec::from_iter(self.is_unsent().then_some(unsent))
    }
}

impl Dispatch {
    pub(crate) fn is_unsent(&self) -> bool {
        matches!(self.status, DispatchStatus::Failed | DispatchStatus::Unknown)
    }
}

impl Posts for Dispatch {
    fn posting(&self) -> &Posting {
        &self.posting
    }

    fn post_event(step: PostStep) -> DispatchEvent {
        DispatchEvent::Post(step)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct ChannelReport {
    pub channel: String,
    pub status: DispatchStatus,
    /// The receipt, or why the latest attempt failed.
    pub detail: Option<String>,
}

impl ChannelReport {
    pub(crate) fn of(channel: &str, state: State<Dispatch>) -> Self {
        let detail = state.facts.detail.or(state.work.fault.map(|fault| fault.message));
        Self { channel: channel.to_owned(), status: state.facts.status, detail }
    }
}
