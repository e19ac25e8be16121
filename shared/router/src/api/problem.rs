//! Errors as `application/problem+json` (RFC 9457).

use axum::Json;
use axum::response::{IntoResponse, Response};
use docket_api::Error;
use docket_core::Fault;
use docket_core::decision::{Cause, Denial};
use http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

pub const PROBLEM_JSON: &str = "application/problem+json";

const RETRY_SECONDS_DEFAULT: i64 = 5;

#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// The cause, and what to do next.
    detail: String,
    /// The JSON field, query parameter or header at fault, or `body`.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    #[serde(skip)]
    retry_seconds: Option<i64>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self {
            kind: "about:blank",
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: detail.into(),
            field: None,
            retry_seconds: None,
        }
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("There is no {what} with this id.")).about("id")
    }

    pub fn about(self, field: &str) -> Self {
        Self { field: Some(field.to_owned()), ..self }
    }

    pub fn retry_in(self, seconds: i64) -> Self {
        Self { retry_seconds: Some(seconds.max(1)), ..self }
    }

    /// Answers with `body`, which holds this problem and may add members to it.
    pub fn respond_with(&self, body: &impl Serialize) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, PROBLEM_JSON)], Json(body)).into_response();
        let headers = response.headers_mut();
        headers.extend(self.retry_seconds.map(|seconds| (RETRY_AFTER, seconds.into())));
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        self.respond_with(&self)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::Malformed { field, detail } => {
                Self::new(StatusCode::BAD_REQUEST, detail).about(&field)
            }
            Error::Invalid { field, detail } => {
                Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail).about(&field)
            }
            Error::Fault(fault) => fault.into(),
        }
    }
}

impl From<docket_books::Error> for Problem {
    fn from(error: docket_books::Error) -> Self {
        let Denial { cause, reason } = match error {
            docket_books::Error::Denied(denial) => denial,
            docket_books::Error::Fault(fault) => return fault.into(),
        };
        match cause {
            Cause::Unknown => Self::new(StatusCode::NOT_FOUND, reason).about("id"),
            Cause::Forbidden => Self::new(StatusCode::FORBIDDEN, reason).about("Authorization"),
            Cause::Conflict => Self::new(StatusCode::CONFLICT, reason).about("revision"),
            Cause::Invalid => Self::new(StatusCode::UNPROCESSABLE_ENTITY, reason).about("body"),
        }
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        tracing::warn!(%fault, kind = ?fault.kind, "API request interrupted");
        let detail = format!("{fault} It is safe to send the same request again.");
        let seconds = fault.retry_after.map_or(RETRY_SECONDS_DEFAULT, |wait| wait.as_secs());
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail).retry_in(seconds)
    }
}
