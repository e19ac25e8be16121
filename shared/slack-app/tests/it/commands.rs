use std::io::{Cursor, Read};

use docket_core::bill::Bill;
use docket_standins::slack::{BOOKKEEPER, OWNER, Trouble};

use crate::office::{Office, assert_says, bill, doubtful, gas, nth, sound};

async fn march() -> Office {
    let office = Office::open();
    office.upload("gas.pdf", sound(gas())).await;
    let dollars = Bill { currency: "USD".parse().ok(), ..bill("Hosting", "H1", "20.00") };
    office.upload("hosting.pdf", sound(dollars)).await;
    office.upload("paper.pdf", doubtful(bill("Paper", "P1", "7.50"))).await;
    office
}

#[tokio::test]
async fn search_finds_by_vendor_number_amount_and_month_and_answers_in_private() {
    let office = march().await;
    for query in ["search acme", "SEARCH 0042", "search 119,00", "find acme march"] {
        let answer = office.ask(OWNER, query).await;
        assert!(answer.is_ephemeral);
        assert_says(&answer.shown(), "1 document · filed: 119.00 EUR\n✅ Acme Gas");
    }
    assert_says(
        &office.ask(OWNER, "search acme february").await.shown(),
        "Nothing matches “acme”, February 2026.",
    );
    assert_says(
        &office.ask(OWNER, &format!("search {}", "a".repeat(5000))).await.shown(),
        "at most",
    );
    assert_eq!(office.slack.posts().len(), 3);
}

#[tokio::test]
async fn a_command_works_in_a_channel_that_docket_is_not_in() {
    let office = march().await;
    office.send(office.slack.command_in("C0GENERAL", OWNER, "search acme")).await;
    assert_says(&office.last_told(OWNER), "Acme Gas");

    office.slack.fail("respond", Trouble::Unavailable, 1);
    office.send(office.slack.command_in("C0GENERAL", OWNER, "search paper")).await;
    assert_says(&office.last_told(OWNER), "Paper");
}

#[tokio::test]
async fn totals_keep_currencies_apart_and_count_what_is_open() {
    let answer = march().await.ask(OWNER, "totals last month").await.shown();
    assert_says(&answer, "119.00 EUR in 1 bill, with 19.00 EUR tax\n20.00 USD in 1 bill");
    assert_says(&answer, "Not counted: 1 document still open.");
}

#[tokio::test]
async fn a_bill_approved_from_the_review_list_updates_its_thread() {
    let office = march().await;
    let list = office.ask(BOOKKEEPER, "review").await;
    office.press(BOOKKEEPER, &list, "approve").await;
    assert_says(&office.last_told(BOOKKEEPER), "Paper · 7.50 EUR · 2026-03-04\nYou approved it.");
    assert_says(&office.slack.posts()[2].shown(), "Filed: Paper");
    assert_eq!(office.ask(BOOKKEEPER, "review").await.shown(), "Nothing waits for review.");
}

#[tokio::test]
async fn reject_and_void_take_a_reason_which_the_reply_and_the_trail_show() {
    for (verb, file, done) in
        [("reject", doubtful(gas()), "Rejected"), ("void", sound(gas()), "Voided")]
    {
        let office = Office::open();
        let reply = office.upload("gas.pdf", file.clone()).await;
        let id = office.record(&file).await.id;
        let command =
            office.slack.command(OWNER, &format!("{verb} {id} Paid twice &amp; refunded"));
        office.send(command.clone()).await;
        office.send(command).await;

        assert_says(&office.last_told(OWNER), &format!("You {} it.", done.to_lowercase()));
        assert_eq!(office.record(&file).await.revision, 1);
        let by = format!("{done} by The Owner on 2026-04-01 09:00 UTC: Paid twice & refunded");
        assert_says(&office.current(&reply).shown(), &by);
        let trail = office.ask(OWNER, &format!("why {id}")).await.shown();
        assert_says(&trail, "Reason: Paid twice & refunded");
        let again = office.ask(OWNER, &format!("{verb} {id} Once more")).await.shown();
        assert_says(&again, "Nothing was changed.");
    }
}

#[tokio::test]
async fn mistakes_get_advice() {
    let office = Office::open();
    for (command, advice) in [
        ("why", "Name a record"),
        ("why r0000000000000000", "There is no record"),
        ("void because", "Name a record"),
        ("totals smarch", "2026-Q1"),
        ("export 2026-13", "not a period"),
        ("&lt;!channel&gt;", "There is no command \"<!channel>\""),
    ] {
        assert_says(&office.ask(OWNER, command).await.shown(), advice);
    }
}

#[tokio::test]
async fn the_export_arrives_as_a_direct_message_and_covers_last_month_by_default() {
    let office = march().await;
    assert_says(&office.ask(BOOKKEEPER, "export").await.shown(), "direct messages");
    let sent = office.slack.files_sent_to(BOOKKEEPER);
    let [(name, bytes)] = sent.as_slice() else { panic!("{sent:?}") };
    assert_eq!(name, "docket-2026-03.zip");
    let (mut zip, mut ledger) = (zip::ZipArchive::new(Cursor::new(bytes)).unwrap(), String::new());
    zip.by_name("ledger.csv").unwrap().read_to_string(&mut ledger).unwrap();
    assert!(ledger.contains("Acme Gas") && !ledger.contains("Paper"), "{ledger}");
}

#[tokio::test]
async fn a_bill_can_be_finished_in_app_home() {
    let office = march().await;
    office.send(office.slack.open_home(OWNER)).await;
    let home = office.slack.home(OWNER).unwrap();
    assert_says(&home.shown(), "Needs review: Paper");

    office.press(OWNER, &home, "edit").await;
    office.send(office.slack.submit(OWNER, &[("total", "7.60")])).await;
    let home = office.slack.home(OWNER).unwrap().shown();
    assert_says(&home, "You corrected it.\nWaiting for review\nNothing waits for review.");
    assert_says(&office.slack.posts()[2].shown(), "Filed: Paper · 7.60 EUR");
}

#[tokio::test]
async fn long_lists_are_cut_to_fit_and_say_so() {
    let office = Office::open();
    for index in 0..30 {
        office.upload("bill.pdf", doubtful(nth(index))).await;
    }
    assert_says(&office.ask(OWNER, "search vendor").await.shown(), "And 10 more.");
    assert_says(&office.ask(OWNER, "review").await.shown(), "And 25 more.");
    office.send(office.slack.open_home(OWNER)).await;
    assert_says(&office.slack.home(OWNER).unwrap().shown(), "And 24 more.");
}
