//! Tax rates that a person types.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, TaxLine};
use crate::money::in_minor_units;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct TypedRate {
    pub percent: Decimal,
    /// Needed where there are several rates.
    pub tax: Option<Decimal>,
}

/// A lone rate keeps the bill's tax. With none, or one that `is_outdated`, it is worked out.
pub(super) fn apply(bill: &mut Bill, rates: &[TypedRate], is_outdated: bool) {
    let signed = |tax: Decimal| if bill.is_credit() { -tax.abs() } else { tax.abs() };
    let kept = bill.tax.filter(|tax| !is_outdated && !tax.is_zero());
    let line = |TypedRate { percent, tax }: &TypedRate| {
        let tax = tax.map(signed).or(kept).unwrap_or_else(|| included(bill, *percent));
        TaxLine { percent: *percent, net: None, tax }
    };
    bill.tax_by_rate = rates.iter().map(line).collect();
    bill.tax = bill.tax_by_rate.iter().map(|line| line.tax).reduce(|a, b| a + b).or(bill.tax);
}

/// The tax that the total includes at this rate.
fn included(bill: &Bill, percent: Decimal) -> Decimal {
    let taxed = bill.total.unwrap_or_default() - bill.tip.unwrap_or_default();
    let tax = taxed.saturating_mul(percent).checked_div(Decimal::ONE_HUNDRED + percent);
    in_minor_units(tax.unwrap_or_default(), bill.currency)
}

pub(super) fn fits(bill: &Bill, percent: Decimal) -> bool {
    bill.tax.is_some_and(|tax| (tax - included(bill, percent)).abs() <= Decimal::new(2, 2))
}

/// Why the rates cannot be those of this total, if they cannot.
pub(super) fn misfit(bill: &Bill) -> Option<String> {
    let mut gross = Decimal::ZERO;
    for TaxLine { percent, tax, .. } in bill.tax_by_rate.iter().filter(|it| !it.tax.is_zero()) {
        // The tax was rounded, so the least net that could have given it is taken.
        let least = (tax.abs() - Decimal::new(2, 2)).saturating_mul(Decimal::ONE_HUNDRED);
        let Some(net) = least.checked_div(*percent) else {
            return Some(format!("At 0% there can be no tax of {tax}. Clear the tax too."));
        };
        gross = gross.saturating_add(net).saturating_add(tax.abs());
    }
    let (total, tax) = (bill.total?, bill.tax?);
    (gross > total.abs()).then(|| {
        format!("At that rate, a tax of {tax} needs a larger total than {total}. Check the rate and the tax.")
    })
}
