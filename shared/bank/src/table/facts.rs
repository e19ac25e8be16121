//! What a row says besides its date and its amount.

use docket_core::money::{Currency, Money};
use docket_core::typed::DateOrder;

use super::amounts::{AmountColumns, Amounts};
use super::cells;
use super::columns::{ColumnRole, Columns};
use super::entries::DatedRow;
use super::figures::Figures;
use super::grid::GridRow;
use crate::StatedTransaction;
use crate::values::{description, text};
use crate::words::CellWords;

pub struct Facts<'a> {
    table: &'a AmountColumns<'a>,
    amounts: &'a Amounts,
    order: DateOrder,
    titled_currency: Option<Currency>,
    currency_column: Option<usize>,
    /// The amount in another currency, and the column that names that.
    original_columns: Option<(usize, Option<usize>)>,
    text_columns: Vec<usize>,
}

impl<'a> Facts<'a> {
    pub fn new(
        table: &'a AmountColumns,
        amounts: &'a Amounts,
        title: &[GridRow],
        order: DateOrder,
    ) -> Self {
        let columns = table.columns;
        let unused_amount =
            columns.all(ColumnRole::Amount).find(|it| !amounts.columns.contains(it));
        let original = columns
            .first(ColumnRole::Original)
            .or(unused_amount.filter(|_| columns.all(ColumnRole::Currency).count() > 1));
        // A currency belongs to the amount that it stands beside, unless its heading says otherwise.
        let distance = |currency: usize, amount: usize| {
            currency.abs_diff(amount) * 2 + usize::from(currency < amount)
        };
        let is_foreign = |column: &usize| {
            let is_constant = table
                .entries
                .windows(2)
                .all(|pair| pair[0].row.get(*column) == pair[1].row.get(*column));
            CellWords::of(columns.heading(*column)).have_in_compound("original")
                || original.is_some_and(|it| {
                    distance(*column, it) < distance(*column, amounts.columns[0])
                        && (!is_constant || columns.all(ColumnRole::Currency).count() > 1)
                })
        };
        let (foreign, own): (Vec<usize>, Vec<usize>) =
            columns.all(ColumnRole::Currency).partition(is_foreign);

        let mut text_columns: Vec<usize> =
            [ColumnRole::Counterparty, ColumnRole::Description, ColumnRole::Reference]
                .iter()
                .flat_map(|it| columns.all(*it))
                .collect();
        if columns.first(ColumnRole::Description).is_none() {
            text_columns.extend(columns.all(ColumnRole::Text));
        }
        Self {
            table,
            amounts,
            order,
            titled_currency: titled_currency(title),
            currency_column: own.into_iter().min_by_key(|it| distance(*it, amounts.columns[0])),
            original_columns: original.map(|column| (column, foreign.first().copied())),
            text_columns,
        }
    }

    pub fn transaction(&self, at: usize) -> Option<StatedTransaction> {
        let AmountColumns { columns, entries, figures } = self.table;
        let DatedRow { row, date, other_date, continued, .. } = &entries[at];
        let first = |role| columns.all(role).find_map(|column| text(row.get(column)));
        let signed = |column: usize| only(&figures.cell(column, at)?.written.currencies);
        let named = |column: Option<usize>| cells::currency(row.get(column?));
        let filled =
            self.amounts.columns.iter().copied().find(|it| figures.cell(*it, at).is_some());
        let own_texts = self.text_columns.iter().map(|column| row.get(*column));
        let more_texts = continued.iter().flat_map(|row| row.cells.iter().map(String::as_str));
        Some(StatedTransaction {
            date: date.meaning(self.order)?,
            amount: self.amounts.values[at],
            currency: filled
                .and_then(|it| signed(it).or_else(|| cells::currency_in(columns.heading(it))))
                .or_else(|| named(self.currency_column))
                .or(self.titled_currency),
            description: description(own_texts.chain(more_texts)),
            account: first(ColumnRole::Account),
            bank_id: first(ColumnRole::BankId),
            other_date: other_date.and_then(|date| date.meaning(self.order)),
            counterparty: first(ColumnRole::Counterparty),
            counterparty_account: first(ColumnRole::CounterpartyAccount),
            reference: first(ColumnRole::Reference),
            original: self.original_columns.and_then(|(column, currency)| {
                let currency = signed(column).or_else(|| named(currency))?;
                Some(Money::new(figures.value(column, at)?, currency))
            }),
            balance: self.amounts.balance_column.and_then(|column| figures.value(column, at)),
            ..StatedTransaction::default()
        })
    }
}

fn only(currencies: &[Currency]) -> Option<Currency> {
    if let [only] = currencies { Some(*only) } else { None }
}

/// From a code in a cell of its own, or `Balance: 12.00 EUR`, if only one is named above the table.
fn titled_currency(title: &[GridRow]) -> Option<Currency> {
    let in_row = |row: &GridRow| {
        let label = CellWords::of(row.get(0));
        let is_about_money =
            label.have_in_compound("currency") || label.have_in_compound("balance");
        let cells = row.cells.iter().filter(|cell| is_about_money || cell.len() == 3);
        cells.filter_map(|cell| cells::currency_in(cell)).collect::<Vec<_>>()
    };
    let mut named: Vec<Currency> = title.iter().flat_map(in_row).collect();
    named.dedup();
    only(&named)
}

/// Any currency that the table names, to tell how many decimal places its amounts have.
pub fn any_currency(
    title: &[GridRow],
    columns: &Columns,
    entries: &[DatedRow],
    figures: &Figures,
) -> Option<Currency> {
    let money = columns.ranked(ColumnRole::BookedAmount..=ColumnRole::Figure);
    let row = entries.first()?.row;
    let in_column = |it: &usize| {
        cells::currency_in(columns.heading(*it))
            .or_else(|| figures.cell(*it, 0)?.written.currencies.first().copied())
    };
    let named = money.iter().find_map(in_column);
    named
        .or_else(|| cells::currency(row.get(columns.first(ColumnRole::Currency)?)))
        .or_else(|| titled_currency(title))
}
