//! Sums of filed bills. Currencies are never added together.

use std::collections::BTreeMap;

use docket_core::bill::{Bill, TaxLine};
use docket_core::money::{Currency, in_minor_units};
use docket_core::record::Record;
use rust_decimal::Decimal;
use serde::Serialize;

use crate::row::Row;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// In alphabetical order.
    pub currencies: Vec<CurrencyTotals>,
    /// How many records are in no sum because they are in review, failed or unfinished.
    pub open: usize,
}

/// The categories add up to `sum`, and so do the amounts of the tax rates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CurrencyTotals {
    pub currency: Currency,
    #[serde(flatten)]
    pub sum: Sum,
    pub by_category: Vec<CategoryTotal>,
    /// A bill with two rates counts under both.
    pub by_tax_rate: Vec<RateTotal>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct CategoryTotal {
    pub category: Option<String>,
    #[serde(flatten)]
    pub sum: Sum,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RateTotal {
    /// `None` gathers bills that state no rate, and the tips and untaxed parts of the others.
    pub percent: Option<Decimal>,
    #[serde(flatten)]
    pub sum: Sum,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Sum {
    pub bills: u32,
    pub net: Decimal,
    pub tax: Decimal,
    pub total: Decimal,
}

impl Sum {
    fn add(&mut self, net: Decimal, tax: Decimal, currency: Currency) {
        let plus = |sum: Decimal, more: Decimal| in_minor_units(sum + more, Some(currency));
        let (net, tax) = (plus(self.net, net), plus(self.tax, tax));
        *self = Self { bills: self.bills + 1, net, tax, total: plus(net, tax) };
    }
}

impl CategoryTotal {
    pub fn label(&self) -> &str {
        self.category.as_deref().unwrap_or("no category")
    }
}

impl RateTotal {
    pub fn label(&self) -> String {
        self.percent.map_or("no rate stated".into(), |percent| format!("{percent}%"))
    }
}

impl Totals {
    /// Adds up the records that are filed.
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut tallies: BTreeMap<Currency, Tally> = BTreeMap::new();
        let mut open = 0;
        for record in records {
            open += usize::from(record.status.is_open());
            if let Some(row) = Row::of_record(record) {
                tallies.entry(row.currency).or_default().add(&row, &record.bill);
            }
        }
        let currencies = tallies.into_iter().map(|(currency, tally)| tally.finish(currency));
        Self { currencies: currencies.collect(), open }
    }
}

#[derive(Default)]
struct Tally {
    sum: Sum,
    /// By lower-case name, so that "travel" typed in a correction joins "Travel".
    by_category: BTreeMap<Option<String>, CategoryTotal>,
    by_rate: BTreeMap<Option<Decimal>, Sum>,
}

impl Tally {
    fn add(&mut self, row: &Row, bill: &Bill) {
        let (net, tax) = (row.net(), row.tax.unwrap_or_default());
        self.sum.add(net, tax, row.currency);
        let category = self.by_category.entry(row.category.as_deref().map(str::to_lowercase));
        let first = || CategoryTotal { category: row.category.clone(), sum: Sum::default() };
        category.or_insert_with(first).sum.add(net, tax, row.currency);
        for share in shares(row, bill) {
            self.by_rate.entry(share.percent).or_default().add(share.net, share.tax, row.currency);
        }
    }

    fn finish(self, currency: Currency) -> CurrencyTotals {
        let mut by_category: Vec<_> = self.by_category.into_values().collect();
        by_category.sort_by_key(|total| total.category.is_none());
        let mut by_tax_rate: Vec<_> =
            self.by_rate.into_iter().map(|(percent, sum)| RateTotal { percent, sum }).collect();
        by_tax_rate.sort_by_key(|total| total.percent.is_none());
        CurrencyTotals { currency, sum: self.sum, by_category, by_tax_rate }
    }
}

/// The part of one bill that is taxed at one rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Share {
    pub percent: Option<Decimal>,
    pub net: Decimal,
    pub tax: Decimal,
}

/// Splits a bill by rate, so that the shares add up to its row exactly. No rate is inferred.
pub fn shares(row: &Row, bill: &Bill) -> Vec<Share> {
    let tax = in_minor_units(row.tax.unwrap_or_default(), Some(row.currency));
    let whole = Share { percent: None, net: row.net(), tax };
    stated_shares(row, bill, whole).unwrap_or_else(|| vec![whole])
}

/// `None` if the bill states no rates, or rates that do not fit its total.
fn stated_shares(row: &Row, bill: &Bill, whole: Share) -> Option<Vec<Share>> {
    let round = |amount: Decimal| in_minor_units(amount, Some(row.currency));
    let unit = Decimal::new(1, row.currency.decimal_places());
    let mut by_rate: BTreeMap<Decimal, Share> = BTreeMap::new();
    // How far the nets may be off: one worked back from a rounded tax magnifies the rounding.
    let mut slack = unit * Decimal::TWO;
    for TaxLine { percent, net, tax } in &bill.tax_by_rate {
        let untaxed = |tax: Decimal| tax.checked_mul(Decimal::ONE_HUNDRED)?.checked_div(*percent);
        if net.is_none() {
            slack = slack.checked_add(untaxed(unit).unwrap_or_default().abs())?;
        }
        let net = net.or_else(|| untaxed(*tax)).unwrap_or_default();
        let empty = Share { percent: Some(percent.normalize()), net: 0.into(), tax: 0.into() };
        let share = by_rate.entry(*percent).or_insert(empty);
        share.net = round(share.net.checked_add(net)?);
        share.tax = round(share.tax.checked_add(*tax)?);
    }
    let mut shares: Vec<_> = by_rate.into_values().collect();
    let sum = |shares: &[Share], part: fn(&Share) -> Decimal| {
        shares.iter().map(part).try_fold(Decimal::ZERO, Decimal::checked_add)
    };
    let tax_rounding = whole.tax.checked_sub(sum(&shares, |share| share.tax)?)?;
    if tax_rounding.abs() > unit * Decimal::from(shares.len()) {
        return None;
    }
    shares.last_mut()?.tax += tax_rounding;

    let tip = round(bill.tip.unwrap_or_default());
    let taxable = whole.net.checked_sub(tip)?;
    let exceeds = |net: Decimal| net.abs().saturating_sub(slack) > taxable.abs();
    if exceeds(sum(&shares, |share| share.net)?) {
        // A state's and a city's tax, say, each charged on the whole amount.
        let is_on_whole = |share: &Share| share.net.saturating_sub(taxable).abs() <= slack;
        let percent = sum(&shares, |share| share.percent.unwrap_or_default())?.normalize();
        let combined = Share { percent: Some(percent), net: round(taxable), tax: whole.tax };
        shares = shares.iter().all(is_on_whole).then(|| vec![combined])?;
    }

    let rest = taxable.checked_sub(sum(&shares, |share| share.net)?)?;
    let is_rounding = rest.abs() <= slack;
    let zero_rated = shares.iter().position(|it| it.percent == Some(0.into()) && it.net.is_zero());
    let unstated = match zero_rated.or(is_rounding.then(|| shares.len() - 1)) {
        Some(taker) => {
            shares[taker].net = round(shares[taker].net.checked_add(rest)?);
            tip
        }
        None => tip.checked_add(rest)?,
    };
    if !unstated.is_zero() {
        shares.push(Share { percent: None, net: round(unstated), tax: round(Decimal::ZERO) });
    }
    Some(shares)
}
