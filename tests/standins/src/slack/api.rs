//! The Web API methods that Docket uses.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::people::team_of;
use super::workspace::direct_channel;
use super::{
    BOOKKEEPER, BOT_ID, BOT_USER, BYSTANDER, GUEST, Message, OUTSIDER, OWNER, TEAM, Workspace,
    block_kit,
};

const TRIGGER_TIME: SignedDuration = SignedDuration::from_secs(3);
const UPDATE_CHARS_MAX: usize = 4000;

/// Each method's scope.
const SCOPES: [(&str, &str); 17] = [
    ("chat.delete", "chat:write"),
    ("chat.postEphemeral", "chat:write"),
    ("chat.postMessage", "chat:write"),
    ("chat.update", "chat:write"),
    ("conversations.history", "channels:history"),
    ("conversations.info", "channels:read"),
    ("conversations.members", "channels:read"),
    ("conversations.open", "im:write"),
    ("conversations.replies", "channels:history"),
    ("files.completeUploadExternal", "files:write"),
    ("files.getUploadURLExternal", "files:write"),
    ("files.info", "files:read"),
    ("reactions.add", "reactions:write"),
    ("reactions.remove", "reactions:write"),
    ("users.conversations", "channels:read"),
    ("users.conversations", "groups:read"),
    ("users.info", "users:read"),
];

pub(super) enum Failure {
    Error(String),
    MissingScope(&'static str),
    Throttled(i64),
}

impl From<&str> for Failure {
    fn from(code: &str) -> Self {
        Self::Error(code.to_owned())
    }
}

pub(super) type Answer = Result<Value, Failure>;

pub(super) struct Arguments(pub BTreeMap<String, String>);

impl Arguments {
    pub fn of(object: &Value) -> Self {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let pairs = object.as_object().into_iter().flatten();
        Self(pairs.map(|(name, value)| (name.clone(), text(value))).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn need(&self, name: &str) -> Result<&str, Failure> {
        self.get(name).ok_or_else(|| "invalid_arguments".into())
    }

    fn json(&self, name: &str) -> Result<Value, Failure> {
        serde_json::from_str(self.get(name).unwrap_or("null"))
            .map_err(|_| "invalid_arguments".into())
    }
}

impl Workspace {
    pub(super) fn scopes(&self) -> Vec<&'static str> {
        let all = SCOPES.iter().map(|(_, scope)| *scope).chain(["commands", "groups:history"]);
        let granted = all.filter(|scope| !self.withheld_scopes.contains(*scope));
        granted.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(super) fn call(&mut self, method: &str, arguments: &Arguments) -> Answer {
        let is_withheld = |(name, scope): &&(&str, &str)| {
            *name == method && self.withheld_scopes.contains(*scope)
        };
        if let Some((_, scope)) = SCOPES.iter().find(is_withheld) {
            return Err(Failure::MissingScope(scope));
        }
        match method {
            "auth.test" => Ok(json!({
                "url": self.origin, "team": "Stand-in", "team_id": TEAM, "user": "docket",
                "user_id": BOT_USER, "bot_id": BOT_ID, "is_enterprise_install": false,
            })),
            "chat.delete" => match self.message(arguments, "ts")?.user == BOT_USER {
                true => {
                    self.delete_message(arguments.need("ts")?);
                    Ok(json!({}))
                }
                false => Err("cant_delete_message".into()),
            },
            "chat.getPermalink" => {
                let message = self.message(arguments, "message_ts")?;
                let path = format!("{}/p{}", message.channel, message.ts.replace('.', ""));
                Ok(
                    json!({ "permalink": format!("https://stand-in.slack.example/archives/{path}") }),
                )
            }
            "chat.postEphemeral" => {
                let channel = self.joined(arguments)?;
                self.whisper(arguments.need("user")?, channel, arguments)
            }
            "chat.postMessage" => self.post(arguments),
            "chat.update" => self.update(arguments),
            "conversations.history" => self.history(arguments),
            "conversations.info" => {
                let id = arguments.need("channel")?;
                let channel = self.channels.get(id).ok_or("channel_not_found")?;
                Ok(json!({ "channel": channel.wire(id) }))
            }
            "conversations.members" => self.members(arguments),
            "conversations.open" => {
                let user = arguments.need("users")?;
                self.add_channel(&direct_channel(user), &[BOT_USER, user]);
                Ok(json!({ "channel": { "id": direct_channel(user) } }))
            }
            "conversations.replies" => self.thread(arguments),
            "files.completeUploadExternal" => self.complete_upload(arguments),
            "files.getUploadURLExternal" => self.begin_upload(arguments),
            "files.info" => match self.files.get(arguments.need("file")?) {
                Some(file) if file.is_deleted => Err("file_deleted".into()),
                Some(file) => Ok(json!({ "file": file.object })),
                None => Err("file_not_found".into()),
            },
            "reactions.add" | "reactions.remove" => {
                self.react(method == "reactions.add", arguments)
            }
            "users.conversations" => self.conversations(arguments),
            "users.info" => user(arguments.need("user")?),
            "views.open" => self.open_view(arguments),
            "views.publish" => {
                let blocks = self.view(arguments, "home")?["blocks"].as_array().cloned();
                let home = Message { blocks: blocks.unwrap_or_default(), ..Message::default() };
                self.homes.insert(arguments.need("user_id")?.to_owned(), home);
                Ok(json!({}))
            }
            _ => Err("unknown_method".into()),
        }
    }

    /// The `channel` argument, if the bot is in that channel.
    pub(super) fn joined<'a>(&self, arguments: &'a Arguments) -> Result<&'a str, Failure> {
        let id = arguments.get("channel").or(arguments.get("channel_id")).unwrap_or_default();
        let channel = self.channels.get(id).ok_or("channel_not_found")?;
        if channel.members.contains(BOT_USER) { Ok(id) } else { Err("not_in_channel".into()) }
    }

