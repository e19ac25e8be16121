//! Outages, running out of attempts, and the sweep.

use docket_core::decision::{Action, Subject};
use docket_core::ports::Metric;
use docket_core::reading::Reading;
use docket_simulation::chaos::{Mishap, Plan, Service};
use docket_simulation::office::Setup;
use docket_simulation::papers::Paper;
use jiff::SignedDuration;

use crate::story::{Story, gas};

fn retry_all(story: &Story) -> Vec<Subject> {
    story.block(None);
    let failures = story.ask(|books, actor| async move {
        let failures = books.in_trouble(&actor).await.unwrap();
        for subject in &failures {
            assert!(books.retry(&actor, subject).await.unwrap());
        }
        failures
    });
    story.rest();
    failures
}

fn failures_announced(story: &Story) -> (usize, usize) {
    let outside = &story.office.outside;
    let metrics =
        outside.metrics.all().into_iter().filter(|metric| *metric == Metric::Failed).count();
    (
        metrics,
        outside.webhooks.all().iter().filter(|(_, body)| body.contains("document.failed")).count(),
    )
}

#[test]
fn an_hours_outage_of_any_one_service_needs_no_person() {
    for service in Service::ALL {
        let story = Story::begin();
        story.wait_minutes(6);
        story.office.chaos.follow(Plan { outage: Some(service), ..Plan::default() });
        let ts = story.drop_in(&gas());
        story.wait_minutes(60);
        story.block(None);
        story.wait_minutes(10);
        story.rest();
        assert!(story.reply(&ts).contains("Filed: Acme Gas"), "{service:?}");
        assert_eq!(story.booked_cents(), 11900, "{service:?}");
    }
}

#[test]
fn a_document_out_of_attempts_says_so_and_a_retry_resumes_at_the_failed_step() {
    let story = Story::begin();
    story.block(Some("create filed/"));
    let ts = story.upload(&gas());
    assert!(
        story.reply(&ts).contains("unreachable") && story.reply(&ts).contains("[Retry]"),
        "{}",
        story.reply(&ts)
    );
    assert_eq!(failures_announced(&story), (1, 1));

    assert_eq!(retry_all(&story), [Subject::Record(gas().record())]);
    assert!(story.reply(&ts).contains("Filed: Acme Gas"));
    assert_eq!(story.readings(), 1);
}

#[test]
fn sending_a_failed_document_again_retries_it() {
    let story = Story::begin();
    story.block(Some("read"));
    let first = story.upload(&gas());
    story.block(None);
    let second = story.upload(&gas());
    assert!(
        story.reply(&first).contains("Filed: Acme Gas")
            && story.reply(&second).contains("Already here")
    );
}

#[test]
fn a_file_that_cannot_be_fetched_fails_visibly_and_can_be_retried() {
    let story = Story::begin();
    story.block(Some("/download"));
    let ts = story.upload(&gas());
    assert!(story.reply(&ts).contains("Could not fetch"));
    assert_eq!(failures_announced(&story), (1, 1));
    retry_all(&story);
    assert!(story.reply(&ts).contains("Filed: Acme Gas"));
}

#[test]
fn a_reply_that_never_gets_through_is_listed_as_a_failure_and_the_bill_stays_filed() {
    let story = Story::begin();
    story.block(Some("chat.postMessage"));
    let ts = story.upload(&gas());
    assert_eq!(story.status(&gas()), "filed");
    assert!(matches!(retry_all(&story)[..], [Subject::Delivery(_)]));
    assert!(story.reply(&ts).contains("Filed: Acme Gas"));
}

#[test]
fn an_upload_that_reached_the_dead_letter_queue_before_any_stream_is_filed() {
    let story = Story::with(Setup { receives_max: 1, ..Setup::default() });
    story.block(Some("append delivery"));
    let ts = story.drop_in(&gas());
    story.wait_minutes(1);
    assert_eq!(story.office.queue.dead_letters_ever(), 1);
    // So that the catch-up cannot be what finds it.
    story.block(Some("conversations.history"));
    story.rest();
    assert!(story.reply(&ts).contains("Filed: Acme Gas"));
}

#[test]
fn a_retry_reads_again_only_a_file_in_which_nothing_could_be_read() {
    let story = Story::begin();
    for (paper, is_read_again) in [
        (Paper { reading: Reading::unreadable("No OCR."), ..gas() }, true),
        (gas().doubtful(), false),
    ] {
        let ts = story.upload(&paper);
        let (readings, subject) = (story.readings(), Subject::Record(paper.record()));
        story.ask(|books, actor| async move { books.retry(&actor, &subject).await.unwrap() });
        story.rest();
        assert_eq!(story.readings() > readings, is_read_again);
        assert!(story.reply(&ts).contains("Needs review"));
    }
}

#[test]
fn a_sweep_whose_catch_up_fails_does_not_count_as_one() {
    let story = Story::begin();
    let sweeps = || {
        story
            .office
            .outside
            .metrics
            .all()
            .iter()
            .filter(|metric| matches!(metric, Metric::Swept { .. }))
            .count()
    };
    story.block(Some("users.conversations"));
    story.wait_minutes(11);
    assert_eq!(sweeps(), 0);
    story.block(None);
    story.wait_minutes(5);
    assert_eq!(sweeps(), 1);
}

#[test]
fn a_broken_sheet_unbooks_nothing_and_holds_up_no_other_destination() {
    let story = Story::with(Setup { has_ledger: true, ..Setup::default() });
    story.upload(&gas());
    story.block(Some("/spreadsheets/"));
    story.ask(|books, _| async move { books.rebuild_all().await.unwrap() });
    story.drop_in(&Paper::receipt("Blue Cab", "23.50"));
    story.wait_minutes(1);
    assert_eq!(story.office.outside.ledger.as_ref().unwrap().totals().len(), 2);

    story.wait_minutes(300);
    assert!(story.record(&gas()).failure.unwrap().contains("Sheet"));
    assert_eq!((story.status(&gas()), story.totalled_cents()), ("filed", 14250));
    retry_all(&story);
    assert_eq!((story.record(&gas()).failure, story.booked_cents()), (None, 14250));
}

#[test]
fn reading_again_outdates_the_old_buttons_and_is_announced_anew() {
    let (story, paper) =
        (Story::begin(), Paper { reading: Reading::unreadable("No OCR."), ..gas() });
    story.upload(&paper);
    let (stale, subject) = (story.request(&paper, Action::Reject), Subject::Record(paper.record()));
    story.ask(|books, actor| async move { books.retry(&actor, &subject).await.unwrap() });
    story.rest();
    assert!(story.send(&stale).unwrap_err().reason.contains("it was read again"));
    let calls = story.office.outside.webhooks.all();
    assert_eq!(calls.iter().filter(|(_, body)| body.contains("document.needs_review")).count(), 2);
}

#[test]
fn work_that_a_wrong_clock_put_off_is_done_once_the_clock_is_right() {
    for mishap in [Mishap::CrashAfter, Mishap::LostResponse] {
        let story = Story::begin();
        story.at_next("create filed/", mishap);
        let office = story.office.clone();
        let file = async move { drop(office.file("gas.pdf", &gas()).await) };
        story.office.scheduler.spawn_skewed(SignedDuration::from_hours(30 * 24), file);
        story.rest();
        assert_eq!((story.files("filed/").len(), story.booked_cents()), (1, 11900), "{mishap:?}");
    }
}
