//! The rule for decisions, and approval limits.

use docket_core::bill::{Field, Kind};
use docket_core::correction::Correction;
use docket_core::decision::{Action, DecisionRequest, Subject};
use docket_core::reading::{Doubt, DoubtKind};
use docket_core::record::Status;
use docket_simulation::chaos::Mishap;
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use docket_standins::slack::{BOOKKEEPER, OWNER};

use crate::story::{Story, category, correct, gas, number, total, vendor};

fn with_a_limit() -> Story {
    Story::with(Setup { variables: vec![("DOCKET_APPROVAL_LIMIT", "100 EUR")], ..Setup::default() })
}

#[test]
fn a_repeat_gets_the_first_answer_and_a_stale_request_a_refusal() {
    let (story, paper) = (Story::begin(), gas().doubtful());
    story.upload(&paper);
    let (approve, reject) =
        (story.request(&paper, Action::Approve), story.request(&paper, Action::Reject));
    assert_eq!([story.send(&approve), story.send(&approve)], [Ok(1), Ok(1)]);
    assert!(story.send(&reject).unwrap_err().reason.contains("approved it"));
    assert_eq!(story.booked_cents(), 11900);
}

#[test]
fn corrections_made_during_an_outage_are_applied_in_order() {
    let story = Story::begin();
    story.block(Some("batchUpdate"));
    let ts = story.drop_in(&gas());
    for amount in ["191.00", "109.00"] {
        story.wait_minutes(2);
        story.submit(BOOKKEEPER, &story.request(&gas(), total(amount))).unwrap();
    }
    assert_eq!(
        story.office.outside.slack.replies(&ts),
        [],
        "nothing is called filed until every destination has it"
    );
    story.block(None);
    story.rest();
    assert!(story.reply(&ts).contains("109.00 EUR"));
    assert_eq!((story.files("filed/").len(), story.booked_cents()), (1, 10900));
}

#[test]
fn a_worker_that_wakes_after_a_correction_leaves_no_outdated_copy() {
    let story = Story::begin();
    story.at_next("create filed/", Mishap::Pause);
    story.drop_in(&gas());
    story.wait_minutes(1);
    story.decide(&gas(), total("191.00"));
    assert_eq!(story.files("filed/"), [story.record(&gas()).path.unwrap()]);
}

#[test]
fn an_amount_above_the_limit_needs_someone_other_than_its_sender() {
    let story = with_a_limit();
    let by_sender = |action| {
        let answer = story.submit(OWNER, &story.request(&gas(), action));
        story.rest();
        answer
    };
    story.upload(&gas());
    assert!(
        by_sender(Action::Approve).unwrap_err().reason.contains("someone other than its sender")
    );
    by_sender(total("118.00")).unwrap();
    assert_eq!(story.status(&gas()), "review");
    story.decide(&gas(), Action::Approve);
    assert_eq!(story.booked_cents(), 11800);
    by_sender(total("1180.00")).unwrap();
    assert_eq!((story.status(&gas()), story.booked_cents()), ("review", 0));
}

#[test]
fn a_decision_that_cannot_be_booked_says_why() {
    let (story, undated) = (Story::begin(), gas().with(|bill| bill.date = None));
    story.upload(&undated);
    let refusal = |action| story.refusal(&undated, action);
    assert!(refusal(Action::Approve).contains("without: date"));
    assert!(refusal(Action::Void).contains("Reject it instead"));
    assert!(refusal(Action::SameBill { of: gas().record() }).contains("not one of the records"));
}

#[test]
fn a_correction_clears_only_the_doubts_of_the_fields_that_it_sets_or_confirms() {
    let (story, mut paper) = (Story::begin(), gas().doubtful());
    story.upload(&paper);
    story.decide(&paper, category("Utilities"));
    assert_eq!(story.doubts(&paper), [DoubtKind::Arithmetic]);
    story.decide(
        &paper,
        correct(Correction { confirmed: [Field::Total].into(), ..Correction::default() }),
    );
    assert_eq!(story.booked_cents(), 11900);

    paper = Paper::invoice("Blue Cab", "7", "23.50");
    paper.reading.doubts.push(Doubt::new(DoubtKind::Unreadable, "Two pages were not read."));
    story.upload(&paper);
    story.decide(&paper, vendor("Blue Cabs"));
    assert_eq!(story.doubts(&paper), [DoubtKind::Unreadable]);
}

#[test]
fn an_approver_sees_the_doubt_that_the_senders_edit_did_not_answer() {
    let (story, paper) = (with_a_limit(), gas().doubtful());
    story.upload(&paper);
    story.submit(OWNER, &story.request(&paper, category("Utilities"))).unwrap();
    assert!(story.doubts(&paper).contains(&DoubtKind::Arithmetic));
}

