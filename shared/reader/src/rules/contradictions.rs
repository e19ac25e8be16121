//! What else on a page speaks against its chosen total, though that total's own sum holds.

use std::cell::LazyCell;

use docket_core::money::Currency;
use rust_decimal::Decimal;

use super::Survey;
use super::figures::{Caption, Figure, tip_offers};
use super::total::{COIN, Total};
use crate::countries;
use crate::layout::lexicon::{AmountLabel, Hint, Term};

pub fn of_amount(total: &Total, survey: &Survey<'_>, is_credit: bool) -> Option<String> {
    net_of_a_payment(total, survey)
        .or_else(|| changed_below(total, survey))
        .or_else(|| more_was_paid(total, survey).filter(|_| !is_credit))
        .or_else(|| ticked_tip(total, survey))
        .or_else(
            || if is_credit { other_refund(total, survey) } else { refund_below(total, survey) },
        )
}

/// OCR confuses one sign with another, so only exact text counts.
pub fn of_currency(total: &Total, survey: &Survey<'_>, currency: Currency) -> Option<String> {
    let (sums, code) = (&survey.sums, currency.code());
    let marks: Vec<_> =
        total.sightings.iter().filter_map(|at| sums.figures[*at].currency).collect();
    let fits = |mark: &&str| {
        *mark == code || countries::all().iter().any(|it| it.currency == code && it.sign == *mark)
    };
    let mark = marks.first().filter(|_| !sums.is_ocr && !marks.iter().any(fits))?;
    Some(format!("The currency was read as {currency}, but the total is printed with {mark}."))
}

/// A deposit or a withheld sum that comes off after the tax is still part of the cost.
fn net_of_a_payment(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let (sums, value) = (&survey.sums, total.value());
    let above = || sums.figures.iter().filter(|it| it.is_last && it.line < total.figure.line);
    let tax_line = above().rfind(|it| it.is_tax()).map(|it| it.line);
    let tax = total.derivation.map(|it| it.tax).or(sums.taxes.first().copied()).unwrap_or_default();
    let is_payment = |it: &&Figure| {
        let line = &survey.layout.lines[it.line];
        (line.has(Term::Money(AmountLabel::Prepaid)) || line.has(Term::Hint(Hint::Withheld)))
            && Some(it.line) > tax_line
            && !it.value.is_zero()
            && sums.values(&[Caption::Subtotal]).contains(&(value + it.value - tax))
    };
    let taken = above().rfind(is_payment)?.value;
    Some(format!(
        "{value} is what is left after {taken} was paid or withheld. The whole cost may be {}.",
        value + taken
    ))
}

/// A charge or a discount lies between the total and what is to be paid.
fn changed_below(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let (value, last) = (total.value(), *total.sightings.last()?);
    let mut below = survey.sums.figures[last + 1..].iter().filter(|it| it.is_last);
    let (step, due) = below.next().zip(below.next())?;
    let says = |word| survey.layout.lines[step.line].has(Term::Money(word));
    let changed = match step.caption {
        Caption::Prepaid | Caption::Carried => None,
        _ if says(AmountLabel::Charge) => Some(value + step.value),
        _ => says(AmountLabel::Discount).then(|| value - step.value),
    };
    let is_due = due.caption == Caption::Due && !due.is_weak && due.value > Decimal::ZERO;
    (is_due && changed == Some(due.value))
        .then(|| format!("The total is {value}, but {} is asked for below it.", due.value))
}

/// A receipt for a part refund repeats the purchase, and its total.
fn other_refund(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let is_refund = |it: &&Figure| {
        it.is_last
            && (it.is_payment() || it.claims_total())
            && survey.layout.lines[it.line].has(Term::Hint(Hint::Refund))
    };
    let refunds: Vec<_> = survey.sums.figures.iter().filter(is_refund).map(|it| it.value).collect();
    let (refunded, value) = (refunds.iter().sum::<Decimal>(), total.value());
    (!refunded.is_zero() && refunded != value && !refunds.contains(&value))
        .then(|| format!("The total is {value}, but it says that {refunded} was refunded."))
}

fn below<'a>(total: &Total, survey: &'a Survey<'_>) -> impl Iterator<Item = &'a Figure> {
    let start = total.sightings.last().map_or(usize::MAX, |last| last + 1);
    survey.sums.figures.iter().skip(start).filter(|it| it.is_last && !it.value.is_zero())
}

/// A card gets no change, so a larger payment by it holds a tip or a charge that the total lacks.
fn more_was_paid(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let (value, has_change) =
        (total.value(), survey.sums.values(&[Caption::Change]).iter().any(|it| !it.is_zero()));
    let mut plain = below(total, survey).filter(|it| !it.is_weak && !it.is_qualified);
    let is_alike = |it: &Figure| it.currency.is_none() || it.currency == total.figure.currency;
    let more = plain.find(|it| match it.caption {
        Caption::Paid => !has_change && !total.is_paid && it.value > value + COIN && is_alike(it),
        Caption::Tip => !total.is_paid && total.derivation.is_none_or(|it| it.tip.is_zero()),
        _ => false,
    })?;
    let what = if more.caption == Caption::Tip { "a tip" } else { "a payment" };
    Some(format!("The total is {value}, but {what} of {} follows it.", more.value))
}

fn ticked_tip(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let is_ticked =
        |text: &str| ["[x]", "[X]", "(x)", "(X)", "☑", "☒"].iter().any(|it| text.starts_with(it));
    let start = total.sightings.last().map(|at| survey.sums.figures[*at].line)? + 1;
    let mut below = survey.layout.lines.iter().enumerate().skip(start);
    let offers = LazyCell::new(|| tip_offers(survey.layout));
    below
        .any(|(at, line)| is_ticked(&line.text) && offers[at])
        .then(|| format!("A tip is ticked below the total, {}.", total.value()))
}

fn refund_below(total: &Total, survey: &Survey<'_>) -> Option<String> {
    let is_refund = |it: &&Figure| {
        let line = &survey.layout.lines[it.line];
        line.has(Term::Hint(Hint::Refund)) && !line.has(Term::Hint(Hint::Condition)) && !it.is_weak
    };
    let refunded = below(total, survey).find(is_refund)?.value;
    Some(format!("The total is {}, but it says that {refunded} was refunded.", total.value()))
}
