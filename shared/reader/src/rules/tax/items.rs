//! Tax by rate, where only the items give their rates.

use std::collections::BTreeMap;

use docket_core::bill::TaxLine;
use rust_decimal::{Decimal, dec};

use crate::layout::{Layout, Value};
use crate::rules::figures::Figure;
use crate::rules::rates::{PERCENT_MAX, is_share};

/// The items summed by rate, if they make both the bill's `total` and its `tax`.
pub fn by_rate(
    layout: &Layout,
    figures: &[Figure],
    total: Decimal,
    tax: Decimal,
) -> Option<Vec<TaxLine>> {
    let mut sums: BTreeMap<Decimal, Decimal> = BTreeMap::new();
    let rows = figures.chunk_by(|a, b| a.line == b.line);
    for row in rows.filter(|row| !row.iter().any(|it| it.is_tax() && !it.is_weak)) {
        let percent = layout.lines[row[0].line].tokens.iter().rev().find_map(|it| match it.value {
            Value::Percent(percent) if percent <= PERCENT_MAX => Some(percent),
            _ => None,
        });
        let Some(percent) = percent else { continue };
        let amount = match row {
            [.., net, own] if is_share(own.value, net.value, percent) => net,
            [.., net, own] if own.value.is_zero() && percent.is_zero() => net,
            _ => row.last()?,
        };
        *sums.entry(percent).or_default() +=
            if amount.is_negative { -amount.value } else { amount.value };
    }
    let slack = dec!(0.01) * Decimal::from(sums.len() + 1);
    let with_tax = |is_included: bool| {
        let line = |(&percent, &sum): (&Decimal, &Decimal)| {
            let base = Decimal::ONE_HUNDRED + if is_included { percent } else { Decimal::ZERO };
            let tax = (sum * percent / base).round_dp(2);
            TaxLine { percent, net: Some(if is_included { sum - tax } else { sum }), tax }
        };
        let mut lines: Vec<TaxLine> = sums.iter().map(line).collect();
        let rounding = tax - lines.iter().map(|line| line.tax).sum::<Decimal>();
        let net: Decimal = lines.iter().filter_map(|line| line.net).sum();
        lines.last_mut()?.tax += rounding;
        (rounding.abs() <= slack && (net + tax - total).abs() <= slack).then_some(lines)
    };
    with_tax(false).or_else(|| with_tax(true))
}
