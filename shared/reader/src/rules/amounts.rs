//! Fills in the amounts around a chosen total: subtotal, tax, tip, deposit, balance and line items.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, TaxLine};
use docket_core::reading::{LINE_ITEMS_MAX, LineItem};
use docket_core::text::one_line;
use rust_decimal::{Decimal, dec};

use super::figures::{Caption, Figure};
use super::rank::{Topic, Weights};
use super::sums::Sums;
use super::total::Total;
use super::{Survey, tax};
use crate::layout::lexicon::{Hint, Term};
use crate::layout::{Layout, Value};

/// A tax with less of a chance is left blank.
const TAX_CHANCE_MIN: f32 = 0.6;

/// The amounts are unsigned.
pub fn fill(bill: &mut Bill, chosen: &Total, survey: &Survey<'_>, weights: &Weights) {
    let (sums, total) = (&survey.sums, chosen.value());
    let taxes = weights.rank(Topic::Tax, survey.paper, &tax::choices(chosen, survey), Decimal::eq);
    let tax = taxes.best().copied().filter(|_| taxes.chance() >= TAX_CHANCE_MIN);
    (bill.total, bill.tax) = (Some(total), tax);
    let net = total - tax.unwrap_or_default();
    let is_printed = sums.values(&[Caption::Subtotal]).contains(&net)
        || (tax.is_some() && sums.figures.iter().any(|figure| figure.value == net));
    bill.subtotal =
        is_printed.then_some(net).or(chosen.derivation.map(|derivation| derivation.base));
    bill.tip = chosen.derivation.map(|derivation| derivation.tip).filter(|tip| !tip.is_zero());
    let due = sums.figures.iter().rfind(|figure| figure.caption == Caption::Due && !figure.is_weak);
    bill.balance_due = due.map(|figure| figure.value);
    // Only what the bill takes off its own total counts as paid beforehand.
    let deposits = sums.figures.iter().filter(|it| it.caption == Caption::Prepaid && !it.is_weak);
    let deposits =
        deposits.filter(|it| !survey.layout.lines[it.line].has(Term::Hint(Hint::Withheld)));
    let deposits: Vec<Decimal> = deposits.filter(|it| it.is_last).map(|it| it.value).collect();
    let mut prepaid = [deposits.iter().sum()].into_iter().chain(deposits);
    bill.prepaid = prepaid.find(|paid| !paid.is_zero() && Some(total - paid) == bill.balance_due);

    let from_lines = sums
        .tax_lines
        .iter()
        .filter_map(|&(tax, percent)| Some(TaxLine { percent: percent?, net: None, tax }));
    let tables = [sums.tax_table.clone(), from_lines.collect()];
    let is_whole = |rows: &Vec<TaxLine>| Some(rows.iter().map(|row| row.tax).sum()) == tax;
    let from_items = || tax::by_rate(survey.layout, sums.figures, total, tax?);
    bill.tax_by_rate = tables.into_iter().find(is_whole).or_else(from_items).unwrap_or_default();
}

/// The rows above the first subtotal or total, if they add up to it.
pub fn line_items(layout: &Layout, sums: &Sums<'_>) -> Vec<LineItem> {
    let is_summary = |figure: &Figure| {
        !figure.is_weak && (figure.claims_total() || figure.caption == Caption::Subtotal)
    };
    let Some(first) = sums.figures.iter().position(|figure| figure.is_last && is_summary(figure))
    else {
        return Vec::new();
    };
    let only = sums.figures[..first]
        .iter()
        .rfind(|figure| figure.is_last)
        .filter(|figure| figure.value == sums.figures[first].value);
    let rows = sums.column(first).or(only.map(|figure| vec![figure])).unwrap_or_default();
    let items = rows.into_iter().take(LINE_ITEMS_MAX).map(|figure| item(layout, figure, sums));
    items.collect::<Option<_>>().unwrap_or_default()
}

fn item(layout: &Layout, figure: &Figure, sums: &Sums<'_>) -> Option<LineItem> {
    let describe = |index: usize| {
        let line = layout.lines.get(index)?;
        let cells = line.cells.iter().map(|cell| &line.text[cell.span.clone()]);
        let letters = |text: &&str| text.chars().filter(|c| c.is_alphabetic()).count();
        cells.max_by_key(letters).filter(|text| letters(text) > 3)
    };
    let description = describe(figure.line).or_else(|| describe(figure.line.checked_sub(1)?))?;
    // The quantity is the number that turns another on the line, the price, into the amount.
    let numbers = layout.lines[figure.line].tokens[..figure.token].iter().filter_map(|token| {
        match token.value {
            Value::Number(number) if number.value < dec!(1_000_000) => Some(number.value),
            _ => None,
        }
    });
    let price =
        sums.figures.iter().rfind(|other| other.line == figure.line && other.token < figure.token);
    let quantity = price.and_then(|price| {
        numbers.into_iter().find(|count| (count * price.value).round_dp(2) == figure.value)
    });
    let subtracts = figure.is_negative || figure.caption == Caption::Discount;
    Some(LineItem {
        description: one_line(description, FIELD_CHARS_MAX),
        quantity: quantity.map(|count| count.normalize()),
        amount: Some(if subtracts { -figure.value } else { figure.value }),
    })
}
