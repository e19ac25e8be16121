use docket_standins::slack::{CHANNEL, Message, OWNER, Share, Trouble};

use crate::office::{Office, assert_says, doubtful, gas, hours, minutes, nth, sound};

pub fn digests(office: &Office) -> Vec<Message> {
    office.slack.posts().into_iter().filter(|post| post.thread_ts.is_none()).collect()
}

#[tokio::test]
async fn a_waiting_review_is_named_once_a_day_until_it_is_decided() {
    let office = Office::open();
    office.upload("fine.pdf", sound(nth(1))).await;
    let reply = office.upload("gas.pdf", doubtful(gas())).await;
    let mut counts = Vec::new();
    for wait in [1, 22, 1, 1, 10, 13] {
        office.sweep_after(hours(wait)).await;
        counts.push(digests(&office).len());
    }
    assert_eq!(counts, [0, 0, 1, 1, 1, 2]);
    assert_says(
        &digests(&office)[1].shown(),
        "1 document\n🔍 Acme Gas · 119.00 EUR · 2026-03-04 · in review · 2 days old",
    );

    office.press(OWNER, &reply, "approve").await;
    office.sweep_after(hours(24)).await;
    assert_eq!(digests(&office).len(), 2);
    office.audit().await;
}

#[tokio::test]
async fn failures_are_named_at_the_chosen_local_hour() {
    let office = Office::with(&[("time-zone", "America/New_York")]);
    office.slack.fail("download", Trouble::Unavailable, u32::MAX);
    office.upload("gas.pdf", sound(gas())).await;
    office.sweep_after(minutes(1)).await;
    assert_eq!(digests(&office), []);
    office.sweep_after(hours(3)).await;
    assert_says(&digests(&office)[0].shown(), "gas.pdf · could not be fetched");
}

#[tokio::test]
async fn a_digest_whose_response_was_lost_is_not_repeated() {
    for trouble in [Trouble::LoseResponse, Trouble::Unavailable] {
        let office = Office::open();
        office.upload("gas.pdf", doubtful(gas())).await;
        office.slack.fail("chat.postMessage", trouble, 1);
        office.clock.advance(hours(25));
        assert!(office.try_sweep().await.is_err());
        office.sweep_after(minutes(5)).await;
        office.sweep_after(minutes(5)).await;
        assert_eq!(digests(&office).len(), 1);
    }
}

#[tokio::test]
async fn a_bill_is_named_only_in_its_own_channel_unless_one_is_chosen() {
    for (chosen, expected) in [(None, vec![CHANNEL, "C0PAYROLL"]), (Some(CHANNEL), vec![CHANNEL])] {
        let office = Office::with(&[("digest-channel", chosen.unwrap_or_default())]);
        office.add_intake_channel("C0PAYROLL").await;
        office.upload("gas.pdf", doubtful(gas())).await;
        office.share(Share::of("pay.pdf", doubtful(nth(1))).in_channel("C0PAYROLL")).await;
        office.sweep_after(hours(25)).await;
        let digests = digests(&office);
        assert_eq!(digests.iter().map(|digest| &digest.channel).collect::<Vec<_>>(), expected);
        assert_eq!(digests[0].shown().contains("Vendor 1"), chosen.is_some());
    }
}
