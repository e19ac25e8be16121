//! What a reader made of a file.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Field};
use crate::ids::RecordId;

/// Keeps a reading well inside DynamoDB's 400 KB item. The original holds the rest.
pub const LINE_ITEMS_MAX: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub verdict: Verdict,
    pub bill: Bill,
    /// Any doubt sends the document to review.
    pub doubts: Vec<Doubt>,
    pub line_items: Vec<LineItem>,
    /// Which reader gave each field: `xml`, `text`, `ocr` or a model's name.
    pub sources: BTreeMap<Field, String>,
    pub model_calls: Vec<ModelCall>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Verdict {
    /// A bill, or something that may be one.
    #[default]
    Bill,
    /// Clearly something else, such as a quote or an article.
    NotABill { reason: String },
    /// Damaged, or over a limit.
    Refused { reason: String },
}

impl Reading {
    /// Nothing could be read, but a person may manage.
    pub fn unreadable(reason: impl Into<String>) -> Self {
        Self { doubts: vec![Doubt::new(DoubtKind::Unreadable, reason)], ..Self::default() }
    }

    pub fn refused(reason: impl Into<String>) -> Self {
        Self { verdict: Verdict::Refused { reason: reason.into() }, ..Self::default() }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineItem {
    pub description: String,
    pub quantity: Option<Decimal>,
    pub amount: Option<Decimal>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCall {
    pub model: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Doubt {
    pub kind: DoubtKind,
    /// A plain sentence for the person who reviews it.
    pub text: String,
    /// The other record, for [`DoubtKind::NearDuplicate`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<Match>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    pub record: RecordId,
    pub link: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DoubtKind {
    Unreadable,
    Missing,
    Ambiguous,
    Unconfirmed,
    Arithmetic,
    NotOnPage,
    Contradicted,
    FutureDate,
    SeveralBills,
    PagesUnread,
    NearDuplicate,
    NewBankDetails,
    NeedsApproval,
    Reopened,
}

impl Doubt {
    pub fn new(kind: DoubtKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), matched: None }
    }
}
