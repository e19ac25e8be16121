//! The money in a table's columns, with the decimal mark settled for them all.

use std::collections::BTreeMap;

use docket_core::money::Currency;
use docket_core::typed::Shape;
use rust_decimal::Decimal;

use super::cells::{self, Amount, Direction};
use super::columns::{ColumnRole, Columns};
use super::entries::DatedRow;
use crate::Question;
use crate::unread::quote;

pub struct Figures {
    /// For each column of money, a cell for each entry.
    cells: BTreeMap<usize, Vec<Option<Amount>>>,
    decimal_mark: char,
}

impl Figures {
    pub fn of(entries: &[DatedRow], columns: &Columns) -> Self {
        let parsed =
            |column| (column, entries.iter().map(|it| cells::amount(it.row.get(column))).collect());
        let cells = columns
            .ranked(ColumnRole::BookedAmount..=ColumnRole::Figure)
            .into_iter()
            .map(parsed)
            .collect();
        Self { cells, decimal_mark: '.' }
    }

    /// Only `1.250` needs this: any other figure shows what its marks mean.
    pub fn settle_decimal_mark(
        &mut self,
        entries: &[DatedRow],
        currency: Option<Currency>,
    ) -> Result<(), Question> {
        let all = || {
            self.cells.iter().flat_map(|(column, cells)| {
                cells
                    .iter()
                    .enumerate()
                    .filter_map(move |(at, cell)| Some((entries[at].row, *column, cell.as_ref()?)))
            })
        };
        let unclear = all().find_map(|(row, column, it)| match it.written.number.shape {
            Shape::Unclear(mark) => Some((row, column, mark)),
            _ => None,
        });
        let Some((row, column, mark)) = unclear else { return Ok(()) };
        let shown = |mark| all().filter(|(.., it)| it.decimal_mark == Some(mark)).count();
        let other = if mark == '.' { ',' } else { '.' };
        self.decimal_mark = match (shown(mark), shown(other), currency) {
            (0, 0, None) => {
                return Err(Question::Currency { place: row.place, value: quote(row.get(column)) });
            }
            (0, 0, Some(currency)) if currency.decimal_places() == 3 => mark,
            (as_decimal, as_group, _) if as_decimal > as_group => mark,
            _ => other,
        };
        Ok(())
    }

    pub fn cell(&self, column: usize, at: usize) -> Option<&Amount> {
        self.cells[&column][at].as_ref()
    }

    pub fn has_directions(&self, column: usize) -> bool {
        self.cells[&column].iter().flatten().any(|it| it.direction.is_some())
    }

    /// As written, but for `DR`, which is a minus.
    pub fn value(&self, column: usize, at: usize) -> Option<Decimal> {
        let cell = self.cell(column, at)?;
        let value = cell.written.value_with(self.decimal_mark);
        Some(if cell.direction == Some(Direction::Out) { -value.abs() } else { value })
    }

    /// With zero for an empty cell.
    pub fn values(&self, column: usize) -> Vec<Decimal> {
        (0..self.cells[&column].len())
            .map(|at| self.value(column, at).unwrap_or_default())
            .collect()
    }
}
