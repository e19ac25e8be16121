use std::sync::Arc;

use docket_analyser::Analyser;
use docket_core::FaultKind;
use docket_core::bill::Field;
use docket_models::{ModelEndpoint, Vision};
use docket_standins::InProcess;
use docket_standins::models::{KEY, Models, Reply};
use docket_standins::samples::{Sample, text_pdf};

use crate::files::{grey, jpeg, locked, photo, tiff};
use crate::{
    GAS_BILL, VENDOR, analyser, assert_outcome, gas_bill, ocr_models, outcome, read, try_read,
};

const MODEL: &str = "anthropic:claude-haiku-5-5";

fn with_model() -> (Analyser, Models) {
    let model = Models::default();
    let endpoint = ModelEndpoint { url: Some("http://localhost".into()), key: Some(KEY.into()) };
    let http = Arc::new(InProcess(model.router()));
    let vision = Vision::over_http(MODEL.parse().unwrap(), &endpoint, http).unwrap();
    (analyser().with_model(Some(vision)), model)
}

fn faithful() -> Reply {
    Reply::reading_of(VENDOR, &gas_bill())
}

/// Sound arithmetic, on other figures than the page's.
fn invented(net: &str) -> Reply {
    Reply::reading_of(VENDOR, &gas_bill().item("Services", net))
}

/// A photo whose contents only the scripted model knows.
fn snapshot() -> Vec<u8> {
    jpeg(&grey(300, 400))
}

/// Nothing on it tells the seller from the buyer.
fn doubtful_pdf() -> Vec<u8> {
    let parties = format!("{VENDOR}                              Quill Studio GmbH");
    let facts = ["Invoice number: 0042", "Invoice date: 4 March 2026"];
    let sums = ["Subtotal   100.00 EUR", "VAT 19%   19.00 EUR", "Total   119.00 EUR"];
    text_pdf(&[&["Invoice", &parties][..], &facts, &sums].concat())
}

#[tokio::test]
async fn a_text_pdf_that_the_rules_prove_needs_no_call() {
    let (analyser, model) = with_model();
    model.script([Reply::IsOverloaded]);
    assert_eq!(outcome(&read(&analyser, &gas_bill().pdf()).await), GAS_BILL);
    assert_eq!(model.calls(), []);
}

#[tokio::test]
async fn an_answer_that_the_page_bears_out_settles_a_doubt_after_one_call() {
    assert_outcome(&read(&analyser(), &doubtful_pdf()).await, "review", "vendor");
    let (analyser, model) = with_model();
    model.script([faithful()]);

    let reading = read(&analyser, &doubtful_pdf()).await;

    assert_eq!(outcome(&reading), GAS_BILL);
    assert_eq!(reading.sources[&Field::Total], MODEL);
    assert_eq!(reading.model_calls.len(), 1);
    assert_eq!(model.calls()[0].pictures.len(), 1);
}

#[tokio::test]
async fn no_plausible_wrong_total_is_filed() {
    let bill: Sample = gas_bill().note("Cash 150.00 EUR").note("Change 31.00 EUR");
    let photo = jpeg(&photo(&bill.pdf(), 2.0));
    let alone = |total| faithful().but(&[("subtotal", ""), ("tax", ""), ("total", total)]);
    let wrong_answers = [
        faithful().but(&[("total", "191.00")]),
        faithful().but(&[("total", "119.01")]),
        invented("1000.00"),
        alone("100.00"),
        alone("150.00"),
        alone("19.00"),
        alone("-119.00"),
    ];
    let (analyser, model) = with_model();
    let analyser = analyser.with_ocr(ocr_models());
    let on_photo = wrong_answers.iter().map(|answer| (answer, photo.clone()));
    for (answer, file) in on_photo.chain([(&wrong_answers[3], doubtful_pdf())]) {
        model.script([answer.clone()]);
        let outcome = outcome(&read(&analyser, &file).await);
        assert!(outcome.starts_with("review"), "{answer:?} gave {outcome}");
    }
    model.script([faithful()]);
    assert_eq!(outcome(&read(&analyser, &photo).await), GAS_BILL);
}

#[tokio::test]
async fn without_ocr_a_photo_is_filed_when_a_different_prompt_agrees() {
    let (analyser, model) = with_model();
    model.script([faithful()]);

    let reading = read(&analyser, &snapshot()).await;

    assert_eq!((outcome(&reading).as_str(), reading.model_calls.len()), (GAS_BILL, 2));
    let calls = model.calls();
    assert!(calls[0].system != calls[1].system && calls[0].text != calls[1].text);
}

#[tokio::test]
async fn without_ocr_anything_short_of_sound_agreement_goes_to_review() {
    let unsound = faithful().but(&[("total", "191.00")]);
    let scripts = [
        [invented("700.00"), faithful()],
        [faithful(), Reply::Refuses],
        [unsound.clone(), unsound],
        [Reply::Refuses, faithful()],
    ];
    let (analyser, model) = with_model();
    for script in scripts {
        model.script(script.clone());
        let outcome = outcome(&read(&analyser, &snapshot()).await);
        assert!(outcome.starts_with("review"), "{script:?} gave {outcome}");
    }
}

#[tokio::test]
async fn after_a_refusal_a_person_starts_from_what_the_rules_found() {
    let (analyser, model) = with_model();
    model.script([Reply::Refuses]);

    let reading = read(&analyser, &doubtful_pdf()).await;

    assert_outcome(&reading, "review", "The model refused");
    assert_eq!((reading.sources[&Field::Total].as_str(), reading.model_calls.len()), ("text", 1));
}

#[tokio::test]
async fn an_outage_is_a_fault_and_never_a_reading() {
    let (analyser, model) = with_model();
    model.script([faithful(), Reply::IsOverloaded]);
    assert_eq!(try_read(&analyser, &snapshot()).await.unwrap_err().kind, FaultKind::Outage);
}

#[tokio::test]
async fn the_model_is_not_called_for_xml_or_a_locked_pdf() {
    let (analyser, model) = with_model();
    for file in [b"<Invoice/>".to_vec(), locked(&gas_bill().pdf())] {
        assert_eq!(read(&analyser, &file).await.model_calls, []);
    }
    assert_eq!(model.calls(), []);
}

#[tokio::test]
async fn pages_are_shrunk_and_counted_to_the_providers_limits() {
    let (analyser, model) = with_model();
    model.script([faithful()]);
    let mut pages = vec![grey(9000, 90)];
    pages.resize(21, grey(32, 32));

    assert_outcome(&read(&analyser, &tiff(&pages)).await, "review", "page");

    let pictures = &model.calls()[0].pictures;
    assert_eq!((pictures.len(), pictures[0]), (20, (2576, 26)));
}
