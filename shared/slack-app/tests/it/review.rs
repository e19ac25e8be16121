use docket_core::bill::{Bill, Field, Kind};
use docket_core::correction::Correction;
use docket_core::decision::Action;
use docket_core::record::Status;
use docket_standins::slack::{BOOKKEEPER, Message, OWNER, Share, Trouble};
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::office::{Office, assert_says, bill, doubtful, gas, minutes, sound};

/// Opens the form and submits it. Returns Docket's answer, which is empty if it closes the form.
async fn edit(office: &Office, reply: &Message, typed: &[(&str, &str)]) -> String {
    office.press(BOOKKEEPER, reply, "edit").await;
    office.send(office.slack.submit(BOOKKEEPER, typed)).await
}

#[tokio::test]
async fn approving_files_the_bill_and_the_reply_says_who_did() {
    let office = Office::open();
    let event = office.share(Share::of("gas.pdf", doubtful(gas()))).await;
    let reply = office.slack.reply(&event.ts);
    assert_eq!(reply.action_ids(), ["approve", "edit", "reject"]);
    assert_eq!((office.filed().len(), office.slack.reactions(&event.ts)), (0, vec!["mag".into()]));

    let reply = office.press(BOOKKEEPER, &reply, "approve").await;
    assert_says(&reply.shown(), "Approved by The Bookkeeper");
    assert_eq!(reply.action_ids(), ["edit", "void"]);
    assert_eq!(office.slack.reactions(&event.ts), ["white_check_mark"]);
    assert_eq!((office.filed().len(), office.slack.posts().len()), (1, 1));
    assert_eq!(office.slack.told(BOOKKEEPER), []);
}

#[tokio::test]
async fn of_two_reviewers_at_once_the_second_is_told_in_private() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    office.accept(office.slack.click(BOOKKEEPER, &reply, "approve")).await;
    office.send(office.slack.click(OWNER, &reply, "reject")).await;
    assert_says(
        &office.last_told(OWNER),
        "Nothing was changed. It has changed since you saw it: The Bookkeeper approved it.",
    );
    assert_eq!(office.slack.told(OWNER)[0].thread_ts, reply.thread_ts);
    assert_eq!(office.record(&file).await.status, Status::Filed);
}

#[tokio::test]
async fn a_double_click_and_a_repeated_request_each_decide_once() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    let click = office.slack.click(OWNER, &reply, "approve");
    office.send(click.clone()).await;
    office.send(click).await;
    assert_eq!(office.slack.told(OWNER), []);
    office.press(OWNER, &reply, "approve").await;
    assert_says(&office.last_told(OWNER), "The Owner approved it");
    assert_eq!(office.record(&file).await.revision, 1);
}

#[tokio::test]
async fn a_bill_can_be_rejected_reopened_filed_voided_and_reopened() {
    let office = Office::open();
    let mut reply = office.upload("gas.pdf", doubtful(gas())).await;
    for (button, expected) in [
        ("reject", "Rejected:"),
        ("reopen", "Needs review:"),
        ("approve", "Filed:"),
        ("void", "Voided:"),
        ("reopen", "Needs review:"),
    ] {
        reply = office.press(OWNER, &reply, button).await;
        assert_says(&reply.shown(), expected);
    }
    assert_eq!(office.slack.posts().len(), 1);
}

#[tokio::test]
async fn a_copy_of_a_rejected_bill_offers_to_reopen_it() {
    let office = Office::open();
    let first = office.upload("gas.pdf", doubtful(gas())).await;
    office.press(OWNER, &first, "reject").await;
    let copy = office.upload("again.pdf", doubtful(gas())).await;
    assert_says(&office.press(OWNER, &copy, "reopen").await.shown(), "Status: needs review.");
    assert_says(&office.current(&first).shown(), "Needs review:");
}

#[tokio::test]
async fn the_form_takes_amounts_and_dates_as_people_type_them() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    let typed = [
        ("total", " 1.234,50 € "),
        ("date", "5 March"),
        ("number", ""),
        ("due_date", "30.4.26"),
        ("confirm", "tax"),
    ];
    assert_eq!(edit(&office, &reply, &typed).await, "");

    assert_says(&office.current(&reply).shown(), "Filed: Acme Gas · 1234.50 EUR · 2026-03-05");
    let changes = Box::new(Correction {
        total: "1234.50".parse().ok(),
        currency: "EUR".parse().ok(),
        date: "2026-03-05".parse().ok(),
        number: Some(None),
        due_date: Some("2026-04-30".parse().ok()),
        confirmed: [Field::Tax].into(),
        ..Correction::default()
    });
    assert_eq!(office.record(&file).await.decided.unwrap().action, Action::Correct { changes });
}

