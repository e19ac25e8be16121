//! The parts of a `batchUpdate`.

use serde_json::{Value, json};

use super::grid::Grid;
use super::line::{ENTRY, Schema, SheetCell};
use super::streams::{Batch, TabIds};

pub const MARKERS_TITLE: &str = "Docket markers";

/// Leaves the colours and fonts that a new row inherits.
const CELL_FIELDS: &str =
    "userEnteredValue,userEnteredFormat.numberFormat,userEnteredFormat.textFormat.link";

/// Fails if the name is taken, and takes the whole batch with it.
pub fn marker(name: &str, tab: i64) -> Value {
    let range = json!({
        "sheetId": tab, "startRowIndex": 0, "endRowIndex": 1, "startColumnIndex": 0, "endColumnIndex": 1,
    });
    json!({"addNamedRange": {"namedRange": {"namedRangeId": name, "name": name, "range": range}}})
}

pub fn delete_marker(id: &str) -> Value {
    json!({"deleteNamedRange": {"namedRangeId": id}})
}

pub fn add_markers_tab(id: i64) -> Value {
    let size = json!({"rowCount": 1, "columnCount": 1});
    json!({"addSheet": {"properties": {"sheetId": id, "title": MARKERS_TITLE, "hidden": true, "gridProperties": size}}})
}

pub fn add_tab(id: i64, schema: &Schema) -> Value {
    let size = json!({"rowCount": 20, "columnCount": schema.columns.len()});
    json!({"addSheet": {"properties": {"sheetId": id, "title": schema.title, "gridProperties": size}}})
}

pub fn rename(tab: i64, title: &str) -> Value {
    json!({"updateSheetProperties": {"properties": {"sheetId": tab, "title": title}, "fields": "title"}})
}

pub fn grow(tab: i64, dimension: &str, length: usize) -> Value {
    json!({"appendDimension": {"sheetId": tab, "dimension": dimension, "length": length}})
}

pub fn header(tab: i64, schema: &Schema) -> Vec<Value> {
    let bold = |text| json!({"userEnteredValue": {"stringValue": text}, "userEnteredFormat": {"textFormat": {"bold": true}}});
    let cells: Vec<_> = schema.columns.iter().map(|column| bold(column.header)).collect();
    let frozen = json!({"sheetId": tab, "gridProperties": {"frozenRowCount": 1}});
    let widths = schema.columns.iter().enumerate().map(|(index, column)| {
        json!({"updateDimensionProperties": {
            "range": {"sheetId": tab, "dimension": "COLUMNS", "startIndex": index, "endIndex": index + 1},
            "properties": {"pixelSize": column.width_pixels},
            "fields": "pixelSize",
        }})
    });
    let header = [
        json!({"updateCells": {
            "start": {"sheetId": tab, "rowIndex": 0, "columnIndex": 0},
            "rows": [{"values": cells}],
            "fields": "userEnteredValue,userEnteredFormat.textFormat.bold",
        }}),
        json!({"updateSheetProperties": {"properties": frozen, "fields": "gridProperties.frozenRowCount"}}),
    ];
    header.into_iter().chain(widths).collect()
}

/// Inserts the batch below the header, newest first. `appendCells` would be simpler, but two
/// overlapping calls can choose the same row.
pub fn insert(batch: &Batch, ids: TabIds, grid: &Grid) -> Vec<Value> {
    let top = grid.header_row + 1;
    let range = json!({"sheetId": ids.rows, "dimension": "ROWS", "startIndex": top, "endIndex": top + batch.lines.len()});
    let mut requests = vec![
        marker(&batch.marker, ids.markers),
        json!({"insertDimension": {"range": range, "inheritFromBefore": false}}),
    ];
    // One request for each run of Docket's columns, which leaves people's own columns alone.
    for run in grid.columns.chunk_by(|(left, _), (right, _)| left + 1 == *right) {
        let rows = batch.lines.iter().rev().map(|line| {
            let entry = SheetCell::Text(line.entry(batch.number));
            let cells = run.iter().map(|(_, column)| match column.header {
                ENTRY => cell(&entry),
                header => line.cells.get(header).map_or_else(|| json!({}), cell),
            });
            json!({"values": cells.collect::<Vec<_>>()})
        });
        requests.push(json!({"updateCells": {
            "start": {"sheetId": ids.rows, "rowIndex": top, "columnIndex": run[0].0},
            "rows": rows.collect::<Vec<_>>(),
            "fields": CELL_FIELDS,
        }}));
    }
    requests
}

/// A `stringValue` is never parsed, so `=1+1` and `00123` stay as they are.
fn cell(cell: &SheetCell) -> Value {
    let number = |kind, pattern: &str| {
        ("numberValue", json!({"numberFormat": {"type": kind, "pattern": pattern}}))
    };
    let (kind, format) = match cell {
        SheetCell::Text(_) => ("stringValue", json!({"numberFormat": {"type": "TEXT"}})),
        SheetCell::Link(uri) => ("stringValue", json!({"textFormat": {"link": {"uri": uri}}})),
        SheetCell::Date(days) if days.is_integer() => number("DATE", "yyyy-mm-dd"),
        SheetCell::Date(_) => number("DATE_TIME", "yyyy-mm-dd hh:mm"),
        SheetCell::Amount(amount) => {
            let pattern = format!("#,##0.{}", "0".repeat(amount.scale() as usize));
            number("NUMBER", pattern.trim_end_matches('.'))
        }
    };
    json!({"userEnteredValue": {kind: cell.value()}, "userEnteredFormat": format})
}
