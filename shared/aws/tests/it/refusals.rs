//! Answers that real AWS gives and the emulator never does.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aws_config::SdkConfig;
use docket_aws::{DynamoJournal, S3Store, SECRET_CACHE_TIME, SnsSms, SsmSecrets};
use docket_core::FaultKind;
use docket_core::ids::Token;
use docket_core::journal::{
    Append, Appended, Head, Index, JournalStore, Query, StoredEntry, StreamKey,
};
use docket_core::ports::{ExposeSecret, SecretName, Secrets, Sms, Store};
use docket_testkit::ManualClock;
use http::StatusCode;
use serde_json::{Value, json};

/// Gives its answers in turn and repeats the last.
struct Script {
    config: SdkConfig,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Script {
    async fn new(answers: impl Into<VecDeque<(u16, String)>>) -> Self {
        let answers = Arc::new(Mutex::new(answers.into()));
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let answer = move |body: String| async move {
            seen.lock().unwrap().push(body);
            let mut answers = answers.lock().unwrap();
            let (status, body) = answers[0].clone();
            if answers.len() > 1 {
                answers.pop_front();
            }
            (StatusCode::from_u16(status).unwrap(), body)
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let config = crate::config_for(listener.local_addr().unwrap().port()).await;
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(answer)).into_future());
        Self { config, requests }
    }

    fn journal(&self) -> DynamoJournal {
        DynamoJournal::new(&self.config, "journal")
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

fn error(status: u16, code: &str) -> (u16, String) {
    (status, json!({"__type": code}).to_string())
}

fn cancelled(codes: [&str; 2]) -> (u16, String) {
    let reasons = codes.map(|code| json!({"Code": code}));
    let body = json!({"__type": "TransactionCanceledException", "CancellationReasons": reasons});
    (400, body.to_string())
}

fn first_append() -> Append {
    let (key, token) = (StreamKey::new("chore/a"), Token::new("0123"));
    let at = jiff::Timestamp::UNIX_EPOCH;
    let entry = StoredEntry { version: 1, format: 1, at, token: token.clone(), body: "{}".into() };
    let head = Head { key, version: 1, format: 1, token, state: "{}".into(), listings: vec![] };
    Append { expected_version: 0, entries: vec![entry], head, search_text: None }
}

fn head_item(stream: &str) -> Value {
    json!({
        "stream": {"S": stream}, "number": {"N": "0"}, "version": {"N": "1"},
        "format": {"N": "1"}, "token": {"S": "0123"}, "state": {"S": "{}"},
    })
}

#[tokio::test]
async fn only_the_heads_condition_counts_as_a_lost_race() {
    for (answer, kind) in [
        (cancelled(["TransactionConflict", "None"]), FaultKind::Busy),
        (cancelled(["TransactionConflict", "ConditionalCheckFailed"]), FaultKind::Busy),
        (cancelled(["None", "ThrottlingError"]), FaultKind::Throttled),
        (cancelled(["None", "ConditionalCheckFailed"]), FaultKind::Misconfigured),
        (cancelled(["ValidationError", "None"]), FaultKind::Misconfigured),
        (error(400, "ThrottlingException"), FaultKind::Throttled),
        (error(400, "AccessDeniedException"), FaultKind::Misconfigured),
        (error(500, "InternalServerError"), FaultKind::Outage),
        ((408, String::new()), FaultKind::Outage),
        ((200, r#"{"ConsumedCapacity": ["#.to_owned()), FaultKind::Outage),
    ] {
        let script = Script::new([answer.clone()]).await;
        let fault = script.journal().append(&first_append()).await.unwrap_err();
        assert_eq!(fault.kind, kind, "{answer:?}");
        let [request] = &script.requests()[..] else { panic!("the SDK retried {answer:?}") };
        assert!(request.contains(r#""ClientRequestToken":"0123""#));
    }
}

#[tokio::test]
async fn a_resend_that_meets_its_first_attempt_is_uncertain_until_the_head_shows_it() {
    let in_progress = error(400, "TransactionInProgressException");
    let landed = (200, json!({"Item": head_item("chore/a")}).to_string());
    let script = Script::new([in_progress.clone(), (200, "{}".into()), in_progress, landed]).await;
    let (journal, append) = (script.journal(), first_append());
    assert_eq!(journal.append(&append).await.unwrap_err().kind, FaultKind::Outage);
    assert_eq!(journal.append(&append).await.unwrap(), Appended::Conflict(Some(append.head)));
}

#[tokio::test]
async fn a_page_survives_a_lagging_index_and_a_batch_answered_in_part() {
    let key = |stream| json!({"stream": {"S": stream}, "number": {"N": "0"}});
    let listed = |stream| {
        let mut item = head_item(stream);
        item["due_shelf"] = json!({"S": "due"});
        item["due_position"] = json!({"S": "1"});
        item
    };
    let answers = [
        json!({"Items": [key("chore/b"), key("chore/done"), key("chore/a"), key("chore/b")]}),
        json!({
            "Responses": {"journal": [listed("chore/a"), head_item("chore/done")]},
            "UnprocessedKeys": {"journal": {"Keys": [key("chore/b")]}},
        }),
        json!({"Responses": {"journal": [listed("chore/b")]}}),
    ];
    let script = Script::new(answers.map(|answer| (200, answer.to_string()))).await;
    let page = script.journal().list(&Query::partition(Index::Due, "due")).await.unwrap();
    let keys: Vec<_> = page.items.iter().map(|head| head.key.as_str()).collect();
    assert_eq!(keys, ["chore/b", "chore/a"]);
    assert_eq!(script.requests()[1].matches("chore/b").count(), 1);
}

#[tokio::test]
async fn a_collision_on_s3_is_not_taken_for_an_existing_file() {
    let collision = (409, "<Error><Code>ConditionalRequestConflict</Code></Error>".to_owned());
    let script = Script::new([collision.clone(), (200, String::new()), collision]).await;
    let store = S3Store::new(&script.config, "files");
    assert!(store.create("a", "a".into(), "text/plain").await.unwrap());
    assert_eq!(
        store.create("a", "a".into(), "text/plain").await.unwrap_err().kind,
        FaultKind::Busy
    );
}

#[tokio::test]
async fn a_text_message_with_an_unknown_outcome_is_not_sent_again() {
    let script = Script::new([(503, String::new())]).await;
    let fault = SnsSms::new(&script.config).send("+15555550100", "hello").await.unwrap_err();
    assert_eq!((fault.kind, script.requests().len()), (FaultKind::Outage, 1));
}

#[tokio::test]
async fn a_known_secret_outlasts_an_outage_but_not_a_denial() {
    let value = (200, json!({"Parameter": {"Value": "shh"}}).to_string());
    for (trouble, is_kept) in
        [(error(500, "InternalServerError"), true), (error(400, "AccessDeniedException"), false)]
    {
        let script = Script::new([value.clone(), trouble]).await;
        let clock = Arc::new(ManualClock::default());
        let secrets = SsmSecrets::new(&script.config, "/docket/books", clock.clone());
        secrets.get(SecretName::SlackSigningSecret).await.unwrap();
        clock.advance(SECRET_CACHE_TIME);
        let later = secrets.get(SecretName::SlackSigningSecret).await;
        assert_eq!(later.is_ok_and(|it| it.unwrap().expose_secret() == "shh"), is_kept);
    }
}
