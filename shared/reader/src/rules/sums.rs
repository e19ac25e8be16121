//! The arithmetic that ties a bill's amounts together.

use docket_core::bill::TaxLine;
use rust_decimal::{Decimal, dec};

use super::figures::{Caption, Figure};
use super::rates;
use crate::layout::Layout;

/// Of each kind, the last few are the ones that belong to the bill's summary.
const PER_CAPTION_MAX: usize = 8;
/// How far back a column of items is added up.
const COLUMN_MAX: usize = 400;
/// Tax that is rounded item by item leaves the total a cent out.
const CENT: Decimal = dec!(0.01);

/// How a total follows from an earlier amount.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Derivation {
    pub base: Decimal,
    pub tax: Decimal,
    pub tip: Decimal,
}

pub struct Sums<'a> {
    pub figures: &'a [Figure],
    pub is_ocr: bool,
    pub tax_table: Vec<TaxLine>,
    pub tax_lines: Vec<(Decimal, Option<Decimal>)>,
    /// What all the tax together may be, likeliest first.
    pub taxes: Vec<Decimal>,
    /// Subtotals, and totals that may turn out to be subtotals.
    bases: Vec<Decimal>,
    /// What charges, discounts and rounding may add, each with the tip that it includes.
    extras: Vec<(Decimal, Decimal)>,
    /// What was handed over, less the change.
    payments: Vec<Decimal>,
}

impl<'a> Sums<'a> {
    pub fn new(layout: &Layout, figures: &'a [Figure]) -> Self {
        let values = |captions: &[Caption]| values(figures, captions);
        let tax_table = rates::table(layout, figures);
        let tax_lines = rates::labelled(layout, figures);
        let mut taxes = values(&[Caption::TaxTotal]);
        taxes.sort();
        taxes.push(tax_table.iter().map(|row| row.tax).sum());
        taxes.push(tax_lines.iter().map(|(tax, _)| tax).sum());
        taxes.extend(values(&[Caption::Tax]));
        taxes.extend(
            figures
                .iter()
                .rev()
                .filter(|figure| figure.is_tax() && figure.is_weak)
                .take(2)
                .map(|figure| figure.value),
        );
        taxes.retain(|tax| !tax.is_zero());
        if let (true, Some(net)) = (taxes.is_empty(), values(&[Caption::Subtotal]).pop()) {
            let is_charged = |tax: &Decimal| {
                let is_sum = |figure: &Figure| (net + tax - figure.value).abs() <= CENT;
                !tax.is_zero() && figures.iter().any(is_sum)
            };
            taxes.extend(rates::from_rate_alone(layout, net).filter(is_charged));
        }

        let mut bases = values(&[Caption::Subtotal]);
        bases.push(bases.iter().sum());
        bases.extend(
            figures
                .iter()
                .rev()
                .filter(|figure| figure.caption == Caption::Subtotal && figure.is_weak)
                .take(2)
                .map(|figure| figure.value),
        );
        bases.extend(values(&[Caption::Total, Caption::Grand, Caption::Amount]));
        bases.push(tax_table.iter().filter_map(|row| row.net).sum());
        bases.retain(|base| !base.is_zero());

        let roundings: Vec<Decimal> = values(&[Caption::Rounding])
            .into_iter()
            .rev()
            .take(1)
            .flat_map(|value| [value, -value])
            .collect();
        let mut extras = Vec::new();
        for tip in choices(values(&[Caption::Tip])) {
            for charge in choices(values(&[Caption::Charge])) {
                for discount in choices(values(&[Caption::Discount])) {
                    let rounded = [Decimal::ZERO].iter().chain(&roundings);
                    extras
                        .extend(rounded.map(|rounding| (tip + charge - discount + rounding, tip)));
                }
            }
        }
        Self {
            figures,
            is_ocr: layout.origin() == crate::TextSource::Ocr,
            tax_table,
            tax_lines,
            taxes,
            bases,
            extras,
            payments: payments(figures),
        }
    }

    pub fn values(&self, captions: &[Caption]) -> Vec<Decimal> {
        values(self.figures, captions)
    }

    /// Reaches `total` from a subtotal, by adding something to it.
    pub fn derive(&self, total: Decimal) -> Option<Derivation> {
        let mut found = self.bases.iter().filter_map(|base| self.derive_from(*base, total));
        found.clone().find(|derivation| !derivation.tax.is_zero()).or_else(|| found.next())
    }

    pub fn derive_from(&self, base: Decimal, total: Decimal) -> Option<Derivation> {
        let gap = total - base;
        if gap.is_zero() {
            return None;
        }
        self.taxes.iter().chain([&Decimal::ZERO]).find_map(|&tax| {
            let slack = if tax.is_zero() { Decimal::ZERO } else { CENT };
            let rest = gap - tax;
            let extra = self.extras.iter().find(|(extra, _)| (rest - extra).abs() <= slack);
            extra.map(|&(_, tip)| Derivation { base, tax, tip })
        })
    }

