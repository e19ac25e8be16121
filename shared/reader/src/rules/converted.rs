//! The total and the tax, where a bill also prints them in another currency.

use docket_core::bill::{Bill, Converted};
use docket_core::money::Currency;
use rust_decimal::{Decimal, dec};

use super::Survey;
use super::figures::{Caption, Figure};
use crate::countries;
use crate::layout::currency::means_currency;
use crate::layout::lexicon::Term;

/// The bill's amounts are unsigned, and so are these.
pub fn find(bill: &Bill, survey: &Survey<'_>) -> Option<Converted> {
    let (own, own_total) = (bill.currency?, bill.total?);
    let is_whole_due = bill.balance_due.is_none_or(|due| due == own_total);
    let (mut totals, mut taxes) = (Vec::new(), Vec::new());
    for on_line in survey.sums.figures.chunk_by(|a, b| a.line == b.line) {
        let label = on_line.iter().find(|it| it.caption != Caption::Unlabelled && !it.is_weak);
        let list = match label.map(|figure| figure.caption) {
            Some(Caption::Tax | Caption::TaxTotal) => &mut taxes,
            Some(Caption::Grand | Caption::Total) => &mut totals,
            Some(Caption::Due) if is_whole_due => &mut totals,
            _ => continue,
        };
        let is_own = |value| [bill.total, bill.tax, bill.subtotal].contains(&Some(value));
        let others = on_line.iter().filter(|it| !it.value.is_zero() && !is_own(it.value));
        list.extend(others.filter_map(|it| Some((other_currency(it, own, survey)?, it.value))));
    }
    let currency = taxes.first().or(totals.first())?.0;
    // With two amounts to choose from, neither is taken.
    let only = |list: &[(Currency, Decimal)]| {
        let mut values = list.iter().filter(|it| it.0 == currency).map(|it| it.1);
        values.next().filter(|first| values.all(|other| other == *first))
    };
    let (total, tax) = (only(&totals), only(&taxes).filter(|_| bill.shows_tax()));
    let agree = total.zip(tax).zip(bill.tax).is_none_or(|((total, tax), own_tax)| {
        let expected = total.checked_mul(own_tax).and_then(|it| it.checked_div(own_total));
        expected.is_some_and(|expected| (expected - tax).abs() <= dec!(0.02) + tax / dec!(100))
    });
    (agree && total.or(tax).is_some()).then_some(Converted { currency, total, tax })
}

/// The currency beside the figure, or else in its label, unless that may be the bill's own.
fn other_currency(figure: &Figure, own: Currency, survey: &Survey<'_>) -> Option<Currency> {
    let line = &survey.layout.lines[figure.line];
    let mark = figure.currency.or_else(|| {
        line.labels_in(0..figure.token).rev().find_map(|label| match label.term {
            Term::Currency(code) if means_currency(line, label) => Some(code),
            _ => None,
        })
    })?;
    if let Ok(currency) = mark.parse::<Currency>() {
        return Some(currency).filter(|currency| *currency != own);
    }
    if countries::all().iter().any(|it| it.sign == mark && it.currency == own.code()) {
        return None;
    }
    let mut near = survey.home.into_iter().chain(survey.region.countries());
    near.find(|country| country.sign == mark)?.currency.parse().ok()
}
