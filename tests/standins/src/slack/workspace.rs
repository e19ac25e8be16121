//! What the stand-in remembers.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{APP, BOOKKEEPER, BOT_ID, BOT_USER, BYSTANDER, CHANNEL, GUEST, OUTSIDER, OWNER};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// The call takes effect, and the connection breaks.
    LoseResponse,
    /// The call takes effect, and answers `internal_error`.
    ErrorAfterEffect,
    /// HTTP 503, with no effect.
    Unavailable,
    /// HTTP 429, asking for this many seconds.
    Throttle(u32),
    /// `{"ok":false}` with this error, and no effect.
    Error(String),
    /// HTTP 200 with a web page.
    SignInPage,
    /// HTTP 200 with the first half of a file. An API method is not troubled.
    HalfFile,
    /// HTTP 200 with this body in place of the answer or the file.
    Body(String),
    /// HTTP 302 to this URL.
    Redirect(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Message {
    pub channel: String,
    pub ts: String,
    pub thread_ts: Option<String>,
    pub user: String,
    pub text: String,
    pub blocks: Vec<Value>,
    pub metadata: Option<Value>,
    pub reactions: Vec<String>,
    pub edits: u32,
    pub file_ids: Vec<String>,
    pub is_ephemeral: bool,
    /// Deleted, but still standing at the head of its thread.
    pub is_tombstone: bool,
    /// `files`, `attachments` and the like, as Slack would send them.
    #[serde(skip)]
    pub extra: Value,
}

impl Message {
    /// Roughly as a person would see it, with buttons as `[Approve]`.
    pub fn shown(&self) -> String {
        if self.blocks.is_empty() { unmark(&self.text) } else { render(&self.blocks) }
    }

    pub fn buttons(&self) -> impl Iterator<Item = &Value> {
        let elements = self.blocks.iter().filter_map(|block| block["elements"].as_array());
        elements.flatten().filter(|element| element["type"] == "button")
    }

    pub fn action_ids(&self) -> Vec<&str> {
        self.buttons().filter_map(|button| button["action_id"].as_str()).collect()
    }

    pub(super) fn wire(&self) -> Value {
        if self.is_tombstone {
            return json!({ "type": "message", "subtype": "tombstone", "user": "USLACKBOT",
                           "ts": self.ts, "text": "This message was deleted." });
        }
        let mut wire =
            json!({ "type": "message", "user": self.user, "ts": self.ts, "text": self.text });
        for (key, value) in self.extra.as_object().into_iter().flatten() {
            wire[key] = value.clone();
        }
        if let Some(root) = &self.thread_ts {
            wire["thread_ts"] = json!(root);
        }
        if self.user == BOT_USER && self.file_ids.is_empty() {
            wire["bot_id"] = json!(BOT_ID);
            wire["app_id"] = json!(APP);
            wire["blocks"] = json!(self.blocks);
        }
        wire
    }
}

/// Blocks as lines of plain text.
pub fn render(blocks: &[Value]) -> String {
    let words = |object: &Value| match (object["type"].as_str(), object["text"].as_str()) {
        (Some("mrkdwn"), Some(text)) => unmark(&text.replace(['*', '`'], "")),
        (Some("button"), _) => format!("[{}]", object["text"]["text"].as_str().unwrap_or_default()),
        (_, text) => text.unwrap_or_default().to_owned(),
    };
    let all = |list: &Value| list.as_array().into_iter().flatten().map(words).collect::<Vec<_>>();
    let lines = blocks.iter().map(|block| match block["type"].as_str() {
        Some("divider") => "---".to_owned(),
        Some("actions" | "context") => all(&block["elements"]).join(" "),
        Some("input") if block["element"]["type"] == "checkboxes" => {
            let options = block["element"]["options"].as_array().into_iter().flatten();
            let boxes: String = options.map(|it| format!(" ☐ {}", words(&it["text"]))).collect();
            format!("{}:{boxes}", words(&block["label"]))
        }
        Some("input") => {
            let element = &block["element"];
            let value = element["initial_value"].as_str();
            let value = value.or(element["initial_option"]["value"].as_str()).unwrap_or_default();
            format!("{}: [{value}]", words(&block["label"]))
        }
        _ if block["fields"].is_array() => {
            let fields =
                all(&block["fields"]).into_iter().map(|field| field.replacen('\n', ": ", 1));
            fields.collect::<Vec<_>>().join(" | ")
        }
        _ => words(&block["text"]),
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn unmark(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for (tag, rest) in pieces.map(|piece| piece.split_once('>').unwrap_or((piece, ""))) {
        plain.extend([tag.split_once('|').map_or(tag, |(_, label)| label), rest]);
    }
    plain.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[derive(Debug, Clone, Default)]
pub struct File {
    pub name: String,
    pub bytes: Bytes,
    /// What `files.info` says.
    pub object: Value,
    pub is_deleted: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Channel {
    pub members: BTreeSet<String>,
    pub is_archived: bool,
    /// With another organisation. It also becomes so when [`OUTSIDER`] posts in it.
    pub is_shared: bool,
}

impl Channel {
    pub(super) fn wire(&self, id: &str) -> Value {
        json!({
            "id": id, "name": id[2..].to_lowercase(), "is_archived": self.is_archived,
            "is_member": self.members.contains(BOT_USER), "is_ext_shared": self.is_shared,
        })
    }
}

/// A trigger id or a response URL, given out for one person's action.
#[derive(Debug, Clone)]
pub(super) struct Grant {
    pub user: String,
    pub channel: String,
    pub at: Timestamp,
    pub trigger_used: bool,
    pub responses: u32,
}

#[derive(Debug, Default)]
pub struct Workspace {
    pub channels: BTreeMap<String, Channel>,
    /// By `ts`, which here is unique across channels.
    pub messages: BTreeMap<String, Message>,
    pub files: BTreeMap<String, File>,
    pub private: BTreeMap<String, Vec<Message>>,
    pub modals: BTreeMap<String, Value>,
    pub homes: BTreeMap<String, Message>,
    pub calls: Vec<String>,
    pub violations: Vec<String>,
    /// Scopes that the app was installed without.
    pub withheld_scopes: BTreeSet<String>,
    /// The tier of apps distributed outside the Marketplace: for history and for replies, one call
    /// a minute and 15 messages.
    pub slow_history: bool,
    /// Holds `reactions.remove` to its twenty calls a minute.
    pub limits_reactions: bool,
    /// Makes every page this short, whatever limit was asked for.
    pub page_size: Option<usize>,
    /// Makes every cursor stale by the time it is used.
    pub cursors_expire: bool,
    pub(super) halves_files: bool,
    pub(super) origin: String,
    pub(super) now: Timestamp,
    pub(super) troubles: Vec<(String, Trouble, u32)>,
    pub(super) grants: BTreeMap<String, Grant>,
    pub(super) reads: BTreeMap<String, Vec<Timestamp>>,
    serial: u64,
    latest_micros: i64,
}

pub(super) fn direct_channel(user: &str) -> String {
    format!("D{user}")
}

impl Workspace {
    pub(super) fn new(origin: &str) -> Self {
        let mut workspace = Self { origin: origin.to_owned(), ..Self::default() };
        workspace.add_channel(CHANNEL, &[BOT_USER, OWNER, BOOKKEEPER, GUEST, OUTSIDER]);
        workspace.add_channel("C0GENERAL", &[OWNER, BOOKKEEPER, BYSTANDER]);
        workspace
    }

    pub fn add_channel(&mut self, id: &str, members: &[&str]) {
        let members = members.iter().map(|member| (*member).to_owned()).collect();
        self.channels.insert(id.to_owned(), Channel { members, ..Channel::default() });
    }

    /// Shares a private `G…` channel with another organisation. Only its new id works after that.
    pub fn share_channel(&mut self, id: &str) {
        let (new_id, channel) = (id.replacen('G', "C", 1), self.channels.remove(id).unwrap());
        for message in self.messages.values_mut().filter(|message| message.channel == id) {
            message.channel.clone_from(&new_id);
        }
        self.channels.insert(new_id, Channel { is_shared: true, ..channel });
    }

    /// A message with replies leaves a tombstone.
    pub fn delete_message(&mut self, ts: &str) {
        match self.messages.values().any(|message| message.thread_ts.as_deref() == Some(ts)) {
            true => self.messages.get_mut(ts).unwrap().is_tombstone = true,
            false => drop(self.messages.remove(ts)),
        }
    }

    pub fn delete_file(&mut self, id: &str) {
        self.files.get_mut(id).unwrap().is_deleted = true;
        let listed = self.messages.values_mut().filter_map(|m| m.extra.get_mut("files"));
        for file in listed.filter_map(Value::as_array_mut).flatten().filter(|file| file["id"] == id)
        {
            *file = json!({ "id": id, "mode": "tombstone" });
        }
    }

    pub(super) fn next_id(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{:06}", self.serial)
    }

    pub(super) fn next_ts(&mut self) -> String {
        self.latest_micros = self.now.as_microsecond().max(self.latest_micros + 1);
        format!("{}.{:06}", self.latest_micros / 1_000_000, self.latest_micros % 1_000_000)
    }

    pub(super) fn add_message(&mut self, message: Message) -> Message {
        let message = Message { ts: self.next_ts(), ..message };
        self.messages.insert(message.ts.clone(), message.clone());
        message
    }

    /// Counts the call, and takes the trouble that waits for it.
    pub(super) fn begin(&mut self, method: &str) -> Option<Trouble> {
        self.calls.push(method.to_owned());
        let waiting = |(name, _, times): &&mut (String, Trouble, u32)| {
            *times > 0 && (name == method || name == "*")
        };
        let (_, trouble, times) = self.troubles.iter_mut().find(waiting)?;
        *times -= 1;
        Some(trouble.clone())
    }
}
