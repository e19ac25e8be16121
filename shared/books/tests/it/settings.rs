use docket_books::settings::SettingSource;
use docket_books::{Caller, Error};
use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::ids::UserId;
use docket_core::upload::Person;

use crate::office::Office;

const IN_TOKYO: &[(&str, &str)] = &[("DOCKET_TIME_ZONE", "Asia/Tokyo")];

async fn set(office: &Office, name: &str, value: Option<&str>) -> Result<SettingSource, Error> {
    let (books, clerk) = office.open(IN_TOKYO).await;
    Ok(books.set_setting(&clerk, name, value, |_| Ok(())).await?.source)
}

async fn time_zone(office: &Office, variables: &[(&str, &str)]) -> String {
    let (books, _) = office.open(variables).await;
    books.settings().time_zone.iana_name().expect("a name").to_owned()
}

async fn history(office: &Office) -> Vec<String> {
    let (books, clerk) = office.open(&[]).await;
    let changes = books.setting_changes(&clerk).await.expect("a history").into_iter();
    changes.map(|it| format!("{} {}: {:?} to {:?}", it.by, it.name, it.from, it.to)).collect()
}

#[tokio::test]
async fn a_journalled_value_wins_in_every_process_until_it_is_unset() {
    let office = Office::new();
    assert_eq!(time_zone(&office, IN_TOKYO).await, "Asia/Tokyo");

    assert_eq!(set(&office, "time-zone", Some("Europe/Berlin")).await, Ok(SettingSource::Books));
    assert_eq!(time_zone(&office, IN_TOKYO).await, "Europe/Berlin");
    assert_eq!(time_zone(&office, &[]).await, "Europe/Berlin");
    let (books, _) = office.open(IN_TOKYO).await;
    let listed = books.settings().all.iter().find(|it| it.name == "time-zone").unwrap();
    assert_eq!(listed.overrides.as_deref(), Some("Asia/Tokyo"));

    assert_eq!(set(&office, "DOCKET_TIME_ZONE", None).await, Ok(SettingSource::Variable));
    assert_eq!(time_zone(&office, IN_TOKYO).await, "Asia/Tokyo");
    assert_eq!(time_zone(&office, &[]).await, "UTC");
}

#[tokio::test]
async fn a_journalled_value_rescues_books_from_a_bad_variable() {
    let office = Office::new();
    set(&office, "time-zone", Some("Europe/Berlin")).await.unwrap();
    assert_eq!(time_zone(&office, &[("DOCKET_TIME_ZONE", "Berlin")]).await, "Europe/Berlin");
}

#[tokio::test]
async fn the_history_says_who_changed_what_and_leaves_out_repeats() {
    let office = Office::new();
    for value in [None, Some("Acme"), Some(" Acme "), Some("Acme Ltd"), None, None] {
        set(&office, "own-company", value).await.unwrap();
    }
    assert_eq!(
        history(&office).await,
        [
            r#"clerk own-company: None to Some("Acme")"#,
            r#"clerk own-company: Some("Acme") to Some("Acme Ltd")"#,
            r#"clerk own-company: Some("Acme Ltd") to None"#,
        ]
    );
}

#[tokio::test]
async fn secrets_and_bad_values_are_refused_and_never_journalled() {
    let office = Office::new();
    let too_long = "x".repeat(10 * 1024 + 1);
    for (name, value, advice) in [
        ("slack-bot-token", "xoxb-hunter2", "is a secret"),
        ("DOCKET_MODEL_KEY", "hunter2", "is a secret"),
        ("model-url", "https://models.test", "Set DOCKET_MODEL_URL where"),
        ("colour", "blue", "There are: own-company"),
        ("time-zone", "Berlin", "Europe/Berlin"),
        ("approval-limit", "1,000 EUR", "thousands separator"),
        ("own-company", " ", "unset it"),
        ("own-company", "Acme\u{1b}[2J", "is text"),
        ("own-company", &too_long, "10 KB"),
    ] {
        let Err(Error::Denied(denial)) = set(&office, name, Some(value)).await else {
            panic!("{name} was not refused");
        };
        assert!(denial.reason.contains(advice) && !denial.reason.contains("hunter2"), "{denial}");
    }
    let (books, clerk) = office.open(&[]).await;
    let unusable = |_: &_| Err(Fault::misconfigured("That is no Sheet."));
    let refused = books.set_setting(&clerk, "sheet", Some("x"), unusable).await;
    assert_eq!(refused, Err(Cause::Invalid.because("That is no Sheet.").into()));
    assert_eq!(history(&office).await, [""; 0]);
}

#[tokio::test]
async fn only_a_reviewer_changes_settings_and_a_new_list_of_them_holds_at_once() {
    let office = Office::new();
    let may_set = async |user: &str, is_admin| {
        let (books, _) = office.open(&[]).await;
        let person = Person::slack(&UserId::new(user));
        let actor = books.actor(Caller::Member { person, is_admin, is_outsider: false }).unwrap();
        books.set_setting(&actor, "reviewers", Some("U02BB"), |_| Ok(())).await.is_ok()
    };
    assert!(!may_set("U02BB", false).await);
    assert!(may_set("U01AA", true).await);
    assert!(may_set("U02BB", false).await && !may_set("U01AA", true).await);
}
