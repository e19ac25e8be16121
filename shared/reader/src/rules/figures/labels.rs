//! What each amount is labelled as: by the words beside it, or by those on a neighbouring line.

use std::ops::Range;

use super::{Figure, Role};
use crate::sheet::lexicon::{Money, Term};
use crate::sheet::{Line, Sheet};

/// More words than this around a label make it a sentence or a product's name.
const STRAY_WORDS_MAX: usize = 3;

/// Gives each amount the label to its left. Amounts with no words between them share one.
pub fn label_from_line(line: &Line, figures: &mut [Figure]) {
    let mut from = 0;
    let (mut role, mut strays) = (Role::Unlabelled, 0);
    for figure in figures.iter_mut() {
        let starts = (from..figure.token)
            .rev()
            .filter(|at| *at == from || line.cell_of(*at).tokens.start == *at);
        let mut nearest = starts
            .map(|start| start..figure.token)
            .filter(|span| role_of(line, span.clone()) != Role::Unlabelled);
        if let Some(mut span) = nearest.next() {
            // Wide spacing splits "Change   Due" and "Sub   Total" into cells.
            if let Some(wider) =
                nearest.next().filter(|wider| is_one_label(line, wider.start..span.start))
            {
                span = wider;
            }
            (role, strays) = (role_of(line, span.clone()), stray_words(line, span));
        } else if stray_words(line, from..figure.token) > 0 {
            (role, strays) = (Role::Unlabelled, 0);
        }
        figure.role = role;
        (figure.is_qualified, figure.is_weak) = (strays > 0, strays > STRAY_WORDS_MAX);
        from = figure.token + 1;
    }
    // "€99.00 due April 13", "29,99 € TTC"
    if let Some(last) = figures.last_mut().filter(|last| last.role == Role::Unlabelled) {
        let end = line.cell_of(last.token).tokens.end.min(last.token + 3);
        let role = role_of(line, last.token + 1..end);
        if matches!(role, Role::Due | Role::Paid | Role::Total | Role::Grand) {
            (last.role, last.is_weak) = (role, true);
        }
    }
}

fn is_one_label(line: &Line, tokens: Range<usize>) -> bool {
    line.tokens[tokens.clone()].iter().all(|token| token.word().is_some())
        && stray_words(line, tokens) == 0
}

/// For amounts with no label on their line: a label that slipped a line, or a column's heading.
pub fn label_from_neighbours(sheet: &Sheet, index: usize, figures: &mut [Figure]) {
    let line = &sheet.lines[index];
    let is_alone = figures.len() == 1 && stray_words(line, 0..line.tokens.len()) == 0;
    for figure in figures.iter_mut().filter(|figure| figure.role == Role::Unlabelled) {
        let cell = line.cell_of(figure.token);
        let distance = |other: &Line| (other.y - line.y).abs() / line.height;
        let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().flatten();
        let orphan = neighbours
            .filter_map(|other| sheet.lines.get(other))
            .filter(|other| {
                is_alone && other.page == line.page && !other.has_price() && other.cells.len() <= 2
            })
            .filter(|other| distance(other) < if other.y < line.y { 2.2 } else { 0.9 })
            .filter(|other| stray_words(other, 0..other.tokens.len()) <= 1)
            .filter(|other| role_of(other, 0..other.tokens.len()) != Role::Unlabelled)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(other) = orphan {
            figure.role = role_of(other, 0..other.tokens.len());
        } else if let Some((above, heading)) = sheet.above(index, cell).next() {
            let above = &sheet.lines[above];
            let role = role_of(above, heading.tokens.clone());
            let is_heading =
                !above.tokens[heading.tokens.clone()].iter().any(|token| token.is_price());
            if is_heading
                && role != Role::Ignored
                && stray_words(above, heading.tokens.clone()) <= 1
            {
                // "Total" heads the last column of most item tables. "Amount due" never does.
                let is_plain = matches!(role, Role::Due | Role::Grand)
                    && stray_words(line, 0..line.tokens.len()) == 0
                    && !sheet
                        .below(index, cell)
                        .next()
                        .is_some_and(|(below, _)| sheet.lines[below].has_price());
                (figure.role, figure.is_weak) = (role, !is_plain);
            }
        }
    }
}

/// Words that are part of no known phrase.
pub fn stray_words(line: &Line, tokens: Range<usize>) -> usize {
    let is_known = |at: &usize| {
        line.labels.iter().any(|label| {
            label.tokens.contains(at) && matches!(label.term, Term::Money(_) | Term::Currency(_))
        })
    };
    tokens
        .filter(|at| line.tokens[*at].word().is_some_and(|word| word.len() > 2) && !is_known(at))
        .count()
}

pub fn role_of(line: &Line, tokens: Range<usize>) -> Role {
    let words = line.labels_in(tokens).filter_map(|label| match label.term {
        Term::Money(word) => Some(word),
        _ => None,
    });
    combine(&words.collect::<Vec<_>>())
}

/// What a label's words mean together. The first rule that fits decides.
fn combine(words: &[Money]) -> Role {
    use Money::*;
    let has = |word| words.contains(&word);
    let position = |wanted: &[Money]| words.iter().position(|word| wanted.contains(word));
    let total = position(&[Grand, Total, Due, Amount]);
    let is_total = has(Grand) || has(Total);
    // "Total incl. VAT" is a total, and "incl. VAT" is the tax in one.
    let is_inclusive =
        total.is_some() && has(Including) && total < position(&[Tax]).or(Some(usize::MAX));
    match () {
        () if has(Ignored) => Role::Ignored,
        () if has(Carried) => Role::Carried,
        () if has(Change) => Role::Change,
        () if has(Subtotal) && !(has(Due) || is_inclusive) => Role::Subtotal,
        () if has(Excluding) && total.is_some() => Role::Subtotal,
        () if is_inclusive && !has(Contained) => {
            if has(Due) {
                Role::Due
            } else if has(Subtotal) {
                Role::Subtotal
            } else {
                Role::Grand
            }
        }
        () if has(Prepaid) => Role::Prepaid,
        () if has(Discount) => Role::Discount,
        () if has(Tax) && has(Grand) => Role::Grand,
        () if has(Tax) => {
            if is_total {
                Role::TaxTotal
            } else {
                Role::Tax
            }
        }
        () if has(Tip) => Role::Tip,
        () if has(Charge) => Role::Charge,
        () if has(Grand) => Role::Grand,
        () if has(Rounding) => {
            if is_total {
                Role::Total
            } else {
                Role::Rounding
            }
        }
        () if has(Due) => Role::Due,
        () if has(Total) => Role::Total,
        () if has(Cash) => Role::Cash,
        () if has(Paid) => Role::Paid,
        () if has(Amount) || has(Including) => Role::Amount,
        () => Role::Unlabelled,
    }
}
