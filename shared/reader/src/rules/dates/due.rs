//! The due date: printed, or counted from the terms.

use jiff::ToSpan;
use jiff::civil::Date;

use super::order;
use crate::layout::lexicon::{Dated, Hint, Term};
use crate::layout::{Line, Value};
use crate::rules::Survey;
use crate::rules::rank::Weights;

const TERM_DAYS_MAX: i64 = 180;
/// A due date that may as well be another day is left blank.
const CHANCE_MIN: f32 = 0.9;

pub fn due_date(survey: &Survey<'_>, weights: &Weights, issued: Date) -> Option<Date> {
    let Some(printed) = survey.dates.iter().find(|it| it.label == Some(Dated::Due)) else {
        let days = survey.layout.lines.iter().filter_map(term).max()?;
        return issued.checked_add(days.days()).ok();
    };
    let mut meanings = order::rank(&printed.printed, survey, weights);
    meanings.reweigh(0.0, |due| *due < issued);
    meanings.best().copied().filter(|_| meanings.chance() >= CHANCE_MIN)
}

/// "Net 30" or "Payment within 14 days", but no discount's term and none from the month's end.
pub fn term(line: &Line) -> Option<i64> {
    let has_percent = line.tokens.iter().any(|token| matches!(token.value, Value::Percent(_)));
    if has_percent || line.has(Term::Hint(Hint::MonthEnd)) {
        return None;
    }
    line.tokens.iter().enumerate().find_map(|(at, token)| {
        let days: i64 = line.text[token.span.clone()].parse().ok()?;
        let is_in_days = line
            .labels
            .iter()
            .any(|label| label.term == Term::Hint(Hint::Days) && label.tokens.start == at + 1);
        let before = &line.tokens[at.checked_sub(1)?];
        let is_net = before.word() == Some("net") && before.cell == token.cell;
        let has_terms = line.labels_in(0..at).any(|label| label.term == Term::Hint(Hint::Terms));
        let is_term = (has_terms && is_in_days) || (is_net && !line.has_price());
        (is_term && (1..=TERM_DAYS_MAX).contains(&days)).then_some(days)
    })
}
