//! The reasons not to file the best candidate as the total.

use docket_core::reading::{Doubt, DoubtKind};
use rust_decimal::Decimal;

use super::{COIN, Candidate};
use crate::rules::figures::{Figure, Role};
use crate::rules::sums::{self, Sums};
use crate::sheet::Sheet;
use crate::sheet::lexicon::{Hint, Money, Term};

/// OCR this sure of every digit is believed without a second sighting.
const SURE: f32 = 0.95;
/// In these, a mark before three digits can only group thousands.
const WITHOUT_CENTS: [&str; 8] = ["JPY", "¥", "KRW", "IDR", "VND", "HUF", "ISK", "CLP"];

/// What is wrong with taking the first candidate as the total.
pub fn doubt(candidates: &[Candidate<'_>], sums: &Sums<'_>, sheet: &Sheet) -> Option<Doubt> {
    let (chosen, others) = candidates.split_first()?;
    let mut others = others.iter().filter(|other| !is_conversion(other, chosen, sheet));
    if let Some(rival) = others.find(|other| is_rival(other, chosen, sums)) {
        let text = format!("The total could be {} or {}.", chosen.value(), rival.value());
        return Some(Doubt::new(DoubtKind::Ambiguous, text));
    }
    if let Some(text) = unrounded(chosen, sums).or_else(|| failed_sum(chosen, sums)) {
        return Some(Doubt::new(DoubtKind::Arithmetic, text));
    }
    let text =
        unnamed(chosen, sums).or_else(|| misread(chosen, sums, sheet).filter(|_| sums.is_ocr))?;
    Some(Doubt::new(DoubtKind::Unconfirmed, text))
}

/// The bill's amounts again, in the currency that its tax is declared in.
fn is_conversion(other: &Candidate<'_>, chosen: &Candidate<'_>, sheet: &Sheet) -> bool {
    let currencies = other.figure.currency.zip(chosen.figure.currency);
    let between = sheet.lines.get(chosen.figure.line + 1..other.figure.line).unwrap_or_default();
    currencies.is_some_and(|(theirs, ours)| theirs != ours)
        && other.figure.role != Role::Due
        && chosen.adds_tax()
        && between.iter().any(|line| line.has(Term::Hint(Hint::Conversion)))
}

fn is_rival(other: &Candidate<'_>, chosen: &Candidate<'_>, sums: &Sums<'_>) -> bool {
    let lead = chosen.score() - other.score();
    let is_larger = other.value() > chosen.value();
    let currencies = other.figure.currency.zip(chosen.figure.currency);
    if other.is_explained || other.label == 0 {
        false
    } else if currencies.is_some_and(|(theirs, ours)| theirs != ours) {
        other.figure.claims_total() && lead < 2
    } else if other.figure.claims_total() {
        // OCR reads a currency sign as one more digit.
        let is_slip = sums.is_ocr
            && chosen.is_proven()
            && !other.is_witnessed()
            && other.value().to_string().get(1..) == Some(&chosen.value().to_string());
        let is_settled =
            other.figure.role == Role::Due && sums.is_balance(other.value(), chosen.value());
        !is_settled && (lead < 3 || (is_larger && !is_slip))
    } else {
        is_larger && other.adds_up && lead < 2 && other.figure.role != Role::Cash
    }
}

fn unrounded(chosen: &Candidate<'_>, sums: &Sums<'_>) -> Option<String> {
    let total = chosen.value();
    let rounds_it = |figure: &Figure| {
        figure.role == Role::Rounding && !figure.value.is_zero() && figure.line > chosen.figure.line
    };
    let is_invoiced = !sums.is_ocr && chosen.figure.role == Role::Grand && chosen.adds_tax();
    let is_unrounded = !is_invoiced
        && sums.figures.iter().any(rounds_it)
        && !(total % COIN).is_zero()
        && !chosen.is_paid;
    is_unrounded
        .then(|| format!("{total} is rounded further down, but the result could not be read."))
}

/// Describes the sum that should give the total and does not.
fn failed_sum(chosen: &Candidate<'_>, sums: &Sums<'_>) -> Option<String> {
    let total = chosen.value();
    let values = |roles: &[Role]| sums::values(sums.figures, roles);
    // With two witnesses to the total, the odd one out is a slip of OCR and not of the bill.
    if sums.is_ocr && (chosen.is_paid || (chosen.is_proven() && chosen.sightings > 1)) {
        return None;
    }
    if !chosen.adds_tax() && sums.excludes_tax(total) && !chosen.is_paid {
        return Some(format!("Tax was worked out on top of {total}, but no total includes it."));
    }
    let subtotals = values(&[Role::Subtotal]);
    let Some(subtotal) = subtotals.last() else {
        let (tender, change) =
            (values(&[Role::Cash, Role::Paid]).pop()?, values(&[Role::Change]).pop()?);
        let is_off = !chosen.is_proven() && (tender - change - total).abs() >= COIN;
        return is_off.then(|| {
            format!("{tender} was paid and {change} returned, but the total is {total}.")
        });
    };
    let is_near = |subtotal: &Decimal| (subtotal - total).abs() < COIN;
    if chosen.adds_up || chosen.includes_tax || subtotals.iter().any(is_near) {
        return None;
    }
    Some(match sums.taxes.first() {
        Some(tax) => format!(
            "The subtotal {subtotal} and tax {tax} make {}, but the total is {total}.",
            subtotal + tax
        ),
        None => {
            format!("The subtotal is {subtotal} and the total {total}, with nothing between them.")
        }
    })
}

/// The amount is legible, but may not be the total.
fn unnamed(chosen: &Candidate<'_>, sums: &Sums<'_>) -> Option<String> {
    let (total, figure) = (chosen.value(), chosen.figure);
    let values = |roles: &[Role]| sums::values(sums.figures, roles);
    let is_other = |other: &Figure| {
        other.value != total && !other.value.is_zero() && other.role != Role::Ignored
    };
    // A card slip has one amount, and no word for total.
    let is_only_amount = chosen.label >= 2 && !figure.is_weak && !sums.figures.iter().any(is_other);
    // Some tills print no total, but only the payment under the items and their tax.
    let is_paid_sum = figure.role == Role::Paid
        && chosen.adds_up
        && chosen.sightings > 1
        && !sums.figures.iter().any(|other| other.claims_total() || other.value > total);
    let is_named = is_paid_sum
        || (chosen.label > 0
            && (figure.claims_total() || chosen.adds_tax() || chosen.includes_tax))
        || (chosen.is_paid && (chosen.label > 0 || chosen.adds_up) && chosen.sightings > 1)
        || chosen.leaves_change(sums)
        || is_only_amount;
    let is_part_paid = !values(&[Role::Prepaid, Role::Carried]).is_empty()
        || values(&[Role::Paid]).iter().any(|paid| *paid != total && !chosen.is_paid);
    // Then what was taken off after the tax was a payment, whatever it is called.
    let is_mostly_tax = chosen.derivation.is_some_and(|step| step.tax * Decimal::TWO > total);
    if !is_named || chosen.is_explained {
        Some(format!("Nothing is clearly labelled as the total; {total} is the likeliest amount."))
    } else if figure.role == Role::Due && (is_mostly_tax || (is_part_paid && !chosen.adds_tax())) {
        Some(format!("{total} is the balance due, which may not be this bill's own total."))
    } else if figure.is_unclear
        && !figure.currency.is_some_and(|code| WITHOUT_CENTS.contains(&code))
    {
        Some(format!("The total was read as {total}, but its mark may be a decimal point or not."))
    } else {
        None
    }
}

/// OCR may have misread the total, or missed the real one.
fn misread(chosen: &Candidate<'_>, sums: &Sums<'_>, sheet: &Sheet) -> Option<String> {
    const NEARBY_LINES: usize = 3;
    let (total, figure) = (chosen.value(), chosen.figure);
    let mut earlier = sums.figures.iter().take_while(|other| other.line < figure.line);
    let is_dwarfed = earlier
        .any(|other| other.is_last && other.role != Role::Ignored && other.value > total)
        && sums::values(sums.figures, &[Role::Discount]).is_empty();
    let mut following = (chosen.last_line + 1..sheet.lines.len()).take(NEARBY_LINES);
    let has_empty_total = following.any(|index| {
        let line = &sheet.lines[index];
        let is_total = line.has(Term::Money(Money::Grand)) || line.has(Term::Money(Money::Total));
        let is_after_tax = sums
            .figures
            .iter()
            .any(|other| other.is_tax() && (chosen.last_line + 1..index).contains(&other.line));
        is_total && is_after_tax && line.cells.len() == 1 && !line.has_price()
    });
    let mut sightings = sums.figures.iter().filter(|other| other.value == total);
    if !chosen.is_witnessed() && (figure.confidence < SURE || is_dwarfed) {
        Some(format!(
            "The total looks like {total}, but it is hard to read and nothing confirms it."
        ))
    } else if let Some(sum) = sum_after(chosen, sums) {
        Some(format!("The total could be {total} or {sum}."))
    } else if has_empty_total && !chosen.is_paid && !chosen.adds_tax() {
        Some(format!("Another total follows {total}, but its amount could not be read."))
    } else if chosen.is_negative()
        && (chosen.sightings < 2 || !sightings.all(|other| other.is_negative))
    {
        Some(format!("The total, {total}, seems to have a minus sign."))
    } else {
        None
    }
}

/// The column goes on after the total, with an amount and then the sum of the two.
fn sum_after(chosen: &Candidate<'_>, sums: &Sums<'_>) -> Option<Decimal> {
    let mut after =
        sums.figures.iter().filter(|figure| figure.is_last && figure.line > chosen.figure.line);
    let (part, sum) = (after.next()?, after.next()?);
    let is_tender = matches!(part.role, Role::Change | Role::Ignored) || sum.role == Role::Ignored;
    (!is_tender
        && !part.value.is_zero()
        && part.value < chosen.value()
        && chosen.value() + part.value == sum.value)
        .then_some(sum.value)
}
