//! The entries of a document's stream. Their names and fields are the stored format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Standing;
use crate::bill::Bill;
use crate::decision::Action;
use crate::ids::{DeliveryKey, DestinationId, RequestId};
use crate::media::Original;
use crate::reading::Reading;
use crate::upload::{MessageRef, Person};

/// The delivery that first brought a document.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub delivery: DeliveryKey,
    pub at: Timestamp,
    pub file_name: String,
    pub submitter: Person,
    pub memo: Option<String>,
    pub message: Option<MessageRef>,
    pub permalink: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DocumentEvent {
    Received {
        original: Original,
        origin: Box<Origin>,
    },
    /// Another delivery brought the same bytes. If it `watches`, it has a reply to keep current.
    Duplicate {
        delivery: DeliveryKey,
        file_name: String,
        submitter: Person,
        watches: bool,
    },
    Analysed {
        reading: Box<Reading>,
    },
    /// Starts the next revision.
    Decided {
        request: RequestId,
        by: Person,
        action: Action,
        bill: Box<Bill>,
    },
    DecisionRefused {
        request: RequestId,
        by: Person,
        action: Action,
        reason: String,
    },
    /// `bill` is set where a learned rule changed it.
    Validated {
        revision: u32,
        standing: Standing,
        bill: Option<Box<Bill>>,
    },
    Saved {
        revision: u32,
        destination: DestinationId,
        link: Option<String>,
    },
    /// Every destination has this revision, so it can be reported.
    Settled {
        revision: u32,
    },
    /// Listeners and replies know of this edition. This is the completion.
    Confirmed {
        edition: u32,
        revisions: u32,
    },
    Failed {
        reason: String,
    },
    Retried {
        by: Person,
    },
    /// Discards a reading that found nothing, now that there may be OCR or a model.
    Reread {
        by: Person,
    },
    /// Asks that every destination be brought up to date again.
    RebuildRequested,
    Rebuilt {
        requests: u32,
    },
}
