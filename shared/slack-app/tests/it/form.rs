//! What the Edit form adds to a bill, beyond what the paper says.

use docket_core::bill::Bill;
use docket_standins::slack::{BOOKKEEPER, OWNER, Share};

use crate::office::{Office, assert_says, gas, sound};

#[tokio::test]
async fn a_sender_says_who_paid_and_what_for() {
    let (office, file) = (Office::with(&[("reviewers", OWNER)]), sound(gas()));
    let event = office.share(Share::of("gas.pdf", file.clone()).by(BOOKKEEPER)).await;
    let reply = office.press(BOOKKEEPER, &office.slack.reply(&event.ts), "edit").await;
    let typed = [("payer", "me"), ("project", "Fair"), ("memo", "Stand"), ("tax_by_rate", "19")];
    assert_eq!(office.send(office.slack.submit(BOOKKEEPER, &typed)).await, "");
    assert_says(&office.current(&reply).shown(), "paid by The Bookkeeper · project Fair");
    assert_eq!(office.record(&file).await.origin.memo.as_deref(), Some("Stand"));
    assert_says(&office.ask(OWNER, "due people").await.shown(), "The Bookkeeper: 119.00 EUR");
    assert_says(&office.ask(OWNER, "totals 2026-Q1").await.shown(), "19%: 19.00 EUR");
}

#[tokio::test]
async fn a_mistyped_category_is_asked_about_and_the_rest_of_the_form_is_kept() {
    for (button, category) in [("known_category", "Travel"), ("new_category", "Travle")] {
        let (office, file) = (Office::open(), sound(gas()));
        let reply = office.upload("gas.pdf", file.clone()).await;
        office.press(OWNER, &reply, "edit").await;
        office
            .send(office.slack.submit(OWNER, &[("category", "Travle"), ("project", "Fair")]))
            .await;
        assert_says(&office.last_told(OWNER), "Did you mean “Travel”?");
        assert_eq!(office.record(&file).await.revision, 0);

        office.press(OWNER, office.slack.told(OWNER).last().unwrap(), button).await;
        let bill = office.record(&file).await.bill;
        assert_eq!(
            (bill.category.unwrap(), bill.project.unwrap()),
            (category.into(), "Fair".into())
        );
    }
}

#[tokio::test]
async fn a_memo_that_no_button_can_carry_is_left_out_of_the_form_and_kept() {
    let (office, memo) = (Office::open(), "\"".repeat(1000));
    let file = sound(Bill { tax: None, ..gas() });
    let event = office.share(Share::of("gas.pdf", file.clone()).saying(&memo)).await;
    office.press(OWNER, &office.slack.reply(&event.ts), "edit").await;
    office.send(office.slack.submit(OWNER, &[("project", "Fair")])).await;
    let record = office.record(&file).await;
    assert_eq!((record.revision, record.origin.memo), (1, Some(memo)));
}
