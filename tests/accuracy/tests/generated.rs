//! The accuracy gate: the built-in weights, on generated bills that they were not learned from.
//! A few of them cannot be read rightly: OCR has slipped, or the name or the total is missing.

use docket_accuracy::document::outcome;
use docket_accuracy::generate::{self, TEST_SEEDS};
use docket_accuracy::stand_in::StandIn;
use docket_core::bill::Field;
use docket_reader::rules::{self, rank::Weights};

#[derive(Debug, Default)]
struct Tally {
    bills: usize,
    filed: usize,
    /// Filed with the model's total.
    believed: usize,
    wrong: Vec<String>,
}

/// Every `step`th test seed. No bill may be turned away, whoever reads it.
fn tally(model: Option<StandIn>, step: usize) -> Tally {
    let mut tally = Tally::default();
    for document in TEST_SEEDS.step_by(step).map(generate::document) {
        let reading = match model {
            Some(model) => model.read(&document, Weights::built_in()),
            None => Some(rules::read(&document.text, document.context())),
        };
        let (Some(reading), label) = (reading, &document.label) else { continue };
        tally.bills += usize::from(label.is_bill());
        match outcome(&reading) {
            "filed" => {
                tally.filed += 1;
                let source = &reading.sources[&Field::Total];
                tally.believed += usize::from(model.is_some_and(|it| *source == format!("{it:?}")));
                let mistakes = label.mistakes(&reading);
                tally.wrong.extend(
                    (!mistakes.is_empty()).then(|| format!("{}: {mistakes:?}", label.file)),
                );
            }
            "review" => {}
            _ => assert!(!label.is_bill(), "{} was turned away", label.file),
        }
    }
    tally
}

#[test]
fn most_bills_are_filed_and_hardly_any_wrongly() {
    let tally = tally(None, 1);
    assert!(tally.filed * 100 >= tally.bills * 75, "{tally:?}");
    assert!(tally.wrong.len() * 100 <= tally.filed * 3, "{tally:?}");
}

#[test]
fn a_model_that_is_right_gets_more_filed() {
    let tally = tally(Some(StandIn::Right), 3);
    assert!(tally.filed * 100 >= tally.bills * 85 && tally.believed > 20, "{tally:?}");
    assert!(tally.wrong.len() * 100 <= tally.filed * 3, "{tally:?}");
}

#[test]
fn a_model_that_gives_the_tax_as_the_total_is_never_believed() {
    let tally = tally(Some(StandIn::TaxAsTotal), 3);
    assert!(tally.bills > 50 && tally.believed == 0, "{tally:?}");
}
