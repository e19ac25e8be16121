//! The books as a bookkeeper sees them: ledger rows, search, totals and the month-end pack.

mod filter;
#[cfg(feature = "pack")]
mod pack;
mod row;
mod shelves;
mod table;
mod totals;

pub use filter::{AmountRange, FILTER_NAMES, Filter};
#[cfg(feature = "pack")]
pub use pack::{Pack, PackError, Packed};
pub use row::{COLUMNS, Row};
pub use shelves::{due_soon, month_totals, search, still_open};
pub use table::{Cell, CsvWriter};
pub use totals::{CategoryTotal, CurrencyTotals, RateTotal, Sum, Totals};
