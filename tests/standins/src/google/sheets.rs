//! Sheets v4: routing, quotas and reads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::grid::{Cell, Spreadsheet, Tab};
use super::wire::{Answer, Call};
use super::{Counts, batch};

pub struct Sheets {
    pub files: BTreeMap<String, Spreadsheet>,
    pub quota_per_minute: usize,
    minute: i64,
    reads: usize,
    writes: usize,
}

impl Default for Sheets {
    fn default() -> Self {
        Self { files: BTreeMap::new(), quota_per_minute: 60, minute: 0, reads: 0, writes: 0 }
    }
}

impl Sheets {
    pub fn answer(&mut self, call: &Call, counts: &mut Counts) -> Result<Answer, Answer> {
        let path = call.path.strip_prefix("/v4/spreadsheets/").unwrap_or_default();
        let (id, action) = path.split_at(path.find([':', '/']).unwrap_or(path.len()));
        self.spend(call, action == ":batchUpdate", counts)?;
        let missing = || Answer::error(404, "notFound", "Requested entity was not found.");
        let file = self.files.get_mut(id).ok_or_else(missing)?;
        let mut body = match (call.method.as_str(), action) {
            ("GET", "") => describe(file),
            ("POST", ":batchUpdate") if file.is_read_only => {
                return Err(Answer::error(403, "forbidden", "The caller does not have permission"));
            }
            ("POST", ":batchUpdate") => batch::apply(file, &call.json()?, call.now)?,
            ("POST", "/values:batchGetByDataFilter") => read(file, &call.json()?, counts)?,
            _ => return Err(missing()),
        };
        body["spreadsheetId"] = id.into();
        Ok(Answer::ok(body))
    }

    /// The refusal carries no `Retry-After`.
    fn spend(&mut self, call: &Call, is_write: bool, counts: &mut Counts) -> Result<(), Answer> {
        let minute = call.now.as_second() / 60;
        if minute > self.minute {
            (self.minute, self.reads, self.writes) = (minute, 0, 0);
        }
        let (spent, total) = match is_write {
            true => (&mut self.writes, &mut counts.sheet_writes),
            false => (&mut self.reads, &mut counts.sheet_reads),
        };
        if *spent >= self.quota_per_minute {
            counts.throttled += 1;
            return Err(Answer::error(
                429,
                "rateLimitExceeded",
                "Quota exceeded for requests per minute per user.",
            ));
        }
        *spent += 1;
        *total += 1;
        Ok(())
    }
}

/// Google leaves out what is false or empty.
fn describe(file: &Spreadsheet) -> Value {
    let tab = |(index, tab): (usize, &Tab)| {
        let mut properties = json!({
            "sheetId": tab.id, "title": tab.title, "index": index, "sheetType": "GRID",
            "gridProperties": {"rowCount": tab.row_count, "columnCount": tab.column_count},
        });
        if tab.is_hidden {
            properties["hidden"] = true.into();
        }
        json!({"properties": properties})
    };
    let tabs: Vec<_> = file.tabs.iter().enumerate().map(tab).collect();
    let mut body = json!({"properties": {"title": "Books"}, "sheets": tabs});
    // A range whose tab was deleted is not listed, yet still blocks its name.
    let ranges: Vec<_> = (file.named_ranges.iter())
        .filter(|(_, (_, tab))| file.tabs.iter().any(|it| it.id == *tab))
        .map(|(id, (name, tab))| json!({"namedRangeId": id, "name": name, "range": {"sheetId": tab}}))
        .collect();
    if !ranges.is_empty() {
        body["namedRanges"] = ranges.into();
    }
    body
}

fn read(file: &Spreadsheet, request: &Value, counts: &mut Counts) -> Result<Value, Answer> {
    let is_raw = request["valueRenderOption"] == "UNFORMATTED_VALUE";
    let mut matched = Vec::new();
    for filter in request["dataFilters"].as_array().into_iter().flatten() {
        let range = &filter["gridRange"];
        let id = range["sheetId"].as_i64().unwrap_or(0);
        let tab = file.tabs.iter().find(|tab| tab.id == id);
        let tab = tab.ok_or_else(|| {
            Answer::invalid(&format!("Invalid dataFilter[0]: No grid with id: {id}"))
        })?;
        let index = |name: &str, default| range[name].as_u64().map_or(default, |it| it as usize);
        let values = |cells: &[Cell]| {
            let cells = cells.iter().take(index("endColumnIndex", usize::MAX));
            let mut values: Vec<_> =
                cells.skip(index("startColumnIndex", 0)).map(|cell| render(cell, is_raw)).collect();
            values
                .truncate(values.iter().rposition(|value| value != "").map_or(0, |last| last + 1));
            values
        };
        let rows = tab.rows.iter().take(index("endRowIndex", usize::MAX));
        let mut rows: Vec<_> = rows.skip(index("startRowIndex", 0)).map(|it| values(it)).collect();
        rows.truncate(rows.iter().rposition(|row| !row.is_empty()).map_or(0, |last| last + 1));
        counts.cells_read += rows.iter().map(Vec::len).sum::<usize>();
        let mut value_range = json!({"range": tab.title, "majorDimension": "ROWS"});
        if !rows.is_empty() {
            value_range["values"] = rows.into();
        }
        matched.push(json!({"valueRange": value_range, "dataFilters": [filter]}));
    }
    Ok(json!({"valueRanges": matched}))
}

fn render(cell: &Cell, is_raw: bool) -> Value {
    match (&cell.value, cell.value.as_f64()) {
        (Value::Null, _) => "".into(),
        (_, Some(number)) if !is_raw => number.to_string().into(),
        (_, Some(number)) if number.fract() == 0.0 => (number as i64).into(),
        (value, _) => value.clone(),
    }
}
