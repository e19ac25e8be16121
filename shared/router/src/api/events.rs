use axum::body::Body;
use axum::extract::State;
use axum::response::{AppendHeaders, IntoResponse, Response};
use docket_api::{Receipt, Scope};
use docket_events::{EventBody, EventReceipt};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, StatusCode};

use super::request::{KeyHolder, json_bytes, reference};
use super::{Api, Problem};

/// Send an event
///
/// Makes a notification, starts the matching workflows, or both. A repeat gets the first answer.
#[utoipa::path(
    post, path = "/v1/events", tag = "events", request_body = EventBody,
    responses((status = 202, description = "The notification exists and the runs are queued.", body = EventReceipt)),
)]
pub async fn post_event(
    State(api): State<Api>,
    caller: KeyHolder,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let credential = caller.with_scope(Scope::Events)?;
    let (reference, body) = (reference(&headers)?, json_bytes(&headers, body).await?);
    Ok(stored_answer(api.intake.post_event(&credential, reference.as_ref(), &body).await?))
}

pub fn stored_answer(Receipt { answer, is_replay, is_mismatch }: Receipt) -> Response {
    let status = StatusCode::from_u16(answer.status).unwrap_or(StatusCode::ACCEPTED);
    let flags = [("idempotent-replayed", is_replay), ("idempotent-body-mismatch", is_mismatch)];
    let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| (name, "true"));
    (status, [(CONTENT_TYPE, "application/json")], AppendHeaders(flags), answer.body)
        .into_response()
}
