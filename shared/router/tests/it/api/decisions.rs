use docket_api::Scope;
use docket_core::decision::Subject;
use docket_core::ids::RecordId;
use futures::future::join_all;
use serde_json::{Value, json};

use super::documents::{outcome, stored};
use super::fakes::{FATAL_BILL, GAS_BILL, bill_with};
use super::office::{Answer, Office};

/// An office with one record, which its key sent and may decide about.
struct Case {
    office: Office,
    path: String,
}

impl Case {
    async fn of(bill: Value) -> Self {
        let mut office = Office::open("").await;
        office.become_a_reviewer().await;
        Self { path: office.submit(bill_with(bill)).await, office }
    }

    async fn send(&self, headers: &[(&str, &str)], decision: &Value) -> Answer {
        let route = format!("POST {}/decisions", self.path);
        self.office.send(&route, headers, decision.to_string()).await
    }

    /// Returns the record as it then stands.
    async fn decide(&self, decision: Value) -> Value {
        let answer = self.send(&[], &decision).await;
        assert_eq!(answer.status, 200, "{answer:?}");
        answer.json()
    }

    async fn trail(&self) -> String {
        let books = self.office.ports.books().await.unwrap();
        let record = Subject::Record(RecordId::new(self.path.rsplit('/').next().unwrap()));
        let lines = books.trail(&books.docket_itself(), &record).await.unwrap();
        Vec::from_iter(lines.into_iter().map(|line| line.text)).join("\n")
    }
}

fn correct(revision: u32, fields: Value) -> Value {
    json!({"action": "correct", "revision": revision, "fields": fields})
}

fn state(record: &Value) -> String {
    format!("{} at {}", record["status"].as_str().unwrap(), record["revision"])
}

#[tokio::test]
async fn a_bill_is_approved_voided_reopened_and_rejected_with_its_reasons_in_the_trail() {
    let case = Case::of(json!({"doubted": "total"})).await;
    for (revision, (action, expected, copies)) in [
        ("approve", "filed at 1", 1),
        ("void", "voided at 2", 0),
        ("reopen", "review at 3", 0),
        ("reject", "rejected at 4", 0),
    ]
    .into_iter()
    .enumerate()
    {
        let reason = format!("Asked to {action}.");
        let decision = json!({"action": action, "revision": revision, "reason": reason});
        assert_eq!(state(&case.decide(decision).await), expected);
        case.office.drain().await;
        assert_eq!(stored(&case.office, "filed/"), copies);
        let trail = case.trail().await;
        assert!(trail.lines().any(|it| it.contains(&reason) && it.contains("clerk")), "{trail}");
    }
    case.office.verify().await;
}

#[tokio::test]
async fn a_correction_clears_only_the_doubt_that_it_answers() {
    let case = Case::of(json!({"doubted": "total"})).await;
    let record = case.decide(correct(0, json!({"category": "Fuel", "number": null}))).await;
    assert_eq!(state(&record), "review at 1");
    assert_eq!(json!([record["category"], record["number"]]), json!(["Fuel", null]));
    let confirmed = json!({"action": "correct", "revision": 1, "confirm": ["total"]});
    assert_eq!(state(&case.decide(confirmed).await), "filed at 2");
    assert_eq!(case.decide(correct(2, json!({"total": 191.1}))).await["total"], "191.10");
    let trail = case.trail().await;
    assert!(trail.lines().any(|it| it.contains("119.00") && it.contains("191.10")), "{trail}");
}

#[tokio::test]
async fn a_stale_revision_gets_409_and_a_repeat_the_first_answer() {
    let case = Case::of(json!({"doubted": "total"})).await;
    let approve = json!({"action": "approve", "revision": 0});
    let answers = join_all((0..4).map(|_| case.send(&[], &approve))).await;
    assert!(answers.iter().all(|answer| answer.status == 200), "{answers:?}");
    assert_eq!(state(&case.decide(approve.clone()).await), "filed at 1");

    for revision in [0, 2] {
        for stale in [
            json!({"action": "void", "revision": revision}),
            correct(revision, json!({"total": "1.00"})),
        ] {
            case.send(&[], &stale).await.assert_problem(409, "revision");
        }
    }
    let other = case.office.bearer_with("other", &[Scope::Decide]).await;
    let late = case.send(&[("Authorization", &other)], &approve).await;
    assert!(late.status == 409 && late.text("detail").contains("clerk approved it"), "{late:?}");

    case.decide(json!({"action": "void", "revision": 1})).await;
    assert_eq!(state(&case.decide(approve).await), "voided at 2");
}

#[tokio::test]
async fn a_reference_used_again_never_passes_another_decision_off_as_done() {
    let case = Case::of(json!({"doubted": "total"})).await;
    let send = async |decision| case.send(&[("Idempotency-Key", "k")], &decision).await;
    assert_eq!(send(json!({"action": "approve", "revision": 0})).await.status, 200);
    send(json!({"action": "reject", "revision": 0})).await.assert_problem(409, "revision");
    assert_eq!(state(&send(json!({"action": "void", "revision": 1})).await.json()), "voided at 2");
}

#[tokio::test]
async fn a_decision_that_is_cut_off_anywhere_and_sent_again_is_made_once() {
    for point in 0.. {
        let case = Case::of(json!({"doubted": "total"})).await;
        let decision = correct(0, json!({"total": "191.00"}));
        case.office.backend.crash_at(point);
        case.send(&[], &decision).await;
        if !case.office.backend.restart() {
            return assert!(point > 4);
        }
        case.decide(decision).await;
        case.office.sweep().await;
        assert_eq!(state(&case.office.get(&case.path).await), "filed at 1", "at {point}");
        assert_eq!(stored(&case.office, "filed/"), 1, "at {point}");
    }
}

