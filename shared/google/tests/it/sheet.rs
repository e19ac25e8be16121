//! What people see in the spreadsheet, and what they may do to it.

use std::sync::Arc;

use docket_core::bill::Bill;
use docket_core::decision::Action;
use docket_core::journal::Journal;
use docket_google::GoogleSettings;
use docket_standins::google::{FOLDER, SHEET, Tab};
use docket_testkit::{MemoryJournal, SeededEntropy};
use jiff::SignedDuration;
use rust_decimal::dec;
use serde_json::json;

use crate::office::{Office, bill, both, euros};
use crate::wire::Fate;

#[test]
fn the_first_bill_gets_a_frozen_header_and_a_row_of_real_dates_and_numbers() {
    let mut office = Office::open();
    let record = office.file(&Bill { vendor: Some("=1+1".into()), ..bill(123) });

    let link =
        format!("https://drive.google.com/file/d/{}/view", office.google.files(FOLDER)[0].id);
    let row = json!({
        "Date": 46085.0, "Vendor": "=1+1", "Number": "00123", "Kind": "invoice", "Currency": "EUR",
        "Total": 123.25, "Tax": 0.19, "Change": "Filed", "File": link, "Submitted by": "bookkeeper",
        "Record": record, "Entry": format!("{record}/0#1"),
    });
    assert_eq!(json!(office.google.rows(SHEET)), json!([row]));
    let cell = |header| office.ledger(|tab| tab.cell(1, tab.column(header).unwrap()));
    assert!(!cell("Vendor").is_formula);
    assert_eq!(cell("Date").format.unwrap(), "yyyy-mm-dd");
    assert_eq!(cell("Total").format.unwrap(), "#,##0.00");
    assert_eq!(cell("File").link, Some(link));
    assert_eq!(office.ledger(|tab| (tab.id, tab.frozen_rows)), (0, 1));
}

#[test]
fn a_correction_and_a_void_add_labelled_rows_and_the_sums_stay_right() {
    let mut office = Office::open();
    let record = office.file(&bill(1));
    office.correct(&record, dec!(7.5), 2);
    office.drain();
    assert_eq!(office.google.totals(SHEET), euros(dec!(7.5)));
    office.decide(&record, Action::Void);
    office.drain();

    assert_eq!(
        office.column("Change"),
        ["Reversal (voided)", "Replacement", "Reversal (corrected)", "Filed"]
    );
    assert_eq!(office.ledger(|tab| tab.sum_by("Total", "Number")), [].into());
    assert_eq!(office.column("Date"), ["46054.0", "46054.0", "46085.0", "46085.0"]);
}

#[test]
fn a_supporting_file_gets_a_copy_and_no_row() {
    let mut office = Office::open();
    let (invoice, photo) = (office.file(&bill(1)), office.upload_padded(&bill(1), 1000));
    office.drain();
    office.decide(&photo, Action::SameBill { of: invoice });
    office.drain();
    assert_eq!((office.paths().len(), office.google.rows(SHEET).len()), (2, 1));
    assert_eq!(office.verify(false), []);
}

#[test]
fn people_can_add_a_title_reorder_delete_and_add_columns_and_rename_the_tab() {
    let mut office = Office::open();
    let first = office.file(&bill(1));
    office.ledger(|tab| {
        tab.move_column(6, 0);
        tab.insert_column(3, "Paid?");
        tab.edit(first.as_str(), "Paid?", "yes");
        tab.delete_column(tab.column("Kind").unwrap());
        tab.set(0, tab.column("Vendor").unwrap(), " VENDOR ");
        tab.insert_rows(0, 30);
        tab.set(0, 0, "Total");
        tab.title = "Bills '26".into();
    });
    office.file(&bill(2));

    office.google.tab(SHEET, "Bills '26", |tab| tab.title = "Ledger".into()).unwrap();
    assert_eq!(office.column("Total"), ["2.25", "1.25"]);
    assert_eq!(office.column(" VENDOR "), ["Acme Gas", "Acme Gas"]);
    assert_eq!(office.column("Paid?"), ["", "yes"]);
    assert_eq!(office.verify(false), []);
}

