//! What the adapters' clients have in common.

use std::sync::LazyLock;
use std::time::Duration;

use aws_config::SdkConfig;

/// The SDK's three attempts fit inside [`docket_core::job::EFFECT_TIME`].
pub const ATTEMPT_TIME: Duration = Duration::from_secs(5);

/// A client that is built on first use. The ingress answers Slack without the table or the bucket.
pub(crate) type OnDemand<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

pub(crate) fn on_demand<T: 'static>(config: &SdkConfig, build: fn(&SdkConfig) -> T) -> OnDemand<T> {
    let config = config.clone();
    LazyLock::new(Box::new(move || build(&config)))
}
