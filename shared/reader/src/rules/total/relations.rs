//! How a candidate for the total stands to the other amounts.

use rust_decimal::{Decimal, dec};

use super::{COIN, Total};
use crate::rules::figures::{Caption, Figure};
use crate::rules::sums::Sums;

/// The way in which `other` shows that `this` is not the total, whatever its label says.
pub fn explanation(other: &Total, this: &Total, sums: &Sums<'_>) -> Option<&'static str> {
    let (from, to) = (this.value(), other.value());
    let (theirs, ours) = (other.figure.caption, this.figure.caption);
    let is_final = other.figure.claims_total() || other.is_paid;
    let is_serious = other.is_paid || (other.is_named && (is_final || other.adds_up));
    if from == to || to.is_zero() || !is_serious {
        return None;
    }
    if ours == Caption::Due && theirs != Caption::Due && sums.is_balance(from, to) {
        let has_deposit = !sums.values(&[Caption::Prepaid]).is_empty();
        let is_balance = other.figure.claims_total() || (has_deposit && other.adds_tax());
        return is_balance.then_some("is_balance");
    }
    // An invoice rounds what is to be paid and leaves its total, as its e-invoice would.
    let is_payable_of = |due: &Total, total: &Total| {
        (due.figure.caption, total.figure.caption) == (Caption::Due, Caption::Grand)
            && !sums.is_ocr
            && !due.is_paid
            && (to - from).abs() < COIN
            && total.adds_tax()
    };
    if is_payable_of(this, other) || is_payable_of(other, this) {
        return (ours == Caption::Due).then_some("is_balance");
    }
    let is_part = this.figure.is_qualified
        && other.figure.claims_total()
        && other.figure.line > this.figure.line
        && sums.values(&[Caption::Total, Caption::Grand]).contains(&(to - from));
    if is_part || (from * dec!(3) < to && sums.taxes.contains(&from)) {
        return Some("is_part");
    }
    let is_later = other.last_line > this.figure.line;
    let is_rounded = (to - from).abs() < COIN && (to % COIN).is_zero() && !(from % COIN).is_zero();
    match sums.derive_from(from, to) {
        Some(step) if !step.tax.is_zero() && to > from => {
            (is_final || !(this.is_paid || this.includes_tax)).then_some("is_before_tax")
        }
        Some(_) if is_rounded => is_final.then_some("is_before_rounding"),
        // What is taken off a total to leave an amount due may be a discount or a deposit.
        Some(_) if to < from && theirs == Caption::Due && !other.is_paid => None,
        Some(_) => (is_later
            && is_final
            && (other.figure.line > this.figure.line || other.is_paid)
            && (other.is_paid || !this.is_paid))
            .then_some("is_before_extras"),
        None => {
            (is_rounded && is_later && is_final && !this.is_paid).then_some("is_before_rounding")
        }
    }
}

/// The two amounts under each sighting.
pub fn next_two<'a>(
    total: &Total,
    sums: &Sums<'a>,
) -> impl Iterator<Item = (&'a Figure, &'a Figure)> {
    let figures = sums.figures;
    total.sightings.iter().rev().take(4).filter_map(move |index| {
        let mut after = figures[index + 1..].iter().take(12).filter(|it| it.is_last);
        after.next().zip(after.next()).filter(|(first, _)| !first.value.is_zero())
    })
}

/// An amount follows, and then the sum of the two.
pub fn column_goes_on(total: &Total, sums: &Sums<'_>) -> bool {
    next_two(total, sums).any(|(part, sum)| {
        let is_tender = part.caption == Caption::Change || sum.caption == Caption::Cash;
        !is_tender && sum.caption != Caption::Ignored && total.value() + part.value == sum.value
    })
}

/// An invoice's total stands whatever is rounded after it, but a till's does not.
pub fn is_rounded_later(total: &Total, sums: &Sums<'_>) -> bool {
    let rounds_it = |it: &Figure| {
        it.caption == Caption::Rounding && !it.value.is_zero() && it.line > total.figure.line
    };
    sums.is_ocr
        && !(total.value() % COIN).is_zero()
        && !total.is_paid
        && sums.figures.iter().any(rounds_it)
}

/// Describes the sum that should give this total and does not.
pub fn failed_sum(candidate: &Total, sums: &Sums<'_>) -> Option<String> {
    let total = candidate.value();
    if !total.is_zero() && !candidate.adds_tax() && sums.excludes_tax(total) && !candidate.is_paid {
        return Some(format!("Tax was worked out on top of {total}, but no total includes it."));
    }
    let subtotals = sums.values(&[Caption::Subtotal]);
    let Some(subtotal) = subtotals.last() else {
        let tender = sums.values(&[Caption::Cash, Caption::Paid]).pop()?;
        let change = sums.values(&[Caption::Change]).pop()?;
        let is_off = !candidate.is_proven() && (tender - change - total).abs() >= COIN;
        return is_off.then(|| {
            format!("{tender} was paid and {change} returned, but the total is {total}.")
        });
    };
    let is_near = |subtotal: &Decimal| (subtotal - total).abs() < COIN;
    let is_reached = candidate.adds_up || candidate.derivation.is_some() || candidate.includes_tax;
    if is_reached || subtotals.iter().any(is_near) {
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
