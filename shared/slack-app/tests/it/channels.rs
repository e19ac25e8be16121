use docket_books::settings::SettingSource;
use docket_core::ids::ChannelId;
use docket_core::job::Job;
use docket_slack_app::backfill;
use docket_standins::slack::{
    BOOKKEEPER, BYSTANDER, CHANNEL, OTHER_TEAM, OUTSIDER, OWNER, Trouble,
};
use jiff::Timestamp;

use crate::office::{Office, assert_says, gas, hours, minutes, nth_share, sound};

const RANDOM: &str = "C0RANDOM";

/// The usual channel has delivered a file, and Docket is in one more.
async fn with_a_second_channel() -> Office {
    let office = Office::open();
    office.join(RANDOM);
    office.upload("gas.pdf", sound(gas())).await;
    office
}

async fn setting(office: &Office) -> Option<String> {
    office.books().await.settings().text("intake-channels").map(str::to_owned)
}

#[tokio::test]
async fn the_first_channel_to_deliver_becomes_a_setting_with_a_history() {
    let office = with_a_second_channel().await;
    office.ask(BOOKKEEPER, "channels add #random").await;
    let books = office.books().await;
    let listed = books.settings().all.iter().find(|it| it.name == "intake-channels").unwrap();
    assert_eq!(
        (listed.value.as_deref(), listed.source),
        (Some("C0BILLS, C0RANDOM"), SettingSource::Books)
    );
    let changes = books.setting_changes(&books.docket_itself()).await.unwrap();
    let changes: Vec<_> = changes.iter().map(|it| (it.by.as_str(), it.from.as_deref())).collect();
    assert_eq!(changes, [("Docket", None), ("The Bookkeeper", Some(CHANNEL))]);
    office.audit().await;
}

#[tokio::test]
async fn of_two_workers_that_each_saw_no_intake_channel_one_wins() {
    let office = Office::open();
    let (one, other) = (office.books().await, office.books().await);
    let [bills, random] = [CHANNEL, RANDOM].map(ChannelId::new);
    assert_eq!(one.offer_channel(&random).await, Ok(true));
    assert_eq!(other.offer_channel(&bills).await, Ok(false));
    assert_eq!(other.offer_channel(&random).await, Ok(true));
}

#[tokio::test]
async fn files_in_another_channel_get_one_answer_and_can_still_be_backfilled() {
    let office = with_a_second_channel().await;
    office.slack.fail("chat.postMessage", Trouble::LoseResponse, 1);
    let event = office.share(nth_share(1).and("more.pdf", "more").in_channel(RANDOM)).await;
    office.send(office.slack.retried(&event, 1)).await;
    office.sweep_after(minutes(5)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "/docket channels add");
    assert_eq!((office.filed().len(), office.calls_to("download")), (1, 1));

    let (books, channel) = (office.books().await, ChannelId::new(RANDOM));
    backfill(&office.client, &books, &channel, Timestamp::UNIX_EPOCH, |_, _| ()).await.unwrap();
    office.drain().await;
    assert_eq!((office.filed().len(), setting(&office).await.unwrap()), (2, CHANNEL.into()));
    office.audit().await;
}

#[tokio::test]
async fn a_channel_is_caught_up_only_for_the_time_that_it_is_an_intake_channel() {
    let office = with_a_second_channel().await;
    let mut filed = Vec::new();
    for (index, command) in ["list", "add", "remove", "add"].into_iter().enumerate() {
        office.send(office.slack.command_in(RANDOM, OWNER, &format!("channels {command}"))).await;
        office.clock.advance(minutes(1));
        office.slack.share(nth_share(index).in_channel(RANDOM));
        office.sweep_after(minutes(1)).await;
        filed.push(office.filed().len());
    }
    assert_eq!(filed, [1, 2, 2, 3]);
}

