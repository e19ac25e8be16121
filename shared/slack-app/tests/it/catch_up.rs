use docket_core::ids::ChannelId;
use docket_core::ports::{Clock, FixedSecrets};
use docket_slack_app::{Backfilled, THREAD_WINDOW, backfill};
use docket_standins::slack::{BOT_USER, CHANNEL, Form, OWNER, Share, Trouble};
use jiff::Timestamp;

use crate::office::{Office, assert_says, doubtful, gas, hours, minutes, nth_share, sound};

/// Books whose first sweep has run.
async fn running() -> Office {
    let office = Office::open();
    office.sweep_after(minutes(0)).await;
    office
}

async fn backfill_since(office: &Office, since: Timestamp) -> Backfilled {
    let channel = ChannelId::new(CHANNEL);
    let found =
        backfill(&office.client, &office.books().await, &channel, since, |_, _| ()).await.unwrap();
    office.drain().await;
    found
}

#[tokio::test]
async fn dropped_events_are_caught_up_in_every_intake_channel_and_a_late_event_adds_nothing() {
    let office = running().await;
    office.add_intake_channel("C0TRAVEL").await;
    let forms = [Form::Upload, Form::Forward, Form::Stub, Form::Email, Form::EmailStub];
    let shares = forms.into_iter().enumerate().map(|(index, form)| nth_share(index).sent_as(form));
    let shares = shares.chain([nth_share(9).in_channel("C0TRAVEL")]);
    let events: Vec<_> = shares.map(|share| office.slack.share(share)).collect();
    office.slack.share(nth_share(10).in_channel("C0GENERAL"));

    office.sweep_after(minutes(5)).await;
    assert_eq!(office.filed().len(), 6);
    for event in &events {
        office.send(office.slack.retried(event, 3)).await;
    }
    office.sweep_after(minutes(5)).await;
    assert_eq!((office.filed().len(), office.slack.posts().len()), (6, 6));
    office.audit().await;
}

#[tokio::test]
async fn history_from_before_the_books_is_left_for_a_backfill() {
    let office = Office::open();
    office.slack.share(nth_share(0));
    office.clock.advance(hours(48));
    let since = office.clock.now();
    office.slack.share(nth_share(1));
    office.clock.advance(minutes(1));
    office.sweep_after(minutes(0)).await;
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.filed(), [""; 0]);

    let recent = backfill_since(&office, since).await;
    assert_eq!((recent.messages, recent.new.len(), recent.known.len()), (1, 1, 0));
    let everything = backfill_since(&office, Timestamp::MIN).await;
    assert_eq!((everything.new.len(), office.slack.posts().len()), (1, 2));
    assert_eq!(everything.known, recent.new);
}

#[tokio::test]
async fn books_that_were_used_before_their_first_sweep_are_caught_up_from_that_use() {
    let office = Office::open();
    office.upload("gas.pdf", sound(gas())).await;
    office.clock.advance(hours(1));
    office.slack.share(nth_share(1));
    office.sweep_after(hours(1)).await;
    assert_eq!(office.filed().len(), 2);
}

#[tokio::test]
async fn a_thread_is_followed_within_its_window() {
    let office = running().await;
    let old = office.slack.share(Share::default().saying("Last year's bills"));
    office.sweep_after(hours(30)).await;
    let recent = office.slack.share(Share::default().saying("This year's bills"));
    office.sweep_after(THREAD_WINDOW - hours(1)).await;

    office.slack.share(nth_share(1).in_thread(&old.ts));
    office.slack.share(nth_share(2).in_thread(&recent.ts));
    office.sweep_after(minutes(5)).await;
    assert_says(&office.slack.reply(&recent.ts).shown(), "Vendor 2");
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn dockets_own_files_and_deleted_files_are_passed_over() {
    let office = running().await;
    office.slack.share(nth_share(1).by(BOT_USER));
    let regretted = office.slack.share(nth_share(2));
    office.slack.workspace().delete_file(&regretted.file_ids[0]);
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.calls_to("chat.postMessage"), 0);
}

#[tokio::test]
async fn threads_that_hold_only_dockets_reply_cost_no_call() {
    let office = running().await;
    for index in 0..5 {
        office.share(nth_share(index)).await;
    }
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.calls_to("conversations.replies"), 0);
}

