//! Who may do what. The table under test is the one in `docs/api.md`.

use std::collections::BTreeSet;

use docket_api::Scope;
use serde_json::{Value, json};

use super::books::{ANSWERS, STATEMENT};
use super::documents::outcome;
use super::fakes::{GAS_BILL, bill_with};
use super::keys::operations;
use super::office::{Answer, Office};

const CONFIG: &str = r#"[[workflows]]
    name = "script"
    on = ["order.paid", "document.filed"]
    steps = [{ name = "tell", notify.message = "Heard of {{ event }}." }]"#;

/// Each row's routes, and its cells.
fn table() -> Vec<(Vec<&'static str>, Vec<&'static str>)> {
    let manual = include_str!("../../../../../docs/api.md");
    let section = manual.split("\n## ").find(|it| it.starts_with("Who may do what")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    let row = |line: &'static str| {
        let mut cells = line.trim_matches('|').split('|').map(str::trim);
        (cells.next().unwrap().split('`').skip(1).step_by(2).collect(), cells.skip(1).collect())
    };
    rows.map(row).collect()
}

/// What the office's key has made, one of each kind.
struct Belongings {
    event: Value,
    document: Value,
    claim: Value,
    filed: Value,
    supplier: Value,
    import: Value,
    transaction: Value,
}

impl Belongings {
    async fn of(office: &Office) -> Self {
        let event =
            office.post("/v1/events", json!({"message": "Hi", "event": "order.paid"})).await;
        let claim = office.post("/v1/claims", json!({"id": "first", "ttl_seconds": 9000})).await;
        let sent = office.send("POST /v1/documents", &[], bill_with(json!({"doubted": "total"})));
        let document = outcome(office, &sent.await).await;
        let unpaid = bill_with(json!({"vendor": "Bolt Tools", "number": "7", "total": "8.00"}));
        let filed = outcome(office, &office.send("POST /v1/documents", &[], unpaid).await).await;
        let clerk = office.bearer_with("clerk", &[Scope::Books, Scope::Decide]).await;
        let clerk = [("Authorization", clerk.as_str())];
        let import = office
            .send(&format!("POST /v1/bank/imports?{ANSWERS}"), &clerk, STATEMENT)
            .await
            .json();
        office.drain().await;
        let first = async |route| office.send(route, &clerk, ()).await.json()["items"][0].clone();
        let (supplier, transaction) =
            (first("GET /v1/suppliers").await, first("GET /v1/bank/transactions").await);
        Self {
            event: event.json(),
            document,
            claim: claim.json(),
            filed,
            supplier,
            import,
            transaction,
        }
    }

    /// The id of the one that this route is about.
    fn id_for(&self, route: &str) -> &str {
        let id = match route.split('/').nth(2).unwrap() {
            "notifications" => &self.event["notification_id"],
            "runs" => &self.event["runs"][0],
            "documents" => &self.document["document_id"],
            "claims" => &self.claim["claim_id"],
            "suppliers" => &self.supplier["supplier"],
            "bank" if route.contains("imports") => &self.import["import"],
            "bank" => &self.transaction["transaction"],
            _ if route.ends_with("payments") => &self.filed["record"],
            _ => &self.document["record"],
        };
        id.as_str().expect(route)
    }

    fn body_for(&self, route: &str) -> String {
        match route.rsplit('/').next().unwrap() {
            _ if route.starts_with("GET") => return String::new(),
            "documents" => return GAS_BILL.to_owned(),
            "events" => json!({"message": "Again"}),
            "imports" => return STATEMENT.to_owned(),
            "payments" => json!({}),
            "decisions" if route.contains("bank") => json!({"action": "dismiss", "reason": "Fee"}),
            "decisions" => json!({"action": "approve", "revision": 0}),
            "claims" => json!({"id": "second"}),
            _ => json!({"token": self.claim["token"]}),
        }
        .to_string()
    }

    /// In the table's words.
    fn verdict(&self, route: &str, answer: &Answer) -> String {
        let is_list = route.starts_with("GET") && !route.contains("{id}");
        match answer.status {
            200 if is_list && !answer.json().to_string().contains(self.id_for(route)) => {
                "left out".to_owned()
            }
            200..300 => "yes".to_owned(),
            status => status.to_string(),
        }
    }
}

