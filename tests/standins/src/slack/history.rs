//! The methods that list: their pages and their rate limits.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::api::{Answer, Arguments, Failure};
use super::{BOT_USER, Message, Workspace};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

fn micros(ts: &str) -> Option<i64> {
    let (seconds, fraction) = ts.split_once('.').unwrap_or((ts, ""));
    format!("{seconds}{fraction:0<6}").parse().ok()
}

/// Whether a `ts` lies between `oldest` and `latest`.
fn window(arguments: &Arguments) -> Result<impl Fn(&str) -> bool, Failure> {
    let bound = |name, open| arguments.get(name).map_or(Some(open), micros);
    let slack = i64::from(!matches!(arguments.get("inclusive"), Some("true" | "1")));
    let oldest = bound("oldest", 0).ok_or("invalid_ts_oldest")? + slack;
    let latest = bound("latest", i64::MAX).ok_or("invalid_ts_latest")? - slack;
    Ok(move |ts: &str| micros(ts).is_some_and(|at| (oldest..=latest).contains(&at)))
}

impl Workspace {
    pub(super) fn history(&mut self, arguments: &Arguments) -> Answer {
        let (size_max, channel) = (self.pace("history")?, self.joined(arguments)?);
        let is_within = window(arguments)?;
        let listed = self.messages.values().rev().filter(|message| {
            message.channel == channel && message.thread_ts.is_none() && is_within(&message.ts)
        });
        let (page, mut answer) = self.page(listed, |m| &m.ts, arguments, size_max)?;
        answer["messages"] = page.iter().map(|message| self.listed(message, arguments)).collect();
        Ok(answer)
    }

    pub(super) fn thread(&mut self, arguments: &Arguments) -> Answer {
        let (size_max, channel) = (self.pace("replies")?, self.joined(arguments)?);
        let root = self.messages.get(arguments.need("ts")?).filter(|root| root.channel == channel);
        let (root, is_within) = (root.ok_or("thread_not_found")?, window(arguments)?);
        let replies = self.replies_to(root).filter(|reply| is_within(&reply.ts));
        // The parent heads every page, whatever the window.
        let (page, mut answer) = self.page(replies, |m| &m.ts, arguments, size_max)?;
        answer["messages"] =
            [root].iter().chain(&page).map(|m| self.listed(m, arguments)).collect();
        Ok(answer)
    }

    pub(super) fn members(&self, arguments: &Arguments) -> Answer {
        let channel = self.channels.get(arguments.need("channel")?).ok_or("channel_not_found")?;
        let (page, mut answer) = self.page(channel.members.iter(), |id| id, arguments, 1000)?;
        answer["members"] = json!(page);
        Ok(answer)
    }

    pub(super) fn conversations(&self, arguments: &Arguments) -> Answer {
        let user = arguments.get("user").unwrap_or(BOT_USER);
        let skips_archived = arguments.get("exclude_archived") == Some("true");
        let joined = self.channels.iter().filter(|(id, channel)| {
            let is_skipped = id.starts_with('D') || channel.is_archived && skips_archived;
            channel.members.contains(user) && !is_skipped
        });
        let (page, mut answer) = self.page(joined.map(|(id, _)| id), |id| id, arguments, 1000)?;
        answer["channels"] = page.iter().map(|id| self.channels[*id].wire(id)).collect();
        Ok(answer)
    }

    fn replies_to<'a>(&'a self, root: &'a Message) -> impl Iterator<Item = &'a Message> {
        let later = self.messages.range(root.ts.clone()..).map(|(_, message)| message);
        later.filter(|message| message.thread_ts.as_ref() == Some(&root.ts))
    }

    fn listed(&self, message: &Message, arguments: &Arguments) -> Value {
        let mut wire = message.wire();
        if let Some(latest) = self.replies_to(message).last() {
            let mut users: Vec<_> = self.replies_to(message).map(|reply| &reply.user).collect();
            wire["reply_count"] = json!(users.len());
            users.sort();
            users.dedup();
            wire["thread_ts"] = json!(message.ts);
            wire["latest_reply"] = json!(latest.ts);
            wire["reply_users_count"] = json!(users.len());
            wire["reply_users"] = json!(users[..users.len().min(5)]);
        }
        if let Some(metadata) = &message.metadata {
            wire["metadata"] = match arguments.get("include_all_metadata") {
                Some("true" | "1") => metadata.clone(),
                _ => json!({ "event_type": metadata["event_type"] }),
            };
        }
        wire
    }

    /// Counts the call against its tier, and gives the largest page allowed.
    fn pace(&mut self, method: &str) -> Result<usize, Failure> {
        let (calls_max, size_max) = if self.slow_history { (1, 15) } else { (50, 1000) };
        self.count_call(method, calls_max).map(|()| size_max)
    }

    pub(super) fn count_call(&mut self, method: &str, calls_max: usize) -> Result<(), Failure> {
        let (recent, now) = (self.reads.entry(method.to_owned()).or_default(), self.now);
        recent.retain(|at| now.duration_since(*at) < MINUTE);
        if recent.len() >= calls_max {
            return Err(Failure::Throttled(60 - now.duration_since(recent[0]).as_secs()));
        }
        recent.push(now);
        Ok(())
    }

    /// The page that the cursor asks for, and an answer holding the next cursor.
    fn page<'a, T>(
        &self,
        items: impl Iterator<Item = &'a T>,
        key: impl Fn(&T) -> &String,
        arguments: &Arguments,
        size_max: usize,
    ) -> Result<(Vec<&'a T>, Value), Failure> {
        let asked = arguments.get("limit").and_then(|limit| limit.parse().ok()).unwrap_or(100);
        let size = self.page_size.unwrap_or(asked).min(size_max);
        let start = arguments.get("cursor").map(|cursor| cursor.strip_prefix("next:"));
        let mut items =
            items.skip_while(|item| start.is_some_and(|start| start != Some(key(item))));
        let page: Vec<_> = items.by_ref().take(size).collect();
        if start.is_some() && (page.is_empty() || self.cursors_expire) {
            return Err("invalid_cursor".into());
        }
        let next = items.next().map(|item| format!("next:{}", key(item)));
        let answer = json!({
            "has_more": next.is_some(),
            "response_metadata": { "next_cursor": next.unwrap_or_default() },
        });
        Ok((page, answer))
    }
}