#[tokio::test]
async fn a_doubt_stays_until_its_field_is_changed_or_ticked() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    edit(&office, &reply, &[("category", "Heating")]).await;
    let reply = office.current(&reply);
    assert_says(&reply.shown(), "Needs review:");
    assert_says(&reply.shown(), "The lines do not add up to the total.");

    edit(&office, &reply, &[("confirm", "total")]).await;
    assert_says(&office.current(&reply).shown(), "Filed: Acme Gas · 119.00 EUR");
    let why = format!("why {}", office.record(&file).await.id);
    assert_says(&office.ask(OWNER, &why).await.shown(), "corrected it: total confirmed.");
}

#[tokio::test]
async fn a_bill_that_has_not_reached_the_sheet_is_still_filed() {
    let office = Office::with(&[("sheet", "not a spreadsheet")]);
    let reply = office.upload("gas.pdf", sound(gas())).await;
    assert_says(&reply.shown(), "✅ Filed: Acme Gas");
    assert_says(&reply.shown(), "⚠️ It has not reached the Sheet");
    assert!(reply.action_ids().contains(&"retry"));
    assert_says(&office.ask(OWNER, "totals march").await.shown(), "119.00 EUR in 1 bill");
    assert_says(&office.ask(OWNER, "review").await.shown(), "Filed: Acme Gas");
}

#[tokio::test]
async fn each_mistyped_field_gets_its_own_error_and_nothing_is_decided() {
    let (office, file) = (Office::open(), doubtful(gas()));
    let reply = office.upload("gas.pdf", file.clone()).await;
    let errors = async |typed: &[(&str, &str)]| {
        let answer: Value = serde_json::from_str(&edit(&office, &reply, typed).await).unwrap();
        assert_eq!(answer["response_action"], "errors");
        answer["errors"].clone()
    };
    let typed =
        [("total", "lots"), ("date", "3/4/2026"), ("vendor", " "), ("iban", "DE00 1234 5678")];
    let fields: Vec<_> = errors(&typed).await.as_object().unwrap().keys().cloned().collect();
    assert_eq!(fields.len(), 4);
    assert!(typed.iter().all(|(id, _)| fields.iter().any(|field| field == id)), "{fields:?}");
    let too_much =
        json!({ "tax": "The tax, 19.00, is more than the total, 11.90, which includes it." });
    assert_eq!(errors(&[("total", "11.90")]).await, too_much);
    let yen = errors(&[("currency", "JPY"), ("tax", ""), ("total", "119.5")]).await;
    assert!(yen["total"].is_string(), "{yen}");
    assert_eq!(office.record(&file).await.revision, 0);
}

#[tokio::test]
async fn an_untouched_amount_is_not_read_again_in_the_offices_locale() {
    let office = Office::with(&[("locale", "de-DE")]);
    let file = doubtful(Bill { currency: "KWD".parse().ok(), ..bill("Souk", "7", "1.500") });
    let reply = office.upload("souk.pdf", file).await;
    edit(&office, &reply, &[("date", "3/4/2025"), ("kind", "credit_note"), ("confirm", "total")])
        .await;
    assert_says(&office.current(&reply).shown(), "Souk · -1.500 KWD · 2025-04-03");
}

#[tokio::test]
async fn an_unreadable_file_cannot_be_approved_until_it_is_filled_in() {
    let (office, file) = (Office::open(), "%PDF-1.7\nscan".into());
    let reply = office.upload("scan.pdf", Clone::clone(&file)).await;
    assert_eq!(reply.action_ids(), ["edit", "reject"]);
    let typed = [
        ("vendor", "Cafe"),
        ("total", "4,20"),
        ("currency", "€"),
        ("date", "yesterday"),
        ("kind", "receipt"),
    ];
    assert_eq!(edit(&office, &reply, &typed).await, "");
    assert_says(&office.current(&reply).shown(), "Filed: Cafe · 4.20 EUR · 2026-03-31");
    assert_eq!(office.record(&file).await.bill.kind, Kind::Receipt);
}

