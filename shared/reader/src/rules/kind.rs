//! Decides what a document is, from its heading and from signs of a till.

use docket_core::bill::Kind;
use docket_core::reading::{Doubt, DoubtKind};

use crate::page::Origin;
use crate::sheet::lexicon::{Dated, Hint, Money, Reference, Term, Title};
use crate::sheet::{Label, Line, Sheet, Value};

/// A heading is on the first page, within this many lines of its top.
const HEADING_LINES_MAX: usize = 40;

/// Wider than any till's paper.
const TILL_CHARS_MAX: usize = 60;
/// The prominence of a title in ordinary type with nothing beside it.
const STANDING_ALONE: f32 = 1.95;
/// The type code that an e-invoice's printed form shows beside its title.
const SELF_BILLING_CODE: &str = "(389)";

pub enum Nature {
    Bill {
        kind: Kind,
        title: Option<Title>,
        doubt: Option<Doubt>,
    },
    /// What it is instead, with its article: "a quote".
    Other(&'static str),
}

/// One narrow page with a cashier, a time or change on it.
pub fn is_from_till(sheet: &Sheet) -> bool {
    let narrow = || sheet.lines.iter().filter(|line| line.text.chars().count() <= TILL_CHARS_MAX);
    let is_narrow = narrow().count() * 20 >= sheet.lines.len() * 19;
    let has_time =
        narrow().flat_map(|line| &line.tokens).any(|token| matches!(token.value, Value::Time(_)));
    let has_amount_of = |word| narrow().any(|line| line.has(Term::Money(word)) && line.has_price());
    let signs = [
        has_time,
        has_amount_of(Money::Change),
        has_amount_of(Money::Cash),
        is_narrow && sheet.origin() == Origin::Ocr,
    ];
    let count = signs.into_iter().filter(|sign| *sign).count()
        + narrow().filter(|line| line.has(Term::Hint(Hint::Till))).count();
    let is_one_page = sheet.lines.last().is_some_and(|line| line.page == 0);
    is_one_page && count >= if is_narrow { 2 } else { 4 }
}

#[derive(Clone, Copy)]
struct Heading {
    title: Title,
    prominence: f32,
}

pub fn find(sheet: &Sheet, is_from_till: bool) -> Nature {
    let headings = headings(sheet);
    let bill = headings.iter().find(|heading| other_name(heading.title).is_none()).copied();
    let outranks_bill = |heading: &Heading, by: f32| {
        bill.is_none_or(|bill| heading.prominence >= bill.prominence + by)
    };
    let has = |reference| sheet.count(Term::Reference(reference)) > 0;
    let mut doubt = None;

    let other = headings.iter().find_map(|heading| Some((heading, other_name(heading.title)?)));
    if let Some((heading, name)) = other.filter(|(heading, _)| outranks_bill(heading, 0.0)) {
        let is_numbered = has(Reference::Invoice) || has(Reference::Receipt);
        let stands_alone = heading.prominence >= STANDING_ALONE;
        let is_clear = match bill {
            Some(_) => stands_alone && outranks_bill(heading, 0.7),
            // Statements and reminders quote invoice numbers; an order that has one may be a bill.
            None if is_numbered => {
                heading.prominence >= STANDING_ALONE + 0.2
                    || (stands_alone
                        && matches!(
                            heading.title,
                            Title::Statement | Title::Reminder | Title::Proforma
                        ))
            }
            None => stands_alone || !is_paid(sheet),
        };
        if is_clear && !is_from_till && !(heading.title == Title::Statement && charges_tax(sheet)) {
            return Nature::Other(name);
        }
        if stands_alone || !(is_from_till || is_numbered) {
            doubt = Some(format!("This may be {name}, which is not booked, and not a bill."));
        }
    }

    // A credit note is often printed on an invoice's form, with both titles.
    let credit = headings
        .iter()
        .find(|heading| matches!(heading.title, Title::CreditNote | Title::Correction));
    let title = credit
        .filter(|credit| outranks_bill(credit, -0.1))
        .copied()
        .or(bill)
        .map(|heading| heading.title);
    let kind = match title {
        Some(Title::CreditNote) => Kind::CreditNote,
        Some(Title::Receipt) => Kind::Receipt,
        _ if is_from_till => Kind::Receipt,
        Some(_) => Kind::Invoice,
        None if has(Reference::CreditNote) => Kind::CreditNote,
        None if has(Reference::Invoice) || sheet.count(Term::Date(Dated::Due)) > 0 => Kind::Invoice,
        None if is_paid(sheet) || sheet.origin() == Origin::Ocr => Kind::Receipt,
        None => Kind::Invoice,
    };
    let credit =
        credit.filter(|credit| credit.title == Title::CreditNote).map(|credit| credit.prominence);
    let is_self_billed = || {
        sheet.lines.iter().any(|line| {
            line.has(Term::Hint(Hint::SelfBilling)) || line.text.contains(SELF_BILLING_CODE)
        })
    };
    if kind == Kind::CreditNote && is_self_billed() {
        doubt = Some(
            "This may be a self-billed invoice and not a credit note, which changes its sign."
                .to_owned(),
        );
    } else if credit.is_some_and(|prominence| {
        if kind == Kind::CreditNote {
            let is_numbered = has(Reference::CreditNote) && !has(Reference::Invoice);
            (prominence < 1.45 && !is_numbered) || (is_from_till && prominence < STANDING_ALONE)
        } else {
            prominence >= 1.75
        }
    }) {
        doubt = Some(
            "It is not clear whether this is a credit note, whose amounts are negative.".to_owned(),
        );
    }
    Nature::Bill { kind, title, doubt: doubt.map(|text| Doubt::new(DoubtKind::Ambiguous, text)) }
}

/// The most prominent first.
fn headings(sheet: &Sheet) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut prices = 0;
    for line in sheet.lines.iter().take_while(|line| line.page == 0).take(HEADING_LINES_MAX) {
        prices += usize::from(line.has_price());
        for label in &line.labels {
            let Term::Title(title) = label.term else { continue };
            let Some(prominence) = prominence(sheet, line, label) else { continue };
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

/// Phone and power companies call their bills statements. A true one has no tax and no subtotal.
fn charges_tax(sheet: &Sheet) -> bool {
    let has_subtotal = sheet.count(Term::Money(Money::Subtotal)) > 0;
    sheet.lines.iter().filter(|line| line.has(Term::Money(Money::Tax))).any(|line| {
        let has_rate = line.tokens.iter().any(|token| matches!(token.value, Value::Percent(_)));
        line.has_price() || (has_subtotal && has_rate)
    })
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

/// How much a title word looks like the document's heading. Size and solitude count.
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
