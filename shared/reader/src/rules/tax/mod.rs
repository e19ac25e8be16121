//! The candidates for the tax in a given total. Each needs a sum that bears it out.

mod items;

use std::collections::BTreeSet;

use rust_decimal::{Decimal, dec};

pub use self::items::by_rate;
use super::Survey;
use super::figures::{Caption, Figure};
use super::rank::{Choice, Features};
use super::rates::{PERCENT_MAX, included_rate, is_share};
use super::sums::Sums;
use super::total::Total;
use crate::layout::lexicon::{AmountLabel, Term};
use crate::layout::{Line, Value};

/// Cash rounding may come between the tax and the total.
const ROUNDING_MAX: Decimal = dec!(0.05);
/// Every subset of this many items is tried as the part of a bill that is taxed.
const ITEMS_MAX: usize = 12;

pub fn choices(total: &Total, survey: &Survey<'_>) -> Vec<Choice<Decimal>> {
    let (sums, gross) = (&survey.sums, total.value());
    let figures = sums.figures;
    let lines = survey.layout.lines.iter().filter(|line| line.has(Term::Money(AmountLabel::Tax)));
    let rates: BTreeSet<Decimal> = lines
        .flat_map(|line| &line.tokens)
        .filter_map(|token| match token.value {
            Value::Percent(percent) if percent <= PERCENT_MAX => Some(percent),
            _ => None,
        })
        .take(16)
        .collect();
    let of_table: Decimal = sums.tax_table.iter().map(|row| row.tax).sum();
    let table_gross = sums.tax_table.iter().filter_map(|row| row.net).sum::<Decimal>() + of_table;
    let is_small = |tax: Decimal| tax * dec!(2.5) < gross || tax.is_zero();
    let tax_lines: Vec<_> = sums.tax_lines.iter().filter(|(tax, _)| is_small(*tax)).collect();
    let of_lines: Decimal = tax_lines.iter().map(|(tax, _)| tax).sum();
    let implied = included_rate(survey.layout)
        .filter(|_| sums.taxes.is_empty())
        .map(|percent| (gross * percent / (Decimal::ONE_HUNDRED + percent)).round_dp(2));
    let is_near = |a: Decimal, b: Decimal| (a - b).abs() < ROUNDING_MAX;
    let is_table_whole =
        is_near(table_gross, gross) || figures.iter().any(|it| it.value == of_table);
    let fits_rate = |tax: Decimal| rates.iter().any(|rate| is_share(tax, gross - tax, *rate));
    let printed = figures.iter().rev().filter(|it| it.is_tax() || fits_rate(it.value));
    let values = printed.take(16).map(|it| it.value).chain(sums.taxes.iter().copied());
    // A hotel prints each night's tax, and never their sum.
    let is_nightly = tax_lines.len() == 1 && figures.iter().all(|it| it.value != of_lines);
    let values: BTreeSet<Decimal> =
        values.chain(implied).filter(|tax| !is_nightly || *tax >= of_lines).collect();

    let choice = |tax: Decimal| {
        let seen = || figures.iter().filter(move |it| it.value == tax && it.is_tax());
        let is_net =
            |it: &Figure| it.value != tax && it.value != gross && is_near(it.value + tax, gross);
        let is_exempt =
            figures.iter().any(|it| it.caption == Caption::Subtotal && is_near(it.value, gross));
        let fits_lines = tax_lines.iter().all(|(tax, percent)| {
            percent.is_some_and(|rate| {
                figures.iter().any(|it| {
                    is_share(*tax, it.value, rate) || is_share(*tax, it.value - tax, rate)
                })
            })
        });
        let supports = [
            ("closes_the_sum", total.derivation.is_some_and(|step| step.tax == tax)),
            ("net_is_printed", !tax.is_zero() && figures.iter().any(is_net)),
            ("fits_rate", fits_rate(tax) || seen().any(|it| is_whole_share(it, gross, survey))),
            ("fits_table", tax == of_table && !tax.is_zero() && is_table_whole),
            ("fits_rates_on_parts", tax == of_lines && !tax.is_zero() && fits_lines),
            (
                "in_column",
                !tax.is_zero()
                    && total
                        .sightings
                        .iter()
                        .take(4)
                        .filter_map(|at| sums.column(*at))
                        .flatten()
                        .any(|it| it.is_tax() && it.value == tax),
            ),
            ("nil", tax.is_zero() && (is_exempt || sums.taxes.is_empty())),
        ];
        let mut features = Features::new();
        supports.iter().for_each(|(name, holds)| features.favour(*name, *holds));
        features.favour("table_makes_total", tax == of_table && is_near(table_gross, gross));
        features.favour("labelled", seen().any(|it| !it.is_weak));
        features.favour("tax_total", seen().any(|it| it.caption == Caption::TaxTotal));
        features.favour("sum_of_lines", tax == of_lines);
        features.favour("implied", Some(tax) == implied);
        features.oppose(
            "one_of_several",
            !supports[0].1
                && tax < of_lines.max(of_table)
                && tax_lines.len().max(sums.tax_table.len()) > 1,
        );
        let is_supported = supports.iter().any(|(_, holds)| *holds) && is_small(tax);
        is_supported.then(|| Choice {
            value: tax,
            area: seen().next().map(|it| it.area(survey.layout)),
            features,
        })
    };
    values.into_iter().filter_map(choice).collect()
}