#[test]
fn a_lost_or_doubled_header_is_named_and_nothing_is_written_past_it() {
    for (column, text, complaint) in [
        (6, "Sum", "no column headed \"Total\""),
        (20, "total", "more than one column headed \"Total\""),
    ] {
        let mut office = Office::open();
        office.file(&bill(1));
        let before = office.ledger(|tab| tab.cell(0, column).value);
        office.ledger(|tab| tab.set(0, column, text));
        office.upload(&bill(2));
        office.work_for(SignedDuration::from_secs(30));
        assert!(office.faults[0].message.contains(complaint), "{:?}", office.faults);
        assert_eq!(office.google.rows(SHEET).len(), 1);

        office.ledger(|tab| tab.set(0, column, before));
        office.drain();
        assert_eq!(office.google.totals(SHEET), euros(dec!(3.5)));
    }
}

#[test]
fn a_spreadsheet_that_is_in_use_keeps_its_tab_and_gets_another() {
    let mut office = Office::open();
    office.google.tab(SHEET, "Sheet1", |tab| tab.set(0, 0, "Budget"));
    let before = office.google.tab(SHEET, "Sheet1", |tab| tab.clone());
    office.file(&bill(1));
    assert_eq!(office.google.tab(SHEET, "Sheet1", |tab| tab.clone()), before);
    assert_eq!(office.google.rows(SHEET).len(), 1);
}

#[test]
fn deleting_the_hidden_tab_or_every_row_below_the_header_stops_nothing() {
    let mut office = Office::open();
    office.file(&bill(1));
    office.google.spreadsheet(SHEET, |file| file.tabs.retain(|tab| !tab.is_hidden));
    office.file(&bill(2));
    office.ledger(|tab| (1..tab.row_count).for_each(|_| tab.delete_row(1)));
    office.file(&bill(3));
    assert_eq!(office.column("Total"), ["3.25"]);
    assert_eq!(office.faults, []);
}

#[test]
fn a_row_deleted_before_it_was_read_back_is_written_again() {
    let mut office = Office::open();
    office.wire.next("insertDimension", || Fate::CrashAfter);
    let record = office.upload(&bill(1));
    office.work_for(SignedDuration::from_secs(30));
    office.ledger(|tab| tab.delete_row(1));
    office.drain();
    assert_eq!(office.column("Entry"), [format!("{record}/0#2")]);
}

#[test]
fn a_spent_marker_is_recognised_in_any_language() {
    let mut office = Office::open();
    office.google.spreadsheet(SHEET, |file| file.is_in_spanish = true);
    office.wire.next("insertDimension", || Fate::CrashAfter);
    let record = office.upload(&bill(1));
    office.work_for(SignedDuration::from_secs(30));
    // The header and the row must both be written again, and both of their markers are taken.
    office.ledger(Tab::clear);
    office.drain();
    assert_eq!(office.column("Entry"), [format!("{record}/0#2")]);
}

#[test]
fn losing_the_race_for_a_tabs_name_is_no_fault_in_any_language() {
    let mut office = Office::open();
    let google = office.google.clone();
    office.wire.next("addSheet", move || {
        google.spreadsheet(SHEET, |file| {
            file.is_in_spanish = true;
            file.tabs.push(Tab::new(7, "Docket markers"));
        });
        Fate::Arrives
    });
    office.file(&bill(1));
    assert_eq!(office.faults, []);
}

#[test]
fn a_rebuild_fills_a_new_or_emptied_sheet_and_adds_nothing_to_a_full_one() {
    let mut office = Office::open();
    office.connect(&GoogleSettings::default());
    let (record, _) = (office.file(&bill(1)), office.file(&bill(2)));
    office.correct(&record, dec!(7), 2);
    office.drain();

    office.connect(&both());
    let changes: [fn(&mut Tab); 4] = [|_| (), |_| (), |tab| tab.delete_row(2), Tab::clear];
    for change in changes {
        office.google.tab(SHEET, "Ledger", change);
        office.rebuild();
        assert_eq!((office.paths().len(), office.google.rows(SHEET).len()), (2, 4));
        assert_eq!(office.google.totals(SHEET), euros(dec!(9.25)));
    }

    office.google.add_spreadsheet("next-year");
    office.connect(&GoogleSettings { sheet: "next-year".parse().ok(), ..both() });
    office.rebuild();
    assert_eq!(office.google.totals("next-year"), euros(dec!(9.25)));
    assert_eq!(office.verify(false), []);
}

