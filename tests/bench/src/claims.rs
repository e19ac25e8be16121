//! For each message id on standard input, prints `[did the work, seconds]`.

use std::sync::Arc;
use std::time::Instant;

use docket_aws::Aws;
use docket_core::Fault;
use docket_core::claims::{self, ClaimKey, Processed};
use jiff::SignedDuration;
use serde_json::json;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let journal = docket_app::system_journal(Arc::new(Aws::for_this_function()?.journal()));
    let hold = SignedDuration::from_secs(60);
    for id in std::io::stdin().lines() {
        let (key, started) = (ClaimKey::id(&id?), Instant::now());
        let work = async |_| Ok::<_, Fault>(json!({ "invoice": 1 }));
        let processed = claims::process(&journal, &key, "bench", hold, work).await?;
        let did_work = matches!(processed, Processed::Now(_));
        println!("{}", json!([did_work, started.elapsed().as_secs_f64()]));
    }
    Ok(())
}
