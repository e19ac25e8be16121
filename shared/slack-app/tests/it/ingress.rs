use bytes::Bytes;
use docket_core::ports::{FixedSecrets, SecretName};
use docket_router::SLACK_BODY_BYTES_MAX;
use docket_standins::slack::{BOT_TOKEN, OWNER, Share};

use crate::office::{Office, assert_says, gas, minutes, sound};

fn unsigned(path: &str, body: impl Into<Bytes>) -> http::Request<Bytes> {
    http::Request::post(path).body(body.into()).unwrap()
}

#[tokio::test]
async fn an_upload_costs_one_queue_message_and_no_call() {
    let office = Office::open();
    let event = office.slack.share(Share::of("a.pdf", sound(gas())).and("b.pdf", "b"));
    assert_eq!(office.accept(office.slack.signed(&event)).await, "");
    assert_eq!(office.queue.inner.take().len(), 1);
    assert_eq!(office.slack.calls(), [""; 0]);
}

#[tokio::test]
async fn chatter_costs_no_queue_message() {
    let office = Office::open();
    let event = office.slack.share(Share::default().saying("Lunch?"));
    office.accept(office.slack.signed(&event)).await;
    assert_eq!(office.queue.inner.take(), []);
}

#[tokio::test]
async fn the_challenge_is_answered_only_when_signed() {
    let office = Office::open();
    let body = r#"{"type":"url_verification","challenge":"3eZbrw"}"#;
    assert_eq!(office.accept(office.slack.sign("/slack/events", body.into())).await, "3eZbrw");
    assert_eq!(office.request(unsigned("/slack/events", body)).await.0, 401);
}

#[tokio::test]
async fn an_altered_or_old_request_gets_401_on_every_route() {
    let office = Office::open();
    let event = office.slack.upload("gas.pdf", sound(gas()));
    let interaction = office.slack.sign("/slack/interactions", "payload=%7B%7D".into());
    for signed in [office.slack.signed(&event), office.slack.command(OWNER, "review"), interaction]
    {
        let mut altered = signed.clone();
        altered.body.push(' ');
        assert_eq!(office.request(altered.to("")).await.0, 401);
    }
    let old = office.slack.signed(&event);
    office.clock.advance(minutes(6));
    let (status, reason) = office.request(old.to("")).await;
    assert_eq!(status, 401);
    assert_says(&reason, "clock");
    assert_eq!(office.queue.inner.take(), []);
}

#[tokio::test]
async fn the_unsigned_certificate_check_is_answered_and_dispatches_nothing() {
    let office = Office::open();
    let body = format!("{}&ssl_check=1", office.slack.command(OWNER, "export").body);
    assert_eq!(office.request(unsigned("/slack/commands", body)).await, (200, String::new()));
    assert_eq!(office.queue.inner.take(), []);
}

#[tokio::test]
async fn a_memo_that_looks_like_the_certificate_check_is_still_an_upload() {
    let office = Office::open();
    office.share(Share::of("gas.pdf", sound(gas())).saying("a&ssl_check=1&b")).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn without_a_signing_secret_slack_is_refused_and_health_still_answers() {
    let secrets = FixedSecrets::default().with(SecretName::SlackBotToken, BOT_TOKEN);
    let office = Office::with_secrets(&[], secrets);
    let event = office.slack.upload("gas.pdf", sound(gas()));
    for request in [office.slack.signed(&event).to(""), unsigned("/slack/commands", "ssl_check=1")]
    {
        let (status, reason) = office.request(request).await;
        assert_eq!(status, 503);
        assert_says(&reason, "no Slack signing secret");
    }
    assert_eq!(office.queue.inner.take(), []);
    let health = http::Request::get("/health").body(Bytes::new()).unwrap();
    assert_eq!(office.request(health).await.0, 200);
}

#[tokio::test]
async fn a_failed_enqueue_gets_503_and_slacks_retry_is_filed() {
    let office = Office::open();
    let event = office.slack.upload("gas.pdf", sound(gas()));
    office.queue.set_down(true);
    assert_eq!(office.request(office.slack.signed(&event).to("")).await.0, 503);
    office.queue.set_down(false);
    office.send(office.slack.retried(&event, 1)).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn bodies_that_are_too_large_or_malformed_are_turned_away() {
    let office = Office::open();
    let huge = vec![b' '; SLACK_BODY_BYTES_MAX + 1];
    assert_eq!(office.request(unsigned("/slack/events", huge)).await.0, 413);
    for path in ["/slack/events", "/slack/interactions", "/slack/commands"] {
        for body in ["", "{", "payload=7", "\u{0}"] {
            let status = office.request(office.slack.sign(path, body.into()).to("")).await.0;
            assert_eq!(status, 400, "{path} {body:?}");
        }
    }
    for body in ["[]", "null", r#"{"event":{"type":"message","files":7}}"#] {
        office.accept(office.slack.sign("/slack/events", body.into())).await;
    }
    assert_eq!(office.queue.inner.take(), []);
}
