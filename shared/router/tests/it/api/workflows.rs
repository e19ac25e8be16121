use std::collections::BTreeSet;

use docket_core::job::Job;
use docket_core::ports::{Announcement, Listener};
use docket_events::NotificationRecord;
use docket_standins::webhooks::Trouble;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::office::Office;

const ORDERS: &str = r#"
    [[workflows]]
    name = "orders"
    on = ["order.*", "refund"]
    when = ["data.total >= 100"]
    [[workflows.steps]]
    name = "book"
    call.url = "https://books.test/hooks/book"
    [[workflows.steps]]
    name = "tell"
    notify = { message = "{{ event }} for {{ data.total }}", level = "success" }
    [[workflows.steps]]
    name = "ship"
    call.url = "https://depot.test/hooks/ship"
"#;

/// Returns the run's path.
async fn order(office: &Office) -> String {
    let answer = office.post("/v1/events", json!({"event": "order.paid", "data": {"total": 120}}));
    format!("/v1/runs/{}", answer.await.json()["runs"][0].as_str().unwrap())
}

fn calls(office: &Office) -> [usize; 2] {
    ["/hooks/book", "/hooks/ship"].map(|path| office.receiver.calls(path).len())
}

fn standing(run: &Value) -> Value {
    json!([run["status"], run["attempts"], run["finished_steps"].as_array().unwrap().len()])
}

#[tokio::test]
async fn a_workflow_matches_by_name_wildcard_and_condition() {
    let office = Office::open(ORDERS).await;
    for (event, total, queued) in [
        ("order.paid", json!("100.00"), 1),
        ("refund", json!(250), 1),
        ("order.paid", json!("99.99"), 0),
        ("order.paid", json!(null), 0),
        ("refund.made", json!(250), 0),
    ] {
        let answer = office.post("/v1/events", json!({"event": event, "data": {"total": total}}));
        assert_eq!(answer.await.json()["workflows_queued"], queued, "{event} {total}");
    }
}

