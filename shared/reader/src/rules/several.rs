//! Notices a file that holds more than one bill.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;

use super::figures::{Caption, Figure};
use super::identifiers::DocumentNumber;
use crate::layout::lexicon::{Hint, NumberLabel, Term, Title};
use crate::layout::{Layout, Value};

pub fn holds_several_bills(
    layout: &Layout,
    figures: &[Figure],
    numbers: &[DocumentNumber],
) -> bool {
    let mut totals: BTreeMap<usize, BTreeSet<Decimal>> = BTreeMap::new();
    for figure in figures.iter().filter(|figure| figure.claims_total() && !figure.value.is_zero()) {
        totals.entry(layout.lines[figure.line].page).or_default().insert(figure.value);
    }
    let first_number =
        |page: usize, of| numbers.iter().find(|number| number.page == page && number.of == of);
    let pages_differ_in = |of| {
        differ(totals.keys().filter_map(|page| first_number(*page, of)).map(|number| &number.text))
    };

    // Without numbers to compare, a bill is a page with its own heading, date and total.
    let pages = layout.lines.chunk_by(|a, b| a.page == b.page).filter(|lines| {
        let has_date = lines
            .iter()
            .flat_map(|line| &line.tokens)
            .any(|token| matches!(token.value, Value::Date(_)));
        let starts =
            [Term::Title(Title::Receipt), Term::Title(Title::Invoice), Term::Hint(Hint::Till)];
        let is_scanned = lines[0].origin == crate::TextSource::Ocr;
        has_date
            && first_number(lines[0].page, NumberLabel::Invoice).is_none()
            && (is_scanned || lines.iter().any(|line| starts.iter().any(|term| line.has(*term))))
    });
    let unnumbered_totals = pages.filter_map(|lines| totals.get(&lines[0].page)?.last());

    let on_first_page = |of| {
        numbers
            .iter()
            .filter(move |number| number.is_explicit && number.of == of && number.page == 0)
            .map(|number| &number.text)
    };
    let final_amounts =
        figures.iter().filter(|figure| figure.claims_total() && figure.caption != Caption::Due);
    [NumberLabel::Invoice, NumberLabel::Receipt, NumberLabel::CreditNote]
        .into_iter()
        .any(pages_differ_in)
        || layout.envelope.holds_other_bill
        || differ(unnumbered_totals)
        || (differ(on_first_page(NumberLabel::Invoice))
            && differ(final_amounts.map(|figure| figure.value)))
}

fn differ<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_some_and(|first| values.any(|other| other != first))
}
