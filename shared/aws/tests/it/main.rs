//! The adapters against MiniStack, and against scripted answers that no emulator gives.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod contracts;
mod emulator;
mod refusals;

use aws_config::{Region, SdkConfig};
use aws_sdk_s3::config::{Credentials, SharedCredentialsProvider};

/// The real configuration, with nothing that could reach an AWS account.
async fn config_for(port: u16) -> SdkConfig {
    let keys = Credentials::new("test", "test", None, None, "test");
    let loader = docket_aws::sdk_loader()
        .region(Region::new("us-east-1"))
        .credentials_provider(SharedCredentialsProvider::new(keys))
        .endpoint_url(format!("http://127.0.0.1:{port}"));
    loader.load().await
}
