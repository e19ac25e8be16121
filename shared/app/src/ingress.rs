//! The HTTP routes. Nothing here reads a document.

use docket_router::{SlackIngress, api};

use crate::{Ports, Settings};

pub fn router(settings: &Settings, ports: &Ports) -> axum::Router {
    let api = api::routes(ports.intake(settings), ports.store.clone(), ports.upload_urls.clone());
    docket_router::router(SlackIngress {
        secrets: ports.secrets.clone(),
        queue: ports.queue.clone(),
        clock: ports.journal.clock().clone(),
        slack: ports.slack(settings),
        time_zone: settings.policy.time_zone.clone(),
        locale: settings.locale,
    })
    .merge(api)
}
