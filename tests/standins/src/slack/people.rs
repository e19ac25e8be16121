//! What people do in the workspace, as the signed requests that Slack would send.

use std::collections::BTreeMap;

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::Sha256;

use super::workspace::{File, Grant};
use super::{
    APP, BOT_USER, CHANNEL, Message, OTHER_TEAM, OUTSIDER, OWNER, SIGNING_SECRET, Slack, TEAM,
    Workspace,
};

/// A request from Slack to Docket. Its signature is good for five minutes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Signed {
    pub path: &'static str,
    pub headers: BTreeMap<&'static str, String>,
    pub body: String,
}

impl Signed {
    /// `base` is Docket's URL. For a router in process it can be empty.
    pub fn to(&self, base: &str) -> http::Request<Bytes> {
        let request = http::Request::post(format!("{}{}", base.trim_end_matches('/'), self.path));
        let request = self.headers.iter().fold(request, |request, (k, v)| request.header(*k, v));
        request.body(self.body.clone().into()).unwrap()
    }
}

/// How the files reach the channel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Upload,
    /// Inside a forwarded message.
    Forward,
    /// As Slack Connect stubs, which must be looked up.
    Stub,
    /// Attached to an email, whose body is the share's text.
    Email,
    /// The same, with the email itself a stub.
    EmailStub,
}

/// A message to post. By default [`OWNER`] posts it in [`CHANNEL`].
#[derive(Debug, Clone)]
pub struct Share {
    pub user: String,
    pub channel: String,
    pub thread_ts: Option<String>,
    pub text: String,
    pub files: Vec<(String, Bytes)>,
    pub form: Form,
}

impl Default for Share {
    fn default() -> Self {
        let (user, channel) = (OWNER.to_owned(), CHANNEL.to_owned());
        let (text, files) = Default::default();
        Self { user, channel, thread_ts: None, text, files, form: Form::Upload }
    }
}

impl Share {
    pub fn of(name: &str, bytes: impl Into<Bytes>) -> Self {
        Self::default().and(name, bytes)
    }

    pub fn and(mut self, name: &str, bytes: impl Into<Bytes>) -> Self {
        self.files.push((name.to_owned(), bytes.into()));
        self
    }

    pub fn by(self, user: &str) -> Self {
        Self { user: user.to_owned(), ..self }
    }

    pub fn in_channel(self, channel: &str) -> Self {
        Self { channel: channel.to_owned(), ..self }
    }

    pub fn in_thread(self, root: &str) -> Self {
        Self { thread_ts: Some(root.to_owned()), ..self }
    }

    pub fn saying(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    pub fn sent_as(self, form: Form) -> Self {
        Self { form, ..self }
    }
}

/// A posted message, which is in the history whether or not its event is ever delivered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Event {
    pub channel: String,
    pub ts: String,
    pub file_ids: Vec<String>,
    pub envelope: Value,
}

pub(super) fn team_of(user: &str) -> &'static str {
    if user == OUTSIDER { OTHER_TEAM } else { TEAM }
}

impl Workspace {
    pub(super) fn add_file(&mut self, name: &str, bytes: Bytes) -> Value {
        let id = self.next_id("F");
        // Slack goes by the name, so a mislabelled file is declared wrongly.
        let mime_type = match name.rsplit('.').next().unwrap_or_default() {
            "pdf" => "application/pdf",
            "jpg" | "jpeg" => "image/jpeg",
            "png" => "image/png",
            "heic" => "image/heic",
            "html" => "text/html",
            _ => "application/octet-stream",
        };
        let object = json!({
            "id": id, "name": name, "mimetype": mime_type, "size": bytes.len(),
            "mode": "hosted", "is_external": false,
            "url_private": format!("{}/files-pri/{id}/view", self.origin),
            "url_private_download": format!("{}/files-pri/{id}/download", self.origin),
        });
        let file = File { name: name.to_owned(), bytes, object: object.clone(), is_deleted: false };
        self.files.insert(id, file);
        object
    }

    fn add_email(&mut self, text: &str, attached: &[Value]) -> Value {
        let mut email = self.add_file("Your invoice.html", format!("<html>{text}</html>").into());
        let attachment = |file: &Value| {
            json!({ "filename": file["name"], "size": file["size"], "mimetype": file["mimetype"],
                    "metadata": null, "url": file["url_private_download"] })
        };
        email["mode"] = json!("email");
        email["subject"] = json!("Your invoice");
        email["from"] = json!([{ "address": "billing@vendor.example", "name": "Billing" }]);
        email["plain_text"] = json!(text);
        email["attachments"] = attached.iter().map(attachment).collect();
        self.files.get_mut(email["id"].as_str().unwrap()).unwrap().object = email.clone();
        email
    }

