//! Checks a model's answer against the page and against the rule-based reading.

use docket_core::bill::Bill;
use docket_core::reading::{LineItem, Reading};

use crate::{Context, Text};

/// What a model said about a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    /// Recorded as the source of its fields.
    pub model: String,
    /// A credit note's amounts may have either sign. `Kind::Other` means "not a bill".
    pub bill: Bill,
    pub line_items: Vec<LineItem>,
    pub several_bills: bool,
    /// Pages that the model was not shown.
    pub pages_unseen: usize,
}

/// Whether a second, differently prompted answer could get this one filed.
pub fn needs_second_answer(_answer: &Answer, text: &Text) -> bool {
    !text.has_words()
}

/// The final reading, but for its `model_calls`. `text` is empty for a photo without OCR.
pub fn check(
    _answer: &Answer,
    _second: Option<&Answer>,
    _text: &Text,
    _context: Context<'_>,
) -> Reading {
    Reading::unreadable("A model's answer cannot be checked yet.")
}
