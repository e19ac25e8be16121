//! A document as people are shown it.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Decided, Document, Origin, Standing};
use crate::bill::{Bill, Kind};
use crate::ids::RecordId;
use crate::media::Original;
use crate::reading::Doubt;
use crate::summary::Outcome;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Record {
    pub id: RecordId,
    /// What a decision about this record must name.
    pub revision: u32,
    pub status: Status,
    pub bill: Bill,
    pub original: Original,
    pub origin: Origin,
    /// The latest decision.
    pub decided: Option<Decided>,
    pub link: Option<String>,
    /// Of the copy in the store, once there is one.
    pub path: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Status {
    /// Not yet read, or some destination lacks the latest revision.
    InProgress,
    Filed,
    Review {
        doubts: Vec<Doubt>,
    },
    Ignored {
        reason: String,
    },
    Refused {
        reason: String,
    },
    Rejected,
    Voided,
    SameBill {
        of: RecordId,
    },
    Failed {
        reason: String,
    },
}

impl From<Standing> for Status {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Filed => Self::Filed,
            Standing::Review { doubts } => Self::Review { doubts },
            Standing::Ignored { reason } => Self::Ignored { reason },
            Standing::Refused { reason } => Self::Refused { reason },
            Standing::Rejected => Self::Rejected,
            Standing::Voided => Self::Voided,
            Standing::SameBill { of } => Self::SameBill { of },
        }
    }
}

impl Status {
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::InProgress => "in_progress",
            Self::Filed => "filed",
            Self::Review { .. } => "review",
            Self::Ignored { .. } => "ignored",
            Self::Refused { .. } => "refused",
            Self::Rejected => "rejected",
            Self::Voided => "voided",
            Self::SameBill { .. } => "same_bill",
            Self::Failed { .. } => "failed",
        }
    }

    /// The coarser word that scripts rely on. Unfinished work has none yet.
    pub fn outcome(&self) -> Option<Outcome> {
        Some(match self {
            Self::InProgress => return None,
            Self::Filed => Outcome::Filed,
            Self::Review { .. } => Outcome::Review,
            Self::Ignored { .. } | Self::Rejected | Self::Voided => Outcome::Ignored,
            Self::Refused { .. } => Outcome::Refused,
            Self::SameBill { .. } => Outcome::Duplicate,
            Self::Failed { .. } => Outcome::Failed,
        })
    }

    /// Whether it still waits for a person or for Docket.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::Review { .. } | Self::Failed { .. } | Self::InProgress)
    }

    /// Its doubts or its reason, as one text.
    pub fn why(&self) -> Option<String> {
        match self {
            Self::Review { doubts } => {
                Some(doubts.iter().map(|doubt| doubt.text.as_str()).collect::<Vec<_>>().join(" "))
            }
            _ => self.reason().map(str::to_owned),
        }
    }

    pub fn doubts(&self) -> &[Doubt] {
        match self {
            Self::Review { doubts } => doubts,
            _ => &[],
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Ignored { reason } | Self::Refused { reason } | Self::Failed { reason } => {
                Some(reason)
            }
            _ => None,
        }
    }
}

impl Record {
    /// The bill's date or, lacking one, the day of arrival in UTC.
    pub fn day(&self) -> Date {
        self.bill.date.unwrap_or_else(|| self.origin.at.to_zoned_datetime(TimeZone::UTC).date())
    }

    /// The due date of a filed invoice that does not say it is paid.
    pub fn payable_on(&self) -> Option<Date> {
        let is_paid = self.bill.balance_due.is_some_and(|balance| balance.is_zero());
        self.bill
            .due_date
            .filter(|_| self.status == Status::Filed && self.bill.kind == Kind::Invoice && !is_paid)
    }
}

impl Document {
    /// `None` for a stream that does not exist.
    pub fn record(&self) -> Option<Record> {
        let (original, origin) = (self.original?, self.origin.clone()?);
        let current = self.revisions.last();
        let is_settled = self.settled as usize == self.revisions.len();
        let standing =
            current.and_then(|revision| revision.standing.clone()).filter(|_| is_settled);
        let status = match self.failure.clone() {
            Some(reason) => Status::Failed { reason },
            None => standing.map_or(Status::InProgress, Status::from),
        };
        let settled_filing =
            self.filings().into_iter().rfind(|filing| filing.revision < self.settled);
        Some(Record {
            id: original.record(),
            revision: self.current_revision(),
            status,
            bill: current.map(|revision| revision.bill.clone()).unwrap_or_default(),
            original,
            origin,
            decided: current.and_then(|revision| revision.decided.clone()),
            link: self.link(),
            path: settled_filing.map(|filing| filing.path()),
        })
    }
}
