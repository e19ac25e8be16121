//! Chooses the total: labels nominate, and arithmetic decides.

use std::collections::BTreeMap;

use docket_core::reading::{Doubt, DoubtKind};
use rust_decimal::{Decimal, dec};

use super::figures::{Figure, Role};
use super::sums::{self, Derivation, Sums};
use crate::page::Origin;

/// Bounds the arithmetic on a long bill. The best-labelled and latest amounts are kept.
const CANDIDATES_MAX: usize = 24;
/// OCR this sure of every digit is believed without a second sighting.
const SURE: f32 = 0.95;
/// Cash is rounded to this where small coins are out of use.
const COIN: Decimal = dec!(0.05);

pub struct Candidate<'a> {
    /// Its best-labelled sighting.
    pub figure: &'a Figure,
    pub derivation: Option<Derivation>,
    label: i32,
    last_line: usize,
    /// On how many lines it is printed.
    sightings: usize,
    adds_up: bool,
    is_paid: bool,
    includes_tax: bool,
    /// It is a step on the way to another candidate, or what is left of one to pay.
    is_explained: bool,
}

impl Candidate<'_> {
    pub fn value(&self) -> Decimal {
        self.figure.value
    }

    fn is_proven(&self) -> bool {
        self.adds_up || self.is_paid || self.includes_tax
    }

    fn score(&self) -> i32 {
        self.label
            + 4 * i32::from(self.adds_up)
            + 3 * i32::from(self.is_paid)
            + 2 * i32::from(self.includes_tax)
            + i32::from(self.sightings > 1)
            - 12 * i32::from(self.is_explained)
    }

    /// Whether a careful reader could take this for the total.
    pub fn is_defensible(&self) -> bool {
        !self.is_explained && self.label >= 2 && (self.derivation.is_some() || self.includes_tax)
    }
}

fn label_score(figure: &Figure) -> i32 {
    match (figure.role, figure.is_weak) {
        (Role::Grand, false) => 7,
        (Role::Total, false) => 6 - i32::from(figure.is_qualified),
        (Role::Due, false) => 5,
        (Role::Grand | Role::Total | Role::Due, true) | (Role::Amount | Role::Paid, false) => 2,
        (Role::Subtotal | Role::Cash | Role::Amount | Role::Paid, _) => 1,
        _ => 0,
    }
}

/// The best first.
pub fn candidates<'a>(sums: &Sums<'a>) -> Vec<Candidate<'a>> {
    let figures = sums.figures;
    let mut sightings: BTreeMap<Decimal, Vec<usize>> = BTreeMap::new();
    for (index, figure) in figures.iter().enumerate() {
        if !figure.value.is_zero()
            && !matches!(figure.role, Role::Ignored | Role::Change | Role::Carried)
        {
            sightings.entry(figure.value).or_default().push(index);
        }
    }
    // Where one label covers several amounts, as in "Total  net  tax  gross", it names the largest.
    let label = |index: usize| {
        let figure = &figures[index];
        let near = &figures[index.saturating_sub(3)..figures.len().min(index + 4)];
        let is_outdone = near.iter().any(|other| {
            other.line == figure.line
                && other.role == figure.role
                && other.value > figure.value
                && other.currency == figure.currency
        });
        if is_outdone { 0 } else { label_score(figure) }
    };
    let best = |indices: &[usize]| {
        indices.iter().copied().max_by_key(|index| label(*index)).unwrap_or_default()
    };
    let mut groups: Vec<Vec<usize>> = sightings.into_values().collect();
    groups.sort_by_cached_key(|indices| {
        std::cmp::Reverse((label(best(indices)).max(1), indices.last().copied()))
    });
    let build = |indices: &Vec<usize>| {
        let index = best(indices);
        let figure = &figures[index];
        let derivation = sums.derive(figure.value).filter(|derivation| {
            // Taking a discount off the total only counts if the result comes after it.
            derivation.base < figure.value
                || figures.iter().position(|other| other.value == derivation.base)
                    < indices.last().copied()
        });
        let is_sum = |index: &usize| {
            sums.is_row_sum(*index) || (figures[*index].is_last && sums.column(*index).is_some())
        };
        let mut lines: Vec<usize> = indices.iter().map(|index| figures[*index].line).collect();
        lines.dedup();
        Candidate {
            figure,
            derivation,
            // Subtotal plus tax is as good as a faint label.
            label: label(index).max(if derivation.is_some_and(|step| !step.tax.is_zero()) {
                2
            } else {
                0
            }),
            last_line: lines.last().copied().unwrap_or_default(),
            sightings: lines.len(),
            adds_up: derivation.is_some() || indices.iter().take(4).chain([&index]).any(is_sum),
            is_paid: sums.is_paid(figure.value)
                && indices
                    .iter()
                    .any(|index| !matches!(figures[*index].role, Role::Cash | Role::Paid)),
            includes_tax: sums.includes_tax(figure.value),
            is_explained: false,
        }
    };
    let mut candidates: Vec<Candidate<'a>> =
        groups.iter().take(CANDIDATES_MAX).map(build).collect();
    let explained: Vec<bool> = candidates
        .iter()
        .map(|this| candidates.iter().any(|other| explains(other, this, sums)))
        .collect();
    for (candidate, is_explained) in candidates.iter_mut().zip(explained) {
        candidate.is_explained = is_explained;
    }
    candidates.sort_by_key(|candidate| std::cmp::Reverse((candidate.score(), candidate.value())));
    candidates
}

