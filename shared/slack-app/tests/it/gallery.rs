//! Every kind of message and view, as a person sees it and as Slack is sent it.
//! `tests/python/test_block_kit.py` gives the JSON snapshot to Slack's own SDK.

use std::collections::BTreeMap;

use docket_core::bill::Bill;
use docket_core::ids::ChannelId;
use docket_core::ports::{self, Chat, Notice};
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};
use docket_core::upload::Thread;
use docket_standins::slack::{BOOKKEEPER, CHANNEL, Message, OWNER, Share, Trouble, render};
use serde_json::{Value, json};

use crate::office::{Office, assert_says, bill, doubtful, gas, hours, nth, read_as, sound};

const HOSTILE: &str = "<!channel> =1+1 ../x *<https://a.example|b>* & co";

#[derive(Default)]
struct Gallery(Vec<(&'static str, Value)>);

impl Gallery {
    fn hang(&mut self, name: &'static str, message: &Message) {
        self.0.push((name, json!({ "text": message.text, "blocks": message.blocks })));
    }

    fn shown(&self) -> String {
        let shown = |(name, json): &(&str, Value)| {
            format!("## {name}\n{}\n", render(json["blocks"].as_array().unwrap()))
        };
        self.0.iter().map(shown).collect::<Vec<_>>().join("\n")
    }
}

async fn replies(office: &Office, gallery: &mut Gallery) {
    let filed =
        Bill { due_date: "2026-04-03".parse().ok(), category: Some("Utilities".into()), ..gas() };
    gallery.hang("filed", &office.upload("gas.pdf", sound(filed.clone())).await);
    gallery.hang("duplicate", &office.upload("gas (1).pdf", sound(filed)).await);
    let near = office.upload("photo.pdf", sound(gas())).await;
    gallery.hang("near duplicate", &near);
    gallery.hang("same bill", &office.press(BOOKKEEPER, &near, "same_bill").await);

    let review = office.upload("paper.pdf", doubtful(bill("Paper Mill", "P1", "7.50"))).await;
    gallery.hang("review", &review);
    office.press(BOOKKEEPER, &review, "edit").await;
    gallery.0.push(("form", office.slack.modal(BOOKKEEPER).unwrap()));
    office.send(office.slack.submit(BOOKKEEPER, &[("total", "7,60")])).await;
    gallery.hang("corrected", &office.current(&review));
    office.press(OWNER, &review, "reject").await;
    gallery.hang("stale button", office.slack.told(OWNER).last().unwrap());
    gallery.hang("voided", &office.press(OWNER, &office.current(&review), "void").await);

    let lunch = office.upload("lunch.pdf", doubtful(bill("Cafe", "9", "12.00"))).await;
    gallery.hang("rejected", &office.press(OWNER, &lunch, "reject").await);
    gallery.hang("unreadable", &office.upload("scan.pdf", "%PDF-1.7\n".into()).await);
    let verdict = Verdict::NotABill { reason: "It is a quote.".into() };
    let quote = read_as(&Reading { verdict, ..Reading::default() });
    gallery.hang("ignored", &office.upload("quote.pdf", quote).await);
    let damaged = read_as(&Reading::refused("The PDF is cut short."));
    gallery.hang("damaged", &office.upload("cut.pdf", damaged).await);
    gallery.hang("refused", &office.upload("empty.pdf", "".into()).await);

    office.reader.set_down(true);
    gallery.hang("failed", &office.upload("late.pdf", sound(nth(1))).await);
    office.reader.set_down(false);
    office.slack.fail("download", Trouble::Unavailable, u32::MAX);
    gallery.hang("not fetched", &office.upload("far.pdf", sound(nth(2))).await);
    office.slack.heal();
}

#[tokio::test]
async fn every_message_and_view() {
    let (office, mut gallery) = (Office::open(), Gallery::default());
    replies(&office, &mut gallery).await;

    let why = format!("why {}", office.record(&sound(gas())).await.id);
    for (name, command) in [
        ("help", "help"),
        ("search", "search march"),
        ("review list", "review"),
        ("why", &why),
        ("totals", "totals march"),
        ("due", "due"),
    ] {
        gallery.hang(name, &office.ask(OWNER, command).await);
    }
    office.sweep_after(hours(24)).await;
    gallery.hang("digest", office.slack.posts().last().unwrap());

    let notice = ports::Message::Notice(Notice {
        title: Some("Card declined".into()),
        text: HOSTILE.into(),
        level: Some("error".into()),
        link: Some("https://billing.example/a?b=1&c=2".into()),
    });
    let channel = Thread { channel: ChannelId::new(CHANNEL), root: None };
    office.client.post(&channel, "notice", &notice).await.unwrap();
    gallery.hang("notice", office.slack.posts().last().unwrap());

    office.send(office.slack.open_home(OWNER)).await;
    let home = office.slack.home(OWNER).unwrap();
    gallery.0.push(("home", json!({ "type": "home", "blocks": home.blocks })));

    insta::assert_snapshot!("shown", gallery.shown());
    let lines = BTreeMap::from_iter(gallery.0).into_iter().map(|entry| json!(entry).to_string());
    insta::assert_snapshot!("sent", lines.collect::<Vec<_>>().join("\n"));
}

/// Everything that Docket says about one bill whose every text is `text`.
async fn said_about(text: &str, doubts: usize) -> Vec<Message> {
    let office = Office::open();
    let some = || Some(text.to_owned());
    let bill = Bill {
        category: some(),
        iban: some(),
        due_date: "2026-04-03".parse().ok(),
        ..bill(text, text, "1.00")
    };
    let doubts = vec![Doubt::new(DoubtKind::Ambiguous, text); doubts];
    let name = format!("{text}.pdf");
    for tip in ["0.01", "0.02", "0.03"] {
        let reply =
            office.upload(&name, sound(Bill { tip: tip.parse().ok(), ..bill.clone() })).await;
        if reply.action_ids().contains(&"file_anyway") {
            office.press(OWNER, &reply, "file_anyway").await;
        }
    }
    let file = read_as(&Reading { bill, doubts, ..Reading::default() });
    let reply = office.upload(&name, file.clone()).await;
    office.share(Share::of(&name, file.clone()).saying(text)).await;
    office.upload(&name, "".into()).await;

    office.press(OWNER, &reply, "edit").await;
    assert!(office.slack.modal(OWNER).is_some());
    let why = format!("why {}", office.record(&file).await.id);
    for command in ["search march", "review", "totals march", &why] {
        office.ask(OWNER, command).await;
    }
    office.sweep_after(hours(25)).await;
    office.send(office.slack.open_home(OWNER)).await;
    [office.slack.posts(), office.slack.told(OWNER), vec![office.slack.home(OWNER).unwrap()]]
        .concat()
}

#[tokio::test]
async fn names_that_look_like_markup_formulas_or_paths_stay_text() {
    let said = said_about(HOSTILE, 1).await;
    assert_eq!(said.len(), 12);
    for message in said {
        assert_says(&message.shown(), "<!channel> =1+1 ../x ∗<https://a.example|b>∗ & co");
        assert!(!message.text.contains("<!") && !message.text.contains("<https://a."));
    }
}

#[tokio::test]
async fn the_longest_texts_still_fit_block_kit() {
    for unit in ["&", "\"", "😀", "<"] {
        let said = said_about(&format!("a{}", unit.repeat(199)), 40).await;
        assert!(said.iter().all(|message| !message.blocks.is_empty()), "{unit}");
    }
}
