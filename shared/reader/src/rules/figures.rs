//! Finds the amounts on a sheet, and what each is labelled as.

use std::ops::Range;

use rust_decimal::Decimal;

use crate::page::Origin;
use crate::sheet::amount::{Number, Shape};
use crate::sheet::lexicon::{Hint, Money, Term};
use crate::sheet::{Line, Sheet, Value};

/// More words than this around a label make it a sentence or a product's name.
const STRAY_WORDS_MAX: usize = 3;

const ROUNDING_MAX: Decimal = Decimal::TWO;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A total that says it is final, or that it includes tax.
    Grand,
    Total,
    Due,
    Amount,
    Subtotal,
    Tax,
    TaxTotal,
    Tip,
    Charge,
    Discount,
    Rounding,
    Cash,
    Paid,
    Prepaid,
    Change,
    Carried,
    Ignored,
    Unlabelled,
}

#[derive(Debug, Clone)]
pub struct Figure {
    /// Unsigned.
    pub value: Decimal,
    pub is_negative: bool,
    /// `1.234`, with nothing on the sheet to say what the mark means.
    pub is_unclear: bool,
    pub role: Role,
    /// The label is a column's heading, or part of a sentence.
    pub is_weak: bool,
    /// The label has other words in it, as in "Storage total".
    pub is_qualified: bool,
    /// Nothing on its line is further right.
    pub is_last: bool,
    pub currency: Option<&'static str>,
    pub confidence: f32,
    pub line: usize,
    pub token: usize,
}

impl Figure {
    pub fn is_tax(&self) -> bool {
        matches!(self.role, Role::Tax | Role::TaxTotal)
    }

    /// Plainly labelled as what the bill comes to.
    pub fn claims_total(&self) -> bool {
        matches!(self.role, Role::Grand | Role::Total | Role::Due) && !self.is_weak
    }
}

/// In reading order.
pub fn find(sheet: &Sheet) -> Vec<Figure> {
    let decimal_mark = decimal_mark(sheet);
    let mut figures = Vec::new();
    let mut suggestions_until = None;
    for (index, line) in sheet.lines.iter().enumerate() {
        let mut on_line = amounts(line, index, decimal_mark);
        label_from_line(line, &mut on_line);
        label_from_neighbours(sheet, index, &mut on_line);
        if line.has(Term::Hint(Hint::TipSuggestion)) {
            suggestions_until = Some(index + 6);
        }
        let follows_tip = sheet.lines[index.saturating_sub(3)..=index]
            .iter()
            .any(|line| line.has(Term::Money(Money::Tip)));
        if is_tip_suggestion(line, suggestions_until.is_some_and(|last| index <= last), follows_tip)
        {
            on_line.iter_mut().for_each(|figure| figure.role = Role::Ignored);
        }
        // Some tills put the rounded total itself after "Rounding".
        for figure in on_line.iter_mut().filter(|figure| {
            figure.role == Role::Rounding && figure.value > ROUNDING_MAX && line.has_price()
        }) {
            figure.role = Role::Total;
        }
        figures.extend(on_line);
    }
    super::tender::mark(&mut figures);
    figures
}

/// The figures, with the last on each line taking its label from `step` lines further on.
pub fn relabelled(sheet: &Sheet, figures: &[Figure], step: isize) -> Vec<Figure> {
    let relabel = |figure: &Figure| {
        let line = figure.line.checked_add_signed(step).and_then(|index| sheet.lines.get(index));
        let role = line.map_or(Role::Unlabelled, |line| role_of(line, 0..line.tokens.len()));
        Figure {
            role: if figure.is_last { role } else { Role::Unlabelled },
            is_weak: false,
            ..figure.clone()
        }
    };
    figures.iter().map(relabel).collect()
}

/// "18%: tip 5.40, total 35.40" is an offer, not a charge.
fn is_tip_suggestion(line: &Line, is_announced: bool, follows_tip: bool) -> bool {
    let has_percent = line.tokens.iter().any(|token| matches!(token.value, Value::Percent(_)));
    let has = |word| line.has(Term::Money(word));
    line.has(Term::Hint(Hint::TipSuggestion))
        || (has_percent && !has(Money::Tax) && (is_announced || (follows_tip && has(Money::Total))))
}

/// What marks decimals here, judging by the amounts that have cents.
fn decimal_mark(sheet: &Sheet) -> Option<char> {
    let tokens = sheet.lines.iter().flat_map(|line| &line.tokens);
    let marks = tokens.filter_map(|token| match token.value {
        Value::Number(Number { shape: Shape::Cents(mark), .. }) => Some(mark),
        _ => None,
    });
    let (points, commas): (Vec<char>, Vec<char>) = marks.partition(|mark| *mark == '.');
    if points.len() >= commas.len() { points.first().copied() } else { Some(',') }
}

fn amounts(line: &Line, index: usize, decimal_mark: Option<char>) -> Vec<Figure> {
    let mut figures = Vec::new();
    for (at, token) in line.tokens.iter().enumerate() {
        let Value::Number(number) = token.value else { continue };
        let (currency, start) = currency_beside(line, at);
        if !token.is_price() && !is_bare_amount(line, at, currency.is_some(), decimal_mark) {
            continue;
        }
        let is_fraction = decimal_mark.is_some_and(|mark| number.shape == Shape::Unclear(mark));
        figures.push(Figure {
            value: if is_fraction { number.value / Decimal::ONE_THOUSAND } else { number.value },
            is_negative: is_negative(line, start, at),
            is_unclear: matches!(number.shape, Shape::Unclear(_))
                && (is_fraction || decimal_mark.is_none()),
            role: Role::Unlabelled,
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
        || (ends_line && is_labelled && stands_alone && line.origin == Origin::Text)
}

/// The currency printed with an amount, and the token where the two begin.
fn currency_beside(line: &Line, at: usize) -> (Option<&'static str>, usize) {
    let marks = || {
        line.labels.iter().filter_map(|label| match label.term {
            Term::Currency(code) if super::currency::is_meant(line, label) => {
                Some((code, &label.tokens))
            }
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
    has_minus(start) || has_minus(at) || trails || is_bracketed || after.trim() == "CR"
}

/// Gives each amount the label to its left. Amounts with no words between them share one.
fn label_from_line(line: &Line, figures: &mut [Figure]) {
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
fn label_from_neighbours(sheet: &Sheet, index: usize, figures: &mut [Figure]) {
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

fn role_of(line: &Line, tokens: Range<usize>) -> Role {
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