/// Whether `other` shows that `this` is not the total, whatever its label says.
fn explains(other: &Candidate<'_>, this: &Candidate<'_>, sums: &Sums<'_>) -> bool {
    let (from, to) = (this.value(), other.value());
    let is_serious = (other.figure.claims_total() && other.label > 0)
        || other.is_paid
        || (other.label > 0 && other.adds_up);
    if from == to || !is_serious {
        return false;
    }
    if this.figure.role == Role::Due && other.figure.role != Role::Due && sums.is_balance(from, to)
    {
        return other.figure.claims_total();
    }
    if from * dec!(3) < to && sums.taxes.contains(&from) {
        return true;
    }
    let is_later = other.last_line > this.figure.line;
    let is_rounded = (to - from).abs() < COIN && (to % COIN).is_zero() && !(from % COIN).is_zero();
    let is_final = other.figure.claims_total() || other.is_paid;
    match sums.derive_from(from, to) {
        Some(step) if !step.tax.is_zero() && to > from => {
            is_final || !(this.is_paid || this.includes_tax)
        }
        // A tax summary may repeat the amount before rounding; only the payment is conclusive.
        Some(_) if is_rounded => is_final,
        // What is taken off a total to leave an amount due may be a discount or a deposit.
        Some(_) if to < from && other.figure.role == Role::Due && !other.is_paid => false,
        Some(_) => {
            is_later
                && is_final
                && (other.figure.line > this.figure.line || other.is_paid)
                && (other.is_paid || !this.is_paid)
        }
        None => is_rounded && is_later && other.figure.claims_total() && !this.is_paid,
    }
}

