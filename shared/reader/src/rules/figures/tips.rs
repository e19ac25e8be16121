//! Telling the tips that a bill suggests from one that was paid.

use rust_decimal::Decimal;

use super::Caption;
use super::labels::{caption_of, stray_words};
use crate::layout::lexicon::{AmountLabel, Hint, Term};
use crate::layout::{Layout, Line, Value};

/// How far "Suggested tips" reaches.
const ANNOUNCED_LINES: usize = 6;
/// How far a mere mention of a tip reaches.
const MENTIONED_LINES: usize = 3;

/// For each line, whether it only offers a tip, as "18%: tip 5.40, total 35.40" does.
pub fn offers(layout: &Layout) -> Vec<bool> {
    let lines = &layout.lines;
    let is_near = |index: usize, reach: usize, term: Term| {
        lines[index.saturating_sub(reach)..=index].iter().any(|line| line.has(term))
    };
    let mut offers = Vec::with_capacity(lines.len());
    let mut has_choice = false;
    for run in lines.chunk_by(is_next_choice) {
        let (index, line) = (offers.len(), &run[0]);
        let follows_tip = is_near(index, MENTIONED_LINES, Term::Money(AmountLabel::Tip));
        let is_announced = is_near(index, ANNOUNCED_LINES, Term::Hint(Hint::TipSuggestion));
        let is_choice = run.len() > 1 && (follows_tip || is_announced);
        // Under a choice, "Tip (20%)" is the one that was chosen.
        let is_chosen = caption(line) == Caption::Tip && has_choice;
        let is_single = percent(line).is_some()
            && !line.has(Term::Money(AmountLabel::Tax))
            && !is_chosen
            && (is_announced || follows_tip && line.has(Term::Money(AmountLabel::Total)));
        has_choice |= is_choice;
        let is_offer =
            |line: &Line| is_choice || is_single || line.has(Term::Hint(Hint::TipSuggestion));
        offers.extend(run.iter().map(is_offer));
    }
    offers
}

fn is_next_choice(line: &Line, next: &Line) -> bool {
    let is_bare = |line: &Line| stray_words(line, 0..line.tokens.len()) == 0;
    percent(line).zip(percent(next)).is_some_and(|(lower, higher)| lower < higher)
        && matches!(caption(line), Caption::Unlabelled | Caption::Tip)
        && caption(line) == caption(next)
        && is_bare(line)
        && is_bare(next)
}

fn caption(line: &Line) -> Caption {
    caption_of(line, 0..line.tokens.len())
}

fn percent(line: &Line) -> Option<Decimal> {
    line.tokens.iter().find_map(|token| match token.value {
        Value::Percent(percent) => Some(percent),
        _ => None,
    })
}
