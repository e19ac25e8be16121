//! A record as one text that a store can index, and what that text holds if a filter matches.
//!
//! The index only narrows a search. [`Filter::matches`] still judges each record that it gives.

use std::ops::Bound::Included;

use docket_core::record::Record;
use docket_core::text::fold;
use rust_decimal::Decimal;

use super::{AmountRange, Filter, SearchTerm, bare, codes, names};

pub(crate) fn search_text(record: &Record) -> String {
    let spellings = |name: &String| {
        let (folded, bare) = (fold(name), bare(name));
        [(bare != folded).then_some(bare), Some(folded)]
    };
    let parts = (names(record).flat_map(spellings).flatten())
        .chain(codes(record).map(fold))
        .chain(record.bill.total.map(amount_mark))
        .chain(record.bill.date.map(|date| date.to_string()))
        .chain([record.words.clone()]);
    parts.collect::<Vec<_>>().join(" ")
}

fn amount_mark(amount: Decimal) -> String {
    format!("={}=", amount.abs().normalize())
}

impl Filter {
    /// For [`docket_core::journal::Query::holding`].
    pub(crate) fn clues(&self) -> Vec<Vec<String>> {
        let Self { vendor, number, category, sender, payer, project, .. } = self;
        let named = [vendor, number, category, sender, payer, project].into_iter().flatten();
        let amount = match self.amount {
            Some(AmountRange(Included(low), Included(high))) if low == high => Some(low),
            _ => None,
        };
        let single = named.map(|it| bare(it)).chain(amount.map(amount_mark));
        single.map(|clue| vec![clue]).chain(self.terms.iter().map(SearchTerm::clues)).collect()
    }
}

impl SearchTerm {
    fn clues(&self) -> Vec<String> {
        let mut clues = vec![bare(&self.text), fold(&self.text)];
        clues.dedup();
        clues.extend(self.money.map(|(amount, _)| amount_mark(amount)));
        clues.extend(self.date.map(|date| date.to_string()));
        clues
    }
}
