//! The embedded adapters on a real folder. Each `Folder` stands for one process.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod ledger;
mod queue;

use std::sync::Arc;

use docket_core::ports::{Presence, Store};
use docket_embedded::{DATABASE_NAME, Folder};
use docket_testkit::ManualClock;
use docket_testkit::contract::{journal_contract, store_contract};
use tempfile::TempDir;

struct Shared {
    root: TempDir,
    clock: Arc<ManualClock>,
}

impl Shared {
    fn new() -> Self {
        Self { root: TempDir::new().unwrap(), clock: Arc::default() }
    }

    fn process(&self) -> Folder {
        Folder::open(self.root.path(), self.clock.clone()).unwrap()
    }
}

#[tokio::test]
async fn the_sqlite_journal_keeps_the_contract() {
    let books = Shared::new();
    journal_contract(books.process().journal).await;
}

#[tokio::test]
async fn the_folder_store_keeps_the_contract() {
    let books = Shared::new();
    store_contract(books.process().store.as_ref()).await;
}

#[tokio::test]
async fn no_key_leads_out_of_the_folder() {
    let books = Shared::new();
    let store = books.process().store;
    let inside = books.root.path().join("absolute.pdf");
    for key in ["filed/../a.pdf", inside.to_str().unwrap(), "filed//a.pdf", "filed\\a.pdf"] {
        assert!(store.create(key, "x".into(), "").await.is_err(), "{key}");
    }
}

#[test]
fn a_process_is_alive_until_it_lets_go() {
    let books = Shared::new();
    let (first, second) = (books.process(), books.process());
    let id = first.presence.this_process();
    assert!(second.presence.is_alive(&id));
    drop(first);
    assert!(!second.presence.is_alive(&id));
}

#[test]
fn many_processes_can_make_the_books_at_once() {
    let books = Shared::new();
    let folders: Vec<_> = std::thread::scope(|scope| {
        let opening: Vec<_> = (0..8).map(|_| scope.spawn(|| books.process())).collect();
        opening.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(folders.iter().all(|it| folders[0].presence.is_alive(&it.presence.this_process())));
}

#[test]
fn books_from_a_newer_docket_are_left_alone() {
    let books = Shared::new();
    let database = rusqlite::Connection::open(books.root.path().join(DATABASE_NAME)).unwrap();
    database.pragma_update(None, "user_version", 2).unwrap();
    let fault = Folder::open(books.root.path(), books.clock.clone()).err().unwrap();
    assert!(fault.message.contains("Upgrade Docket"), "{fault}");
}
