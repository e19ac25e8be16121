//! What the words around a date say that it is.

use docket_core::typed::DateOrder;
use jiff::civil::Date;

use crate::layout::lexicon::{AmountLabel, Dated, NumberLabel, Term, Title};
use crate::layout::{Layout, Line, LineCell, Value};

pub fn label(layout: &Layout, index: usize, at: usize) -> Option<Dated> {
    let line = &layout.lines[index];
    let is_date = |at: &usize| {
        line.tokens.get(*at).is_some_and(|token| matches!(token.value, Value::Date(_)))
    };
    let cell = line.cell_of(at);
    let is_range = (at.saturating_sub(2)..=at + 2).any(|other| {
        let between = || line.tokens[other.min(at) + 1..other.max(at)].iter();
        other != at
            && cell.tokens.contains(&other)
            && is_date(&other)
            && between()
                .all(|token| token.word().is_some_and(|word| word.len() <= 3 && word != "due"))
    });
    if is_range || ends_period(line, at) || is_print_header(layout, index, at) {
        return Some(Dated::Unrelated);
    }
    // The label is in the date's own cell, or in the one before if the date stands first.
    let own = cell.tokens.start;
    let wider = own.checked_sub(1).map_or(own, |previous| line.cell_of(previous).tokens.start);
    let start = if at - own <= 1 { wider } else { own };
    let start = (start..at).rfind(is_date).map_or(start, |previous| previous + 1);
    let beside = meaning_of(line, start..at);
    if beside == Some(Dated::Related) && continues_issue_label(layout, index, line.cell_of(start)) {
        return Some(Dated::Issued);
    }
    beside.or_else(|| {
        let (above, heading) = layout.above(index, cell).next().filter(|_| at == own)?;
        let above = &layout.lines[above];
        let is_heading =
            above.tokens[heading.tokens.clone()].iter().all(|token| token.word().is_some())
                && heading.tokens.len() <= 4
                && !above.has(Term::Money(AmountLabel::Change));
        // "Date" over a column of items or payments is not the bill's date.
        let is_item = line.has_price() && !above.has(Term::Reference(NumberLabel::Invoice));
        meaning_of(above, heading.tokens.clone())
            .filter(|dated| is_heading && (*dated != Dated::Plain || !is_item))
    })
}

/// "Feb 21 - Mar 21, 2026" and "21 Feb to 21 Mar 2026" give the year once.
fn ends_period(line: &Line, at: usize) -> bool {
    let has_to = at > 0 && line.tokens[at - 1].word() == Some("to");
    let has_dash = line.text[..line.tokens[at].span.start].trim_end().ends_with(['-', '–']);
    let end = at - usize::from(has_to);
    let Some(start) = end.checked_sub(2).filter(|_| has_to || has_dash) else { return false };
    line.labels_in(start..end).any(|label| matches!(label.term, Term::Month(_)))
        && line.tokens[start..end].iter().any(|token| matches!(token.value, Value::Number(_)))
}

/// "Invoice date / Delivery date", wrapped at the slash.
fn continues_issue_label(layout: &Layout, index: usize, cell: &LineCell) -> bool {
    layout.above(index, cell).next().is_some_and(|(above, start)| {
        let (line, above) = (&layout.lines[index], &layout.lines[above]);
        let has_slash = line.text[cell.span.clone()].starts_with('/')
            || above.text[start.span.clone()].ends_with('/');
        has_slash && meaning_of(above, start.tokens.clone()) == Some(Dated::Issued)
    })
}

/// A browser prints the time in a page's first corner, and the page's address in its last line.
fn is_print_header(layout: &Layout, index: usize, at: usize) -> bool {
    let line = &layout.lines[index];
    let is_first =
        at == 0 && layout.lines[..index].last().is_none_or(|above| above.page != line.page);
    let last = || layout.lines[index..].iter().take_while(|other| other.page == line.page).last();
    is_first
        && line.cells.len() > 1
        && last().is_some_and(|last| last.text.contains("://") && last.cells.len() > 1)
}

/// The latest day that the browser's header can mean.
pub fn printed_on(layout: &Layout) -> Option<Date> {
    let Value::Date(printed) = layout.lines.first()?.tokens.first()?.value else { return None };
    let days = [DateOrder::DayFirst, DateOrder::MonthFirst]
        .into_iter()
        .filter_map(|order| printed.meaning(order));
    days.max().filter(|_| is_print_header(layout, 0, 0))
}

fn meaning_of(line: &Line, tokens: std::ops::Range<usize>) -> Option<Dated> {
    let labels = || line.labels_in(tokens.clone());
    let dated = labels().filter_map(|label| match label.term {
        Term::Date(dated) => Some((dated, label.tokens.end)),
        _ => None,
    });
    let dated: Vec<(Dated, usize)> = dated.collect();
    if labels().any(|label| label.term == Term::Reference(NumberLabel::Quoted)) {
        return Some(Dated::Unrelated);
    }
    // "Invoice no. 42 of 3 May"
    let names_bill = labels().any(|label| {
        let starts_cell = line.cell_of(label.tokens.start).tokens.start + 1 >= label.tokens.start;
        let is_bill = matches!(
            label.term,
            Term::Title(Title::Invoice | Title::Receipt | Title::CreditNote | Title::Correction)
                | Term::Reference(NumberLabel::Invoice | NumberLabel::CreditNote)
        );
        is_bill
            && starts_cell
            && line.tokens[label.tokens.start].cell == line.tokens[tokens.end - 1].cell
    });
    let specific = dated.iter().rfind(|(dated, _)| *dated != Dated::Plain).map(|(dated, _)| *dated);
    let plain = dated.last().filter(|(_, end)| end + 2 >= tokens.end).map(|(dated, _)| *dated);
    match specific {
        // "Due date" also ends in "date", and "payable until" in a word that starts a period.
        Some(Dated::Unrelated) if dated.iter().any(|(dated, _)| *dated == Dated::Due) => {
            Some(Dated::Due)
        }
        Some(Dated::Related | Dated::Paid)
            if dated.iter().any(|(dated, _)| *dated == Dated::Issued) =>
        {
            Some(Dated::Issued)
        }
        Some(dated) => Some(dated),
        None if names_bill => Some(Dated::Issued),
        None => plain,
    }
}
