//! Payments, the bank, suppliers, and splitting and joining.

use docket_api::Scope;
use serde_json::{Value, json};

use super::fakes::{GAS_BILL, bill_with};
use super::office::Office;

pub const ANSWERS: &str = "account=main&currency=EUR&spending=negative";
pub const STATEMENT: &str = "Date,Description,Amount\n2026-03-20,ACME GAS 0042,-119.00\n\
                         2026-03-21,Corner kiosk,-4.50\n2026-03-22,Refund,2.00\n";

async fn reviewer() -> Office {
    let mut office = Office::open("").await;
    office.become_a_reviewer().await;
    office
}

fn id_in(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn a_payment_counts_once_and_records_are_found_by_it() {
    let office = reviewer().await;
    let path = format!("{}/payments", office.submit(GAS_BILL).await);
    for _ in 0..2 {
        assert_eq!(office.post(&path, json!({"amount": "19.00"})).await.text("owed"), "100.00");
    }
    let count = async |query| office.items(&format!("/v1/records?{query}")).await.len();
    assert_eq!(count("payment=part_paid&period=2026-Q1&sender=clerk").await, 1);
    for query in ["payment=paid", "period=2026-Q2", "sender=ada", "payer=ada", "project=roof"] {
        assert_eq!(count(query).await, 0, "{query}");
    }
    office.post(&path, json!({"amount": "100.01"})).await.assert_problem(422, "body");
    assert_eq!(office.post(&path, json!({})).await.text("payment"), "paid");
}

#[tokio::test]
async fn a_statement_is_imported_listed_and_decided() {
    let office = reviewer().await;
    let record = office.submit(GAS_BILL).await;
    let import = async |query: &str| {
        let answer = office.send(&format!("POST /v1/bank/imports?{query}"), &[], STATEMENT).await;
        office.sweep().await;
        office.get(&format!("/v1/bank/imports/{}", answer.text("import"))).await
    };
    assert_eq!(import("account=main").await["status"], "open");
    let imported = import(ANSWERS).await;
    assert_eq!((&imported["status"], &imported["new"]), (&json!("imported"), &json!(3)));

    let page = office.get("/v1/bank/transactions?limit=2").await;
    let rest = format!("/v1/bank/transactions?cursor={}", page["next_cursor"].as_str().unwrap());
    assert_eq!(office.items(&rest).await.len(), 1);
    assert_eq!(page["items"][0]["bills"][0]["record"], id_in(&record));
    let decide = async |row: usize, body| {
        let id = page["items"][row]["transaction"].as_str().unwrap();
        office.post(&format!("/v1/bank/transactions/{id}/decisions"), body).await
    };
    assert_eq!(decide(0, json!({"action": "unmatch"})).await.text("status"), "missing");
    assert_eq!(office.get(&record).await["payment"], "unpaid");
    decide(0, json!({"action": "match", "records": [id_in(&record)]})).await;
    assert_eq!(office.get(&record).await["payment"], "paid");
    decide(1, json!({"action": "dismiss"})).await.assert_problem(422, "reason");
    decide(1, json!({"action": "dismiss", "reason": "Private"})).await;
    assert!(office.items("/v1/bank/transactions?status=missing,suggested").await.is_empty());
    assert_eq!(decide(1, json!({"action": "restore"})).await.text("status"), "missing");

    let supplier = &office.items("/v1/suppliers").await[0];
    assert_eq!(supplier["name"], "Acme Gas");
    let schemas = &office.get("/v1/openapi.json").await["components"]["schemas"];
    let names =
        |it: &Value| std::collections::BTreeSet::from_iter(it.as_object().unwrap().keys().cloned());
    for (name, given) in
        [("Import", &imported), ("Transaction", &page["items"][0]), ("Supplier", supplier)]
    {
        assert_eq!(names(&schemas[name]["properties"]), names(given), "{name}");
    }
}

#[tokio::test]
async fn reading_needs_one_scope_and_changing_another() {
    let office = Office::open("").await;
    let reader = office.bearer_with("reader", &[Scope::Books]).await;
    for route in ["GET /v1/suppliers", "GET /v1/bank/transactions", "GET /v1/bank/imports/i1"] {
        office.send(route, &[], ()).await.assert_problem(403, "Authorization");
        assert_ne!(office.send(route, &[("Authorization", &reader)], ()).await.status, 403);
    }
    for path in ["bank/imports?account=a", "bank/transactions/t1/decisions", "records/r1/payments"]
    {
        let answer =
            office.send(&format!("POST /v1/{path}"), &[("Authorization", &reader)], "{}").await;
        answer.assert_problem(403, "Authorization");
    }
}

#[tokio::test]
async fn a_record_is_split_and_its_pieces_are_joined() {
    let office = reviewer().await;
    let stack =
        format!("{}/decisions", office.submit(bill_with(json!({"doubted": "total"}))).await);
    let filed = async || {
        office.drain().await;
        office.items("/v1/records?status=filed").await
    };
    office.post(&stack, json!({"action": "join", "revision": 0})).await.assert_problem(422, "with");
    let split =
        office.post(&stack, json!({"action": "split", "revision": 0, "pages": "1,2-3"})).await;
    assert_eq!(split.status, 200, "{split:?}");
    let [first, second] = <[Value; 2]>::try_from(filed().await).unwrap();

    let path = format!("/v1/records/{}/decisions", first["record"].as_str().unwrap());
    let join = |revision| json!({"action": "join", "revision": 0, "with": [{"record": second["record"], "revision": revision}]});
    office.post(&path, join(1)).await.assert_problem(409, "revision");
    assert_eq!(office.post(&path, join(0)).await.status, 200);
    assert_eq!(Vec::from_iter(filed().await.iter().map(|it| it["number"].clone())), ["1-0"]);
}
