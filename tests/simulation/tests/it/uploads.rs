//! The delivery, content and artefact defences.

use docket_core::decision::Subject;
use docket_pipeline::Policy;
use docket_simulation::chaos::Mishap;
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use docket_standins::slack::Share;

use crate::story::{Story, gas};

#[test]
fn racing_deliveries_and_copies_give_one_file_one_row_and_a_reply_each() {
    for cache_capacity in [0, 16] {
        let story = Story::with(Setup {
            policy: Policy { cache_capacity, ..Policy::default() },
            ..Setup::default()
        });
        let event = story.office.outside.slack.upload("gas.pdf", gas().bytes());
        let mut messages: Vec<_> = (0..5).map(|_| story.drop_in(&gas())).collect();
        messages.push(event.ts.clone());
        story.run(|office| async move {
            let deliveries =
                (0..20).map(|_| office.request(office.outside.slack.signed(&event).to("")));
            futures::future::join_all(deliveries).await
        });
        story.rest();

        assert_eq!(
            messages.iter().filter(|ts| story.reply(ts).contains("Already here")).count(),
            5
        );
        assert_eq!(
            (story.files("filed/").len(), story.booked_cents(), story.readings()),
            (1, 11900, 1)
        );
    }
}

#[test]
fn the_trail_says_why_a_copy_was_skipped() {
    let story = Story::begin();
    story.upload(&gas());
    story.upload(&gas());
    let trail = story
        .run(|office| async move { office.desk.explain(&Subject::Record(gas().record())).await });
    let lines = trail.unwrap().unwrap().into_iter().filter(|line| !line.is_routine);
    insta::assert_snapshot!(
        lines.map(|line| format!("{:<11} {}\n", line.kind, line.text)).collect::<String>()
    );
}

#[test]
fn a_post_whose_response_was_lost_is_found_and_not_repeated() {
    for mishap in [Mishap::LostResponse, Mishap::CrashAfter, Mishap::LandsLate] {
        let story = Story::begin();
        story.at_next("chat.postMessage", mishap);
        let ts = story.upload(&gas());
        assert!(story.reply(&ts).contains("Filed: Acme Gas"), "{mishap:?}");
    }
}

#[test]
fn a_saved_reading_is_not_paid_for_again() {
    let story = Story::begin();
    story.at_next("create filed/", Mishap::CrashAfter);
    story.upload(&gas());
    assert_eq!((story.status(&gas()), story.readings()), ("filed", 1));
}

#[test]
fn bad_files_are_answered_and_hold_up_nothing_beside_them() {
    let story = Story::begin();
    let share = Share::of("empty.pdf", "")
        .and("notes.pdf", "milk, eggs")
        .and("cut.pdf", "%PDF-{")
        .and("gas.pdf", gas().bytes());
    let ts = story.office.share(share).ts;
    story.rest();
    let replies = story.office.outside.slack.replies(&ts);
    for (reply, words) in
        replies.iter().zip(["is empty", "not a document", "cut short", "Filed: Acme Gas"])
    {
        assert!(reply.shown().contains(words), "{}", reply.shown());
    }
    assert_eq!((replies.len(), story.files("filed/").len()), (4, 1));
}

#[test]
fn each_attachment_of_an_email_file_is_a_delivery_of_its_own() {
    let story = Story::begin();
    story.at_next("append delivery unpacked", Mishap::CrashBefore);
    let ts = story
        .office
        .share(Share::of("bills.eml", Paper::email(&[gas(), Paper::receipt("Blue Cab", "23.50")])))
        .ts;
    story.rest();
    assert_eq!((story.office.outside.slack.replies(&ts).len(), story.booked_cents()), (2, 14250));
}

#[test]
fn a_file_that_kills_the_parser_twice_goes_to_review_with_the_reason() {
    let story = Story::begin();
    let ts = story.upload(&Paper { kills_the_parser: true, ..gas() });
    assert!(
        story.reply(&ts).contains("Needs review") && story.reply(&ts).contains("ran out of memory")
    );
    assert_eq!(story.readings(), 2);
}

#[test]
fn a_reading_without_a_total_is_not_filed_although_the_reader_has_no_doubt() {
    let story = Story::begin();
    let ts = story.upload(&gas().with(|bill| bill.total = None));
    assert!(story.reply(&ts).contains("Not found on the page: total."));
    assert_eq!(story.files("filed/"), [""; 0]);
}
