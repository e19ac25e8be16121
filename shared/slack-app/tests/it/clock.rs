//! One sweep by a clock that runs ahead, and then the right time again.

use docket_jobs::last_sweep;
use docket_standins::slack::Trouble;
use jiff::SignedDuration;

use crate::digest::digests;
use crate::office::{Office, doubtful, gas, hours, minutes, nth_share, sound};

async fn sweep_ahead(office: &Office, by: SignedDuration) {
    office.sweep_after(by).await;
    office.clock.advance(-by);
}

#[tokio::test]
async fn catch_up_still_finds_what_is_dropped_afterwards() {
    for (has_delivered, is_throttled) in [(true, false), (false, false), (true, true)] {
        let office = Office::open();
        if has_delivered {
            office.upload("gas.pdf", sound(gas())).await;
        }
        office.slack.fail("conversations.history", Trouble::Throttle(60), is_throttled.into());
        sweep_ahead(&office, hours(30 * 24)).await;
        let event = office.slack.share(nth_share(1));
        office.sweep_after(hours(1)).await;
        assert_eq!(office.slack.replies(&event.ts).len(), 1, "{has_delivered} {is_throttled}");
        office.audit().await;
    }
}

#[tokio::test]
async fn no_day_goes_without_its_digest() {
    let office = Office::open();
    office.upload("gas.pdf", doubtful(gas())).await;
    sweep_ahead(&office, hours(30 * 24 + 5)).await;
    for day in 1..=31 {
        office.sweep_after(hours(23)).await;
        office.sweep_after(hours(1)).await;
        assert_eq!(digests(&office).len(), 1 + day);
    }
    office.audit().await;
}

#[tokio::test]
async fn a_sweep_in_the_future_is_not_taken_for_the_latest() {
    let office = Office::open();
    let start = office.journal.now();
    office.sweep_after(minutes(0)).await;
    sweep_ahead(&office, hours(6)).await;
    office.clock.advance(hours(1));
    assert_eq!(last_sweep(&office.journal).await, Ok(Some(start)));
    office.sweep_after(minutes(0)).await;
    assert_eq!(last_sweep(&office.journal).await, Ok(Some(start + hours(1))));
}