    fn message(&mut self, arguments: &Arguments, name: &str) -> Result<&mut Message, Failure> {
        let channel = self.joined(arguments)?;
        let message = self.messages.get_mut(arguments.need(name)?);
        Ok(message.filter(|message| message.channel == channel).ok_or("message_not_found")?)
    }

    fn compose(&mut self, channel: &str, arguments: &Arguments) -> Result<Message, Failure> {
        let text = arguments.get("text").unwrap_or_default().to_owned();
        let blocks = arguments.json("blocks")?.as_array().cloned().unwrap_or_default();
        if text.is_empty() && blocks.is_empty() {
            return Err("no_text".into());
        }
        if let Err(violation) = block_kit::check_message(&text, &blocks) {
            self.violations.push(violation);
            return Err("invalid_blocks".into());
        }
        let is_valid = |metadata: &Value| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
            metadata["event_type"].as_str().is_some_and(|name| name.chars().all(is_allowed))
        };
        Ok(Message {
            channel: channel.to_owned(),
            thread_ts: arguments.get("thread_ts").map(str::to_owned),
            user: BOT_USER.to_owned(),
            metadata: Some(arguments.json("metadata")?).filter(is_valid),
            ..Message { text, blocks, ..Message::default() }
        })
    }

    pub(super) fn whisper(&mut self, user: &str, channel: &str, arguments: &Arguments) -> Answer {
        let message = self.compose(channel, arguments)?;
        let message = Message { ts: self.next_ts(), is_ephemeral: true, ..message };
        let answer = json!({ "ts": message.ts, "message_ts": message.ts });
        self.private.entry(user.to_owned()).or_default().push(message);
        Ok(answer)
    }

    fn post(&mut self, arguments: &Arguments) -> Answer {
        if let Some(user) = arguments.get("channel").filter(|id| id.starts_with('U')) {
            return self.whisper(user, &direct_channel(user), arguments);
        }
        let channel = self.joined(arguments)?;
        if self.channels[channel].is_archived {
            return Err("is_archived".into());
        }
        let mut message = self.compose(channel, arguments)?;
        // A reply to a message that is gone succeeds, at the top level.
        let root = message.thread_ts.as_ref().and_then(|ts| self.messages.get(ts));
        message.thread_ts = root.map(|root| root.thread_ts.as_ref().unwrap_or(&root.ts).clone());
        let message = self.add_message(message);
        Ok(json!({ "channel": channel, "ts": message.ts, "message": message.wire() }))
    }

