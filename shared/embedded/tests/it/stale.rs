//! A journal that is missing, empty or older than the other files.

use std::fs;

use docket_core::filing::{Filing, Role};
use docket_core::ports::Store;
use docket_embedded::{DATABASE_NAME, Folder};

use crate::Shared;
use crate::ledger::{filing, revised};

fn voided(vendor: &str) -> Filing {
    revised(&filing(vendor), |it| it.role = Role::Withdrawn)
}

fn corrected(vendor: &str) -> Filing {
    revised(&filing(vendor), |it| it.bill.total = "7.00".parse().ok())
}

#[tokio::test]
async fn a_missing_or_empty_journal_stops_everything_whichever_files_remain() {
    let sound = Shared::with_bills(&["A"]).await;
    for remaining in [".docket/latest-entry", "ledger.csv", "originals", "filed"] {
        let books = sound.copy();
        for key in crate::contents(books.root.path()).into_keys() {
            if !key.starts_with(remaining) && !key.ends_with(".lock") {
                fs::remove_file(books.path(&key)).unwrap();
            }
        }
        assert!(!Folder::is_unused(books.root.path()), "{remaining}");
        assert!(books.refusal().contains("is missing"), "{remaining}");
        fs::write(books.path(DATABASE_NAME), "").unwrap();
        fs::write(books.path("docket.sqlite-wal"), "the last commits").unwrap();
        let refusal = books.refusal();
        assert!(refusal.contains("is empty") && refusal.contains("docket restore"), "{refusal}");
    }
    let unused = Shared::with_bills(&[]).await;
    sound.put_back(&unused);
    assert!(sound.refusal().contains("is older"));
}

#[tokio::test]
async fn an_older_journal_is_noticed_in_either_format_whatever_came_after_it() {
    for later in [filing("B"), voided("A"), corrected("A")] {
        for is_format_1 in [false, true] {
            let mut books = Shared::with_bills(&["A", "Z"]).await;
            let mut older = books.copy();
            books.book(&books.process(), &later).await;
            if is_format_1 {
                (books, older) = (books.in_format_1(), older.in_format_1());
            }
            let latest = books.copy();
            books.put_back(&older);
            assert!(books.refusal().contains("is older"), "{later:?}");
            assert!(books.copy().refusal().contains("is older"), "{later:?}");
            books.put_back(&latest);
            books.process();
        }
    }
}

#[tokio::test]
async fn an_older_journal_is_noticed_though_its_mark_was_put_back_with_it() {
    let books = Shared::with_bills(&["A"]).await;
    let older = books.copy();
    books.add(&["B"]).await;
    books.put_back(&older);
    fs::copy(older.path(".docket/latest-entry"), books.path(".docket/latest-entry")).unwrap();
    assert!(books.refusal().contains("is older"));
}

/// Books whose last process crashed, with a journal from long before that process put back.
pub async fn under_a_stale_log() -> Shared {
    let books = Shared::with_bills(&["A"]).await;
    let older = books.copy();
    let vendors = Vec::from_iter((0..20).map(|n| format!("Vendor {n}")));
    books.add(&Vec::from_iter(vendors.iter().map(String::as_str))).await;
    let process = books.process();
    books.book(&process, &filing("Last")).await;
    let crashed = books.copy();
    assert!(crashed.path("docket.sqlite-wal").metadata().unwrap().len() > 0);
    crashed.put_back(&older);
    crashed
}

#[tokio::test]
async fn a_stale_log_is_never_replayed_over_an_older_journal() {
    let books = under_a_stale_log().await;
    assert!(books.refusal().contains("does not go with the docket.sqlite-wal"));
    fs::remove_file(books.path("docket.sqlite-shm")).unwrap();
    assert!(books.refusal().contains("does not go with the docket.sqlite-wal"));
}

#[tokio::test]
async fn a_crash_between_any_two_files_is_no_alarm() {
    let books = Shared::with_bills(&["A", "Z"]).await;
    let process = books.process();
    process.store.create(&filing("B").original.store_key(), "%PDF- B".into(), "").await.unwrap();
    books.copy().process();
    for step in [filing("B"), corrected("A"), voided("Z")] {
        let before = books.copy();
        books.book(&process, &step).await;
        let mark = fs::read(books.path(".docket/latest-entry")).unwrap();
        let torn = [&mark[..40], b"0", &mark[41..]].concat();
        let earlier = |key| (key, fs::read(before.path(key)).unwrap());
        for (key, left) in [
            earlier("ledger.csv"),
            earlier(".docket/latest-entry"),
            (".docket/latest-entry", torn),
            (".docket/latest-entry", Vec::new()),
        ] {
            let crashed = books.copy();
            fs::write(crashed.path(key), left).unwrap();
            crashed.process();
        }
    }
}

#[tokio::test]
async fn what_a_person_does_to_the_ledger_or_the_copies_is_no_alarm() {
    let sound = Shared::with_bills(&["A", "B"]).await;
    let text = fs::read_to_string(sound.ledger()).unwrap();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let stranger = lines[1].replace(filing("A").record.as_str(), filing("C").record.as_str());
    let edits = [
        text.replace(',', ";"),
        text.replace("119.00", "7"),
        [lines[0], lines[2]].concat(),
        format!("{text}{stranger}"),
        String::new(),
    ];
    for edited in edits {
        for books in [sound.copy(), sound.copy().in_format_1()] {
            fs::write(books.ledger(), &edited).unwrap();
            let renamed = books.path(&filing("B").path().replace(" B ", " Bee "));
            fs::rename(books.path(&filing("B").path()), renamed).unwrap();
            fs::write(books.path(&filing("Other books").path()), "%PDF-").unwrap();
            books.process();
            assert_eq!(fs::read_to_string(books.ledger()).unwrap(), edited);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn opening_while_others_file_is_no_alarm() {
    let books = std::sync::Arc::new(Shared::new());
    let file = |first: u32| {
        let books = books.clone();
        tokio::spawn(async move {
            for n in first..first + 10 {
                books.add(&[&format!("Vendor {n}")]).await;
            }
        })
    };
    futures::future::try_join_all([0, 10, 20].map(file)).await.unwrap();
    assert_eq!(books.vendors().len(), 30);
}

#[tokio::test]
async fn sound_books_open_without_a_look_at_their_files() {
    let books = Shared::with_bills(&["A"]).await.copy();
    books.process();
    // A full comparison would stop at these two.
    for key in [filing("B").path(), filing("B").original.store_key()] {
        fs::write(books.path(&key), "%PDF- B").unwrap();
    }
    books.process();
    assert!(books.copy().refusal().contains("is older"));
}