#[tokio::test]
async fn joining_a_channel_brings_in_none_of_its_old_files() {
    let office = Office::open();
    office.sweep_after(minutes(0)).await;
    office.clock.advance(hours(1));
    office.slack.share(nth_share(1).in_channel(RANDOM));
    office.join(RANDOM);
    office.sweep_after(minutes(1)).await;
    office.share(nth_share(2).in_channel(RANDOM)).await;
    office.sweep_after(minutes(1)).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn with_every_event_dropped_only_one_channel_becomes_the_first() {
    let office = Office::open();
    office.join(RANDOM);
    office.sweep_after(minutes(0)).await;
    office.slack.share(nth_share(1));
    office.slack.share(nth_share(2).in_channel(RANDOM));
    office.sweep_after(minutes(5)).await;
    office.sweep_after(minutes(5)).await;
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn removing_the_last_channel_lets_no_other_take_its_place() {
    let office = with_a_second_channel().await;
    assert_says(&office.ask(OWNER, "channels remove").await.shown(), "from no channel");
    office.share(nth_share(1).in_channel(RANDOM)).await;
    assert_eq!((office.filed().len(), setting(&office).await.unwrap()), (1, "none".into()));
}

#[tokio::test]
async fn an_accepted_upload_is_finished_although_its_channel_is_removed() {
    let office = Office::open();
    office.slack.fail("download", Trouble::Unavailable, 1);
    let event = office.slack.upload("gas.pdf", sound(gas()));
    office.accept(office.slack.signed(&event)).await;
    let job = office.queue.inner.take().remove(0);
    assert!(office.worker.run(&job, office.deadline()).await.is_err());
    office.set("intake-channels", Some("none")).await;
    office.send(office.slack.retried(&event, 1)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "✅ Filed");
}

#[tokio::test]
async fn the_variable_names_the_channels_until_the_books_do() {
    let office = Office::with(&[("intake-channels", RANDOM)]);
    office.join(RANDOM);
    office.sweep_after(minutes(0)).await;
    office.share(nth_share(1)).await;
    office.slack.share(nth_share(2).in_channel(RANDOM));
    office.clock.advance(minutes(1));
    office.ask(OWNER, "channels add").await;
    office.sweep_after(minutes(5)).await;
    assert_eq!(
        (office.filed().len(), setting(&office).await.unwrap()),
        (1, "C0RANDOM, C0BILLS".into())
    );
}

#[tokio::test]
async fn mistakes_in_naming_a_channel_get_advice() {
    let office = with_a_second_channel().await;
    for (command, advice) in [
        ("channels add #general", "/invite @Docket"),
        ("channels add C0GENERAL", "/invite @Docket"),
        ("channels drop", "add or remove"),
        ("channels add <#C0BILLS|bills>", "Nothing was changed."),
    ] {
        assert_says(&office.ask(OWNER, command).await.shown(), advice);
    }
    assert_eq!(setting(&office).await.unwrap(), CHANNEL);
}

#[tokio::test]
async fn books_from_before_intake_channels_keep_each_channel_that_delivered() {
    for sweeps_first in [false, true] {
        let office = Office::open();
        for (index, channel) in [CHANNEL, "G0TRAVEL"].into_iter().enumerate() {
            office.join(channel);
            let event = office.slack.share(nth_share(index).in_channel(channel));
            office.accept(office.slack.signed(&event)).await;
            let Job::Uploads { uploads } = office.queue.inner.take().remove(0) else { panic!() };
            office.books().await.admit(&uploads[0]).await.unwrap();
            office.drain().await;
        }
        office.join(RANDOM);
        office.slack.share(nth_share(2));
        office.clock.advance(hours(1));
        assert_eq!(setting(&office).await, None);

        if sweeps_first {
            office.sweep_after(minutes(0)).await;
        }
        office.share(nth_share(3).in_channel(RANDOM)).await;
        office.share(nth_share(4).in_channel("G0TRAVEL")).await;
        office.sweep_after(minutes(5)).await;
        assert_eq!(setting(&office).await.unwrap(), "C0BILLS, G0TRAVEL");
        assert_eq!(office.filed().len(), 4);
    }
}

#[tokio::test]
async fn a_direct_message_is_taken_from_a_member_and_makes_no_intake_channel() {
    let office = Office::open();
    for (index, user, answer) in [(1, BYSTANDER, "✅ Filed"), (2, OUTSIDER, "Not filed")] {
        let direct = format!("D{user}");
        office.join(&direct);
        let event = office.share(nth_share(index).by(user).in_channel(&direct)).await;
        assert_says(&office.slack.reply(&event.ts).shown(), answer);
    }
    office.sweep_after(minutes(5)).await;
    assert_eq!((office.filed().len(), setting(&office).await), (1, None));
}

#[tokio::test]
async fn an_event_for_another_workspaces_installation_is_refused() {
    let office = Office::open();
    office.slack.fail("auth.test", Trouble::Unavailable, 1);
    let mut event = office.slack.upload("gas.pdf", sound(gas()));
    event.envelope["authorizations"][0]["team_id"] = OTHER_TEAM.into();
    office.send(office.slack.signed(&event)).await;
    assert_eq!(setting(&office).await, None);
    office.set("intake-channels", Some(CHANNEL)).await;
    office.send(office.slack.retried(&event, 1)).await;
    assert_eq!((office.store.files().len(), office.slack.posts().len()), (0, 0));
}

#[tokio::test]
async fn a_dead_letter_is_taken_in_only_from_an_intake_channel() {
    let office = with_a_second_channel().await;
    for (index, channel) in [RANDOM, CHANNEL].into_iter().enumerate() {
        let event = office.slack.share(nth_share(index).in_channel(channel));
        office.accept(office.slack.signed(&event)).await;
        office.rescue(&office.queue.inner.take().remove(0)).await.unwrap();
        office.drain().await;
        assert_eq!(office.filed().len(), 1 + index);
    }
}
