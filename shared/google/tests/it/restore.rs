//! A journal that goes back to an earlier time, while the Sheet and Drive do not.

use std::sync::Arc;

use docket_core::decision::Action;
use docket_core::ids::RecordId;
use docket_core::journal::{Append, Journal, JournalStore};
use docket_google::GoogleSettings;
use docket_standins::google::{FOLDER, SHEET};
use docket_testkit::{ManualClock, MemoryJournal, SeededEntropy};
use futures::executor::block_on;
use jiff::SignedDuration;
use rust_decimal::{Decimal, dec};

use crate::office::{Office, bill, both, euros};
use crate::wire::Fate;

struct Books {
    office: Office,
    journal: Arc<MemoryJournal>,
}

impl Books {
    fn new() -> Self {
        let (journal, clock) = (Arc::<MemoryJournal>::default(), Arc::<ManualClock>::default());
        let google = docket_standins::google::Google::new(clock.clone());
        let typed = Journal::new(journal.clone(), clock.clone(), Arc::new(SeededEntropy::new(1)));
        Self { office: Office::with(google, typed, clock), journal }
    }

    fn back_up(&self) -> Arc<MemoryJournal> {
        let backup = MemoryJournal::default();
        for head in self.journal.heads() {
            let mut expected_version = 0;
            for entry in block_on(self.journal.entries(&head.key)).unwrap() {
                let mut head = head.clone();
                head.version = entry.version;
                let append =
                    Append { expected_version, head, entries: vec![entry], search_text: None };
                block_on(backup.append(&append)).unwrap();
                expected_version = append.head.version;
            }
        }
        Arc::new(backup)
    }

    /// New processes, on the backup.
    fn restore(self, backup: Arc<MemoryJournal>) -> Office {
        let Office { google, clock, store, .. } = self.office;
        clock.advance(SignedDuration::from_hours(1));
        let journal = Journal::new(backup, clock.clone(), Arc::new(SeededEntropy::new(2)));
        let mut office = Office::with(google, journal, clock);
        office.store = store;
        office.connect(&both());
        office
    }
}

#[test]
fn bills_filed_again_get_no_second_row_or_file_however_old_the_backup_or_sorted_the_sheet() {
    for days in [0, 10] {
        let mut books = Books::new();
        books.office.file(&bill(1));
        let backup = books.back_up();
        (2..30).for_each(|n| drop(books.office.file(&bill(n))));
        books.office.ledger(|tab| (0..25).for_each(|_| tab.insert_rows(1, 1)));
        for _ in 0..days {
            books.office.clock.advance(SignedDuration::from_hours(24));
            books.office.sweep();
        }

        let mut office = books.restore(backup);
        (1..=30).rev().for_each(|n| drop(office.file(&bill(n))));
        assert_eq!((office.google.rows(SHEET).len(), office.paths().len()), (30, 30), "{days}");
        assert_eq!(office.google.totals(SHEET), euros(dec!(472.5)));
        assert_eq!(office.verify(false), []);
    }
}

#[test]
fn work_that_the_backup_caught_half_done_is_not_done_twice() {
    for (call, fate) in [
        ("uploadType", Fate::CrashBefore),
        ("insertDimension", Fate::CrashBefore),
        ("insertDimension", Fate::CrashAfter),
    ] {
        let mut books = Books::new();
        books.office.file(&bill(1));
        books.office.wire.next(call, move || fate);
        books.office.upload(&bill(2));
        books.office.work_for(SignedDuration::from_secs(30));
        let backup = books.back_up();
        books.office.drain();
        books.office.file(&bill(3));

        let mut office = books.restore(backup);
        office.drain();
        office.file(&bill(3));
        assert_eq!(office.column("Total"), ["3.25", "2.25", "1.25"], "{fate:?} at {call}");
        assert_eq!(office.paths().len(), 3);
    }
}

/// A correction to this total, or a void.
type Decision = Option<Decimal>;

fn decide(office: &mut Office, record: &RecordId, decisions: &[Decision]) {
    for decision in decisions {
        match decision {
            Some(total) => office.correct(record, *total, 2),
            None => office.decide(record, Action::Void),
        }
        office.drain();
    }
}

#[test]
fn whatever_is_decided_after_a_restore_the_sheet_and_drive_end_as_the_books_do() {
    let (seven, nine) = (Some(dec!(7)), Some(dec!(9)));
    let lost: [&[Decision]; 4] = [&[seven], &[None], &[seven, nine], &[seven, None]];
    let fresh: [&[Decision]; 4] = [&[nine], &[None], &[seven, nine], &[seven, None]];
    for was_backed_up in [true, false] {
        for (lost, fresh) in lost.iter().flat_map(|lost| fresh.iter().map(move |it| (lost, it))) {
            let case = format!("{lost:?}, then {fresh:?}; backed up: {was_backed_up}");
            let mut books = Books::new();
            books.office.file(&bill(100));
            let before = books.back_up();
            let record = books.office.file(&bill(1));
            let backup = if was_backed_up { books.back_up() } else { before };
            decide(&mut books.office, &record, lost);
            let rows = books.office.google.rows(SHEET).len();

            let mut office = books.restore(backup);
            office.file(&bill(1));
            decide(&mut office, &record, fresh);

            let total = fresh.last().unwrap().unwrap_or_default();
            assert_eq!(office.google.totals(SHEET), euros(dec!(100.25) + total), "{case}");
            assert!(lost != fresh || office.google.rows(SHEET).len() == rows, "{case}");
            assert_eq!(office.paths().len(), 2, "{case}");
            assert_eq!(office.verify(false), [], "{case}");
        }
    }
}

#[test]
fn a_new_drive_folder_gets_copies_of_its_own() {
    let mut office = Office::open();
    office.file(&bill(1));
    office.clock.advance(SignedDuration::from_hours(1));
    office.google.add_folder("next-year", false);
    office.connect(&GoogleSettings { drive_folder: "next-year".parse().ok(), ..both() });
    office.rebuild();
    assert_eq!([FOLDER, "next-year"].map(|folder| office.google.files(folder).len()), [1, 1]);
}

#[test]
fn a_new_process_on_a_journal_that_was_not_restored_reads_only_the_top_rows() {
    let mut office = Office::open();
    let mut cells_read_after = |bills: std::ops::Range<u32>| {
        bills.clone().for_each(|n| drop(office.file(&bill(n))));
        office.connect(&both());
        let before = office.google.counts().cells_read;
        office.file(&bill(bills.end));
        office.google.counts().cells_read - before
    };
    assert_eq!(cells_read_after(1..25), cells_read_after(26..50));
}
