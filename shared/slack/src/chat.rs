//! The pipeline's [`Chat`] port.

use async_trait::async_trait;
use docket_core::ids::{ChannelId, MessageTs, UserId};
use docket_core::ports::{Chat, Fetched, Member, Message, Posted, Progress, UploadDetails};
use docket_core::summary::Outcome;
use docket_core::upload::{MessageRef, Person, Route, SlackFile, Thread};
use docket_core::{Fault, FaultKind};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::blocks::Post;
use crate::member::name_of;
use crate::{ApiError, JsonFields, Slack, reply};

/// With a period in this name, Slack would drop the metadata and only warn.
const MARKER_TYPE: &str = "docket_message";

/// How far this clock may be ahead of Slack's. It is also the most that a signature allows.
const CLOCK_SKEW_MAX: SignedDuration = SignedDuration::from_mins(5);

/// A search that is throttled between pages waits this long in all, since starting over would be
/// throttled at the same place.
const SEARCH_WAIT_MAX: SignedDuration = SignedDuration::from_mins(3);

const REACTION_TIME: SignedDuration = SignedDuration::from_secs(3);
const WORKING: &str = "eyes";

const UNDELIVERABLE: [&str; 9] = [
    "cannot_reply_to_message",
    "channel_not_found",
    "is_archived",
    "not_in_channel",
    "restricted_action",
    "restricted_action_non_threadable_channel",
    "restricted_action_read_only_channel",
    "restricted_action_thread_locked",
    "thread_not_found",
];
const UNEDITABLE: [&str; 3] = ["cant_update_message", "edit_window_closed", "message_not_found"];
const UNDELETABLE: [&str; 3] =
    ["cant_delete_message", "compliance_exports_prevent_deletion", "message_not_found"];
const BAD_LAYOUT: [&str; 3] = ["invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"];

fn reaction(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Filed => "white_check_mark",
        Outcome::Duplicate => "repeat",
        Outcome::Review => "mag",
        Outcome::Ignored => "heavy_minus_sign",
        Outcome::Refused => "no_entry_sign",
        Outcome::Failed => "warning",
    }
}

/// Leaves out what Slack declines to tell, and keeps the faults that a later try may not meet.
fn if_told(answer: Result<Value, ApiError>) -> Result<Value, Fault> {
    match answer {
        Err(error) if error.fault.kind == FaultKind::Misconfigured => Ok(Value::Null),
        answer => Ok(answer?),
    }
}

#[derive(Default)]
struct MarkerSearch {
    found: Vec<MessageTs>,
    root_is_gone: bool,
}

impl Slack {
    /// Posts or updates. If Slack rejects the layout, the words still get through.
    async fn send(&self, method: &str, mut to: Value, post: &Post) -> Result<Value, ApiError> {
        to["text"] = post.text().into();
        to["blocks"] = post.blocks().into();
        to["parse"] = "none".into();
        match self.call(method, to.clone()).await {
            Err(error) if error.is(&BAD_LAYOUT) => {
                tracing::warn!(method, error = %error.fault, "sending the text without its layout");
                to["blocks"] = json!([]);
                self.call(method, to).await
            }
            answer => answer,
        }
    }

    /// [`Chat::post`], for a message that is already laid out.
    pub async fn post_marked(
        &self,
        thread: &Thread,
        marker: &str,
        post: &Post,
    ) -> Result<Posted, Fault> {
        let to = json!({
            "channel": thread.channel,
            "thread_ts": thread.root,
            "metadata": { "event_type": MARKER_TYPE, "event_payload": { "marker": marker } },
            "mrkdwn": false,
            "unfurl_links": false,
            "unfurl_media": false,
        });
        match self.send("chat.postMessage", to, post).await {
            Ok(answer) => {
                let ts = answer.text("ts").ok_or_else(|| Fault::outage("Slack named no message."));
                Ok(Posted::At(MessageTs::new(ts?)))
            }
            Err(error) if error.is(&UNDELIVERABLE) => {
                Ok(Posted::Undeliverable(error.code.unwrap_or_default()))
            }
            Err(error) => Err(error.into()),
        }
    }

    async fn react(&self, method: &str, message: &MessageRef, name: &str) -> Result<(), Fault> {
        let arguments =
            json!({ "channel": message.channel, "timestamp": message.ts, "name": name });
        match self.call_within(method, arguments, REACTION_TIME).await {
            Err(error) if error.is(&["already_reacted", "no_reaction", "message_not_found"]) => {
                Ok(())
            }
            Err(error) if error.fault.kind == FaultKind::Misconfigured => {
                tracing::warn!(method, error = %error.fault, "a reaction was not shown");
                Ok(())
            }
            answer => Ok(answer.map(drop)?),
        }
    }

