//! `/_control/google/...`, for tests in another process. Arguments are a JSON body or a query.
//!
//! | Command | Arguments | Does |
//! |---|---|---|
//! | `info` | | the ids and the credentials that the stand-in starts with |
//! | `rows`, `totals` | `sheet`, `tab` | the rows by header; the totals by currency |
//! | `sort` | `sheet`, `tab`, `header`, `descending` | sorts the rows |
//! | `insert-column` | `sheet`, `tab`, `at`, `header` | inserts a column |
//! | `edit` | `sheet`, `tab`, `row_with`, `header`, `value` | changes one cell |
//! | `delete-row` | `sheet`, `tab`, `row_with` | deletes the first row that holds the text |
//! | `narrow` | `sheet`, `tab`, `at` | deletes the columns from this one on |
//! | `files` | `folder` | the files that are not in the trash |
//! | `trash`, `delete` | `id` | trashes a file, or deletes it for good |
//! | `add-spreadsheet`, `add-folder` | `id` | makes an empty one |
//! | `outage` | `status` | fails every call; without a status, ends the outage |
//! | `quota` | `per_minute` | sets the Sheets quotas |
//! | `revoke` | `credentials` | ends the access tokens, or the credentials too |
//! | `counts` | | calls so far |
//! | `exchanges` | | the calls since this was last asked; the first request starts recording |

use serde::Deserialize;
use serde_json::{Value, json};

use super::wire::{Answer, Call};
use super::{FOLDER, Google, PERSONAL_FOLDER, SHEET, Tab, USER_CREDENTIALS};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Arguments {
    sheet: Option<String>,
    tab: Option<String>,
    folder: Option<String>,
    id: String,
    header: String,
    row_with: String,
    value: Value,
    at: usize,
    descending: bool,
    status: Option<u16>,
    per_minute: usize,
    credentials: bool,
}

pub fn run(google: &Google, command: &str, call: &Call) -> Answer {
    let arguments = serde_json::from_value(call.json().unwrap_or_else(|_| json!(call.query)));
    match arguments.map(|arguments| perform(google, command, arguments)) {
        Ok(Some(body)) => Answer::ok(body),
        Ok(None) => Answer::error(404, "notFound", "No such command, tab, row or file."),
        Err(error) => Answer::invalid(&error.to_string()),
    }
}

fn perform(google: &Google, command: &str, it: Arguments) -> Option<Value> {
    let (sheet, title) =
        (it.sheet.as_deref().unwrap_or(SHEET), it.tab.as_deref().unwrap_or("Ledger"));
    match command {
        "info" => {
            return Some(json!({
                "folder": FOLDER, "personal_folder": PERSONAL_FOLDER, "sheet": SHEET,
                "credentials": USER_CREDENTIALS,
            }));
        }
        "rows" => {
            return Some(json!(google.tab(sheet, title, |tab| tab.table()).unwrap_or_default()));
        }
        "totals" => return Some(json!(google.totals(sheet))),
        "files" => return Some(json!(google.files(it.folder.as_deref().unwrap_or(FOLDER)))),
        "counts" => return Some(json!(google.counts())),
        "exchanges" => {
            return Some(json!(google.state().exchanges.replace(Vec::new()).unwrap_or_default()));
        }
        "sort" => google.tab(sheet, title, |tab| tab.sort_by(&it.header, it.descending))?,
        "insert-column" => google.tab(sheet, title, |tab| tab.insert_column(it.at, &it.header))?,
        "edit" => google
            .tab(sheet, title, |tab| tab.edit(&it.row_with, &it.header, it.value))?
            .then_some(())?,
        "delete-row" => {
            let delete = |tab: &mut Tab| tab.find(&it.row_with).map(|(row, _)| tab.delete_row(row));
            google.tab(sheet, title, delete)??;
        }
        "narrow" => google.tab(sheet, title, |tab| {
            (it.at..tab.column_count).for_each(|_| tab.delete_column(it.at));
        })?,
        "trash" => google.trash(&it.id).then_some(())?,
        "delete" => google.delete(&it.id).then_some(())?,
        "add-spreadsheet" => google.add_spreadsheet(&it.id),
        "add-folder" => google.add_folder(&it.id, true),
        "outage" => google.set_outage(it.status),
        "quota" => google.set_quota(it.per_minute),
        "revoke" => google.revoke(it.credentials),
        _ => return None,
    }
    Some(json!({"ok": true}))
}
