//! The SDK's configuration, and the resources of one stack.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, ConfigLoader, Region, SdkConfig};
use aws_sdk_sqs::config::{SharedCredentialsProvider, SharedHttpClient};
use aws_smithy_http_client::tls::Provider;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use docket_core::Fault;
use docket_core::ports::Clock;

use crate::clients::ATTEMPT_TIME;
use crate::{DynamoJournal, EmbeddedMetrics, S3Store, SqsQueue, SsmSecrets};

const CONNECT_TIME: Duration = Duration::from_secs(3);

/// Region and credentials as the AWS CLI finds them: the environment, then the profile.
pub async fn sdk_config() -> SdkConfig {
    sdk_loader().load().await
}

/// Docket's timeouts, over rustls on ring.
pub fn sdk_loader() -> ConfigLoader {
    aws_config::defaults(BehaviorVersion::latest()).http_client(https()).timeout_config(timeouts())
}

/// The same from Lambda's variables alone. The loader would add the code for profiles, SSO, STS and
/// the metadata service to every cold start.
fn lambda_config() -> SdkConfig {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let credentials = SharedCredentialsProvider::new(EnvironmentVariableCredentialsProvider::new());
    let mut config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(variable("AWS_REGION").map(Region::new))
        .credentials_provider(credentials)
        .http_client(https())
        .retry_config(RetryConfig::standard())
        .timeout_config(timeouts());
    config.set_endpoint_url(variable("AWS_ENDPOINT_URL"));
    config.build()
}

fn https() -> SharedHttpClient {
    let tls = Provider::Rustls(CryptoMode::Ring);
    aws_smithy_http_client::Builder::new().tls_provider(tls).build_https()
}

fn timeouts() -> TimeoutConfig {
    let timeouts = TimeoutConfig::builder().connect_timeout(CONNECT_TIME);
    timeouts.operation_attempt_timeout(ATTEMPT_TIME).build()
}

/// One stack. Its adapters share one pool of connections.
#[derive(Debug, Clone)]
pub struct Aws {
    config: SdkConfig,
    variables: BTreeMap<String, String>,
}

impl Aws {
    const RESOURCES: [&str; 5] = [
        "DOCKET_TABLE",
        "DOCKET_BUCKET",
        "DOCKET_QUEUE_URL",
        "DOCKET_DEAD_LETTER_QUEUE_URL",
        "DOCKET_SECRETS_PATH",
    ];

    /// `variables` are those that `template.yaml` gives the functions.
    pub fn new(
        config: SdkConfig,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, Fault> {
        let is_setting =
            |(name, value): &(String, String)| name.starts_with("DOCKET_") && !value.is_empty();
        let variables: BTreeMap<_, _> = variables.into_iter().filter(is_setting).collect();
        match Self::RESOURCES.iter().find(|name| !variables.contains_key(**name)) {
            Some(name) => Err(Fault::misconfigured(format!(
                "{name} is not set, so this is not a Docket stack. Deploy Docket's template.yaml."
            ))),
            None => Ok(Self { config, variables }),
        }
    }

    /// The stack that the running Lambda function belongs to.
    pub fn for_this_function() -> Result<Self, Fault> {
        Self::new(lambda_config(), std::env::vars())
    }

    pub fn sdk_config(&self) -> &SdkConfig {
        &self.config
    }

    /// A `DOCKET_*` variable as the stack's worker sees it. `None` if it is unset or empty.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    fn resource(&self, name: &str) -> &str {
        debug_assert!(Self::RESOURCES.contains(&name));
        self.variable(name).unwrap_or_default()
    }

    pub fn journal(&self) -> DynamoJournal {
        DynamoJournal::new(&self.config, self.resource("DOCKET_TABLE"))
    }

    /// Also signs upload URLs.
    pub fn store(&self) -> S3Store {
        S3Store::new(&self.config, self.resource("DOCKET_BUCKET"))
    }

    pub fn queue(&self) -> SqsQueue {
        SqsQueue::new(&self.config, self.resource("DOCKET_QUEUE_URL"))
    }

    pub fn dead_letters(&self) -> SqsQueue {
        SqsQueue::new(&self.config, self.resource("DOCKET_DEAD_LETTER_QUEUE_URL"))
    }

    pub fn secrets(&self, clock: Arc<dyn Clock>) -> SsmSecrets {
        SsmSecrets::new(&self.config, self.resource("DOCKET_SECRETS_PATH"), clock)
    }

    /// For a Lambda function only: the metrics go to standard output.
    pub fn metrics(&self, clock: Arc<dyn Clock>) -> EmbeddedMetrics {
        EmbeddedMetrics::new(self.variable("DOCKET_STACK_NAME").unwrap_or("local"), clock)
    }

    #[cfg(feature = "sms")]
    pub fn sms(&self) -> crate::SnsSms {
        crate::SnsSms::new(&self.config)
    }
}
