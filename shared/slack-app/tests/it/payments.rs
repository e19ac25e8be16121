//! What is owed, and which receipts are missing.

use docket_bank::Answers;
use docket_core::bill::Bill;
use docket_core::ids::{RequestId, UserId};
use docket_standins::slack::{BOOKKEEPER, BYSTANDER, OUTSIDER, OWNER};

use crate::office::{Office, assert_says, gas, hours, sound};

async fn card(office: &Office, account: &str, shop: &str, holder: &str) {
    let file = format!(
        "Date,Description,Amount,Currency\n2026-03-20,{shop},-12.50,EUR\n2026-03-21,TOP UP,50.00,EUR\n"
    );
    let answers =
        Answers { spending: Some(docket_bank::SpendingSign::Negative), ..Answers::default() };
    let books = office.books().await;
    let actor = books.docket_itself();
    books
        .import_statement(
            &actor,
            office.store.as_ref(),
            ("card.csv", file.into()),
            account,
            answers,
        )
        .await
        .unwrap();
    office.drain().await;
    books.set_holder(&actor, account, Some(UserId::new(holder))).await.unwrap();
}

#[tokio::test]
async fn a_holder_sees_their_own_card_and_is_reminded_once_a_week() {
    let office = Office::with(&[("reviewers", OWNER)]);
    card(&office, "visa", "CORNER CAFE", BOOKKEEPER).await;
    card(&office, "amex", "CITY TAXI", OUTSIDER).await;

    let mut counts = Vec::new();
    for days in [1, 1, 5, 1] {
        office.sweep_after(hours(24 * days)).await;
        counts.push(office.slack.told(BOOKKEEPER).len());
    }
    assert_eq!(counts, [1, 1, 1, 2]);
    let reminder = office.slack.told(BOOKKEEPER).remove(0);
    assert_eq!((office.slack.posts(), office.slack.told(OUTSIDER)), (vec![], vec![]));
    assert_says(&reminder.shown(), "1 payment\n• 2026-03-20 · 12.50 EUR · CORNER CAFE · visa");

    assert_says(&office.ask(OWNER, "missing").await.shown(), "2 payments");
    assert!(!office.ask(BOOKKEEPER, "missing").await.shown().contains("TAXI"));
    assert_says(&office.ask(BYSTANDER, "missing").await.shown(), "No imported spending");
    office.audit().await;
}

#[tokio::test]
async fn due_soon_shows_what_is_still_owed_until_it_is_paid() {
    let (office, file) =
        (Office::open(), sound(Bill { due_date: "2026-04-03".parse().ok(), ..gas() }));
    office.upload("gas.pdf", file.clone()).await;
    let (books, id) = (office.books().await, office.record(&file).await.id);
    for (request, amount, at_home, asked) in [
        ("part", Some("19"), "Acme Gas · 100.00 EUR owed", "not yet due: 100.00 EUR"),
        ("rest", None, "Nothing falls due", "Nothing is owed."),
    ] {
        books
            .pay(&books.docket_itself(), &RequestId::new(request), &id, amount, None)
            .await
            .unwrap();
        office.send(office.slack.open_home(OWNER)).await;
        assert_says(&office.slack.home(OWNER).unwrap().shown(), at_home);
        assert_says(&office.ask(OWNER, "due").await.shown(), asked);
    }
}
