//! The candidates for the total: every amount that is printed, and those that sums imply.

mod features;
mod relations;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rust_decimal::{Decimal, dec};

use self::relations::{column_goes_on, explanation};
pub use self::relations::{failed_sum, is_rounded_later};
use super::figures::{self, Caption, Figure};
use super::rank::Choice;
use super::sums::{self, Derivation, Sums};
use crate::layout::Layout;
use crate::page::TextSource;

/// Bounds the arithmetic on a long bill. Labelled amounts are kept, and then the latest.
const CANDIDATES_MAX: usize = 32;
/// Cash is rounded to this where small coins are out of use.
pub const COIN: Decimal = dec!(0.05);

/// An amount that may be the total, with the net, tax and tip that lead to it.
#[derive(Clone)]
pub struct Total {
    /// Its best-labelled sighting. For an amount that is only implied, the one that it follows from.
    pub figure: Figure,
    pub derivation: Option<Derivation>,
    /// Indices of the figures that have its value.
    pub sightings: Vec<usize>,
    /// A label calls it a total or a payment, or it is the subtotal plus the tax.
    is_named: bool,
    last_line: usize,
    adds_up: bool,
    pub is_paid: bool,
    includes_tax: bool,
    /// Why another candidate shows that this one is not the total.
    explanation: Option<&'static str>,
}

impl Total {
    /// Unsigned.
    pub fn value(&self) -> Decimal {
        self.figure.value
    }

    /// Payments are often printed with a minus, which says nothing about the bill.
    pub fn is_negative(&self) -> bool {
        self.figure.is_negative && !self.figure.is_payment()
    }

    pub fn adds_tax(&self) -> bool {
        self.derivation.is_some_and(|step| !step.tax.is_zero())
    }

    /// So much tax shows that a payment was taken off on the way, whatever its label.
    pub fn is_mostly_tax(&self) -> bool {
        self.derivation.is_some_and(|step| step.tax * Decimal::TWO > self.value())
    }

    pub fn is_proven(&self) -> bool {
        self.adds_up || self.is_paid || self.includes_tax
    }

    /// The amount that is printed here, if OCR misread it.
    pub fn misread_for(&self, value: Decimal, sums: &Sums<'_>) -> Self {
        Self {
            figure: Figure { value, ..self.figure },
            derivation: sums.derive(value),
            ..self.clone()
        }
    }

    /// What was handed over, less the change, is exactly this.
    fn leaves_change(&self, sums: &Sums<'_>) -> bool {
        self.is_paid && !sums.values(&[Caption::Change]).is_empty()
    }
}

pub fn choices(layout: &Layout, sums: &Sums<'_>) -> Vec<Choice<Total>> {
    let totals = candidates(sums);
    let choice = |total: &Total| Choice {
        features: features::of(total, &totals, sums, layout),
        area: total.sightings.first().map(|_| total.figure.area(layout)),
        value: total.clone(),
    };
    totals.iter().map(choice).collect()
}

fn candidates(sums: &Sums<'_>) -> Vec<Total> {
    let figures = sums.figures;
    let mut by_value: BTreeMap<Decimal, Vec<usize>> = BTreeMap::new();
    for (index, figure) in figures.iter().enumerate() {
        if !figure.value.is_zero() || (figure.claims_total() && figure.caption != Caption::Due) {
            by_value.entry(figure.value).or_default().push(index);
        }
    }
    let implied = implied(sums).into_iter().filter(|it| !by_value.contains_key(&it.value));
    let mut implied: Vec<Figure> = implied.collect();
    implied.dedup_by_key(|figure| figure.value);
    let mut groups: Vec<Vec<usize>> = by_value.into_values().collect();
    groups.sort_by_cached_key(|sightings| {
        let naming = sightings.iter().map(|index| naming(figures, *index)).max();
        Reverse((naming.max(Some(LabelStrength::Faint)), sightings.last().copied()))
    });
    let printed = groups.into_iter().take(CANDIDATES_MAX).filter_map(|it| printed(it, sums));
    let mut totals: Vec<Total> = printed.collect();
    for index in 0..totals.len() {
        totals[index].explanation =
            totals.iter().find_map(|other| explanation(other, &totals[index], sums));
    }
    totals.extend(implied.into_iter().map(|figure| Total {
        derivation: sums.derive(figure.value),
        sightings: Vec::new(),
        is_named: false,
        last_line: figure.line,
        adds_up: false,
        is_paid: sums.is_paid(figure.value),
        includes_tax: sums.includes_tax(figure.value),
        explanation: None,
        figure,
    }));
    totals
}

