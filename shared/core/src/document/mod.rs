//! The stream of one document: one set of bytes, however often and by whichever route it came.

mod event;
mod filings;
mod record;
mod revision;

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use event::{DocumentEvent, Origin};
pub use record::{Record, Status};
pub use revision::{Decided, Revision, Standing};

use crate::decision::Answer;
use crate::ids::{DeliveryKey, DestinationId, RecordId, RequestId};
use crate::journal::{Index, Listing, Query, Stream, sortable_time};
use crate::media::Original;
use crate::reading::Reading;
use crate::upload::Person;

/// How many of the latest re-uploads have their replies kept current, beside the origin's.
const WATCHERS_MAX: usize = 20;

/// How many refusals are remembered, so that a repeated request gets the same one.
const REFUSALS_MAX: usize = 20;

const OPEN_SHELF: &str = "document/open";
const PAYABLE_SHELF: &str = "document/payable";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saved {
    pub revision: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Document {
    pub original: Option<Original>,
    pub origin: Option<Origin>,
    /// The latest deliveries of the same bytes.
    pub repeats: Vec<Repeat>,
    pub reading: Option<Reading>,
    /// The reading is revision 0, and each accepted decision adds one.
    pub revisions: Vec<Revision>,
    pub refusals: Vec<(RequestId, String)>,
    pub saved: BTreeMap<DestinationId, Saved>,
    /// How many revisions every destination has.
    pub settled: u32,
    pub failure: Option<String>,
    /// Counts what there has been to report: each settled revision and each failure.
    pub edition: u32,
    pub confirmed_edition: u32,
    /// How many revisions the listeners have heard of.
    pub announced: u32,
    pub rebuilds_requested: u32,
    pub rebuilds_done: u32,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeat {
    pub delivery: DeliveryKey,
    pub watches: bool,
}

impl Stream for Document {
    const KIND: &'static str = "document";
    type Id = RecordId;
    type Event = DocumentEvent;

    fn apply(&mut self, at: Timestamp, event: &DocumentEvent) {
        match event.clone() {
            DocumentEvent::Received { original, origin } => {
                self.original = Some(original);
                self.origin = Some(*origin);
            }
            DocumentEvent::Duplicate { delivery, watches, .. } => {
                push_bounded(&mut self.repeats, Repeat { delivery, watches }, WATCHERS_MAX);
            }
            DocumentEvent::Analysed { reading } => {
                self.revisions =
                    vec![Revision { bill: reading.bill.clone(), decided: None, standing: None }];
                self.reading = Some(*reading);
            }
            DocumentEvent::Decided { request, by, action, bill } => {
                let decided = Some(Decided { request, by, action, at });
                self.revisions.push(Revision { bill: *bill, decided, standing: None });
                self.failure = None;
            }
            DocumentEvent::DecisionRefused { request, reason, .. } => {
                push_bounded(&mut self.refusals, (request, reason), REFUSALS_MAX);
            }
            DocumentEvent::Validated { revision, standing, bill } => {
                if let Some(revision) = self.revisions.get_mut(revision as usize) {
                    revision.standing = Some(standing);
                    revision.bill = bill.map_or_else(|| revision.bill.clone(), |bill| *bill);
                }
            }
            DocumentEvent::Saved { revision, destination, link } => {
                self.saved.insert(destination, Saved { revision, link });
            }
            DocumentEvent::Settled { revision } => {
                self.settled = revision + 1;
                self.edition += 1;
            }
            DocumentEvent::Confirmed { edition, revisions } => {
                self.confirmed_edition = edition;
                self.announced = revisions;
            }
            DocumentEvent::Failed { reason } => {
                self.failure = Some(reason);
                self.edition += 1;
            }
            DocumentEvent::Retried { .. } => self.failure = None,
            DocumentEvent::Reread { .. } => {
                (self.reading, self.settled, self.announced) = (None, 0, 0);
                self.revisions.clear();
            }
            DocumentEvent::RebuildRequested => self.rebuilds_requested += 1,
            DocumentEvent::Rebuilt { requests } => {
                self.rebuilds_done = requests;
                self.edition += 1;
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.origin.is_some() && (!self.is_reportable() || self.confirmed_edition < self.edition)
    }

    fn starts_afresh(event: &DocumentEvent) -> bool {
        use DocumentEvent::{Decided, Failed, RebuildRequested, Reread, Retried};
        matches!(
            event,
            Decided { .. } | Failed { .. } | Retried { .. } | Reread { .. } | RebuildRequested
        )
    }

    fn listings(&self) -> Vec<Listing> {
        let Some(record) = self.record() else { return Vec::new() };
        let day = record.day();
        let by_month = Listing {
            index: Index::Group,
            shelf: month_shelf(day.year(), day.month()),
            position: day.to_string(),
        };
        let by_status = match record.status.is_open() {
            true => Some((OPEN_SHELF, sortable_time(record.origin.at))),
            false => record.payable_on().map(|due| (PAYABLE_SHELF, due.to_string())),
        };
        let by_status = by_status.map(|(shelf, position)| Listing {
            index: Index::Status,
            shelf: shelf.into(),
            position,
        });
        [by_month].into_iter().chain(by_status).collect()
    }
}

impl Document {
    /// The documents of a month, by [`Record::day`].
    pub fn in_month(year: i16, month: i8) -> Query {
        Query::shelf(Index::Group, month_shelf(year, month))
    }

    /// In review, failed or still being worked on, oldest first.
    pub fn open() -> Query {
        Query::shelf(Index::Status, OPEN_SHELF)
    }

    /// Filed invoices with a due date. Positions are those dates, as `2026-03-04`.
    pub fn payable() -> Query {
        Query::shelf(Index::Status, PAYABLE_SHELF)
    }

    /// Whether there is a result to tell people: every revision is settled, or it has failed.
    pub fn is_reportable(&self) -> bool {
        let is_settled = self.settled > 0 && self.settled as usize == self.revisions.len();
        self.failure.is_some() || is_settled && self.rebuilds_done == self.rebuilds_requested
    }

    pub fn was_sent_by(&self, person: &Person) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.submitter.is(person))
    }

    pub fn has_seen(&self, delivery: &DeliveryKey) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.delivery == *delivery)
            || self.repeats.iter().any(|repeat| repeat.delivery == *delivery)
    }

    /// The deliveries whose Slack replies show this document.
    pub fn watchers(&self) -> Vec<DeliveryKey> {
        let origin = self
            .origin
            .iter()
            .filter(|origin| origin.message.is_some())
            .map(|origin| &origin.delivery);
        let repeats =
            self.repeats.iter().filter(|repeat| repeat.watches).map(|repeat| &repeat.delivery);
        origin.chain(repeats).cloned().collect()
    }

    pub fn answer_to(&self, request: &RequestId) -> Option<Answer> {
        let accepted = |revision: &Revision| {
            revision.decided.as_ref().is_some_and(|decided| decided.request == *request)
        };
        if let Some(revision) = self.revisions.iter().position(accepted) {
            return Some(Answer::Accepted { revision: revision as u32 });
        }
        let (_, reason) = self.refusals.iter().find(|(refused, _)| refused == request)?;
        Some(Answer::Refused { reason: reason.clone() })
    }
}

fn month_shelf(year: i16, month: i8) -> String {
    format!("document/{year:04}-{month:02}")
}

fn push_bounded<T>(items: &mut Vec<T>, item: T, len_max: usize) {
    items.push(item);
    if items.len() > len_max {
        items.remove(0);
    }
}
