use docket_books::{Filter, Waiting};
use docket_core::ids::DeliveryKey;
use docket_core::reading::{Reading, Verdict};
use docket_core::upload::Route;
use docket_standins::slack::{BOOKKEEPER, Form, OUTSIDER, OWNER, Share, Trouble};

use crate::office::{Office, assert_says, gas, minutes, nth, nth_share, read_as, sound};

#[tokio::test]
async fn a_bill_is_filed_and_answered_once_however_often_slack_sends_it() {
    let (office, file) = (Office::open(), sound(gas()));
    let event =
        office.share(Share::of("gas.pdf", file.clone()).saying("Heating &amp; light")).await;
    office.send(office.slack.retried(&event, 1)).await;

    assert_says(
        &office.slack.reply(&event.ts).shown(),
        "Filed: Acme Gas · 119.00 EUR · 2026-03-04",
    );
    assert_eq!(office.slack.reactions(&event.ts), ["white_check_mark"]);
    assert_eq!(office.filed().len(), 1);
    let origin = office.record(&file).await.origin;
    assert_eq!(origin.memo.unwrap(), "Heating & light");
    assert_eq!(origin.submitter.to_string(), "The Owner");
    assert_says(&office.slack.reply(&event.ts).text, &origin.permalink.unwrap());
}

#[tokio::test]
async fn a_renamed_copy_is_told_when_and_from_whom_the_first_came() {
    let office = Office::open();
    office.upload("gas.pdf", sound(gas())).await;
    let copy = office.share(Share::of("copy.pdf", sound(gas())).by(BOOKKEEPER)).await;
    assert_says(
        &office.slack.reply(&copy.ts).shown(),
        "copy.pdf is the same file as gas.pdf, which The Owner sent on 2026-04-01 09:00 UTC.",
    );
    assert_eq!(office.slack.reactions(&copy.ts), ["repeat"]);
    assert_eq!(office.filed().len(), 1);
}

#[tokio::test]
async fn every_way_of_sharing_two_files_gives_two_replies() {
    let office = Office::open();
    let forms = [Form::Upload, Form::Forward, Form::Stub, Form::Email, Form::EmailStub];
    for (index, form) in forms.into_iter().enumerate() {
        let (one, other) = (sound(nth(2 * index)), sound(nth(2 * index + 1)));
        let share = Share::of("bill.pdf", one.clone()).and("bill.pdf", other).by(OUTSIDER);
        let event = office.share(share.sent_as(form)).await;
        assert_eq!(office.slack.replies(&event.ts).len(), 2, "{form:?}");
        let origin = office.record(&one).await.origin;
        assert_eq!(origin.file_name, "bill.pdf", "{form:?}");
        assert!(origin.delivery.as_str().starts_with("slack/T0OURS/"), "{form:?}");
    }
    assert_eq!(office.filed().len(), 10);
}

#[tokio::test]
async fn an_emails_logo_is_passed_over_and_its_sender_recorded() {
    let (office, file) = (Office::open(), sound(gas()));
    let email = Share::of("image001.png", &b"\x89PNG logo"[..]).and("gas.pdf", file.clone());
    let event = office.share(email.sent_as(Form::Email)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "Filed");
    let submitter = office.record(&file).await.origin.submitter;
    assert_eq!((submitter.route, submitter.id.as_str()), (Route::Email, "billing@vendor.example"));

    let key = format!("slack/T0OURS/C0BILLS/{}/{}/pictures", event.ts, event.file_ids[0]);
    let books = office.books().await;
    let pictures =
        books.summary(&books.docket_itself(), &DeliveryKey::new(key)).await.unwrap().unwrap();
    assert_says(&pictures.reason.unwrap(), "not read: image001.png");
}

#[tokio::test]
async fn an_email_with_only_a_small_picture_has_its_text_read_and_the_picture_named() {
    for form in [Form::Email, Form::EmailStub] {
        for (text, answer) in [("See the screenshot", "Needs review"), ("", "has no text")] {
            let office = Office::open();
            let email = Share::of("image001.png", &b"\x89PNG receipt"[..]).saying(text);
            let event = office.share(email.sent_as(form)).await;
            office.sweep_after(minutes(5)).await;
            let [of_text, of_picture] = &office.slack.replies(&event.ts)[..] else {
                panic!("{form:?}: {:#?}", office.slack.posts());
            };
            assert_says(&of_text.shown(), answer);
            assert_says(&of_picture.shown(), "not read: image001.png. If one is a bill");
        }
    }
}