    fn update(&mut self, arguments: &Arguments) -> Answer {
        let new = self.compose(arguments.need("channel")?, arguments)?;
        if new.text.chars().count() > UPDATE_CHARS_MAX {
            self.violations.push("an update's text is over 4,000 characters".to_owned());
            return Err("msg_too_long".into());
        }
        let message = self.message(arguments, "ts")?;
        if message.user != BOT_USER {
            return Err("cant_update_message".into());
        }
        (message.text, message.blocks) = (new.text, new.blocks);
        if arguments.get("metadata").is_some() {
            message.metadata = new.metadata;
        }
        message.edits += 1;
        Ok(json!({ "channel": message.channel, "ts": message.ts }))
    }

    fn react(&mut self, adds: bool, arguments: &Arguments) -> Answer {
        let name = arguments.need("name")?;
        if !adds && self.limits_reactions {
            self.count_call("reactions.remove", 20)?;
        }
        let reactions = &mut self.message(arguments, "timestamp")?.reactions;
        match (adds, reactions.iter().position(|reaction| reaction == name)) {
            (true, None) => reactions.push(name.to_owned()),
            (false, Some(at)) => drop(reactions.remove(at)),
            (true, Some(_)) => return Err("already_reacted".into()),
            (false, None) => return Err("no_reaction".into()),
        }
        Ok(json!({}))
    }

    fn view(&mut self, arguments: &Arguments, kind: &str) -> Answer {
        let view = arguments.json("view")?;
        if let Err(violation) = block_kit::check_view(&view, kind) {
            self.violations.push(violation);
            return Err("invalid_arguments".into());
        }
        Ok(view)
    }

    fn open_view(&mut self, arguments: &Arguments) -> Answer {
        let (mut view, now) = (self.view(arguments, "modal")?, self.now);
        let grant =
            self.grants.get_mut(arguments.need("trigger_id")?).ok_or("invalid_trigger_id")?;
        if now.duration_since(grant.at) > TRIGGER_TIME {
            return Err("expired_trigger_id".into());
        }
        if std::mem::replace(&mut grant.trigger_used, true) {
            return Err("exchanged_trigger_id".into());
        }
        let user = grant.user.clone();
        view["id"] = json!(self.next_id("V"));
        self.modals.insert(user, view.clone());
        Ok(json!({ "view": view }))
    }

    fn begin_upload(&mut self, arguments: &Arguments) -> Answer {
        let length = arguments.need("length")?.parse::<u64>().ok().filter(|length| *length > 0);
        let length = length.ok_or("missing_argument")?;
        let object = self.add_file(arguments.need("filename")?, bytes::Bytes::new());
        let id = object["id"].as_str().unwrap();
        self.files.get_mut(id).unwrap().object["size"] = json!(length);
        Ok(json!({ "file_id": id, "upload_url": format!("{}/slack-upload/{id}", self.origin) }))
    }

    fn complete_upload(&mut self, arguments: &Arguments) -> Answer {
        let id = arguments.json("files")?[0]["id"].as_str().unwrap_or_default().to_owned();
        let is_shared = self.messages.values().any(|message| message.file_ids.contains(&id));
        let file = self.files.get(&id).filter(|file| !file.bytes.is_empty() && !is_shared);
        let extra = json!({ "files": [file.ok_or("file_not_found")?.object] });
        self.add_message(Message {
            channel: self.joined(arguments)?.to_owned(),
            user: BOT_USER.to_owned(),
            text: arguments.get("initial_comment").unwrap_or_default().to_owned(),
            file_ids: vec![id],
            extra,
            ..Message::default()
        });
        Ok(json!({}))
    }
}

fn user(id: &str) -> Answer {
    let name = match id {
        OWNER => "The Owner",
        BOOKKEEPER => "The Bookkeeper",
        BYSTANDER => "A Bystander",
        GUEST => "A Guest",
        OUTSIDER => "An Outsider",
        _ => return Err("user_not_found".into()),
    };
    Ok(json!({ "user": {
        "id": id, "team_id": team_of(id), "real_name": name, "deleted": false, "is_bot": false,
        "is_restricted": id == GUEST, "is_owner": id == OWNER,
        "is_admin": id == OWNER || id == BOOKKEEPER,
    }}))
}
