//! What a person can decide about a record.

use serde::{Deserialize, Serialize};

use crate::correction::Correction;
use crate::ids::{DeliveryKey, RecordId, RequestId};
use crate::reading::Piece;

pub const REASON_CHARS_MAX: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DecisionRequest {
    /// A repeat of the request gets the first answer.
    pub id: RequestId,
    pub record: RecordId,
    /// The revision that the person saw. Any other than the current one is refused.
    pub revision: u32,
    pub action: Action,
    /// For the trail.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Action {
    /// File it despite the doubts shown. On a near duplicate this is "file anyway".
    Approve,
    /// Change or confirm fields. It is filed unless a doubt about another field remains.
    Correct {
        changes: Box<Correction>,
    },
    Reject,
    Void,
    /// Bring an ignored, rejected or voided document back to review.
    Reopen,
    /// Keep the file beside the other record's, and book nothing.
    SameBill {
        of: RecordId,
    },
    /// Withdraw the other record, and file this one.
    Replace {
        earlier: RecordId,
    },
    /// "Same bill", where this is the better evidence: it is filed, and the other is kept beside it.
    TakePlace {
        of: RecordId,
    },
    /// Make a file and a record of each piece.
    Split {
        pieces: Vec<Piece>,
    },
    /// Make one file of these, in this order. The record is among them.
    Join {
        records: Vec<RecordId>,
    },
}

/// An [`Action`] without its particulars, or a retry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Approve,
    Correct,
    Reject,
    Void,
    Reopen,
    SameBill,
    Replace,
    Split,
    Join,
    Retry,
}

impl Action {
    pub fn verb(&self) -> Verb {
        match self {
            Self::Approve => Verb::Approve,
            Self::Correct { .. } => Verb::Correct,
            Self::Reject => Verb::Reject,
            Self::Void => Verb::Void,
            Self::Reopen => Verb::Reopen,
            Self::SameBill { .. } | Self::TakePlace { .. } => Verb::SameBill,
            Self::Split { .. } => Verb::Split,
            Self::Join { .. } => Verb::Join,
            Self::Replace { .. } => Verb::Replace,
        }
    }

    /// The other record that it names.
    pub fn other(&self) -> Option<&RecordId> {
        match self {
            Self::SameBill { of: other }
            | Self::TakePlace { of: other }
            | Self::Replace { earlier: other } => Some(other),
            _ => None,
        }
    }

    /// Whether the person means the document to be booked.
    pub fn files(&self) -> bool {
        matches!(
            self,
            Self::Approve | Self::Correct { .. } | Self::Replace { .. } | Self::TakePlace { .. }
        )
    }

    /// Completes "Ada … it".
    pub fn past_tense(&self) -> &'static str {
        match self {
            Self::Approve | Self::Replace { .. } => "approved",
            Self::Correct { .. } => "corrected",
            Self::Reject => "rejected",
            Self::Void => "voided",
            Self::Reopen => "reopened",
            Self::SameBill { .. } | Self::TakePlace { .. } => "matched",
            Self::Split { .. } => "split",
            Self::Join { .. } => "joined",
        }
    }
}

/// The revision that the decision made.
pub type Answer = Result<u32, Denial>;

/// Why a request changed nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{reason}")]
pub struct Denial {
    #[serde(default)]
    pub cause: Cause,
    /// A sentence for the person who asked.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// There is no such record, or none that this person may see.
    Unknown,
    Forbidden,
    /// The record is not as the person saw it, or its status does not allow this.
    #[default]
    Conflict,
    /// What was asked for breaks a rule.
    Invalid,
}

impl Cause {
    pub fn because(self, reason: impl Into<String>) -> Denial {
        Denial { cause: self, reason: reason.into() }
    }
}

/// What a retry names: a record, or a delivery whose file never arrived.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Record(RecordId),
    Delivery(DeliveryKey),
}
