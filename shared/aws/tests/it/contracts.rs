//! Each adapter keeps its port's contract on MiniStack.

use std::sync::Arc;

use aws_config::SdkConfig;
use bytes::Bytes;
use docket_aws::{Aws, Backlog, DynamoJournal, S3Store, SECRET_CACHE_TIME, SqsQueue, SsmSecrets};
use docket_core::job::Job;
use docket_core::ports::{
    DeadLetters, ExposeSecret, Http, HttpLimits, Queue, SecretName, Secrets, Store, UploadUrls,
};
use docket_testkit::ManualClock;
use docket_testkit::contract::{journal_contract, store_contract};
use jiff::SignedDuration;

use crate::emulator::Emulator;

/// One test, because the emulator takes longer to start than these take to run.
#[tokio::test(flavor = "multi_thread")]
async fn every_adapter_keeps_its_contract() {
    let emulator = Emulator::start().await;
    let config = &emulator.config;

    emulator.create_table("journal").await;
    journal_contract(Arc::new(DynamoJournal::new(config, "journal"))).await;

    aws_sdk_s3::Client::new(config).create_bucket().bucket("files").send().await.unwrap();
    let store = S3Store::new(config, "files");
    store_contract(&store).await;
    a_presigned_url_takes_a_plain_put(&store).await;

    a_job_is_hidden_until_its_wait_is_over(config).await;
    a_rotated_secret_is_picked_up_within_a_minute(config).await;

    let unknown = Aws::for_stack_with(config.clone(), "boosk").await.unwrap_err();
    assert!(unknown.message.starts_with("There is no stack named boosk in us-east-1."));
}

async fn a_presigned_url_takes_a_plain_put(store: &S3Store) {
    let url = store.presign("staged/bill", SignedDuration::from_mins(15)).await.unwrap();
    let request = http::Request::put(url).body(Bytes::from("a bill")).unwrap();
    let limits = HttpLimits { timeout: SignedDuration::from_secs(30), response_bytes_max: 4096 };
    let response = docket_net::Network::default().send(request, limits).await.unwrap();
    assert_eq!(response.status(), 200);
    assert_eq!(store.get("staged/bill").await.unwrap().unwrap(), "a bill");
}

async fn a_job_is_hidden_until_its_wait_is_over(config: &SdkConfig) {
    let created = aws_sdk_sqs::Client::new(config).create_queue().queue_name("jobs").send().await;
    let queue = SqsQueue::new(config, created.unwrap().queue_url().unwrap());
    queue.send(&Job::Sweep).await.unwrap();
    assert_eq!(queue.backlog().await.unwrap(), Backlog { waiting: 1, in_flight: 0 });

    let first = queue.receive().await.unwrap().remove(0);
    assert_eq!(first.body, r#"{"job":"sweep"}"#);
    assert_eq!(queue.backlog().await.unwrap(), Backlog { waiting: 0, in_flight: 1 });

    queue.postpone(&first.receipt, SignedDuration::ZERO).await.unwrap();
    let again = queue.receive().await.unwrap().remove(0);
    queue.delete(&again).await.unwrap();
    assert_eq!(queue.backlog().await.unwrap(), Backlog { waiting: 0, in_flight: 0 });
}

async fn a_rotated_secret_is_picked_up_within_a_minute(config: &SdkConfig) {
    let clock = Arc::new(ManualClock::default());
    let operator = SsmSecrets::new(config, "/docket/books", clock.clone());
    let function = SsmSecrets::new(config, "/docket/books", clock.clone());
    let name = SecretName::Config;
    let seen = async || function.get(name).await.unwrap().map(|it| it.expose_secret().to_owned());
    assert_eq!(seen().await, None);

    operator.put(name, "first\n").await.unwrap();
    clock.advance(SECRET_CACHE_TIME);
    assert_eq!(seen().await.unwrap(), "first");

    operator.put(name, "{{ second }}").await.unwrap();
    assert_eq!(seen().await.unwrap(), "first", "it is cached meanwhile");
    clock.advance(SECRET_CACHE_TIME);
    assert_eq!(seen().await.unwrap(), "{{ second }}");
}
