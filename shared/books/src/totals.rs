//! Sums of filed bills, in each currency and in the home currency.

use std::collections::BTreeMap;

use docket_core::ids::RecordId;
use docket_core::money::{Currency, Money, in_minor_units};
use docket_core::record::Record;
use docket_core::valuation::{Share, Valuation};
use rust_decimal::Decimal;
use serde::Serialize;

use crate::row::Row;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// In alphabetical order.
    pub currencies: Vec<CurrencyTotals>,
    /// How many records are in no sum because they are in review, failed or unfinished.
    pub open: usize,
    /// Absent with no home currency.
    pub home: Option<HomeTotals>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct HomeTotals {
    pub currency: Currency,
    #[serde(flatten)]
    pub sum: Sum,
    pub reclaimable_tax: Decimal,
    /// The bills that have no rate, and are left out.
    pub without_rate: Vec<Unconverted>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Unconverted {
    pub record: RecordId,
    pub vendor: String,
    pub total: Money,
}

impl HomeTotals {
    fn add(&mut self, row: &Row, record: &Record) {
        let valuation = &record.valuation;
        let home = valuation.home.filter(|home| home.total.currency == self.currency);
        let Some((home, shares)) = home.zip(valuation.home_shares()) else {
            let (record, vendor) = (row.record.clone(), row.vendor.clone());
            return self.without_rate.push(Unconverted {
                record,
                vendor,
                total: Money::new(row.total, row.currency),
            });
        };
        self.sum.add(home.total.amount - home.tax, home.tax, self.currency);
        let reclaimable = self.reclaimable_tax + Valuation { shares, home: None }.reclaimable_tax();
        self.reclaimable_tax = in_minor_units(reclaimable, Some(self.currency));
    }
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
    pub fn add(&mut self, net: Decimal, tax: Decimal, currency: Currency) {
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
    pub fn of<'a>(records: impl IntoIterator<Item = &'a Record>, home: Option<Currency>) -> Self {
        let records: Vec<_> = records.into_iter().collect();
        // A closed period keeps the home currency that it was closed with.
        let mut booked = records.iter().filter(|it| it.settlement().is_some());
        let kept = booked
            .clone()
            .all(|it| it.is_closed)
            .then(|| booked.find_map(|it| it.valuation.home))
            .flatten();
        let mut home = kept.map(|it| it.total.currency).or(home).map(|currency| {
            let zero = in_minor_units(Decimal::ZERO, Some(currency));
            let sum = Sum { bills: 0, net: zero, tax: zero, total: zero };
            HomeTotals { currency, sum, reclaimable_tax: zero, without_rate: Vec::new() }
        });
        let mut tallies: BTreeMap<Currency, Tally> = BTreeMap::new();
        let mut open = 0;
        for record in records {
            open += usize::from(record.status.is_open());
            if let Some(row) = Row::of_record(record) {
                tallies.entry(row.currency).or_default().add(&row, &record.valuation.shares);
                home.iter_mut().for_each(|home| home.add(&row, record));
            }
        }
        let currencies = tallies.into_iter().map(|(currency, tally)| tally.finish(currency));
        Self { currencies: currencies.collect(), open, home }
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
    fn add(&mut self, row: &Row, shares: &[Share]) {
        let (net, tax) = (row.net(), row.tax.unwrap_or_default());
        self.sum.add(net, tax, row.currency);
        let category = self.by_category.entry(row.category.as_deref().map(str::to_lowercase));
        let first = || CategoryTotal { category: row.category.clone(), sum: Sum::default() };
        category.or_insert_with(first).sum.add(net, tax, row.currency);
        let mut by_rate: BTreeMap<_, (Decimal, Decimal)> = BTreeMap::new();
        for share in shares {
            let (net, tax) = by_rate.entry(share.percent).or_default();
            (*net, *tax) = (*net + share.net, *tax + share.tax);
        }
        for (percent, (net, tax)) in by_rate {
            self.by_rate.entry(percent).or_default().add(net, tax, row.currency);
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
