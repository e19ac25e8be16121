//! What some pages say when they are read by themselves.

use std::collections::BTreeSet;

use docket_core::bill::Bill;
use docket_core::names::{same_number, vendors_clearly_differ};
use docket_core::text::fold;
use rust_decimal::Decimal;

use crate::layout::lexicon::NumberLabel;
use crate::layout::{Layout, Line};
use crate::rules::kind::{Nature, STANDING_ALONE};
use crate::rules::rank::{Paper, Weights};
use crate::rules::wording::{Wording, strip};
use crate::rules::{Rankings, Survey, bill, bill_pages, gate, several};
use crate::{Page, ReadingContext, Text, TextSource};

/// A shorter number is found on any page by chance.
const NUMBER_CHARS_MIN: usize = 4;

pub struct PaperSheet {
    /// Unsigned.
    pub bill: Bill,
    /// Its leading title is a bill's, or a till printed it.
    pub is_titled: bool,
    pub is_till: bool,
    /// It is clearly something else, such as a delivery note.
    pub is_other: bool,
    /// It is titled as something else, and most likely is that.
    pub is_enclosure: bool,
    pub has_total: bool,
    pub holds_several: bool,
    /// "Page 2 of 3"
    pub place: Option<(u16, Option<u16>)>,
    /// "Continued on the next page"
    pub goes_on: bool,
    pub amounts: BTreeSet<Decimal>,
    /// The numbers that it gives as its own.
    numbers: Vec<String>,
    /// Each line, folded.
    lines: Vec<String>,
    /// Its short and long sides. A scan's say nothing.
    size: Option<[f32; 2]>,
}

impl PaperSheet {
    pub fn of(pages: &[Page], context: ReadingContext<'_>, weights: &Weights) -> Self {
        let layout = bill_pages(&Text { pages: pages.to_vec(), pages_unread: 0 });
        Survey::of(&layout, context, |survey| {
            let (rankings, figures) = (Rankings::new(survey, weights, None), survey.sums.figures);
            let own = survey.numbers.iter().filter(|it| {
                !matches!(it.of, NumberLabel::Quoted | NumberLabel::Replaced | NumberLabel::Payment)
            });
            let is_proven = rankings.total.best().is_some_and(|it| it.adds_tax() || it.is_paid);
            Self {
                bill: bill(survey, &rankings, weights),
                is_titled: survey.paper == Paper::Till
                    || survey.headings.first().is_some_and(|it| it.is_of_bill()),
                is_enclosure: survey
                    .headings
                    .first()
                    .is_some_and(|it| !it.is_of_bill() && it.prominence >= STANDING_ALONE)
                    && rankings.nature.best() == Some(&Nature::NotABill),
                is_other: gate::dismissal(survey, &rankings).is_some(),
                has_total: is_proven || figures.iter().any(|figure| figure.claims_total()),
                holds_several: several::holds_several_bills(&layout, figures, &survey.numbers),
                place: place(&layout),
                is_till: survey.paper == Paper::Till,
                goes_on: layout.lines.iter().any(|line| Wording::of(&line.text).says("goes on")),
                size: pages
                    .first()
                    .filter(|it| it.origin == TextSource::Text)
                    .map(|it| [it.width.min(it.height), it.width.max(it.height)]),
                amounts: figures.iter().map(|figure| figure.value).collect(),
                numbers: own.map(|number| number.text.clone()).collect(),
                lines: layout.lines.iter().map(|line| fold(&line.text)).collect(),
            }
        })
    }

    pub fn is_whole_bill(&self) -> bool {
        !self.is_other && self.has_total && self.bill.total.is_some() && self.bill.date.is_some()
    }

    /// Whether it prints the other's number.
    pub fn names(&self, other: &Self) -> bool {
        other.bill.number.as_deref().is_some_and(|number| {
            let key = fold(number);
            let is_long = key.len() >= NUMBER_CHARS_MIN + usize::from(key.parse::<u16>().is_ok());
            self.numbers.iter().any(|own| same_number(own, number))
                || is_long && self.lines.iter().any(|line| line.contains(&key))
        })
    }

    pub fn has_other_number(&self, other: &Self) -> bool {
        let numbers = self.bill.number.as_deref().zip(other.bill.number.as_deref());
        numbers.is_some_and(|(one, other)| !same_number(one, other))
    }

    pub fn prints_vendor_of(&self, other: &Self) -> bool {
        let name = other.bill.vendor.as_deref().map(fold);
        name.is_some_and(|name| self.lines.iter().any(|line| line.contains(&name)))
    }

    /// It names a vendor of its own, and not the other's.
    pub fn has_other_vendor(&self, other: &Self) -> bool {
        let names = self.bill.vendor.as_deref().zip(other.bill.vendor.as_deref());
        names.is_some_and(|(ours, theirs)| vendors_clearly_differ(ours, theirs))
            && !self.prints_vendor_of(other)
    }

    pub fn has_letterhead_of(&self, other: &Self) -> bool {
        self.lines.first() == other.lines.first() || self.prints_vendor_of(other)
    }

    pub fn has_other_size(&self, other: &Self) -> bool {
        let sizes = self.size.zip(other.size);
        sizes.is_some_and(|(ours, theirs)| {
            (0..2).any(|at| (ours[at] / theirs[at] - 1.0).abs() > 0.02)
        })
    }

    pub fn has_other_date(&self, other: &Self) -> bool {
        self.bill.date.zip(other.bill.date).is_some_and(|(one, other)| one != other)
    }
}

fn place(layout: &Layout) -> Option<(u16, Option<u16>)> {
    let on_line = |line: &Line| {
        let wording = Wording::of(&line.text);
        wording.after("page").find_map(|rest| {
            let (number, rest) = strip(rest, "filler").unwrap_or(rest).split_first()?;
            let count =
                strip(rest, "page of").unwrap_or(rest).first().and_then(|it| it.parse().ok());
            let number: u16 = number.parse().ok()?;
            // "See page 2" is a sentence.
            let starts_a_cell = || {
                let mut cells =
                    line.cells.iter().map(|it| Wording::of(&line.text[it.span.clone()]));
                cells.any(|Wording(words)| words.len() <= 3 && strip(&words, "page").is_some())
            };
            let count = count.filter(|count| *count >= number);
            (count.is_some() || starts_a_cell()).then_some((number, count))
        })
    };
    // "1/2", alone in the footer
    let bare = || {
        let line = layout.lines.last()?;
        let (number, count) = line.text[line.cells.last()?.span.clone()].split_once('/')?;
        let (number, count): (u8, u8) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
        let is_page = layout.origin() == TextSource::Text && (1..=count).contains(&number);
        is_page.then_some((number.into(), Some(count.into())))
    };
    layout.lines.iter().find_map(on_line).or_else(bare)
}