/// What the total should be, in case OCR misread or missed it.
fn implied(sums: &Sums<'_>) -> Vec<Figure> {
    let last = |caption| sums.figures.iter().rfind(|it| it.caption == caption && !it.is_weak);
    let plus = |figure: Option<&Figure>, amount: Option<Decimal>| {
        let (figure, amount) = figure.zip(amount)?;
        Some(Figure { value: figure.value + amount, caption: Caption::Unlabelled, ..*figure })
    };
    let total = last(Caption::Total);
    let tip = last(Caption::Tip).filter(|tip| total.is_some_and(|total| total.line < tip.line));
    let found = [
        plus(last(Caption::Subtotal), sums.taxes.first().copied().filter(|_| sums.is_ocr)),
        plus(last(Caption::Cash), last(Caption::Change).map(|change| -change.value)),
        plus(total, tip.map(|tip| tip.value)),
    ];
    found.into_iter().flatten().filter(|figure| figure.value > Decimal::ZERO).collect()
}

/// How directly a label names the total. It only picks among the sightings of one amount.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LabelStrength {
    Nothing,
    Faint,
    Due,
    Qualified,
    Total,
    Grand,
}

fn naming(figures: &[Figure], index: usize) -> LabelStrength {
    use Caption::*;
    let figure = &figures[index];
    match figure.caption {
        _ if shares_label_with_larger(figures, index) => LabelStrength::Nothing,
        Grand if !figure.is_weak => LabelStrength::Grand,
        Total if !figure.is_weak && figure.is_qualified => LabelStrength::Qualified,
        Total if !figure.is_weak => LabelStrength::Total,
        Due if !figure.is_weak => LabelStrength::Due,
        Grand | Total | Due | Amount | Paid | Cash | Subtotal => LabelStrength::Faint,
        _ => LabelStrength::Nothing,
    }
}

/// Where one label covers several amounts, as in "Total  net  tax  gross", it names the largest.
fn shares_label_with_larger(figures: &[Figure], index: usize) -> bool {
    let figure = &figures[index];
    figures[index.saturating_sub(3)..figures.len().min(index + 4)].iter().any(|other| {
        (other.line, other.caption, other.currency)
            == (figure.line, figure.caption, figure.currency)
            && other.value > figure.value
    })
}

fn printed(sightings: Vec<usize>, sums: &Sums<'_>) -> Option<Total> {
    let figures = sums.figures;
    let best = *sightings
        .iter()
        .max_by_key(|index| (naming(figures, **index), !figures[**index].is_negative))?;
    let (figure, last) = (figures[best], *sightings.last()?);
    // Taking a discount off an amount only counts if the result comes after it.
    let is_in_order = |step: &Derivation| {
        step.base < figure.value || figures[..last].iter().any(|other| other.value == step.base)
    };
    let derivation = sums.derive(figure.value).filter(is_in_order);
    let is_sum = |index: &usize| {
        sums.is_row_sum(*index) || (figures[*index].is_last && sums.column(*index).is_some())
    };
    let is_more_than_tender = sightings.iter().any(|index| !figures[*index].is_payment());
    Some(Total {
        figure,
        derivation,
        is_named: naming(figures, best) > LabelStrength::Nothing
            || derivation.is_some_and(|step| !step.tax.is_zero()),
        last_line: figures[last].line,
        adds_up: derivation.is_some() || sightings.iter().take(4).chain([&best]).any(is_sum),
        is_paid: is_more_than_tender && sums.is_paid(figure.value),
        includes_tax: sums.includes_tax(figure.value),
        explanation: None,
        sightings,
    })
}

/// On curled paper the amounts drift up or down against their labels. If pairing each with the
/// next or the previous label makes the sums work, and the plain pairing does not, that is it.
pub fn realign(layout: &Layout, figures: Vec<Figure>) -> Vec<Figure> {
    let proven = |figures: &[Figure]| {
        let sums = Sums::new(layout, figures);
        let totals = candidates(&sums).into_iter();
        let claimed = totals.filter(|it| it.figure.claims_total() && it.explanation.is_none());
        let total = claimed.max_by_key(Total::value)?;
        let is_taxed = total.adds_tax()
            && total.derivation.is_some_and(|step| step.tax * dec!(3) < total.value());
        ((is_taxed || total.leaves_change(&sums)) && !column_goes_on(&total, &sums))
            .then(|| total.value())
    };
    if layout.origin() != TextSource::Ocr || proven(&figures).is_some() {
        return figures;
    }
    // Two items and their subtotal add up just as a subtotal, its tax and the total do.
    let subtotals = sums::values(&figures, &[Caption::Subtotal]);
    let mut shifted = [1, -1].into_iter().map(|step| figures::relabelled(layout, &figures, step));
    shifted
        .find(|figures| proven(figures).is_some_and(|total| !subtotals.contains(&total)))
        .unwrap_or(figures)
}
