//! What the people in a channel learn from Docket's messages there.

use docket_core::bill::Bill;
use docket_standins::slack::{
    BOOKKEEPER, BYSTANDER, CHANNEL, Message, OUTSIDER, OWNER, Share, Trouble,
};
use serde_json::json;

use crate::digest::digests;
use crate::office::{Office, assert_says, bill, doubtful, gas, hours, nth, sound};

const OTHER: &str = "C0OTHER";
const KNOWN_IBAN: &str = "DE89370400440532013000";
const NEW_IBAN: &str = "GB29NWBK60161331926819";

fn earlier() -> Bill {
    Bill { iban: Some(KNOWN_IBAN.into()), ..bill("Acme Gas", "0042", "777.77") }
}

/// The bookkeeper has filed [`earlier`] in the usual channel, and there is a second one.
async fn with_an_earlier_bill() -> Office {
    let office = Office::open();
    office.add_intake_channel(OTHER).await;
    office.share(Share::of("confidential.pdf", sound(earlier())).by(BOOKKEEPER)).await;
    office
}

/// A copy of the earlier bill, a near duplicate of it, and a bill with a new bank account.
async fn replies_to(office: &Office, user: &str, channel: &str) -> Vec<Message> {
    let new_account = Bill { iban: Some(NEW_IBAN.into()), ..bill("Acme Gas", "0099", "5.00") };
    let mut replies = Vec::new();
    for bill in [earlier(), gas(), new_account] {
        let share = Share::of("bill.pdf", sound(bill)).by(user).in_channel(channel);
        replies.push(office.slack.reply(&office.share(share).await.ts));
    }
    replies
}

/// Looks at all that Slack was sent, the buttons' values included.
#[track_caller]
fn assert_keeps(message: &Message, secrets: &[&str]) {
    let sent = json!([message.text, message.blocks]).to_string().replace(' ', "");
    for secret in secrets {
        assert!(!sent.contains(secret), "{secret} in {sent}");
    }
}

const OF_THE_EARLIER: [&str; 5] = ["777.77", "confidential", "Bookkeeper", "DE89", CHANNEL];

#[tokio::test]
async fn a_shared_channel_learns_nothing_of_other_records_or_of_bank_accounts() {
    for user in [OUTSIDER, OWNER] {
        let office = with_an_earlier_bill().await;
        office.slack.workspace().channels.get_mut(OTHER).unwrap().is_shared = true;
        let replies = replies_to(&office, user, OTHER).await;
        for reply in &replies {
            assert_keeps(reply, &OF_THE_EARLIER);
            assert_keeps(reply, &["GB29"]);
        }
        assert_says(&replies[0].shown(), "Already here: bill.pdf");
        assert_says(&replies[1].shown(), "It may repeat another bill.");
        assert_says(&replies[2].shown(), "must confirm its bank details");
        assert_eq!(replies[2].action_ids(), ["edit", "reject"]);
        let private = office.ask(OWNER, "review").await.shown();
        assert!(private.contains("777.77") && private.contains("DE89"), "{private}");
    }
}

#[tokio::test]
async fn a_reply_in_a_shared_channel_stays_discreet_when_it_is_edited() {
    for (button, after) in [("same_bill", "Kept, not booked again"), ("replace", "✅ Filed")] {
        let office = with_an_earlier_bill().await;
        let event =
            office.share(Share::of("a.pdf", sound(gas())).by(OUTSIDER).in_channel(OTHER)).await;
        office.press(OWNER, &office.ask(OWNER, "review").await, button).await;
        let reply = office.slack.reply(&event.ts);
        assert_says(&reply.shown(), after);
        assert_keeps(&reply, &[office.record(&sound(earlier())).await.id.as_str()]);
    }

    let (office, file) = (Office::open(), sound(earlier()));
    let event = office.share(Share::of("a.pdf", file.clone()).by(OUTSIDER)).await;
    office.press(OWNER, &office.slack.reply(&event.ts), "edit").await;
    office.send(office.slack.submit(OWNER, &[("number", "43")])).await;
    assert_eq!(office.record(&file).await.bill.iban.unwrap(), KNOWN_IBAN);
    assert_keeps(&office.slack.reply(&event.ts), &["DE89"]);
    office.ask(OWNER, &format!("void {} Overcharged", office.record(&file).await.id)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "Voided");
    assert_keeps(&office.slack.reply(&event.ts), &["Overcharged"]);
}

#[tokio::test]
async fn what_slack_will_not_say_counts_against_showing_more() {
    for method in ["conversations.info", "users.info"] {
        for trouble in [Trouble::Unavailable, Trouble::Error("missing_scope".into())] {
            let office = with_an_earlier_bill().await;
            office.slack.fail(method, trouble, u32::MAX);
            for reply in replies_to(&office, OWNER, OTHER).await {
                assert_keeps(&reply, &OF_THE_EARLIER);
            }
        }
    }
}

#[tokio::test]
async fn a_member_learns_of_another_record_only_in_the_channel_where_it_was_posted() {
    let office = with_an_earlier_bill().await;
    for reply in replies_to(&office, BYSTANDER, OTHER).await {
        assert_keeps(&reply, &OF_THE_EARLIER);
    }
    office.send(office.slack.open_home(BYSTANDER)).await;
    assert_keeps(&office.slack.home(BYSTANDER).unwrap(), &OF_THE_EARLIER);
    for command in ["review", "search acme", "totals march"] {
        assert_keeps(&office.ask(BYSTANDER, command).await, &OF_THE_EARLIER);
    }

    let replies = replies_to(&with_an_earlier_bill().await, BYSTANDER, CHANNEL).await;
    assert_says(&replies[0].shown(), "confidential.pdf");
    assert_says(&replies[1].shown(), "777.77");
    assert_keeps(&replies[2], &["DE89"]);
}

#[tokio::test]
async fn a_reviewers_upload_is_answered_in_full_even_after_a_hiccup() {
    let office = with_an_earlier_bill().await;
    office.slack.fail("conversations.info", Trouble::Unavailable, 1);
    let replies = replies_to(&office, OWNER, OTHER).await;
    for (reply, detail) in replies.iter().zip(["confidential.pdf", "777.77", "DE89"]) {
        assert_says(&reply.shown(), detail);
    }
}

#[tokio::test]
async fn a_shared_channel_gets_a_digest_of_its_own_uploads_even_if_it_is_the_chosen_one() {
    let office = Office::with(&[("digest-channel", OTHER)]);
    office.add_intake_channel(OTHER).await;
    office.upload("gas.pdf", doubtful(gas())).await;
    office.share(Share::of("a.pdf", doubtful(nth(1))).by(OUTSIDER).in_channel(OTHER)).await;
    office.file_by_command(doubtful(nth(2))).await;
    office.sweep_after(hours(25)).await;

    let [internal, shared] = &digests(&office)[..] else { panic!("{:?}", digests(&office)) };
    assert_says(&shared.shown(), "1 document\n🔍 Vendor 1");
    assert_says(&internal.shown(), "2 documents\n🔍 Acme Gas");
    assert_says(&internal.shown(), "And 1 more.");
    assert_keeps(internal, &["Vendor"]);
}
