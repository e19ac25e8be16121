use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use docket_core::bill::{Bill, Kind};
use docket_core::ports::Store;
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::Status;
use docket_core::tax::TaxNote;
use docket_export::{Pack, Packed};
use rust_decimal::dec;

use crate::office::{CONTROLS, Office, WITHOUT_CONTROLS, bill, bill_with_controls, taxed};

#[path = "../../books/tests/it/office.rs"]
#[expect(dead_code, reason = "the books' own tests use the rest")]
mod office;

struct Unzipped(BTreeMap<String, Vec<u8>>);

impl Unzipped {
    fn of(zip: Vec<u8>) -> Self {
        let mut archive = zip::ZipArchive::new(Cursor::new(zip)).expect("a zip");
        let count = archive.len();
        let entry = |index| {
            let mut file = archive.by_index(index).expect("an entry");
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).expect("an intact entry");
            (file.enclosed_name().expect("a safe name").display().to_string(), bytes)
        };
        Self((0..count).map(entry).collect())
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.0[name].clone()).expect("UTF-8")
    }

    /// The named columns of each row, joined by `|`.
    fn columns(&self, name: &str, columns: &[&str]) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.0[name].as_slice());
        let rows = reader.deserialize::<BTreeMap<String, String>>().map(|row| row.expect("a row"));
        rows.map(|row| columns.iter().map(|it| row[*it].as_str()).collect::<Vec<_>>().join("|"))
            .collect()
    }
}

async fn export(office: &Office, locale: &str) -> (Packed, Unzipped) {
    export_with(office, &[("DOCKET_LOCALE", locale)]).await
}

async fn export_with(office: &Office, variables: &[(&str, &str)]) -> (Packed, Unzipped) {
    let (books, clerk) = office.open(variables).await;
    let period = books.period("2026-03").expect("a month");
    let pack = Pack { books: &books, actor: &clerk, store: &office.store, period };
    let mut zip = Cursor::new(Vec::new());
    let packed = in_any_task(pack.write(&mut zip)).await.expect("a pack");
    books.note_export(&clerk, &packed.history).await.expect("a journal");
    (packed, Unzipped::of(zip.into_inner()))
}

/// The worker's handlers must be `Send`.
fn in_any_task<F: Future + Send>(future: F) -> F {
    future
}

async fn march() -> Office {
    let office = Office::new();
    let gas = Bill {
        number: Some("0042".into()),
        category: Some("445 Utilities".into()),
        due_date: "2026-04-03".parse().ok(),
        ..bill("Acme Gas", "2026-03-04", "129.70 EUR")
    };
    let rates = [(dec!(19), Some(dec!(100)), dec!(19)), (dec!(7), Some(dec!(10)), dec!(0.70))];
    let gas = office.file(taxed(gas, &rates)).await;
    let credit =
        Bill { number: Some("CN-1".into()), ..bill("Müller", "2026-03-09", "-11.90 EUR") };
    office.file(taxed(credit, &[(dec!(19), None, dec!(-1.90))])).await;
    office
        .file(Bill { number: Some("0042".into()), ..bill("=1+1", "2026-03-10", "1200 JPY") })
        .await;
    office.file(bill("../x", "2026-03-11", "5.00 EUR")).await;
    office.file(bill("April", "2026-04-01", "1.00 EUR")).await;
    office.add(bill("Acme", "2026-03-05", "129.70 EUR"), Status::SameBill { of: gas.id }).await;
    office.add(bill("Personal", "2026-03-06", "30.00 EUR"), Status::Rejected).await;
    office.set_aside(bill("Doubtful", "2026-03-07", "70.00 EUR")).await;
    office.set_aside(bill("Undated", "", "80.00 EUR")).await;
    office.set_aside(bill("Doubtful in April", "2026-04-07", "90.00 EUR")).await;
    office
}

#[tokio::test]
async fn the_pack_holds_the_month_and_says_what_is_missing_from_it() {
    let (packed, pack) = export(&march().await, "de-DE").await;
    assert_eq!((packed.bills, packed.originals, packed.open), (4, 7, 2));
    assert_eq!(
        pack.columns("ledger.csv", &["date", "vendor", "currency", "net", "tax", "total"]),
        [
            "2026-03-04|Acme Gas|EUR|110.00|19.70|129.70",
            "2026-03-09|Müller|EUR|-10.00|-1.90|-11.90",
            "2026-03-10|'=1+1|JPY|1200||1200",
            "2026-03-11|../x|EUR|5.00||5.00",
        ]
    );
    assert_eq!(
        pack.columns("totals.csv", &["currency", "by", "name", "total"])[..6],
        [
            "EUR|currency|all|122.80",
            "EUR|category|445 Utilities|129.70",
            "EUR|category|no category|-6.90",
            "EUR|tax rate|7%|10.70",
            "EUR|tax rate|19%|107.10",
            "EUR|tax rate|no rate stated|5.00",
        ]
    );
    let mut open = pack.columns("open.csv", &["vendor", "why"]);
    open.sort();
    assert_eq!(open, ["Doubtful|The amounts do not add up.", "Undated|The amounts do not add up."]);
    assert_eq!(
        pack.columns("not-booked.csv", &["status", "vendor"]),
        ["same_bill|Acme", "rejected|Personal"]
    );
    assert!(pack.columns("audit.csv", &["vendor", "step"]).contains(&"Personal|opened".into()));
    assert!(pack.text("README.txt").contains("EUR 122.80, of which tax 17.80. Bills: 3\n"));
}

