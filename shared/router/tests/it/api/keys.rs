use docket_api::Scope;
use docket_core::ids::ContentHash;
use docket_core::journal::{Append, JournalStore};
use serde_json::json;

use super::office::Office;

/// Every documented operation, with its scope.
pub fn operations() -> Vec<(String, Scope)> {
    let document = docket_router::api::openapi();
    let mut operations = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap() {
        for (method, operation) in item.as_object().unwrap() {
            let route = format!("{} {}", method.to_uppercase(), path.replace("{id}", "x"));
            operations.push((route, operation["tags"][0].as_str().unwrap().parse().unwrap()));
        }
    }
    assert!(operations.len() > 15);
    operations
}

#[tokio::test]
async fn no_key_or_a_wrong_one_gives_401_everywhere_and_writes_nothing() {
    let office = Office::open("").await;
    let before = office.backend.journal.heads();
    let (prefix, _) = office.key.rsplit_once('_').unwrap();
    let wrong = [format!("Bearer {prefix}_{:032}", 0), format!("Basic {}", office.key)];
    for header in ["", "Bearer", "Bearer nonsense", &wrong[0], &wrong[1]] {
        for (route, _) in operations() {
            let answer =
                office.send(&route, &[("Authorization", header)], r#"{"message":"a"}"#).await;
            answer.assert_problem(401, "Authorization");
            assert_eq!(answer.headers["www-authenticate"], "Bearer");
        }
    }
    assert_eq!(office.backend.journal.heads(), before);
    assert!(office.store.files().is_empty() && office.backend.queue.take().is_empty());
}

#[tokio::test]
async fn a_key_reaches_only_its_scopes() {
    let office = Office::open("").await;
    for scope in Scope::USUAL.into_iter().chain([Scope::Books, Scope::Decide]) {
        let key = office.keys.create(scope.as_str(), &[scope], false).await.unwrap();
        for (route, needed) in operations() {
            let answer =
                office.send(&route, &[("Authorization", &format!("bearer {key}"))], ()).await;
            assert_eq!(answer.status == 403, needed != scope, "{route} with {scope:?}");
        }
    }
    let keys = office.keys.list().await.unwrap();
    assert_eq!(keys.iter().find(|key| key.name == "script").unwrap().scopes, Scope::USUAL.into());
}

#[tokio::test]
async fn only_a_hash_is_stored() {
    let office = Office::open("").await;
    let (_, secret) = office.key.rsplit_once('_').unwrap();
    let head = &office.backend.journal.heads()[0];
    let entries = office.journal.store().entries(&head.key).await.unwrap();
    assert!(!format!("{head:?}{entries:?}").contains(secret));
}

#[tokio::test]
async fn revocation_is_immediate_and_frees_the_name() {
    let office = Office::open("").await;
    assert!(office.keys.create("script", &[], false).await.is_err());
    assert_eq!(office.send("GET /v1/runs", &[], ()).await.status, 200);
    assert!(office.keys.revoke("script").await.unwrap().unwrap().revoked_at.is_some());
    assert_eq!(office.send("GET /v1/runs", &[], ()).await.status, 401);

    let successor = office.bearer("script", false).await;
    assert_eq!(office.keys.revoke(&office.key).await.unwrap(), None, "the old text is not its");
    assert_eq!(office.send("GET /v1/runs", &[], ()).await.status, 401);
    assert_eq!(office.send("GET /v1/runs", &[("Authorization", &successor)], ()).await.status, 200);
    assert_eq!(office.keys.revoke("nobody").await.unwrap(), None);
}

/// Format 1's "every scope" was a list of the five that it had.
#[tokio::test]
async fn a_key_of_format_1_keeps_its_scopes_and_gains_none() {
    let stored = include_str!("../../../../../tests/fixtures/sqlite-format-1/docket.sql");
    let row =
        stored.lines().find(|line| line.starts_with("INSERT INTO heads VALUES('key/")).unwrap();
    let [key, token, state, listings] = Vec::from_iter(row.split('\'').skip(1).step_by(2))[..]
    else {
        panic!("{row}")
    };
    // Only a hash of its text was kept, so it is given another.
    let text = format!("dk_{}_secret", key.strip_prefix("key/").unwrap());
    let mut state: serde_json::Value = state.parse().unwrap();
    state["facts"]["hash"] = json!(ContentHash::of(text.as_bytes()));
    let head = json!({
        "key": key, "version": 1, "format": 1, "token": token, "state": state.to_string(),
        "listings": listings.parse::<serde_json::Value>().unwrap(),
    });
    let office = Office::open("").await;
    let entries = office.journal.store().entries(&office.backend.journal.heads()[0].key).await;
    let (entries, head) = (entries.unwrap(), serde_json::from_value(head).unwrap());
    office
        .backend
        .append(&Append { expected_version: 0, entries, head, search_text: None })
        .await
        .unwrap();

    for (route, needed) in operations() {
        let answer = office.send(&route, &[("Authorization", &format!("Bearer {text}"))], ()).await;
        assert_ne!(answer.status, 401);
        assert_eq!(answer.status == 403, matches!(needed, Scope::Books | Scope::Decide), "{route}");
    }
}
