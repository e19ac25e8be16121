//! Backups, and the ways back to an earlier journal.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use docket_core::filing::Role;
use docket_embedded::{Backup, BackupContents, DATABASE_NAME, Folder, restore};
use tempfile::TempDir;

use crate::ledger::{filing, revised};
use crate::stale::under_a_stale_log;
use crate::{Shared, contents};

struct Saved {
    folder: TempDir,
    path: PathBuf,
    contents: BackupContents,
}

fn back_up(process: &Folder) -> Saved {
    let folder = TempDir::with_prefix("100% sure? ").unwrap();
    let path = folder.path().join("backup.zip");
    let contents = process.back_up(File::create(&path).unwrap(), folder.path()).unwrap();
    Saved { folder, path, contents }
}

fn texts(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[tokio::test]
async fn a_backup_of_running_books_restores_them_elsewhere_with_what_people_changed() {
    let books = Shared::with_bills(&["A", "B"]).await;
    let process = books.process();
    books.book(&process, &filing("C")).await;
    let kept = [filing("A").path(), "ledger (edited 1).csv".into(), ".google.json".into()];
    kept.iter().for_each(|key| fs::write(books.path(key), "a person's").unwrap());
    fs::write(books.path(&filing("B").original.store_key()), "damaged").unwrap();
    let saved = back_up(&process);
    assert_eq!(
        saved.contents,
        BackupContents { records: 3, originals: 3, without_original: vec![] }
    );
    assert_eq!(Backup::check(&saved.path, saved.folder.path()).unwrap().contents, saved.contents);

    let new = Shared::new();
    let restored = restore(new.root.path(), Some(&saved.path), false).unwrap();
    assert_eq!((restored.records, restored.set_aside, restored.to_file), (3, None, vec![]));
    assert_eq!(fs::read(new.ledger()).unwrap(), fs::read(books.ledger()).unwrap());
    assert_eq!(texts(&kept.map(|key| new.path(&key))), ["a person's"; 3]);
    assert_eq!(texts(&[new.path(&filing("B").original.store_key())]), ["%PDF- B"]);
    new.process();
}

#[tokio::test]
async fn a_backup_names_the_records_whose_files_are_gone() {
    let books = Shared::with_bills(&["A", "B"]).await;
    for key in [filing("A").path(), filing("A").original.store_key()] {
        fs::remove_file(books.path(&key)).unwrap();
    }
    assert_eq!(back_up(&books.process()).contents.without_original, [filing("A").record]);
}

#[tokio::test]
async fn a_backup_that_is_cut_short_changed_or_foreign_is_refused_and_replaces_nothing() {
    let books = Shared::with_bills(&["A"]).await;
    let saved = back_up(&books.process());
    let (whole, before) = (fs::read(&saved.path).unwrap(), contents(books.root.path()));
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    let original = whole.windows(7).position(|bytes| bytes == b"%PDF- A").unwrap();
    let with_file = |name: &str| {
        let mut zip = zip::ZipWriter::new_append(std::io::Cursor::new(whole.clone())).unwrap();
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"x").unwrap();
        zip.finish().unwrap().into_inner()
    };
    for unsound in [
        Vec::new(),
        whole[..whole.len() - 30].to_vec(),
        flipped(300),
        flipped(original),
        with_file("filed/../../elsewhere"),
        with_file(&filing("B").original.store_key()),
    ] {
        fs::write(&saved.path, unsound).unwrap();
        let fault = restore(books.root.path(), Some(&saved.path), true).unwrap_err();
        assert!(fault.message.contains("Use another backup"), "{fault}");
        assert!(contents(books.root.path()) == before);
    }
}

fn assert_nothing_was_deleted(before: &Shared, root: &Path) {
    let now: Vec<_> = contents(root).into_values().collect();
    for (key, bytes) in contents(before.root.path()) {
        assert!(key.starts_with(".docket") || now.contains(&bytes), "{key} is gone");
    }
}

#[tokio::test]
async fn a_restore_asks_first_keeps_what_it_replaces_and_offers_what_came_later() {
    let books = Shared::with_bills(&["A", "B"]).await;
    let process = books.process();
    let saved = back_up(&process);
    let void = |vendor| revised(&filing(vendor), |it| it.role = Role::Withdrawn);
    for step in [filing("C"), filing("D"), void("D"), void("A")] {
        books.book(&process, &step).await;
    }
    let attempt = |may_replace| restore(books.root.path(), Some(&saved.path), may_replace);
    assert!(attempt(true).unwrap_err().message.contains("in use"));
    drop(process);
    assert!(attempt(false).unwrap_err().message.contains("--force"));
    fs::write(books.path(&filing("B").original.store_key()), "damaged").unwrap();
    // With the later journal unreadable, only the files show what has changed.
    fs::write(books.path("docket.sqlite"), "damaged").unwrap();
    let before = books.copy();

    let restored = attempt(true).unwrap();

    assert_eq!(books.vendors(), ["A", "B"]);
    assert_eq!(texts(&restored.to_file), ["%PDF- C"]);
    assert_eq!(texts(&restored.was_voided), ["%PDF- D"]);
    assert_eq!(restored.changed, [filing("A").record]);
    assert_eq!(texts(&[books.path(&filing("B").original.store_key())]), ["%PDF- B"]);
    assert_nothing_was_deleted(&before, books.root.path());
    books.copy().in_format_1().process();
    books.add(&["C"]).await;
    assert_eq!(books.vendors(), ["A", "B", "C"]);
}

#[tokio::test]
async fn books_can_carry_on_from_an_older_journal_or_from_none() {
    let books = under_a_stale_log().await;
    let restored = restore(books.root.path(), None, false).unwrap();
    assert_eq!((books.vendors(), restored.to_file.len()), (vec!["A".to_owned()], 21));
    assert!(books.path("before-restore/docket.sqlite-wal").exists());
    books.process();

    fs::remove_file(books.path(DATABASE_NAME)).unwrap();
    let restored = restore(books.root.path(), None, false).unwrap();
    assert_eq!((books.vendors().len(), restored.to_file.len()), (0, 22));
    assert_eq!(restored.set_aside, Some(books.path("before-restore 2")));
    books.process();
}

#[tokio::test]
async fn a_restore_that_is_cut_short_keeps_the_books_shut_until_it_is_run_again() {
    let books = Shared::with_bills(&["A"]).await;
    let saved = back_up(&books.process());
    books.add(&["B"]).await;
    let before = books.copy();
    let obstacle = books.path(".docket/ledger.spare");
    fs::remove_file(&obstacle).ok();
    fs::create_dir(&obstacle).unwrap();
    assert!(restore(books.root.path(), Some(&saved.path), true).is_err());
    assert!(books.refusal().contains("was being restored"));

    fs::remove_dir(obstacle).unwrap();
    let restored = restore(books.root.path(), Some(&saved.path), true).unwrap();
    assert_eq!(books.vendors(), ["A"]);
    assert_eq!(texts(&restored.to_file), ["%PDF- B"]);
    assert_nothing_was_deleted(&before, books.root.path());
}
