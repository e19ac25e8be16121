//! The record: a pure state machine over one bill's revisions.
//!
//! A reading or a person's decision starts a revision, and the rules of the books give it a status.
//! Whether the bill is booked follows from that alone. No destination, reply or payment changes it.

mod decisions;
mod doubts;
mod payments;
mod placements;

use docket_core::bill::Bill;
use docket_core::decision::{Action, Answer, Denial};
use docket_core::ids::{RecordId, RequestId};
use docket_core::media::Original;
use docket_core::reading::{DoubtKind, Piece, Reading, Relation};
use docket_core::record::{Decided, Exported, Origin, Status};
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use self::decisions::REVISIONS_MAX;
pub use self::decisions::allowed_actions;
pub(crate) use self::doubts::doubts_as_read;
use self::payments::PaymentEntry;
use crate::bounded::push_bounded;
use crate::event::{Closed, DocumentEvent};

/// Ends the reason that is journalled on a record which another has replaced.
pub(crate) const REPLACES_IT: &str = "replaces it.";
/// How many denials are remembered, so that a repeated request gets the same one.
const DENIALS_MAX: usize = 20;

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordState {
    pub original: Option<Original>,
    pub origin: Option<Origin>,
    pub reading: Option<Reading>,
    pub revisions: Vec<Revision>,
    denials: Vec<(RequestId, Denial)>,
    /// Why it could not be read or checked.
    pub failure: Option<String>,
    /// Rises with everything that a follower may have to act on.
    pub changes: u32,
    /// The change at which some work last ran out of attempts.
    pub failed_at: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) payments: Vec<PaymentEntry>,
    pub closed: Option<Closed>,
    pub exported: Option<Exported>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub bill: Bill,
    /// Absent from a reading.
    pub decided: Option<Decided>,
    /// Absent until the revision has been checked.
    pub status: Option<Status>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

