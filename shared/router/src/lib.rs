//! The HTTP routes, for Lambda and for `docket serve`.

pub mod api;
mod slack;

use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;
pub use slack::{SLACK_BODY_BYTES_MAX, SlackIngress};

/// `/health` and `/slack/*`.
pub fn router(slack: SlackIngress) -> Router {
    // A probe makes no call, so it costs nothing and says only that this process answers.
    let health = || async { Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") })) };
    Router::new().route("/health", get(health)).merge(slack::routes(slack))
}