    fn envelope(&mut self, sender: &str, event: Value) -> Value {
        json!({
            "type": "event_callback", "api_app_id": APP, "team_id": team_of(sender),
            "event_id": self.next_id("Ev"), "event_time": self.now.as_second(),
            "authorizations": [{ "enterprise_id": null, "team_id": TEAM, "user_id": BOT_USER,
                                 "is_bot": true, "is_enterprise_install": false }],
            "event": event,
        })
    }

    /// A trigger id and a response URL.
    fn grant(&mut self, user: &str, channel: &str) -> (String, String) {
        let (id, user, channel) = (self.next_id("G"), user.to_owned(), channel.to_owned());
        let grant = Grant { user, channel, at: self.now, trigger_used: false, responses: 0 };
        self.grants.insert(id.clone(), grant);
        let url = format!("{}/slack-hooks/{id}", self.origin);
        (id, url)
    }
}

impl Slack {
    /// [`OWNER`] drops one file in [`CHANNEL`].
    pub fn upload(&self, name: &str, bytes: impl Into<Bytes>) -> Event {
        self.share(Share::of(name, bytes))
    }

    pub fn share(&self, share: Share) -> Event {
        let Share { mut user, channel, thread_ts, mut text, files, form } = share;
        let mut workspace = self.workspace();
        if let Some(channel) = workspace.channels.get_mut(&channel) {
            channel.is_shared |= user == OUTSIDER;
        }
        let mut files: Vec<_> =
            files.into_iter().map(|(name, bytes)| workspace.add_file(&name, bytes)).collect();
        let mut extra = json!({ "team": team_of(&user) });
        if matches!(form, Form::Email | Form::EmailStub) {
            files = vec![workspace.add_email(&std::mem::take(&mut text), &files)];
            user = "USLACKBOT".to_owned();
            extra["bot_id"] = json!("B0EMAIL");
        }
        let file_ids: Vec<_> = files.iter().map(|f| f["id"].as_str().unwrap().to_owned()).collect();
        let stub = |id| {
            json!({ "id": id, "mode": "file_access", "file_access": "check_file_info",
                    "created": 0, "user": "" })
        };
        match form {
            _ if files.is_empty() => {}
            Form::Upload | Form::Email => extra["files"] = json!(files),
            Form::Stub | Form::EmailStub => extra["files"] = file_ids.iter().map(stub).collect(),
            Form::Forward => {
                extra["attachments"] =
                    json!([{ "is_share": true, "is_msg_unfurl": true, "files": files }]);
            }
        }
        let message =
            Message { channel, thread_ts, user, text, file_ids, extra, ..Message::default() };
        let message = workspace.add_message(message);

        let mut event = message.wire();
        event["channel"] = json!(message.channel);
        if event.get("files").is_some() {
            event["subtype"] = json!("file_share");
        }
        let envelope = workspace.envelope(&message.user, event);
        Event { channel: message.channel, ts: message.ts, file_ids: message.file_ids, envelope }
    }

    /// The event's delivery, signed now.
    pub fn signed(&self, event: &Event) -> Signed {
        self.sign("/slack/events", event.envelope.to_string())
    }

    /// Slack's retry number `number` of the event.
    pub fn retried(&self, event: &Event, number: u32) -> Signed {
        let mut signed = self.signed(event);
        signed.headers.insert("x-slack-retry-num", number.to_string());
        signed.headers.insert("x-slack-retry-reason", "http_timeout".to_owned());
        signed
    }

    /// Signs any body.
    pub fn sign(&self, path: &'static str, body: String) -> Signed {
        let timestamp = self.clock.now().as_second();
        let mut mac = Hmac::<Sha256>::new_from_slice(SIGNING_SECRET.as_bytes()).unwrap();
        mac.update(format!("v0:{timestamp}:{body}").as_bytes());
        let is_json = body.starts_with('{');
        let kind = if is_json { "application/json" } else { "application/x-www-form-urlencoded" };
        let headers = BTreeMap::from([
            ("content-type", kind.to_owned()),
            ("x-slack-request-timestamp", timestamp.to_string()),
            ("x-slack-signature", format!("v0={}", hex::encode(mac.finalize().into_bytes()))),
        ]);
        Signed { path, headers, body }
    }