#[tokio::test]
async fn each_row_names_its_original_and_a_rejected_file_stays_out() {
    let (_, pack) = export(&march().await, "de-DE").await;
    for file in ["ledger.csv", "open.csv"].into_iter().flat_map(|it| pack.columns(it, &["file"])) {
        assert!(pack.0[&file].starts_with(b"%PDF"), "{file}");
    }
    assert!(pack.0.keys().any(|name| name.starts_with("originals/2026-03-11 x 5.00 EUR r")));
    assert!(pack.0.keys().any(|name| name.starts_with("originals/same-bill/2026-03-05 Acme ")));
    assert!(!pack.0.keys().any(|name| name.contains("Personal") || name.contains("..")));
}

#[tokio::test]
async fn the_workbook_has_real_dates_and_numbers_and_no_formula() {
    let (_, pack) = export(&march().await, "de-DE").await;
    let workbook = Unzipped::of(pack.0["ledger.xlsx"].clone());
    let ledger = workbook.text("xl/worksheets/sheet1.xml");
    // 4 March 2026 is day 46,085 of Excel's calendar.
    for value in ["46085", "129.7", "-11.9"] {
        assert!(ledger.contains(&format!("\"><v>{value}</v>")), "{value}");
    }
    assert!(!ledger.contains("<f>"));
    let texts = workbook.text("xl/sharedStrings.xml");
    assert!(texts.contains("<t>=1+1</t>") && texts.contains("<t>0042</t>"));
}

#[tokio::test]
async fn xero_gets_negative_credits_and_no_reference_twice() {
    let (_, pack) = export(&march().await, "en-GB").await;
    assert!(pack.text("import/xero.csv").starts_with("*ContactName,EmailAddress,"));
    let columns = ["*InvoiceDate", "*DueDate", "*UnitAmount", "TaxAmount", "*AccountCode"];
    assert_eq!(
        pack.columns("import/xero.csv", &columns)[..3],
        [
            "04/03/2026|03/04/2026|10.00|0.70|445",
            "04/03/2026|03/04/2026|100.00|19.00|445",
            "09/03/2026|09/03/2026|-10.00|-1.90|",
        ]
    );
    let references = pack.columns("import/xero.csv", &["*InvoiceNumber"]);
    let [gas, gas_again, credit, yen, unnumbered] = references.as_slice() else { panic!() };
    assert!(gas == gas_again && gas != yen && yen.starts_with("0042-r"));
    assert!(credit == "CN-1" && unnumbered.starts_with("X-20260311-r"));
}

#[tokio::test]
async fn quickbooks_gets_a_file_for_each_currency_and_its_credits_apart() {
    let (_, pack) = export(&march().await, "en-US").await;
    let columns = ["Supplier", "Bill Date", "Account", "Line Amount", "Line Tax Code"];
    assert_eq!(
        pack.columns("import/quickbooks-EUR.csv", &columns),
        [
            "Acme Gas|03/04/2026|445 Utilities|10.00|7%",
            "Acme Gas|03/04/2026|445 Utilities|100.00|19%",
            "../x|03/11/2026|Uncategorized Expense|5.00|No tax",
        ]
    );
    assert_eq!(pack.columns("import/quickbooks-JPY.csv", &["Line Amount"]), ["1200"]);
    assert_eq!(
        pack.columns("import/quickbooks-credits.csv", &["Bill no.", "Line Amount"]),
        ["CN-1|10.00"]
    );
}

#[tokio::test]
async fn a_large_month_is_split_into_files_that_quickbooks_accepts() {
    let office = Office::new();
    for index in 0..101 {
        let number = Some(format!("A-VERY-LONG-INVOICE-NUMBER-{index}"));
        office.file(Bill { number, ..bill("Acme", "2026-03-04", "1.00 EUR") }).await;
    }
    let (_, pack) = export(&office, "").await;
    let [first, second] = ["import/quickbooks-EUR.csv", "import/quickbooks-EUR-2.csv"]
        .map(|name| pack.columns(name, &["Bill no."]));
    assert_eq!((first.len(), second.len()), (100, 1));
    let numbers: std::collections::BTreeSet<_> = first.iter().chain(&second).collect();
    assert!(numbers.len() == 101 && numbers.iter().all(|number| number.len() == 21));
}

