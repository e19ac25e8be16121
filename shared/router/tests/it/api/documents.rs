use docket_api::Scope;
use docket_core::ids::RecordId;
use serde_json::{Value, json};

use super::fakes::{EMAIL, FATAL_BILL, GAS_BILL, SMUDGED_BILL};
use super::office::{Answer, Office};

pub const DOCUMENTS: &str = "POST /v1/documents?name=gas.pdf";

pub async fn outcome(office: &Office, answer: &Answer) -> Value {
    assert_eq!(answer.status, 202, "{answer:?}");
    office.drain().await;
    office.get(&answer.text("status_path")).await
}

pub fn stored(office: &Office, prefix: &str) -> usize {
    office.store.files().keys().filter(|key| key.starts_with(prefix)).count()
}

#[tokio::test]
async fn a_posted_file_is_filed_once_and_its_outcome_can_be_read() {
    let office = Office::open("").await;
    let first = office.send(DOCUMENTS, &[], GAS_BILL).await;
    let waiting = office.get(&first.text("status_path")).await;
    assert_eq!((&waiting["finished"], &waiting["outcome"]), (&json!(false), &json!(null)));
    let filed = outcome(&office, &first).await;
    assert_eq!(
        [&filed["outcome"], &filed["total"], &filed["file"]],
        ["filed", "119.00", "gas.pdf"]
    );

    let repeat = office.send(DOCUMENTS, &[], GAS_BILL).await;
    assert!(repeat.is_replay() && repeat.body == first.body);
    let resent = office.send(DOCUMENTS, &[("Idempotency-Key", "again")], GAS_BILL).await;
    let duplicate = outcome(&office, &resent).await;
    assert_eq!(
        (&duplicate["outcome"], &duplicate["record"]),
        (&json!("duplicate"), &filed["record"])
    );
    assert_eq!(stored(&office, "filed/"), 1);
}

#[tokio::test]
async fn another_file_under_the_same_reference_is_flagged_and_not_stored() {
    let office = Office::open("").await;
    let strict = office.bearer("strict", true).await;
    let headers = [("Idempotency-Key", "scan-1"), ("Authorization", &strict)];
    let first = office.send(DOCUMENTS, &headers[..1], GAS_BILL).await;
    let other = office.send(DOCUMENTS, &headers[..1], SMUDGED_BILL).await;
    assert!(other.flag("Idempotent-Body-Mismatch") && other.body == first.body);

    office.send(DOCUMENTS, &headers, GAS_BILL).await;
    office.send(DOCUMENTS, &headers, SMUDGED_BILL).await.assert_problem(422, "Idempotency-Key");
    assert_eq!(stored(&office, "originals/"), 1);
}

#[tokio::test]
async fn a_form_names_the_same_request_as_the_bare_file() {
    let office = Office::open("").await;
    let part = |name: &str| {
        format!(
            "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"{name}\"\r\n\r\n{GAS_BILL}\r\n"
        )
    };
    let post = async |form: String| {
        let as_form = [("Content-Type", "multipart/form-data; boundary=b")];
        office.send("POST /v1/documents", &as_form, form).await
    };
    let answer = post(part("März.pdf") + "--b--\r\n").await;
    assert_eq!(outcome(&office, &answer).await["file"], "März.pdf");
    assert!(office.send(DOCUMENTS, &[], GAS_BILL).await.is_replay());

    post(part("a.pdf") + &part("b.pdf") + "--b--\r\n").await.assert_problem(422, "file");
    post("--b--\r\n".into()).await.assert_problem(422, "file");
    post(part("cut.pdf")).await.assert_problem(400, "body");
}

#[tokio::test]
async fn what_is_no_document_is_refused() {
    let office = Office::open("").await;
    office.send(DOCUMENTS, &[], ()).await.assert_problem(422, "body");
    let refused = outcome(&office, &office.send(DOCUMENTS, &[], "hello").await).await;
    assert!(refused["outcome"] == "refused" && refused["reason"].to_string().contains("PDF"));
}

#[tokio::test]
async fn an_email_finishes_and_lists_its_files_at_any_depth() {
    for depth in 1..=3 {
        let office = Office::open("").await;
        let answer = office.send(DOCUMENTS, &[], EMAIL.repeat(depth) + GAS_BILL).await;
        assert_eq!(office.get(&answer.text("status_path")).await["finished"], false);
        let email = outcome(&office, &answer).await;
        let [part] = email["parts"].as_array().unwrap().as_slice() else { panic!("{email}") };
        assert!(email["finished"] == true && part["outcome"] == "filed", "{email}");
    }
}

#[tokio::test]
async fn a_crash_after_arrival_is_finished_by_the_sweep() {
    for point in 1..8 {
        let office = Office::open("").await;
        office.backend.crash_at(point);
        assert_eq!(office.send(DOCUMENTS, &[], GAS_BILL).await.status, 503);
        office.backend.restart();
        office.sweep().await;
        assert_eq!(stored(&office, "filed/"), 1, "at {point}");
    }
}

#[tokio::test]
async fn the_pipeline_tells_workflows_of_each_change_once() {
    let office = Office::open(
        r#"[[workflows]]
           name = "accounting"
           on = "document.*"
           steps = [{ name = "send", call.url = "https://books.test/hooks/books" }]"#,
    )
    .await;
    let filed = outcome(&office, &office.send(DOCUMENTS, &[], GAS_BILL).await).await;
    for bill in [GAS_BILL, SMUDGED_BILL, FATAL_BILL] {
        outcome(&office, &office.send(DOCUMENTS, &[("Idempotency-Key", bill)], bill).await).await;
    }
    let record = RecordId::new(filed["record"].as_str().unwrap());
    let decider = office.bearer_with("clerk", &[Scope::Decide]).await;
    for decision in [
        json!({"action": "correct", "revision": 0, "fields": {"total": "191.00"}}),
        json!({"action": "void", "revision": 1}),
    ] {
        let route = format!("POST /v1/records/{record}/decisions");
        let answer =
            office.send(&route, &[("Authorization", &decider)], decision.to_string()).await;
        assert_eq!(answer.status, 200, "{answer:?}");
        office.drain().await;
    }
    office.ports.books().await.unwrap().rebuild(&record).await.unwrap();
    office.sweep().await;

    let calls = office.receiver.calls("").into_iter().map(|call| call.json());
    let heard: Value = calls.map(|call| json!([call["type"], call["data"]["total"]])).collect();
    let expected = json!([
        ["document.filed", "119.00"],
        ["document.needs_review", null],
        ["document.failed", null],
        ["document.corrected", "191.00"],
        ["document.voided", "191.00"],
    ]);
    assert_eq!(heard, expected);
}