#[tokio::test]
async fn a_receipt_in_an_emails_text_gets_one_reply_despite_its_logo() {
    let office = Office::open();
    let email = Share::of("image001.png", &b"\x89PNG logo"[..]).saying("Total 12.00 EUR");
    let event = office.share(email.sent_as(Form::Email)).await;
    assert_eq!(office.slack.replies(&event.ts).len(), 1);
}

#[tokio::test]
async fn when_an_emails_attachment_is_no_bill_the_reply_says_that_its_text_was_not_read() {
    let verdict = Verdict::NotABill { reason: "It is terms of sale.".into() };
    let terms = read_as(&Reading { verdict, ..Reading::default() });
    let (office, email) = (Office::open(), Share::of("terms.pdf", terms).saying("Total 12.00 EUR"));
    let event = office.share(email.sent_as(Form::Email)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "The email's own text was not read.");
}

#[tokio::test]
async fn an_email_with_no_attachment_is_itself_the_document() {
    let office = Office::open();
    office.share(Share::default().saying("Total 12.00 EUR").sent_as(Form::Email)).await;
    let stored: Vec<_> = office.store.files().into_iter().collect();
    let [(key, eml)] = stored.as_slice() else { panic!("{stored:?}") };
    assert!(key.ends_with(".eml") && eml.ends_with(b"\r\n\r\nTotal 12.00 EUR"), "{stored:?}");
}

#[tokio::test]
async fn an_upload_in_a_thread_is_answered_in_that_thread() {
    let office = Office::open();
    let root = office.share(Share::default().saying("March's bills")).await;
    office.share(Share::of("gas.pdf", sound(gas())).in_thread(&root.ts)).await;
    assert_says(&office.slack.reply(&root.ts).shown(), "Filed");
}

#[tokio::test]
async fn a_sign_in_page_is_retried_and_never_stored() {
    let (office, file) = (Office::open(), sound(gas()));
    office.slack.fail("download", Trouble::SignInPage, 2);
    assert_says(&office.upload("gas.pdf", file.clone()).await.shown(), "Filed");
    assert_eq!(office.calls_to("download"), 3);
    assert!(office.store.files().values().all(|stored| *stored == file));
}

#[tokio::test]
async fn a_real_web_page_is_refused_at_once_whatever_its_name() {
    let office = Office::open();
    for name in ["bill.html", "bill.pdf"] {
        let reply = office.upload(name, "<!DOCTYPE html><html>Your bill</html>".into()).await;
        assert_says(&reply.shown(), "Print the bill to PDF");
    }
    assert_eq!(office.calls_to("download"), 2);
}

#[tokio::test]
async fn a_file_deleted_before_its_download_is_refused_with_that_reason() {
    let office = Office::open();
    for form in [Form::Upload, Form::Stub] {
        let event = office.slack.share(Share::of("gas.pdf", sound(gas())).sent_as(form));
        office.slack.workspace().delete_file(&event.file_ids[0]);
        office.send(office.slack.signed(&event)).await;
        assert_says(&office.slack.reply(&event.ts).shown(), "was deleted");
        assert_eq!(office.slack.reactions(&event.ts), ["no_entry_sign"]);
    }
}

#[tokio::test]
async fn a_post_whose_outcome_is_unknown_is_not_repeated() {
    for trouble in [Trouble::LoseResponse, Trouble::ErrorAfterEffect, Trouble::Unavailable] {
        let office = Office::open();
        office.slack.fail("chat.postMessage", trouble.clone(), 1);
        office.upload("gas.pdf", sound(gas())).await;
        assert_eq!(office.slack.posts().len(), 1, "{trouble:?}");
    }
}

#[tokio::test]
async fn a_lost_reply_that_fell_to_the_top_level_is_not_repeated() {
    let office = Office::open();
    let event = office.slack.upload("gas.pdf", sound(gas()));
    office.slack.workspace().delete_message(&event.ts);
    office.slack.fail("chat.postMessage", Trouble::LoseResponse, 1);
    office.send(office.slack.signed(&event)).await;
    let threads: Vec<_> = office.slack.posts().into_iter().map(|post| post.thread_ts).collect();
    assert_eq!(threads, [None]);
}

