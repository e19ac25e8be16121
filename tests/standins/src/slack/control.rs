//! The stand-in's Rust API as JSON, for tests in other languages.
//!
//! | Under `/_control/slack` | Body | Answer |
//! |---|---|---|
//! | `GET /settings` | | `api_url`, `signing_secret`, `bot_token`, `channel` |
//! | `POST /share` | `files: [{name, base64}]`; optionally `user`, `channel`, `thread_ts`, `text`, `form` | `ts`, `channel`, `file_ids`, `envelope`, `request` |
//! | `POST /sign` | `envelope`; optionally `retry` | a request |
//! | `POST /click` | `ts` of Docket's message, `action_id`; optionally `user` | a request |
//! | `POST /submit` | `fields: {block id: text}`; optionally `user` | a request |
//! | `POST /command` | `text`; optionally `user` | a request |
//! | `POST /home` | optionally `user` | a request |
//! | `POST /fail` | `method`, `trouble` (`"lose_response"`, `{"throttle": 1}`...), `times` | |
//! | `POST /heal` | | |
//! | `POST /withhold` | `scope`, which the token then lacks | |
//! | `POST /kick` | | Docket leaves the channel |
//! | `GET /state` | | `posts`, `private`, `homes`, `modals`, `reactions`, `calls`, `violations` |
//! | `GET /files/{id}` | | the file's bytes |
//!
//! A request is `{path, headers, body}`, for the test to post to Docket. `user` defaults to the
//! owner. Each message has `channel`, `ts`, `thread_ts`, `text`, `blocks`, `edits` and `shown`.

use std::collections::BTreeMap;

use axum::extract::{Path, State};
use axum::routing::{get, post};
use axum::{Json, Router};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    BOT_TOKEN, BOT_USER, CHANNEL, Event, Form, Message, OWNER, SIGNING_SECRET, Share, Signed,
    Slack, Trouble,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Order {
    user: Option<String>,
    channel: Option<String>,
    thread_ts: Option<String>,
    text: String,
    files: Vec<Attached>,
    form: Form,
    envelope: Value,
    retry: Option<u32>,
    ts: String,
    action_id: String,
    scope: String,
    fields: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Attached {
    name: String,
    base64: String,
}

#[derive(Deserialize)]
struct Failing {
    method: String,
    trouble: Trouble,
    times: Option<u32>,
}

impl Order {
    fn user(&self) -> &str {
        self.user.as_deref().unwrap_or(OWNER)
    }
}

pub(super) fn routes() -> Router<Slack> {
    let signing = |act: fn(&Slack, Order) -> Signed| {
        post(async move |State(slack): State<Slack>, Json(order)| Json(act(&slack, order)))
    };
    let routes = Router::new()
        .route("/settings", get(settings))
        .route("/share", post(share))
        .route("/sign", signing(sign))
        .route("/click", signing(click))
        .route("/submit", signing(submit))
        .route("/command", signing(|slack, order| slack.command(order.user(), &order.text)))
        .route("/home", signing(|slack, order| slack.open_home(order.user())))
        .route("/fail", post(fail))
        .route("/heal", post(async |State(slack): State<Slack>| slack.heal()))
        .route("/withhold", post(withhold))
        .route("/kick", post(kick))
        .route("/state", get(state))
        .route("/files/{id}", get(file));
    Router::new().nest("/_control/slack", routes)
}

async fn settings(State(slack): State<Slack>) -> Json<Value> {
    Json(json!({
        "api_url": slack.api_url(), "signing_secret": SIGNING_SECRET, "bot_token": BOT_TOKEN,
        "channel": CHANNEL,
    }))
}

async fn share(State(slack): State<Slack>, Json(order): Json<Order>) -> Json<Value> {
    let decode = |file: Attached| (file.name, STANDARD.decode(file.base64).unwrap().into());
    let event = slack.share(Share {
        user: order.user().to_owned(),
        channel: order.channel.unwrap_or_else(|| CHANNEL.to_owned()),
        thread_ts: order.thread_ts,
        text: order.text,
        files: order.files.into_iter().map(decode).collect(),
        form: order.form,
    });
    let mut answer = json!(event);
    answer["request"] = json!(slack.signed(&event));
    Json(answer)
}

fn sign(slack: &Slack, order: Order) -> Signed {
    let (channel, ts, file_ids) = Default::default();
    let event = Event { channel, ts, file_ids, envelope: order.envelope };
    order.retry.map_or_else(|| slack.signed(&event), |number| slack.retried(&event, number))
}

fn click(slack: &Slack, order: Order) -> Signed {
    let mut seen = slack.posts().into_iter().chain(slack.told(order.user()));
    let message = seen.find(|message| message.ts == order.ts).expect("no such message");
    slack.click(order.user(), &message, &order.action_id)
}

fn submit(slack: &Slack, order: Order) -> Signed {
    let typed: Vec<_> =
        order.fields.iter().map(|(id, text)| (id.as_str(), text.as_str())).collect();
    slack.submit(order.user(), &typed)
}

async fn fail(State(slack): State<Slack>, Json(failing): Json<Failing>) {
    slack.fail(&failing.method, failing.trouble, failing.times.unwrap_or(1));
}

async fn withhold(State(slack): State<Slack>, Json(order): Json<Order>) {
    slack.workspace().withheld_scopes.insert(order.scope);
}

async fn kick(State(slack): State<Slack>) {
    slack.workspace().channels.get_mut(CHANNEL).unwrap().members.remove(BOT_USER);
}

async fn state(State(slack): State<Slack>) -> Json<Value> {
    fn shown(message: &Message) -> Value {
        let mut json = json!(message);
        json["shown"] = json!(message.shown());
        json
    }
    let all = |messages: &[Message]| messages.iter().map(shown).collect::<Value>();
    let (posts, workspace) = (slack.posts(), slack.workspace());
    let private = workspace.private.iter().map(|(user, told)| (user.clone(), all(told)));
    let homes = workspace.homes.iter().map(|(user, home)| (user.clone(), shown(home)));
    let reactions = workspace.messages.iter().map(|(ts, m)| (ts.clone(), json!(m.reactions)));
    Json(json!({
        "posts": all(&posts),
        "private": private.collect::<Value>(),
        "homes": homes.collect::<Value>(),
        "modals": workspace.modals,
        "reactions": reactions.collect::<Value>(),
        "calls": workspace.calls,
        "violations": workspace.violations,
    }))
}

async fn file(State(slack): State<Slack>, Path(id): Path<String>) -> Result<Bytes, StatusCode> {
    slack.workspace().files.get(&id).map(|file| file.bytes.clone()).ok_or(StatusCode::NOT_FOUND)
}
