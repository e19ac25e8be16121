use docket_api::RequestKey;
use docket_api::request::{Request, RequestEvent};
use docket_core::journal::Entry;
use docket_events::{NotificationRecord, RunRecord};
use futures::future::join_all;
use jiff::SignedDuration;
use serde_json::json;

use super::office::{Answer, Office};

const CONFIG: &str = r#"
    channels.pager.webhook = "https://pager.test/hooks/pager"
    [[workflows]]
    name = "backups"
    on = "backup.*"
    steps = [{ name = "send", call.url = "https://ops.test/hooks/ops" }]
"#;
const BACKUP: &str = r#"{"message": "The backup finished.", "event": "backup.done"}"#;
const EVENTS: &str = "POST /v1/events";
const KEYED: &[(&str, &str)] = &[("Idempotency-Key", "night-1")];

async fn assert_done_once(office: &Office, when: &str) {
    let streams = (office.count::<NotificationRecord>().await, office.count::<RunRecord>().await);
    let calls = ["/hooks/pager", "/hooks/ops"].map(|path| office.receiver.calls(path).len());
    assert_eq!((streams, calls), ((1, 1), [1, 1]), "{when}");
}

async fn mismatches(office: &Office, answer: &Answer) -> Vec<bool> {
    let trail = office.journal.trail::<Request>(&RequestKey::new(answer.text("event_id"))).await;
    let refusals = trail.unwrap().into_iter().filter_map(|recorded| match recorded.entry {
        Entry::Fact(RequestEvent::Mismatched { refused, .. }) => Some(refused),
        _ => None,
    });
    refusals.collect()
}

#[tokio::test]
async fn by_the_answer_the_notification_exists_and_the_run_is_queued() {
    let office = Office::open(CONFIG).await;
    let answer = office.send(EVENTS, &[], BACKUP).await;
    assert_eq!((answer.status, answer.is_replay()), (202, false));
    assert_eq!(answer.json()["workflows_queued"], 1);
    let path = format!("/v1/notifications/{}", answer.text("notification_id"));
    assert_eq!(office.get(&path).await["message"], "The backup finished.");
    assert_eq!(office.items("/v1/runs?status=pending").await[0]["id"], answer.json()["runs"][0]);

    office.drain().await;
    assert_done_once(&office, "after one request").await;
    assert_eq!(office.verify().await, 5, "key, request, notification, dispatch and run");
}

#[tokio::test]
async fn an_event_that_matches_no_workflow_says_so() {
    let office = Office::open(CONFIG).await;
    let answer = office.post("/v1/events", json!({"event": "deploy.done", "mesage": "x"})).await;
    let body = answer.json();
    assert_eq!((answer.status, &body["workflows_queued"]), (202, &json!(0)));
    assert_eq!(body.get("notification_id"), Some(&json!(null)));
    assert_eq!(body["note"], "No workflow matches the event `deploy.done`.");
    assert_eq!(body["ignored_fields"], json!(["mesage"]));
}

#[tokio::test]
async fn either_header_quoted_or_bare_names_the_same_event() {
    let office = Office::open(CONFIG).await;
    let first = office.send(EVENTS, KEYED, BACKUP).await;
    for header in [("Idempotency-Key", "\"night-1\""), ("X-Idempotency-Key", "night-1")] {
        let again = office.send(EVENTS, &[header], BACKUP).await;
        assert!(again.is_replay() && !again.flag("Idempotent-Body-Mismatch"));
        assert_eq!((again.status, &again.body), (first.status, &first.body));
    }
    assert!(!office.send(EVENTS, &[("Idempotency-Key", "night-2")], BACKUP).await.is_replay());
}

#[tokio::test]
async fn without_a_header_the_body_names_the_event_for_ever() {
    let office = Office::open(CONFIG).await;
    let first = office.send(EVENTS, &[], BACKUP).await;
    office.drain().await;
    office.clock.advance(SignedDuration::from_hours(366 * 24));
    office.configure("");

    let a_year_later = office.send(EVENTS, &[], BACKUP).await;
    office.drain().await;
    assert!(a_year_later.is_replay() && a_year_later.body == first.body);
    assert_done_once(&office, "a year later").await;
    assert!(office.send(EVENTS, &[], format!("{BACKUP} ")).await.is_replay());
}

#[tokio::test]
async fn references_are_scoped_to_the_credential() {
    let office = Office::open(CONFIG).await;
    let other = office.bearer("other", false).await;
    for headers in [KEYED, &[]] {
        office.send(EVENTS, headers, BACKUP).await;
        let as_other = [headers, &[("Authorization", &other)]].concat();
        assert!(!office.send(EVENTS, &as_other, BACKUP).await.is_replay());
    }
    assert_eq!(office.count::<NotificationRecord>().await, 4);
}

