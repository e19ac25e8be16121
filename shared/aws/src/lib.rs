//! The ports on AWS: the journal on DynamoDB, files on S3, jobs on SQS and secrets in Parameter
//! Store. [`Aws`] knows one stack's resources and hands out an adapter for each.

mod clients;
mod connection;
mod fault;
mod journal;
mod queue;
mod secrets;
#[cfg(feature = "sms")]
mod sms;
#[cfg(feature = "stack")]
mod stack;
mod store;
mod telemetry;

pub use aws_config::SdkConfig;
pub use connection::{Aws, sdk_config, sdk_loader};
pub use journal::DynamoJournal;
pub use queue::{Backlog, SqsQueue};
pub use secrets::{SECRET_CACHE_TIME, SsmSecrets};
#[cfg(feature = "sms")]
pub use sms::SnsSms;
pub use store::S3Store;
pub use telemetry::{EmbeddedMetrics, log_as_json};
