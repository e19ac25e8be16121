use std::sync::Arc;

use docket_core::ports::Store;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::documents::outcome;
use super::fakes::{Bucket, GAS_BILL, bill_with};
use super::office::Office;

/// Bills 1 to `count` arrive in order. Every third is doubted, and the even ones are February's.
async fn books_of(count: u32) -> Office {
    let mut office = Office::open("").await;
    office.become_a_reviewer().await;
    for n in 1..=count {
        office.clock.advance(SignedDuration::from_secs(1));
        let bill = json!({
            "number": format!("N{n}"),
            "total": format!("{n}00.00"),
            "date": format!("2026-0{}-{n:02}", 2 + n % 2),
            "doubted": (n % 3 == 0).then_some("total"),
            "category": (n == 5).then_some("Travel"),
        });
        office.submit(bill_with(bill)).await;
    }
    office
}

/// The numbers on each page.
async fn pages(office: &Office, query: &str) -> Vec<String> {
    let (mut pages, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = office.get(&format!("/v1/records?{query}&cursor={cursor}")).await;
        let numbers = page["items"].as_array().unwrap().iter().map(|it| it["number"].as_str());
        pages.push(Vec::from_iter(numbers.flatten()).join(" "));
        let Value::String(next) = &page["next_cursor"] else { return pages };
        cursor.clone_from(next);
    }
}

#[tokio::test]
async fn records_come_newest_first_in_full_pages_and_can_be_filtered() {
    let office = books_of(7).await;
    for (query, expected) in [
        ("", &["N7 N6 N5 N4 N3 N2 N1"][..]),
        ("limit=3", &["N7 N6 N5", "N4 N3 N2", "N1"]),
        ("limit=2&status=filed", &["N7 N5", "N4 N2", "N1"]),
        ("limit=1&status=review", &["N6", "N3"]),
        ("month=2026-02", &["N6 N4 N2"]),
        ("month=2026-03&status=open", &["N3"]),
        ("amount=200..400&currency=eur", &["N4 N3 N2"]),
        ("vendor=acme&number=N2", &["N2"]),
        // Later bills take their supplier's category.
        ("category=travel", &["N7 N6 N5"]),
        ("q=acme+february+%3E300", &["N6 N4"]),
        ("vendor=nobody", &[""]),
    ] {
        assert_eq!(pages(&office, query).await, expected, "{query}");
    }
}

#[tokio::test]
async fn a_rare_match_is_found_in_a_few_reads() {
    let office = books_of(20).await;
    office.backend.journal.take_calls();
    assert_eq!(office.items("/v1/records?limit=1&amount=100").await[0]["number"], "N1");
    assert!(office.backend.journal.take_calls() <= 10);
}

#[tokio::test]
async fn a_bad_filter_is_refused_by_name() {
    let office = books_of(1).await;
    let long = format!("q={}", "x".repeat(501));
    for query in [
        "status=paid",
        "month=2026-13",
        "amount=lots",
        "currency=doubloons",
        "limit=0",
        "limit=many",
        "cursor=bm9uc2Vuc2U",
        "period=soon",
        "payment=maybe",
        &long,
    ] {
        let answer = office.send(&format!("GET /v1/records?{query}"), &[], ()).await;
        answer.assert_problem(422, query.split_once('=').unwrap().0);
    }
}

#[tokio::test]
async fn a_record_is_its_list_item_and_offers_only_what_the_key_may_do() {
    let office = books_of(3).await;
    let item = office.items("/v1/records?status=review").await.remove(0);
    let path = format!("/v1/records/{}", item["record"].as_str().unwrap());
    assert_eq!(office.get(&path).await, item);
    assert_eq!(
        json!([item["revision"], item["doubted"], item["actions"], item["submitted_by"]]),
        json!([0, ["total"], ["approve", "correct", "reject", "split", "join"], "clerk"])
    );
    let reader = office.bearer_with("reader", &[docket_api::Scope::Books]).await;
    let read = office.send(&format!("GET {path}"), &[("Authorization", &reader)], ()).await;
    assert_eq!(read.json()["actions"], json!([]));
    for unknown in ["r0000000000000000", "r0000000000000000/file", "%00"] {
        office.send(&format!("GET /v1/records/{unknown}"), &[], ()).await.assert_problem(404, "id");
    }
}

#[tokio::test]
async fn a_file_comes_back_as_it_was_sent_and_never_damaged() {
    let office = books_of(0).await;
    let route = format!("GET {}/file", office.submit(GAS_BILL).await);
    let file = office.send(&route, &[], ()).await;
    assert!(file.body == GAS_BILL && file.headers["content-type"] == "application/pdf");
    assert!(file.headers["content-disposition"].to_str().unwrap().starts_with("attachment;"));

    let original = office.store.list("originals/").await.unwrap().remove(0);
    office.store.put(&original, "%PDF-1.7 damaged".into());
    assert_eq!(office.send(&route, &[], ()).await.status, 503);
    assert!(office.send("POST /v1/documents", &[], GAS_BILL).await.is_replay());
    assert_eq!(office.send(&route, &[], ()).await.body, GAS_BILL, "sending it again mends it");
}

#[tokio::test]
async fn behind_lambda_a_large_file_is_fetched_from_the_bucket() {
    let mut office = Office::with_upload_urls("", Some(Arc::new(Bucket))).await;
    office.become_a_reviewer().await;
    let ticket = office.post("/v1/uploads", json!({})).await;
    let large = format!("{GAS_BILL}{}", " ".repeat(4 << 20));
    office.store.put(&ticket.text("url").replace("https://bucket.test/", ""), large.into());
    let take_in = format!("POST /v1/documents?upload_id={}", ticket.text("upload_id"));
    let filed = outcome(&office, &office.send(&take_in, &[], ()).await).await;

    let route = format!("GET /v1/records/{}/file", filed["record"].as_str().unwrap());
    let answer = office.send(&route, &[], ()).await;
    let location = answer.headers["location"].to_str().unwrap();
    assert!(answer.status == 307 && location.starts_with("https://bucket.test/originals/"));
}