/// What is wrong with taking the first candidate as the total.
pub fn doubt(candidates: &[Candidate<'_>], sums: &Sums<'_>, origin: Origin) -> Option<Doubt> {
    let (chosen, others) = candidates.split_first()?;
    let total = chosen.value();
    if let Some(rival) = others.iter().find(|other| is_rival(other, chosen, sums)) {
        let text = format!("The total could be {total} or {}.", rival.value());
        return Some(Doubt::new(DoubtKind::Ambiguous, text));
    }
    if let Some(text) = failed_sum(chosen, sums, origin) {
        return Some(Doubt::new(DoubtKind::Arithmetic, text));
    }
    let figure = chosen.figure;
    let adds_tax = chosen.derivation.is_some_and(|derivation| !derivation.tax.is_zero());
    let is_named = (figure.claims_total() && chosen.label > 0)
        || (chosen.is_paid && (chosen.label > 0 || chosen.adds_up) && chosen.sightings > 1)
        || (chosen.label > 0 && (adds_tax || chosen.includes_tax))
        // A card slip has one amount and no word for total.
        || (chosen.label >= 2 && !figure.is_weak && sums.figures.iter().all(|other| other.value == total || other.value.is_zero() || other.role == Role::Ignored));
    let is_balance = figure.role == Role::Due
        && !adds_tax
        && !sums::values(sums.figures, &[Role::Prepaid, Role::Carried]).is_empty();
    let text = if !is_named || chosen.is_explained {
        format!("Nothing is clearly labelled as the total; {total} is the likeliest amount.")
    } else if is_balance {
        format!("{total} is the balance due, which may not be this bill's own total.")
    } else if figure.is_unclear
        && !matches!(
            figure.currency,
            Some("JPY" | "¥" | "KRW" | "IDR" | "VND" | "HUF" | "ISK" | "CLP")
        )
    {
        format!(
            "The mark in the total could separate thousands or decimals; it was read as {total}."
        )
    } else if origin == Origin::Ocr
        && !chosen.is_proven()
        && chosen.sightings < 2
        && figure.confidence < SURE
    {
        format!(
            "The total looks like {total}, but it is hard to read and nothing else confirms it."
        )
    } else if origin == Origin::Ocr && figure.is_negative && !chosen.adds_up && chosen.sightings < 2
    {
        format!("The total, {total}, seems to have a minus sign.")
    } else {
        return None;
    };
    Some(Doubt::new(DoubtKind::Unconfirmed, text))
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
        let is_misread =
            other.figure.confidence < SURE && !other.is_proven() && other.sightings == 1;
        let is_settled =
            other.figure.role == Role::Due && sums.is_balance(other.value(), chosen.value());
        !is_settled && (lead < 3 || (is_larger && !(is_misread && chosen.is_proven())))
    } else {
        is_larger && other.adds_up && lead < 2 && other.figure.role != Role::Cash
    }
}

/// Describes the sum that should give the total and does not.
fn failed_sum(chosen: &Candidate<'_>, sums: &Sums<'_>, origin: Origin) -> Option<String> {
    let total = chosen.value();
    let values = |roles: &[Role]| sums::values(sums.figures, roles);
    let adds_tax = chosen.derivation.is_some_and(|derivation| !derivation.tax.is_zero());
    // With two witnesses to the total, the odd one out is a slip of OCR and not of the bill.
    if origin == Origin::Ocr && (chosen.is_paid || (chosen.is_proven() && chosen.sightings > 1)) {
        return None;
    }
    if !adds_tax && sums.excludes_tax(total) && !chosen.is_paid {
        return Some(format!("Tax was worked out on top of {total}, but no total includes it."));
    }
    let is_rounded_later = sums.figures.iter().any(|figure| {
        figure.role == Role::Rounding && !figure.value.is_zero() && figure.line > chosen.last_line
    });
    if is_rounded_later && !(total % COIN).is_zero() {
        return Some(format!("{total} is rounded further down, but the result could not be read."));
    }
    let subtotals = values(&[Role::Subtotal]);
    let tax = sums.taxes.first();
    if let Some(subtotal) = subtotals.last() {
        let is_rounding = |subtotal: &Decimal| (subtotal - total).abs() < COIN;
        let holds = chosen.derivation.is_some()
            || chosen.includes_tax
            || subtotals.iter().any(is_rounding)
            || is_taxed_column(chosen, sums);
        return match tax {
            _ if holds => None,
            Some(tax) => Some(format!(
                "The subtotal {subtotal} and tax {tax} make {}, but the total is {total}.",
                subtotal + tax
            )),
            None => Some(format!(
                "The subtotal is {subtotal} and the total {total}, and nothing explains the difference."
            )),
        };
    }
    let tenders = values(&[Role::Cash, Role::Paid]);
    let change = values(&[Role::Change]);
    match (tenders.last(), change.last()) {
        (Some(tender), Some(change))
            if !chosen.is_proven() && (tender - change - total).abs() >= COIN =>
        {
            Some(format!("{tender} was paid and {change} returned, but the total is {total}."))
        }
        _ => None,
    }
}

/// Whether the lines above the total add up to it, whatever they are called.
fn is_taxed_column(chosen: &Candidate<'_>, sums: &Sums<'_>) -> bool {
    let mut sightings = sums
        .figures
        .iter()
        .enumerate()
        .filter(|(_, figure)| figure.value == chosen.value())
        .take(8);
    sightings.any(|(index, _)| sums.is_row_sum(index) || sums.column(index).is_some())
}
