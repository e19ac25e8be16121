//! The rule for decisions, and approval limits.

use docket_core::decision::{Action, Answer, Correction, DecisionRequest};
use docket_core::upload::{Person, Route};
use docket_pipeline::Policy;
use docket_simulation::chaos::Mishap;
use docket_simulation::office::Setup;
use docket_standins::slack::OWNER;

use crate::story::{Story, correct, gas};

fn total(amount: &str) -> Action {
    correct(Correction { total: amount.parse().ok(), ..Correction::default() })
}

fn reason(answer: Answer) -> String {
    let Answer::Refused { reason } = answer else { panic!("it was accepted") };
    reason
}

#[test]
fn a_repeat_gets_the_first_answer_and_a_stale_request_a_refusal() {
    let (story, paper) = (Story::begin(), gas().doubtful());
    story.upload(&paper);
    let (approve, reject) =
        (story.request(&paper, Action::Approve), story.request(&paper, Action::Reject));
    assert_eq!(
        [story.send(&approve), story.send(&approve)],
        [const { Answer::Accepted { revision: 1 } }; 2]
    );
    assert!(reason(story.send(&reject)).contains("approved it"));
    assert_eq!(story.booked_cents(), 11900);
}

#[test]
fn corrections_made_during_an_outage_are_applied_in_order() {
    let story = Story::begin();
    story.block(Some("batchUpdate"));
    let ts = story.drop_in(&gas());
    for amount in ["191.00", "109.00"] {
        story.wait_minutes(2);
        let request = story.request(&gas(), total(amount));
        let answer = story.run(|office| async move { office.desk.decide(&request).await.unwrap() });
        assert!(matches!(answer, Answer::Accepted { .. }), "{answer:?}");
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
    let policy = Policy { approval_limits: "100 EUR".parse().unwrap(), ..Policy::default() };
    let story = Story::with(Setup { policy, ..Setup::default() });
    let by_sender = |action| {
        story.send(&DecisionRequest {
            by: Person::new(Route::Slack, OWNER),
            ..story.request(&gas(), action)
        })
    };
    story.upload(&gas());
    assert!(reason(by_sender(Action::Approve)).contains("someone other than its sender"));
    by_sender(total("118.00"));
    assert_eq!(story.status(&gas()), "review");
    story.decide(&gas(), Action::Approve);
    assert_eq!(story.booked_cents(), 11800);
    by_sender(total("1180.00"));
    assert_eq!((story.status(&gas()), story.booked_cents()), ("review", 0));
}

#[test]
fn a_decision_that_cannot_be_booked_says_why() {
    let (story, undated) = (Story::begin(), gas().with(|bill| bill.date = None));
    story.upload(&undated);
    let refusal = |action| reason(story.send(&story.request(&undated, action)));
    assert!(refusal(Action::Approve).contains("without: date"));
    assert!(refusal(Action::Void).contains("Reject it instead"));
    assert!(refusal(Action::SameBill { of: gas().record() }).contains("not one of the records"));
}
