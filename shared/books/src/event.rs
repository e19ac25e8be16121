//! The entries of a document's stream. Their names and fields are the stored format.

use std::collections::BTreeSet;

use docket_core::Fault;
use docket_core::bill::Bill;
use docket_core::decision::{Action, Denial};
use docket_core::ids::{DeliveryKey, DestinationId, RequestId};
use docket_core::media::Original;
use docket_core::payment::{Payment, Proof};
use docket_core::reading::Reading;
use docket_core::record::{Exported, Origin, Status};
use docket_core::upload::Person;
use docket_core::valuation::Valuation;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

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
    /// Starts a revision.
    Analysed {
        reading: Box<Reading>,
    },
    /// Starts a revision.
    Decided {
        request: RequestId,
        by: Person,
        action: Action,
        bill: Box<Bill>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        as_sender: bool,
    },
    DecisionRefused {
        request: RequestId,
        by: Person,
        action: Action,
        #[serde(flatten)]
        denial: Denial,
    },
    /// The rules of the books have judged the revision. `bill` is set where they changed it.
    Validated {
        revision: u32,
        #[serde(rename = "standing")]
        status: Status,
        bill: Option<Box<Bill>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        notes: Vec<String>,
    },
    /// With no `payment`, the proof no longer pays it. A lower `serial` than the proof's last is late.
    Paid {
        proof: Proof,
        serial: u32,
        payment: Option<Payment>,
    },
    /// A close holds the booked revision, at these figures.
    Closed(Closed),
    Exported {
        exported: Exported,
        by: Person,
    },
    /// Reading or checking ran out of attempts.
    Failed {
        reason: String,
    },
    Retried {
        by: Person,
    },
    /// Sets aside a reading that found nothing, now that there may be OCR or a model.
    ReadAgain {
        by: Person,
    },

    /// These are the destinations that must follow the record.
    Enrolled {
        destinations: BTreeSet<DestinationId>,
    },
    Saved {
        revision: u32,
        destination: DestinationId,
        link: Option<String>,
        /// The change counter that the destination has reached. Format 1 has none.
        #[serde(default)]
        change: Option<u32>,
    },
    SaveInterrupted {
        destination: DestinationId,
        fault: Fault,
        retry_at: Timestamp,
    },
    /// The destination is out of attempts, and waits for a retry.
    SaveFailed {
        destination: DestinationId,
        reason: String,
    },
    /// Asks that every destination be brought up to date again.
    RebuildRequested,
    /// Listeners and replies know of this change, and listeners of this many revisions.
    Announced {
        change: u32,
        revisions: u32,
    },

    /// Format 1 only: every destination had this revision.
    Settled {
        revision: u32,
    },
    /// Format 1 only: every destination was brought up to date.
    Rebuilt {
        requests: u32,
    },
    /// Format 1 only: listeners knew of this many revisions.
    Confirmed {
        revisions: u32,
    },
    /// Format 1 only: as `ReadAgain`, but the next reading was revision 0 once more.
    Reread {
        by: Person,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Closed {
    pub closing: u32,
    pub valuation: Valuation,
}
