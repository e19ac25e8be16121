//! What a statement says.

use std::collections::HashMap;

use docket_core::money::{Currency, Money, in_minor_units};
use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::values::foreign_amount_in;
use crate::{Answers, ROWS_MAX, UnreadStatement};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StatementFormat {
    Csv,
    Excel,
    Ofx,
    Camt,
    Mt940,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub format: StatementFormat,
    /// The booked ones, in the file's order. Equal ones are never merged.
    pub transactions: Vec<StatedTransaction>,
    /// How many were left out as pending, declined or cancelled.
    pub unbooked: usize,
    pub balances: Balances,
}

/// What the file's own balances say of its transactions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "are", rename_all = "snake_case")]
pub enum Balances {
    #[default]
    Unchecked,
    Agreed,
    /// At the first place where they part. Excerpts and edited files do, so it is no refusal.
    Disputed {
        place: crate::FilePosition,
        stated: Decimal,
        computed: Decimal,
    },
}

impl Balances {
    pub fn warning(self) -> Option<String> {
        let Self::Disputed { place, stated, computed } = self else { return None };
        Some(format!(
            "{place}: the file states a balance of {stated}, but its transactions lead to {computed}. Check that none is missing."
        ))
    }
}

/// Its identity is its account, `date`, `amount`, `currency` and `rank`. Banks repeat and change
/// their own ids and texts, so those only help to pair equals across files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatedTransaction {
    /// Among the file's booked transactions, from 1.
    pub row: usize,
    /// When the bank booked it.
    pub date: Date,
    /// Money out is negative.
    pub amount: Decimal,
    pub currency: Option<Currency>,
    pub description: String,
    /// Among those of the file with the same account, date, amount and currency, from 1.
    pub rank: usize,
    /// As the file names it. Most tables name none.
    pub account: Option<String>,
    pub bank_id: Option<String>,
    /// The day of the purchase or else the value date, where that is another day.
    pub other_date: Option<Date>,
    pub counterparty: Option<String>,
    pub counterparty_account: Option<String>,
    /// What the payer quoted, such as an invoice's number.
    pub reference: Option<String>,
    /// What was charged in another currency, with the sign of `amount`.
    pub original: Option<Money>,
    /// The account's, after this transaction.
    pub balance: Option<Decimal>,
    /// It undoes an earlier one.
    pub is_reversal: bool,
    /// The payments of a batch, if they add up to it.
    pub details: Vec<Detail>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    pub amount: Decimal,
    pub description: String,
    pub counterparty: Option<String>,
    pub counterparty_account: Option<String>,
    pub reference: Option<String>,
}

impl Statement {
    pub(crate) fn new(format: StatementFormat) -> Self {
        Self { format, transactions: Vec::new(), unbooked: 0, balances: Balances::Unchecked }
    }

    /// Fills in what follows from the rest, in the same way for every format.
    pub(crate) fn completed(mut self, answers: Answers) -> Result<Self, UnreadStatement> {
        if self.transactions.len() > ROWS_MAX {
            return Err(UnreadStatement::too_many_rows());
        }
        let mut equals = HashMap::new();
        for (row, it) in (1..).zip(&mut self.transactions) {
            it.row = row;
            it.currency = it.currency.or(answers.currency);
            // Only zeros are added or dropped: what a bank states is never rounded.
            let padded = in_minor_units(it.amount, it.currency);
            it.amount = if padded == it.amount { padded } else { it.amount.normalize() };
            it.other_date = it.other_date.filter(|date| *date != it.date);
            let original = it.original.or_else(|| foreign_amount_in(&it.description, it.currency?));
            it.original =
                original.filter(|money| Some(money.currency) != it.currency).map(|money| {
                    let size = money.amount.abs();
                    Money::new(
                        if it.amount.is_sign_negative() { -size } else { size },
                        money.currency,
                    )
                });
            let count =
                equals.entry((it.account.clone(), it.date, it.amount, it.currency)).or_insert(0);
            *count += 1;
            it.rank = *count;
        }
        Ok(self)
    }
}
