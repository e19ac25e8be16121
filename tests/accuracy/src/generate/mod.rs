//! Made-up bills with known values. They teach what a corpus has too few of, such as credit notes
//! and old debts, and they guard against regressions. They say nothing about real accuracy.

mod invoice;
mod summary;
mod till;
mod typist;

use std::ops::Range;

use docket_reader::{Preferences, TextSource};
use jiff::ToSpan;
use jiff::civil::{Date, date};

use self::typist::Typist;
use crate::document::{Document, Label};

pub const TRAINING_SEEDS: Range<u64> = 0..1500;
/// Nothing is learned from these.
pub const TEST_SEEDS: Range<u64> = 1_000_000..1_000_400;
const TODAY: Date = date(2026, 12, 13);

pub fn document(seed: u64) -> Document {
    let mut typist = Typist::new(seed);
    let age = if typist.chance(0.4) { typist.below(14) } else { typist.below(2000) };
    let mut date = TODAY.saturating_sub(age.days());
    // Most days of a month leave no doubt about their order, and so teach nothing of it.
    while date.day() > 12 && typist.chance(0.95) {
        date = date.saturating_sub(1.day());
    }
    let mut label = Label {
        file: format!("generated/{seed}"),
        date: Some(date),
        currency: Some(typist.currency.to_owned()),
        ..Label::default()
    };
    let is_till = typist.chance(0.3);
    if is_till {
        till::write(&mut typist, &mut label)
    } else {
        invoice::write(&mut typist, &mut label)
    }
    if !label.is_bill() {
        label = Label { file: label.file, kind: label.kind, ..Label::default() };
    }
    // Most bills come from the user's own country.
    let home = if typist.chance(0.97) { typist.country } else { typist.any_country() };
    let locale = home.parse().ok().filter(|_| typist.chance(0.5));
    let origin = if typist.chance(if is_till { 0.85 } else { 0.12 }) {
        TextSource::Ocr
    } else {
        TextSource::Text
    };
    let preferences = Preferences { locale, ..Preferences::default() };
    Document { label, text: typist.finish(origin), preferences, today: TODAY }
}