#[tokio::test]
async fn a_form_left_open_for_an_hour_is_refused_if_the_bill_moved_on() {
    let office = Office::open();
    let reply = office.upload("gas.pdf", doubtful(gas())).await;
    office.press(BOOKKEEPER, &reply, "edit").await;
    office.press(OWNER, &reply, "reject").await;
    office.clock.advance(minutes(60));
    office.send(office.slack.submit(BOOKKEEPER, &[("total", "119.10")])).await;
    assert_says(&office.last_told(BOOKKEEPER), "The Owner rejected it");
}

#[tokio::test]
async fn the_form_opens_before_the_worker_runs_and_a_late_one_is_explained() {
    let office = Office::open();
    let reply = office.upload("gas.pdf", doubtful(gas())).await;
    office.accept(office.slack.click(OWNER, &reply, "edit")).await;
    assert!(office.slack.modal(OWNER).is_some());
    assert_eq!(office.queue.inner.take(), []);

    let late = office.slack.click(BOOKKEEPER, &reply, "edit");
    office.clock.advance(SignedDuration::from_secs(4));
    office.send(late).await;
    assert_says(&office.last_told(BOOKKEEPER), "Press Edit again");
}

#[tokio::test]
async fn each_choice_for_a_near_duplicate_books_what_it_says() {
    for (button, expected) in [
        ("same_bill", ["filed", "same_bill"]),
        ("replace", ["voided", "filed"]),
        ("file_anyway", ["filed", "filed"]),
    ] {
        let office = Office::open();
        let (pdf, photo) = (sound(gas()), sound(Bill { tax: None, ..gas() }));
        office.upload("gas.pdf", pdf.clone()).await;
        let reply = office.upload("photo.pdf", photo.clone()).await;
        assert_eq!(reply.action_ids(), ["same_bill", "replace", "file_anyway", "edit", "reject"]);
        assert_says(&reply.text, &office.record(&pdf).await.link.unwrap());

        office.press(BOOKKEEPER, &reply, button).await;
        let statuses = [office.record(&pdf).await.status, office.record(&photo).await.status];
        assert_eq!(statuses.map(|status| status.as_str()), expected, "{button}");
    }
}

#[tokio::test]
async fn retry_finishes_a_document_that_ran_out_of_attempts() {
    let office = Office::open();
    office.reader.set_down(true);
    let reply = office.upload("gas.pdf", sound(gas())).await;
    assert_says(&reply.shown(), "The service is down.");
    office.reader.set_down(false);
    assert_says(&office.press(OWNER, &reply, "retry").await.shown(), "Filed:");
    assert_eq!(office.slack.reactions(reply.thread_ts.as_ref().unwrap()), ["white_check_mark"]);
    office.press(OWNER, &reply, "retry").await;
    assert_says(&office.last_told(OWNER), "nothing to retry");
}

#[tokio::test]
async fn retry_fetches_a_file_that_could_not_be_fetched() {
    let office = Office::open();
    office.slack.fail("download", Trouble::SignInPage, u32::MAX);
    let reply = office.upload("gas.pdf", sound(gas())).await;
    assert_says(&reply.shown(), "files:read");
    office.slack.heal();
    assert_says(&office.press(OWNER, &reply, "retry").await.shown(), "Filed:");
    assert_eq!(office.slack.posts().len(), 1);
}

#[tokio::test]
async fn a_decision_rescued_from_the_dead_letter_queue_is_carried_out() {
    let office = Office::open();
    let reply = office.upload("gas.pdf", doubtful(gas())).await;
    office.accept(office.slack.click(BOOKKEEPER, &reply, "approve")).await;
    let dead = office.queue.inner.take().remove(0);

    office.slack.fail("*", Trouble::Error("invalid_auth".into()), u32::MAX);
    assert!(office.rescue(&dead).await.is_err(), "the letter must stay");
    office.slack.heal();
    office.rescue(&dead).await.unwrap();
    office.queue.inner.take();
    office.sweep_after(minutes(5)).await;
    assert_says(&office.current(&reply).shown(), "Approved by The Bookkeeper");
}
