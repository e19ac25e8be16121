//! The daily digest of ageing reviews and failures. On a day with neither, nothing is posted.

mod reminders;
mod streams;

use std::collections::BTreeSet;

use async_trait::async_trait;
use docket_books::Waiting;
use docket_core::ids::ChannelId;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, Query, State};
use docket_core::ports::Chat;
use docket_core::posting::post_once_with;
use docket_core::record::Status;
use docket_core::upload::Thread;
use docket_core::{Fault, FaultKind};
use docket_jobs::Resume;
use docket_slack::blocks::{Post, RichText, shortened};
use docket_slack::reply::{gist, status_words};
use jiff::{SignedDuration, Timestamp};

pub(crate) use self::reminders::Reminders;
pub(crate) use self::streams::{Digest, DigestDay};
use self::streams::{DigestDayEvent, DigestEvent, DigestId};
use crate::SlackApp;
use crate::channels::joined_channels;
use crate::lists::{counted, fitted, noting_rest};

/// A review younger than this is still fresh in its thread.
const AGEING: SignedDuration = SignedDuration::from_hours(24);
const LINES_MAX: usize = 20;
const REVIEW_ADVICE: &str = "/docket review has the oldest first.";

/// Each sweep looks at this many of the latest days, for any that has not come yet.
const DAYS_AHEAD_MAX: usize = 10;

struct DigestLine {
    channel: Option<ChannelId>,
    /// `None` where it may be counted, but not named.
    line: Option<RichText>,
}

impl DigestLine {
    fn of(waiting: &Waiting, now: Timestamp) -> Option<Self> {
        let waited = now.duration_since(waiting.since());
        let (what, message) = match waiting {
            Waiting::Record(record) => {
                let state = match record.status {
                    Status::Review { .. } if waited < AGEING => return None,
                    Status::Review { .. } => "in review",
                    Status::Failed { .. } => "failed",
                    _ => "filing unfinished",
                };
                let icon = RichText::new(status_words(&record.status).0).text(" ");
                let line = icon.then(gist(record)).text(" · ");
                (line.link(record.origin.permalink.as_deref(), state), &record.origin.message)
            }
            Waiting::Upload { upload, .. } => {
                let line = format!("⚠️ {} · could not be fetched", shortened(&upload.name, 80));
                (RichText::new(line), &upload.message)
            }
        };
        let age = match waited.as_hours() / 24 {
            ..=0 => "less than a day".to_owned(),
            days => counted(days as usize, "day"),
        };
        Some(Self {
            channel: message.as_ref().map(|it| it.channel.clone()),
            line: Some(what.text(format!(" · {age} old"))),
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
        self.distrust_days_after(&day).await?;
        let seen = journal.load::<DigestDay>(&day).await?;
        if !is_time || is_planned(&seen) {
            return Ok(());
        }

        let channels: BTreeSet<_> =
            self.items().await?.into_iter().filter_map(|it| it.channel).collect();
        let id = |channel: &ChannelId| match seen.facts.times_distrusted {
            0 => DigestId::new(format!("{day}/{channel}")),
            times => DigestId::new(format!("{day}/{channel}/{times}")),
        };
        for channel in &channels {
            let planned = DigestEvent::Planned { channel: channel.clone() };
            journal.create::<Digest>(&id(channel), &[planned]).await?;
        }
        let planned = DigestDayEvent::Planned { channels: channels.clone() };
        journal.append_if(&day, |seen| (!is_planned(seen)).then(|| planned.clone())).await?;

        let reminded = self.remind_holders().await;
        // One that does not get through now stays due, and a later sweep resumes it.
        for channel in &channels {
            Resume::<Digest>::resume(self, &id(channel), deadline).await?;
        }
        reminded
    }

    async fn distrust_days_after(&self, today: &DigestId) -> Result<(), Fault> {
        let newest = Query { descending: true, limit: DAYS_AHEAD_MAX, ..Query::all::<DigestDay>() };
        let days = self.journal().list::<DigestDay>(&newest).await?.items;
        for (day, _) in days.iter().filter(|(day, seen)| day > today && is_planned(seen)) {
            let distrust = |seen: &_| is_planned(seen).then_some(DigestDayEvent::Distrusted);
            self.journal().append_if(day, distrust).await?;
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
        let lines: Vec<_> = items.iter().filter_map(|item| item.line.clone()).collect();
        let post = fitted(lines.len().min(LINES_MAX), |shown| {
            let post = Post::default().section(RichText::default().bold(&heading));
            let post = post.lines(lines[..shown].iter().cloned());
            match shown {
                0 => post.context(RichText::new(REVIEW_ADVICE)),
                _ => noting_rest(post, shown, items.len(), REVIEW_ADVICE),
            }
        });
        let (thread, marker) = (Thread { channel, root: None }, format!("digest/{}", lease.id()));
        let send = || self.slack.post_marked(&thread, &marker, &post);
        let step = post_once_with(lease, self.slack.as_ref(), &thread, &marker, send).await?;
        lease.record([DigestEvent::Post(step)]).await
    }

    /// What needs a person, oldest first, each with the channel to name it in.
    async fn items(&self) -> Result<Vec<DigestLine>, Fault> {
        let now = self.journal().now();
        let waiting = self.waiting(&self.books.docket_itself()).await?;
        let mut items: Vec<_> = waiting.iter().filter_map(|it| DigestLine::of(it, now)).collect();
        self.address(&mut items).await?;
        Ok(items)
    }

    /// A bill is named only where it was posted, unless the operator chose a channel. One that came
    /// another way is counted in an intake channel. Another organisation hears of neither.
    async fn address(&self, items: &mut [DigestLine]) -> Result<(), Fault> {
        let is_homeless =
            |item: &DigestLine| item.channel.as_ref().is_none_or(ChannelId::is_direct);
        if let Some(chosen) = &self.books.settings().digest_channel
            && !items.is_empty()
            && self.is_internal(chosen).await?
        {
            items.iter_mut().for_each(|item| item.channel = Some(chosen.clone()));
        } else if items.iter().any(is_homeless) {
            let joined = joined_channels(&self.slack).await?;
            let settings = self.books.settings();
            let is_the_only = settings.intake_channels.is_none() && joined.len() == 1;
            let mut internal = joined.iter().filter(|it| !it.is_shared);
            let home = internal.find(|it| is_the_only || settings.is_intake_channel(&it.id));
            for item in items.iter_mut().filter(|item| is_homeless(item)) {
                *item = DigestLine { channel: home.map(|it| it.id.clone()), line: None };
            }
        }
        Ok(())
    }

    /// A digest can wait out an outage. A channel that Slack will not describe counts as shared.
    async fn is_internal(&self, channel: &ChannelId) -> Result<bool, Fault> {
        match self.slack.is_shared(channel).await {
            Err(fault) if fault.kind != FaultKind::Misconfigured => Err(fault),
            answer => Ok(answer == Ok(false)),
        }
    }
}

fn is_planned(day: &State<DigestDay>) -> bool {
    day.exists() && !day.facts.is_distrusted
}
