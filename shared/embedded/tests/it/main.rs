//! The embedded adapters on a real folder. Each `Folder` stands for one process.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod backup;
mod ledger;
mod opening;
mod queue;
mod search;
mod stale;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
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

    fn path(&self, key: &str) -> PathBuf {
        self.root.path().join(key)
    }

    /// As `cp -r` makes it. While a process runs, that is also what its crash would leave.
    fn copy(&self) -> Self {
        let copy = Self::new();
        for (key, bytes) in contents(self.root.path()) {
            fs::create_dir_all(copy.path(&key).parent().unwrap()).unwrap();
            fs::write(copy.path(&key), bytes).unwrap();
        }
        copy
    }

    /// As the first format had them: with no index of texts, and no mark.
    fn in_format_1(self) -> Self {
        let database = rusqlite::Connection::open(self.path(DATABASE_NAME)).unwrap();
        let undo = "DROP TABLE texts; DROP TABLE trigrams; PRAGMA user_version = 1;";
        database.execute_batch(undo).unwrap();
        fs::remove_file(self.path(".docket/latest-entry")).unwrap();
        self
    }

    fn put_back(&self, older: &Self) {
        fs::copy(older.path(DATABASE_NAME), self.path(DATABASE_NAME)).unwrap();
    }

    /// Why opening the books fails. It must have changed nothing but SQLite's index of its log.
    fn refusal(&self) -> String {
        let look = || {
            let mut files = contents(self.root.path());
            files.remove("docket.sqlite-shm");
            files
        };
        let before = look();
        let fault = Folder::open(self.root.path(), self.clock.clone()).err().expect("it opened");
        assert!(look() == before, "the books changed");
        fault.message
    }
}

fn contents(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(root).into_iter().map(Result::unwrap);
    let key = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().to_owned();
    let files = files.filter(|entry| entry.file_type().is_file());
    files.map(|entry| (key(entry.path()), fs::read(entry.path()).unwrap())).collect()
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
    database.pragma_update(None, "user_version", 3).unwrap();
    let fault = Folder::open(books.root.path(), books.clock.clone()).err().unwrap();
    assert!(fault.message.contains("Upgrade Docket"), "{fault}");
}