#[test]
fn rejecting_and_reopening_answers_no_doubt() {
    let (story, paper) = (Story::begin(), gas().doubtful());
    story.upload(&paper);
    story.decide(&paper, Action::Reject);
    story.decide(&paper, Action::Reopen);
    assert_eq!(story.doubts(&paper), [DoubtKind::Reopened, DoubtKind::Arithmetic]);
}

#[test]
fn a_match_that_no_longer_holds_is_refused_at_the_decision() {
    let (story, other) = (Story::begin(), Paper::invoice("Acme Gas", "0042", "55.00"));
    story.upload(&gas());
    story.upload(&other);
    story.decide(&gas(), number("9731"));
    for action in
        [Action::Replace { earlier: gas().record() }, Action::SameBill { of: gas().record() }]
    {
        assert!(story.refusal(&other, action).contains("has changed since it was matched"));
    }
    story.decide(&other, Action::Approve);
    assert_eq!(story.booked_cents(), 17400);
}

#[test]
fn a_booked_bill_keeps_precedence_over_its_copy_in_review() {
    let kind = correct(Correction { kind: Some(Kind::Receipt), ..Correction::default() });
    for change in [vendor("Acme Gas Works"), kind] {
        let story = Story::begin();
        story.upload(&gas());
        story.upload(&gas().photographed());
        story.decide(&gas(), change);
        assert_eq!((story.status(&gas()), story.booked_cents()), ("filed", 11900));
    }
}

#[test]
fn replacing_one_of_three_copies_does_both_halves() {
    let (story, third) = (Story::begin(), gas().photographed().photographed());
    for paper in [&gas(), &gas().photographed(), &third] {
        story.upload(paper);
    }
    story.decide(&third, Action::Replace { earlier: gas().record() });
    assert_eq!((story.status(&gas()), story.status(&third)), ("voided", "filed"));
}

#[test]
fn a_chain_of_copies_leads_to_the_booked_bill() {
    let (story, second) = (Story::begin(), gas().photographed());
    for paper in [&gas(), &second, &second.photographed()] {
        story.upload(paper);
    }
    story.decide(&second.photographed(), Action::SameBill { of: second.record() });
    story.decide(&second, Action::SameBill { of: gas().record() });
    assert_eq!(story.verify(false).findings, []);
    assert_eq!(story.record(&second).status, Status::SameBill { of: gas().record() });
}

#[test]
fn the_trail_says_what_changed_and_why_a_bill_was_voided() {
    let story = Story::begin();
    story.upload(&gas());
    story.decide(&gas(), total("191.00"));
    let reason = Some("Cancelled by the vendor".to_owned());
    story.send(&DecisionRequest { reason, ..story.request(&gas(), Action::Void) }).unwrap();
    let subject = Subject::Record(gas().record());
    let trail = story.ask(|books, actor| async move { books.trail(&actor, &subject).await });
    let text: String = trail.unwrap().into_iter().map(|line| line.text + "\n").collect();
    assert!(text.contains("from 119.00 to 191.00") && text.contains("Cancelled by"), "{text}");
}

#[test]
fn replacing_a_copy_in_review_does_not_book_the_bill_beside_the_filed_one() {
    let (story, third) = (Story::begin(), gas().photographed().photographed());
    for paper in [&gas(), &gas().photographed(), &third] {
        story.upload(paper);
    }
    story.decide(&third, Action::Replace { earlier: gas().photographed().record() });
    story.decide(&third, category("Utilities"));
    assert_eq!((story.status(&third), story.booked_cents()), ("review", 11900));
}

#[test]
fn only_a_reviewer_changes_an_account_and_adding_the_first_unbooks_nothing() {
    let story = Story::with(Setup {
        variables: vec![("DOCKET_REVIEWERS", BOOKKEEPER)],
        ..Setup::default()
    });
    let account = |iban: Option<&str>| {
        correct(Correction { iban: Some(iban.map(str::to_owned)), ..Correction::default() })
    };
    story.upload(&gas());
    story.decide(&gas(), account(Some("DE89370400440532013000")));
    assert_eq!(story.status(&gas()), "filed");

    let forged = Paper::invoice("Acme Gas", "7731", "55.00").paid_into("DE-FAKE");
    story.upload(&forged);
    let denial = story.submit(OWNER, &story.request(&forged, account(None))).unwrap_err();
    assert!(denial.reason.contains("reviewers"), "{denial}");
}

#[test]
fn a_sender_cannot_void_a_bill_by_correcting_it_into_review() {
    let variables = vec![("DOCKET_REVIEWERS", BOOKKEEPER), ("DOCKET_APPROVAL_LIMIT", "200 EUR")];
    let story = Story::with(Setup { variables, ..Setup::default() });
    story.upload(&gas());
    story.submit(OWNER, &story.request(&gas(), total("219.00"))).unwrap();
    let denial = story.submit(OWNER, &story.request(&gas(), Action::Reject)).unwrap_err();
    assert!(denial.reason.contains("reviewers"), "{denial}");
}
