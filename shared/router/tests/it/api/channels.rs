use docket_core::Fault;
use docket_core::journal::ATTEMPTS_MAX;
use docket_standins::{slack, webhooks};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::office::Office;

const CONFIG: &str = r#"
    channels.office.slack = "C0BILLS"
    channels.pager.webhook = "https://pager.test/hooks/pager"
    channels.phone = { sms = "+1 202 555 0143", min_level = "error" }
"#;

/// Returns the notification's path.
async fn alarm(office: &Office) -> String {
    let body = json!({
        "title": "Disk", "message": "<!channel> It is full.", "level": "error",
        "link": "https://status.test/1",
    });
    format!("/v1/notifications/{}", office.post("/v1/events", body).await.text("notification_id"))
}

async fn statuses(office: &Office, path: &str) -> Vec<Value> {
    let channels = office.get(path).await["channels"].as_array().unwrap().clone();
    channels.iter().map(|channel| channel["status"].clone()).collect()
}

/// Slack's posts, the webhook's attempts and the text message's attempts.
fn sent(office: &Office) -> [usize; 3] {
    let texts = office.phone.attempts.lock().unwrap().len();
    [office.slack.posts().len(), office.receiver.calls("").len(), texts]
}

#[tokio::test]
async fn a_notification_reaches_each_channel_through_the_queue() {
    let office = Office::open(CONFIG).await;
    let path = alarm(&office).await;
    assert_eq!(statuses(&office, &path).await, ["pending"; 3]);
    assert_eq!(sent(&office), [0; 3]);

    office.drain().await;
    assert_eq!(statuses(&office, &path).await, ["sent"; 3]);
    assert!(office.slack.posts()[0].shown().contains("<!channel> It is full."));
    assert_eq!(office.slack.violations(), [""; 0]);
    assert_eq!(office.receiver.calls("")[0].json()["data"]["title"], "Disk");
    let text = "Disk: <!channel> It is full. https://status.test/1";
    assert_eq!(*office.phone.attempts.lock().unwrap(), [("+12025550143".into(), text.into())]);
}

#[tokio::test]
async fn the_longest_notification_fits_every_channel() {
    let office = Office::open(CONFIG).await;
    let link = format!("https://status.test/a b|<>?{}", "&".repeat(1970));
    let (title, message) = ("<".repeat(250), "&é".repeat(8000));
    let body = json!({"title": title, "message": message, "link": link, "level": "error"});
    office.post("/v1/events", body).await;
    office.drain().await;
    assert_eq!((sent(&office), office.slack.violations()), ([1; 3], Vec::new()));
    assert_eq!(office.phone.attempts.lock().unwrap()[0].1.chars().count(), 300);
}

#[tokio::test]
async fn a_channel_hears_only_of_its_levels() {
    let office = Office::open(CONFIG).await;
    office.post("/v1/events", json!({"message": "a", "level": "warning"})).await;
    office.drain().await;
    assert_eq!(sent(&office), [1, 1, 0]);
}

#[tokio::test]
async fn a_failing_channel_neither_blocks_nor_repeats_the_others() {
    let office = Office::open(CONFIG).await;
    office.receiver.fail("/hooks/pager", webhooks::Trouble::Status(500), ATTEMPTS_MAX);
    let path = alarm(&office).await;
    office.work().await;
    assert_eq!(statuses(&office, &path).await, ["sent", "pending", "sent"]);

    office.sweep().await;
    assert_eq!(statuses(&office, &path).await, ["sent", "failed", "sent"]);
    let detail = &office.get(&path).await["channels"][1]["detail"];
    assert_eq!(detail, "pager.test answered 500. Check that it is healthy.");
    let unsent = async || office.intake.notifications().unsent(10).await.unwrap();
    assert!(path.ends_with(unsent().await[0].id.as_str()));

    office.post(&format!("{path}/retry"), json!({})).await;
    office.drain().await;
    assert_eq!(statuses(&office, &path).await, ["sent"; 3]);
    assert_eq!(unsent().await, []);
    assert_eq!(sent(&office), [1, ATTEMPTS_MAX as usize + 1, 1]);
    let calls = office.receiver.calls("");
    assert!(calls.iter().all(|call| (call.id(), &call.body) == (calls[0].id(), &calls[0].body)));
}

#[tokio::test]
async fn a_slack_post_whose_answer_was_lost_is_found_not_repeated() {
    let office = Office::open(CONFIG).await;
    office.slack.fail("chat.postMessage", slack::Trouble::LoseResponse, 1);
    let path = alarm(&office).await;
    office.drain().await;
    assert_eq!(statuses(&office, &path).await, ["sent"; 3]);
    assert_eq!(sent(&office), [1; 3]);
}

#[tokio::test]
async fn an_archived_slack_channel_fails_visibly_and_can_be_retried() {
    let office = Office::open(CONFIG).await;
    office.slack.fail("chat.postMessage", slack::Trouble::Error("is_archived".into()), 1);
    let path = alarm(&office).await;
    office.drain().await;
    assert_eq!(statuses(&office, &path).await[0], "failed");
    office.post(&format!("{path}/retry"), json!({})).await;
    office.drain().await;
    assert_eq!(sent(&office), [1; 3]);
}

#[tokio::test]
async fn a_text_with_an_unknown_outcome_stays_unknown() {
    let office = Office::open(CONFIG).await;
    let refused = Fault::throttled("Too many.", SignedDuration::from_secs(1));
    office.phone.faults.lock().unwrap().extend([refused, Fault::outage("SNS timed out.")]);
    let path = alarm(&office).await;
    office.drain().await;
    office.post(&format!("{path}/retry"), json!({})).await;
    office.sweep().await;
    assert_eq!(statuses(&office, &path).await[2], "unknown");
    assert_eq!(sent(&office)[2], 2, "the refused attempt was repeated, and the unanswered one not");
}

#[tokio::test]
async fn a_worker_that_crashes_at_any_point_doubles_no_post_and_no_text() {
    let mut unknowns = 0;
    for point in 0.. {
        let office = Office::open(CONFIG).await;
        let path = alarm(&office).await;
        office.backend.crash_at(point);
        office.work().await;
        if !office.backend.restart() {
            return assert!(unknowns > 0, "some crash fell between the record and its outcome");
        }
        office.sweep().await;

        let ([posts, calls, texts], statuses) = (sent(&office), statuses(&office, &path).await);
        assert!(posts == 1 && calls >= 1 && statuses[..2] == ["sent"; 2], "at {point}");
        match statuses[2].as_str().unwrap() {
            "sent" => assert_eq!(texts, 1, "at {point}"),
            status => assert!(status == "unknown" && texts <= 1, "at {point}"),
        }
        unknowns += usize::from(statuses[2] == "unknown");
    }
}
