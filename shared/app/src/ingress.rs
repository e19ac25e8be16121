//! The HTTP routes. Nothing here reads a document.

use docket_router::SlackIngress;

use crate::{Ports, Settings};

pub fn router(settings: &Settings, ports: &Ports) -> axum::Router {
    let (store, upload_urls) = (ports.store.clone(), ports.upload_urls.clone());
    docket_router::router(SlackIngress {
        secrets: ports.secrets.clone(),
        queue: ports.queue.clone(),
        clock: ports.journal.clock().clone(),
        slack: ports.slack(settings),
        time_zone: settings.policy.time_zone.clone(),
        locale: settings.locale,
    })
    .merge(docket_router::api::routes(ports.intake(settings), store, upload_urls))
}
