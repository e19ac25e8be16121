//! Which columns make up each row's amount. Balances decide, and headings where there are none.

use std::collections::BTreeMap;

use rust_decimal::Decimal;

use super::cells::{self, Direction};
use super::columns::{ColumnRole, Columns};
use super::entries::DatedRow;
use super::figures::Figures;
use crate::balances::{BalanceCheck, Movement};
use crate::unread::quote;
use crate::{Fees, Question, UnreadStatement};

/// Each pair of them is tried against each other one, so there must be few.
const CANDIDATES_MAX: usize = 6;

/// One way to read the amounts.
#[derive(Clone)]
pub struct Amounts {
    pub columns: Vec<usize>,
    /// For each entry.
    pub values: Vec<Decimal>,
    /// Whether the file says in words which way each went. If not, the signs may be upside down.
    pub is_directed: bool,
    pub balance_column: Option<usize>,
    pub check: BalanceCheck,
    /// The balances fall as the values rise.
    pub is_against_balances: bool,
}

pub struct AmountColumns<'a> {
    pub columns: &'a Columns,
    pub entries: &'a [DatedRow<'a>],
    pub figures: &'a Figures,
}

impl AmountColumns<'_> {
    pub fn amounts(&self) -> Result<Amounts, UnreadStatement> {
        let mut candidates: Vec<Amounts> =
            self.candidates().into_iter().map(|it| self.checked(it)).collect();
        let is_proved = |it: &Amounts| {
            it.check.is_proof() || self.with_fees(it).is_some_and(|it| it.check.is_proof())
        };
        if let Some(proved) =
            candidates.iter().filter(|it| is_proved(it)).min_by_key(|it| it.check.misses)
        {
            return Ok(proved.clone());
        }
        candidates.retain(|it| {
            it.values.iter().any(|value| !value.is_zero())
                || self.columns.roles[it.columns[0]] != ColumnRole::Figure
        });
        // Of two columns that can be the amount, one with gaps is an amount in another currency.
        let gaps = |it: &Amounts| self.booked().filter(|at| it.values[*at].is_zero()).count();
        // An excerpt's balances prove nothing, but they stand last, and have no minus.
        let is_signed =
            |it: &Amounts| gaps(it) == 0 && it.values.iter().any(|value| *value < Decimal::ZERO);
        if let Some(signed) = candidates.iter().find(|it| is_signed(it)).map(|it| it.columns[0]) {
            candidates.retain(|it| {
                it.columns[0] <= signed
                    || is_signed(it)
                    || self.columns.roles[it.columns[0]] != ColumnRole::Figure
            });
        }
        let rank = |it: &Amounts| {
            (
                gaps(it),
                !it.is_directed,
                self.columns.roles[it.columns[0]],
                self.named_currency(it).is_none(),
                it.columns.len(),
            )
        };
        candidates.sort_by_key(rank);
        let sizes = |it: &Amounts| it.values.iter().map(Decimal::abs).collect::<Vec<_>>();
        let Some(best) = candidates.first() else {
            return Err(UnreadStatement::no_statement("No column holds amounts"));
        };
        match candidates[1..].iter().find(|it| rank(it) == rank(best) && sizes(it) != sizes(best)) {
            Some(rival) => Err(UnreadStatement::refused(format!(
                "Columns {} and {} could each be the amount, and no balance tells which. Head the \
                 columns Date, Description and Amount, and the others something else.",
                best.columns[0] + 1,
                rival.columns[0] + 1
            ))),
            None => Ok(best.clone()),
        }
    }

    fn named_currency(&self, amounts: &Amounts) -> Option<docket_core::money::Currency> {
        amounts.columns.iter().find_map(|column| cells::currency_in(self.columns.heading(*column)))
    }

    /// The positions of the entries that are transactions.
    pub fn booked(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).filter(|at| !self.entries[*at].is_balance)
    }

    fn candidates(&self) -> Vec<Amounts> {
        let new = |columns: &[usize], values, is_directed| Amounts {
            columns: columns.to_vec(),
            values,
            is_directed,
            balance_column: None,
            check: BalanceCheck::default(),
            is_against_balances: false,
        };
        let mut candidates = Vec::new();
        let with_credits =
            |debit| self.columns.all(ColumnRole::Credit).map(move |credit| (debit, credit));
        for (debit, credit) in
            self.columns.all(ColumnRole::Debit).flat_map(with_credits).take(CANDIDATES_MAX)
        {
            let [out, into] = [(debit, Direction::Out), (credit, Direction::In)]
                .map(|(column, way)| self.directed(column, |_| way));
            candidates.push(new(
                &[debit, credit],
                out.iter().zip(into).map(|(out, into)| out + into).collect(),
                true,
            ));
        }
        let mut singles = self.columns.ranked(ColumnRole::BookedAmount..=ColumnRole::Amount);
        if singles.is_empty() && candidates.is_empty() {
            singles = self.columns.ranked(ColumnRole::Debit..=ColumnRole::Credit);
            singles.extend(self.columns.ranked(ColumnRole::Original..=ColumnRole::Figure));
            singles.sort_unstable();
            singles.truncate(CANDIDATES_MAX);
            for pair in singles.windows(2) {
                let [one, other] = [pair[0], pair[1]].map(|column| self.figures.values(column));
                if self.booked().all(|at| one[at].is_zero() || other[at].is_zero()) {
                    // Without a minus in either, the first counts as positive until more is known.
                    let is_signed = one.iter().chain(&other).any(Decimal::is_sign_negative);
                    let values = one
                        .iter()
                        .zip(other)
                        .map(|(one, other)| if is_signed { one + other } else { one - other });
                    candidates.push(new(pair, values.collect(), false));
                }
            }
        }
        for column in singles.into_iter().take(CANDIDATES_MAX) {
            let directions = self.directions(column);
            let values = directions.as_ref().map(|ways| self.directed(column, |at| ways[at]));
            candidates.push(new(
                &[column],
                values.unwrap_or_else(|| self.figures.values(column)),
                directions.is_some(),
            ));
        }
        candidates
    }

    /// With the column of balances that bears the amounts out best.
    fn checked(&self, amounts: Amounts) -> Amounts {
        let headed = self.columns.all(ColumnRole::Balance);
        let others =
            self.columns.all(ColumnRole::Figure).filter(|it| !amounts.columns.contains(it));
        let mut best = Amounts {
            balance_column: None,
            check: self.check(&amounts, None, false),
            is_against_balances: false,
            ..amounts.clone()
        };
        for column in headed.chain(others).take(CANDIDATES_MAX) {
            for is_against_balances in [false, true] {
                let check = self.check(&amounts, Some(column), is_against_balances);
                let is_first = best.balance_column.is_none()
                    && self.columns.roles[column] == ColumnRole::Balance;
                if is_first || (check.is_proof() && check.hits > best.check.hits) {
                    (best.balance_column, best.check, best.is_against_balances) =
                        (Some(column), check, is_against_balances);
                }
            }
        }
        best
    }

    /// Each account and each currency has its own balance, unless one balance runs through them all.
    fn check(&self, amounts: &Amounts, balances: Option<usize>, is_against: bool) -> BalanceCheck {
        let step = |at: usize| {
            let (entry, value) = (&self.entries[at], amounts.values[at]);
            let balance = balances.and_then(|column| self.figures.value(column, at));
            let (amount, balance) = match entry.is_balance {
                true => (Decimal::ZERO, balance.or(Some(value).filter(|it| !it.is_zero()))),
                false => (if is_against { -value } else { value }, balance),
            };
            Movement { place: entry.row.place, amount, balance }
        };
        let keys: Vec<usize> = self
            .columns
            .all(ColumnRole::Account)
            .chain(self.columns.first(ColumnRole::Currency))
            .collect();
        let checks = [&keys[..], &[]].map(|keys| {
            let mut accounts: BTreeMap<Vec<&str>, Vec<Movement>> = BTreeMap::new();
            for (at, entry) in self.entries.iter().enumerate() {
                accounts
                    .entry(keys.iter().map(|it| entry.row.get(*it)).collect())
                    .or_default()
                    .push(step(at));
            }
            accounts
                .values()
                .map(|steps| BalanceCheck::either_way(steps))
                .fold(BalanceCheck::default(), BalanceCheck::and)
        });
        if checks[1].hits > checks[0].hits { checks[1] } else { checks[0] }
    }

    /// The amounts less their fees, if there are any that they may not include.
    fn with_fees(&self, amounts: &Amounts) -> Option<Amounts> {
        let column = self.columns.first(ColumnRole::Fee)?;
        let fees = self.directed(column, |_| Direction::Out);
        let values: Vec<Decimal> =
            amounts.values.iter().zip(fees).map(|(value, fee)| value + fee).collect();
        let is_net = self.columns.roles[amounts.columns[0]] == ColumnRole::BookedAmount;
        (values != amounts.values && !is_net)
            .then(|| self.checked(Amounts { values, ..amounts.clone() }))
    }

    /// `amounts` must have money out negative.
    pub fn settle_fees(&self, amounts: &mut Amounts, answer: Option<Fees>) -> Result<(), Question> {
        let Some(charged) = self.with_fees(amounts) else { return Ok(()) };
        let is_extra = match (charged.check.hits.cmp(&amounts.check.hits), answer) {
            (std::cmp::Ordering::Equal, Some(answer)) => answer == Fees::Extra,
            (std::cmp::Ordering::Equal, None) => {
                let at = self
                    .booked()
                    .find(|at| charged.values[*at] != amounts.values[*at])
                    .unwrap_or(0);
                let value = quote(&(amounts.values[at] - charged.values[at]).to_string());
                return Err(Question::Fees { place: self.entries[at].row.place, value });
            }
            (order, _) => order.is_gt(),
        };
        if is_extra {
            *amounts = charged;
        }
        Ok(())
    }
}
