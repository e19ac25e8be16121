//! Which numbers on a line are money, with their sign and currency.

use docket_core::typed::{Number, Shape};
use rust_decimal::Decimal;

use super::{Caption, Figure, stray_words};
use crate::layout::currency::means_currency;
use crate::layout::lexicon::Term;
use crate::layout::{Layout, Line, Value};
use crate::page::TextSource;

/// What marks decimals here, judging by the amounts that have cents.
pub fn decimal_mark(layout: &Layout) -> Option<char> {
    let tokens = layout.lines.iter().flat_map(|line| &line.tokens);
    let marks = tokens.filter_map(|token| match token.value {
        Value::Number(Number { shape: Shape::Cents(mark), .. }) => Some(mark),
        _ => None,
    });
    let (points, commas): (Vec<char>, Vec<char>) = marks.partition(|mark| *mark == '.');
    if points.len() >= commas.len() { points.first().copied() } else { Some(',') }
}

pub fn amounts(line: &Line, index: usize, decimal_mark: Option<char>) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (at, token) in line.tokens.iter().enumerate() {
        let Value::Number(number) = token.value else { continue };
        let (currency, start) = currency_beside(line, at);
        if !token.is_price() && !is_bare_amount(line, at, currency.is_some(), decimal_mark) {
            continue;
        }
        let is_fraction = decimal_mark.is_some_and(|mark| number.shape == Shape::Unclear(mark));
        // Pounds and dollars take no decimal comma, but OCR may read a point as one.
        let is_thousands = line.origin == TextSource::Text
            && number.shape == Shape::Unclear(',')
            && matches!(currency, Some("GBP" | "USD" | "$"));
        figures.push(Figure {
            value: if is_fraction { number.value / Decimal::ONE_THOUSAND } else { number.value },
            is_negative: is_negative(line, start, at),
            is_unclear: matches!(number.shape, Shape::Unclear(_))
                && (is_fraction || decimal_mark.is_none() && !is_thousands),
            caption: Caption::Unlabelled,
            is_weak: false,
            is_qualified: false,
            is_last: false,
            currency,
            confidence: token.confidence,
            line: index,
            token: at,
        });
    }
    if let Some(last) = figures.last_mut() {
        last.is_last = true;
    }
    figures
}

/// Whether a number without cents is money, and not a count or a code.
fn is_bare_amount(line: &Line, at: usize, has_currency: bool, decimal_mark: Option<char>) -> bool {
    let span = &line.tokens[at].span;
    let printed = &line.text[span.clone()];
    let is_code = (printed.starts_with('0') && printed.len() > 1 && !printed.contains(['.', ',']))
        || (printed.len() > 8 && !printed.contains(['.', ',', ' ', '\'']));
    if is_code || (line.has_price() && !has_currency) {
        return false;
    }
    let ends_line = at + 1 == line.tokens.len();
    let stands_alone = line.cell_of(at).tokens.len() == 1;
    let is_labelled = line.labels.iter().any(|label| matches!(label.term, Term::Money(_)))
        && stray_words(line, 0..at) <= 1
        && !line
            .labels
            .iter()
            .any(|label| matches!(label.term, Term::Reference(_)) && label.tokens.len() > 1);
    has_currency
        || (ends_line && decimal_mark.is_none() && (is_labelled || stands_alone))
        || (ends_line && is_labelled && stands_alone && line.origin == TextSource::Text)
}

/// The currency printed with an amount, and the token where the two begin.
fn currency_beside(line: &Line, at: usize) -> (Option<&'static str>, usize) {
    let marks = || {
        line.labels.iter().filter_map(|label| match label.term {
            Term::Currency(code) if means_currency(line, label) => Some((code, &label.tokens)),
            _ => None,
        })
    };
    let before = marks().find(|(_, tokens)| tokens.end == at).filter(|(_, tokens)| {
        // In "5,00 € 12", the sign belongs to the first number.
        let previous = tokens.start.checked_sub(1).map(|previous| &line.tokens[previous]);
        line.tokens[at].is_price()
            || !previous.is_some_and(|token| {
                token.is_price() && token.cell == line.tokens[tokens.start].cell
            })
    });
    let after = marks().find(|(_, tokens)| {
        let next_is_its_own = line
            .tokens
            .get(tokens.end)
            .is_some_and(|next| next.is_price() && next.cell == line.tokens[tokens.start].cell);
        tokens.start == at + 1
            && !next_is_its_own
            && (line.tokens[at].is_price() || line.tokens[at].cell == line.tokens[at + 1].cell)
    });
    // "$5.00 CAD" says more after the number than before it.
    let code = [after, before]
        .into_iter()
        .flatten()
        .map(|(code, _)| code)
        .max_by_key(|code| code.len() == 3);
    (code, before.map_or(at, |(_, tokens)| tokens.start))
}

/// `-5.00`, `-$5.00`, `$-5.00`, `5.00-`, `(5.00)` or `5.00 CR`
fn is_negative(line: &Line, start: usize, at: usize) -> bool {
    let has_minus = |token: usize| {
        let before = &line.text[..line.tokens[token].span.start];
        let attached = before.strip_suffix('-').is_some_and(|rest| {
            !rest.ends_with('-') && (token > start || !rest.ends_with(char::is_alphanumeric))
        });
        attached || before.ends_with("\t- ") || (token > start && before.ends_with("- "))
    };
    let after = &line.text[line.tokens[at].span.end..];
    let trails = after
        .strip_prefix('-')
        .is_some_and(|rest| !rest.starts_with(|c: char| c == '-' || c.is_ascii_digit()));
    let opens = |token: usize| {
        let before = &line.text[..line.tokens[token].span.start];
        before.ends_with("\t(") || before.ends_with("$(") || before.ends_with(": (")
    };
    let is_bracketed = after.starts_with(')') && (opens(start) || opens(at));
    has_minus(start)
        || has_minus(at)
        || trails
        || is_bracketed
        || after.trim().eq_ignore_ascii_case("cr")
}
