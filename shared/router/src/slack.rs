//! `/slack/*`: verify, enqueue, answer. Slack allows three seconds, so the work is the worker's.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use docket_books::{Books, BooksPorts};
use docket_core::Fault;
use docket_core::job::Job;
use docket_core::ports::{SecretName, Secrets};
use docket_slack::event::SlackEvent;
use docket_slack::interaction::{self, Interaction};
use docket_slack::task::{Intent, Surface, Task};
use docket_slack::{Slack, signature};
use http::{HeaderMap, StatusCode};
use jiff::SignedDuration;
use serde_json::{Value, json};

/// An emailed bill's event carries the email's text. This is far above that, and below Lambda's cap.
pub const SLACK_BODY_BYTES_MAX: usize = 4 << 20;

/// Slack allows ten files a message, but an email can have more. This many fit any queue message.
const UPLOADS_PER_JOB: usize = 30;

/// Leaves time within Slack's three seconds to say that the form did not open.
const FORM_TIME: SignedDuration = SignedDuration::from_millis(2200);

/// What the Slack routes need.
#[derive(Clone)]
pub struct SlackIngress {
    /// For the signing secret.
    pub secrets: Arc<dyn Secrets>,
    /// Only a submitted form opens them, for the settings that say what "4/3" and "1.500" mean.
    pub books: BooksPorts,
    /// Only to open the Edit form, which cannot wait in a queue. It needs the bot token.
    pub slack: Arc<Slack>,
}

pub(crate) fn routes(ingress: SlackIngress) -> Router {
    Router::new().route("/slack/{route}", post(receive)).with_state(ingress)
}

async fn receive(
    State(ingress): State<SlackIngress>,
    Path(route): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    ingress.answer(&route, &headers, body).await.unwrap_or_else(|fault| {
        tracing::error!(error = %fault, "a Slack request was not accepted");
        (StatusCode::SERVICE_UNAVAILABLE, "Docket could not take this request. Try again.\n")
            .into_response()
    })
}

/// For a request that will be no better when sent again.
fn turn_away(status: StatusCode, reason: &str) -> Response {
    tracing::warn!(%status, reason, "a Slack request was turned away");
    (status, [("x-slack-no-retry", "1")], format!("{reason}\n")).into_response()
}

fn unreadable() -> Response {
    turn_away(StatusCode::BAD_REQUEST, "The body is not what Slack sends to this route.")
}

impl SlackIngress {
    async fn answer(
        &self,
        route: &str,
        headers: &HeaderMap,
        body: Body,
    ) -> Result<Response, Fault> {
        let Some(secret) = self.secrets.get(SecretName::SlackSigningSecret).await? else {
            let reason = "Docket has no Slack signing secret. \
                          Run `docket setup`, or set DOCKET_SLACK_SIGNING_SECRET.\n";
            tracing::warn!("a Slack request came before there was a signing secret");
            return Ok((StatusCode::SERVICE_UNAVAILABLE, reason).into_response());
        };
        let Ok(body) = axum::body::to_bytes(body, SLACK_BODY_BYTES_MAX).await else {
            let reason = "The body is over 4 MB, or was cut short.\n";
            return Ok((StatusCode::PAYLOAD_TOO_LARGE, reason).into_response());
        };
        // Slack does not sign its certificate check, so nothing else in that body is acted on.
        if body.split(|byte| *byte == b'&').any(|pair| pair == b"ssl_check=1") && body[0] != b'{' {
            return Ok(().into_response());
        }
        if let Err(reason) = signature::verify(&secret, headers, &body, self.books.journal.now()) {
            tracing::warn!(%reason, "a Slack request was not verified");
            return Ok((StatusCode::UNAUTHORIZED, format!("{reason}\n")).into_response());
        }
        match route {
            "events" => self.event(&body).await,
            "interactions" => self.interaction(&body).await,
            "commands" => match interaction::command(&body) {
                Some(task) => self.enqueue(task).await,
                None => Ok(unreadable()),
            },
            _ => Ok(turn_away(
                StatusCode::NOT_FOUND,
                "Slack's routes are /slack/events, /slack/interactions and /slack/commands.",
            )),
        }
    }

    async fn event(&self, body: &Bytes) -> Result<Response, Fault> {
        let Ok(envelope) = serde_json::from_slice::<Value>(body) else { return Ok(unreadable()) };
        match SlackEvent::of(&envelope) {
            SlackEvent::Challenge(challenge) => return Ok(challenge.into_response()),
            // A retry is enqueued like any other: it may be the only copy that arrives.
            SlackEvent::Uploads(uploads) => {
                for uploads in uploads.chunks(UPLOADS_PER_JOB) {
                    self.books.queue.send(&Job::Uploads { uploads: uploads.to_vec() }).await?;
                }
            }
            SlackEvent::HomeOpened(user) => {
                return self
                    .enqueue(Task { user, place: Surface::default(), ask: Intent::Home })
                    .await;
            }
            SlackEvent::Warning(warning) => tracing::warn!(warning),
            SlackEvent::Nothing => {}
        }
        Ok(().into_response())
    }

    async fn interaction(&self, body: &Bytes) -> Result<Response, Fault> {
        match Interaction::parse(body) {
            Some(Interaction::Enqueue(task)) => self.enqueue(task).await,
            Some(Interaction::OpenForm { trigger_id, user, form }) => {
                let opening = json!({ "trigger_id": trigger_id, "view": form.view() });
                let Err(error) = self.slack.call_within("views.open", opening, FORM_TIME).await
                else {
                    return Ok(().into_response());
                };
                tracing::warn!(error = %error.fault, "the Edit form did not open");
                self.enqueue(Task { user, place: form.place, ask: Intent::Form }).await
            }
            Some(Interaction::Submitted(submission)) => {
                let books = Books::open(&self.books).await?;
                match submission.read(books.today(), books.settings().locale) {
                    Ok(task) => self.enqueue(task).await,
                    // The form stays open, and shows these.
                    Err(errors) => {
                        Ok(Json(json!({ "response_action": "errors", "errors": errors }))
                            .into_response())
                    }
                }
            }
            Some(Interaction::Nothing) => Ok(().into_response()),
            None => Ok(unreadable()),
        }
    }

    /// The answer is empty, which is also what closes a submitted form.
    async fn enqueue(&self, task: Task) -> Result<Response, Fault> {
        self.books.queue.send(&task.into()).await?;
        Ok(().into_response())
    }
}
