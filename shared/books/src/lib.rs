//! The books as a bookkeeper sees them: ledger rows, search, totals and the month-end pack.

mod row;
mod table;

pub use row::{COLUMNS, Row};
pub use table::{Cell, CsvWriter, write_ledger_csv};
