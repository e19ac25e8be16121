//! One version of a record: the reading, or a person's decision, and what came of it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Document;
use crate::bill::Bill;
use crate::decision::Action;
use crate::ids::{RecordId, RequestId};
use crate::reading::{Doubt, DoubtKind};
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
    /// Filed, unless there is any doubt.
    pub fn given(doubts: Vec<Doubt>) -> Self {
        if doubts.is_empty() { Self::Filed } else { Self::Review { doubts } }
    }

    /// The records that it may be a near duplicate of.
    pub fn matches(&self) -> impl Iterator<Item = &RecordId> {
        self.doubts().iter().filter_map(|doubt| Some(&doubt.matched.as_ref()?.record))
    }

    pub fn doubts(&self) -> &[Doubt] {
        match self {
            Self::Review { doubts } => doubts,
            _ => &[],
        }
    }
}

impl Document {
    pub fn current_revision(&self) -> u32 {
        self.revisions.len().saturating_sub(1) as u32
    }

    /// Of the current revision, once it is validated.
    pub fn standing(&self) -> Option<&Standing> {
        self.revisions.last()?.standing.as_ref()
    }

    pub fn previous_revision(&self) -> Option<&Revision> {
        self.revisions.iter().nth_back(1)
    }

    /// The revisions that a person saw and answered with an action of this kind.
    pub fn answered_with(&self, is_kind: fn(&Action) -> bool) -> impl Iterator<Item = &Revision> {
        let answers = move |next: &Revision| {
            next.decided.as_ref().is_some_and(|decided| is_kind(&decided.action))
        };
        self.revisions.windows(2).filter(move |pair| answers(&pair[1])).map(|pair| &pair[0])
    }

    /// Whether a person has said "file anyway" to a match with that record.
    pub fn was_cleared_of(&self, other: &RecordId) -> bool {
        let approved = self.answered_with(|action| *action == Action::Approve);
        let standings = approved.filter_map(|revision| revision.standing.as_ref());
        standings.flat_map(Standing::matches).any(|matched| matched == other)
    }

    /// Before any rule or correction renamed it.
    pub fn vendor_as_read(&self) -> Option<&str> {
        self.reading.as_ref()?.bill.vendor.as_deref()
    }

    /// Whether nothing could be read, and nobody has stepped in since.
    pub fn is_unread(&self) -> bool {
        let [Revision { standing: Some(standing), bill, .. }] = &self.revisions[..] else {
            return false;
        };
        bill.total.is_none()
            && standing.doubts().iter().any(|doubt| doubt.kind == DoubtKind::Unreadable)
    }

    /// Whether it is booked, or may yet be without being reopened.
    pub fn claims_its_bill(&self) -> bool {
        let Some(Revision { standing, decided, .. }) = self.revisions.last() else { return false };
        match (standing, decided) {
            (Some(standing), _) => matches!(standing, Standing::Filed | Standing::Review { .. }),
            (None, Some(decided)) => decided.action.files() || decided.action == Action::Reopen,
            (None, None) => true,
        }
    }
}
