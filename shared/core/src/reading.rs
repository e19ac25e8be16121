//! What a reader made of a file.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Field};
use crate::ids::RecordId;

/// Keeps a reading well inside DynamoDB's 400 KB item. The original holds the rest.
pub const LINE_ITEMS_MAX: usize = 100;
/// For each field.
pub const CANDIDATES_MAX: usize = 3;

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
    /// For each field that was ranked, the likeliest values, best first.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub candidates: BTreeMap<Field, Vec<Candidate>>,
    /// The chance that vendor, date, currency and signed total are all right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Permille>,
    /// The bills that the file seems to hold, if it holds several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pieces: Vec<Piece>,
    /// Whether the bounds of those are beyond doubt.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub splits_surely: bool,
    /// The invoices that a supplier's statement lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub listed: Vec<ListedInvoice>,
    /// Its distinct words as far as they fit, for searching.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub words: String,
}

/// The part of a file that is one bill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Piece {
    /// From 1.
    Pages(Vec<u16>),
    /// Of a photo, once it is given so many quarter turns.
    Crop { area: Area, quarter_turns: u8 },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListedInvoice {
    pub number: String,
    pub amount: Decimal,
}

/// Thousandths. Whole numbers survive the journal unchanged, which floats may not.
pub type Permille = u16;

/// A value that a field may have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    /// As a correction takes it: `2026-03-04`, `-12.50`, `EUR` or a name.
    pub value: String,
    pub chance: Permille,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub area: Option<Area>,
}

/// Where a value is printed, in thousandths of the upright page's width and height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// From 1.
    pub page: u16,
    pub left: Permille,
    pub top: Permille,
    pub right: Permille,
    pub bottom: Permille,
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
    /// Correcting or confirming this field clears the doubt. With none, it is about the whole
    /// document, and only an approval clears it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<Field>,
    /// The other record, for [`DoubtKind::NearDuplicate`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matched: Option<Match>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    pub record: RecordId,
    pub link: Option<String>,
    #[serde(default)]
    pub relation: Relation,
}

/// What another record is to this one, where booking both would count a cost twice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    #[default]
    Copy,
    /// One is the other's receipt or card slip.
    Receipt,
    /// The invoice that this one replaces.
    Original,
    Replacement,
    /// The advance that this final invoice counts in.
    Deposit,
    FinalInvoice,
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
    /// A declined payment, a bill to someone else, or the user's own sale.
    NotACost,
    NearDuplicate,
    NewBankDetails,
    /// Far from what the supplier has billed before.
    Unusual,
    /// It came by mail from an address that the books do not know, or that may be forged.
    UnknownSender,
    NeedsApproval,
    Reopened,
}

impl Doubt {
    pub fn new(kind: DoubtKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), field: None, matched: None }
    }

    #[must_use]
    pub fn about(self, field: Field) -> Self {
        Self { field: Some(field), ..self }
    }

    /// Whether the page only said too little, of something that a supplier's bills have in common.
    pub fn yields_to_history(&self) -> bool {
        matches!(self.kind, DoubtKind::Ambiguous | DoubtKind::Unconfirmed)
            && matches!(self.field, Some(Field::Vendor | Field::Currency))
    }
}
