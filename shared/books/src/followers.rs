//! Everything that must keep up with a record: its destinations, its listeners and its replies.
//!
//! Each destination has its own cursor on the record's change counter, its own attempts and its own
//! failure, so none holds up another. Each reply keeps its cursor in its own delivery.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::ids::{DeliveryKey, DestinationId};
use docket_core::journal::time_left;
use docket_core::second_look::SETTLING_TIME;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::bounded::push_bounded;
use crate::event::DocumentEvent;
use crate::record::RecordState;

/// How many of the latest re-uploads have their replies kept current, beside the origin's.
const REPEATS_MAX: usize = 20;

/// Every number but `rebuilds` and `revisions_announced` is a value of the change counter.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Followers {
    pub destinations: BTreeMap<DestinationId, Cursor>,
    /// The latest change that destinations must act on.
    wanted: u32,
    /// When the list of destinations was last taken from the books.
    enrolled: u32,
    pub rebuilds: u32,
    pub announced: u32,
    pub revisions_announced: u32,
    /// The latest deliveries of the same bytes, and whether each has a reply.
    pub repeats: Vec<(DeliveryKey, bool)>,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub reached: u32,
    pub link: Option<String>,
    pub attempts: u32,
    /// Why the latest attempt stopped, and when the next may start.
    pub interrupted: Option<(Fault, Timestamp)>,
    pub failure: Option<String>,
    /// When a request last ended without an answer.
    pub uncertain_at: Option<Timestamp>,
}

impl Followers {
    /// `record` already has the event.
    pub(crate) fn apply(&mut self, at: Timestamp, event: &DocumentEvent, record: &RecordState) {
        use DocumentEvent as Event;
        match event.clone() {
            Event::Duplicate { delivery, watches, .. } => {
                push_bounded(&mut self.repeats, (delivery, watches), REPEATS_MAX);
            }
            Event::Validated { revision, .. } if record.placed_at() == Some(revision) => {
                self.wanted = record.changes;
                self.start_afresh();
            }
            Event::RebuildRequested => {
                (self.wanted, self.rebuilds) = (record.changes, self.rebuilds + 1);
                self.start_afresh();
            }
            Event::Retried { .. } => self.start_afresh(),
            Event::Enrolled { destinations } => {
                self.destinations.retain(|id, _| destinations.contains(id));
                destinations
                    .into_iter()
                    .for_each(|id| _ = self.destinations.entry(id).or_default());
                self.enrolled = record.changes;
            }
            Event::Saved { revision, destination, link, change } => {
                let cursor = self.destinations.entry(destination).or_default();
                let is_latest = || record.placed_at() == Some(revision);
                let reached = change.or_else(|| is_latest().then_some(record.changes));
                let (reached, uncertain_at) = (reached.unwrap_or(0), cursor.uncertain_at);
                *cursor = Cursor { reached, link, uncertain_at, ..Cursor::default() };
            }
            Event::SaveInterrupted { destination, fault, retry_at } => {
                let cursor = self.destinations.entry(destination).or_default();
                cursor.attempts += u32::from(fault.costs_an_attempt());
                cursor.uncertain_at = fault.is_uncertain().then_some(at).or(cursor.uncertain_at);
                cursor.interrupted = Some((fault, retry_at));
            }
            Event::SaveFailed { destination, reason } => {
                self.destinations.entry(destination).or_default().failure = Some(reason);
            }
            Event::Announced { change, revisions } => {
                (self.announced, self.revisions_announced) = (change, revisions);
            }
            Event::Settled { revision } if revision == record.current_revision() => {
                self.enrol_those_saved(record);
            }
            Event::Rebuilt { requests } if requests == self.rebuilds => {
                self.enrol_those_saved(record);
            }
            Event::Confirmed { revisions } => {
                self.revisions_announced = revisions;
                if revisions as usize == record.revisions.len() {
                    self.announced = record.changes;
                }
            }
            Event::Reread { .. } => self.revisions_announced = 0,
            _ => {}
        }
    }

    /// Format 1 kept no list. Its destinations were those that it had brought up to date.
    fn enrol_those_saved(&mut self, record: &RecordState) {
        self.destinations.retain(|_, cursor| cursor.reached >= self.wanted);
        self.enrolled = record.changes;
    }

    fn start_afresh(&mut self) {
        for cursor in self.destinations.values_mut() {
            (cursor.attempts, cursor.interrupted, cursor.failure) = (0, None, None);
        }
    }

    pub fn is_enrolled(&self) -> bool {
        self.enrolled >= self.wanted
    }

    pub fn is_current(&self, destination: &DestinationId) -> bool {
        self.destinations.get(destination).is_some_and(|cursor| cursor.reached >= self.wanted)
    }

    /// The destinations that are behind, and have attempts left.
    pub fn owed(&self) -> impl Iterator<Item = (&DestinationId, &Cursor)> {
        let is_owed = |cursor: &Cursor| cursor.reached < self.wanted && cursor.failure.is_none();
        self.destinations.iter().filter(move |(_, cursor)| is_owed(cursor))
    }

    pub fn is_owed(&self, destination: &DestinationId) -> bool {
        self.owed().any(|(owed, _)| owed == destination)
    }

    pub fn is_in_trouble(&self) -> bool {
        self.destinations.values().any(|it| it.interrupted.is_some() || it.failure.is_some())
    }

    pub fn failure(&self) -> Option<String> {
        let failures = self.destinations.iter().filter_map(|(id, cursor)| {
            Some(format!("It has not reached {}: {}", id.name(), cursor.failure.as_ref()?))
        });
        Some(failures.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    }

    pub fn link(&self) -> Option<&String> {
        self.destinations.values().find_map(|cursor| cursor.link.as_ref())
    }
}

impl Cursor {
    /// Why the destination cannot be written to now, if it cannot. A write that `overwrites` also
    /// waits for any request of unknown fate, which could land after it and bring the old name back.
    pub fn wait(&self, now: Timestamp, overwrites: bool) -> Option<Fault> {
        let uncertain_at = self.uncertain_at.filter(|at| overwrites && *at <= now + SETTLING_TIME);
        let settled = uncertain_at.map(|at| at + SETTLING_TIME);
        let due = settled.max(self.interrupted.as_ref().map(|(_, retry_at)| *retry_at))?;
        let wait = time_left(now, due)?;
        Some(match &self.interrupted {
            Some((fault, _)) => fault.clone().relayed().after(wait),
            None => Fault::busy("An earlier request must settle.", wait),
        })
    }
}
