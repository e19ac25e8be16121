//! The HTTP routes. Nothing here reads a document.

use docket_core::Fault;
use docket_router::{SlackIngress, api};

use crate::ports::Ports;

pub fn router(ports: &Ports) -> Result<axum::Router, Fault> {
    let Ports { store, upload_urls, secrets, .. } = ports.clone();
    let api = api::routes(ports.of_books(), ports.intake(), store, upload_urls);
    let slack = SlackIngress { secrets, books: ports.of_books(), slack: ports.slack()? };
    Ok(docket_router::router(slack).merge(api))
}
