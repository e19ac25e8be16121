//! Posting a Slack message once, although Slack has no idempotency key.
//!
//! The intent is journalled first. After an attempt whose outcome is unknown, the next holder lets
//! it settle, then looks for the message's marker before it posts again.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::journal::{Lease, Stream, WAIT_MAX, time_left};
use crate::ports::{Chat, HttpLimits, Message, Posted};
use crate::second_look::{SETTLING_TIME, UncertainPost};
use crate::upload::Thread;
use crate::{Fault, FaultKind};

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Posting {
    pub first_tried: Option<Timestamp>,
    /// By when the latest attempt had ended, while its outcome is unknown.
    pub unknown_since: Option<Timestamp>,
    pub posted: Option<Posted>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum PostStep {
    Sending,
    /// The request ended with no answer.
    Unanswered,
    /// Slack turned it away.
    NotSent,
    Sent {
        posted: Posted,
    },
    /// An earlier attempt had landed.
    Found {
        posted: Posted,
    },
}

impl Posting {
    pub fn apply(&mut self, at: Timestamp, step: &PostStep) {
        self.first_tried.get_or_insert(at);
        self.unknown_since = match step {
            PostStep::Sending => Some(at + HttpLimits::API.timeout),
            PostStep::Unanswered => Some(at),
            PostStep::NotSent => None,
            PostStep::Sent { posted } | PostStep::Found { posted } => {
                self.posted = Some(posted.clone());
                None
            }
        };
    }
}

/// A stream that posts one message.
pub trait Posts: Stream {
    fn posting(&self) -> &Posting;
    fn post_event(step: PostStep) -> Self::Event;
}

/// Makes sure that the message exists, and returns the step to record: `Sent` if this call posted
/// it, `Found` if an earlier one had. The caller records it, so it can complete in the same write.
pub async fn post_once<S: Posts>(
    lease: &mut Lease<S>,
    chat: &dyn Chat,
    thread: &Thread,
    marker: &str,
    message: &Message,
) -> Result<PostStep, Fault> {
    post_once_with(lease, chat, thread, marker, || chat.post(thread, marker, message)).await
}

/// [`post_once`] for a message that the caller lays out. `send` keeps [`Chat::post`]'s promises.
pub async fn post_once_with<S: Posts, Sending: Future<Output = Result<Posted, Fault>>>(
    lease: &mut Lease<S>,
    chat: &dyn Chat,
    thread: &Thread,
    marker: &str,
    send: impl FnOnce() -> Sending,
) -> Result<PostStep, Fault> {
    let posting = lease.facts().posting().clone();
    if let Some(posted) = posting.posted {
        return Ok(PostStep::Found { posted });
    }
    if let Some(ended) = posting.unknown_since {
        if let Some(wait) = time_left(lease.now(), ended + SETTLING_TIME) {
            return Err(Fault::busy("Waiting to see whether an earlier post reached Slack.", wait));
        }
        // A time in the future came from a wrong clock, and a search from there would find nothing.
        let since = posting.first_tried.filter(|at| *at <= lease.now());
        let since = since.unwrap_or(Timestamp::UNIX_EPOCH + WAIT_MAX);
        let post = UncertainPost { thread: thread.clone(), marker: marker.to_owned(), since };
        lease.ask_for_second_look(ended, Some(post)).await?;
        if let Some(ts) = chat.find(thread, marker, since).await?.into_iter().next() {
            return Ok(PostStep::Found { posted: Posted::At(ts) });
        }
    }

    lease.ensure_time()?;
    lease.record([S::post_event(PostStep::Sending)]).await?;
    lease.ensure_time()?;
    match send().await {
        Ok(posted) => Ok(PostStep::Sent { posted }),
        Err(fault) => {
            // An earlier attempt that is still unaccounted for may yet land.
            let step = if fault.kind == FaultKind::Outage || posting.unknown_since.is_some() {
                PostStep::Unanswered
            } else {
                PostStep::NotSent
            };
            lease.record([S::post_event(step)]).await?;
            Err(fault)
        }
    }
}
