//! `docket verify` against Drive and the Sheet.

use docket_core::ports::Severity::{self, Fault, Note, Repaired};
use docket_standins::google::{FOLDER, SHEET};
use jiff::SignedDuration;
use rust_decimal::dec;

use crate::office::{Office, bill, euros};

/// Two bills, long enough ago for Drive's search to show them. Returns the first's record and file.
fn books() -> (Office, String, String) {
    let mut office = Office::open();
    let record = office.file(&bill(1)).to_string();
    office.file(&bill(2));
    office.clock.advance(SignedDuration::from_hours(1));
    let file = office.google.files(FOLDER).remove(0).id;
    (office, record, file)
}

#[track_caller]
fn assert_finds(office: &Office, repair: bool, expected: &[(Severity, &str)]) {
    let findings = office.verify(repair);
    let agree = findings
        .iter()
        .zip(expected)
        .all(|(found, (severity, text))| found.severity == *severity && found.text.contains(text));
    assert!(agree && findings.len() == expected.len(), "{findings:#?}");
}

#[test]
fn a_trashed_or_deleted_copy_is_a_fault_until_it_is_repaired() {
    for damage in ["is in the trash", "is missing"] {
        let (office, _, file) = books();
        let paths = office.paths();
        assert!(if damage == "is missing" {
            office.google.delete(&file)
        } else {
            office.google.trash(&file)
        });
        assert_finds(&office, false, &[(Fault, damage)]);
        let cure = if damage == "is missing" { "uploaded again" } else { "been restored" };
        assert_finds(&office, true, &[(Repaired, cure)]);
        assert_finds(&office, false, &[]);
        assert_eq!(office.paths(), paths);
    }
}

#[test]
fn the_copies_in_a_trashed_folder_are_moved_to_a_new_one() {
    let (office, ..) = books();
    let paths = office.paths();
    office.google.trash(&office.google.files_and_folders(FOLDER)[0].id);
    assert_finds(&office, true, &[(Repaired, "trash"), (Repaired, "trash")]);
    assert_eq!(office.paths(), paths);
}

#[test]
fn an_overwritten_copy_is_kept_and_the_original_put_beside_it() {
    let (office, _, file) = books();
    office.google.edit_file(&file, |file| file.sha256 = "annotated".into());
    assert_finds(&office, true, &[(Repaired, "overwritten")]);
    assert_finds(&office, false, &[(Note, "still holds")]);
    assert_eq!(office.paths().len(), 3);
}

#[test]
fn a_second_copy_and_a_copy_of_no_record_are_faults() {
    let (office, _, file) = books();
    office.google.copy(&file);
    let orphan = office.google.copy(&file).unwrap();
    office
        .google
        .edit_file(&orphan, |file| drop(file.properties.insert("record".into(), "r0".into())));
    assert_finds(&office, false, &[(Fault, "second copy"), (Fault, "not in these books")]);
}

#[test]
fn hand_edits_are_reported_and_survive_a_repair_and_a_rebuild() {
    let (mut office, record, file) = books();
    office.google.edit_file(&file, |file| file.name = "Gas.pdf".into());
    office.ledger(|tab| {
        tab.edit(&record, "Total", 100);
        tab.edit(&record, "Entry", serde_json::Value::Null);
        tab.set(8, 5, "EUR");
        tab.set(8, 6, 1000);
    });
    office.rebuild();
    let notes = [
        (Note, "renamed or moved"),
        (Note, "Row 3 of the Google Sheet was edited by hand (Total)"),
        (Note, "added by hand"),
    ];
    assert_finds(&office, true, &notes);
    assert_eq!(office.google.totals(SHEET), euros(dec!(1102.25)));
    assert_eq!(office.paths()[1], "2026/03/Gas.pdf");
}

#[test]
fn a_deleted_row_or_tab_is_a_fault_until_it_is_repaired() {
    let (office, ..) = books();
    office.ledger(|tab| tab.delete_row(2));
    assert_finds(&office, false, &[(Fault, "lacks 1")]);
    assert_finds(&office, true, &[(Repaired, "lacks 1")]);
    office.google.spreadsheet(SHEET, |file| file.tabs.retain(|tab| tab.is_hidden));
    assert_finds(&office, true, &[(Repaired, "lacks 1"), (Repaired, "lacks 1")]);
    assert_finds(&office, false, &[]);
    assert_eq!(office.google.totals(SHEET), euros(dec!(3.5)));
}

#[test]
fn a_repeated_row_and_a_row_of_no_record_are_faults() {
    let (office, ..) = books();
    office.ledger(|tab| {
        tab.duplicate_row(1);
        tab.duplicate_row(1);
        tab.set(1, tab.column("Entry").unwrap(), "r0000000000000000/0#1");
    });
    assert_finds(&office, false, &[(Fault, "rows 3, 4"), (Fault, "not in these books (row 2)")]);
}