    async fn search(
        &self,
        method: &str,
        mut query: Value,
        marker: &str,
    ) -> Result<MarkerSearch, Fault> {
        let ours = self.identity().await?.installation;
        let (mut search, mut waited) = (MarkerSearch::default(), SignedDuration::ZERO);
        loop {
            let page = match self.call(method, query.clone()).await {
                Ok(page) => page,
                Err(error) if error.is(&UNDELIVERABLE) => {
                    return Ok(MarkerSearch { root_is_gone: true, ..search });
                }
                Err(ApiError { fault, .. }) => {
                    let wait = fault.retry_after.filter(|wait| waited + *wait <= SEARCH_WAIT_MAX);
                    let wait = wait.filter(|_| query.get("cursor").is_some()).ok_or(fault)?;
                    self.clock.sleep(wait).await;
                    waited += wait;
                    continue;
                }
            };
            for message in page.list("messages") {
                search.root_is_gone |= message.text("subtype") == Some("tombstone");
                if message["metadata"]["event_payload"]["marker"] == marker && ours.wrote(message) {
                    search.found.extend(message.text("ts").map(MessageTs::new));
                }
            }
            match page["response_metadata"].text("next_cursor") {
                Some(cursor) => query["cursor"] = cursor.into(),
                None => return Ok(search),
            }
        }
    }
}

#[async_trait]
impl Chat for Slack {
    async fn fetch(&self, file: &SlackFile) -> Result<Fetched, Fault> {
        self.fetch_file(file).await
    }

    async fn details(
        &self,
        message: &MessageRef,
        submitter: &Person,
    ) -> Result<UploadDetails, Fault> {
        let at = json!({ "channel": message.channel, "message_ts": message.ts });
        let link = if_told(self.call("chat.getPermalink", at).await)?;
        let mut details = UploadDetails {
            permalink: link.text("permalink").map(str::to_owned),
            submitter_name: None,
        };
        if submitter.route == Route::Slack && submitter.name.is_none() {
            let answer = if_told(self.call("users.info", json!({ "user": submitter.id })).await)?;
            details.submitter_name = name_of(&answer["user"]);
        }
        Ok(details)
    }

    async fn member(&self, id: &UserId) -> Result<Member, Fault> {
        self.look_up_member(id).await
    }

    async fn is_shared(&self, channel: &ChannelId) -> Result<bool, Fault> {
        // Slack lets only an app's own organisation write to it directly.
        if channel.is_direct() {
            return Ok(false);
        }
        let answer = self.call("conversations.info", json!({ "channel": channel })).await?;
        let channel = &answer["channel"];
        Ok(channel["is_ext_shared"] != false || channel.flag("is_pending_ext_shared"))
    }

    async fn show(&self, message: &MessageRef, progress: Progress) -> Result<(), Fault> {
        let Progress::Ended { outcome, replaces } = progress else {
            return self.react("reactions.add", message, WORKING).await;
        };
        let mut shown = self.react("reactions.add", message, reaction(outcome)).await;
        // Work starts once, and again after a retry. A decision only changes how it ended.
        if matches!(replaces, None | Some(Outcome::Failed)) {
            shown = self.react("reactions.remove", message, WORKING).await.and(shown);
        }
        if let Some(former) = replaces.filter(|former| *former != outcome) {
            shown = self.react("reactions.remove", message, reaction(former)).await.and(shown);
        }
        shown
    }

    async fn post(
        &self,
        thread: &Thread,
        marker: &str,
        message: &Message,
    ) -> Result<Posted, Fault> {
        self.post_marked(thread, marker, &reply::render(message)).await
    }

    async fn find(
        &self,
        thread: &Thread,
        marker: &str,
        since: Timestamp,
    ) -> Result<Vec<MessageTs>, Fault> {
        let query = json!({
            "channel": thread.channel,
            "oldest": (since - CLOCK_SKEW_MAX).as_second().to_string(),
            "include_all_metadata": true,
            "limit": 200,
        });
        let mut search = MarkerSearch { found: Vec::new(), root_is_gone: true };
        if let Some(root) = &thread.root {
            let mut in_thread = query.clone();
            in_thread["ts"] = root.as_str().into();
            search = self.search("conversations.replies", in_thread, marker).await?;
        }
        // While the root stands, no reply can have fallen to the top level.
        if search.root_is_gone {
            search.found.extend(self.search("conversations.history", query, marker).await?.found);
        }
        search.found.sort();
        search.found.dedup();
        Ok(search.found)
    }

    async fn delete(&self, channel: &ChannelId, ts: &MessageTs) -> Result<(), Fault> {
        match self.call("chat.delete", json!({ "channel": channel, "ts": ts })).await {
            Err(error) if !error.is(&UNDELETABLE) && !error.is(&UNDELIVERABLE) => Err(error.into()),
            _ => Ok(()),
        }
    }

    async fn update(
        &self,
        channel: &ChannelId,
        ts: &MessageTs,
        message: &Message,
    ) -> Result<(), Fault> {
        let to = json!({ "channel": channel, "ts": ts });
        match self.send("chat.update", to, &reply::render(message)).await {
            Err(error) if !error.is(&UNEDITABLE) && !error.is(&UNDELIVERABLE) => Err(error.into()),
            _ => Ok(()),
        }
    }
}
