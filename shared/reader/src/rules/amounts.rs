//! Fills in the amounts around a chosen total: subtotal, tax, tip, balance and line items.

use docket_core::bill::{Bill, FIELD_CHARS_MAX, TaxLine};
use docket_core::reading::{LINE_ITEMS_MAX, LineItem};
use docket_core::text::one_line;
use rust_decimal::{Decimal, dec};

use super::figures::{Figure, Role};
use super::sums::{self, Sums};
use super::total::Candidate;
use crate::sheet::{Sheet, Value};

/// The amounts are unsigned.
pub fn fill(bill: &mut Bill, chosen: &Candidate<'_>, sums: &Sums<'_>) {
    let total = chosen.value();
    let values = |role| sums::values(sums.figures, &[role]);
    let derived = chosen.derivation.filter(|derivation| !derivation.tax.is_zero());
    let of_table = sums.tax_table.iter().map(|row| row.tax).sum();
    let table_gross = sums.tax_table.iter().filter_map(|row| row.net).sum::<Decimal>() + of_table;
    let mut printed =
        (table_gross == total).then_some(of_table).into_iter().chain(sums.taxes.iter().copied());
    let is_nil = |figure: &Figure| figure.role == Role::TaxTotal && figure.value.is_zero();
    let is_exempt = sums.figures.iter().any(is_nil) && values(Role::Subtotal).contains(&total);
    let printed = printed.find(|tax| tax * dec!(3) < total && !is_exempt);
    let is_tax_free = sums.figures.iter().any(|figure| figure.is_tax() && figure.value.is_zero());
    let tax = derived.map(|derivation| derivation.tax).or(printed);
    bill.total = Some(total);
    bill.tax = tax.or(is_tax_free.then_some(Decimal::ZERO));
    let net = total - tax.unwrap_or_default();
    let is_printed = values(Role::Subtotal).contains(&net)
        || (tax.is_some() && sums.figures.iter().any(|figure| figure.value == net));
    bill.subtotal =
        is_printed.then_some(net).or(chosen.derivation.map(|derivation| derivation.base));
    bill.tip = chosen.derivation.map(|derivation| derivation.tip).filter(|tip| !tip.is_zero());
    let due = sums.figures.iter().rfind(|figure| figure.role == Role::Due && !figure.is_weak);
    bill.balance_due = due.map(|figure| figure.value);

    let from_lines = sums
        .tax_lines
        .iter()
        .filter_map(|&(tax, percent)| Some(TaxLine { percent: percent?, net: None, tax }));
    let tables = [sums.tax_table.clone(), from_lines.collect()];
    let is_whole = |rows: &Vec<TaxLine>| Some(rows.iter().map(|row| row.tax).sum()) == tax;
    bill.tax_by_rate = tables.into_iter().find(is_whole).unwrap_or_default();
}

/// The rows above the first subtotal or total, if they add up to it.
pub fn line_items(sheet: &Sheet, sums: &Sums<'_>) -> Vec<LineItem> {
    let is_summary = |figure: &Figure| {
        !figure.is_weak && (figure.claims_total() || figure.role == Role::Subtotal)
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
    let items = rows.into_iter().take(LINE_ITEMS_MAX).map(|figure| item(sheet, figure, sums));
    items.collect::<Option<_>>().unwrap_or_default()
}

fn item(sheet: &Sheet, figure: &Figure, sums: &Sums<'_>) -> Option<LineItem> {
    let describe = |index: usize| {
        let line = sheet.lines.get(index)?;
        let cells = line.cells.iter().map(|cell| &line.text[cell.span.clone()]);
        let letters = |text: &&str| text.chars().filter(|c| c.is_alphabetic()).count();
        cells.max_by_key(letters).filter(|text| letters(text) > 3)
    };
    let description = describe(figure.line).or_else(|| describe(figure.line.checked_sub(1)?))?;
    // The quantity is the number that turns another on the line, the price, into the amount.
    let numbers = sheet.lines[figure.line].tokens[..figure.token].iter().filter_map(|token| {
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
    let subtracts = figure.is_negative || figure.role == Role::Discount;
    Some(LineItem {
        description: one_line(description, FIELD_CHARS_MAX),
        quantity: quantity.map(|count| count.normalize()),
        amount: Some(if subtracts { -figure.value } else { figure.value }),
    })
}
