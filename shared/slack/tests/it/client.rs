//! The client against the stand-in, in process. No request leaves it, whatever host it names.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::ids::{ChannelId, FileId, MessageTs};
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{
    Chat, Clock, Fetched, FixedSecrets, Http, HttpError, HttpLimits, Message, Notice, Posted,
    SecretName, SecretString, Secrets,
};
use docket_core::upload::{SlackFile, Thread};
use docket_core::{Fault, FaultKind};
use docket_slack::{SCOPES, Slack};
use docket_standins::InProcess;
use docket_standins::slack::{self, CHANNEL, Share, Trouble};
use docket_testkit::ManualClock;
use jiff::SignedDuration;
use serde_json::{Value, json};

const PDF: &str = "%PDF-1.7 a bill";

/// Notes each request's host, and hands out whichever secrets are current.
struct Bench {
    slack: slack::Slack,
    clock: Arc<ManualClock>,
    hosts: Mutex<Vec<String>>,
    secrets: Mutex<FixedSecrets>,
}

#[async_trait]
impl Http for Bench {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<http::Response<Bytes>, HttpError> {
        self.hosts.lock().unwrap().push(request.uri().host().unwrap().to_owned());
        InProcess(self.slack.router()).send(request, limits).await
    }
}

#[async_trait]
impl Secrets for Bench {
    async fn get(&self, name: SecretName) -> Result<Option<SecretString>, Fault> {
        let current = self.secrets.lock().unwrap().clone();
        current.get(name).await
    }
}

fn bench() -> (Arc<Bench>, Slack) {
    let clock = Arc::new(ManualClock::default());
    let (slack, secrets) = (slack::Slack::new(clock.clone()), slack::Slack::secrets().into());
    let api = slack.api_url().parse().unwrap();
    let bench = Arc::new(Bench { slack, clock: clock.clone(), hosts: Mutex::default(), secrets });
    (bench.clone(), Slack::new(bench.clone(), bench, clock, api))
}

/// An uploaded file of undeclared size, to be fetched through `origin`.
fn hosted(bench: &Bench, origin: &str, bytes: impl Into<Bytes>) -> SlackFile {
    let id = bench.slack.upload("bill.pdf", bytes).file_ids.remove(0);
    let url = Some(format!("{origin}/files-pri/{id}/view"));
    SlackFile { id: FileId::new(id), url, mime_type: None, size_bytes: None }
}

fn notice() -> Message {
    Message::Notice(Notice { text: "Hello".into(), ..Notice::default() })
}

fn top_of(channel: &str) -> Thread {
    Thread { channel: ChannelId::new(channel), root: None }
}

#[tokio::test]
async fn the_token_follows_redirects_between_slacks_file_hosts() {
    let (bench, client) = bench();
    let file = hosted(&bench, "https://files.slack.com", PDF);
    let elsewhere = format!("https://slack-files.com/files-pri/{}/view", file.id);
    bench.slack.fail("download", Trouble::Redirect(elsewhere), 1);
    assert_eq!(client.fetch(&file).await, Ok(Fetched::File { bytes: PDF.into(), name: None }));
    assert_eq!(
        *bench.hosts.lock().unwrap(),
        ["files.slack.com", "slack-files.com", "slack-files.com"]
    );
}

#[tokio::test]
async fn no_other_host_is_contacted_directly_or_by_redirect() {
    let (bench, client) = bench();
    let foreign = hosted(&bench, "https://files.example", PDF);
    assert!(matches!(client.fetch(&foreign).await, Ok(Fetched::Refused { .. })));

    bench.slack.fail("download", Trouble::Redirect(foreign.url.unwrap()), 1);
    let fault = client.fetch(&hosted(&bench, "https://files.slack.com", PDF)).await.unwrap_err();
    assert_eq!(fault.kind, FaultKind::Misconfigured);
    assert_eq!(*bench.hosts.lock().unwrap(), ["files.slack.com", "slack.test"]);
}

#[tokio::test]
async fn a_redirect_loop_ends() {
    let (bench, client) = bench();
    bench.slack.fail("download", Trouble::Redirect("view".into()), u32::MAX);
    assert!(client.fetch(&hosted(&bench, "http://slack.test", PDF)).await.is_err());
    assert_eq!(bench.slack.calls().len(), 7);
}

#[tokio::test]
async fn a_file_of_undeclared_size_is_refused_past_fifty_megabytes() {
    let (bench, client) = bench();
    let bytes = Bytes::from(vec![0; FILE_BYTES_MAX + 1]);
    let largest = client.fetch(&hosted(&bench, "http://slack.test", bytes.slice(1..))).await;
    assert!(matches!(largest, Ok(Fetched::File { .. })));
    let over = client.fetch(&hosted(&bench, "http://slack.test", bytes)).await;
    assert!(matches!(over, Ok(Fetched::Refused { reason }) if reason.contains("50 MB")));
}

