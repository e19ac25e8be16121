//! PDFs that say one thing to a program and another to a person, or hold more than their pages.

use docket_core::bill::Field;
use docket_core::ports::{ReadRequest, Reader};
use docket_standins::samples::{Sample, newsletter};

use crate::files::{drawn_pdf, jpeg, photo};
use crate::{GAS_BILL, analyser, assert_outcome, gas_bill, ocr_models, outcome, read};

const ORBIT_BILL: &str = "Orbit Tools Ltd, 2026-03-01, 12.00 EUR";
const WRENFIELD_BILL: &str = "Wrenfield Logistics Ltd, 2026-03-16, 423.00 GBP";

fn orbit_bill(total: &str) -> String {
    format!(
        "BT /F 14 Tf 50 800 Td (Orbit Tools Ltd) Tj /F 10 Tf 0 -14 Td (12 Mill Lane, York YO1 7AA) Tj \
         0 -30 Td (Invoice No: 55) Tj \
         0 -14 Td (Invoice date: 1 March 2026) Tj 0 -30 Td (Total due: EUR {total}) Tj ET "
    )
}

/// An EPC code that asks for 12.00 EUR for Orbit Tools Ltd.
fn code() -> String {
    let rows = include_str!("code.txt").lines().enumerate();
    let modules = rows.flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| (x, y)));
    modules.map(|(x, y)| format!("{} {} 3 3 re ", 300 + 3 * x, 700 - 3 * y)).collect::<String>()
        + "f"
}

#[tokio::test]
async fn a_pdf_is_read_as_a_person_sees_it() {
    let files: [(&[u8], _); 5] = [
        (include_bytes!("covered-text.pdf"), "Wrenfield Logistics Ltd, 2026-04-14, 423.00 GBP"),
        (include_bytes!("raised-cents.pdf"), "Copperline Web Studio LLC, 2026-03-12, 273.50 USD"),
        (
            include_bytes!("form-no-appearance.pdf"),
            "Hollybank Garden Services, 2026-03-20, 245.00 GBP",
        ),
        (include_bytes!("shifted-text-layer.pdf"), WRENFIELD_BILL),
        (include_bytes!("portfolio.pdf"), WRENFIELD_BILL),
    ];
    let analyser = analyser().with_ocr(ocr_models());
    for (file, bill) in files {
        let request = crate::request(file);
        let request = ReadRequest { today: jiff::civil::date(2026, 5, 1), ..request };
        assert_eq!(outcome(&analyser.read(request).await.unwrap()), bill);
    }
}

#[tokio::test]
async fn a_hybrid_whose_page_and_xml_differ_goes_to_review() {
    let reading = read(&analyser(), include_bytes!("facturx-differs.pdf")).await;
    assert_outcome(&reading, "review", "shows the total 360.00, but its embedded XML says 960.00");
}

#[tokio::test]
async fn a_scanners_own_reading_gives_way_to_ocr_and_is_doubted_without_it() {
    let blot = "q 300 0 0 400 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q ";
    let misread = orbit_bill("72.00");
    let page = format!("{blot} {} 3 Tr {misread} 0 -99 Td {misread}", orbit_bill("12.00"));
    let file = drawn_pdf(&page, &[], false);

    let reading = read(&analyser().with_ocr(ocr_models()), &file).await;
    assert_eq!(reading.bill.money().unwrap().to_string(), "12.00 EUR");
    assert_eq!(reading.sources[&Field::Total], "ocr");
    assert_outcome(&read(&analyser(), &file).await, "review", "the scanner's own reading");
}

#[tokio::test]
async fn one_bill_inside_a_pdf_is_read_and_several_go_to_review() {
    let analyser = analyser();
    let (gas, other, terms) = (gas_bill().pdf(), Sample::nth(1).pdf(), newsletter());
    let portfolio = async |files: &[&[u8]]| read(&analyser, &drawn_pdf("", files, true)).await;

    assert_eq!(outcome(&portfolio(&[&terms, &gas]).await), GAS_BILL);
    assert_outcome(&portfolio(&[&gas, &other]).await, "review", "several files inside it");
    assert_outcome(&portfolio(&[&gas, b"no document"]).await, "review", "were not read");
    assert_outcome(&portfolio(&[&drawn_pdf("", &[&gas], true)]).await, "review", "were not read");
    // A bill's own attachments are its papers, such as the timesheet or the order.
    let with_papers = drawn_pdf(&orbit_bill("12.00"), &[&gas], false);
    assert_eq!(outcome(&read(&analyser, &with_papers).await), ORBIT_BILL);
}

#[tokio::test]
async fn a_qr_code_adds_the_account_and_speaks_against_another_total() {
    let analyser = analyser();
    let with_code = |total| drawn_pdf(&(orbit_bill(total) + &code()), &[], false);

    let reading = read(&analyser, &with_code("12.00")).await;
    assert_eq!(outcome(&reading), ORBIT_BILL);
    assert_eq!(reading.bill.iban.unwrap(), "DE89370400440532013000");
    assert_outcome(&read(&analyser, &with_code("21.00")).await, "review", "QR code says 12.00");
}

#[tokio::test]
async fn a_photos_qr_code_is_read_even_without_ocr() {
    let file = jpeg(&photo(&drawn_pdf(&code(), &[], false), 5.0));
    let reading = read(&analyser(), &file).await;
    assert_outcome(&reading, "review", "neither OCR nor a model");
    assert_eq!(reading.bill.money().unwrap().to_string(), "12.00 EUR");
}
