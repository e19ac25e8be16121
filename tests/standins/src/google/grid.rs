//! A spreadsheet's contents, and what a person can do to them.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use rust_decimal::Decimal;
use serde::Serialize;
use serde_json::Value;

/// A row's values by header. Blank cells are left out.
pub type Row = BTreeMap<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Cell {
    /// A string, a number, or null when blank.
    pub value: Value,
    pub is_formula: bool,
    /// The number format's pattern, or else its type.
    pub format: Option<String>,
    pub link: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Spreadsheet {
    pub tabs: Vec<Tab>,
    /// Each range's name and tab, by id.
    pub named_ranges: BTreeMap<String, (String, i64)>,
    pub is_read_only: bool,
    /// Sheets words some of its refusals in the user's language.
    pub is_in_spanish: bool,
}

impl Default for Spreadsheet {
    fn default() -> Self {
        Self {
            tabs: vec![Tab::new(0, "Sheet1")],
            named_ranges: BTreeMap::new(),
            is_read_only: false,
            is_in_spanish: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tab {
    pub id: i64,
    pub title: String,
    pub is_hidden: bool,
    pub frozen_rows: usize,
    pub row_count: usize,
    pub column_count: usize,
    /// Shared, so that the copy which makes a batch atomic is cheap.
    pub(super) rows: Vec<Arc<Vec<Cell>>>,
    /// When the latest `appendCells` arrived, and the row that it chose.
    pub(super) last_append: Option<(Timestamp, usize)>,
}

impl Tab {
    pub fn new(id: i64, title: &str) -> Self {
        Self {
            id,
            title: title.to_owned(),
            is_hidden: false,
            frozen_rows: 0,
            row_count: 1000,
            column_count: 26,
            rows: Vec::new(),
            last_append: None,
        }
    }

    /// Rows and columns count from zero.
    pub fn cell(&self, row: usize, column: usize) -> Cell {
        self.rows.get(row).and_then(|cells| cells.get(column)).cloned().unwrap_or_default()
    }

    pub(super) fn cell_mut(&mut self, row: usize, column: usize) -> &mut Cell {
        self.rows.resize(self.rows.len().max(row + 1), Arc::default());
        let cells = Arc::make_mut(&mut self.rows[row]);
        cells.resize(cells.len().max(column + 1), Cell::default());
        &mut cells[column]
    }

    pub fn set(&mut self, row: usize, column: usize, value: impl Into<Value>) {
        self.cell_mut(row, column).value = value.into();
    }

    /// The first cell that holds this text, as row and column.
    pub fn find(&self, text: &str) -> Option<(usize, usize)> {
        let column = |cells: &[Cell]| cells.iter().position(|cell| cell.value == text);
        self.rows.iter().enumerate().find_map(|(row, cells)| Some((row, column(cells)?)))
    }

    /// The row that says "Record", wherever it has been moved.
    pub fn header_row(&self) -> Option<usize> {
        self.find("Record").map(|(row, _)| row)
    }

    pub fn column(&self, header: &str) -> Option<usize> {
        self.rows[self.header_row()?].iter().position(|cell| cell.value == header)
    }

    /// Sets the cell under `header` in the first row that holds `text`.
    pub fn edit(&mut self, text: &str, header: &str, value: impl Into<Value>) -> bool {
        let place = self.find(text).zip(self.column(header));
        place.map(|((row, _), column)| self.set(row, column, value)).is_some()
    }

    /// Every row but the header that has something under a header, from the top.
    pub fn table(&self) -> Vec<Row> {
        let Some(header_row) = self.header_row() else { return Vec::new() };
        let by_header = |cells: &Arc<Vec<Cell>>| -> Row {
            let pairs = self.rows[header_row].iter().zip(cells.iter());
            let filled = pairs.filter(|(_, cell)| !cell.value.is_null());
            filled
                .filter_map(|(name, cell)| {
                    Some((name.value.as_str()?.to_owned(), cell.value.clone()))
                })
                .collect()
        };
        let others = self.rows.iter().enumerate().filter(|(row, _)| *row != header_row);
        // A title above the header is a single cell.
        others.map(|(_, cells)| by_header(cells)).filter(|row| row.len() > 1).collect()
    }

    /// `SUMIF` for each value of `group`. Text counts for nothing, and zero sums are left out.
    pub fn sum_by(&self, header: &str, group: &str) -> BTreeMap<String, Decimal> {
        let mut sums = BTreeMap::<_, Decimal>::new();
        for row in self.table() {
            let number = row.get(header).and_then(Value::as_f64);
            let amount: Option<Decimal> = number.and_then(|it| it.to_string().parse().ok());
            let group = row.get(group).and_then(Value::as_str).unwrap_or_default();
            *sums.entry(group.to_owned()).or_default() += amount.unwrap_or_default();
        }
        sums.retain(|_, sum| !sum.is_zero());
        sums
    }

    /// Sorts the rows below the header: numbers, then text, then blanks.
    pub fn sort_by(&mut self, header: &str, descending: bool) {
        let Some((row, column)) = self.header_row().zip(self.column(header)) else { return };
        let compare = |a: &Arc<Vec<Cell>>, b: &Arc<Vec<Cell>>| {
            let [a, b] = [a, b].map(|it| it.get(column).map_or(&Value::Null, |cell| &cell.value));
            let order = (a.as_str(), a.as_f64()).partial_cmp(&(b.as_str(), b.as_f64()));
            let order = order.unwrap_or(Ordering::Equal);
            a.is_null().cmp(&b.is_null()).then(if descending { order.reverse() } else { order })
        };
        self.rows[row + 1..].sort_by(compare);
    }

    pub fn insert_column(&mut self, at: usize, header: &str) {
        self.column_count += 1;
        for cells in self.rows.iter_mut().filter(|cells| cells.len() > at) {
            Arc::make_mut(cells).insert(at, Cell::default());
        }
        if let Some(row) = self.header_row().filter(|_| !header.is_empty()) {
            self.set(row, at, header);
        }
    }

    pub fn move_column(&mut self, from: usize, to: usize) {
        for cells in self.rows.iter_mut().map(Arc::make_mut) {
            cells.resize(cells.len().max(from.max(to) + 1), Cell::default());
            let cell = cells.remove(from);
            cells.insert(to, cell);
        }
    }

    pub fn delete_column(&mut self, at: usize) {
        self.column_count = self.column_count.saturating_sub(1);
        for cells in self.rows.iter_mut().filter(|cells| cells.len() > at) {
            Arc::make_mut(cells).remove(at);
        }
    }

    pub fn insert_rows(&mut self, at: usize, count: usize) {
        self.row_count += count;
        if at < self.rows.len() {
            self.rows.splice(at..at, vec![Arc::default(); count]);
        }
    }

    pub fn delete_row(&mut self, at: usize) {
        self.row_count = self.row_count.saturating_sub(1);
        if at < self.rows.len() {
            self.rows.remove(at);
        }
    }

    pub fn duplicate_row(&mut self, at: usize) {
        if let Some(cells) = self.rows.get(at).cloned() {
            self.rows.insert(at, cells);
            self.row_count += 1;
        }
    }

    pub fn clear(&mut self) {
        self.rows.clear();
    }
}
