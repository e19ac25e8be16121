//! The stream of one delivery: one arrival of one file, up to its reply.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ids::{DeliveryKey, RecordId};
use crate::journal::{Index, Listing, Query, Stream, sortable_time};
use crate::media::Original;
use crate::posting::{PostStep, Posting, Posts};
use crate::summary::Outcome;
use crate::upload::{Person, Upload};

const REFUSED_SHELF: &str = "delivery/refused";
const FAILED_SHELF: &str = "delivery/failed";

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
    /// An email: each attachment is now a delivery of its own.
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
        edition: u32,
    },
    /// The completion. `edition` is the document's, as reported.
    Confirmed {
        outcome: Option<Outcome>,
        edition: u32,
    },
}

/// What became of the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum Arrival {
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
    pub arrival: Option<Arrival>,
    pub duplicate_of: Option<DeliveryKey>,
    pub failure: Option<String>,
    pub failures: u32,
    pub reply: Posting,
    pub is_confirmed: bool,
    /// As last reported. An unpacked email has none.
    pub outcome: Option<Outcome>,
    pub edition_reported: u32,
    pub edition_wanted: u32,
}

impl Stream for Delivery {
    const KIND: &'static str = "delivery";
    type Id = DeliveryKey;
    type Event = DeliveryEvent;

    fn apply(&mut self, at: Timestamp, event: &DeliveryEvent) {
        match event.clone() {
            DeliveryEvent::Received { upload } => {
                self.upload = Some(*upload);
                self.received_at = Some(at);
            }
            DeliveryEvent::Downloaded { original, name, permalink, submitter_name } => {
                self.arrival = Some(Arrival::Stored(original));
                self.permalink = permalink;
                if let Some(upload) = &mut self.upload {
                    upload.name = name.unwrap_or_else(|| upload.name.clone());
                    upload.submitter.name = submitter_name.or(upload.submitter.name.take());
                }
            }
            DeliveryEvent::Unpacked { parts } => self.arrival = Some(Arrival::Unpacked { parts }),
            DeliveryEvent::Refused { reason } => self.arrival = Some(Arrival::Refused { reason }),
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
            DeliveryEvent::Outdated { edition } => {
                self.edition_wanted = self.edition_wanted.max(edition)
            }
            DeliveryEvent::Confirmed { outcome, edition } => {
                self.is_confirmed = true;
                self.outcome = outcome;
                self.edition_reported = edition;
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.upload.is_some() && (!self.is_confirmed || self.edition_reported < self.edition_wanted)
    }

    fn starts_afresh(event: &DeliveryEvent) -> bool {
        use DeliveryEvent::{Downloaded, Failed, Refused, Retried};
        matches!(event, Downloaded { .. } | Refused { .. } | Failed { .. } | Retried { .. })
    }

    fn listings(&self) -> Vec<Listing> {
        let shelf = match (&self.failure, &self.arrival) {
            (Some(_), _) => FAILED_SHELF,
            (None, Some(Arrival::Refused { .. })) => REFUSED_SHELF,
            _ => return Vec::new(),
        };
        let position = sortable_time(self.received_at.unwrap_or_default());
        vec![Listing { index: Index::Status, shelf: shelf.into(), position }]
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
        Query::shelf(Index::Status, REFUSED_SHELF)
    }

    /// Out of attempts, oldest first.
    pub fn failed() -> Query {
        Query::shelf(Index::Status, FAILED_SHELF)
    }

    pub fn record(&self) -> Option<RecordId> {
        match &self.arrival {
            Some(Arrival::Stored(original)) => Some(original.record()),
            _ => None,
        }
    }
}
