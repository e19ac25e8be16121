//! The fold from entries to state, and the schedule of work that every stream shares.

use std::fmt::Debug;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::storage::{
    DUE_PARTITION, FORMAT, Head, Index, Listing, Query, StoredEntry, StreamKey, sortable_time,
};
use crate::Fault;
use crate::ids::{Identity, ProcessId, Token};

/// The facts of one kind of stream.
pub trait Stream:
    Debug + Default + Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync
{
    const KIND: &'static str;
    /// A head of an older format has another shape, so its entries are folded in its place.
    const HEAD_FORMAT_MIN: u32 = 1;
    type Id: Identity;
    /// Serialised with `#[serde(tag = "type")]`. The tags of [`WorkEvent`] are taken.
    type Event: Debug + Clone + Serialize + DeserializeOwned + Send + Sync;

    /// Must be pure and total: any event applies to any state.
    fn apply(&mut self, at: Timestamp, event: &Self::Event);

    /// While this holds the stream has a due time, and the sweep will come back to it. The entry
    /// that makes it false is the completion, and ends the lease.
    fn owes_work(&self) -> bool {
        false
    }

    /// Whether this event begins new work, with fresh attempts and no wait.
    fn starts_afresh(_event: &Self::Event) -> bool {
        false
    }

    /// Where it stands in [`Index::Group`] and [`Index::Status`].
    fn listings(&self) -> Vec<Listing> {
        Vec::new()
    }

    /// What a store may index, so that [`super::Query::holding`] need not read every head.
    fn search_text(&self) -> Option<String> {
        None
    }

    /// A stream that other crates use overrides this with [`crate::compile_codec_here`].
    fn codec() -> Codec<Self> {
        Codec::default()
    }
}

impl StreamKey {
    pub fn of<S: Stream>(id: &S::Id) -> Self {
        Self::new(format!("{}/{}", S::KIND, id.as_stored()))
    }

    /// The id, if this is a stream of kind `S`.
    pub fn id<S: Stream>(&self) -> Option<S::Id> {
        self.as_str().strip_prefix(S::KIND)?.strip_prefix('/').map(S::Id::from_stored)
    }
}

impl Query {
    pub fn all<S: Stream>() -> Self {
        Self::partition(Index::Kind, S::KIND)
    }
}

/// A stream's way to and from JSON.
pub struct Codec<S: Stream> {
    read_state: fn(&str) -> serde_json::Result<State<S>>,
    read_entry: fn(&str) -> serde_json::Result<Entry<S::Event>>,
    write_state: fn(&State<S>) -> serde_json::Result<String>,
    write_entry: fn(&Entry<S::Event>) -> serde_json::Result<String>,
}

impl<S: Stream> Default for Codec<S> {
    fn default() -> Self {
        Self {
            read_state: |json| serde_json::from_str(json),
            read_entry: |json| serde_json::from_str(json),
            write_state: serde_json::to_string,
            write_entry: serde_json::to_string,
        }
    }
}