    /// Presses the first such button on the message as it was when the test read it, so a stale
    /// copy gives a stale click. It can be a reply, a private answer or App Home.
    pub fn click(&self, user: &str, message: &Message, action_id: &str) -> Signed {
        let button = message.buttons().find(|button| button["action_id"] == action_id);
        let button = button.unwrap_or_else(|| panic!("no {action_id} on:\n{}", message.shown()));
        let mut workspace = self.workspace();
        let (trigger_id, response_url) = workspace.grant(user, &message.channel);
        let mut payload = json!({
            "type": "block_actions", "trigger_id": trigger_id, "container": { "type": "view" },
            "actions": [{ "type": "button", "action_id": action_id, "value": button["value"],
                          "action_ts": workspace.next_ts() }],
        });
        if message.channel.is_empty() {
            payload["view"] = json!({ "type": "home", "app_installed_team_id": TEAM });
        } else {
            payload["channel"] = json!({ "id": message.channel });
            payload["response_url"] = json!(response_url);
            payload["container"] = json!({
                "type": "message", "channel_id": message.channel, "message_ts": message.ts,
                "thread_ts": message.thread_ts, "is_ephemeral": message.is_ephemeral,
            });
        }
        drop(workspace);
        self.interaction(user, payload)
    }

    /// Submits the person's open form, with these fields (by block id) typed over. For
    /// checkboxes, the text is the values to tick, with commas between.
    pub fn submit(&self, user: &str, typed: &[(&str, &str)]) -> Signed {
        let mut view = self.modal(user).expect("no form is open");
        let mut values = json!({});
        for block in view["blocks"].as_array().unwrap().iter().filter(|b| b["type"] == "input") {
            let (id, element) = (block["block_id"].as_str().unwrap(), &block["element"]);
            let typed = typed.iter().find(|(field, _)| *field == id).map(|(_, text)| *text);
            let initial = element["initial_value"].as_str();
            let text = typed.or(initial).or(element["initial_option"]["value"].as_str());
            let text = text.filter(|text| !text.is_empty());
            values[id][element["action_id"].as_str().unwrap()] = match element["type"].as_str() {
                Some("static_select") => json!({
                    "type": "static_select",
                    "selected_option": text.map(|value| json!({ "value": value })),
                }),
                Some("checkboxes") => {
                    let options = element["options"].as_array().unwrap();
                    let option = |value: &str| {
                        let offered = options.iter().find(|option| option["value"] == value);
                        offered.unwrap_or_else(|| panic!("{id} has no box {value}")).clone()
                    };
                    let ticked = text.into_iter().flat_map(|text| text.split(',')).map(option);
                    json!({ "type": "checkboxes", "selected_options": ticked.collect::<Value>() })
                }
                kind => json!({ "type": kind, "value": text }),
            };
        }
        for (field, _) in typed {
            assert!(values.get(field).is_some(), "the form has no field {field}");
        }
        view["state"] = json!({ "values": values });
        self.interaction(user, json!({ "type": "view_submission", "view": view }))
    }

    /// `/docket <text>`, typed in [`CHANNEL`].
    pub fn command(&self, user: &str, text: &str) -> Signed {
        self.command_in(CHANNEL, user, text)
    }

    pub fn command_in(&self, channel: &str, user: &str, text: &str) -> Signed {
        let (trigger_id, response_url) = self.workspace().grant(user, channel);
        let form = [
            ("command", "/docket"),
            ("text", text),
            ("team_id", TEAM),
            ("channel_id", channel),
            ("user_id", user),
            ("api_app_id", APP),
            ("trigger_id", &trigger_id),
            ("response_url", &response_url),
        ];
        self.sign("/slack/commands", serde_urlencoded::to_string(form).unwrap())
    }

    pub fn open_home(&self, user: &str) -> Signed {
        let event = json!({ "type": "app_home_opened", "user": user, "tab": "home" });
        let envelope = self.workspace().envelope(user, event);
        self.sign("/slack/events", envelope.to_string())
    }

    fn interaction(&self, user: &str, mut payload: Value) -> Signed {
        payload["api_app_id"] = json!(APP);
        payload["team"] = json!({ "id": TEAM });
        payload["user"] = json!({ "id": user, "team_id": team_of(user) });
        let form = serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap();
        self.sign("/slack/interactions", form)
    }
}
