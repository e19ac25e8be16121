//! The HTTP routes. Nothing here reads a document.

use std::sync::{Arc, LazyLock};

use axum::extract::Request;
use docket_core::Fault;
use docket_router::{SlackIngress, api};
use tower::ServiceExt;

use crate::ports::Ports;

pub fn router(ports: &Ports) -> Result<axum::Router, Fault> {
    let Ports { store, upload_urls, secrets, .. } = ports.clone();
    let (books, intake) = (ports.of_books(), ports.intake());
    let slack = SlackIngress { secrets, books: books.clone(), slack: ports.slack()? };
    // Made on first use, so that Slack's cold start does not grow with the API.
    let api = Arc::new(LazyLock::new(move || api::routes(books, intake, store, upload_urls)));
    let to_api = move |request: Request| axum::Router::clone(&api).oneshot(request);
    Ok(docket_router::router(slack).fallback_service(tower::service_fn(to_api)))
}
