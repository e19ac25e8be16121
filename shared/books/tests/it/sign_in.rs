use docket_books::{Books, Caller, LINK_TIME, SESSION_TIME, console_origin};
use docket_core::ids::UserId;
use docket_core::upload::Person;
use jiff::SignedDuration;

use crate::office::Office;

const MOMENT: SignedDuration = SignedDuration::from_secs(1);

fn member(is_outsider: bool) -> Caller {
    Caller::Member { person: Person::slack(&UserId::new("U01AA")), is_admin: true, is_outsider }
}

async fn token(books: &Books) -> String {
    let link = books.sign_in_link(member(false), "https://books.example/").await.expect("a link");
    link.strip_prefix("https://books.example/console/sign-in#").expect("a token").to_owned()
}

#[tokio::test]
async fn links_and_sessions_expire() {
    let (books, _) = Office::new().open(&[]).await;
    let (prompt, late, clock) = (token(&books).await, token(&books).await, books.journal().clock());

    clock.sleep(LINK_TIME - MOMENT).await;
    let session = books.sign_in(&prompt).await.unwrap();
    assert!(books.sign_in(&session).await.is_err(), "a session cannot renew itself");
    clock.sleep(MOMENT).await;
    assert!(books.sign_in(&late).await.is_err());

    clock.sleep(SESSION_TIME - MOMENT - MOMENT).await;
    assert!(books.signed_in(&session).await.unwrap().is_some());
    clock.sleep(MOMENT).await;
    assert_eq!(books.signed_in(&session).await, Ok(None));
}

#[tokio::test]
async fn someone_from_another_organisation_gets_no_link() {
    let (books, _) = Office::new().open(&[]).await;
    assert!(books.sign_in_link(member(true), "https://books.example").await.is_err());
}

#[test]
fn plain_http_is_for_this_machine_alone() {
    for sound in ["http://127.0.0.1:3000", "http://[::1]:80/", "http://localhost/console/"] {
        assert!(console_origin(sound).is_ok(), "{sound}");
    }
    let foreign = ["http://books.example", "http://localhost.example", "http://127.0.0.1@example"];
    for unsound in foreign.into_iter().chain(["https://example/books", "https://", "example"]) {
        assert!(console_origin(unsound).is_err(), "{unsound}");
    }
}