#[tokio::test]
async fn another_body_under_the_same_reference_is_replayed_flagged_and_journalled() {
    let office = Office::open(CONFIG).await;
    let first = office.send(EVENTS, KEYED, BACKUP).await;
    let other = office.send(EVENTS, KEYED, r#"{"message": "Something else."}"#).await;
    assert!(other.is_replay() && other.flag("Idempotent-Body-Mismatch"));
    assert_eq!((other.status, &other.body), (202, &first.body));
    assert_eq!(mismatches(&office, &first).await, [false]);
    assert_eq!(office.count::<NotificationRecord>().await, 1);
}

#[tokio::test]
async fn a_strict_key_is_refused_another_body() {
    let office = Office::open(CONFIG).await;
    let strict = office.bearer("strict", true).await;
    let headers = [KEYED[0], ("Authorization", &strict)];
    let first = office.send(EVENTS, &headers, BACKUP).await;
    let other = office.send(EVENTS, &headers, r#"{"message": "Something else."}"#).await;
    other.assert_problem(422, "Idempotency-Key");
    assert_eq!(mismatches(&office, &first).await, [true]);
    assert_eq!(office.send(EVENTS, &headers, BACKUP).await.body, first.body);
}

#[tokio::test]
async fn thirty_two_racing_requests_get_one_notification_and_one_first_answer() {
    let office = Office::open(CONFIG).await;
    let answers = join_all((0..32).map(|_| office.send(EVENTS, &[], BACKUP))).await;
    assert!(answers.iter().all(|answer| answer.status == 202 && answer.body == answers[0].body));
    assert_eq!(answers.iter().filter(|answer| !answer.is_replay()).count(), 1);

    let jobs = office.backend.queue.take();
    assert!(jobs.len() > 2, "the requests did race");
    join_all(jobs.iter().map(|job| office.run(job))).await;
    office.drain().await;
    assert_done_once(&office, "after the race").await;
}

#[tokio::test]
async fn a_crash_at_any_point_is_finished_by_the_retry() {
    for point in 0.. {
        let office = Office::open(CONFIG).await;
        office.backend.crash_at(point);
        let crashed = office.send(EVENTS, KEYED, BACKUP).await;
        if !office.backend.restart() {
            return assert_eq!(point, 12, "four writes and two enqueues, before and after each");
        }
        assert_eq!(crashed.status, 503);

        let retry = office.send(EVENTS, KEYED, BACKUP).await;
        assert_eq!((retry.status, retry.is_replay()), (202, point == 11), "at {point}");
        office.drain().await;
        assert_done_once(&office, &format!("crashed at {point}")).await;
    }
}

#[tokio::test]
async fn a_crash_after_arrival_is_finished_by_the_sweep() {
    for point in 1..12 {
        let office = Office::open(CONFIG).await;
        office.backend.crash_at(point);
        office.send(EVENTS, KEYED, BACKUP).await;
        assert!(office.backend.restart());
        office.sweep().await;
        assert_done_once(&office, &format!("crashed at {point}")).await;
        assert!(office.send(EVENTS, KEYED, BACKUP).await.is_replay());
    }
}

#[tokio::test]
async fn a_retry_with_another_body_finishes_the_first_one() {
    let office = Office::open(CONFIG).await;
    office.backend.crash_at(1);
    office.send(EVENTS, KEYED, BACKUP).await;
    office.backend.restart();
    let retry = office.send(EVENTS, KEYED, r#"{"message": "Something else."}"#).await;
    assert!(retry.flag("Idempotent-Body-Mismatch"));
    assert_eq!(office.items("/v1/notifications").await[0]["message"], "The backup finished.");
}

#[tokio::test]
async fn a_5xx_is_never_stored() {
    let office = Office::open("workflows = 'whsec_hush'").await;
    let broken = office.send(EVENTS, KEYED, BACKUP).await;
    assert!(broken.status == 503 && broken.headers.contains_key("retry-after"));
    assert!(broken.text("detail").contains("line 2") && !broken.text("detail").contains("hush"));
    assert_eq!(office.count::<Request>().await, 1, "the arrival is journalled all the same");

    office.configure(CONFIG);
    let retry = office.send(EVENTS, KEYED, BACKUP).await;
    assert_eq!((retry.status, retry.is_replay()), (202, false));
    office.drain().await;
    assert_done_once(&office, "after the file was mended").await;
}

#[tokio::test]
async fn notifications_are_paged_newest_first_and_can_be_marked_read() {
    let office = Office::open("").await;
    for number in 1..=3 {
        office.post("/v1/events", json!({"message": format!("n{number}")})).await;
        office.clock.advance(SignedDuration::from_secs(1));
    }
    let first = office.get("/v1/notifications?limit=2").await;
    assert_eq!([&first["items"][0]["message"], &first["items"][1]["message"]], ["n3", "n2"]);
    let cursor = first["next_cursor"].as_str().unwrap();
    let last = office.get(&format!("/v1/notifications?limit=2&cursor={cursor}")).await;
    assert_eq!((&last["items"][0]["message"], &last["next_cursor"]), (&json!("n1"), &json!(null)));

    let mark = format!("/v1/notifications/{}/read", first["items"][0]["id"].as_str().unwrap());
    let marked = office.post(&mark, json!({})).await;
    office.clock.advance(SignedDuration::from_secs(1));
    assert_eq!(marked.json()["read"], true);
    assert_eq!(office.post(&mark, json!({})).await.body, marked.body);
    assert_eq!(office.items("/v1/notifications?unread=true").await.len(), 2);
    let recent = docket_events::recent_notifications(&office.journal, 1).await.unwrap();
    assert_eq!((recent.len(), recent[0].message.as_str()), (1, "n3"));
}
