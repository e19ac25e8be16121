//! What would make a table's transactions wrong, and so refuses it.

use rust_decimal::Decimal;

use super::amounts::{AmountColumns, Amounts};
use super::cells;
use super::entries::{NO_DATE, is_summary};
use super::grid::GridRow;
use crate::{Balances, UnreadStatement};

/// Sorting a sheet can move its headings down.
pub fn in_title(
    title: &[GridRow],
    table: &AmountColumns,
    amounts: &Amounts,
    date_column: usize,
) -> Result<(), UnreadStatement> {
    let is_entry = |row: &&GridRow| {
        cells::date(row.get(date_column)).is_some()
            && amounts.columns.iter().any(|column| cells::amount(row.get(*column)).is_some())
            && table.entries.iter().any(|entry| entry.row.cells.len() == row.cells.len())
            && !row.cells.iter().any(|cell| is_summary(cell))
    };
    match title.iter().find(is_entry) {
        Some(row) => Err(row
            .place
            .refuse("a transaction stands above the headings. Move the headings to the top.")),
        None => Ok(()),
    }
}

pub fn in_rows(table: &AmountColumns, amounts: &Amounts) -> Result<(), UnreadStatement> {
    let is_vouched_for = amounts.check.verdict == Balances::Agreed;
    let width = table.columns.headings.len();
    let is_too_wide = |at: &usize| width > 0 && table.entries[*at].row.cells.len() > width;
    let are_few_too_wide = table.booked().filter(is_too_wide).count() * 2 <= table.booked().count();
    for at in table.booked() {
        let (entry, row) = (&table.entries[at], table.entries[at].row);
        // Some banks date only a day's first row, but an undated row may as well be a sum.
        if entry.is_undated && !is_vouched_for {
            return Err(row.place.refuse(NO_DATE));
        }
        let mut filled =
            amounts.columns.iter().copied().filter(|column| !row.get(*column).is_empty());
        if let Some(column) =
            filled.clone().find(|column| table.figures.cell(*column, at).is_none())
        {
            return Err(row.place.unlike(row.get(column), "an amount"));
        }
        let Some(column) = filled.next() else {
            return Err(row.place.refuse("the amount is missing. Fill it in, or delete the row."));
        };
        let is_figure = |column: usize| cells::amount(row.get(column)).is_some();
        let is_whole = table.figures.cell(column, at).is_some_and(|it| it.decimal_mark.is_none());
        let is_shifted = (is_whole && is_figure(column + 1))
            || (are_few_too_wide && is_figure(row.cells.len() - 1));
        if is_too_wide(&at) && is_shifted && !is_vouched_for {
            return Err(row.place.refuse(
                "there are more cells than headings, so a value may have been split at a \
                 separator. Put it in quotation marks.",
            ));
        }
    }
    Ok(())
}

/// No answer about spending can mend amounts that have no sign and go both ways.
pub fn in_signs(table: &AmountColumns, amounts: &Amounts) -> Result<(), UnreadStatement> {
    let Some(column) = amounts.balance_column else { return Ok(()) };
    let rows: Vec<usize> = table.booked().collect();
    if amounts.is_directed || rows.iter().any(|at| amounts.values[*at] < Decimal::ZERO) {
        return Ok(());
    }
    // The later of two rows is the second, or the first where the newest comes first.
    for later in [1, 0] {
        let mut moves = rows.windows(2).filter_map(|pair| {
            let change = table.figures.value(column, pair[later])?
                - table.figures.value(column, pair[1 - later])?;
            let is_explained = !change.is_zero() && change.abs() == amounts.values[pair[later]];
            is_explained.then_some((change.is_sign_negative(), pair[later]))
        });
        if let Some((falls, _)) = moves.next()
            && let Some((_, at)) = moves.find(|other| other.0 != falls)
            && amounts.check.verdict != Balances::Agreed
        {
            return Err(table.entries[at].row.place.refuse(
                "the balance moves both ways, but nothing says which way an amount went. \
                 Give money out a minus, or export another format.",
            ));
        }
    }
    Ok(())
}