#[test]
fn new_books_adopt_the_files_and_rows_that_earlier_books_left() {
    let mut earlier = Office::open();
    earlier.file(&bill(1));
    earlier.file(&bill(2));
    earlier.clock.advance(SignedDuration::from_hours(1));

    let journal = Journal::new(
        Arc::new(MemoryJournal::default()),
        earlier.clock.clone(),
        Arc::new(SeededEntropy::new(2)),
    );
    let mut office = Office::with(earlier.google.clone(), journal, earlier.clock.clone());
    (1..=3).for_each(|n| drop(office.file(&bill(n))));
    assert_eq!(office.column("Total"), ["3.25", "2.25", "1.25"]);
    assert_eq!(office.google.files_and_folders(FOLDER).len(), 3 + 2);
}

#[test]
fn the_cost_of_a_row_does_not_grow_with_the_ledger() {
    let mut office = Office::open();
    office.google.set_quota(usize::MAX);
    let mut cost_after = |bills: std::ops::Range<u32>| {
        bills.clone().for_each(|n| drop(office.file(&bill(n))));
        let (cells, calls) = (office.google.counts().cells_read, office.wire.calls());
        office.file(&bill(bills.end));
        (office.google.counts().cells_read - cells, office.wire.calls() - calls)
    };
    assert_eq!(cost_after(1..25), cost_after(26..75));
}

#[test]
fn markers_are_pruned_days_after_their_batch_and_no_sooner() {
    let mut office = Office::open();
    let markers =
        |office: &Office| office.google.spreadsheet(SHEET, |file| file.named_ranges.len()).unwrap();
    office
        .google
        .spreadsheet(SHEET, |file| file.named_ranges.insert("own".into(), ("docket_1".into(), 0)));
    office.file(&bill(1));
    let mut left = Vec::new();
    // The first step is a clock's jump, which must not be enough by itself.
    for hours in [720, 35, 2, 37, 35, 2] {
        office.clock.advance(SignedDuration::from_hours(hours));
        if left.is_empty() {
            office.file(&bill(2));
        }
        office.sweep();
        left.push(markers(&office));
    }
    // A person's own range and the header's marker stay.
    assert_eq!(left, [4, 4, 3, 3, 3, 2]);
}

#[test]
fn the_audit_tab_shows_each_delivery_and_never_holds_up_the_books() {
    let mut office = Office::open();
    office.connect(&GoogleSettings {
        audit_tab: true,
        time_zone: jiff::tz::TimeZone::get("Asia/Tokyo").unwrap(),
        ..both()
    });
    let record = office.file(&bill(1));
    office.file(&bill(1));
    office.google.set_outage(Some(500));
    office.sweep();
    office.google.set_outage(None);
    office.sweep();
    office.sweep();

    let rows = office.google.tab(SHEET, "Audit", |tab| tab.table()).unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["Outcome"])), ["duplicate", "filed"]);
    assert!(rows.iter().all(|row| row["Record"] == record.as_str() && row["Who"] == "bookkeeper"));
    assert!(rows[0]["Stages"].as_str().unwrap().contains("received"));
    assert!(rows[0].contains_key("Detail"));
    assert_eq!(rows[1]["When"], 46113.75);
    assert_eq!(office.faults, []);
}

#[test]
fn no_control_character_reaches_a_cell_or_a_file_name() {
    let mut office = Office::open();
    let text = || Some("Acme\u{1b}[2J\0\r\n\tGas\u{202e}".to_owned());
    office.file(&Bill { vendor: text(), number: text(), category: text(), ..bill(1) });
    for header in ["Vendor", "Number", "Category"] {
        assert_eq!(office.column(header), ["Acme [2J Gas"]);
    }
    assert!(office.paths()[0].contains(" Acme [2J Gas 1.25 EUR "));
}
