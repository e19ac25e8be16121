//! What each amount is labelled as: by the words beside it, or by those on a neighbouring line.

use std::ops::Range;

use super::{Caption, Figure};
use crate::layout::lexicon::{AmountLabel, Term};
use crate::layout::{Label, Layout, Line};

/// More words than this around a label make it a sentence or a product's name.
const STRAY_WORDS_MAX: usize = 3;

/// Gives each amount the label to its left. Amounts with no words between them share one.
pub fn label_from_line(line: &Line, figures: &mut [Figure]) {
    let mut from = 0;
    let (mut caption, mut strays) = (Caption::Unlabelled, 0);
    for figure in figures.iter_mut() {
        if let Some(aside) = tax_aside(line, from..figure.token) {
            figure.caption = Caption::Tax;
            let before = from..aside.start;
            (caption, strays) = (caption_of(line, before.clone()), stray_words(line, before));
            from = aside.end;
            continue;
        }
        let starts = (from..figure.token)
            .rev()
            .filter(|at| *at == from || line.cell_of(*at).tokens.start == *at);
        let mut nearest = starts
            .map(|start| start..figure.token)
            .filter(|span| caption_of(line, span.clone()) != Caption::Unlabelled);
        if let Some(mut span) = nearest.next() {
            // Wide spacing splits "Change   Due" and "Sub   Total" into cells.
            if let Some(wider) =
                nearest.next().filter(|wider| is_one_label(line, wider.start..span.start))
            {
                span = wider;
            }
            (caption, strays) = (caption_of(line, span.clone()), stray_words(line, span));
        } else if stray_words(line, from..figure.token) > 0 {
            (caption, strays) = (Caption::Unlabelled, 0);
        }
        figure.caption = caption;
        (figure.is_qualified, figure.is_weak) = (strays > 0, strays > STRAY_WORDS_MAX);
        from = figure.token + 1;
    }
    // A bill that is laid out from right to left has its labels after the amounts.
    if let [only] = figures
        && only.caption == Caption::Unlabelled
        && line.tokens[only.token].cell == 0
        && stray_words(line, 0..only.token) == 0
        && let [_, label] = &line.cells[..]
        && line.labels.iter().any(|it| it.tokens.start == label.tokens.start)
    {
        only.caption = caption_of(line, label.tokens.clone());
    }
    // "€99.00 due April 13", "29,99 € TTC"
    if let Some(last) = figures.last_mut().filter(|last| last.caption == Caption::Unlabelled) {
        let end = line.cell_of(last.token).tokens.end.min(last.token + 3);
        let caption = caption_of(line, last.token + 1..end);
        if matches!(caption, Caption::Due | Caption::Paid | Caption::Total | Caption::Grand) {
            (last.caption, last.is_weak) = (caption, true);
        }
    }
}

/// The words around the amount after `before`, if they are as in "Total (includes $2.00 VAT)".
fn tax_aside(line: &Line, before: Range<usize>) -> Option<Range<usize>> {
    use AmountLabel::{Contained, Including, Tax};
    let is_money = |it: &&Label| matches!(it.term, Term::Money(_));
    let after = before.end + 1..line.cell_of(before.end).tokens.end;
    let opening = line.labels_in(before).rfind(is_money)?;
    let closing = line.labels_in(after).find(is_money)?;
    let aside = opening.tokens.start..closing.tokens.end;
    (matches!((opening.term, closing.term), (Term::Money(Contained | Including), Term::Money(Tax)))
        && stray_words(line, aside.clone()) == 0)
        .then_some(aside)
}

fn is_one_label(line: &Line, tokens: Range<usize>) -> bool {
    line.tokens[tokens.clone()].iter().all(|token| token.word().is_some())
        && stray_words(line, tokens) == 0
}

