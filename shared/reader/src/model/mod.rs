//! Checks a model's answer against the page and against the rule-based reading.
//!
//! A model is a witness: its answer raises the chances of what the page may say, and passes the
//! same gate. It cannot settle what the page leaves open, such as the order of day and month.

mod answer;
mod merge;
mod page;
mod printed;
mod second;

use docket_core::bill::Kind;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};

pub use self::answer::ModelAnswer;
use self::answer::{adds_up, tidy};
use self::merge::{complete, drop_unsupported};
use self::second::check_against_second;
use crate::rules::rank::Weights;
use crate::{ReadingContext, Text, rules, validate};

/// A PDF's own text that the rules prove needs no model. A photo always gains from a witness.
pub fn is_needed(by_rules: &Reading, text: &Text) -> bool {
    // Each piece is read again by itself.
    if by_rules.splits_surely {
        return false;
    }
    let is_proven = by_rules.verdict == Verdict::Bill && by_rules.doubts.is_empty();
    !is_proven || text.pages.iter().any(|page| page.origin == crate::TextSource::Ocr)
}

/// Whether a second, differently prompted answer could change what becomes of this one.
pub fn needs_second_answer(answer: &ModelAnswer, text: &Text) -> bool {
    !text.has_words() && (answer.bill.kind == Kind::Other || adds_up(&tidy(answer)) == Some(true))
}

/// The final reading, but for its `model_calls`. `text` is empty for a photo without OCR.
pub fn check(
    answer: &ModelAnswer,
    second: Option<&ModelAnswer>,
    text: &Text,
    context: ReadingContext<'_>,
) -> Reading {
    check_with(answer, second, text, context, Weights::built_in())
}

pub fn check_with(
    answer: &ModelAnswer,
    second: Option<&ModelAnswer>,
    text: &Text,
    context: ReadingContext<'_>,
    weights: &Weights,
) -> Reading {
    if answer.bill.kind == Kind::Other {
        return check_dismissal(second, text, context);
    }
    let mut reading = tidy(answer);
    reading.bill.category =
        reading.bill.category.and_then(|name| context.preferences.categories.listed(&name));
    if text.has_words() {
        check_against_page(&mut reading, text, context, weights);
    } else {
        check_against_second(&mut reading, second);
    }
    let several = validate::several_bills();
    if (answer.several_bills || second.is_some_and(|second| second.several_bills))
        && !reading.doubts.contains(&several)
    {
        reading.doubts.push(several);
    }
    validate::finish(&mut reading, &answer.model, answer.pages_unseen, context);
    reading
}

fn check_against_page(
    reading: &mut Reading,
    text: &Text,
    context: ReadingContext<'_>,
    weights: &Weights,
) {
    let layout = rules::bill_pages(text);
    let found = rules::assess(&layout, text.pages_unread, context, weights, Some(&reading.bill));
    if let Verdict::NotABill { reason } = &found.verdict {
        let text = format!("The model read a bill, but the page's text disagrees. {reason}");
        reading.doubts.push(Doubt::new(DoubtKind::Contradicted, text));
        return;
    }
    let labelled = found.bill.number.as_deref().filter(|it| rules::is_labelled(it, &layout));
    drop_unsupported(&mut reading.bill, &layout, &found.bill, labelled, context);
    reading.doubts = page::doubts(&reading.bill, &found, &layout, labelled);
    complete(reading, &layout, found);
}

/// Ignoring a real bill loses it, so "not a bill" needs a second opinion too.
fn check_dismissal(
    second: Option<&ModelAnswer>,
    text: &Text,
    context: ReadingContext<'_>,
) -> Reading {
    let dismissed =
        || validate::not_a_bill("This is not an invoice, a receipt or a credit note.".to_owned());
    let mut reading = match second {
        _ if text.has_words() => rules::read(text, context),
        Some(second) if second.bill.kind == Kind::Other => return dismissed(),
        _ => Reading::default(),
    };
    if reading.verdict == Verdict::Bill {
        if text.has_words() && reading.bill.total.is_none() && reading.bill.number.is_none() {
            return dismissed();
        }
        let text = "The model took this for something other than a bill, but it may be one.";
        reading.doubts.insert(0, Doubt::new(DoubtKind::Contradicted, text));
    }
    reading
}