/// The header of the caller in one of the table's columns.
async fn caller(office: &Office, column: usize) -> String {
    let usual_and = |scope| [&Scope::USUAL[..], &[scope]].concat();
    match column {
        0 => String::new(),
        1 => {
            office.keys.revoke("script").await.unwrap();
            format!("Bearer {}", office.key)
        }
        2 => format!("Bearer {}", office.key),
        3 => office.bearer("other", false).await,
        4 => office.bearer_with("other", &usual_and(Scope::Books)).await,
        _ => office.bearer_with("other", &usual_and(Scope::Decide)).await,
    }
}

#[tokio::test]
async fn each_cell_of_the_table_holds_and_a_refusal_writes_nothing() {
    for (routes, cells) in table() {
        assert_eq!(cells.len(), 6, "{routes:?}");
        for route in routes {
            for (column, expected) in cells.iter().enumerate() {
                let office = Office::open(CONFIG).await;
                let made = Belongings::of(&office).await;
                let header = [("Authorization", &*caller(&office, column).await)];
                let before = office.backend.journal.heads();
                let request = route.replace("{id}", made.id_for(route));
                let query = if route.ends_with("imports") { ANSWERS } else { "" };
                let request = format!("{request}?{query}");
                let answer = office.send(&request, &header, made.body_for(route)).await;
                assert_eq!(made.verdict(route, &answer), *expected, "{route}, column {column}");
                assert!(answer.status < 400 || office.backend.journal.heads() == before, "{route}");
            }
        }
    }
}

#[test]
fn the_table_has_every_route() {
    let listed = table().into_iter().flat_map(|(routes, _)| routes);
    assert_eq!(
        BTreeSet::from_iter(listed.map(|route| route.replace("{id}", "x"))),
        BTreeSet::from_iter(operations().into_iter().map(|(route, _)| route))
    );
}

async fn listed(office: &Office, path: &str, bearer: &str, field: &str) -> Vec<Value> {
    let page = office.send(&format!("GET {path}"), &[("Authorization", bearer)], ()).await.json();
    page["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[tokio::test]
async fn what_a_workflow_makes_of_the_books_is_no_keys_own_whatever_its_name() {
    let office = Office::open(CONFIG).await;
    office.post("/v1/events", json!({"event": "order.paid"})).await;
    office.drain().await;
    office.clock.advance(jiff::SignedDuration::from_secs(1));
    office.submit(GAS_BILL).await;

    // The workflow has this key's name, and Docket's own events come from `docket`.
    let own = format!("Bearer {}", office.key);
    assert_eq!(listed(&office, "/v1/runs?limit=1", &own, "event").await, ["order.paid"]);
    let heard = listed(&office, "/v1/notifications?limit=1", &own, "message").await;
    assert_eq!(heard, ["Heard of order.paid."]);
    let namesake = office.bearer("docket", false).await;
    let scopes = [Scope::Notifications, Scope::Runs, Scope::Books];
    let reader = office.bearer_with("reader", &scopes).await;
    for path in ["/v1/runs", "/v1/notifications"] {
        assert_eq!(listed(&office, path, &namesake, "id").await.len(), 0);
        assert_eq!(listed(&office, path, &reader, "id").await.len(), 2);
    }
}

#[tokio::test]
async fn a_new_key_under_an_old_name_owns_what_the_old_one_sent() {
    let office = Office::open(CONFIG).await;
    let made = Belongings::of(&office).await;
    office.keys.revoke("script").await.unwrap();
    let successor = office.bearer("script", false).await;
    for list in ["GET /v1/notifications/", "GET /v1/runs/", "GET /v1/documents/"] {
        let route = format!("{list}{}", made.id_for(list));
        assert_eq!(office.send(&route, &[("Authorization", &successor)], ()).await.status, 200);
    }
}

#[tokio::test]
async fn a_key_learns_nothing_of_the_record_that_its_own_matched() {
    let office = Office::open("").await;
    let first = office.submit(GAS_BILL).await;
    let other = [("Authorization", &*office.bearer("other", false).await)];
    let sent = office.send("POST /v1/documents", &other, bill_with(json!({}))).await;
    office.drain().await;
    let seen = office.send(&format!("GET {}", sent.text("status_path")), &other, ()).await.json();
    assert_eq!(seen["outcome"], "review");
    assert!(!seen.to_string().contains(first.rsplit('/').next().unwrap()), "{seen}");
}
