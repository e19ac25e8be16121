//! Text messages through SNS.

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_sns::Client;
use docket_core::Fault;
use docket_core::ports::Sms;

use crate::fault::fault;

pub struct SnsSms(Client);

impl SnsSms {
    pub fn new(config: &SdkConfig) -> Self {
        // SNS cannot recognise a repeat, so a retry by the SDK could send the text twice.
        let once = aws_sdk_sns::config::Builder::from(config).retry_config(RetryConfig::disabled());
        Self(Client::from_conf(once.build()))
    }
}

#[async_trait]
impl Sms for SnsSms {
    async fn send(&self, phone_number: &str, text: &str) -> Result<String, Fault> {
        let sent = self.0.publish().phone_number(phone_number).message(text).send().await;
        let sent = sent.map_err(|error| fault("sns:Publish", &error))?;
        sent.message_id.ok_or_else(|| Fault::outage("SNS answered without a message id."))
    }
}