#[tokio::test]
async fn at_one_call_a_minute_every_channel_and_thread_is_still_caught_up() {
    let office = running().await;
    office.slack.workspace().slow_history = true;
    office.add_intake_channel("C0TRAVEL").await;
    let root = office.slack.share(Share::default().saying("Receipts"));
    for index in 0..20 {
        office.slack.share(nth_share(index));
        office.slack.share(nth_share(20 + index).in_thread(&root.ts));
        office.slack.share(nth_share(40 + index).in_channel("C0TRAVEL"));
    }
    for _ in 0..12 {
        office.sweep_after(minutes(5)).await;
    }
    assert_eq!((office.filed().len(), office.slack.posts().len()), (60, 60));
}

#[tokio::test]
async fn a_backfill_waits_out_the_slow_tier_and_a_short_outage() {
    let office = Office::open();
    office.slack.workspace().slow_history = true;
    for index in 0..40 {
        office.slack.share(nth_share(index));
    }
    office.slack.fail("conversations.history", Trouble::Unavailable, 2);
    assert_eq!(backfill_since(&office, Timestamp::UNIX_EPOCH).await.new.len(), 40);
}

#[tokio::test]
async fn a_long_history_is_read_over_several_sweeps_within_the_rate_limit() {
    let office = running().await;
    office.slack.workspace().page_size = Some(1);
    office.slack.share(nth_share(0));
    for _ in 0..60 {
        office.slack.share(Share::default().saying("Chatter"));
    }
    let before = office.calls_to("conversations.history");
    office.sweep_after(minutes(5)).await;
    office.sweep_after(minutes(0)).await;
    assert_eq!((office.calls_to("conversations.history") - before, office.filed().len()), (40, 0));
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn the_cursor_does_not_pass_what_a_failed_sweep_left_unread() {
    let office = running().await;
    let root = office.slack.share(nth_share(0));
    office.slack.share(nth_share(1).in_thread(&root.ts));
    office.slack.share(nth_share(2));
    office.clock.advance(hours(3));

    office.queue.set_down(true);
    assert!(office.try_sweep().await.is_err());
    office.queue.set_down(false);
    office.slack.fail("conversations.replies", Trouble::Unavailable, 1);
    assert!(office.try_sweep().await.is_err());
    office.sweep_after(hours(3)).await;
    assert_eq!((office.filed().len(), office.slack.posts().len()), (3, 3));
}

#[tokio::test]
async fn an_outage_of_a_month_loses_nothing() {
    let office = running().await;
    office.slack.share(nth_share(0));
    office.sweep_after(hours(30 * 24)).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn before_there_is_a_token_the_sweep_leaves_slack_alone() {
    let office = Office::with_secrets(&[], FixedSecrets::default());
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.slack.calls(), [""; 0]);
}

#[tokio::test]
async fn a_cursor_that_expires_does_not_end_a_backfill() {
    let office = Office::open();
    office.slack.workspace().page_size = Some(1);
    office.slack.workspace().cursors_expire = true;
    for index in 0..3 {
        office.slack.share(nth_share(index));
    }
    assert_eq!(backfill_since(&office, Timestamp::UNIX_EPOCH).await.new.len(), 3);
}

#[tokio::test]
async fn sharing_a_private_channel_doubles_no_reply_and_loses_none() {
    let office = running().await;
    office.slack.workspace().add_channel("G0PRIVATE", &[BOT_USER, OWNER]);
    let private = |share: Share| share.in_channel("G0PRIVATE");
    let answered = office.share(private(Share::of("gas.pdf", doubtful(gas())))).await;
    let (queued, dropped) =
        (office.slack.share(private(nth_share(1))), office.slack.share(private(nth_share(2))));
    office.accept(office.slack.signed(&queued)).await;

    office.slack.workspace().share_channel("G0PRIVATE");
    office.drain().await;
    office.sweep_after(minutes(5)).await;
    office.press(OWNER, &office.slack.reply(&answered.ts), "approve").await;

    for event in [answered, queued, dropped] {
        assert_says(&office.slack.reply(&event.ts).shown(), "Filed");
        assert_eq!(office.slack.reactions(&event.ts), ["white_check_mark"]);
    }
}
