//! The stand-in sets the traps that Docket's own calls avoid.

use docket_core::ports::{Http, HttpLimits};
use docket_standins::InProcess;
use docket_standins::google::{ACCESS_TOKEN, FOLDER, SHEET};
use futures::executor::block_on;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::office::{Office, bill};

fn call(office: &Office, method: &str, path: &str, body: &Value) -> (u16, Value) {
    let request = http::Request::builder().method(method).uri(path);
    let request = request.header("authorization", format!("Bearer {ACCESS_TOKEN}"));
    let request = request.body(body.to_string().into()).unwrap();
    let response =
        block_on(InProcess(office.google.router()).send(request, HttpLimits::API)).unwrap();
    (response.status().as_u16(), serde_json::from_slice(response.body()).unwrap())
}

fn append(office: &Office, text: &str, then: &[Value]) -> u16 {
    let rows = json!([{"values": [{"userEnteredValue": {"stringValue": text}}]}]);
    let requests =
        [&[json!({"appendCells": {"sheetId": 0, "rows": rows, "fields": "*"}})], then].concat();
    call(
        office,
        "POST",
        &format!("/v4/spreadsheets/{SHEET}:batchUpdate"),
        &json!({"requests": requests}),
    )
    .0
}

#[test]
fn a_batch_is_atomic_and_overlapping_appends_overwrite() {
    let office = Office::open();
    let invalid = json!({"deleteNamedRange": {"namedRangeId": "none"}});
    assert_eq!(append(&office, "cancelled", &[invalid]), 400);
    assert_eq!([append(&office, "lost", &[]), append(&office, "kept", &[])], [200, 200]);
    let found = office
        .google
        .tab(SHEET, "Sheet1", |tab| ["cancelled", "lost", "kept"].map(|it| tab.find(it)));
    assert_eq!(found, Some([None, None, Some((0, 0))]));
}

#[test]
fn the_sixty_first_write_of_a_minute_is_refused() {
    let office = Office::open();
    assert_eq!((0..100).position(|_| append(&office, "row", &[]) == 429), Some(60));
    office.clock.advance(SignedDuration::from_mins(1));
    assert_eq!(append(&office, "row", &[]), 200);
}

#[test]
fn search_lags_creation_and_needs_the_shared_drive_flags() {
    let mut office = Office::open();
    office.file(&bill(1));
    let found = |flags: &str| {
        let path = format!("/drive/v3/files?q=%27{FOLDER}%27+in+parents{flags}");
        call(&office, "GET", &path, &Value::Null).1["files"].as_array().unwrap().len()
    };
    let flags = "&supportsAllDrives=true&includeItemsFromAllDrives=true";
    assert_eq!(found(flags), 0);
    office.clock.advance(SignedDuration::from_mins(1));
    assert_eq!((found(flags), found("")), (1, 0));
}

#[test]
fn another_process_can_act_as_a_person() {
    let mut office = Office::open();
    let (record, _) = (office.file(&bill(1)), office.file(&bill(2)));
    let control = |command: &str, arguments: Value| {
        let (status, body) =
            call(&office, "POST", &format!("/_control/google/{command}"), &arguments);
        assert_eq!(status, 200, "{command}");
        body
    };
    control("sort", json!({"header": "Total"}));
    control("insert-column", json!({"at": 2, "header": "Paid?"}));
    control("edit", json!({"row_with": record, "header": "Paid?", "value": "yes"}));
    control("trash", json!({"id": control("files", json!({}))[0]["id"]}));
    assert_eq!(control("rows", json!({}))[0]["Paid?"], "yes");
    assert_eq!(control("totals", json!({})), json!({"EUR": "3.50"}));
    assert_eq!(office.paths().len(), 1);
}
