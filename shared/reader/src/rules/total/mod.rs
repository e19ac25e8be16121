//! Chooses the total: labels nominate, and arithmetic decides.

mod doubt;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rust_decimal::{Decimal, dec};

use super::figures::{self, Figure, Role};
use super::sums::{self, Derivation, Sums};
use crate::page::Origin;
use crate::sheet::Sheet;
pub use doubt::doubt;

/// Bounds the arithmetic on a long bill. The best-labelled and latest amounts are kept.
const CANDIDATES_MAX: usize = 24;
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

    /// Payments are often printed with a minus, which says nothing about the bill.
    pub fn is_negative(&self) -> bool {
        self.figure.is_negative && !matches!(self.figure.role, Role::Paid | Role::Cash)
    }

    fn adds_tax(&self) -> bool {
        self.derivation.is_some_and(|step| !step.tax.is_zero())
    }

    /// What was handed over, less the change, is exactly this.
    fn leaves_change(&self, sums: &Sums<'_>) -> bool {
        self.is_paid && !sums::values(sums.figures, &[Role::Change]).is_empty()
    }

    fn is_witnessed(&self) -> bool {
        self.is_proven() || self.sightings > 1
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
    let mut by_value: BTreeMap<Decimal, Vec<usize>> = BTreeMap::new();
    for (index, figure) in sums.figures.iter().enumerate() {
        if !figure.value.is_zero()
            && !matches!(figure.role, Role::Ignored | Role::Change | Role::Carried)
        {
            by_value.entry(figure.value).or_default().push(index);
        }
    }
    let mut groups: Vec<Vec<usize>> = by_value.into_values().collect();
    groups.sort_by_cached_key(|sightings| {
        let label = sightings.iter().map(|index| label_at(sums.figures, *index)).max();
        Reverse((label.max(Some(1)), sightings.last().copied()))
    });
    let mut candidates: Vec<Candidate<'a>> = groups
        .iter()
        .take(CANDIDATES_MAX)
        .filter_map(|sightings| candidate(sightings, sums))
        .collect();
    for index in 0..candidates.len() {
        candidates[index].is_explained =
            candidates.iter().any(|other| explains(other, &candidates[index], sums));
    }
    candidates.sort_by_key(|candidate| {
        Reverse((candidate.score(), candidate.is_proven(), candidate.value()))
    });
    candidates
}

/// Where one label covers several amounts, as in "Total  net  tax  gross", it names the largest.
fn label_at(figures: &[Figure], index: usize) -> i32 {
    let figure = &figures[index];
    let mut near = figures[index.saturating_sub(3)..figures.len().min(index + 4)].iter();
    let shares_label = |other: &Figure| {
        (other.line, other.role, other.currency) == (figure.line, figure.role, figure.currency)
    };
    if near.any(|other| shares_label(other) && other.value > figure.value) {
        0
    } else {
        label_score(figure)
    }
}

/// `sightings` are the indices of the figures that have one value.
fn candidate<'a>(sightings: &[usize], sums: &Sums<'a>) -> Option<Candidate<'a>> {
    let figures = sums.figures;
    let best = *sightings.iter().max_by_key(|index| label_at(figures, **index))?;
    let (figure, last) = (&figures[best], *sightings.last()?);
    // Taking a discount off an amount only counts if the result comes after it.
    let is_in_order = |step: &Derivation| {
        step.base < figure.value || figures[..last].iter().any(|other| other.value == step.base)
    };
    let derivation = sums.derive(figure.value).filter(is_in_order);
    let is_sum = |index: &usize| {
        sums.is_row_sum(*index) || (figures[*index].is_last && sums.column(*index).is_some())
    };
    let is_more_than_tender =
        sightings.iter().any(|index| !matches!(figures[*index].role, Role::Cash | Role::Paid));
    let mut candidate = Candidate {
        figure,
        derivation,
        label: label_at(figures, best),
        last_line: figures[last].line,
        sightings: sightings.chunk_by(|a, b| figures[*a].line == figures[*b].line).count(),
        adds_up: derivation.is_some() || sightings.iter().take(4).chain([&best]).any(is_sum),
        is_paid: is_more_than_tender && sums.is_paid(figure.value),
        includes_tax: sums.includes_tax(figure.value),
        is_explained: false,
    };
    // Being the subtotal plus the tax is as good as a faint label.
    if candidate.adds_tax() {
        candidate.label = candidate.label.max(2);
    }
    Some(candidate)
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
        let has_deposit = !sums::values(sums.figures, &[Role::Prepaid]).is_empty();
        return other.figure.claims_total() || (has_deposit && other.adds_tax());
    }
    // An invoice rounds what is to be paid and leaves its total, as its e-invoice would.
    let is_payable_of = |due: &Candidate<'_>, total: &Candidate<'_>| {
        (due.figure.role, total.figure.role) == (Role::Due, Role::Grand)
            && !sums.is_ocr
            && !due.is_paid
            && (to - from).abs() < COIN
            && total.adds_tax()
    };
    if is_payable_of(this, other) || is_payable_of(other, this) {
        return this.figure.role == Role::Due;
    }
    let is_part = this.figure.is_qualified
        && other.figure.claims_total()
        && other.figure.line > this.figure.line
        && sums::values(sums.figures, &[Role::Total, Role::Grand]).contains(&(to - from));
    if is_part {
        return true;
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

/// On curled paper the amounts drift up or down against their labels. If pairing each with the
/// next or the previous label makes the sums work, and the plain pairing does not, that is it.
pub fn realign(sheet: &Sheet, figures: Vec<Figure>) -> Vec<Figure> {
    let proven = |figures: &[Figure]| {
        let sums = Sums::new(sheet, figures);
        let candidates = candidates(&sums);
        let best = candidates.first()?;
        let is_taxed = best
            .derivation
            .is_some_and(|step| !step.tax.is_zero() && step.tax * dec!(3) < best.value());
        let is_sure = best.figure.claims_total() && (is_taxed || best.leaves_change(&sums));
        (is_sure && doubt(&candidates, &sums, sheet).is_none()).then(|| best.value())
    };
    if sheet.origin() != Origin::Ocr || proven(&figures).is_some() {
        return figures;
    }
    // Two items and their subtotal add up just as a subtotal, its tax and the total do.
    let subtotals = sums::values(&figures, &[Role::Subtotal]);
    let mut shifted = [1, -1].into_iter().map(|step| figures::relabelled(sheet, &figures, step));
    shifted
        .find(|figures| proven(figures).is_some_and(|total| !subtotals.contains(&total)))
        .unwrap_or(figures)
}

/// Subtotal plus tax, or else the payment, if OCR's total looks like a misreading of it: `852.47`
/// for `$52.47`.
pub fn corrected(chosen: &Candidate<'_>, sums: &Sums<'_>) -> Option<Decimal> {
    let last = |role| sums::values(sums.figures, &[role]).pop();
    let slips =
        |amount: &Decimal| strsim::levenshtein(&amount.to_string(), &chosen.value().to_string());
    let sum = last(Role::Subtotal).zip(sums.taxes.first()).map(|(net, tax)| net + tax);
    let payment = last(Role::Paid).filter(|paid| slips(paid) == 1);
    sum.filter(|sum| slips(sum) <= 2).or(payment).filter(|_| chosen.figure.confidence < 0.9)
}
