//! Doubts that a supplier's booked bills answer, and those that they must not.

use docket_core::bill::Field;
use docket_core::decision::Action;
use docket_core::reading::DoubtKind::{Arithmetic, Contradicted, Unconfirmed};
use docket_simulation::papers::Paper;

use crate::story::{Story, category, total, vendor};

/// Read as the first of the names.
fn faint(number: &str, names: &[(&str, u16)]) -> Paper {
    Paper::invoice(names[0].0, number, number).unsure_of(Field::Vendor, names)
}

fn with_tax_id(paper: Paper, tax_id: &str) -> Paper {
    paper.with(|bill| bill.vendor_tax_id = Some(tax_id.into()))
}

fn status_on_arrival(story: &Story, paper: &Paper) -> &'static str {
    story.upload(paper);
    story.status(paper)
}

#[test]
fn a_name_that_was_approved_once_is_not_asked_about_again() {
    let story = Story::begin();
    let [first, waits, later] = ["10", "11", "12"].map(|it| faint(it, &[("Acme Gas", 600)]));
    assert_eq!([&first, &waits].map(|it| status_on_arrival(&story, it)), ["review"; 2]);
    story.decide(&first, Action::Approve);
    assert_eq!(status_on_arrival(&story, &later), "filed");
    assert!(story.record(&later).notes[0].contains("Acme Gas is a known supplier"));
}

#[test]
fn a_name_that_the_page_barely_suggests_or_that_has_a_known_rival_still_waits() {
    let story = Story::begin();
    story.upload(&Paper::invoice("Acme Gas", "1", "1"));
    story.upload(&Paper::invoice("Blue Cab", "2", "2"));
    for paper in [
        faint("10", &[("Acme Gas", 400)]),
        faint("11", &[("Corner Press", 600), ("Acme Gas", 300)]),
        faint("12", &[("Acme Gas", 600), ("Blue Cab", 300)]),
    ] {
        assert_eq!(status_on_arrival(&story, &paper), "review");
        assert_eq!(story.record(&paper).bill.vendor, paper.reading.bill.vendor);
    }
}

#[test]
fn a_tax_id_picks_its_supplier_from_the_rivals_and_bars_a_namesake() {
    let story = Story::begin();
    story.upload(&with_tax_id(Paper::invoice("Acme Gas", "1", "1"), "GB493016647"));
    let second = with_tax_id(faint("10", &[("Fresh Daily", 600), ("Acme Gas", 200)]), "493016647");
    assert_eq!(status_on_arrival(&story, &second), "filed");
    assert_eq!(story.record(&second).bill.vendor.as_deref(), Some("Acme Gas"));
    let namesake = with_tax_id(faint("11", &[("Acme Gas", 700)]), "GB102938475");
    assert_eq!(status_on_arrival(&story, &namesake), "review");
}

#[test]
fn a_bill_that_was_voided_or_renamed_vouches_for_nothing() {
    for undo in [Action::Void, vendor("Blue Cab")] {
        let (story, misread) = (Story::begin(), Paper::invoice("Stroud", "1", "1"));
        story.upload(&misread);
        story.decide(&misread, undo);
        assert_eq!(status_on_arrival(&story, &faint("10", &[("Stroud", 700)])), "review");
    }
}

#[test]
fn other_doubts_stay_and_the_answered_one_does_not_come_back() {
    let story = Story::begin();
    story.upload(&Paper::invoice("Acme Gas", "1", "1"));
    let (paper, mut disputed) =
        (faint("10", &[("Acme Gas", 700)]).doubtful(), faint("11", &[("Acme Gas", 700)]));
    disputed.reading.doubts[0].kind = Contradicted;
    story.upload_each(&[&paper, &disputed]);
    assert_eq!([&paper, &disputed].map(|it| story.doubts(it)), [[Arithmetic], [Contradicted]]);
    story.decide(&paper, total("12"));
    assert_eq!(story.status(&paper), "filed");
}

#[test]
fn a_currency_is_confirmed_only_while_the_supplier_has_used_no_other() {
    let story = Story::begin();
    let guessed = |number, chance| {
        Paper::invoice("Acme Gas", number, number).unsure_of(Field::Currency, &[("EUR", chance)])
    };
    assert_eq!(status_on_arrival(&story, &guessed("10", 700)), "review");
    story.upload(&Paper::invoice("Acme Gas", "1", "1"));
    assert_eq!(status_on_arrival(&story, &guessed("11", 700)), "filed");
    assert_eq!(status_on_arrival(&story, &guessed("12", 400)), "review");
    story.upload(&Paper::invoice("Acme Gas", "2", "2").with(|it| it.currency = "USD".parse().ok()));
    story.upload(&guessed("13", 700));
    assert_eq!(story.doubts(&guessed("13", 700)), [Unconfirmed]);
}

#[test]
fn a_confirmed_currency_is_doubted_again_for_another_vendor() {
    let story = Story::begin();
    let paper = Paper::invoice("Acme Gas", "10", "10")
        .unsure_of(Field::Currency, &[("EUR", 700)])
        .doubtful();
    story.upload_each(&[&Paper::invoice("Acme Gas", "1", "1"), &paper]);
    assert_eq!(story.doubts(&paper), [Arithmetic]);
    story.decide(&paper, vendor("Blue Cab"));
    assert_eq!(story.doubts(&paper), [Unconfirmed, Arithmetic]);
}

#[test]
fn the_doubt_about_a_name_that_was_once_wrong_outlasts_other_corrections() {
    let story = Story::begin();
    let [first, second] = ["1", "2"].map(|it| Paper::invoice("Stroud", it, it));
    story.upload(&first);
    story.decide(&first, vendor("Blue Cab"));
    story.upload(&second);
    story.decide(&second, category("Travel"));
    assert_eq!(story.doubts(&second), [Unconfirmed]);
    story.decide(&second, Action::Approve);
    assert_eq!(story.status(&second), "filed");
}

#[test]
fn an_invoice_does_not_unbook_the_receipt_that_vouches_for_it() {
    let story = Story::begin();
    let receipt = Paper::receipt("Acme Gas", "10").with(|it| it.quoted_invoice = Some("10".into()));
    let invoice = faint("10", &[("Acme Gas", 700)]);
    story.upload_each(&[&receipt, &invoice]);
    assert_eq!([&receipt, &invoice].map(|it| story.status(it)), ["filed", "review"]);
}
