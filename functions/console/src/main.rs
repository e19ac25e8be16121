//! The Lambda function behind the web console's URL. The pages are `docket-console`'s.

use std::sync::Arc;

use docket_app::secrets::process_variables;
use docket_app::{Ports, SystemClock, system_journal};
use docket_aws::Aws;
use docket_core::Fault;
use docket_net::Network;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), lambda_http::Error> {
    docket_aws::log_as_json();
    lambda_http::run(connect().inspect_err(|fault| tracing::error!(%fault))?).await
}

fn connect() -> Result<axum::Router, Fault> {
    let aws = Aws::for_this_function()?;
    let store = Arc::new(aws.store());
    let ports = Ports::new(
        system_journal(Arc::new(aws.journal())),
        store.clone(),
        Arc::new(aws.queue()),
        // The console asks for none, and its role may read none.
        Arc::new(aws.secrets(Arc::new(SystemClock))),
        process_variables(),
        Arc::new(Network::default()),
    );
    docket_app::console(&Ports { upload_urls: Some(store), ..ports })
}