#[tokio::test]
async fn a_rotated_token_is_used_at_once() {
    let (bench, client) = bench();
    let file = hosted(&bench, "http://slack.test", PDF);
    let rotate = |token| {
        *bench.secrets.lock().unwrap() =
            FixedSecrets::default().with(SecretName::SlackBotToken, token);
    };
    client.identity().await.unwrap();
    rotate("xoxb-revoked");
    for fault in [client.fetch(&file).await.unwrap_err(), client.identity().await.unwrap_err()] {
        assert!(
            fault.message.contains("invalid_auth") && !fault.message.contains("xoxb"),
            "{fault}"
        );
    }
    rotate(slack::BOT_TOKEN);
    assert!(client.fetch(&file).await.is_ok());
}

#[tokio::test]
async fn only_a_post_that_may_have_landed_is_an_outage() {
    let error = |code: &str| Trouble::Error(code.into());
    for (trouble, expected) in [
        (Trouble::LoseResponse, FaultKind::Outage),
        (Trouble::ErrorAfterEffect, FaultKind::Outage),
        (Trouble::Unavailable, FaultKind::Outage),
        (Trouble::SignInPage, FaultKind::Outage),
        (error("fatal_error"), FaultKind::Outage),
        (error("rate_limited"), FaultKind::Throttled),
        (error("token_revoked"), FaultKind::Misconfigured),
        (error("something_new"), FaultKind::Misconfigured),
    ] {
        let (bench, client) = bench();
        bench.slack.fail("chat.postMessage", trouble.clone(), 1);
        let fault = client.post(&top_of(CHANNEL), "m", &notice()).await.unwrap_err();
        assert_eq!(fault.kind, expected, "{trouble:?}");
        assert_eq!(bench.slack.calls().len(), 1, "a post is sent once");
    }
}

#[tokio::test]
async fn throttling_carries_slacks_own_wait() {
    let (bench, client) = bench();
    bench.slack.fail("chat.postMessage", Trouble::Throttle(17), 1);
    let fault = client.post(&top_of(CHANNEL), "m", &notice()).await.unwrap_err();
    assert_eq!(fault.retry_after, Some(SignedDuration::from_secs(17)));
}

#[tokio::test]
async fn a_channel_that_takes_no_posts_is_an_answer_not_a_fault() {
    let (bench, client) = bench();
    bench.slack.workspace().channels.get_mut(CHANNEL).unwrap().is_archived = true;
    for (channel, code) in [(CHANNEL, "is_archived"), ("C0GENERAL", "not_in_channel")] {
        let posted = client.post(&top_of(channel), "m", &notice()).await;
        assert_eq!(posted, Ok(Posted::Undeliverable(code.into())));
    }
    let gone = MessageTs::new("1.000000");
    assert_eq!(client.update(&ChannelId::new(CHANNEL), &gone, &notice()).await, Ok(()));
}

#[tokio::test]
async fn a_layout_that_slack_rejects_is_sent_as_text() {
    let (bench, client) = bench();
    bench.slack.fail("chat.postMessage", Trouble::Error("invalid_blocks".into()), 1);
    client.post(&top_of(CHANNEL), "m", &notice()).await.unwrap();
    let posts: Vec<_> =
        bench.slack.posts().into_iter().map(|it| (it.text, it.blocks.len())).collect();
    assert_eq!(posts, [("Hello".to_owned(), 0)]);
}

#[tokio::test]
async fn a_marker_counts_only_on_dockets_own_message() {
    let (bench, client) = bench();
    let (since, channel) = (bench.clock.now(), top_of(CHANNEL));
    let Ok(Posted::At(ours)) = client.post(&channel, "m", &notice()).await else { panic!() };
    let copied = bench.slack.share(Share::default().saying("A copy"));
    let metadata = bench.slack.posts().remove(0).metadata;
    bench.slack.workspace().messages.get_mut(&copied.ts).unwrap().metadata = metadata;
    bench.slack.workspace().page_size = Some(1);

    assert_eq!(client.find(&channel, "m", since).await, Ok(vec![ours]));
    assert_eq!(client.find(&channel, "other", since).await, Ok(vec![]));
}

#[tokio::test]
async fn the_manifest_asks_for_the_scopes_that_are_used_and_no_others() {
    let manifest = include_str!("../../../../infra/slack/manifest.json");
    let manifest: Value = serde_json::from_str(manifest).unwrap();
    assert_eq!(manifest["oauth_config"]["scopes"]["bot"], json!(SCOPES));
    assert_eq!(bench().1.identity().await.unwrap().scopes, SCOPES);
}
