//! What every [`Store`] must do.

use bytes::Bytes;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::Store;
use futures::future::join_all;

/// The store must be empty.
pub async fn store_contract(store: &dyn Store) {
    let key = "filed/2026/03/2026-03-04 Café & Söhne +50% #1 119.00 EUR.pdf";
    let create = |key, text: String| store.create(key, Bytes::from(text), "application/pdf");
    assert_eq!(store.get(key).await.unwrap(), None);

    let created = join_all((0..8).map(|writer| create(key, format!("writer {writer}")))).await;
    let winners: Vec<_> = (0..8).filter(|writer| *created[*writer].as_ref().unwrap()).collect();
    assert_eq!(winners.len(), 1, "one of several racing creates wins");
    assert_eq!(store.get(key).await.unwrap().unwrap(), format!("writer {}", winners[0]));

    create("filed-elsewhere/a.pdf", "a".into()).await.unwrap();
    create("filed/2025/12/b.pdf", "b".into()).await.unwrap();
    assert_eq!(store.list("filed/").await.unwrap(), ["filed/2025/12/b.pdf", key]);
    assert_eq!(store.list("voided/").await.unwrap(), [""; 0]);

    store.delete(key).await.unwrap();
    store.delete(key).await.unwrap();
    assert_eq!(store.get(key).await.unwrap(), None);
    assert!(create(key, "again".into()).await.unwrap(), "a deleted key can be used again");

    store.replace(key, "mended".into(), "application/pdf").await.unwrap();
    assert_eq!(store.get(key).await.unwrap().unwrap(), "mended");

    create("staged/empty", String::new()).await.unwrap();
    assert_eq!(store.get("staged/empty").await.unwrap().unwrap(), "");
    create("staged/large", "x".repeat(FILE_BYTES_MAX + 100)).await.unwrap();
    assert_eq!(store.get("staged/large").await.unwrap().unwrap().len(), FILE_BYTES_MAX + 1);
}
