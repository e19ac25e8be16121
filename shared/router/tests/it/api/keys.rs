use docket_api::Scope;

use super::office::Office;

/// Every documented operation, with its scope.
fn operations() -> Vec<(String, Scope)> {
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