pub enum Reworking<'a> {
    Split(&'a [Piece]),
    Join(&'a [RecordId]),
}

impl Revision {
    pub fn action(&self) -> Option<&Action> {
        self.decided.as_ref().map(|decided| &decided.action)
    }

    pub fn is_booked(&self) -> bool {
        self.status == Some(Status::Filed)
    }
}

impl RecordState {
    pub(crate) fn apply(&mut self, at: Timestamp, event: &DocumentEvent) {
        use DocumentEvent as Event;
        match event.clone() {
            Event::Received { original, origin } => {
                (self.original, self.origin) = (Some(original), Some(*origin));
            }
            Event::Analysed { reading } => {
                let bill = reading.bill.clone();
                self.revisions.push(Revision {
                    bill,
                    decided: None,
                    status: None,
                    notes: Vec::new(),
                });
                self.reading = Some(*reading);
            }
            Event::Decided { request, by, action, bill, reason, as_sender } => {
                let decided = Some(Decided { request, by, action, at, reason, as_sender });
                self.revisions.push(Revision {
                    bill: *bill,
                    decided,
                    status: None,
                    notes: Vec::new(),
                });
                self.failure = None;
            }
            Event::DecisionRefused { request, denial, .. } => {
                push_bounded(&mut self.denials, (request, denial), DENIALS_MAX);
            }
            Event::Validated { revision, status, bill, notes } => {
                self.closed = None;
                if let Some(revision) = self.revisions.get_mut(revision as usize) {
                    (revision.status, revision.notes) = (Some(status), notes);
                    revision.bill = bill.map_or_else(|| revision.bill.clone(), |bill| *bill);
                }
                self.changes += 1;
            }
            Event::Failed { reason } => {
                // Format 1 also wrote this for a destination, which is no failure of the record.
                self.failure = Some(reason).filter(|_| self.status().is_none());
                self.changes += 1;
                self.failed_at = self.changes;
            }
            Event::Retried { .. } => (self.failure, self.changes) = (None, self.changes + 1),
            Event::ReadAgain { .. } => self.reading = None,
            Event::Reread { .. } => (self.reading, self.revisions) = (None, Vec::new()),
            Event::SaveFailed { .. } => {
                self.changes += 1;
                self.failed_at = self.changes;
            }
            Event::Paid { proof, serial, payment } => self.note_payment(proof, serial, payment),
            Event::Closed(closed) => self.closed = Some(closed),
            Event::Exported { exported, .. } => self.exported = Some(exported),
            Event::RebuildRequested => self.changes += 1,
            Event::Duplicate { .. }
            | Event::Enrolled { .. }
            | Event::Saved { .. }
            | Event::SaveInterrupted { .. }
            | Event::Announced { .. }
            | Event::Settled { .. }
            | Event::Rebuilt { .. }
            | Event::Confirmed { .. } => {}
        }
    }

    pub fn current_revision(&self) -> u32 {
        self.revisions.len().saturating_sub(1) as u32
    }

    /// Of the current revision, once it is read and checked.
    pub fn status(&self) -> Option<&Status> {
        self.reading.as_ref().and(self.revisions.last()?.status.as_ref())
    }

    pub fn previous_revision(&self) -> Option<&Revision> {
        self.revisions.iter().nth_back(1)
    }

    /// The revision that is in the books, with its number. It stays there until the decision that
    /// follows it has been checked.
    pub fn booked(&self) -> Option<(u32, &Revision)> {
        let mut numbered = self.revisions.iter().enumerate();
        let (number, checked) = numbered.rfind(|(_, revision)| revision.status.is_some())?;
        checked.is_booked().then_some((number as u32, checked))
    }

    /// Whether it is booked, or a person's decision to book it is being checked.
    pub fn is_bound_for_the_books(&self) -> bool {
        self.revisions.last().is_some_and(|current| match &current.status {
            Some(status) => *status == Status::Filed,
            // A split or a join may fail, and leave it booked.
            None => current.action().is_some_and(Action::files) || self.booked().is_some(),
        })
    }

    /// Whether it is booked, or may yet be without being reopened.
    pub fn claims_its_bill(&self) -> bool {
        self.revisions.last().is_some_and(|current| match &current.status {
            Some(status) => matches!(status, Status::Filed | Status::Review { .. }),
            None => current.action().is_none_or(|it| it.files() || *it == Action::Reopen),
        })
    }

    /// Whether a person was shown a match with that record and filed this one all the same, or is
    /// now replacing it. Replacing one record says nothing of any other match.
    pub fn was_cleared_of(&self, other: &RecordId) -> bool {
        let replaces = self.displacing().contains(&other);
        let filed_anyway = self.approved().filter(|(_, action)| **action == Action::Approve);
        let mut shown = filed_anyway.flat_map(|(seen, _)| &seen.status).flat_map(Status::matches);
        replaces || shown.any(|it| it == other)
    }

    /// The revisions that a person saw and approved, and how, since the record was last reopened.
    pub fn approved(&self) -> impl Iterator<Item = (&Revision, &Action)> {
        let pairs = self.revisions.windows(2).rev();
        let current = pairs.take_while(|pair| pair[1].action() != Some(&Action::Reopen));
        let decided = current.filter_map(|pair| Some((&pair[0], pair[1].action()?)));
        decided.filter(|(_, action)| matches!(action, Action::Approve | Action::Replace { .. }))
    }

    /// The bill of the current revision.
    pub fn bill(&self) -> Option<&Bill> {
        self.revisions.last().map(|revision| &revision.bill)
    }

    /// What the current revision needs done to the file, before it can have a status.
    pub fn rework(&self) -> Option<Reworking<'_>> {
        let reading = self.reading.as_ref()?;
        match self.revisions.last().filter(|it| it.status.is_none())?.action() {
            Some(Action::Split { pieces }) => Some(Reworking::Split(pieces)),
            Some(Action::Join { records }) => Some(Reworking::Join(records)),
            // A file that was made or attached is left whole, so that no split goes on for ever.
            None if reading.splits_surely && self.origin.as_ref()?.tie.is_none() => {
                Some(Reworking::Split(&reading.pieces))
            }
            _ => None,
        }
    }

    /// Before any rule or correction renamed it.
    pub fn vendor_as_read(&self) -> Option<&str> {
        self.reading.as_ref()?.bill.vendor.as_deref()
    }

    /// Whether it left the books because another record, or its own parts, took its place.
    pub fn was_replaced(&self) -> bool {
        matches!(self.status(), Some(Status::Superseded { .. })) || self.replaced_by().is_some()
    }

    pub fn replaced_by(&self) -> Option<RecordId> {
        RecordId::parse(
            self.revisions.last()?.decided.as_ref()?.reason.as_ref()?.strip_suffix(REPLACES_IT)?,
        )
    }

    /// The records that the decision now being checked takes the place of. A final invoice with several
    /// deposits is told of each in turn, and replaces them together.
    pub fn displacing(&self) -> Vec<&RecordId> {
        let latest =
            self.revisions.last().filter(|it| it.status.is_none()).and_then(Revision::action);
        let earlier = self.revisions.windows(2).rev().skip(1).map_while(|pair| {
            let Some(Action::Replace { earlier }) = pair[1].action() else { return None };
            (pair[0].status.as_ref()?.relation_to(earlier) == Some(Relation::Deposit))
                .then_some(earlier)
        });
        let is_replace = matches!(latest, Some(Action::Replace { .. }));
        earlier.filter(|_| is_replace).chain(latest.and_then(Action::other)).collect()
    }

    /// Whether nothing could be read, and nobody has stepped in since.
    pub fn is_unread(&self) -> bool {
        let doubts = self.status().map(Status::doubts).unwrap_or_default();
        doubts.iter().any(|doubt| doubt.kind == DoubtKind::Unreadable)
            && self.revisions.iter().all(|it| it.decided.is_none() && it.bill.total.is_none())
    }

    pub fn was_sent_by(&self, person: &Person) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.submitter.is(person))
    }

    pub fn answer_to(&self, request: &RequestId) -> Option<Answer> {
        let is_its = |it: &Revision| it.decided.as_ref().is_some_and(|it| it.request == *request);
        let accepted = self.revisions.iter().position(is_its).map(|revision| Ok(revision as u32));
        let denied = self.denials.iter().find(|(denied, _)| denied == request);
        accepted.or_else(|| Some(Err(denied?.1.clone())))
    }
}
