//! What opening does to books of format 1, and to their permissions.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use docket_core::ports::Store;
use docket_embedded::DATABASE_NAME;
use walkdir::WalkDir;

use crate::ledger::filing;
use crate::{Shared, contents};

fn format_and_heads(path: &Path) -> (u32, u32) {
    let sql = "SELECT user_version, (SELECT count(*) FROM heads) FROM pragma_user_version";
    rusqlite::Connection::open(path).unwrap().query_row(sql, [], |row| row.try_into()).unwrap()
}

#[tokio::test]
async fn format_1_is_copied_aside_once_with_its_log_however_many_open_it() {
    let running = Shared::with_bills(&["A"]).await;
    let process = running.process();
    running.book(&process, &filing("Only in the log")).await;
    let books = running.in_format_1().copy();

    std::thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(|| books.process()))));

    assert_eq!(format_and_heads(&books.path(DATABASE_NAME)), (2, 2));
    assert_eq!(format_and_heads(&books.path("docket-format-1.sqlite")), (1, 2));
    let names = contents(books.root.path()).into_keys();
    assert_eq!(names.filter(|name| name.contains("format-1")).count(), 1);
}

#[tokio::test]
async fn an_upgrade_replaces_no_earlier_copy_and_waits_for_an_earlier_docket_to_stop() {
    let books = Shared::with_bills(&["A"]).await;
    let earlier_docket = books.process();
    let books = books.in_format_1();
    fs::write(books.path("docket-format-1.sqlite"), "an earlier copy").unwrap();
    assert!(books.refusal().contains("An earlier version of Docket is running"));

    drop(earlier_docket);
    books.process();
    assert_eq!(fs::read(books.path("docket-format-1.sqlite")).unwrap(), b"an earlier copy");
    assert_eq!(format_and_heads(&books.path("docket-format-1 2.sqlite")), (1, 1));
}

fn open_to_others(root: &Path) -> Vec<String> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let open = entries.filter(|it| it.path().metadata().unwrap().permissions().mode() & 0o077 != 0);
    open.map(|it| it.path().strip_prefix(root).unwrap().display().to_string()).collect()
}

fn loosen(root: &Path) {
    for entry in WalkDir::new(root).into_iter().map(Result::unwrap) {
        let mode = if entry.file_type().is_dir() { 0o755 } else { 0o644 };
        fs::set_permissions(entry.path(), Permissions::from_mode(mode)).unwrap();
    }
}

#[tokio::test]
async fn new_and_existing_books_are_their_owners_alone() {
    let books = Shared::new();
    loosen(books.root.path());
    let process = books.process();
    for vendor in ["A", "B", "C"] {
        books.book(&process, &filing(vendor)).await;
        fs::write(books.ledger(), "edited").unwrap();
    }
    process.store.create(&format!("staged/{:032}/file", 0), "x".into(), "").await.unwrap();
    assert_eq!(open_to_others(books.root.path()), [""; 0]);

    drop(process);
    let books = books.in_format_1();
    loosen(books.root.path());
    let _process = books.process();
    assert_eq!(open_to_others(books.root.path()), [""; 0]);
}

#[tokio::test]
async fn in_a_folder_that_holds_other_things_only_the_books_are_closed() {
    let books = Shared::with_bills(&["A"]).await;
    for key in ["notes.txt", "originals/photos/cat.jpg", "staged/play.txt"] {
        fs::create_dir_all(books.path(key).parent().unwrap()).unwrap();
        fs::write(books.path(key), "mine").unwrap();
    }
    loosen(books.root.path());
    books.process();
    let others = [
        "",
        "notes.txt",
        "originals/photos",
        "originals/photos/cat.jpg",
        "staged",
        "staged/play.txt",
    ];
    assert_eq!(open_to_others(books.root.path()), others);

    // Once done, no file is looked at again.
    loosen(&books.path("filed"));
    books.process();
    assert!(open_to_others(books.root.path()).contains(&"filed".to_owned()));
}
