//! Payloads in the shapes that Slack documents, or that others have captured. Values are invented.

use docket_core::upload::{Source, Upload};
use docket_slack::event::SlackEvent;
use docket_slack::message::without_markup;
use serde_json::{Value, json};

const TS: &str = "1790000000.000100";

fn envelope(mut event: Value) -> Value {
    for (key, usual) in [("type", "message"), ("channel", "C01"), ("user", "U01"), ("ts", TS)] {
        event.as_object_mut().unwrap().entry(key).or_insert(json!(usual));
    }
    json!({
        "type": "event_callback", "team_id": "T0OTHER", "api_app_id": "A01", "event": event,
        "authorizations": [{ "team_id": "T01", "user_id": "UBOT", "is_bot": true }],
    })
}

fn file(id: &str) -> Value {
    json!({ "id": id, "name": "bill.pdf", "url_private": "https://files.slack.com/a" })
}

fn uploads(envelope: &Value) -> Vec<Upload> {
    match SlackEvent::of(envelope) {
        SlackEvent::Uploads(uploads) => uploads,
        other => {
            assert_eq!(other, SlackEvent::Nothing);
            Vec::new()
        }
    }
}

fn keys(event: Value) -> Vec<String> {
    uploads(&envelope(event)).iter().map(|upload| upload.key.to_string()).collect()
}

#[test]
fn the_key_names_the_installation_not_the_sender() {
    let mut envelope = envelope(json!({ "files": [file("F1")] }));
    let key = |envelope: &Value| uploads(envelope)[0].key.to_string();
    assert_eq!(key(&envelope), "slack/T01/C01/1790000000.000100/F1");
    envelope["authorizations"] = json!([{ "team_id": null, "enterprise_id": "E01" }]);
    assert_eq!(key(&envelope), "slack/E01/C01/1790000000.000100/F1");
    envelope["authorizations"][0]["team_id"] = json!("T01");
    assert_eq!(key(&envelope), "slack/T01/C01/1790000000.000100/F1");
    envelope["authorizations"][0]["is_enterprise_install"] = json!(true);
    assert_eq!(key(&envelope), "slack/E01/C01/1790000000.000100/F1");
    envelope["authorizations"] = Value::Null;
    assert_eq!(key(&envelope), "slack/T0OTHER/C01/1790000000.000100/F1");
}

#[test]
fn events_that_repeat_an_upload_or_are_dockets_own_bring_nothing() {
    let files = json!([file("F1")]);
    let message = json!({ "ts": TS, "user": "U01", "files": files });
    for event in [
        json!({ "type": "file_shared", "file_id": "F1", "file": { "id": "F1" } }),
        json!({ "type": "app_mention", "files": files }),
        json!({ "subtype": "message_changed", "message": message, "previous_message": message }),
        json!({ "subtype": "message_deleted", "previous_message": message }),
        json!({ "subtype": "thread_broadcast", "thread_ts": "1.0", "root": message }),
        json!({ "attachments": [{ "is_msg_unfurl": true, "files": files }] }),
        json!({ "user": "UBOT", "files": files }),
        json!({ "user": null, "app_id": "A01", "files": files }),
    ] {
        assert_eq!(keys(event.clone()), [""; 0], "{event}");
    }
}

#[test]
fn a_file_added_by_an_edit_belongs_to_the_original_message() {
    let with = |files| json!({ "ts": "1780000000.000001", "user": "U01", "files": files });
    let edit = json!({
        "subtype": "message_changed",
        "previous_message": with(json!([file("F1")])),
        "message": with(json!([file("F1"), file("F2")])),
    });
    assert_eq!(keys(edit), ["slack/T01/C01/1780000000.000001/F2"]);
}

#[test]
fn another_bots_upload_counts() {
    let event =
        json!({ "user": null, "bot_id": "B9", "username": "Scanner", "files": [file("F1")] });
    assert_eq!(uploads(&envelope(event))[0].submitter.to_string(), "Scanner");
}

#[test]
fn odd_fields_and_a_repeated_file_lose_nothing_and_double_nothing() {
    let odd = json!({ "id": "F2", "name": null, "size": "12", "mode": 7, "mimetype": [] });
    let event = json!({
        "text": null, "bot_id": null, "files": [file("F1"), odd, null],
        "attachments": [{ "is_share": true, "files": [file("F1")] }],
    });
    let names: Vec<_> = uploads(&envelope(event)).into_iter().map(|upload| upload.name).collect();
    assert_eq!(names, ["bill.pdf", "Slack file F2"]);
}

#[test]
fn a_file_that_cannot_be_had_is_refused_with_its_reason() {
    for (file, expected) in [
        (json!({ "id": "F", "mode": "tombstone" }), "deleted"),
        (json!({ "id": "F", "mode": "hidden_by_limit" }), "plan's limits"),
        (json!({ "id": "F", "is_external": true, "url_private": "https://a.example" }), "link"),
        (json!({ "id": "F", "file_access": "access_denied" }), "does not let"),
        (json!({ "id": "F", "size": (50 << 20) + 1 }), "50 MB"),
    ] {
        let source = uploads(&envelope(json!({ "files": [file] }))).remove(0).source;
        let is_expected =
            matches!(&source, Source::Refused { reason } if reason.contains(expected));
        assert!(is_expected, "{source:?}");
    }
}

#[test]
fn an_emails_attachments_are_numbered_and_its_small_pictures_are_only_journalled() {
    let attached = |name: &str, mime_type: &str, size: u32| json!({ "filename": name, "mimetype": mime_type, "size": size, "url": "https://files-origin.slack.com/a" });
    let email = json!({ "id": "F1", "mode": "email", "subject": "Invoice 77", "attachments": [
        attached("logo.png", "image/png", 4_000),
        attached("77.pdf", "application/pdf", 900),
        attached("image002.jpg", "image/jpeg", 80_000),
        attached("image0.jpeg", "image/jpeg", 900_000),
        attached("receipt.jpg", "image/jpeg", 80_000),
        attached("smime.p7s", "application/pkcs7-signature", 3_000),
    ]});
    let mut uploads =
        uploads(&envelope(json!({ "user": "USLACKBOT", "bot_id": "B1", "files": [email] })));
    let Upload { key, source, message, .. } = uploads.pop().unwrap();
    assert_eq!((key.as_str(), message), ("slack/T01/C01/1790000000.000100/F1/pictures", None));
    let names_them = |reason: &str| reason.contains(": logo.png, image002.jpg. ");
    assert!(matches!(&source, Source::Refused { reason } if names_them(reason)), "{source:?}");
    let names: Vec<_> = uploads.iter().map(|upload| upload.name.as_str()).collect();
    assert_eq!(names, ["77.pdf", "image0.jpeg", "receipt.jpg"]);
    assert_eq!(uploads[2].key.as_str(), "slack/T01/C01/1790000000.000100/F1/2");
    assert_eq!(uploads[0].memo.as_deref(), Some("Invoice 77"));
}

#[test]
fn a_memo_reads_as_its_writer_saw_it() {
    let text = "<!here> <@U1> in <#C1|bills>: <https://a.example|R&amp;D> &amp;lt; 1 &lt; 2 < 3";
    assert_eq!(without_markup(text), "@here @U1 in #bills: R&D &lt; 1 < 2 < 3");
}
