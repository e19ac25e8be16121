//! The titles on a page, and which pages are no part of the bill.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use crate::layout::lexicon::{NumberLabel, Term, Title};
use crate::layout::{Label, Layout, Line};
use crate::page::TextSource;
use crate::rules::figures::Figure;
use crate::rules::wording::Wording;

/// A heading is within this many lines of its page's top.
const HEADING_LINES_MAX: usize = 40;
/// The prominence of a title in ordinary type with nothing beside it.
pub const STANDING_ALONE: f32 = 1.95;

#[derive(Clone, Copy)]
pub struct Heading {
    pub title: Title,
    pub prominence: f32,
}

impl Heading {
    pub fn is_of_bill(&self) -> bool {
        other_name(self.title).is_none()
    }
}

/// Those of the first page that has any, the most prominent first.
pub fn find(layout: &Layout) -> Vec<Heading> {
    let mut pages = layout.pages().map(|lines| on_page(layout, lines));
    let first = pages.next().filter(|headings| !headings.is_empty());
    let is_bill = |it: &Heading| it.is_of_bill() && it.prominence >= STANDING_ALONE;
    first.or_else(|| pages.find(|it| it.first().is_some_and(is_bill))).unwrap_or_default()
}

/// The pages that are titled as something else, such as a delivery note, in a file whose other
/// pages hold a whole bill. A page without a title goes with the one before it.
pub fn enclosures(layout: &Layout, figures: &[Figure]) -> BTreeSet<usize> {
    let (mut bills, mut others) = (BTreeSet::new(), BTreeSet::new());
    let mut is_bill = None;
    for lines in layout.pages() {
        let headings = on_page(layout, lines);
        // "Invoice no. 42" is a title too, but "Order no. 7" is as often a reference.
        let least = |it: &Heading| STANDING_ALONE - if it.is_of_bill() { 0.2 } else { 0.0 };
        let title = headings.first().filter(|it| it.prominence >= least(it));
        is_bill = title.map(Heading::is_of_bill).or(is_bill);
        if let Some(is_bill) = is_bill {
            if is_bill { &mut bills } else { &mut others }.insert(lines[0].page);
        }
    }
    let is_total = |it: &Figure| it.claims_total() && bills.contains(&layout.lines[it.line].page);
    if figures.iter().any(is_total) { others } else { BTreeSet::new() }
}

fn on_page(layout: &Layout, lines: &[Line]) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut prices = 0;
    let is_ticket = LazyCell::new(|| lines.iter().any(|it| Wording::of(&it.text).says("journey")));
    for line in lines.iter().take(HEADING_LINES_MAX) {
        prices += usize::from(line.has_price());
        for label in &line.labels {
            let Term::Title(title) = label.term else { continue };
            let Some(prominence) = prominence(layout, line, label) else { continue };
            if line.quote(label.tokens.clone()).eq_ignore_ascii_case("return") && *is_ticket {
                continue;
            }
            // Below the amounts, only large type makes "credit note" more than small print.
            if prices < 3
                || prominence > STANDING_ALONE + 0.3
                || matches!(title, Title::Invoice | Title::Receipt)
            {
                headings.push(Heading { title, prominence });
            }
        }
    }
    headings.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
    headings
}

/// What a document with this title is, if it is no bill.
pub fn other_name(title: Title) -> Option<&'static str> {
    match title {
        Title::Invoice | Title::Receipt | Title::CreditNote | Title::Correction | Title::Refund => {
            None
        }
        Title::Quote => Some("a quote"),
        Title::Order => Some("an order"),
        Title::Statement => Some("a statement"),
        Title::DeliveryNote => Some("a delivery note"),
        Title::Reminder => Some("a payment reminder"),
        Title::Proforma => Some("a pro forma invoice"),
    }
}

/// How much a title word looks like the document's heading. Size and solitude count.
fn prominence(layout: &Layout, line: &Line, label: &Label) -> Option<f32> {
    let cell = line.cell_of(label.tokens.start);
    let size = (cell.height / layout.text_height).clamp(0.5, 3.0);
    let size = if line.origin == TextSource::Ocr { size.max(1.0) } else { size };
    let words = |tokens: std::ops::Range<usize>| {
        line.tokens[tokens]
            .iter()
            .filter(|token| token.word().is_some_and(|word| word.len() > 3))
            .count()
    };
    let (before, after) =
        (words(cell.tokens.start..label.tokens.start), words(label.tokens.end..cell.tokens.end));
    // "Bill to" and "Invoice date" only start like titles.
    let is_other_phrase = line.labels.iter().any(|other| {
        matches!(
            other.term,
            Term::Party(_) | Term::Date(_) | Term::Money(_) | Term::Reference(NumberLabel::Quoted)
        ) && other.tokens.contains(&label.tokens.start)
            && other.tokens.len() > label.tokens.len()
    });
    if before > 1
        || after > 3
        || is_other_phrase
        || line.has_price()
        || (before > 0 && after > 0 && size < 1.2)
    {
        return None;
    }
    let rest = line.text[line.tokens[label.tokens.end - 1].span.end..cell.span.end].trim_start();
    let is_field = line.tokens.get(cell.tokens.end).is_some_and(|next| next.word().is_none());
    let is_bill = matches!(label.term, Term::Title(title) if other_name(title).is_none());
    // "Return: within one month" is a field too.
    if label.term == Term::Title(Title::Refund) && rest.starts_with(':') && after > 0 {
        return None;
    }
    let is_column = line.cells.len() >= 3 && size < 1.15;
    let standing = match rest.chars().next() {
        _ if is_column => 0.3,
        // "Purchase order <tab> 4711" is a field of the bill.
        None if size < 1.15 && is_field && !is_bill => 0.4,
        Some(':') if size < 1.15 => 0.4,
        _ if before > 0 || after > 1 => 0.5,
        Some(next) if next.is_alphanumeric() || "#(".contains(next) => 0.8,
        _ => 1.0,
    };
    Some(size + standing)
}