/// For amounts with no label on their line: a label that slipped a line, or a column's heading.
pub fn label_from_neighbours(layout: &Layout, index: usize, figures: &mut [Figure]) {
    let line = &layout.lines[index];
    let is_alone = figures.len() == 1 && stray_words(line, 0..line.tokens.len()) == 0;
    for figure in figures.iter_mut().filter(|figure| figure.caption == Caption::Unlabelled) {
        let cell = line.cell_of(figure.token);
        let distance = |other: &Line| (other.y - line.y).abs() / line.height;
        let neighbours = [index.checked_sub(1), Some(index + 1)].into_iter().flatten();
        let orphan = neighbours
            .filter_map(|other| layout.lines.get(other))
            .filter(|other| {
                is_alone && other.page == line.page && !other.has_price() && other.cells.len() <= 2
            })
            .filter(|other| distance(other) < if other.y < line.y { 2.2 } else { 0.9 })
            .filter(|other| stray_words(other, 0..other.tokens.len()) <= 1)
            .filter(|other| caption_of(other, 0..other.tokens.len()) != Caption::Unlabelled)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(other) = orphan {
            figure.caption = caption_of(other, 0..other.tokens.len());
        } else if let Some((above, heading)) = layout.above(index, cell).next() {
            let above = &layout.lines[above];
            let caption = caption_of(above, heading.tokens.clone());
            let is_heading =
                !above.tokens[heading.tokens.clone()].iter().any(|token| token.is_price());
            if is_heading
                && caption != Caption::Ignored
                && stray_words(above, heading.tokens.clone()) <= 1
            {
                // "Total" heads the last column of most item tables. "Amount due" never does.
                let is_plain = matches!(caption, Caption::Due | Caption::Grand)
                    && stray_words(line, 0..line.tokens.len()) == 0
                    && !layout
                        .below(index, cell)
                        .next()
                        .is_some_and(|(below, _)| layout.lines[below].has_price());
                (figure.caption, figure.is_weak) = (caption, !is_plain);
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

pub fn caption_of(line: &Line, tokens: Range<usize>) -> Caption {
    let words = line.labels_in(tokens).filter_map(|label| match label.term {
        Term::Money(word) => Some(word),
        _ => None,
    });
    combine(&words.collect::<Vec<_>>())
}

/// What a label's words mean together. The first rule that fits decides.
fn combine(words: &[AmountLabel]) -> Caption {
    use AmountLabel::*;
    let has = |word| words.contains(&word);
    let position = |wanted: &[AmountLabel]| words.iter().position(|word| wanted.contains(word));
    let total = position(&[Grand, Total, Due, Amount]);
    let is_total = has(Grand) || has(Total);
    // "Total incl. VAT" is a total, and "incl. VAT" is the tax in one.
    let is_inclusive =
        total.is_some() && has(Including) && total < position(&[Tax]).or(Some(usize::MAX));
    match () {
        () if has(Ignored) => Caption::Ignored,
        () if has(Carried) => Caption::Carried,
        () if has(Change) => Caption::Change,
        () if has(Subtotal) && !(has(Due) || is_inclusive) => Caption::Subtotal,
        () if has(Excluding) && total.is_some() => Caption::Subtotal,
        () if is_inclusive && !has(Contained) => {
            if has(Due) {
                Caption::Due
            } else if has(Subtotal) {
                Caption::Subtotal
            } else {
                Caption::Grand
            }
        }
        () if has(Prepaid) => Caption::Prepaid,
        () if has(Discount) => Caption::Discount,
        () if has(Tax) && has(Grand) => Caption::Grand,
        () if has(Tax) => {
            if is_total {
                Caption::TaxTotal
            } else {
                Caption::Tax
            }
        }
        () if has(Tip) => Caption::Tip,
        () if has(Charge) => Caption::Charge,
        () if has(Grand) => Caption::Grand,
        () if has(Rounding) => {
            if is_total {
                Caption::Total
            } else {
                Caption::Rounding
            }
        }
        () if has(Due) => Caption::Due,
        () if has(Total) => Caption::Total,
        () if has(Cash) => Caption::Cash,
        () if has(Paid) => Caption::Paid,
        () if has(Amount) || has(Including) => Caption::Amount,
        () => Caption::Unlabelled,
    }
}