/// Otherwise every crate that loads the stream compiles its own copy, which doubles their code.
#[macro_export]
macro_rules! compile_codec_here {
    () => {
        #[inline(never)]
        fn codec() -> $crate::journal::Codec<Self> {
            $crate::journal::Codec::default()
        }
    };
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Entry<E> {
    Work(WorkEvent),
    Fact(E),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum WorkEvent {
    Leased {
        owner: Token,
        process: Option<ProcessId>,
        expires: Timestamp,
        /// False when it continues the attempt of a process that is known to have died.
        counted: bool,
    },
    Released {
        retry_at: Timestamp,
        fault: Fault,
    },
    /// Changes nothing. It lets a repair write the head again from the entries.
    Refolded,
    /// Changes nothing. It lets an upgrade write the head in the current format.
    Upgraded,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaseTerm {
    pub owner: Token,
    pub process: Option<ProcessId>,
    pub since: Timestamp,
    pub expires: Timestamp,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub lease: Option<LeaseTerm>,
    pub attempts: u32,
    /// Set exactly while work is owed.
    pub due: Option<Timestamp>,
    /// Why the latest attempt stopped.
    pub fault: Option<Fault>,
    /// When an attempt last ended without knowing whether its request had landed.
    pub uncertain_at: Option<Timestamp>,
}

impl Work {
    /// Reads the schedule of a stream of any kind.
    pub fn of(head: &Head) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Schedule {
            work: Work,
        }
        let read = || serde_json::from_str::<Schedule>(&head.state);
        decode(&head.key, head.format, read).map(|schedule| schedule.work)
    }

    fn apply(&mut self, at: Timestamp, event: &WorkEvent) {
        match event {
            WorkEvent::Leased { owner, process, expires, counted } => {
                let term = LeaseTerm {
                    owner: owner.clone(),
                    process: process.clone(),
                    since: at,
                    expires: *expires,
                };
                // A dead process has nothing in flight; a lapsed holder may have.
                if self.lease.replace(term).is_some() && *counted {
                    self.uncertain_at = Some(at);
                    self.fault = Some(Fault::outage("The worker was stopped before it finished."));
                }
                self.attempts += u32::from(*counted);
                self.due = Some(*expires);
            }
            WorkEvent::Refolded | WorkEvent::Upgraded => {}
            WorkEvent::Released { retry_at, fault } => {
                self.lease = None;
                self.attempts = self.attempts.saturating_sub(u32::from(!fault.costs_an_attempt()));
                self.due = Some(*retry_at);
                self.fault = Some(Fault { retry_after: None, ..fault.clone() });
                if fault.is_uncertain() {
                    self.uncertain_at = Some(at);
                }
            }
        }
    }

    fn start_afresh(&mut self) {
        self.attempts = u32::from(self.lease.is_some());
        self.due = self.lease.as_ref().map(|lease| lease.expires);
        self.fault = None;
    }
}

/// One entry of a stream's trail.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Recorded<E> {
    pub version: u64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub entry: Entry<E>,
}

impl<E> Recorded<E> {
    pub(super) fn decode<S: Stream<Event = E>>(
        key: &StreamKey,
        stored: &StoredEntry,
    ) -> Result<Self, Fault> {
        Ok(Self {
            version: stored.version,
            at: stored.at,
            entry: decode(key, stored.format, || (S::codec().read_entry)(&stored.body))?,
        })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State<S> {
    /// Zero if the stream does not exist.
    #[serde(skip)]
    pub version: u64,
    pub opened_at: Option<Timestamp>,
    pub work: Work,
    pub facts: S,
}

impl<S: Stream> State<S> {
    pub fn exists(&self) -> bool {
        self.version > 0
    }

    pub fn fold(trail: &[Recorded<S::Event>]) -> Self {
        let mut state = Self::default();
        for recorded in trail {
            state.apply(recorded.at, &recorded.entry);
        }
        state
    }

    pub(super) fn decode(head: &Head) -> Result<Self, Fault> {
        let read = || (S::codec().read_state)(&head.state);
        Ok(Self { version: head.version, ..decode(&head.key, head.format, read)? })
    }

    pub fn apply(&mut self, at: Timestamp, entry: &Entry<S::Event>) {
        self.version += 1;
        self.opened_at.get_or_insert(at);
        match entry {
            Entry::Work(event) => self.work.apply(at, event),
            Entry::Fact(event) => {
                self.facts.apply(at, event);
                if S::starts_afresh(event) {
                    self.work.start_afresh();
                }
            }
        }
        if self.facts.owes_work() {
            self.work.due.get_or_insert(at);
        } else {
            self.work = Work { uncertain_at: self.work.uncertain_at, ..Work::default() };
        }
    }

    pub(super) fn to_head(&self, key: &StreamKey, token: &Token) -> Result<Head, Fault> {
        let by_time = |index, partition: &str, time: Option<Timestamp>| {
            time.map(|time| Listing {
                index,
                partition: partition.to_owned(),
                position: sortable_time(time),
            })
        };
        let mut listings = self.facts.listings();
        listings.extend(by_time(Index::Kind, S::KIND, self.opened_at));
        listings.extend(by_time(Index::Due, DUE_PARTITION, self.work.due));
        listings.sort_by_key(|listing| listing.index);
        let (key, token, state) =
            (key.clone(), token.clone(), encoded((S::codec().write_state)(self))?);
        let head = Head { key, version: self.version, format: FORMAT, token, state, listings };
        head.check_limits().map(|()| head)
    }
}

pub(super) fn encode<S: Stream>(entry: &Entry<S::Event>) -> Result<String, Fault> {
    encoded((S::codec().write_entry)(entry))
}

fn encoded(json: serde_json::Result<String>) -> Result<String, Fault> {
    json.map_err(|error| {
        Fault::misconfigured(format!(
            "A journal entry could not be encoded ({error}). Report this as a bug."
        ))
    })
}

fn decode<T>(
    key: &StreamKey,
    format: u32,
    read: impl FnOnce() -> serde_json::Result<T>,
) -> Result<T, Fault> {
    if format > FORMAT {
        return Err(Fault::misconfigured(format!(
            "{key} is stored in format {format}, and this Docket reads up to {FORMAT}. Upgrade Docket."
        )));
    }
    // Serde's own message can quote the value, which may come from a document.
    read().map_err(|error| {
        let column = error.column();
        Fault::misconfigured(format!(
            "{key} is damaged at column {column}. Restore it from a backup."
        ))
    })
}
