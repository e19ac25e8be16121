//! A bill's amounts, by tax rate.

use std::collections::BTreeMap;

use docket_core::bill::{Bill, TaxLine};
use docket_core::money::in_minor_units;
use rust_decimal::Decimal;

/// The part of one bill that is taxed at one rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RatePortion {
    pub percent: Option<Decimal>,
    pub net: Decimal,
    pub tax: Decimal,
}

/// Splits a bill by rate, so that the parts add up to its total exactly. No rate is inferred.
pub fn by_rate(bill: &Bill) -> Vec<RatePortion> {
    let tax = in_minor_units(bill.tax.unwrap_or_default(), bill.currency);
    let whole = RatePortion {
        percent: None,
        net: in_minor_units(bill.total.unwrap_or_default() - tax, bill.currency),
        tax,
    };
    stated_parts(bill, whole).unwrap_or_else(|| vec![whole])
}

/// `None` if the bill states no rates, or rates that do not fit its total.
fn stated_parts(bill: &Bill, whole: RatePortion) -> Option<Vec<RatePortion>> {
    let round = |amount: Decimal| in_minor_units(amount, bill.currency);
    let unit = Decimal::new(1, bill.currency?.decimal_places());
    let mut by_rate: BTreeMap<Decimal, RatePortion> = BTreeMap::new();
    // How far the nets may be off: one worked back from a rounded tax magnifies the rounding.
    let mut slack = unit * Decimal::TWO;
    for TaxLine { percent, net, tax } in &bill.tax_by_rate {
        let untaxed = |tax: Decimal| tax.checked_mul(Decimal::ONE_HUNDRED)?.checked_div(*percent);
        if net.is_none() {
            slack = slack.checked_add(untaxed(unit).unwrap_or_default().abs())?;
        }
        let net = net.or_else(|| untaxed(*tax)).unwrap_or_default();
        let empty =
            RatePortion { percent: Some(percent.normalize()), net: 0.into(), tax: 0.into() };
        let part = by_rate.entry(*percent).or_insert(empty);
        part.net = round(part.net.checked_add(net)?);
        part.tax = round(part.tax.checked_add(*tax)?);
    }
    let mut parts: Vec<_> = by_rate.into_values().collect();
    let sum = |parts: &[RatePortion], part: fn(&RatePortion) -> Decimal| {
        parts.iter().map(part).try_fold(Decimal::ZERO, Decimal::checked_add)
    };
    let tax_rounding = whole.tax.checked_sub(sum(&parts, |part| part.tax)?)?;
    if tax_rounding.abs() > unit * Decimal::from(parts.len()) {
        return None;
    }
    parts.last_mut()?.tax += tax_rounding;

    let tip = round(bill.tip.unwrap_or_default());
    let taxable = whole.net.checked_sub(tip)?;
    let exceeds = |net: Decimal| net.abs().saturating_sub(slack) > taxable.abs();
    if exceeds(sum(&parts, |part| part.net)?) {
        // A state's and a city's tax, say, each charged on the whole amount.
        let is_on_whole = |part: &RatePortion| part.net.saturating_sub(taxable).abs() <= slack;
        let percent = sum(&parts, |part| part.percent.unwrap_or_default())?.normalize();
        let combined = RatePortion { percent: Some(percent), net: round(taxable), tax: whole.tax };
        parts = parts.iter().all(is_on_whole).then(|| vec![combined])?;
    }

    let rest = taxable.checked_sub(sum(&parts, |part| part.net)?)?;
    let is_rounding = rest.abs() <= slack;
    let zero_rated = parts.iter().position(|it| it.percent == Some(0.into()) && it.net.is_zero());
    let unstated = match zero_rated.or(is_rounding.then(|| parts.len() - 1)) {
        Some(taker) => {
            parts[taker].net = round(parts[taker].net.checked_add(rest)?);
            tip
        }
        None => tip.checked_add(rest)?,
    };
    if !unstated.is_zero() {
        parts.push(RatePortion { percent: None, net: round(unstated), tax: round(Decimal::ZERO) });
    }
    Some(parts)
}
