//! What the journal holds of the digests.

use std::collections::BTreeSet;

use docket_core::ids::ChannelId;
use docket_core::journal::Stream;
use docket_core::posting::{PostStep, Posting, Posts};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

docket_core::identity!(
    /// A local date, and for one digest also its channel: `2026-04-01/C012AB3CD`.
    DigestId
);

/// Exists once a day's digests are decided on, so that later sweeps that day add none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DigestDay {
    channels: BTreeSet<ChannelId>,
    /// It was planned before it had come, by a clock that ran ahead, and is still to be planned.
    pub is_distrusted: bool,
    /// Its digests need new ids after that, since the old ones have been sent.
    pub times_distrusted: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DigestDayEvent {
    Planned { channels: BTreeSet<ChannelId> },
    Distrusted,
}

impl Stream for DigestDay {
    const KIND: &'static str = "digest-day";
    type Id = DigestId;
    type Event = DigestDayEvent;

    fn apply(&mut self, _: Timestamp, event: &DigestDayEvent) {
        self.is_distrusted = matches!(event, DigestDayEvent::Distrusted);
        match event {
            DigestDayEvent::Planned { channels } => self.channels = channels.clone(),
            DigestDayEvent::Distrusted => self.times_distrusted += 1,
        }
    }
}

/// One day's message to one channel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    pub channel: Option<ChannelId>,
    posting: Posting,
    is_dropped: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DigestEvent {
    Planned { channel: ChannelId },
    Post(PostStep),
    Dropped { reason: String },
}

impl Stream for Digest {
    const KIND: &'static str = "digest";
    type Id = DigestId;
    type Event = DigestEvent;

    fn apply(&mut self, at: Timestamp, event: &DigestEvent) {
        match event {
            DigestEvent::Planned { channel } => self.channel = Some(channel.clone()),
            DigestEvent::Post(step) => self.posting.apply(at, step),
            DigestEvent::Dropped { .. } => self.is_dropped = true,
        }
    }

    fn owes_work(&self) -> bool {
        self.channel.is_some() && self.posting.posted.is_none() && !self.is_dropped
    }
}

impl Posts for Digest {
    fn posting(&self) -> &Posting {
        &self.posting
    }

    fn post_event(step: PostStep) -> DigestEvent {
        DigestEvent::Post(step)
    }
}
