//! Checks a model's answer against the page and against the rule-based reading.
//!
//! A model is trusted to find a field, never to vouch for it. Its word cannot settle what the
//! page leaves open, such as the order of day and month.

mod answer;
mod merge;
mod page;
mod printed;
mod second;

use docket_core::bill::Kind;
use docket_core::reading::{Doubt, DoubtKind, Reading, Verdict};

pub use self::answer::Answer;
use self::answer::{adds_up, tidy};
use self::merge::{complete, drop_unsupported};
use self::page::check_against_page;
use self::second::check_against_second;
use crate::sheet::Sheet;
use crate::{Context, Text, rules, validate};

/// Whether a second, differently prompted answer could change what becomes of this one.
pub fn needs_second_answer(answer: &Answer, text: &Text) -> bool {
    !text.has_words() && (answer.bill.kind == Kind::Other || adds_up(&tidy(answer)) == Some(true))
}

/// The final reading, but for its `model_calls`. `text` is empty for a photo without OCR.
pub fn check(
    answer: &Answer,
    second: Option<&Answer>,
    text: &Text,
    context: Context<'_>,
) -> Reading {
    if answer.bill.kind == Kind::Other {
        return check_dismissal(second, text, context);
    }
    let mut reading = tidy(answer);
    reading.bill.category =
        reading.bill.category.and_then(|name| context.preferences.categories.listed(&name));
    if text.has_words() {
        let sheet = Sheet::new(text);
        let draft = rules::draft(&sheet, text.pages_unread, context);
        drop_unsupported(&mut reading.bill, &sheet, &draft, context);
        check_against_page(&mut reading, &sheet, &draft);
        complete(&mut reading, &sheet, draft);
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

/// Ignoring a real bill loses it, so "not a bill" needs a second opinion too.
fn check_dismissal(second: Option<&Answer>, text: &Text, context: Context<'_>) -> Reading {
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
