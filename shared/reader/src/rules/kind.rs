//! Decides what a document is, from its heading and from signs of a till.

use docket_core::bill::Kind;
use docket_core::reading::{Doubt, DoubtKind};

use crate::page::Origin;
use crate::sheet::lexicon::{Dated, Hint, Money, Reference, Term, Title};
use crate::sheet::{Label, Line, Sheet};

/// A heading is on the first page, within this many lines of its top.
const HEADING_LINES_MAX: usize = 40;

pub enum Nature {
    Bill {
        kind: Kind,
        title: Option<Title>,
        doubt: Option<Doubt>,
    },
    /// What it is instead, with its article: "a quote".
    Other(&'static str),
}

pub fn is_from_till(sheet: &Sheet) -> bool {
    let signs = sheet.count(Term::Hint(Hint::Till))
        + sheet.count(Term::Money(Money::Change)).min(1)
        + sheet.count(Term::Money(Money::Cash)).min(1);
    let is_narrow = sheet.lines.iter().all(|line| line.text.chars().count() <= 60);
    let has_time = sheet
        .lines
        .iter()
        .flat_map(|line| &line.tokens)
        .any(|token| matches!(token.value, crate::sheet::Value::Time(_)));
    let is_short = sheet.lines.last().is_some_and(|line| line.page == 0);
    is_short
        && signs + usize::from(has_time) + usize::from(is_narrow && sheet.origin() == Origin::Ocr)
            >= if is_narrow { 2 } else { 4 }
}

pub fn find(sheet: &Sheet, is_from_till: bool) -> Nature {
    let mut headings: Vec<(f32, Title)> = Vec::new();
    for line in sheet.lines.iter().take_while(|line| line.page == 0).take(HEADING_LINES_MAX) {
        for label in &line.labels {
            if let Term::Title(title) = label.term {
                headings
                    .extend(prominence(sheet, line, label).map(|prominence| (prominence, title)));
            }
        }
    }
    headings.sort_by(|a, b| b.0.total_cmp(&a.0));
    let bill = headings.iter().find(|(_, title)| other_name(*title).is_none()).copied();
    let other =
        headings.iter().find_map(|(prominence, title)| Some((*prominence, other_name(*title)?)));
    let mut doubt = None;
    if let Some((prominence, name)) =
        other.filter(|(prominence, _)| bill.is_none_or(|bill| *prominence >= bill.0))
    {
        let has_bill_labels = [
            Term::Reference(Reference::Invoice),
            Term::Reference(Reference::Receipt),
            Term::Money(Money::Change),
        ]
        .iter()
        .any(|term| sheet.count(*term) > 0);
        let is_clear =
            prominence >= 2.0 && bill.is_none_or(|bill| prominence > bill.0 + 0.7) && !is_from_till;
        if (is_clear && (!has_bill_labels || prominence >= 2.2))
            || (bill.is_none() && !has_bill_labels && !is_from_till && !is_paid(sheet))
        {
            return Nature::Other(name);
        }
        if prominence >= 2.0 || !(is_from_till || has_bill_labels) {
            doubt = Some(format!("This may be {name}, which is not booked, and not a bill."));
        }
    }
    // "Invoice" is often the heading of a credit note's form, with the real title beside it.
    let credit = headings.iter().find(|(prominence, title)| {
        matches!(title, Title::CreditNote | Title::Correction)
            && bill.is_some_and(|bill| *prominence >= bill.0 - 0.1)
    });
    let title = credit.copied().or(bill).map(|(_, title)| title);
    let kind = match title {
        Some(Title::CreditNote) => Kind::CreditNote,
        Some(Title::Receipt) => Kind::Receipt,
        _ if is_from_till => Kind::Receipt,
        Some(_) => Kind::Invoice,
        None if sheet.count(Term::Reference(Reference::CreditNote)) > 0 => Kind::CreditNote,
        None if sheet.count(Term::Reference(Reference::Invoice))
            + sheet.count(Term::Date(Dated::Due))
            > 0 =>
        {
            Kind::Invoice
        }
        None if is_paid(sheet) || sheet.origin() == Origin::Ocr => Kind::Receipt,
        None => Kind::Invoice,
    };
    if kind == Kind::CreditNote && sheet.count(Term::Hint(Hint::SelfBilling)) > 0 {
        doubt = Some(
            "This may be a self-billed invoice and not a credit note, which changes its sign."
                .to_owned(),
        );
    } else if kind != Kind::CreditNote
        && headings
            .iter()
            .any(|(prominence, title)| *title == Title::CreditNote && *prominence >= 2.0)
    {
        doubt =
            Some("This may be a credit note, which would make its amounts negative.".to_owned());
    }
    Nature::Bill { kind, title, doubt: doubt.map(|text| Doubt::new(DoubtKind::Ambiguous, text)) }
}

fn is_paid(sheet: &Sheet) -> bool {
    sheet.lines.iter().any(|line| {
        line.has_price()
            && (line.has(Term::Money(Money::Paid)) || line.has(Term::Money(Money::Cash)))
    })
}

fn other_name(title: Title) -> Option<&'static str> {
    match title {
        Title::Invoice | Title::Receipt | Title::CreditNote | Title::Correction => None,
        Title::Quote => Some("a quote"),
        Title::Order => Some("an order"),
        Title::Statement => Some("a statement"),
        Title::DeliveryNote => Some("a delivery note"),
        Title::Reminder => Some("a payment reminder"),
        Title::Proforma => Some("a pro forma invoice"),
    }
}

/// How much a title word looks like the document's heading. Ordinary type standing alone is 2.
fn prominence(sheet: &Sheet, line: &Line, label: &Label) -> Option<f32> {
    let cell = line.cell_of(label.tokens.start);
    let size = (cell.height / sheet.text_height).clamp(0.5, 3.0);
    let size = if line.origin == Origin::Ocr { size.max(1.0) } else { size };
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
            Term::Party(_) | Term::Date(_) | Term::Money(_) | Term::Reference(Reference::Quoted)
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
    let is_column = line.cells.len() >= 3 && size < 1.15;
    let standing = match rest.chars().next() {
        _ if is_column => 0.3,
        Some(':') if size < 1.15 => 0.4,
        _ if before > 0 || after > 1 => 0.5,
        Some(next) if next.is_alphanumeric() || "#(".contains(next) => 0.8,
        _ => 1.0,
    };
    Some(size + standing)
}
