//! Requests as other senders really make them.

use std::io::Write;

use docket_api::request::{KeyedRequest, Plan, Requested};
use docket_api::{IdempotencyKey, RequestKey};
use docket_core::ids::ContentHash;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::fakes::GAS_BILL;
use super::office::Office;

const EVENTS: &str = "POST /v1/events";
const BODY: &str =
    r#"{"message": "hi", "data": {"b": [1.50, "\u00e9"], "a": 123456789012345678901234}}"#;
const REORDERED: &str = r#"{"data":{"a":123456789012345678901234,"b":[1.50,"é"]},"message":"hi"}"#;

#[tokio::test]
async fn a_webhook_id_is_the_reference() {
    let office = Office::open("").await;
    let send =
        async |id, body: &'static str| office.send(EVENTS, &[("webhook-id", id)], body).await;
    let first = send("msg_1", BODY).await;
    assert_eq!(send("msg_1", r#"{"message": "other"}"#).await.body, first.body);
    assert_ne!(send("msg_2", BODY).await.text("event_id"), first.text("event_id"));
}

#[tokio::test]
async fn the_order_of_keys_makes_no_other_request_but_a_last_digit_does() {
    let office = Office::open("").await;
    let strict = office.bearer("strict", true).await;
    let headers = [("Authorization", strict.as_str()), ("Idempotency-Key", "k")];
    for headers in [&headers[..], &[]] {
        let first = office.send(EVENTS, headers, BODY).await;
        let again = office.send(EVENTS, headers, REORDERED).await;
        assert!(again.is_replay() && !again.flag("Idempotent-Body-Mismatch"), "{again:?}");
        assert_eq!(again.body, first.body);
        assert!(!office.send(EVENTS, headers, BODY.replace("1234}", "1235}")).await.is_replay());
    }
}

#[tokio::test]
async fn a_request_stored_under_the_hash_of_its_bytes_still_replays() {
    let office = Office::open("").await;
    let credential = office.keys.authenticate(&office.key).await.unwrap().unwrap();
    for headers in [&[("Idempotency-Key", "k")][..], &[]] {
        let reference =
            headers.first().map(|(_, it)| IdempotencyKey::parse(it.as_bytes()).unwrap());
        let body_hash = ContentHash::of(BODY.as_bytes());
        let key = RequestKey::event(&credential.id, reference.as_ref(), body_hash);
        let ask = Requested::Event(json!({"message": "hi"}));
        let question = KeyedRequest { sender: "script".into(), reference: None, body_hash, ask };
        question.receive(&office.journal, &key, Some(Plan::default()), false).await.unwrap();

        let again = office.send(EVENTS, headers, BODY).await;
        assert_eq!(again.text("event_id"), key.as_str());
        assert!(!again.flag("Idempotent-Body-Mismatch"));
    }
}

#[tokio::test]
async fn half_a_surrogate_pair_is_replaced() {
    let office = Office::open("").await;
    let body = r#"{"message": "\ud83d\ude00 \\ud83d \ude00 cut short \ud83d"}"#;
    let id = office.send(EVENTS, &[], body).await.text("notification_id");
    let stored = office.get(&format!("/v1/notifications/{id}")).await;
    assert_eq!(stored["message"], "😀 \\ud83d \u{fffd} cut short \u{fffd}");
}

#[tokio::test]
async fn a_gzip_body_is_held_to_the_limit_once_unpacked() {
    let office = Office::open("").await;
    let send = async |body| office.send(EVENTS, &[("Content-Encoding", "gzip")], body).await;
    let packed = |text: &str| {
        let mut packer = GzEncoder::new(Vec::new(), Compression::default());
        packer.write_all(text.as_bytes()).unwrap();
        packer.finish().unwrap()
    };
    assert_eq!(send(packed(BODY)).await.status, 202);
    assert!(office.send(EVENTS, &[], BODY).await.is_replay());
    send(packed(&format!("{BODY}{}", " ".repeat(128 * 1024)))).await.assert_problem(413, "body");
    send(packed(BODY)[..30].to_vec()).await.assert_problem(400, "body");
}

#[tokio::test]
async fn a_file_may_be_named_in_the_encoded_form_alone() {
    let office = Office::open("").await;
    let form = format!(
        "--b\r\nContent-Disposition: form-data; name=\"scan\"; filename*=UTF-8''M%C3%BCller+Co.pdf\r\n\r\n{GAS_BILL}\r\n--b--\r\n"
    );
    let headers = [("Content-Type", "multipart/form-data; boundary=b")];
    let answer = office.send("POST /v1/documents", &headers, form).await;
    assert_eq!(super::documents::outcome(&office, &answer).await["file"], "Müller+Co.pdf");
}

#[tokio::test]
async fn an_unknown_query_parameter_is_named() {
    let office = Office::open("").await;
    for route in [
        EVENTS,
        "POST /v1/documents",
        "GET /v1/notifications",
        "GET /v1/runs",
        "GET /v1/claims",
        "POST /v1/claims",
    ] {
        office.send(&format!("{route}?stauts=1"), &[], BODY).await.assert_problem(400, "stauts");
    }
}
