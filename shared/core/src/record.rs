//! A record as people and destinations are shown it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::bill::{Bill, Field};
use crate::decision::{Action, Cause, Denial, Verb};
use crate::ids::{DeliveryKey, RecordId, RequestId, SupplierId};
use crate::media::Original;
use crate::payment::{Payment, Settlement};
use crate::reading::{Doubt, DoubtKind, Relation};
use crate::text::one_line;
use crate::upload::{MessageRef, Person, Tie};
use crate::valuation::Valuation;

#[derive(Debug, Clone, PartialEq, Eq)]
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
    /// Work that ran out of attempts, such as a row for the Sheet. It changes no status.
    pub failure: Option<String>,
    /// What can be done about it, the likeliest first.
    pub actions: Vec<Verb>,
    /// The rules that its latest revision taught or was changed by, a sentence each.
    pub notes: Vec<String>,
    pub payments: Vec<Payment>,
    pub exported: Option<Exported>,
    /// What it says, for searching.
    pub words: String,
    /// This and the two below depend on the rest of the books, so only their service fills them in.
    pub supplier: Option<SupplierName>,
    pub valuation: Valuation,
    pub is_closed: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SupplierName {
    pub id: SupplierId,
    pub name: String,
}

/// How a record stood in the latest export that held it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exported {
    pub revision: u32,
    /// Absent if it had left the books by then.
    pub booked_on: Option<Date>,
    pub on: Date,
}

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
    #[serde(default)]
    pub tie: Option<Tie>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decided {
    pub request: RequestId,
    pub by: Person,
    pub action: Action,
    pub at: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// They are no reviewer, and mended a bill of their own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_sender: bool,
}

/// Where a record stands. Only [`Status::Filed`] is booked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Status {
    /// Not yet read and checked.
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
    /// It was split or joined, and these files took its place.
    Superseded {
        by: Vec<Original>,
    },
    /// It could not be read or checked before its attempts ran out.
    Failed {
        reason: String,
    },
}

impl Status {
    /// Filed, unless there is any doubt.
    pub fn given(doubts: Vec<Doubt>) -> Self {
        if doubts.is_empty() { Self::Filed } else { Self::Review { doubts } }
    }

    /// The records that it may be a near duplicate of.
    pub fn matches(&self) -> impl Iterator<Item = &RecordId> {
        self.doubts().iter().filter_map(|doubt| Some(&doubt.matched.as_ref()?.record))
    }

    pub fn relation_to(&self, other: &RecordId) -> Option<Relation> {
        let mut matches = self.doubts().iter().filter_map(|doubt| doubt.matched.as_ref());
        matches.find(|it| it.record == *other).map(|it| it.relation)
    }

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
            Self::Superseded { .. } => "superseded",
            Self::Failed { .. } => "failed",
        }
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
            Self::Superseded { by } => {
                let records: Vec<_> = by.iter().map(|it| it.record().to_string()).collect();
                Some(format!("It became {}.", records.join(", ")))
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

    /// Whether a doubt is of a kind that nobody may wave through with many others.
    pub fn needs_its_own_look(&self) -> bool {
        use DoubtKind::{NearDuplicate, NewBankDetails, UnknownSender};
        let is_grave = |it: &Doubt| {
            matches!(it.kind, NearDuplicate | NewBankDetails | UnknownSender)
                || it.field == Some(Field::Iban)
        };
        self.doubts().iter().any(is_grave)
    }

    pub fn doubted_fields(&self) -> Vec<Field> {
        let fields = self.doubts().iter().filter_map(|doubt| doubt.field);
        BTreeSet::from_iter(fields).into_iter().collect()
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
    /// The day on which the bill counts or, lacking one, the day of arrival in UTC.
    pub fn day(&self) -> Date {
        self.bill.day().unwrap_or_else(|| self.origin.at.to_zoned_datetime(TimeZone::UTC).date())
    }

    /// `None` unless it is booked.
    pub fn settlement(&self) -> Option<Settlement<'_>> {
        (self.status == Status::Filed)
            .then_some(Settlement { bill: &self.bill, payments: &self.payments })
    }

    /// When it falls due, while something is owed on it. With no due date, that is at once.
    pub fn payable_on(&self) -> Option<Date> {
        self.settlement()
            .filter(|it| !it.owed().is_zero())
            .and(self.bill.due_date.or(self.bill.date))
    }

    /// A field that a person can correct, as they would type it.
    pub fn text_of(&self, field: Field) -> Option<String> {
        if field == Field::Memo { self.origin.memo.clone() } else { self.bill.text_of(field) }
    }

    /// The supplier's name where there is one, which is the same on all its bills.
    pub fn supplier_name(&self) -> Option<&str> {
        self.supplier.as_ref().map(|it| it.name.as_str()).or(self.bill.vendor.as_deref())
    }

    /// Whether it waits for a person or for Docket.
    pub fn is_open(&self) -> bool {
        self.status.is_open() || self.failure.is_some()
    }

    pub fn allows(&self, verb: Verb) -> bool {
        self.actions.contains(&verb)
    }

    /// The record that "same bill" or "replace" is about: the one named, or else its only match.
    pub fn matched(&self, named: Option<&str>) -> Result<RecordId, Denial> {
        let matches: Vec<_> = self.status.matches().map(RecordId::as_str).collect();
        match (named, &matches[..]) {
            (Some(text), _) => RecordId::parse(text).ok_or_else(|| {
                Cause::Invalid.because(format!("\"{}\" is no record id.", one_line(text, 40)))
            }),
            (None, [only]) => Ok(RecordId::new(*only)),
            (None, []) => Err(Cause::Conflict
                .because(format!("{} is not in review as a near duplicate.", self.id))),
            (None, _) => Err(Cause::Invalid.because(format!(
                "It matched several records. Name one of them: {}.",
                matches.join(", ")
            ))),
        }
    }

    /// For someone who may see this record and no other.
    #[must_use]
    pub fn without_other_records(mut self) -> Self {
        // A statement's reason ends in a note of the invoices that the books lack.
        if let (Status::Ignored { reason }, Some(note)) = (&mut self.status, self.notes.first()) {
            *reason = reason.trim_end_matches(note.as_str()).trim_end().to_owned();
        }
        (self.notes, self.supplier) = (Vec::new(), None);
        let Status::Review { doubts } = &mut self.status else { return self };
        for doubt in doubts.iter_mut() {
            let text = match doubt.kind {
                DoubtKind::NearDuplicate => "It may repeat another bill. A reviewer will decide.",
                DoubtKind::NewBankDetails => "A reviewer must confirm its bank details.",
                DoubtKind::Unusual => {
                    "It is unlike this supplier's other bills. A reviewer will decide."
                }
                _ => continue,
            };
            *doubt = Doubt::new(doubt.kind, text);
        }
        doubts.dedup();
        self
    }
}