#[tokio::test]
async fn a_call_carries_the_event_as_it_was_sent_and_is_signed() {
    let office = Office::open(ORDERS).await;
    let data = r#"{"total": 100.10, "id": 123456789012345678901234567890}"#;
    office.send("POST /v1/events", &[], format!(r#"{{"event":"refund","data":{data}}}"#)).await;
    office.drain().await;

    let [book, ship] = &office.receiver.calls("")[..] else { panic!("two calls were due") };
    assert!(book.body.contains(data), "{}", book.body);
    assert_eq!(
        (&book.json()["type"], &book.json()["source"]),
        (&json!("refund"), &json!("script"))
    );
    assert!(book.headers["webhook-signature"].starts_with("v1,"));
    assert!(book.headers["idempotency-key"] == book.id() && book.id() != ship.id());
    assert_eq!(office.items("/v1/notifications").await[0]["message"], "refund for 100.1");
}

#[tokio::test]
async fn a_call_can_have_its_own_method_url_headers_and_body() {
    let office = Office::open(
        r#"[[workflows]]
           name = "w"
           on = "*"
           [[workflows.steps]]
           name = "put"
           call.url = "https://books.test/hooks/{{ data.id }}?v={{ data.version }}"
           call.method = "put"
           call.headers.Authorization = "Bearer hush"
           call.json = { version = "{{ data.version }}", note = "About {{ data.id }}" }"#,
    )
    .await;
    office.post("/v1/events", json!({"event": "a", "data": {"id": "a/b?\"", "version": 2}})).await;
    office.drain().await;
    let call = &office.receiver.calls("")[0];
    assert_eq!((call.method.as_str(), call.path.as_str()), ("PUT", "/hooks/a%2Fb%3F%22?v=2"));
    assert_eq!(call.headers["authorization"], "Bearer hush");
    assert_eq!(call.json(), json!({"version": 2, "note": "About a/b?\""}));
    assert!(!format!("{:?}", office.backend.journal.heads()).contains("hush"));

    office.post("/v1/events", json!({"event": "a", "data": {"id": "b"}})).await;
    office.drain().await;
    let error = office.items("/v1/runs?status=failed").await[0]["error"].to_string();
    assert!(error.contains("Step `put`: The event lacks `data.version`"), "{error}");
}

#[tokio::test]
async fn a_large_integer_keeps_every_digit_in_a_template() {
    let office = Office::open(
        r#"[[workflows]]
           name = "pass"
           on = "a"
           [[workflows.steps]]
           name = "call"
           call.url = "https://books.test/hooks/{{ data.id }}"
           call.json = { id = "{{ data.id }}", all = "{{ data }}" }"#,
    )
    .await;
    let (id, vast) = ("123456789012345678901234", "9".repeat(50));
    let body = format!(r#"{{"event": "a", "data": {{"id": {id}, "more": [{vast}, 1.5]}}}}"#);
    office.send("POST /v1/events", &[], body).await;
    office.drain().await;
    let call = &office.receiver.calls("")[0];
    assert_eq!(call.path, format!("/hooks/{id}"));
    assert_eq!(call.body, format!(r#"{{"all":{{"id":{id},"more":["{vast}",1.5]}},"id":{id}}}"#));
}

#[tokio::test]
async fn a_run_has_three_attempts_and_a_retry_skips_its_finished_steps() {
    let office = Office::open(ORDERS).await;
    office.receiver.fail("/hooks/ship", Trouble::Status(503), 4);
    let path = order(&office).await;
    office.drain().await;
    office.sweep().await;
    let failed = office.get(&path).await;
    assert_eq!((standing(&failed), calls(&office)), (json!(["failed", 3, 2]), [1, 3]));
    assert_eq!(failed["error"], "Step `ship`: depot.test answered 503. Check that it is healthy.");
    assert_eq!(office.items("/v1/runs?status=failed").await, [failed]);
    let told = office.items("/v1/notifications").await;
    assert_eq!((told.len(), &told[0]["title"]), (2, &json!("The workflow orders failed")));

    for _ in 0..2 {
        office.post(&format!("{path}/retry"), json!({})).await;
    }
    office.drain().await;
    let retried = office.post(&format!("{path}/retry"), json!({})).await.json();
    assert_eq!((standing(&retried), calls(&office)), (json!(["succeeded", 5, 3]), [1, 5]));
    let ship = office.receiver.calls("/hooks/ship");
    assert!(ship.iter().all(|call| (call.id(), &call.body) == (ship[0].id(), &ship[0].body)));
}

#[tokio::test]
async fn an_attempt_starts_no_step_after_its_two_minutes() {
    let office = Office::open(ORDERS).await;
    office.receiver.fail("/hooks/book", Trouble::Delay(120), 1);
    let path = order(&office).await;
    office.work().await;
    let run = office.get(&path).await;
    assert_eq!(standing(&run), json!(["pending", 1, 1]));
    assert!(run["error"].to_string().contains("two minutes"));
    office.sweep().await;
    assert_eq!(standing(&office.get(&path).await), json!(["succeeded", 2, 3]));
}

#[tokio::test]
async fn an_endpoints_retry_after_is_honoured() {
    let office = Office::open(ORDERS).await;
    office.receiver.fail("/hooks/book", Trouble::Throttle(90), 1);
    order(&office).await;
    office.drain().await;
    let book = office.receiver.calls("/hooks/book");
    assert_eq!(book[1].at.duration_since(book[0].at), SignedDuration::from_secs(90));
}

#[tokio::test]
async fn a_run_that_keeps_killing_its_worker_runs_out_of_attempts() {
    let office = Office::open(ORDERS).await;
    let path = order(&office).await;
    let job: Job = office.backend.queue.take().remove(0);
    for _ in 0..3 {
        office.backend.crash_at(1);
        office.run(&job).await.unwrap_err();
        office.backend.restart();
        office.clock.advance(SignedDuration::from_secs(150));
    }
    office.sweep().await;
    assert_eq!(standing(&office.get(&path).await), json!(["failed", 3, 0]));
}

#[tokio::test]
async fn a_worker_that_crashes_at_any_point_repeats_a_call_only_under_its_id() {
    for point in 0.. {
        let office = Office::open(ORDERS).await;
        let path = order(&office).await;
        office.backend.crash_at(point);
        office.work().await;
        if !office.backend.restart() {
            return assert!(point > 10);
        }
        office.sweep().await;
        let calls = office.receiver.calls("");
        let distinct = BTreeSet::from_iter(calls.iter().map(|call| (call.id(), &call.body)));
        assert_eq!(office.get(&path).await["status"], "succeeded", "at {point}");
        assert_eq!((distinct.len(), office.count::<NotificationRecord>().await), (2, 1));
    }
}

#[tokio::test]
async fn a_run_whose_workflow_is_gone_fails_by_name() {
    let office = Office::open(ORDERS).await;
    let path = order(&office).await;
    office.configure("");
    office.drain().await;
    assert!(office.get(&path).await["error"].to_string().contains("no workflow named `orders`"));
}

const FAILURES: &str = r#"
    [[workflows]]
    name = "failures"
    on = "document.failed"
    steps = [{ name = "send", call.url = "https://books.test/hooks/book" }]
"#;

fn failure() -> Announcement {
    Announcement {
        id: "delivery/1/failed".into(),
        event: "document.failed",
        record: None,
        file_name: "gas.pdf".into(),
        reason: Some("Slack was down.".into()),
    }
}

#[tokio::test]
async fn an_announcement_enters_once_and_costs_nothing_if_no_workflow_wants_it() {
    let office = Office::open(ORDERS).await;
    office.intake.announce(&failure()).await.unwrap();
    assert!(office.backend.journal.heads().len() == 1 && office.backend.queue.take().is_empty());

    office.configure(FAILURES);
    for _ in 0..3 {
        office.intake.announce(&failure()).await.unwrap();
        office.drain().await;
    }
    let [call] = &office.receiver.calls("")[..] else { panic!("one call was due") };
    let data = &call.json()["data"];
    assert_eq!([&data["file"], &data["reason"]], ["gas.pdf", "Slack was down."]);
}

#[tokio::test]
async fn an_announcement_waits_out_a_broken_config_file_without_holding_up_the_books() {
    let office = Office::open("[[workflows").await;
    office.intake.announce(&failure()).await.unwrap();
    assert_eq!(office.work().await.len(), 1);
    office.configure(FAILURES);
    office.sweep().await;
    assert_eq!(calls(&office), [1, 0]);
}
