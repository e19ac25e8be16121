//! Which rows are transactions. A row with an amount is never passed over without a reason.

use docket_core::typed::{DateOrder, WrittenDate};

use super::cells;
use super::columns::{ColumnRole, Columns, names_columns};
use super::grid::GridRow;
use crate::UnreadStatement;
use crate::words::{CellWords, is_balance_label};

pub struct DatedRow<'a> {
    pub row: &'a GridRow,
    pub date: WrittenDate,
    pub other_date: Option<WrittenDate>,
    /// It only states a balance, in whichever column.
    pub is_balance: bool,
    /// It has no date of its own, and has that of the row above.
    pub is_undated: bool,
    /// Rows below it that only carry on its text.
    pub continued: Vec<&'a GridRow>,
}

pub struct DatedRows<'a> {
    pub all: Vec<DatedRow<'a>>,
    pub date_column: usize,
    pub unbooked: usize,
}

pub fn find<'a>(
    rows: &'a [GridRow],
    columns: &Columns,
    money: &[usize],
) -> Result<DatedRows<'a>, UnreadStatement> {
    let mut dates = columns.ranked(ColumnRole::BookingDate..=ColumnRole::ValueDate);
    dates.sort_by_key(|column| rows.iter().all(|row| row.get(*column).is_empty()));
    let Some(&date_column) = dates.first() else {
        let named = (0..columns.headings.len())
            .find(|it| CellWords::of(columns.heading(*it)).have_in_compound("date"));
        return Err(match rows.first().zip(named) {
            Some((row, column)) => row.place.unlike(row.get(column), "a date with its year"),
            None => UnreadStatement::no_statement("No column holds dates"),
        });
    };
    let date_column = later_date(rows, columns, date_column);
    dates.retain(|column| *column != date_column);
    let texts = columns.ranked(ColumnRole::Status..=ColumnRole::Text);
    let mut found = DatedRows { all: Vec::new(), date_column, unbooked: 0 };
    let mut is_under_entry = false;
    for (at, row) in rows.iter().enumerate() {
        let written = row.get(date_column);
        let date = cells::headed_date(written);
        let other_date = dates.iter().find_map(|column| cells::headed_date(row.get(*column)));
        let has_amount =
            money.iter().any(|column| row.get(*column).contains(|c: char| c.is_ascii_digit()));
        let entry = |date, is_balance| DatedRow {
            row,
            date,
            other_date,
            is_balance,
            is_undated: false,
            continued: Vec::new(),
        };
        let says = |column: usize, list| CellWords::of(row.get(column)).end_with(list);
        let follows_entry = std::mem::take(&mut is_under_entry);

        if date.is_none() && names_columns(row) {
            if row.cells != columns.headings {
                return Err(row.place.refuse("a second table with other columns starts here. Save each as a file of its own."));
            }
        } else if columns.all(ColumnRole::Status).any(|column| says(column, "unbooked"))
            || (date.is_none() && says(date_column, "unbooked"))
        {
            found.unbooked += usize::from(has_amount);
        } else if let Some(date) = date {
            let is_blank = money.iter().all(|column| row.get(*column).is_empty());
            let is_balance = texts.iter().any(|column| is_balance_label(row.get(*column)))
                || (is_blank && only_states_balance(rows, at, columns));
            found.all.push(entry(date, is_balance));
            is_under_entry = !is_balance;
        } else if !has_amount {
            if let Some(last) = found.all.last_mut().filter(|_| follows_entry && written.is_empty())
            {
                last.continued.push(row);
                is_under_entry = true;
            }
        } else if row.cells.iter().any(|cell| is_summary(cell)) {
            continue;
        } else if !written.is_empty() {
            return Err(row.place.unlike(written, "a date"));
        } else if other_date.is_some() && columns.roles[date_column] == ColumnRole::BookingDate {
            found.unbooked += 1;
        } else if let Some(date) = found.all.last().map(|last| last.date) {
            found.all.push(DatedRow { is_undated: true, ..entry(date, false) });
            is_under_entry = true;
        } else {
            return Err(row.place.refuse(NO_DATE));
        }
    }
    // A bare sum under the table.
    found.all.pop_if(|last| last.is_undated && texts.iter().all(|it| last.row.get(*it).is_empty()));
    Ok(found)
}

/// A row with no amount may be a notice. If the balance moves, it has rather lost its amount.
fn only_states_balance(rows: &[GridRow], at: usize, columns: &Columns) -> bool {
    let Some(column) = columns.first(ColumnRole::Balance) else { return false };
    let (balance, around) = (rows[at].get(column), &rows[at.saturating_sub(1)..]);
    let is_unmoved =
        around.iter().take(2 + at.min(1)).filter(|row| row.get(column) == balance).count() > 1;
    !balance.is_empty() && (is_unmoved || rows[at].cells.iter().any(|cell| is_summary(cell)))
}

/// Of two columns that are each headed just as a date, the bank books on the later.
fn later_date(rows: &[GridRow], columns: &Columns, first: usize) -> usize {
    let is_later = |other: &usize| {
        let pair = |row: &GridRow| {
            cells::headed_date(row.get(first))
                .map(|date| (date, cells::headed_date(row.get(*other))))
        };
        [DateOrder::DayFirst, DateOrder::MonthFirst].into_iter().any(|order| {
            rows.iter().filter_map(pair).all(|(one, other)| {
                let days = one.meaning(order).zip(other.and_then(|it| it.meaning(order)));
                days.is_some_and(|(one, other)| {
                    (0..=BOOKING_DAYS_MAX).contains(&(other - one).get_days())
                })
            })
        })
    };
    let is_open = columns.roles[first] == ColumnRole::Date && !columns.headings.is_empty();
    columns
        .all(ColumnRole::Date)
        .filter(|other| is_open && *other != first)
        .find(is_later)
        .unwrap_or(first)
}

/// A later date than this is that of the statement, or when it is due.
const BOOKING_DAYS_MAX: i32 = 7;

pub const NO_DATE: &str = "there is an amount with no date. Fill it in, or delete the row.";

pub fn is_summary(cell: &str) -> bool {
    let words = CellWords::of(cell);
    words.have("sum row") || words.have("balance row")
}
