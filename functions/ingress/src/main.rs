//! The Lambda function behind the function URL. The routes are `docket-router`'s.

use std::sync::Arc;
use std::time::Duration;

use docket_app::secrets::process_variables;
use docket_app::{Ports, SystemClock, system_journal};
use docket_aws::{Aws, SqsQueue};
use docket_core::Fault;
use docket_core::ports::{SecretName, Secrets};
use docket_net::Network;

/// Slack's three seconds include a cold start, so warming up may take only part of them.
const WARM_UP_TIME: Duration = Duration::from_millis(1200);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_http::Error> {
    docket_aws::log_as_json();
    let router = connect().await.inspect_err(|fault| tracing::error!(%fault))?;
    lambda_http::run(router).await
}

async fn connect() -> Result<axum::Router, Fault> {
    let aws = Aws::for_this_function()?;
    let (store, queue) = (Arc::new(aws.store()), Arc::new(aws.queue()));
    let secrets = Arc::new(aws.secrets(Arc::new(SystemClock)));
    warm_up(queue.clone(), secrets.as_ref()).await;
    let ports = Ports {
        upload_urls: Some(store.clone()),
        ..Ports::new(
            system_journal(Arc::new(aws.journal())),
            store,
            queue,
            secrets,
            process_variables(),
            Arc::new(Network::default()),
        )
    };
    docket_app::router(&ports)
}

/// Makes both TLS handshakes side by side, while Lambda still lends the function a whole CPU.
/// Whatever fails here is tried again, and reported, by the request that needs it.
async fn warm_up(queue: Arc<SqsQueue>, secrets: &dyn Secrets) {
    // Only its connection matters, so its answer is not awaited.
    tokio::spawn(async move { queue.backlog().await });
    let _ = tokio::time::timeout(WARM_UP_TIME, secrets.get(SecretName::SlackSigningSecret)).await;
}
