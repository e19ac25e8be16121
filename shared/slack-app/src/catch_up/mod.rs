//! Finding the uploads whose events never came, in the history of each intake channel.
//!
//! Slack gives up on an event after about six minutes. Reading history gives the same delivery keys
//! as the events would have, so admitting an upload twice does nothing.

mod cursor;
mod pass;

use std::sync::PoisonError;

pub(crate) use cursor::CatchUpCursor;
use docket_books::Books;
use docket_core::ids::ChannelId;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::{State, backoff};
use docket_core::{Fault, FaultKind};
use docket_slack::Slack;
use jiff::{SignedDuration, Timestamp};
pub use pass::{Backfilled, THREAD_WINDOW};

use self::cursor::CatchUpEvent;
use self::pass::{CatchUpPass, ChannelScan};
use crate::SlackApp;
use crate::channels::joined_channels;

/// Each pass starts this far before the last one ended, for clock skew and for messages that were
/// slow to appear.
const OVERLAP: SignedDuration = SignedDuration::from_mins(10);

/// Without uploads the cursor moves this rarely, which keeps its stream short.
const CHATTY_STRIDE: SignedDuration = SignedDuration::from_hours(1);
const QUIET_STRIDE: SignedDuration = SignedDuration::from_hours(24);

/// Slack allows fifty calls a minute. The rest are left for the look before a reply.
const CALLS_PER_MINUTE: u32 = 40;
const MINUTE: SignedDuration = SignedDuration::from_mins(1);

/// Slack is never obeyed for longer. A longer rest was set by a clock that ran ahead.
const REST_MAX: SignedDuration = SignedDuration::from_hours(1);

/// A backfill rides out about a minute of Slack being down.
const BACKFILL_RETRIES_MAX: u32 = 4;

impl SlackApp {
    pub(crate) async fn catch_up(&self, deadline: Deadline) -> Result<(), Fault> {
        let resting_until = || self.resting_until.lock().unwrap_or_else(PoisonError::into_inner);
        let rest = resting_until().duration_since(self.journal().now());
        if rest.is_positive() && rest <= REST_MAX {
            return Ok(());
        }
        let result = self.read_channels(deadline).await;
        if let Err(Fault { kind: FaultKind::Throttled, retry_after: Some(wait), .. }) = result {
            *resting_until() = self.journal().now() + wait;
            return Ok(());
        }
        result
    }

    async fn read_channels(&self, deadline: Deadline) -> Result<(), Fault> {
        let joined: Vec<_> =
            joined_channels(&self.slack).await?.into_iter().map(|it| it.id).collect();
        let mut channels = self.books.watch_channels(&joined).await?;
        // When the calls run out, a different channel must get the first ones next time.
        let first = self.journal().random() % channels.len().max(1) as u128;
        channels.rotate_left(first as usize);

        let (mut calls, mut result) = (0, Ok(()));
        for (channel, start) in channels {
            match self.read_channel(&channel, start, &mut calls, deadline).await {
                // One channel that refuses us must not hide the others.
                Err(fault) if fault.kind == FaultKind::Misconfigured => result = Err(fault),
                other => other?,
            }
        }
        result
    }

    async fn read_channel(
        &self,
        channel: &ChannelId,
        start: Timestamp,
        calls: &mut u32,
        deadline: Deadline,
    ) -> Result<(), Fault> {
        let journal = self.journal();
        let distrust = |seen: &State<CatchUpCursor>| {
            let is_ahead = seen.facts.latest().is_some_and(|time| journal.is_in_the_future(time));
            is_ahead.then_some(CatchUpEvent::Distrusted)
        };
        let (seen, _) = journal.append_if::<CatchUpCursor>(channel, distrust).await?;
        let reached = seen.facts.reached.unwrap_or(start);
        let fresh = CatchUpPass::new(start.max(reached - OVERLAP), journal.now());
        let begun = seen.facts.paused.clone().filter(|pass| pass.from >= start).unwrap_or(fresh);
        let mut scan = ChannelScan::new(&self.slack, &self.books, channel, begun.clone()).await?;
        scan.is_unasked = true;

        let result = async {
            while !scan.pass.is_done() {
                deadline.ensure(journal.now(), 2 * EFFECT_TIME)?;
                *calls += 1;
                if *calls > CALLS_PER_MINUTE {
                    return Err(Fault::throttled(
                        "This sweep has made its share of calls.",
                        MINUTE,
                    ));
                }
                scan.step().await?;
            }
            Ok(())
        }
        .await;

        let (pass, found) = (scan.pass, scan.found);
        if !found.new.is_empty() {
            tracing::info!(%channel, uploads = found.new.len(), "catch-up found uploads that no event brought");
        }
        let stride = if found.messages > 0 { CHATTY_STRIDE } else { QUIET_STRIDE };
        let is_worth_noting = seen.facts.paused.is_some()
            || found.new.len() + found.known.len() > 0
            || pass.until.duration_since(reached) >= stride;
        let event = match pass.is_done() {
            true if is_worth_noting => CatchUpEvent::Reached { time: pass.until },
            false if pass != begun => CatchUpEvent::Paused { pass },
            _ => return result,
        };
        journal.update_from(channel, seen, |_| (vec![event.clone()], ())).await?;
        result
    }
}

/// Admits every upload in the channel from `since` on, waiting out Slack's rate limits. A worker
/// then files them. It keeps no position, and running it again adds nothing.
///
/// `progress` gets the count so far after each page, and the length of each wait before it begins.
pub async fn backfill(
    slack: &Slack,
    books: &Books,
    channel: &ChannelId,
    since: Timestamp,
    mut progress: impl FnMut(&Backfilled, Option<SignedDuration>) + Send,
) -> Result<Backfilled, Fault> {
    let journal = books.journal();
    let mut scan =
        ChannelScan::new(slack, books, channel, CatchUpPass::new(since, journal.now())).await?;
    let mut retries = 0;
    while !scan.pass.is_done() {
        let wait = match scan.step().await {
            Ok(()) => {
                retries = 0;
                None
            }
            Err(fault) if fault.kind.is_waiting() => Some(fault.retry_after.unwrap_or(MINUTE)),
            Err(fault) if fault.kind == FaultKind::Outage && retries < BACKFILL_RETRIES_MAX => {
                retries += 1;
                Some(backoff(retries))
            }
            Err(fault) => return Err(fault),
        };
        progress(&scan.found, wait);
        if let Some(wait) = wait {
            journal.clock().sleep(wait).await;
        }
    }
    Ok(scan.found)
}
