use std::fs;
use std::path::PathBuf;

use bytes::Bytes;
use docket_core::bill::{Bill, Kind};
use docket_core::filing::{Filing, Placement, Role};
use docket_core::ids::{DeliveryKey, Token};
use docket_core::job::Deadline;
use docket_core::journal::{Append, Head, JournalStore, StoredEntry, StreamKey};
use docket_core::media::Original;
use docket_core::ports::{Clock, Destination, Severity, Store};
use docket_core::record::Origin;
use docket_core::upload::{Person, Route};
use docket_embedded::Folder;
use futures::future::join_all;

use crate::Shared;

pub fn filing(vendor: &str) -> Filing {
    let original = Original::of(format!("%PDF- {vendor}").as_bytes()).unwrap();
    let bill = Bill {
        kind: Kind::Invoice,
        vendor: Some(vendor.to_owned()),
        date: "2026-03-04".parse().ok(),
        currency: "EUR".parse().ok(),
        total: "119.00".parse().ok(),
        ..Bill::default()
    };
    let origin = Origin {
        delivery: DeliveryKey::new("command/1"),
        at: jiff::Timestamp::UNIX_EPOCH,
        file_name: vendor.into(),
        submitter: Person::new(Route::Command, "clerk"),
        memo: None,
        message: None,
        permalink: None,
        tie: None,
    };
    let (record, placement) = (original.record(), Placement { role: Role::Booked, bill });
    Filing {
        record,
        revision: 0,
        original,
        origin,
        placement,
        former: Vec::new(),
        link: None,
        rebuild: 0,
    }
}

pub fn revised(filing: &Filing, change: impl FnOnce(&mut Placement)) -> Filing {
    let mut next = Filing { revision: filing.revision + 1, ..filing.clone() };
    change(&mut next.placement);
    next
}

impl Shared {
    /// The whole of filing: the original, the journal, the row and the copy.
    pub async fn book(&self, process: &Folder, filing: &Filing) {
        let bytes = Bytes::from(format!("%PDF- {}", filing.origin.file_name));
        process.store.create(&filing.original.store_key(), bytes.clone(), "").await.unwrap();
        self.file(process, filing).await;
        for folder in ["filed/", "voided/"] {
            let copies = process.store.list(folder).await.unwrap();
            for copy in copies.iter().filter(|key| key.contains(filing.record.as_str())) {
                process.store.delete(copy).await.unwrap();
            }
        }
        process.store.create(&filing.path(), bytes, "").await.unwrap();
    }

    pub async fn with_bills(vendors: &[&str]) -> Self {
        let books = Self::new();
        books.add(vendors).await;
        books
    }

    pub async fn add(&self, vendors: &[&str]) {
        let process = self.process();
        for vendor in vendors {
            self.book(&process, &filing(vendor)).await;
        }
    }

    async fn file(&self, process: &Folder, filing: &Filing) {
        let key = StreamKey::new(format!("document/{}", filing.record));
        let seen = process.journal.head(&key).await.unwrap().map_or(0, |head| head.version);
        let (version, format, at) = (seen + 1, 1, self.clock.now());
        let token = Token::new(format!("{key}/{version}"));
        let entry = StoredEntry { version, format, at, token: token.clone(), body: "{}".into() };
        // As large as a real one, so that a few fill a page.
        let state = format!("{{{:2000}}}", "");
        let head = Head { key, version, format, token, state, listings: Vec::new() };
        let append =
            Append { expected_version: seen, entries: vec![entry], head, search_text: None };
        process.journal.append(&append).await.unwrap();
        process.ledger.apply(filing, Deadline::for_job_starting(self.clock.now())).await.unwrap();
    }

    pub fn ledger(&self) -> PathBuf {
        self.root.path().join("ledger.csv")
    }

    pub fn vendors(&self) -> Vec<String> {
        let rows = csv::Reader::from_path(self.ledger()).unwrap().into_records();
        rows.map(|row| row.unwrap()[1].to_owned()).collect()
    }
}

async fn check(process: &Folder, expected: &[Filing], repair: bool) -> Vec<Severity> {
    let findings = process.ledger.verify(expected, &[], repair).await.unwrap();
    findings.iter().map(|finding| finding.severity).collect()
}

#[tokio::test]
async fn the_ledger_is_utf8_that_excel_recognises_and_holds_no_formula() {
    let books = Shared::new();
    let process = books.process();
    for vendor in ["Café Zoë", "=1+1"] {
        books.file(&process, &filing(vendor)).await;
    }
    assert!(fs::read_to_string(books.ledger()).unwrap().starts_with("\u{feff}date,vendor,"));
    assert_eq!(books.vendors(), ["Café Zoë", "'=1+1"]);
}

#[tokio::test]
async fn a_late_write_undoes_neither_a_correction_nor_a_void() {
    let books = Shared::new();
    let process = books.process();
    let (first, other) = (filing("Acne"), filing("Other"));
    let corrected = revised(&first, |it| it.bill.vendor = Some("Acme".into()));
    for step in [&first, &other, &first, &corrected, &first] {
        books.file(&process, step).await;
    }
    assert_eq!(books.vendors(), ["Acme", "Other"]);

    let voided = revised(&corrected, |it| it.role = Role::Withdrawn);
    for step in [&voided, &corrected, &filing("Last")] {
        books.file(&process, step).await;
    }
    assert_eq!(books.vendors(), ["Other", "Last"]);
    assert_eq!(check(&process, &[voided, other, filing("Last")], false).await, []);
}

