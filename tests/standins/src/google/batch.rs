//! `spreadsheets.batchUpdate`: in order, and all or nothing.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::grid::{Spreadsheet, Tab};
use super::wire::Answer;

/// Two `appendCells` calls this close together choose the same row.
const APPEND_OVERLAP: SignedDuration = SignedDuration::from_millis(500);

pub fn apply(file: &mut Spreadsheet, body: &Value, now: Timestamp) -> Result<Value, Answer> {
    let requests = body["requests"].as_array().filter(|requests| !requests.is_empty());
    let requests = requests.ok_or_else(|| Answer::invalid("Must specify at least one request."))?;
    let mut draft = file.clone();
    for (index, request) in requests.iter().enumerate() {
        let only = request.as_object().filter(|it| it.len() == 1).and_then(|it| it.iter().next());
        let (kind, request) = only.ok_or_else(|| Answer::invalid("No request set."))?;
        run(&mut draft, kind, request, now).map_err(|mut cause| {
            if file.is_in_spanish && cause.contains("already exists") {
                cause = "Ya existe ese nombre. Introduce uno distinto.".to_owned();
            }
            Answer::invalid(&format!("Invalid requests[{index}].{kind}: {cause}"))
        })?;
    }
    *file = draft;
    Ok(json!({"replies": vec![json!({}); requests.len()]}))
}

fn run(file: &mut Spreadsheet, kind: &str, request: &Value, now: Timestamp) -> Result<(), String> {
    match kind {
        "addNamedRange" => add_named_range(file, &request["namedRange"])?,
        "deleteNamedRange" => {
            let id = text(&request["namedRangeId"]);
            file.named_ranges.remove(id).ok_or(format!("No named range with id {id}."))?;
        }
        "addSheet" => {
            let id = request["properties"]["sheetId"].as_i64().unwrap_or(file.tabs.len() as i64);
            if file.tabs.iter().any(|tab| tab.id == id) {
                return Err(format!("Sheet with id {id} already exists."));
            }
            file.tabs.push(Tab::new(id, ""));
            set_properties(file, &id.into(), &request["properties"])?;
        }
        "updateSheetProperties" => {
            set_properties(file, &request["properties"]["sheetId"], &request["properties"])?;
        }
        "insertDimension" if request["range"]["dimension"] == "ROWS" => {
            let range = &request["range"];
            let tab = tab(file, &range["sheetId"])?;
            let (start, end) = (index(&range["startIndex"]), index(&range["endIndex"]));
            let last_start = tab.row_count + usize::from(request["inheritFromBefore"] == true);
            require(start < end, "The range is empty.")?;
            require(
                start < last_start,
                "range.startIndex must be less than the grid size if inheritFromBefore is false.",
            )?;
            tab.insert_rows(start, end - start);
        }
        "appendDimension" => {
            let tab = tab(file, &request["sheetId"])?;
            let is_rows = request["dimension"] == "ROWS";
            *(if is_rows { &mut tab.row_count } else { &mut tab.column_count }) +=
                index(&request["length"]);
        }
        "updateDimensionProperties" => {
            let tab = tab(file, &request["range"]["sheetId"])?;
            require(index(&request["range"]["endIndex"]) <= tab.column_count, "Beyond the grid.")?;
        }
        "updateCells" => {
            let start = &request["start"];
            let tab = tab(file, &start["sheetId"])?;
            write(tab, index(&start["rowIndex"]), index(&start["columnIndex"]), request)?;
        }
        "appendCells" => {
            let tab = tab(file, &request["sheetId"])?;
            let overlapped = tab.last_append.filter(|(at, _)| now < *at + APPEND_OVERLAP);
            let row = overlapped.map_or(tab.rows.len(), |(_, row)| row);
            tab.last_append = Some((now, row));
            write(tab, row, 0, request)?;
        }
        _ => return Err("The stand-in does not model this request.".into()),
    }
    Ok(())
}

fn add_named_range(file: &mut Spreadsheet, range: &Value) -> Result<(), String> {
    let (id, name) = (text(&range["namedRangeId"]), text(&range["name"]));
    let is_valid = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    require(
        is_valid && (1..=250).contains(&name.len()),
        "The name given to this range is invalid.",
    )?;
    if file.named_ranges.iter().any(|(other, (taken, _))| other == id || taken == name) {
        return Err(format!(
            "Cannot add named range with name {name}, a named range with that name already exists."
        ));
    }
    let anchor = tab(file, &range["range"]["sheetId"])?.id;
    file.named_ranges.insert(id.to_owned(), (name.to_owned(), anchor));
    Ok(())
}

fn set_properties(file: &mut Spreadsheet, id: &Value, properties: &Value) -> Result<(), String> {
    if let Some(title) = properties["title"].as_str() {
        if file.tabs.iter().any(|tab| tab.id != *id && tab.title.eq_ignore_ascii_case(title)) {
            return Err(format!("A sheet with the name \"{title}\" already exists."));
        }
        tab(file, id)?.title = title.to_owned();
    }
    let tab = tab(file, id)?;
    tab.is_hidden = properties["hidden"].as_bool().unwrap_or(tab.is_hidden);
    let sizes = [
        ("rowCount", &mut tab.row_count),
        ("columnCount", &mut tab.column_count),
        ("frozenRowCount", &mut tab.frozen_rows),
    ];
    for (name, size) in sizes {
        *size = properties["gridProperties"].get(name).map_or(*size, index);
    }
    require(tab.frozen_rows < tab.row_count, "You can't freeze all visible rows on the sheet.")
}

fn write(tab: &mut Tab, top: usize, left: usize, request: &Value) -> Result<(), String> {
    let fields = text(&request["fields"]);
    require(!fields.is_empty(), "At least one field must be specified in 'fields'.")?;
    let writes = |field| fields == "*" || fields.contains(field);
    for (row, data) in (top..).zip(request["rows"].as_array().into_iter().flatten()) {
        for (column, data) in (left..).zip(data["values"].as_array().into_iter().flatten()) {
            require(
                row < tab.row_count && column < tab.column_count,
                "Attempting to write beyond the grid.",
            )?;
            let (cell, format) = (tab.cell_mut(row, column), &data["userEnteredFormat"]);
            if writes("userEnteredValue") {
                let typed = data["userEnteredValue"].as_object().and_then(|it| it.iter().next());
                cell.is_formula = typed.is_some_and(|(kind, _)| kind == "formulaValue");
                cell.value = typed.map(|(_, value)| value.clone()).unwrap_or_default();
                require(
                    text(&cell.value).chars().count() <= 50_000,
                    "A cell holds 50000 characters.",
                )?;
            }
            if writes("numberFormat") {
                let format = &format["numberFormat"];
                cell.format =
                    format["pattern"].as_str().or(format["type"].as_str()).map(str::to_owned);
            }
            if writes("link") {
                cell.link = format["textFormat"]["link"]["uri"].as_str().map(str::to_owned);
            }
        }
    }
    Ok(())
}

fn tab<'a>(file: &'a mut Spreadsheet, id: &Value) -> Result<&'a mut Tab, String> {
    let id = id.as_i64().unwrap_or(0);
    file.tabs.iter_mut().find(|tab| tab.id == id).ok_or(format!("No grid with id: {id}"))
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn index(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}
