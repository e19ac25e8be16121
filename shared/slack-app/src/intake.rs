//! Which uploads are taken in, and the answer to those that are not.

use async_trait::async_trait;
use docket_books::{Delivery, Error};
use docket_core::ids::{ChannelId, UserId, compound_key};
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, Stream};
use docket_core::posting::{PostStep, Posting, Posts, post_once_with};
use docket_core::upload::{Person, Thread, Upload};
use docket_core::{Fault, FaultKind};
use docket_jobs::Resume;
use docket_slack::blocks::{Post, RichText};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SlackApp;

impl SlackApp {
    /// Whether to take in these files of one message. If not, its answer is on its way.
    pub(crate) async fn takes_in(&self, uploads: &[Upload]) -> Result<bool, Fault> {
        let Some(first) = uploads.first() else { return Ok(true) };
        let Some((team, channel, ts)) = first.key.slack_message() else { return Ok(true) };
        match self.slack.identity().await {
            Ok(ours) if ours.installation.team != team => {
                tracing::warn!(%team, "an event for another workspace's installation was refused");
                return Ok(false);
            }
            // A file in an intake channel is wanted whoever reported it. And without a working
            // token, it is the journalled upload that tells the operator so.
            Err(fault)
                if fault.kind != FaultKind::Misconfigured
                    && !self.books.settings().is_intake_channel(&channel) =>
            {
                return Err(fault);
            }
            _ => {}
        }
        // What was accepted is finished, even if its channel has been removed since.
        if self.is_wanted(&channel, &first.submitter).await?
            || self.journal().load::<Delivery>(&first.key).await?.exists()
        {
            return Ok(true);
        }
        if let Some(message) = uploads.iter().find_map(|upload| upload.message.as_ref()) {
            let id = TurnedAwayId::new(compound_key([channel.as_str(), ts.as_str()]));
            let arrived = TurnedAwayEvent::Arrived { thread: message.thread() };
            let state = self.journal().create::<TurnedAway>(&id, &[arrived]).await?;
            self.books.wake(&id, &state).await?;
        }
        Ok(false)
    }

    async fn is_wanted(&self, channel: &ChannelId, sender: &Person) -> Result<bool, Fault> {
        if !channel.is_direct() {
            return self.books.offer_channel(channel).await;
        }
        // Slack lets only an app's own organisation write to it, so a failed look-up is no doubt.
        Ok(!matches!(self.actor(&UserId::new(&sender.id)).await, Err(Error::Denied(_))))
    }

    async fn answer_turned_away(&self, lease: &mut Lease<TurnedAway>) -> Result<(), Fault> {
        let Some(thread) = lease.facts().thread.clone() else { return Ok(()) };
        if let Some(reason) = lease.exhausted(ATTEMPTS_MAX) {
            return lease.record([TurnedAwayEvent::Dropped { reason }]).await;
        }
        let advice = RichText::new("🚫 ")
            .bold("Not filed:")
            .text(" Docket takes no files from here. Post it in the channel for bills, or ask a ")
            .text("reviewer to type ")
            .code("/docket channels add")
            .text(" here, and then post it again.");
        let (post, marker) =
            (Post::default().section(advice), format!("turned-away/{}", lease.id()));
        let send = || self.slack.post_marked(&thread, &marker, &post);
        let step = post_once_with(lease, self.slack.as_ref(), &thread, &marker, send).await?;
        lease.record([TurnedAwayEvent::Post(step)]).await
    }
}

docket_core::identity!(
    /// A channel and a message.
    TurnedAwayId
);

/// The one answer to a message whose files were not taken in. It is no delivery, so the same files
/// are still new to a backfill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnedAway {
    thread: Option<Thread>,
    posting: Posting,
    is_dropped: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnedAwayEvent {
    Arrived { thread: Thread },
    Post(PostStep),
    Dropped { reason: String },
}

impl Stream for TurnedAway {
    const KIND: &'static str = "turned-away";
    type Id = TurnedAwayId;
    type Event = TurnedAwayEvent;

    fn apply(&mut self, at: Timestamp, event: &TurnedAwayEvent) {
        match event {
            TurnedAwayEvent::Arrived { thread } => self.thread = Some(thread.clone()),
            TurnedAwayEvent::Post(step) => self.posting.apply(at, step),
            TurnedAwayEvent::Dropped { .. } => self.is_dropped = true,
        }
    }

    fn owes_work(&self) -> bool {
        self.thread.is_some() && self.posting.posted.is_none() && !self.is_dropped
    }
}

impl Posts for TurnedAway {
    fn posting(&self) -> &Posting {
        &self.posting
    }

    fn post_event(step: PostStep) -> TurnedAwayEvent {
        TurnedAwayEvent::Post(step)
    }
}

#[async_trait]
impl Resume<TurnedAway> for SlackApp {
    async fn resume(&self, id: &TurnedAwayId, deadline: Deadline) -> Result<(), Fault> {
        match self.journal().acquire::<TurnedAway>(id, deadline).await? {
            Acquisition::Won(mut lease) => {
                let result = self.answer_turned_away(&mut lease).await;
                lease.finish(result).await.map(drop)
            }
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Finished(_) => Ok(()),
        }
    }
}
