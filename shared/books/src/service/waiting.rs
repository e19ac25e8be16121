//! What is still open: the one definition behind lists, digests, retries and the export.

use docket_core::Fault;
use docket_core::decision::Subject;
use docket_core::record::{Record, Status};
use docket_core::upload::Upload;
use jiff::Timestamp;

use super::{Actor, Books};
use crate::delivery::Delivery;
use crate::document::Document;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Waiting {
    Record(Box<Record>),
    /// Its file has not been fetched, or its reply could not be posted.
    Upload {
        upload: Box<Upload>,
        since: Timestamp,
        reason: Option<String>,
        has_failed: bool,
    },
}

impl Waiting {
    pub fn subject(&self) -> Subject {
        match self {
            Self::Record(record) => Subject::Record(record.id.clone()),
            Self::Upload { upload, .. } => Subject::Delivery(upload.key.clone()),
        }
    }

    /// A reopened document has waited only since it was reopened.
    pub fn since(&self) -> Timestamp {
        match self {
            Self::Record(record) => record.decided.as_ref().map_or(record.origin.at, |it| it.at),
            Self::Upload { since, .. } => *since,
        }
    }

    /// Whether some of its work has run out of attempts.
    pub fn has_failed(&self) -> bool {
        match self {
            Self::Record(it) => it.failure.is_some() || matches!(it.status, Status::Failed { .. }),
            Self::Upload { has_failed, .. } => *has_failed,
        }
    }

    /// Otherwise Docket is still working on it.
    pub fn needs_a_person(&self) -> bool {
        self.has_failed() || matches!(self, Self::Record(it) if it.status != Status::InProgress)
    }
}

impl Books {
    /// What has waited longest comes first.
    pub async fn waiting(&self, actor: &Actor) -> Result<Vec<Waiting>, Fault> {
        let records = self.read(actor, [Document::open()], |_| true, Record::is_open).await?;
        let mut waiting: Vec<_> =
            records.into_iter().map(|it| Waiting::Record(it.into())).collect();
        for query in [Delivery::failed(), Delivery::awaited()] {
            for (_, state) in self.journal().list_all::<Delivery>(query).await? {
                let Delivery { upload, received_at, failure, payload, .. } = state.facts;
                let is_open = failure.is_some() || payload.is_none();
                let upload = upload.filter(|it| is_open && actor.sees_what_is_from(&it.submitter));
                waiting.extend(upload.zip(received_at).map(|(upload, since)| Waiting::Upload {
                    upload: Box::new(upload),
                    since,
                    has_failed: failure.is_some(),
                    reason: failure.or(state.work.fault.map(|fault| fault.message)),
                }));
            }
        }
        waiting.sort_by_key(Waiting::since);
        Ok(waiting)
    }
}