#[tokio::test]
async fn a_lost_reply_is_found_in_a_long_thread_at_one_call_a_minute() {
    let office = Office::open();
    office.slack.workspace().slow_history = true;
    let event = office.slack.upload("gas.pdf", sound(gas()));
    for _ in 0..40 {
        office.slack.share(Share::default().saying("Me too").in_thread(&event.ts));
    }
    office.slack.fail("chat.postMessage", Trouble::LoseResponse, 1);
    office.send(office.slack.signed(&event)).await;
    assert_eq!(office.slack.posts().len(), 1);
}

#[tokio::test]
async fn a_bill_is_filed_although_the_optional_scopes_are_missing() {
    let office = Office::open();
    office.slack.workspace().withheld_scopes =
        ["users:read", "reactions:write"].map(Into::into).into();
    office.upload("gas.pdf", sound(gas())).await;
    let copy = office.upload("gas.pdf", sound(gas())).await;
    assert_says(&copy.text, "<@U0OWNER> sent");
}

#[tokio::test]
async fn a_download_that_is_not_the_whole_file_is_retried_and_never_stored() {
    let bodies =
        [r#"{"ok":false,"error":"internal_error"}"#, "Try again", "", &"long ".repeat(999)];
    for trouble in bodies.map(|it| Trouble::Body(it.into())).into_iter().chain([Trouble::HalfFile])
    {
        for form in [Form::Upload, Form::Stub, Form::Email] {
            let (office, file) = (Office::open(), sound(gas()));
            office.slack.fail("download", trouble.clone(), 2);
            let event = office.share(Share::of("gas.pdf", file.clone()).sent_as(form)).await;
            assert_says(&office.slack.reply(&event.ts).shown(), "✅ Filed");
            assert!(office.store.files().values().all(|stored| *stored == file), "{trouble:?}");
        }
    }
}

#[tokio::test]
async fn a_file_that_ends_as_it_must_is_taken_although_slack_declared_more() {
    let office = Office::open();
    let mut event = office.slack.upload("scan.pdf", "%PDF-1.7\nscan\n%%EOF\r\n");
    event.envelope["event"]["files"][0]["size"] = 5000.into();
    office.send(office.slack.signed(&event)).await;
    assert_says(&office.slack.reply(&event.ts).shown(), "Needs review");
}

#[tokio::test]
async fn a_bill_is_filed_although_its_link_and_its_senders_name_cannot_be_had() {
    for method in ["users.info", "chat.getPermalink"] {
        for trouble in [Trouble::Unavailable, Trouble::Throttle(30)] {
            let office = Office::open();
            let start = office.journal.now();
            office.slack.fail(method, trouble, u32::MAX);
            assert_says(&office.upload("gas.pdf", sound(gas())).await.shown(), "✅ Filed");
            assert!(office.journal.now().duration_since(start) < minutes(1), "{method}");
        }
    }
}

#[tokio::test]
async fn an_upload_is_listed_as_open_while_the_file_host_is_down() {
    let office = Office::open();
    office.slack.fail("download", Trouble::Unavailable, u32::MAX);
    office.accept(office.slack.signed(&office.slack.upload("gas.pdf", sound(gas())))).await;
    let job = office.queue.inner.take().remove(0);
    assert!(office.worker.run(&job, office.deadline()).await.is_err());

    let books = office.books().await;
    let waiting = books.waiting(&books.docket_itself()).await.unwrap();
    let [Waiting::Upload { has_failed: false, reason: Some(reason), .. }] = &waiting[..] else {
        panic!("{waiting:?}")
    };
    assert_says(reason, "503");
    let listed = books.list(&books.docket_itself(), &Filter::default()).await.unwrap();
    assert_eq!(listed.iter().map(|it| it.file.as_str()).collect::<Vec<_>>(), ["gas.pdf"]);
}

#[tokio::test]
async fn a_burst_is_filed_at_once_and_its_working_marks_go_by_the_next_sweep() {
    let office = Office::open();
    office.slack.workspace().limits_reactions = true;
    let (start, mut events) = (office.journal.now(), Vec::new());
    for index in 0..50 {
        events.push(office.share(nth_share(index)).await);
    }
    assert_eq!((office.filed().len(), office.journal.now()), (50, start));
    let last = events.pop().unwrap();
    office.press(OWNER, &office.slack.reply(&last.ts), "void").await;
    assert!(office.slack.reactions(&last.ts).contains(&"eyes".to_owned()));

    office.sweep_after(minutes(5)).await;
    for event in events {
        assert_eq!(office.slack.reactions(&event.ts), ["white_check_mark"]);
    }
    assert_eq!(office.slack.reactions(&last.ts), ["heavy_minus_sign"]);
    office.audit().await;
}
