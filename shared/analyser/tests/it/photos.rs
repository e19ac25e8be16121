use docket_core::FaultKind;
use docket_core::bill::Field;
use docket_core::reading::DoubtKind;
use docket_ocr::{Engine, Picture};

use crate::files::{grey, jpeg, locked, photo, scanned_pdf, tiff};
use crate::{GAS_BILL, analyser, assert_outcome, gas_bill, ocr_models, outcome, read, try_read};

#[tokio::test]
async fn a_tilted_photo_is_read_whichever_way_up_it_is() {
    let (analyser, photo) = (analyser().with_ocr(ocr_models()), photo(&gas_bill().pdf(), 6.0));
    for quarters in 0..4 {
        let reading = read(&analyser, &jpeg(&photo.clone().turned(quarters))).await;
        assert_eq!(outcome(&reading), GAS_BILL, "turned {quarters} quarters");
        assert_eq!(reading.sources[&Field::Total], "ocr");
    }
}

#[test]
fn on_a_tilted_page_a_label_and_its_amount_share_a_line() {
    let engine = Engine::load(&ocr_models().unwrap()).unwrap();
    let picture = photo(&gas_bill().pdf(), -8.0).turned(1);
    let page = engine.read(&picture).unwrap();

    let word = |text| page.words.iter().find(|word| word.text == text).unwrap();
    let (label, amount) = (word("Total"), word("119.00"));
    assert!((label.top - amount.top).abs() < (label.bottom - label.top) / 3.0);
    assert!(label.right < amount.left && amount.confidence > 0.9);
    assert_eq!(page.quarter_turns, 3);

    // A second look at the same place finds the same word, and on another bill another.
    let dearer = photo(&gas_bill().printed_total("779.00").pdf(), -8.0).turned(1);
    assert_eq!(engine.read_again(&picture, amount).unwrap(), "119.00");
    assert_eq!(engine.read_again(&dearer, amount).unwrap(), "779.00");
}

#[tokio::test]
async fn the_foot_of_a_very_long_receipt_is_still_legible() {
    let bill = photo(&gas_bill().pdf(), 0.0);
    let paper = [&vec![255; bill.rgb().len() * 7], bill.rgb()].concat();
    let roll = Picture::from_samples(&paper, bill.width(), bill.height() * 8, 3).unwrap();

    let reading = read(&analyser().with_ocr(ocr_models()), &tiff(&[roll])).await;
    assert_eq!(reading.bill.money().unwrap().to_string(), "119.00 EUR");
}

#[tokio::test]
async fn a_scanned_pdf_is_rendered_and_recognised() {
    let scan = scanned_pdf(&photo(&gas_bill().pdf(), 1.0));
    assert_eq!(outcome(&read(&analyser().with_ocr(ocr_models()), &scan).await), GAS_BILL);
}

#[tokio::test]
async fn a_fax_is_read_past_its_cover_page() {
    let fax = tiff(&[grey(64, 64), photo(&gas_bill().pdf(), 0.0)]);
    assert_eq!(outcome(&read(&analyser().with_ocr(ocr_models()), &fax).await), GAS_BILL);
}

#[tokio::test]
async fn scanned_pages_past_the_limit_send_the_bill_to_review() {
    let mut pages = vec![photo(&gas_bill().pdf(), 0.0)];
    pages.resize(21, grey(32, 32));

    let reading = read(&analyser().with_ocr(ocr_models()), &tiff(&pages)).await;

    let doubts: Vec<_> = reading.doubts.iter().map(|doubt| doubt.kind).collect();
    assert_eq!(doubts, [DoubtKind::PagesUnread]);
    assert_eq!(reading.bill.money().unwrap().to_string(), "119.00 EUR");
}

#[tokio::test]
async fn with_neither_ocr_nor_a_model_a_photo_says_how_to_enable_one() {
    for file in [jpeg(&grey(300, 400)), scanned_pdf(&grey(300, 400))] {
        let reading = read(&analyser(), &file).await;
        assert_outcome(&reading, "review", "Run `docket models fetch` or set DOCKET_MODEL");
    }
}

#[tokio::test]
async fn a_wrong_models_folder_stops_photos_but_not_text() {
    let empty = tempfile::tempdir().unwrap();
    let analyser = analyser().with_ocr(Some(empty.path().into()));

    let fault = try_read(&analyser, &jpeg(&grey(300, 400))).await.unwrap_err();
    assert!(
        fault.kind == FaultKind::Misconfigured && fault.message.contains("det.onnx"),
        "{fault}"
    );
    assert_eq!(outcome(&read(&analyser, &gas_bill().pdf()).await), GAS_BILL);
}

#[tokio::test]
async fn half_a_photo_is_refused() {
    let whole = jpeg(&photo(&gas_bill().pdf(), 0.0));
    assert_outcome(&read(&analyser(), &whole[..whole.len() / 2]).await, "refused", "cut short");
}

#[tokio::test]
async fn a_locked_pdf_goes_to_review_with_the_reason() {
    assert_outcome(&read(&analyser(), &locked(&gas_bill().pdf())).await, "review", "password");
}
