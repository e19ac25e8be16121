//! The daily digest of ageing reviews and failures. On a day with neither, nothing is posted.

use std::collections::BTreeSet;

use async_trait::async_trait;
use docket_books::Waiting;
use docket_core::Fault;
use docket_core::ids::ChannelId;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, Stream};
use docket_core::posting::{PostStep, Posting, Posts, post_once_with};
use docket_core::record::Status;
use docket_core::upload::Thread;
use docket_jobs::Resume;
use docket_slack::blocks::{Post, Text, shortened};
use docket_slack::reply::{gist, status_words};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::SlackApp;
use crate::directory::intake_channels;
use crate::lists::{counted, fitted, noting_rest};

/// A review younger than this is still fresh in its thread.
const AGEING: SignedDuration = SignedDuration::from_hours(24);
const LINES_MAX: usize = 20;

docket_core::identity!(
    /// A local date, and for one digest also its channel: `2026-04-01/C012AB3CD`.
    DigestId
);

/// Exists once a day's digests are decided on, so that later sweeps that day add none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DigestDay {
    channels: BTreeSet<ChannelId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DigestDayEvent {
    Planned { channels: BTreeSet<ChannelId> },
}

impl Stream for DigestDay {
    const KIND: &'static str = "digest-day";
    type Id = DigestId;
    type Event = DigestDayEvent;

    fn apply(&mut self, _: Timestamp, DigestDayEvent::Planned { channels }: &DigestDayEvent) {
        self.channels = channels.clone();
    }
}

/// One day's message to one channel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Digest {
    channel: Option<ChannelId>,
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

struct Item {
    channel: Option<ChannelId>,
    line: Text,
}

impl Item {
    fn of(waiting: &Waiting, now: Timestamp) -> Option<Self> {
        let waited = now.duration_since(waiting.since());
        let (what, message) = match waiting {
            Waiting::Record(record) => {
                let state = match record.status {
                    Status::Review { .. } if waited < AGEING => return None,
                    Status::Review { .. } => "in review",
                    _ => "failed",
                };
                let icon = Text::new(status_words(&record.status).0).text(" ");
                let line = icon.then(gist(record)).text(" · ");
                (line.link(record.origin.permalink.as_deref(), state), &record.origin.message)
            }
            Waiting::Upload { upload, .. } => {
                let line = format!("⚠️ {} · could not be fetched", shortened(&upload.name, 80));
                (Text::new(line), &upload.message)
            }
        };
        let age = match waited.as_hours() / 24 {
            ..=0 => "less than a day".to_owned(),
            days => counted(days as usize, "day"),
        };
        Some(Self {
            channel: message.as_ref().map(|it| it.channel.clone()),
            line: what.text(format!(" · {age} old")),
        })
    }
}

#[async_trait]
impl Resume<Digest> for SlackApp {
    async fn resume(&self, id: &DigestId, deadline: Deadline) -> Result<(), Fault> {
        match self.journal().acquire::<Digest>(id, deadline).await? {
            Acquisition::Won(mut lease) => {
                let result = self.send_digest(&mut lease).await;
                lease.finish(result).await.map(drop)
            }
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Finished(_) => Ok(()),
        }
    }
}

impl SlackApp {
    pub(crate) async fn plan_digests(&self, deadline: Deadline) -> Result<(), Fault> {
        let journal = self.journal();
        let now = self.books.settings().local_time(journal.now());
        let day = DigestId::new(now.date().to_string());
        let is_time = self.books.settings().digest_hour.is_some_and(|hour| now.hour() >= hour);
        if !is_time || journal.load::<DigestDay>(&day).await?.exists() {
            return Ok(());
        }

        let channels: BTreeSet<_> =
            self.items().await?.into_iter().filter_map(|it| it.channel).collect();
        let id = |channel: &ChannelId| DigestId::new(format!("{day}/{channel}"));
        for channel in &channels {
            let planned = DigestEvent::Planned { channel: channel.clone() };
            journal.create::<Digest>(&id(channel), &[planned]).await?;
        }
        let planned = DigestDayEvent::Planned { channels: channels.clone() };
        journal.create::<DigestDay>(&day, &[planned]).await?;

        // One that does not get through now stays due, and a later sweep resumes it.
        for channel in &channels {
            self.resume(&id(channel), deadline).await?;
        }
        Ok(())
    }

    async fn send_digest(&self, lease: &mut Lease<Digest>) -> Result<(), Fault> {
        if let Some(reason) = lease.exhausted(ATTEMPTS_MAX) {
            return lease.record([DigestEvent::Dropped { reason }]).await;
        }
        let mut items = self.items().await?;
        items.retain(|item| item.channel == lease.facts().channel);
        let Some(channel) = items.first().and_then(|item| item.channel.clone()) else {
            let reason = "Everything was dealt with meanwhile.".to_owned();
            return lease.record([DigestEvent::Dropped { reason }]).await;
        };

        let heading = format!("Still waiting for a person: {}", counted(items.len(), "document"));
        let post = fitted(items.len().min(LINES_MAX), |shown| {
            let post = Post::default().section(Text::default().bold(&heading));
            let post = post.lines(items[..shown].iter().map(|item| item.line.clone()));
            noting_rest(post, shown, items.len(), "/docket review has the oldest first.")
        });
        let (thread, marker) = (Thread { channel, root: None }, format!("digest/{}", lease.id()));
        let send = || self.slack.post_marked(&thread, &marker, &post);
        let step = post_once_with(lease, self.slack.as_ref(), &thread, &marker, send).await?;
        lease.record([DigestEvent::Post(step)]).await
    }

    /// What needs a person, oldest first, each with the channel to name it in.
    async fn items(&self) -> Result<Vec<Item>, Fault> {
        let now = self.journal().now();
        let waiting = self.waiting(&self.books.docket_itself()).await?;
        let mut items: Vec<_> = waiting.iter().filter_map(|it| Item::of(it, now)).collect();
        self.address(&mut items).await?;
        Ok(items)
    }

    /// A bill is named only where it was posted, unless the operator chose a channel. One that came
    /// by another route goes to the intake channel, if there is just one and it is not shared.
    async fn address(&self, items: &mut [Item]) -> Result<(), Fault> {
        if let Some(chosen) = &self.books.settings().digest_channel {
            items.iter_mut().for_each(|item| item.channel = Some(chosen.clone()));
        } else if items.iter().any(|item| item.channel.is_none())
            && let [only] = intake_channels(&self.slack).await?.as_slice()
            && !only.is_shared
        {
            for item in items {
                item.channel.get_or_insert_with(|| only.id.clone());
            }
        }
        Ok(())
    }
}
