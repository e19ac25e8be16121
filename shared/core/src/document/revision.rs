//! One version of a record: the reading, or a person's decision, and what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::bill::Bill;
use crate::decision::Action;
use crate::ids::{RecordId, RequestId};
use crate::reading::Doubt;
use crate::upload::Person;

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub bill: Bill,
    /// Absent from the reading itself.
    pub decided: Option<Decided>,
    /// Absent until the revision has been validated.
    pub standing: Option<Standing>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decided {
    pub request: RequestId,
    pub by: Person,
    pub action: Action,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Standing {
    Filed,
    Review { doubts: Vec<Doubt> },
    Ignored { reason: String },
    Refused { reason: String },
    Rejected,
    Voided,
    SameBill { of: RecordId },
}

impl Standing {
    pub fn doubts(&self) -> &[Doubt] {
        match self {
            Self::Review { doubts } => doubts,
            _ => &[],
        }
    }
}
