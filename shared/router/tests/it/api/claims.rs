use docket_core::Fault;
use docket_core::claims::{self, ClaimKey, Processed};
use futures::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::office::{Answer, Office};

const MINUTE: SignedDuration = SignedDuration::from_secs(60);

async fn claim(office: &Office, holder: &str) -> Answer {
    office.post("/v1/claims", json!({"id": "order-1", "holder": holder, "ttl_seconds": 60})).await
}

async fn act(office: &Office, won: &Answer, verb: &str, mut body: Value) -> Answer {
    body["token"] = won.text("token").into();
    office.post(&format!("/v1/claims/{}/{verb}", won.text("claim_id")), body).await
}

#[tokio::test]
async fn a_claim_is_won_then_held_then_done_for_every_key() {
    let office = Office::open("").await;
    let peer = office.bearer("peer", false).await;
    let headers = [("Authorization", peer.as_str())];
    let as_peer = async || office.send("POST /v1/claims", &headers, r#"{"id": "order-1"}"#).await;
    let won = office.post("/v1/claims", json!({"id": "order-1"})).await;
    assert_eq!((won.status, won.text("expires_at").as_str()), (201, "2026-04-01T09:05:00Z"));

    let held = as_peer().await;
    assert_eq!((held.status, held.text("holder").as_str()), (409, "script"));
    assert_eq!(held.text("expires_at"), won.text("expires_at"));
    assert_eq!(held.headers["retry-after"], "301");

    for invoice in ["INV-1", "INV-2"] {
        let done = act(&office, &won, "complete", json!({"result": {"invoice": invoice}})).await;
        assert_eq!((done.status, &done.json()["result"]["invoice"]), (200, &json!("INV-1")));
    }
    office.clock.advance(SignedDuration::from_hours(366 * 24));
    let done = as_peer().await;
    assert_eq!((done.status, &done.json()["result"]), (200, &json!({"invoice": "INV-1"})));
    act(&office, &won, "release", json!({})).await.assert_problem(409, "token");
    assert!(!format!("{:?}", office.backend.journal.heads()).contains(&won.text("token")));
}

#[tokio::test]
async fn the_id_comes_before_the_correlation_id_and_that_before_the_content() {
    let office = Office::open("").await;
    for (body, status) in [
        (json!({"id": "1", "correlation_id": "2", "content": "private"}), 201),
        (json!({"id": "1"}), 409),
        (json!({"id": "", "correlation_id": "2", "content": "private"}), 201),
        (json!({"correlation_id": "2"}), 409),
        (json!({"content": "private"}), 201),
        (json!({"content": "private"}), 409),
        (json!({"content": {"a": 1, "b": 2}}), 201),
        (json!({"correlation_id": "1"}), 201),
        (json!({"id": "1", "sender": "shop"}), 201),
        (json!({"id": "1", "sender": "shop"}), 409),
    ] {
        assert_eq!(office.post("/v1/claims", body.clone()).await.status, status, "{body}");
    }
    let reordered = office.send("POST /v1/claims", &[], r#"{"content": {"b": 2, "a": 1}}"#).await;
    assert_eq!(reordered.status, 409);
    assert!(!format!("{:?}", office.backend.journal.heads()).contains("private"));
}

#[tokio::test]
async fn a_renewed_claim_is_kept_and_a_token_that_was_taken_over_is_refused() {
    let office = Office::open("").await;
    let first = claim(&office, "one").await;
    assert_eq!(act(&office, &first, "renew", json!({"ttl_seconds": 120.0})).await.status, 200);
    office.clock.advance(MINUTE);
    assert_eq!(claim(&office, "two").await.status, 409);

    office.clock.advance(MINUTE);
    let second = claim(&office, "two").await;
    assert_eq!((second.status, &second.json()["times_taken"]), (201, &json!(2)));
    for verb in ["renew", "complete", "release"] {
        act(&office, &first, verb, json!({})).await.assert_problem(409, "token");
    }
    office.clock.advance(MINUTE);
    assert_eq!(act(&office, &second, "complete", json!({})).await.status, 200, "nobody took over");
}

#[tokio::test]
async fn a_released_claim_is_free_at_once() {
    let office = Office::open("").await;
    let first = claim(&office, "one").await;
    for _ in 0..2 {
        assert_eq!(act(&office, &first, "release", json!({})).await.text("status"), "released");
    }
    act(&office, &first, "complete", json!({})).await.assert_problem(409, "token");
    assert_eq!(claim(&office, "two").await.status, 201);
}

#[tokio::test]
async fn of_thirty_two_racers_one_wins() {
    let office = Office::open("").await;
    let answers = join_all((0..32).map(|_| claim(&office, "racer"))).await;
    let count = |status| answers.iter().filter(|answer| answer.status == status).count();
    assert_eq!((count(201), count(409)), (1, 31));
}

#[tokio::test]
async fn peers_can_list_what_is_taken_and_done() {
    let office = Office::open("").await;
    let done = office.post("/v1/claims", json!({"id": "done", "sender": "shop"})).await;
    act(&office, &done, "complete", json!({"result": 7})).await;
    for body in [json!({"id": "lapsed", "ttl_seconds": 1}), json!({"id": "held", "sender": "shop"})]
    {
        office.clock.advance(MINUTE);
        office.post("/v1/claims", body).await;
    }
    for (query, expected) in [
        ("", &["held", "lapsed", "done"][..]),
        ("status=held", &["held"]),
        ("status=expired", &["lapsed"]),
        ("sender=shop", &["held", "done"]),
        ("sender=shop&status=done", &["done"]),
        ("sender=depot&status=held", &[]),
    ] {
        let claims = office.items(&format!("/v1/claims?{query}")).await;
        assert!(claims.iter().all(|claim| claim.get("token").is_none()));
        assert_eq!(
            Vec::from_iter(claims.iter().map(|it| it["value"].clone())),
            expected,
            "{query}"
        );
    }
    assert_eq!(office.get(&format!("/v1/claims/{}", done.text("claim_id"))).await["result"], 7);
}

#[tokio::test]
async fn a_bad_claim_names_its_field() {
    let office = Office::open("").await;
    for (body, field) in [
        (json!({"sender": "shop"}), "id"),
        (json!({"id": "a".repeat(256)}), "id"),
        (json!({"id": "a", "ttl_seconds": 0}), "ttl_seconds"),
        (json!({"id": "a", "ttl_seconds": -1}), "ttl_seconds"),
    ] {
        office.post("/v1/claims", body).await.assert_problem(422, field);
    }
    let won = claim(&office, "one").await;
    let large = json!({"result": "a".repeat(64 * 1024)});
    act(&office, &won, "complete", large).await.assert_problem(422, "result");
    office.post("/v1/claims/clm_0/release", json!({})).await.assert_problem(422, "token");
    office.post("/v1/claims/clm_0/release", json!({"token": "a"})).await.assert_problem(404, "id");
}

#[tokio::test]
async fn the_core_function_releases_after_failure_and_shares_its_claims_with_the_api() {
    let office = Office::open("").await;
    let key = ClaimKey::id("order-1");
    let process = async |result: Result<u32, Fault>| {
        claims::process(&office.journal, &key, "consumer", MINUTE, async |_| result).await
    };
    assert!(process(Err(Fault::outage("The database is down."))).await.is_err());
    assert_eq!(process(Ok(7)).await, Ok(Processed::Now(7)));
    assert_eq!(process(Ok(8)).await, Ok(Processed::Earlier(7)));
    assert_eq!(claim(&office, "agent").await.json()["result"], 7);
}

#[tokio::test]
async fn work_that_outlasts_its_claim_is_not_reported_as_done() {
    let office = Office::open("").await;
    let key = ClaimKey::id("order-1");
    let slow = claims::process(&office.journal, &key, "consumer", MINUTE, async |_| {
        office.clock.advance(MINUTE);
        claim(&office, "agent").await;
        Ok::<_, Fault>(7)
    });
    assert!(matches!(slow.await, Ok(Processed::Later { holder, .. }) if holder == "agent"));
}