#[tokio::test]
async fn racing_processes_give_each_record_one_row() {
    let books = Shared::new();
    let processes = [books.process(), books.process()];
    let filings: Vec<_> = (0..12).map(|index| filing(&format!("Vendor {index}"))).collect();
    let racing = processes.iter().flat_map(|it| filings.iter().map(|bill| books.file(it, bill)));
    join_all(racing).await;
    assert_eq!(books.vendors().len(), 12);
    assert_eq!(check(&processes[0], &filings, false).await, []);
}

#[tokio::test]
async fn adding_a_row_does_not_write_the_earlier_ones_again() {
    let books = Shared::new();
    let process = books.process();
    for vendor in ["A", "B"] {
        books.file(&process, &filing(vendor)).await;
    }
    // Two files take turns, so a second name for this one sees it grow instead of being replaced.
    let witness = books.root.path().join("witness");
    fs::hard_link(books.ledger(), &witness).unwrap();
    for vendor in ["C", "D", "E", "F"] {
        books.file(&process, &filing(vendor)).await;
    }
    assert_eq!(books.vendors(), ["A", "B", "C", "D", "E", "F"]);
    assert_eq!(fs::read(witness).unwrap(), fs::read(books.ledger()).unwrap());
}

#[tokio::test]
async fn a_ledger_saved_again_by_excel_is_sound_and_is_kept_when_the_next_row_comes() {
    let books = Shared::new();
    let (process, cafe) = (books.process(), filing("Café"));
    books.file(&process, &cafe).await;
    let text = fs::read_to_string(books.ledger()).unwrap();
    let german = text[3..].replace(',', ";").replace("119.00;", "119;");
    let latin1: Vec<u8> =
        german.replace("2026-03-04;", "04.03.2026;").chars().map(|c| c as u8).collect();
    let utf16 = text.replace(',', "\t").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [&utf16, &latin1] {
        fs::write(books.ledger(), saved).unwrap();
        assert_eq!(check(&process, std::slice::from_ref(&cafe), true).await, [Severity::Note]);
        assert_eq!(&fs::read(books.ledger()).unwrap(), saved, "a repair undoes no edit");
    }

    books.file(&process, &filing("Next")).await;
    assert_eq!(books.vendors(), ["Café", "Next"]);
    assert_eq!(fs::read(books.root.path().join("ledger (edited 1).csv")).unwrap(), latin1);
}

#[tokio::test]
async fn missing_doubled_and_unknown_rows_are_faults_and_repair_restores_the_ledger() {
    let books = Shared::new();
    let (process, filings) = (books.process(), [filing("A"), filing("B")]);
    for filing in &filings {
        books.file(&process, filing).await;
    }
    let sound = fs::read_to_string(books.ledger()).unwrap();
    let lines: Vec<_> = sound.split_inclusive('\n').collect();
    fs::write(books.ledger(), [lines[0], lines[2], lines[2]].concat()).unwrap();
    let (fault, repaired, note) = (Severity::Fault, Severity::Repaired, Severity::Note);
    assert_eq!(check(&process, &filings, false).await, [fault, fault, note]);
    assert_eq!(check(&process, &filings, true).await, [repaired, repaired, note]);
    assert_eq!(fs::read_to_string(books.ledger()).unwrap(), sound);

    fs::remove_file(books.ledger()).unwrap();
    assert_eq!(check(&process, &filings, true).await, [repaired, repaired]);
    assert_eq!(check(&process, &filings, false).await, []);

    let stranger = lines[1].replace(filings[0].record.as_str(), filing("C").record.as_str());
    fs::write(books.ledger(), sound + &stranger).unwrap();
    assert_eq!(check(&process, &filings, false).await, [fault, note]);
}

#[tokio::test]
async fn a_row_that_could_not_be_written_appears_with_the_next() {
    let books = Shared::new();
    let process = books.process();
    books.file(&process, &filing("A")).await;
    let obstacle = books.root.path().join(".docket/ledger.spare");
    fs::create_dir(&obstacle).unwrap();
    let deadline = Deadline::for_job_starting(books.clock.now());
    assert!(process.ledger.apply(&filing("B"), deadline).await.is_err());
    assert_eq!(books.vendors(), ["A"]);

    fs::remove_dir(obstacle).unwrap();
    books.file(&process, &filing("C")).await;
    assert_eq!(books.vendors(), ["A", "B", "C"]);
}

#[tokio::test]
async fn a_copy_of_the_books_takes_its_ledger_for_its_own() {
    let books = Shared::with_bills(&["Acne", "Other"]).await.copy();
    let corrected = revised(&filing("Acne"), |it| it.bill.vendor = Some("Acme".into()));
    books.file(&books.process(), &corrected).await;
    assert_eq!(books.vendors(), ["Acme", "Other"]);
    assert!(!books.path("ledger (edited 1).csv").exists());
}
