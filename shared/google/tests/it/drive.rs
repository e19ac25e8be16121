//! Files and folders in Drive.

use docket_core::bill::Bill;
use docket_google::GoogleSettings;
use docket_standins::google::FOLDER;
use jiff::SignedDuration;
use rust_decimal::dec;

use crate::office::{Office, bill, both};
use crate::wire::Fate;

#[test]
fn a_copy_has_a_readable_name_and_keeps_its_link_through_a_correction() {
    let mut office = Office::open();
    let record = office.file(&Bill { vendor: Some("O'Neill \"Café\" / Bar".into()), ..bill(1) });
    let (copy, link) = (office.google.files(FOLDER).remove(0), office.record(&record).link);
    assert_eq!(copy.path, format!("2026/03/2026-03-04 O'Neill Café Bar 1.25 EUR {record}.pdf"));
    assert_eq!(copy.sha256, office.record(&record).original.hash.to_string());
    assert_eq!(link, Some(format!("https://drive.google.com/file/d/{}/view", copy.id)));

    office.correct(&record, dec!(2), 1);
    office.drain();
    assert_eq!(
        office.paths(),
        [format!("2026/01/2026-01-01 O'Neill Café Bar 2.00 EUR {record}.pdf")]
    );
    assert_eq!(office.record(&record).link, link);
}

#[test]
fn a_large_file_arrives_whole_and_once_whichever_chunk_loses_its_response() {
    for (victim, fate) in [
        (0, Fate::ResponseLost),
        (1, Fate::ResponseLost),
        (1, Fate::CrashAfter),
        (0, Fate::Delayed),
    ] {
        let (mut office, mut chunks) = (Office::open(), 0..);
        office.wire.judge(move |_, request| {
            match request.method() == "PUT" && chunks.next() == Some(victim) {
                true => fate,
                false => Fate::Arrives,
            }
        });
        let record = office.upload_padded(&bill(1), 6 << 20);
        office.drain();
        office.wire.release();

        let hashes =
            Vec::from_iter(office.google.files(FOLDER).into_iter().map(|file| file.sha256));
        assert_eq!(hashes, [office.record(&record).original.hash.to_string()]);
        assert!(fate != Fate::ResponseLost || office.faults.is_empty(), "it should have resumed");
    }
}

#[test]
fn a_file_trashed_before_its_upload_was_confirmed_is_taken_out_again() {
    let mut office = Office::open();
    office.wire.next("uploadType", || Fate::CrashAfter);
    office.upload(&bill(1));
    office.work_for(SignedDuration::from_secs(30));
    let id = office.google.files(FOLDER).remove(0).id;
    office.google.trash(&id);
    office.drain();
    assert_eq!(Vec::from_iter(office.google.files(FOLDER).into_iter().map(|file| file.id)), [id]);
}

#[test]
fn nothing_is_filed_into_a_trashed_or_deleted_folder() {
    for is_deleted in [false, true] {
        let mut office = Office::open();
        office.file(&bill(1));
        let year = office.google.files_and_folders(FOLDER).remove(0).id;
        assert!(if is_deleted { office.google.delete(&year) } else { office.google.trash(&year) });
        let record = office.file(&bill(2));
        assert_eq!(office.paths(), [format!("2026/03/2026-03-04 Acme Gas 2.25 EUR {record}.pdf")]);
    }
}

#[test]
fn a_target_that_cannot_be_used_is_named_with_its_fix() {
    let mut office = Office::open();
    assert!(office.check().iter().all(Result::is_ok));
    assert_eq!(office.google.files_and_folders(FOLDER), []);

    office.google.trash(FOLDER);
    assert!(office.check()[0].clone().unwrap_err().message.contains("in the trash. Restore it"));

    office.connect(&GoogleSettings {
        drive_folder: "typo".parse().ok(),
        sheet: "typo".parse().ok(),
        ..both()
    });
    let causes = Vec::from_iter(office.check().into_iter().map(|it| it.unwrap_err().message));
    assert!(causes[0].contains("cannot find the folder. Check DOCKET_DRIVE_FOLDER"), "{causes:?}");
    assert!(causes[1].contains("cannot find the spreadsheet. Check DOCKET_SHEET"), "{causes:?}");
}