/// "Includes VAT of 2.00" gives no rate, but a true one is a whole percentage.
fn is_whole_share(tax: &Figure, gross: Decimal, survey: &Survey<'_>) -> bool {
    let says_included = |line: &Line| {
        let has = |word| line.has(Term::Money(word));
        has(AmountLabel::Tax) && (has(AmountLabel::Including) || has(AmountLabel::Contained))
    };
    let net = gross - tax.value;
    let percent = (tax.value * Decimal::ONE_HUNDRED).checked_div(net).map(|it| it.round());
    let expected = percent.map(|it| (gross * it).checked_div(Decimal::ONE_HUNDRED + it));
    !survey.sums.is_ocr
        && expected.flatten().is_some_and(|it| (it - tax.value).abs() < dec!(0.01))
        && survey.layout.lines.iter().any(says_included)
}

/// Describes a bill's only tax, if it is not its printed rate of the net amount or of any part of it.
pub fn misfit(total: &Total, sums: &Sums<'_>) -> Option<String> {
    let [(tax, Some(percent))] = sums.tax_lines[..] else { return None };
    let step = total.derivation.filter(|step| step.tax == tax && !percent.is_zero())?;
    let base = tax * Decimal::ONE_HUNDRED / percent;
    let slack = (dec!(0.03) * Decimal::ONE_HUNDRED / percent).max(base * dec!(0.003));
    let net = total.value() - tax;
    let items = sums
        .figures
        .iter()
        .filter(|it| it.is_last && it.value < net.max(step.base) && !it.is_tax());
    let items: Vec<Decimal> =
        items.map(|it| if it.is_negative { -it.value } else { it.value }).collect();
    // OCR drops items, so that only a tax above the rate shows a fault.
    if (sums.is_ocr || items.len() > ITEMS_MAX) && base < net.max(step.base) + slack {
        return None;
    }
    let mut parts = vec![Decimal::ZERO];
    for item in items.iter().take(ITEMS_MAX) {
        parts.extend(parts.clone().into_iter().map(|part| part + item));
    }
    let printed = sums.figures.iter().map(|it| it.value).filter(|value| *value != total.value());
    let is_explained =
        parts.into_iter().chain(printed).chain([net]).any(|part| (part - base).abs() <= slack);
    (!is_explained)
        .then(|| format!("The tax, {tax}, is not {percent}% of the net amount, {}.", step.base))
}
