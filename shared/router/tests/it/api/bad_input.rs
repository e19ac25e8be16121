use docket_api::Paging;
use docket_api::input::BODY_BYTES_MAX;
use serde_json::json;

use super::office::Office;

const EVENTS: &str = "POST /v1/events";

fn nested(levels: usize) -> String {
    format!(r#"{{"event":"a","data":{}{}}}"#, "[".repeat(levels - 1), "]".repeat(levels - 1))
}

#[tokio::test]
async fn a_refused_event_names_its_field_and_leaves_no_record() {
    let office = Office::open("").await;
    let before = office.backend.journal.heads();
    for (body, status, field) in [
        (json!({}).to_string(), 422, "message"),
        (json!({"message": "  ", "event": ""}).to_string(), 422, "message"),
        (json!({"title": "a", "data": {"b": 1}}).to_string(), 422, "message"),
        (json!({"message": 5}).to_string(), 422, "message"),
        (json!({"message": "a".repeat(16_001)}).to_string(), 422, "message"),
        (json!({"message": "a", "level": "loud"}).to_string(), 422, "level"),
        (json!({"message": "a", "link": "www.example.com"}).to_string(), 422, "link"),
        (json!({"event": "document.filed"}).to_string(), 422, "event"),
        (json!({"event": "a\nb"}).to_string(), 422, "event"),
        (json!(["a"]).to_string(), 422, "body"),
        (String::new(), 422, "body"),
        (r#"{"message": "a", "message": "b"}"#.into(), 422, "body"),
        ("message=a".into(), 400, "body"),
        (r#"{"event": "a", "data": "\ud8"}"#.into(), 400, "body"),
        (nested(33), 422, "body"),
        (nested(50_000), 422, "body"),
        (" ".repeat(BODY_BYTES_MAX + 1), 413, "body"),
    ] {
        office.send(EVENTS, &[], body).await.assert_problem(status, field);
    }
    office.send(EVENTS, &[], &b"{\"message\": \"\xe9\"}"[..]).await.assert_problem(400, "body");
    for (header, status) in [
        (("Idempotency-Key", "k".repeat(256).as_str()), 400),
        (("Idempotency-Key", "\"\""), 400),
        (("Content-Encoding", "br"), 415),
    ] {
        office.send(EVENTS, &[header], r#"{"message":"a"}"#).await.assert_problem(status, header.0);
    }
    assert_eq!(office.backend.journal.heads(), before);
}

#[tokio::test]
async fn input_at_the_limits_is_taken() {
    let office = Office::open("").await;
    // Backslashes double when stored, and the journal checks that a head fits DynamoDB.
    let largest = format!(r#"{{"event":"a","data":"{}"}} "#, "\\".repeat(BODY_BYTES_MAX - 24));
    assert_eq!(largest.len(), BODY_BYTES_MAX);
    for body in [nested(32), largest, "\u{feff}{\"message\":\r\n\"a\",\"level\":null}\r\n".into()] {
        assert_eq!(office.send(EVENTS, &[], body).await.status, 202);
    }
    let longest = "k".repeat(255);
    assert_eq!(office.send(EVENTS, &[("Idempotency-Key", &longest)], nested(2)).await.status, 202);
}

#[tokio::test]
async fn a_page_of_large_items_is_shortened_to_fit_lambda() {
    let office = Office::open("").await;
    for number in 0..40 {
        let message = format!("{number} {}", "💶".repeat(15_000));
        office.post("/v1/events", json!({"message": message})).await;
    }
    let notifications = office.intake.notifications();
    let all = Paging::gather(100, async |paging| notifications.list(false, &paging).await).await;
    assert_eq!(office.items("/v1/notifications?limit=100").await.len(), 34, "2 MB of 60 KB each");
    assert_eq!(all.unwrap().len(), 40);
}

#[tokio::test]
async fn wrong_addresses_and_queries_are_problems_too() {
    let office = Office::open("").await;
    for (route, status, field) in [
        ("GET /v1/notifications/ntf_0", 404, "id"),
        ("POST /v1/notifications/ntf_0/read", 404, "id"),
        ("GET /v1/runs/%ff", 404, "id"),
        ("GET /v1/documents/doc_0", 404, "id"),
        ("GET /v1/notifications?limit=0", 422, "limit"),
        ("GET /v1/notifications?limit=ten", 422, "limit"),
        ("GET /v1/notifications?cursor=YWJj", 422, "cursor"),
        ("GET /v1/runs?status=lost", 422, "status"),
    ] {
        office.send(route, &[], ()).await.assert_problem(status, field);
    }
    assert_eq!(office.send("GET /v1/nothing", &[], ()).await.json()["status"], 404);
    let wrong_method = office.send("GET /v1/events", &[], ()).await;
    assert_eq!(wrong_method.json()["status"], 405);
    assert_eq!(wrong_method.headers["allow"], "POST");
    assert_eq!(office.backend.journal.heads().len(), 1, "only the key");
}
