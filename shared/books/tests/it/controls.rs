//! The journal may hold control characters, and nothing that is made from it does.

use docket_books::{CsvWriter, Document, Row};
use docket_core::job::Deadline;

use crate::office::{CONTROLS, Office, WITHOUT_CONTROLS, bill, bill_with_controls};

#[tokio::test]
async fn neither_a_record_nor_its_ledger_row_shows_them() {
    let mut office = Office::new();
    (office.file_name, office.memo) = (CONTROLS, Some(CONTROLS));
    let record = office.file(bill_with_controls()).await;
    let (bill, origin) = (record.bill, record.origin);
    for text in [bill.vendor, bill.number, bill.category, origin.memo, Some(origin.file_name)] {
        assert_eq!(text.as_deref(), Some(WITHOUT_CONTROLS));
    }

    let document = office.journal.load::<Document>(&record.id).await.unwrap().facts;
    let mut line = Vec::new();
    let mut writer = CsvWriter::continuing(&mut line);
    writer.write(&Row::of_filing(&document.filing().unwrap()).unwrap().cells()).unwrap();
    writer.finish().unwrap();
    let line = String::from_utf8(line).unwrap();
    assert!(!line.trim_end().contains(char::is_control), "{line:?}");
    assert_eq!(line.matches(WITHOUT_CONTROLS).count(), 5, "four fields and the file's name");
}

#[tokio::test]
async fn the_upgrade_has_only_the_rows_that_hold_them_written_again() {
    let mut office = Office::new();
    let clean = office.file(bill("Clean", "2026-03-04", "1.00 EUR")).await;
    let in_the_bill = office.file(bill_with_controls()).await;
    office.memo = Some("two\nlines");
    let in_the_memo = office.file(bill("Noted", "2026-03-04", "1.00 EUR")).await;

    let (books, _) = office.open(&[]).await;
    assert!(books.upgrade(Deadline::for_job_starting(office.journal.now())).await.unwrap());
    for (record, rebuilds) in [(clean, 0), (in_the_bill, 1), (in_the_memo, 1)] {
        let document = office.journal.load::<Document>(&record.id).await.unwrap().facts;
        assert_eq!(document.filing().unwrap().rebuild, rebuilds);
    }
}
