//! The invoices that a supplier's statement lists.

use docket_core::reading::ListedInvoice;

use super::Survey;
use super::figures::Figure;
use super::identifiers::identifier;
use super::wording::Wording;
use crate::layout::lexicon::{NumberLabel, Term, Title};
use crate::layout::{Label, Line, LineCell, Value};

const LISTED_MAX: usize = 200;
const TITLE_LINES_MAX: usize = 15;

pub fn listed(survey: &Survey<'_>) -> Vec<ListedInvoice> {
    let lines = &survey.layout.lines;
    let title = survey.headings.iter().find(|heading| !heading.is_of_bill());
    let is_other = |line: &Line| {
        line.has(Term::Title(Title::Statement))
            && !line.has_price()
            && Wording::of(&line.text).says("other statement")
    };
    if title.is_none_or(|it| it.title != Title::Statement)
        || lines.iter().take(TITLE_LINES_MAX).any(is_other)
    {
        return Vec::new();
    }
    let column =
        lines.iter().filter(|it| it.cells.len() >= 3 && !it.has_price()).find_map(|line| {
            Some(line.cell_of(line.labels.iter().find(|it| names_invoice(it))?.tokens.start))
        });
    let mut listed: Vec<ListedInvoice> = Vec::new();
    for figures in survey.sums.figures.chunk_by(|a, b| a.line == b.line) {
        let row = row(&lines[figures[0].line], figures, column);
        let is_new = |row: &ListedInvoice| listed.iter().all(|it| it.number != row.number);
        listed.extend(row.filter(|row| listed.len() < LISTED_MAX && is_new(row)));
    }
    listed
}

fn names_invoice(label: &Label) -> bool {
    matches!(label.term, Term::Title(Title::Invoice) | Term::Reference(NumberLabel::Invoice))
}

/// The number follows the word "invoice", or stands in the `column` of that name. The first amount
/// is the invoice's, and any other a balance.
fn row(line: &Line, figures: &[Figure], column: Option<&LineCell>) -> Option<ListedInvoice> {
    let is_dated = line.tokens.iter().any(|token| matches!(token.value, Value::Date(_)));
    if !is_dated || Wording::of(&line.text).says("no invoice row") {
        return None;
    }
    let label = line.labels.iter().filter(|it| names_invoice(it)).max_by_key(|it| it.tokens.end);
    let start = match label {
        // In "INV-42" the word is part of the number.
        Some(label) if line.after(label).starts_with(|c: char| c == '-' || c.is_ascii_digit()) => {
            label.tokens.start
        }
        Some(label) => {
            let sign = line.labels.iter().find(|it| {
                it.term == Term::Reference(NumberLabel::Number)
                    && it.tokens.start == label.tokens.end
            });
            sign.unwrap_or(label).tokens.end
        }
        None => {
            line.cells
                .iter()
                .find(|it| column.is_some_and(|over| it.overlap(over) > 0.0))?
                .tokens
                .start
        }
    };
    let first = line
        .tokens
        .get(start)
        .filter(|it| !it.is_price() && !matches!(it.value, Value::Date(_)))?;
    let figure = figures.iter().find(|figure| figure.token > start).filter(|it| !it.is_negative)?;
    Some(ListedInvoice {
        number: identifier(&line.text[first.span.start..])?,
        amount: figure.value,
    })
}
