//! Slack's HTTP surface: the Web API, the file hosts and response URLs.

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION, RETRY_AFTER};
use http::{HeaderMap, StatusCode};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::api::{Arguments, Failure};
use super::{BOT_TOKEN, Slack, Trouble, Workspace, control};
use crate::lost_response;

const RESPONSES_MAX: u32 = 5;
const RESPONSE_TIME: SignedDuration = SignedDuration::from_mins(30);

impl Slack {
    pub fn router(&self) -> Router {
        Router::new()
            .route("/api/{method}", post(call))
            .route("/files-pri/{id}/{purpose}", get(download))
            .route("/slack-upload/{id}", post(upload))
            .route("/slack-hooks/{id}", post(respond))
            .merge(control::routes())
            .layer(DefaultBodyLimit::disable())
            .with_state(self.clone())
    }

    fn serve(&self, name: &str, effect: impl FnOnce(&mut Workspace) -> Response) -> Response {
        let mut workspace = self.workspace();
        match workspace.begin(name) {
            None => effect(&mut workspace),
            Some(Trouble::LoseResponse) => {
                effect(&mut workspace);
                lost_response()
            }
            Some(Trouble::ErrorAfterEffect) => {
                let served = effect(&mut workspace);
                // A file host has no JSON errors.
                if name.contains('.') { refuse("internal_error".into()) } else { served }
            }
            Some(Trouble::Unavailable) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            Some(Trouble::Throttle(seconds)) => refuse(Failure::Throttled(seconds.into())),
            Some(Trouble::Error(code)) if name.contains('.') => refuse(Failure::Error(code)),
            Some(Trouble::Error(_) | Trouble::SignInPage) => sign_in_page(),
            Some(Trouble::HalfFile) => {
                workspace.halves_files = true;
                let served = effect(&mut workspace);
                workspace.halves_files = false;
                served
            }
            Some(Trouble::Body(body)) => body.into_response(),
            Some(Trouble::Redirect(url)) => (StatusCode::FOUND, [(LOCATION, url)]).into_response(),
        }
    }
}

fn refuse(failure: Failure) -> Response {
    match failure {
        Failure::Error(code) => Json(json!({ "ok": false, "error": code })).into_response(),
        Failure::MissingScope(scope) => {
            Json(json!({ "ok": false, "error": "missing_scope", "needed": scope })).into_response()
        }
        Failure::Throttled(seconds) => {
            let body = Json(json!({ "ok": false, "error": "ratelimited" }));
            (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds)], body).into_response()
        }
    }
}

fn sign_in_page() -> Response {
    Html("<!DOCTYPE html><html><title>Slack</title>Sign in to your workspace</html>")
        .into_response()
}

fn has_token(headers: &HeaderMap) -> bool {
    headers.get(AUTHORIZATION).is_some_and(|value| *value == format!("Bearer {BOT_TOKEN}"))
}

async fn call(
    State(slack): State<Slack>,
    Path(method): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    slack.serve(&method, |workspace| {
        let is_json = headers.get(CONTENT_TYPE).is_some_and(|v| v.as_bytes().ends_with(b"json"));
        let answer = match serde_urlencoded::from_bytes(&body) {
            _ if !headers.contains_key(AUTHORIZATION) => Err("not_authed".into()),
            _ if !has_token(&headers) => Err("invalid_auth".into()),
            Ok(arguments) if !is_json => workspace.call(&method, &Arguments(arguments)),
            _ => Err("invalid_arguments".into()),
        };
        answer.map_or_else(refuse, |mut answer| {
            answer["ok"] = json!(true);
            ([("x-oauth-scopes", workspace.scopes().join(","))], Json(answer)).into_response()
        })
    })
}

async fn download(
    State(slack): State<Slack>,
    Path((id, purpose)): Path<(String, String)>,
    headers: HeaderMap,
) -> Response {
    slack.serve("download", |workspace| match workspace.files.get(&id) {
        _ if !has_token(&headers) || workspace.withheld_scopes.contains("files:read") => {
            sign_in_page()
        }
        Some(file) if !file.is_deleted && purpose == "download" => {
            let length = file.bytes.len() / if workspace.halves_files { 2 } else { 1 };
            file.bytes.slice(..length).into_response()
        }
        Some(file) if !file.is_deleted => {
            (StatusCode::FOUND, [(LOCATION, "download")]).into_response()
        }
        _ => StatusCode::NOT_FOUND.into_response(),
    })
}

async fn upload(State(slack): State<Slack>, Path(id): Path<String>, body: Bytes) -> Response {
    slack.serve("upload", |workspace| match workspace.files.get_mut(&id) {
        Some(file) if file.object["size"] == body.len() => {
            file.bytes = body;
            "OK".into_response()
        }
        _ => StatusCode::BAD_REQUEST.into_response(),
    })
}

async fn respond(
    State(slack): State<Slack>,
    Path(id): Path<String>,
    Json(message): Json<Value>,
) -> Response {
    slack.serve("respond", |workspace| {
        let now = workspace.now;
        let Some(grant) = workspace.grants.get_mut(&id) else {
            return StatusCode::NOT_FOUND.into_response();
        };
        grant.responses += 1;
        if grant.responses > RESPONSES_MAX || now.duration_since(grant.at) > RESPONSE_TIME {
            return (StatusCode::NOT_FOUND, "expired_url").into_response();
        }
        let (user, channel) = (grant.user.clone(), grant.channel.clone());
        if message["replace_original"] != false || message["response_type"] == "in_channel" {
            workspace.violations.push("a response would replace a message or be public".to_owned());
        }
        match workspace.whisper(&user, &channel, &Arguments::of(&message)) {
            Ok(_) => "ok".into_response(),
            Err(_) => (StatusCode::BAD_REQUEST, "invalid_blocks").into_response(),
        }
    })
}
