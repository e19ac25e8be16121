//! Rows as Docket means them: typed cells under named columns.

use std::collections::BTreeMap;

use jiff::civil::{DateTime, date};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub const RECORD: &str = "Record";
/// Labels a row for people.
pub const CHANGE: &str = "Change";
/// Holds `<line key>#<batch number>`, which no other row has.
pub const ENTRY: &str = "Entry";
pub const TOTAL: &str = "Total";

/// What a row says of the bill, as against who sent it and where its file is.
pub const FIGURES: [&str; 10] =
    ["Date", "Vendor", "Number", "Kind", "Category", "Currency", TOTAL, "Tax", "Due date", CHANGE];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Amounts,
    Dates,
}

pub struct Column {
    pub header: &'static str,
    pub holds: ColumnType,
    /// Any other column can be deleted or renamed, and is then left out.
    pub is_required: bool,
    pub width_pixels: u32,
}

impl Column {
    pub const fn required(header: &'static str, holds: ColumnType, width_pixels: u32) -> Self {
        Self { header, holds, is_required: true, width_pixels }
    }

    pub const fn optional(header: &'static str, holds: ColumnType, width_pixels: u32) -> Self {
        Self { header, holds, is_required: false, width_pixels }
    }
}

pub struct Schema {
    pub title: &'static str,
    pub columns: &'static [Column],
    /// Whether it moves into a new spreadsheet's empty first tab.
    pub takes_first_tab: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SheetCell {
    Text(String),
    Link(String),
    /// Shown with as many decimal places as it has.
    Amount(Decimal),
    /// Days since 1899-12-30, with the time as the fraction.
    Date(Decimal),
}

impl SheetCell {
    pub fn moment(moment: impl Into<DateTime>) -> Self {
        let seconds = moment.into().duration_since(date(1899, 12, 30).into()).as_secs();
        Self::Date((Decimal::from(seconds) / Decimal::from(86_400)).round_dp(8).normalize())
    }

    /// As the API carries it. Sheets has only floating-point numbers.
    pub fn value(&self) -> Value {
        match self {
            Self::Text(text) | Self::Link(text) => text.as_str().into(),
            Self::Amount(number) | Self::Date(number) => {
                number.to_string().parse().ok().or(number.to_f64()).into()
            }
        }
    }

    pub fn matches(&self, found: &Value) -> bool {
        match (self.value().as_f64(), found.as_f64()) {
            (Some(meant), Some(found)) => (meant - found).abs() <= meant.abs() * 1e-14,
            _ => self.value() == *found,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SheetRow {
    /// The same whenever this line is worked out, and for no other line.
    pub key: String,
    /// By header. Blank cells are left out.
    pub cells: BTreeMap<String, SheetCell>,
}

impl SheetRow {
    pub fn new<'a>(
        key: String,
        cells: impl IntoIterator<Item = (&'a str, Option<SheetCell>)>,
    ) -> Self {
        let filled =
            cells.into_iter().filter_map(|(header, cell)| Some((header.to_owned(), cell?)));
        Self { key, cells: filled.filter(|(_, cell)| cell.value() != "").collect() }
    }

    pub fn entry(&self, batch: u64) -> String {
        format!("{}#{batch}", self.key)
    }
}

#[cfg(test)]
mod tests {
    use rust_decimal::dec;

    use super::*;

    #[test]
    fn dates_are_the_day_counts_that_sheets_uses() {
        assert_eq!(SheetCell::moment(date(1970, 1, 1)), SheetCell::Date(dec!(25569)));
        assert_eq!(
            SheetCell::moment(date(2026, 3, 4).at(18, 0, 0, 0)),
            SheetCell::Date(dec!(46085.75))
        );
    }

    #[test]
    fn a_number_matches_however_it_is_spelled_but_text_is_not_a_number() {
        assert!(SheetCell::Amount(dec!(119.00)).matches(&119.into()));
        assert!(!SheetCell::Amount(dec!(99999999.99)).matches(&99999999.98.into()));
        assert!(!SheetCell::Amount(dec!(119)).matches(&"119".into()));
        assert!(!SheetCell::Text("123".into()).matches(&123.into()));
    }
}
