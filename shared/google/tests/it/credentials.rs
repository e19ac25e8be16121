//! Service accounts, refresh tokens and consent.

use std::process::Command;
use std::sync::Arc;

use docket_core::FaultKind;
use docket_core::ports::{ExposeSecret, FixedSecrets, Http, HttpLimits, SecretName};
use docket_google::GoogleSettings;
use docket_google::auth::{Consent, Credentials, StoredCredentials};
use docket_standins::google::{PERSONAL_FOLDER, REFRESH_TOKEN, USER_CREDENTIALS};
use futures::executor::block_on;
use jiff::SignedDuration;
use serde_json::json;
use url::Url;

use crate::office::{Office, bill, both};

const ROBOT: &str = "docket@books.iam.gserviceaccount.com";
const CLIENT: &str = r#"{"installed":{"client_id":"id","client_secret":"secret"}}"#;

fn office_with(settings: &GoogleSettings, credentials: &str) -> Office {
    let mut office = Office::open();
    let secrets =
        Arc::new(FixedSecrets::default().with(SecretName::GoogleCredentials, credentials));
    let tokens = StoredCredentials::new(secrets, office.wire.clone(), office.clock.clone(), None);
    office.connect_as(settings, Arc::new(tokens));
    office
}

/// The key is made afresh, so that the repository holds none.
fn service_account() -> String {
    let made = Command::new("openssl").args(["genpkey", "-algorithm", "RSA"]).output();
    let key = String::from_utf8(made.expect("this test needs the openssl command").stdout).unwrap();
    json!({
        "type": "service_account", "client_email": ROBOT, "private_key": key,
        "token_uri": "https://oauth2.googleapis.com/token",
    })
    .to_string()
}

#[test]
fn a_token_is_reused_until_it_expires_or_is_refused() {
    for credentials in [format!("\u{feff}{USER_CREDENTIALS}\r\n"), service_account()] {
        let mut office = office_with(&both(), &credentials);
        office.file(&bill(1));
        office.file(&bill(2));
        assert_eq!(office.google.counts().tokens_issued, 1);
        office.clock.advance(SignedDuration::from_hours(1));
        office.file(&bill(3));
        office.google.revoke(false);
        office.file(&bill(4));
        assert_eq!((office.google.counts().tokens_issued, office.faults), (3, Vec::new()));
    }
}

#[test]
fn an_outage_at_sign_in_is_told_from_revoked_credentials() {
    for (credentials, fix) in
        [(USER_CREDENTIALS.to_owned(), "Publish the app"), (service_account(), "Make a new key")]
    {
        let office = office_with(&both(), &credentials);
        office.google.set_outage(Some(503));
        assert_eq!(office.check()[0].clone().unwrap_err().kind, FaultKind::Outage);
        office.google.set_outage(None);
        office.google.revoke(true);
        let fault = office.check()[0].clone().unwrap_err();
        assert_eq!(fault.kind, FaultKind::Misconfigured);
        assert!(fault.message.contains("invalid_grant") && fault.message.contains(fix), "{fault}");
    }
}

#[test]
fn a_service_account_is_told_that_a_personal_folder_gives_it_no_storage() {
    let personal = GoogleSettings { drive_folder: PERSONAL_FOLDER.parse().ok(), ..both() };
    let cause = office_with(&personal, &service_account()).check()[0].clone().unwrap_err().message;
    assert!(cause.contains(ROBOT) && cause.contains("shared drive"), "{cause}");
    assert!(office_with(&personal, USER_CREDENTIALS).check()[0].is_ok());
}

#[test]
fn the_wrong_file_is_named_and_never_quoted() {
    let bad_key =
        r#"{"type":"service_account","client_email":"a@b","private_key":"hunter2","token_uri":""}"#;
    for (credentials, cause) in [
        ("", "no Google credentials"),
        ("hunter2", "not JSON"),
        (
            r#"{"type":"authorized_user","client_id":"a","client_secret":"hunter2"}"#,
            "lack \"refresh_token\"",
        ),
        (r#"{"type":"external_account"}"#, "neither"),
        (r#"{"web":{"client_secret":"hunter2"}}"#, "desktop app"),
        (CLIENT, "nobody has signed in"),
        (bad_key, "key that cannot be used"),
    ] {
        let message = office_with(&both(), credentials).check()[0].clone().unwrap_err().message;
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message}");
    }
}

#[test]
fn consent_gives_lasting_credentials_but_only_to_the_sign_in_that_asked() {
    let office = Office::open();
    let begin = || {
        let Ok(Credentials::Client(client)) = Credentials::parse(CLIENT) else {
            panic!("a client")
        };
        Consent::begin(client, "http://127.0.0.1:1/".parse().unwrap(), office.wire.clone(), None)
            .unwrap()
    };
    let consent = begin();
    let visit = http::Request::get(consent.page().as_str()).body("".into()).unwrap();
    let response = block_on(office.wire.send(visit, HttpLimits::API)).unwrap();
    let back: Url = response.headers()["location"].to_str().unwrap().parse().unwrap();

    assert!(block_on(begin().finish(&back)).unwrap_err().message.contains("belongs to another"));
    let credentials = block_on(consent.finish(&back)).unwrap();
    assert!(credentials.expose_secret().contains(REFRESH_TOKEN));
    office_with(&both(), credentials.expose_secret()).file(&bill(1));
}
