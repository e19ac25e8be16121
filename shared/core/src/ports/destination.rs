//! Where documents are filed, and who hears of it.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::Serialize;

use crate::Fault;
use crate::filing::Filing;
use crate::ids::{DeliveryKey, DestinationId, RecordId};
use crate::job::Deadline;
use crate::record::Record;
use crate::summary::Outcome;
use crate::upload::Person;

/// A view of the journal: a folder of filed copies, or a ledger.
#[async_trait]
pub trait Destination: Send + Sync {
    /// Changes with the target, so that a new sheet or folder starts empty and is filled.
    fn id(&self) -> DestinationId;

    /// Brings the destination to the filing's revision, and returns a lasting link to the copy if
    /// it has one. Revisions arrive in order, each at least once. A repeat adds nothing, even a
    /// late one from a worker that has lost its lease.
    async fn apply(&self, filing: &Filing, deadline: Deadline) -> Result<Option<String>, Fault>;

    /// Compares what the destination holds with `expected`: the latest filing of every record that
    /// it should know. Records in `in_flux` are being worked on, and are passed over. With `repair`
    /// it restores what is missing, and never undoes a person's edit.
    async fn verify(
        &self,
        expected: &[Filing],
        in_flux: &[RecordId],
        repair: bool,
    ) -> Result<Vec<Finding>, Fault>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth knowing, such as a hand edit. The books are sound.
    Note,
    /// Was a fault until this run.
    Repaired,
    Fault,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    /// A record id, a stream key or a path.
    pub subject: String,
    pub text: String,
}

impl Finding {
    pub fn new(severity: Severity, subject: impl ToString, text: impl Into<String>) -> Self {
        Self { severity, subject: subject.to_string(), text: text.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Announcement {
    /// The same on every repeat of this announcement, and on no other.
    pub id: String,
    /// `document.filed`, `.needs_review`, `.failed`, `.corrected` or `.voided`.
    pub event: &'static str,
    /// Absent when a file could not even be fetched.
    pub record: Option<Record>,
    pub file_name: String,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FinishedDelivery {
    pub key: DeliveryKey,
    pub received_at: Timestamp,
    pub file_name: String,
    pub submitter: Person,
    /// Such as `received`, `downloaded`, `duplicate`, `replied`.
    pub stages: Vec<&'static str>,
    pub outcome: Outcome,
    pub record: Option<RecordId>,
    /// What it matched, or why it was not filed.
    pub detail: Option<String>,
}

/// Told before completion is recorded, so at least once. A listener journals what it heard and
/// returns; it does its slow work later, so that it cannot hold up the books.
#[async_trait]
pub trait Listener: Send + Sync {
    async fn announce(&self, _announcement: &Announcement) -> Result<(), Fault> {
        Ok(())
    }

    async fn delivery_finished(&self, _delivery: &FinishedDelivery) -> Result<(), Fault> {
        Ok(())
    }
}
