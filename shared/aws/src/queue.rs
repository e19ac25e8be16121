//! Jobs on SQS.

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::QueueAttributeName;
use docket_core::Fault;
use docket_core::job::{JOB_TIME, Job};
use docket_core::ports::{DeadLetter, DeadLetters, Queue};
use jiff::SignedDuration;

use crate::fault::fault;

/// SQS hides a message for 12 hours at most, counted from its receipt. One that returns early is
/// put off again.
const POSTPONE_SECONDS_MAX: i64 = 11 * 60 * 60;

/// The work queue or the dead-letter queue.
#[derive(Clone)]
pub struct SqsQueue {
    client: Client,
    url: String,
}

/// Approximate counts of messages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Backlog {
    pub waiting: u64,
    /// Being worked on, or backing off.
    pub in_flight: u64,
}

impl SqsQueue {
    pub fn new(config: &SdkConfig, url: &str) -> Self {
        Self { client: Client::new(config), url: url.to_owned() }
    }

    /// Makes a received message return after `wait`, in place of the queue's visibility timeout.
    pub async fn postpone(&self, receipt: &str, wait: SignedDuration) -> Result<(), Fault> {
        let request = self
            .client
            .change_message_visibility()
            .queue_url(&self.url)
            .receipt_handle(receipt)
            .visibility_timeout(visibility_seconds(wait));
        request.send().await.map(drop).map_err(|error| fault("sqs:ChangeMessageVisibility", &error))
    }

    pub async fn backlog(&self) -> Result<Backlog, Fault> {
        let waiting = QueueAttributeName::ApproximateNumberOfMessages;
        let in_flight = QueueAttributeName::ApproximateNumberOfMessagesNotVisible;
        let request = self
            .client
            .get_queue_attributes()
            .queue_url(&self.url)
            .set_attribute_names(Some(vec![waiting.clone(), in_flight.clone()]));
        let answer = request.send().await;
        let answer = answer.map_err(|error| fault("sqs:GetQueueAttributes", &error))?;
        let count = |name| answer.attributes()?.get(name)?.parse().ok();
        let counts = count(&waiting).zip(count(&in_flight));
        counts
            .map(|(waiting, in_flight)| Backlog { waiting, in_flight })
            .ok_or_else(|| Fault::outage("SQS did not say how many messages the queue holds."))
    }
}

/// Rounds up, since a message that returns before its time spends a receive for nothing.
fn visibility_seconds(wait: SignedDuration) -> i32 {
    let seconds = wait.as_secs().saturating_add(i64::from(wait.subsec_nanos() > 0));
    seconds.clamp(0, POSTPONE_SECONDS_MAX) as i32
}

/// JSON escapes every character that SQS refuses, except these two.
fn message_body(job: &Job) -> Result<String, Fault> {
    let json = serde_json::to_string(job).map_err(|error| {
        Fault::misconfigured(format!("A job could not be encoded ({error}). Report this as a bug."))
    })?;
    Ok(json.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff"))
}

#[async_trait]
impl Queue for SqsQueue {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        let request = self.client.send_message().queue_url(&self.url);
        let sent = request.message_body(message_body(job)?).send().await;
        sent.map(drop).map_err(|error| fault("sqs:SendMessage", &error))
    }
}

#[async_trait]
impl DeadLetters for SqsQueue {
    async fn receive(&self) -> Result<Vec<DeadLetter>, Fault> {
        let request = self
            .client
            .receive_message()
            .queue_url(&self.url)
            .max_number_of_messages(10)
            .visibility_timeout(visibility_seconds(JOB_TIME))
            // Without a wait, SQS asks only some of its servers and can miss a message.
            .wait_time_seconds(1);
        let answer = request.send().await.map_err(|error| fault("sqs:ReceiveMessage", &error))?;
        let letters = answer.messages.into_iter().flatten().filter_map(|message| {
            Some(DeadLetter { receipt: message.receipt_handle?, body: message.body? })
        });
        Ok(letters.collect())
    }

    async fn delete(&self, letter: &DeadLetter) -> Result<(), Fault> {
        let request = self.client.delete_message().queue_url(&self.url);
        let deleted = request.receipt_handle(&letter.receipt).send().await;
        deleted.map(drop).map_err(|error| fault("sqs:DeleteMessage", &error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_are_rounded_up_and_kept_within_what_sqs_accepts() {
        let waits = [-5_000, 0, 1, 1_000, 4_200, 86_400_000].map(SignedDuration::from_millis);
        assert_eq!(waits.map(visibility_seconds), [0, 0, 1, 1, 5, 39_600]);
    }

    #[test]
    fn characters_that_sqs_refuses_travel_escaped() {
        let job = Job::Slack { task: "a\u{0}\u{fffe}\u{ffff}€".into() };
        let body = message_body(&job).unwrap();
        assert_eq!(body, r#"{"job":"slack","task":"a\u0000\ufffe\uffff€"}"#);
        assert_eq!(serde_json::from_str::<Job>(&body).unwrap(), job);
    }
}
