//! The delivery, content and artefact defences.

use docket_core::decision::Subject;
use docket_core::summary::Outcome;
use docket_simulation::chaos::Mishap;
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use docket_standins::slack::{BOOKKEEPER, Share};

use crate::story::{Story, gas, total};

#[test]
fn racing_deliveries_and_copies_give_one_file_one_row_and_a_reply_each() {
    for cache_size in ["0", "16"] {
        let story = Story::with(Setup {
            variables: vec![("DOCKET_CACHE_SIZE", cache_size)],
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
    let subject = Subject::Record(gas().record());
    let trail = story.ask(|books, actor| async move { books.trail(&actor, &subject).await });
    let lines = trail.unwrap().into_iter().filter(|line| !line.is_routine);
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

#[test]
fn a_reply_that_a_frozen_worker_doubled_is_removed_and_the_other_kept_current() {
    let story = Story::begin();
    story.at_next("chat.postMessage", Mishap::Pause);
    let ts = story.upload(&gas());
    assert!(story.office.outside.slack.calls().iter().any(|call| call == "chat.delete"));
    story.decide(&gas(), total("191.00"));
    assert!(story.reply(&ts).contains("191.00"));
}

#[test]
fn an_edit_that_lands_after_a_newer_one_is_written_over() {
    let story = Story::begin();
    let ts = story.upload(&gas());
    story.at_next("chat.update", Mishap::Pause);
    for amount in ["191.00", "109.00"] {
        story.submit(BOOKKEEPER, &story.request(&gas(), total(amount))).unwrap();
        story.wait_minutes(1);
    }
    story.rest();
    assert!(story.reply(&ts).contains("109.00"), "{}", story.reply(&ts));
}

#[test]
fn a_command_that_is_run_again_adds_nothing_to_the_journal() {
    let story = Story::begin();
    let file = || story.run(|office| async move { office.file("gas.pdf", &gas()).await.unwrap() });
    assert_eq!(file()[0].outcome, Some(Outcome::Filed));
    let before = story.office.database.heads();
    assert_eq!(file()[0].outcome, Some(Outcome::Duplicate));
    assert_eq!(story.office.database.heads(), before);
}
