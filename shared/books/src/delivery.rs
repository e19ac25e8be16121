//! The stream of one delivery: one arrival of one file, up to its reply.

use docket_core::ids::{DeliveryKey, RecordId};
use docket_core::journal::{Index, Listing, Query, Stream, sortable_time};
use docket_core::media::Original;
use docket_core::posting::{PostStep, Posting, Posts};
use docket_core::record::{Record, Status};
use docket_core::summary::Outcome;
use docket_core::upload::{Person, Upload};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const AWAITED_PARTITION: &str = "delivery/awaited";
const REFUSED_PARTITION: &str = "delivery/refused";
const FAILED_PARTITION: &str = "delivery/failed";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum DeliveryEvent {
    Received {
        upload: Box<Upload>,
    },
    /// The original is stored, so Slack's copy is no longer needed.
    Downloaded {
        original: Original,
        name: Option<String>,
        permalink: Option<String>,
        submitter_name: Option<String>,
    },
    /// An email or an archive: each file in it is now a delivery of its own.
    Unpacked {
        parts: Vec<DeliveryKey>,
    },
    Refused {
        reason: String,
    },
    /// `of` is the delivery that brought these bytes first.
    Duplicate {
        record: RecordId,
        of: DeliveryKey,
    },
    Failed {
        reason: String,
    },
    Retried {
        by: Person,
    },
    Reply(PostStep),
    /// The document has changed since the reply was written.
    Outdated {
        #[serde(rename = "edition")]
        change: u32,
    },
    /// A late edit may have landed over a newer one.
    ReplyInDoubt,
    /// The completion. `change` is the record's change counter, as reported.
    Confirmed {
        outcome: Option<Outcome>,
        #[serde(rename = "edition")]
        change: u32,
    },
}

/// What became of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Payload {
    Stored(Original),
    Unpacked { parts: Vec<DeliveryKey> },
    Refused { reason: String },
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Delivery {
    pub upload: Option<Upload>,
    pub received_at: Option<Timestamp>,
    pub permalink: Option<String>,
    #[serde(rename = "arrival")]
    pub payload: Option<Payload>,
    pub duplicate_of: Option<DeliveryKey>,
    pub failure: Option<String>,
    pub failures: u32,
    pub reply: Posting,
    pub is_confirmed: bool,
    /// As last reported. An unpacked email has none.
    pub outcome: Option<Outcome>,
    /// The reply's cursor on the record's change counter, and how far it should be.
    #[serde(rename = "edition_reported")]
    pub change_reported: u32,
    #[serde(rename = "edition_wanted")]
    pub change_wanted: u32,
}

impl Stream for Delivery {
    const KIND: &'static str = "delivery";
    type Id = DeliveryKey;
    type Event = DeliveryEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &DeliveryEvent) {
        match event.clone() {
            DeliveryEvent::Received { upload } => {
                self.upload = Some(*upload);
                self.received_at = Some(at);
            }
            DeliveryEvent::Downloaded { original, name, permalink, submitter_name } => {
                self.payload = Some(Payload::Stored(original));
                self.permalink = permalink;
                if let Some(upload) = &mut self.upload {
                    upload.name = name.unwrap_or_else(|| upload.name.clone());
                    upload.submitter.name = submitter_name.or(upload.submitter.name.take());
                }
            }
            DeliveryEvent::Unpacked { parts } => self.payload = Some(Payload::Unpacked { parts }),
            DeliveryEvent::Refused { reason } => self.payload = Some(Payload::Refused { reason }),
            DeliveryEvent::Duplicate { of, .. } => self.duplicate_of = Some(of),
            DeliveryEvent::Failed { reason } => {
                self.failure = Some(reason);
                self.failures += 1;
            }
            DeliveryEvent::Retried { .. } => {
                self.failure = None;
                self.is_confirmed = false;
            }
            DeliveryEvent::Reply(step) => self.reply.apply(at, &step),
            DeliveryEvent::Outdated { change } => {
                self.change_wanted = self.change_wanted.max(change)
            }
            DeliveryEvent::ReplyInDoubt => {
                (self.change_reported, self.change_wanted) = (0, self.change_wanted.max(1));
            }
            DeliveryEvent::Confirmed { outcome, change } => {
                self.is_confirmed = true;
                self.outcome = outcome;
                self.change_reported = change;
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.upload.is_some() && (!self.is_confirmed || self.change_reported < self.change_wanted)
    }

    fn starts_afresh(event: &DeliveryEvent) -> bool {
        use DeliveryEvent::{Downloaded, Failed, Refused, Retried};
        matches!(event, Downloaded { .. } | Refused { .. } | Failed { .. } | Retried { .. })
    }

    fn listings(&self) -> Vec<Listing> {
        let partition = match (&self.failure, &self.payload) {
            (Some(_), _) => FAILED_PARTITION,
            (None, Some(Payload::Refused { .. })) => REFUSED_PARTITION,
            (None, None) => AWAITED_PARTITION,
            _ => return Vec::new(),
        };
        let position = sortable_time(self.received_at.unwrap_or_default());
        vec![Listing { index: Index::Status, partition: partition.into(), position }]
    }
}

impl Posts for Delivery {
    fn posting(&self) -> &Posting {
        &self.reply
    }

    fn post_event(step: PostStep) -> DeliveryEvent {
        DeliveryEvent::Reply(step)
    }
}

impl Delivery {
    /// Turned away before there was a record, oldest first.
    pub fn refused() -> Query {
        Query::partition(Index::Status, REFUSED_PARTITION)
    }

    /// Out of attempts, oldest first.
    pub fn failed() -> Query {
        Query::partition(Index::Status, FAILED_PARTITION)
    }

    /// Accepted, while the file is still to be fetched. Oldest first.
    pub fn awaited() -> Query {
        Query::partition(Index::Status, AWAITED_PARTITION)
    }

    /// What opens the stream of an upload that is new. A repeat adds nothing.
    pub fn receive(&self, upload: &Upload) -> Vec<DeliveryEvent> {
        let received = || DeliveryEvent::Received { upload: Box::new(upload.clone()) };
        Vec::from_iter(self.upload.is_none().then(received))
    }

    /// `None` for unfinished work, and for an email whose attachments have outcomes of their own.
    pub fn outcome_given(&self, record: Option<&Record>) -> Option<Outcome> {
        match (&self.payload, record) {
            _ if self.failure.is_some() => Some(Outcome::Failed),
            (Some(Payload::Refused { .. }), _) => Some(Outcome::Refused),
            (_, Some(record)) if record.failure.is_some() => Some(Outcome::Failed),
            (_, Some(record)) => {
                let is_origin =
                    self.upload.as_ref().is_some_and(|it| it.key == record.origin.delivery);
                let is_trouble =
                    matches!(record.status, Status::Failed { .. } | Status::Refused { .. });
                let outcome = record.status.outcome()?;
                Some(if is_origin || is_trouble { outcome } else { Outcome::Duplicate })
            }
            (_, None) => None,
        }
    }

    /// The deliveries that it was unpacked into, or that Docket split its record into unasked.
    pub fn parts(&self, record: Option<&Record>) -> Vec<DeliveryKey> {
        match (&self.payload, record.filter(|it| it.decided.is_none()).map(|it| &it.status)) {
            (Some(Payload::Unpacked { parts }), _) => parts.clone(),
            (_, Some(Status::Superseded { by })) => {
                by.iter().map(|it| DeliveryKey::made(&it.record())).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn record(&self) -> Option<RecordId> {
        match &self.payload {
            Some(Payload::Stored(original)) => Some(original.record()),
            _ => None,
        }
    }
}