#[tokio::test]
async fn a_lost_or_altered_original_is_reported_and_the_rest_is_packed() {
    let office = Office::new();
    let lost = office.file(bill("Lost", "2026-03-04", "1.00 EUR")).await.original;
    let altered = office.file(bill("Altered", "2026-03-05", "1.00 EUR")).await.original;
    office.store.delete(&lost.store_key()).await.unwrap();
    office.store.delete(&altered.store_key()).await.unwrap();
    office.store.create(&altered.store_key(), "%PDF-other".into(), "").await.unwrap();

    let (packed, pack) = export(&office, "").await;
    assert_eq!((packed.bills, packed.originals), (2, 0));
    let note = pack.text("README.txt");
    assert!(note.contains(&format!("The original of {} is missing.", lost.record())));
    assert!(note.contains(&format!("The original of {} has been altered.", altered.record())));
    assert!(note.contains(docket_export::INCOMPLETE));
    assert_eq!(export(&office, "").await.0.changes, None);
}

#[tokio::test]
async fn an_empty_month_gives_headers_alone() {
    let (packed, pack) = export(&Office::new(), "").await;
    assert_eq!((packed.bills, pack.text("ledger.csv").lines().count()), (0, 1));
}

#[tokio::test]
async fn no_control_character_reaches_any_file_of_the_pack() {
    let mut office = Office::new();
    (office.file_name, office.memo) = (CONTROLS, Some(CONTROLS));
    let doubts = vec![Doubt::new(DoubtKind::Ambiguous, CONTROLS)];
    let ignored = Status::Ignored { reason: CONTROLS.into() };
    for status in [Status::Filed, Status::Review { doubts }, ignored] {
        office.add(bill_with_controls(), status).await;
    }

    let (_, pack) = export(&office, "").await;
    let tables = Vec::from_iter(pack.0.keys().filter(|name| name.ends_with(".csv")));
    assert!(tables.len() >= 7 && !pack.0.keys().any(|name| name.contains(char::is_control)));
    for name in tables {
        let mut reader = csv::Reader::from_reader(pack.0[name].as_slice());
        let cells: String =
            reader.records().map(|row| row.unwrap().as_slice().to_owned()).collect();
        assert!(cells.contains(WITHOUT_CONTROLS), "{name}");
        assert!(!cells.contains(|c: char| c.is_control() || c == '\u{202e}'), "{name}: {cells:?}");
    }
    // A workbook would hold one as an escape, such as `_x001B_`.
    let texts = Unzipped::of(pack.0["ledger.xlsx"].clone()).text("xl/sharedStrings.xml");
    assert!(texts.contains(WITHOUT_CONTROLS) && !texts.contains("_x00"));
}

#[tokio::test]
async fn tax_that_is_known_not_to_be_reclaimable_is_imported_as_cost() {
    let office = Office::new();
    let at_19 = |vendor, day| taxed(bill(vendor, day, "119.00 EUR"), &[(dec!(19), None, dec!(19))]);
    office
        .file(Bill { vendor_tax_id: Some("DE136695976".into()), ..at_19("Proper", "2026-03-01") })
        .await;
    office.file(at_19("No tax id", "2026-03-02")).await;
    office
        .file(Bill { tax_notes: [TaxNote::OtherTax].into(), ..at_19("Insurer", "2026-03-03") })
        .await;
    office.file(Bill { kind: Kind::Receipt, ..at_19("Shop", "2026-03-04") }).await;

    let (_, unset) = export(&office, "de-DE").await;
    assert_eq!(unset.columns("import/xero.csv", &["TaxAmount"]), ["19.00", "19.00", "0.00"]);
    assert_eq!(unset.columns("import/paid.csv", &["Supplier", "Amount"]), ["Shop|100.00"]);
    assert!(unset.text("README.txt").contains("no own-tax-id"));

    let (_, pack) =
        export_with(&office, &[("DOCKET_LOCALE", "de-DE"), ("DOCKET_OWN_TAX_ID", "DE811907980")])
            .await;
    assert_eq!(pack.columns("import/xero.csv", &["*UnitAmount"]), ["100.00", "119.00", "119.00"]);
    assert_eq!(
        pack.columns("tax.csv", &["by", "treatment", "bills", "tax"])[..3],
        [
            "currency|all|4|76.00",
            "treatment|reclaimable|1|19.00",
            "treatment|not reclaimable|3|57.00"
        ]
    );
    let mut lacking = pack.columns("tax.csv", &["supplier", "note"]);
    lacking.retain(|line| line.contains("Lacks evidence"));
    assert!(
        matches!(&lacking[..], [one, other] if one.starts_with("No tax id|") && other.starts_with("Shop|"))
    );
}

#[tokio::test]
async fn a_bill_with_no_rate_is_summed_apart_and_named() {
    let (_, pack) = export(&march().await, "de-DE").await;
    let mut sums = pack.columns("tax.csv", &["by", "currency", "total"]);
    sums.retain(|line| line.starts_with("currency|"));
    assert_eq!(sums, ["currency|EUR|122.80", "currency|JPY|1200"]);
    assert!(pack.text("README.txt").contains("lack of a rate: =1+1, 1200 JPY"));
}
