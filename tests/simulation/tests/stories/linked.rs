//! Several papers for one cost.

use docket_core::bill::Kind;
use docket_core::correction::Correction;
use docket_core::decision::{Action, Verb};
use docket_core::ids::RequestId;
use docket_core::reading::{DoubtKind, Piece};
use docket_simulation::papers::Paper;
use rust_decimal::Decimal;

use crate::story::{Story, correct};

fn invoice(number: &str, total: &str) -> Paper {
    Paper::invoice("Marlin Press", number, total)
}

fn following(earlier: &str, paper: Paper) -> Paper {
    paper.with(|bill| bill.preceding_invoice = Some(earlier.into()))
}

fn receipt_for(number: &str, total: &str) -> Paper {
    Paper::receipt("Marlin Press", total)
        .dated(3, 9)
        .with(|it| it.quoted_invoice = Some(number.into()))
}

fn replace(earlier: &Paper) -> Action {
    Action::Replace { earlier: earlier.record() }
}

fn owed(story: &Story, paper: &Paper) -> Decimal {
    story.record(paper).settlement().unwrap().owed()
}

#[test]
fn a_replaced_bill_stays_replaced_and_hands_on_its_payments() {
    let (story, first) = (Story::begin(), invoice("57", "600"));
    let (second, third) =
        (following("57", invoice("58", "630")), following("58", invoice("59", "660")));
    story.upload(&first);
    let record = first.record();
    story
        .ask(|books, actor| async move {
            books.pay(&actor, &RequestId::new("1"), &record, None, None).await
        })
        .unwrap();
    for (paper, earlier) in [(&second, &first), (&third, &second)] {
        story.upload(paper);
        assert!(!story.record(paper).allows(Verb::SameBill));
        story.decide(paper, replace(earlier));
    }
    let again = first.photographed();
    story.upload(&again);
    assert_eq!(story.record(&again).status.matches().collect::<Vec<_>>(), [&third.record()]);
    assert!(story.refusal(&again, replace(&third)).contains("follows this one"));
    story.decide(&again, Action::SameBill { of: third.record() });
    assert_eq!((story.totalled_cents(), owed(&story, &third)), (66_000, 60.into()));
}

#[test]
fn a_credit_note_and_a_replacement_take_the_original_off_once() {
    let (original, reissue) = (invoice("57", "600"), following("57", invoice("58", "660")));
    let credit = following("57", invoice("C1", "-600")).with(|bill| bill.kind = Kind::CreditNote);
    let story = Story::begin();
    story.upload_each(&[&original, &credit, &reissue]);
    assert_eq!(story.totalled_cents(), 66_000);

    let story = Story::begin();
    story.upload_each(&[&original, &reissue]);
    story.decide(&reissue, replace(&original));
    story.upload(&credit);
    assert_eq!((story.doubts(&credit), story.totalled_cents()), (vec![DoubtKind::Unusual], 66_000));
}

#[test]
fn a_final_invoice_replaces_its_deposits_together() {
    let deposit = |number, total| invoice(number, total).with(|bill| bill.is_deposit = true);
    let (story, one, other) = (Story::begin(), deposit("1", "300"), deposit("2", "200"));
    let last = invoice("3", "1200").with(|bill| bill.prepaid = Some(500.into()));
    story.upload_each(&[&one, &other, &last]);
    story.decide(&last, replace(&one));
    assert_eq!(story.totalled_cents(), 50_000);
    story.decide(&last, replace(&other));
    assert_eq!((story.totalled_cents(), owed(&story, &last)), (120_000, 700.into()));
}

#[test]
fn a_pair_keeps_who_paid_and_can_be_parted() {
    let (story, bill, receipt) = (Story::begin(), invoice("57", "45"), receipt_for("57", "45"));
    story.upload(&receipt);
    story.decide(
        &receipt,
        correct(Correction { payer: Some(Some("Ada".into())), ..Correction::default() }),
    );
    story.upload(&bill);
    story.decide(&bill, Action::SameBill { of: receipt.record() });
    assert_eq!((story.status(&bill), story.status(&receipt)), ("filed", "same_bill"));
    assert_eq!(story.record(&bill).settlement().unwrap().owed_to_payer(), 45.into());

    let story = Story::begin();
    story.upload_each(&[&bill, &receipt]);
    assert_eq!(owed(&story, &bill), 0.into());
    story.decide(&receipt, Action::Reopen);
    assert_eq!((story.status(&receipt), owed(&story, &bill)), ("review", 45.into()));
}

#[test]
fn voiding_a_paired_invoice_says_that_its_receipt_is_not_booked() {
    let (story, bill, receipt) = (Story::begin(), invoice("57", "45"), receipt_for("57", "45"));
    story.upload_each(&[&bill, &receipt]);
    story.decide(&bill, Action::Void);
    assert!(story.record(&bill).notes.concat().contains(receipt.record().as_str()));
    story.decide(&receipt, Action::Reopen);
    story.decide(&receipt, Action::Approve);
    assert_eq!((story.totalled_cents(), story.record(&bill).notes), (4500, Vec::new()));
}

#[test]
fn a_subscription_with_receipts_and_two_coffees_need_nobody() {
    let story = Story::begin();
    for month in 1..=3 {
        let number = format!("S-{month}");
        story.upload(&receipt_for(&number, "49").dated(month, 4));
        story.upload(&invoice(&number, "49").dated(month, 4));
    }
    for number in ["11", "12"] {
        story.upload(
            &Paper::receipt("Kestrel Coffee", "3").with(|it| it.number = Some(number.into())),
        );
    }
    assert_eq!(story.ask(|books, actor| async move { books.waiting(&actor).await }).unwrap(), []);
    assert_eq!(story.totalled_cents(), 5_500);
}

#[test]
fn joined_halves_are_one_bill_and_a_failed_split_changes_nothing() {
    let (story, top, bottom) =
        (Story::begin(), invoice("57", "20").doubtful(), invoice("57", "120"));
    story.upload_each(&[&bottom, &top]);
    story.decide(&bottom, Action::Split { pieces: vec![Piece::Pages(vec![9])] });
    assert_eq!(story.status(&bottom), "filed");
    let seen = [&top, &bottom].map(|paper| (paper.record(), story.record(paper).revision));
    story
        .ask(|books, actor| async move { books.join(&actor, &RequestId::new("j"), &seen).await })
        .unwrap();
    story.rest();
    let whole = Paper::joined(&[top.clone(), bottom.clone()]);
    assert_eq!(
        [&top, &bottom, &whole].map(|it| story.status(it)),
        ["superseded", "superseded", "filed"]
    );
    assert_eq!(story.booked_cents(), 12_000);
}
