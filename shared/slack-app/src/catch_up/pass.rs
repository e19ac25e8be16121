//! One pass over a channel's history, a call at a time, so that it can stop after any of them.

use docket_books::{Books, Delivery};
use docket_core::Fault;
use docket_core::ids::{ChannelId, DeliveryKey, MessageTs};
use docket_slack::channel::before_sharing;
use docket_slack::message::Installation;
use docket_slack::{JsonFields, Slack};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// History lists only the first message of each thread. A thread is followed if that message is at
/// most this much older than the stretch being read.
pub const THREAD_WINDOW: SignedDuration = SignedDuration::from_hours(7 * 24);

/// Slack's clock may be this far ahead of ours.
const CLOCK_SKEW_MAX: SignedDuration = SignedDuration::from_mins(5);

const PAGE_SIZE: usize = 200;

/// What remains to be read. Positions are times, since Slack's own cursors expire.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CatchUpPass {
    pub from: Timestamp,
    pub until: Timestamp,
    /// History is read newest first, and is unread before this. `None` once all of it is read.
    unread_before: Option<MessageTs>,
    threads: Vec<UnreadThread>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct UnreadThread {
    root: MessageTs,
    after: MessageTs,
}

fn ts(time: Timestamp) -> MessageTs {
    let micros = time.as_microsecond().max(0);
    MessageTs::new(format!("{}.{:06}", micros / 1_000_000, micros % 1_000_000))
}

impl CatchUpPass {
    pub fn new(from: Timestamp, until: Timestamp) -> Self {
        let unread_before = (from <= until).then(|| ts(until + CLOCK_SKEW_MAX));
        Self { from, until, unread_before, threads: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.unread_before.is_none() && self.threads.is_empty()
    }

    fn covers(&self, ts: Option<&str>) -> bool {
        ts.and_then(|ts| MessageTs::new(ts).time()).is_some_and(|time| time >= self.from)
    }

    /// Slack's lower bounds are exclusive.
    fn just_before(&self, margin: SignedDuration) -> MessageTs {
        ts(self.from.max(Timestamp::UNIX_EPOCH) - margin - SignedDuration::from_micros(1))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Backfilled {
    pub messages: u64,
    /// Uploads that are now journalled for the first time.
    pub new: Vec<DeliveryKey>,
    pub known: Vec<DeliveryKey>,
}

pub struct ChannelScan<'a> {
    slack: &'a Slack,
    books: &'a Books,
    channel: &'a ChannelId,
    ours: Installation,
    pub pass: CatchUpPass,
    pub found: Backfilled,
    /// Nobody asked for this channel, so it must be or become an intake channel.
    pub is_unasked: bool,
    /// The queries for the next pages, while Slack's cursors are fresh.
    next_of_history: Option<Value>,
    next_of_thread: Option<Value>,
}

impl<'a> ChannelScan<'a> {
    pub async fn new(
        slack: &'a Slack,
        books: &'a Books,
        channel: &'a ChannelId,
        pass: CatchUpPass,
    ) -> Result<Self, Fault> {
        let ours = slack.identity().await?.installation;
        let (found, is_unasked, next_of_history, next_of_thread) = Default::default();
        Ok(Self {
            slack,
            books,
            channel,
            ours,
            pass,
            found,
            is_unasked,
            next_of_history,
            next_of_thread,
        })
    }

    /// Reads one page. The pass moves past a message only once its uploads are journalled.
    pub async fn step(&mut self) -> Result<(), Fault> {
        match self.pass.threads.last().cloned() {
            Some(thread) => self.read_thread(thread).await,
            None => self.read_history().await,
        }
    }

    async fn read_history(&mut self) -> Result<(), Fault> {
        let query = self.next_of_history.take().unwrap_or_else(|| {
            let (oldest, latest) = (self.pass.just_before(THREAD_WINDOW), &self.pass.unread_before);
            json!({ "channel": self.channel, "oldest": oldest, "latest": latest, "limit": PAGE_SIZE })
        });
        let page = match self.slack.call("conversations.history", query.clone()).await {
            // It expired while threads were being read. The next step asks by time.
            Err(error) if error.is(&["invalid_cursor"]) && query.get("cursor").is_some() => {
                return Ok(());
            }
            answer => answer?,
        };
        for message in page.list("messages") {
            let Some(ts) = message.text("ts").map(MessageTs::new) else { continue };
            self.admit(message).await?;
            if self.has_unread_replies(message) {
                let after = self.pass.just_before(SignedDuration::ZERO);
                self.pass.threads.push(UnreadThread { root: ts.clone(), after });
            }
            self.pass.unread_before = Some(ts);
        }
        self.next_of_history = following(query, &page);
        if self.next_of_history.is_none() {
            self.pass.unread_before = None;
        }
        Ok(())
    }

    async fn read_thread(
        &mut self,
        UnreadThread { root, after }: UnreadThread,
    ) -> Result<(), Fault> {
        let query = self.next_of_thread.take().unwrap_or_else(
            || json!({ "channel": self.channel, "ts": root, "oldest": after, "limit": PAGE_SIZE }),
        );
        let page = match self.slack.call("conversations.replies", query.clone()).await {
            Err(error) if error.is(&["thread_not_found"]) => Value::Null,
            answer => answer?,
        };
        for message in page.list("messages") {
            let Some(ts) = message.text("ts").filter(|ts| *ts != root.as_str()) else { continue };
            self.admit(message).await?;
            if let Some(thread) = self.pass.threads.last_mut() {
                thread.after = MessageTs::new(ts);
            }
        }
        self.next_of_thread = following(query, &page);
        if self.next_of_thread.is_none() {
            self.pass.threads.pop();
        }
        Ok(())
    }

    /// Most threads hold only Docket's reply, and cost no call.
    fn has_unread_replies(&self, root: &Value) -> bool {
        let is_only_ours = root["reply_users_count"] == 1
            && self.ours.wrote(&json!({ "user": root["reply_users"][0] }));
        self.pass.covers(root.text("latest_reply")) && !is_only_ours
    }

    async fn admit(&mut self, message: &Value) -> Result<(), Fault> {
        if !self.pass.covers(message.text("ts")) {
            return Ok(());
        }
        // Whoever deleted a file before Docket saw it does not want an answer.
        let stands = |file: &Value| file.text("mode") != Some("tombstone");
        let former = before_sharing(self.channel).map(|id| self.ours.uploads(&id, message, stands));
        let mut former_keys = former.into_iter().flatten().map(|upload| upload.key);
        for upload in self.ours.uploads(self.channel, message, stands) {
            if self.is_unasked && !self.books.offer_channel(self.channel).await? {
                break;
            }
            // Under a new channel id, all of history would look new and be answered again.
            if let Some(key) = former_keys.next()
                && self.books.journal().load::<Delivery>(&key).await?.exists()
            {
                self.found.known.push(key);
                continue;
            }
            match self.books.admit(&upload).await? {
                true => self.found.new.push(upload.key),
                false => self.found.known.push(upload.key),
            }
        }
        self.found.messages += 1;
        Ok(())
    }
}

/// A page can be short, even empty, and still have a successor.
fn following(mut query: Value, page: &Value) -> Option<Value> {
    query["cursor"] = page["response_metadata"].text("next_cursor")?.into();
    Some(query)
}