    pub fn is_paid(&self, total: Decimal) -> bool {
        self.payments.contains(&total)
    }

    /// Whether a printed tax is its printed rate's share of `total`, taken as including it.
    pub fn includes_tax(&self, total: Decimal) -> bool {
        let rate_fits = |(tax, percent): &(Decimal, Option<Decimal>)| {
            percent.is_some_and(|percent| rates::is_share(*tax, total - tax, percent))
        };
        self.tax_lines.iter().any(rate_fits)
    }

    /// Whether tax was worked out on top of `amount`, which is therefore not the total.
    pub fn excludes_tax(&self, amount: Decimal) -> bool {
        let rate_fits = |(tax, percent): &(Decimal, Option<Decimal>)| {
            percent.is_some_and(|percent| rates::is_share(*tax, amount, percent))
        };
        let table_net: Decimal = self.tax_table.iter().filter_map(|row| row.net).sum();
        !self.includes_tax(amount) && (table_net == amount || self.tax_lines.iter().any(rate_fits))
    }

    /// The unbroken run of amounts above the figure at `index` that adds up to it.
    pub fn column(&self, index: usize) -> Option<Vec<&'a Figure>> {
        let target = &self.figures[index];
        let above = self.figures[..index].iter().rev().take(COLUMN_MAX);
        let above = above.filter(|figure| {
            figure.is_last && figure.caption != Caption::Ignored && !figure.value.is_zero()
        });
        let mut run = Vec::new();
        let mut sum = Decimal::ZERO;
        for figure in above.skip_while(|figure| figure.value == target.value) {
            let subtracts =
                figure.caption == Caption::Discount || (figure.is_negative && !target.is_negative);
            sum += if subtracts { -figure.value } else { figure.value };
            run.push(figure);
            if sum == target.value {
                run.reverse();
                return Some(run);
            }
        }
        None
    }

    /// Whether the figure is the sum of two others on its line, as in "net, tax, gross".
    pub fn is_row_sum(&self, index: usize) -> bool {
        let target = &self.figures[index];
        let near = &self.figures[index.saturating_sub(3)..self.figures.len().min(index + 3)];
        let row: Vec<Decimal> = near
            .iter()
            .filter(|figure| figure.line == target.line)
            .map(|figure| figure.value)
            .collect();
        (0..row.len()).any(|a| {
            (0..a)
                .any(|b| !row[a].is_zero() && !row[b].is_zero() && row[a] + row[b] == target.value)
        })
    }

    /// Whether `due` is `total` after payments, or with older debts.
    pub fn is_balance(&self, due: Decimal, total: Decimal) -> bool {
        let settled = values(self.figures, &[Caption::Paid, Caption::Prepaid, Caption::Cash]);
        let carried = choices(values(self.figures, &[Caption::Carried]));
        let mut paid = choices(settled);
        paid.extend(values(self.figures, &[Caption::Unlabelled]));
        due != total
            && paid.iter().any(|paid| {
                carried
                    .iter()
                    .any(|carried| total + carried - paid == due || (total - carried).abs() == due)
            })
    }
}

/// The distinct amounts that plainly have one of these captions, in reading order.
pub fn values(figures: &[Figure], captions: &[Caption]) -> Vec<Decimal> {
    let mut found = Vec::new();
    for figure in
        figures.iter().rev().filter(|figure| captions.contains(&figure.caption) && !figure.is_weak)
    {
        if found.len() < PER_CAPTION_MAX
            && !figure.value.is_zero()
            && !found.contains(&figure.value)
        {
            found.push(figure.value);
        }
    }
    found.reverse();
    found
}

/// None of them, all of them, or one of the last two.
fn choices(values: Vec<Decimal>) -> Vec<Decimal> {
    let mut choices = vec![Decimal::ZERO, values.iter().sum()];
    choices.extend(values.iter().rev().take(2));
    choices.dedup();
    choices
}

fn payments(figures: &[Figure]) -> Vec<Decimal> {
    let tenders = values(figures, &[Caption::Cash, Caption::Paid]);
    let changes = values(figures, &[Caption::Change]);
    let mut handed_over = tenders.clone();
    handed_over.push(tenders.iter().sum());
    if changes.is_empty() {
        handed_over.retain(|amount| !amount.is_zero());
        return handed_over;
    }
    let net =
        handed_over.iter().flat_map(|tender| changes.iter().map(move |change| tender - change));
    net.filter(|amount| *amount > Decimal::ZERO).collect()
}