#[tokio::test]
async fn bad_input_is_refused_under_its_field_and_changes_nothing() {
    let case = Case::of(json!({"tax": "19.00", "doubted": "date"})).await;
    let before = case.office.get(&case.path).await;
    let approve_with = |name: &str, value| json!({"action": "approve", "revision": 0, name: value});
    for (decision, field) in [
        (json!([]), "body"),
        (json!({"action": "approve"}), "body"),
        (json!({"action": "shred", "revision": 0}), "action"),
        (json!({"action": "approve", "revision": -1}), "revision"),
        (approve_with("reson", json!("a slip")), "reson"),
        (approve_with("reason", json!("x".repeat(501))), "body"),
        (approve_with("fields", json!({"total": "1"})), "fields"),
        (approve_with("other", json!("r0000000000000000")), "other"),
        (json!({"action": "correct", "revision": 0, "confirm": ["colour"]}), "confirm"),
        (correct(0, json!({})), "fields"),
        (correct(0, json!({"colour": "red"})), "fields"),
        (correct(0, json!({"total": ["1"]})), "fields"),
        (correct(0, json!({"total": "lots"})), "fields.total"),
        (correct(0, json!({"vendor": null})), "fields.vendor"),
        (correct(0, json!({"vendor": "\u{1b}\0"})), "fields.vendor"),
        (correct(0, json!({"iban": "DE89370400440532013001"})), "fields.iban"),
        (correct(0, json!({"date": "2026-04-03"})), "fields.date"),
        (correct(0, json!({"total": "1190.00"})), "fields.tax"),
    ] {
        case.send(&[], &decision).await.assert_problem(422, field);
    }
    assert_eq!(case.office.get(&case.path).await, before);
}

#[tokio::test]
async fn a_point_in_an_amount_starts_its_decimals_in_every_locale() {
    for locale in ["de-DE", "en-US"] {
        let case = Case::of(json!({})).await;
        case.office.set("locale", locale).await;
        for total in [json!("1.234"), json!(1.234)] {
            let answer = case.send(&[], &correct(0, json!({"total": total}))).await;
            answer.assert_problem(422, "fields.total");
        }
        assert_eq!(case.decide(correct(0, json!({"total": "12.500"}))).await["total"], "12.50");
        let dinars = correct(1, json!({"total": "1.234", "currency": "KWD"}));
        assert_eq!(case.decide(dinars).await["total"], "1.234");
    }
}

#[tokio::test]
async fn a_due_date_in_9999_blocks_no_other_correction() {
    let case = Case::of(json!({"due_date": "9999-12-31"})).await;
    let record = case.decide(correct(0, json!({"total": "120.00", "date": "2026-03-05"}))).await;
    assert_eq!([&record["total"], &record["due_date"]], ["120.00", "9999-12-31"]);
}

#[tokio::test]
async fn control_characters_in_a_name_a_memo_a_correction_or_a_reason_are_removed() {
    let Case { office, .. } = Case::of(json!({"number": "1", "total": "1.00"})).await;
    let route = "POST /v1/documents?name=a%1B%0A.pdf&memo=b%00%09c";
    let filed = outcome(&office, &office.send(route, &[], GAS_BILL).await).await;
    let case = Case { office, path: format!("/v1/records/{}", filed["record"].as_str().unwrap()) };
    let mut decision = correct(0, json!({"vendor": "d\u{9b}\r\ne"}));
    decision["reason"] = json!("f\u{7}\ng");
    let record = case.decide(decision).await;
    assert_eq!([&record["file"], &record["memo"], &record["vendor"]], ["a .pdf", "b c", "d e"]);
    assert!(case.trail().await.contains("f g"));
}

#[tokio::test]
async fn a_near_duplicate_is_kept_as_a_copy_or_replaces_the_earlier_bill() {
    for (action, expected) in
        [("same_bill", ["filed", "same_bill"]), ("replace", ["voided", "filed"])]
    {
        let Case { office, path: earlier } = Case::of(json!({})).await;
        let case = Case { path: office.submit(GAS_BILL).await, office };
        let matched = &case.office.get(&case.path).await["matches"][0];
        assert_eq!(*matched, case.office.get(&earlier).await["record"]);
        let later = case.decide(json!({"action": action, "revision": 0})).await;
        assert_eq!([&case.office.get(&earlier).await["status"], &later["status"]], expected);
    }
}

#[tokio::test]
async fn above_the_approval_limit_another_key_must_approve() {
    let Case { office, .. } = Case::of(json!({"number": "1", "total": "1.00"})).await;
    office.set("approval-limit", "100 EUR").await;
    let case = Case { path: office.submit(GAS_BILL).await, office };
    let approve = json!({"action": "approve", "revision": 0});
    case.send(&[], &approve).await.assert_problem(403, "Authorization");
    let other = case.office.bearer_with("other", &[Scope::Decide]).await;
    assert_eq!(
        state(&case.send(&[("Authorization", &other)], &approve).await.json()),
        "filed at 1"
    );
}

#[tokio::test]
async fn a_failed_record_offers_a_retry_and_takes_it() {
    let Case { office, .. } = Case::of(json!({})).await;
    let case = Case { path: office.submit(FATAL_BILL).await, office };
    assert_eq!(case.office.get(&case.path).await["actions"], json!(["retry"]));
    let retried = case.decide(json!({"action": "retry", "revision": 0})).await;
    assert_eq!(state(&retried), "in_progress at 0");
}
