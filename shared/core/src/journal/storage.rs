//! What a database must offer to hold the journal. It knows nothing of what the entries mean.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::ids::Token;

/// The version of the stored format. A change that older data does not satisfy raises it.
pub const FORMAT: u32 = 2;

/// Just inside a DynamoDB item. It holds on every store, so that any books fit any store.
pub const HEAD_BYTES_MAX: usize = 390 * 1024;

/// DynamoDB's limit for a sort key.
const LISTING_BYTES_MAX: usize = 1024;

crate::identity!(
    /// `<kind>/<id>`
    StreamKey
);

impl StreamKey {
    pub fn kind(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(kind, _)| kind)
    }
}

/// A stream is in at most one partition of each index. Indexes may lag: they serve listing and
/// sweeping, and never decide whether something is a duplicate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Index {
    /// Every stream, partitioned by kind, oldest first.
    Kind,
    /// A grouping that the stream chooses, such as a document's month.
    Group,
    /// A second one, such as "waits for a person".
    Status,
    /// Streams that owe work, soonest first.
    Due,
}

impl Index {
    pub const ALL: [Self; 4] = [Self::Kind, Self::Group, Self::Status, Self::Due];
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    pub index: Index,
    #[serde(rename = "shelf")]
    pub partition: String,
    /// Orders the partition, bytewise. Never empty, and not necessarily unique.
    pub position: String,
}

/// Fixed-width text that sorts as time does.
pub fn sortable_time(time: Timestamp) -> String {
    format!("{:015}", time.as_millisecond().max(0))
}

/// The folded state of a stream, stored beside its entries.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    pub key: StreamKey,
    /// The number of entries.
    pub version: u64,
    pub format: u32,
    /// Of the latest write.
    pub token: Token,
    /// JSON.
    pub state: String,
    /// In the order of [`Index::ALL`].
    pub listings: Vec<Listing>,
}

impl Head {
    pub(super) fn check_limits(&self) -> Result<(), Fault> {
        let fits = |listing: &Listing| {
            [&listing.partition, &listing.position]
                .iter()
                .all(|text| (1..=LISTING_BYTES_MAX).contains(&text.len()))
        };
        let excess = if self.state.len() > HEAD_BYTES_MAX {
            "would outgrow 390 KB"
        } else if !self.listings.is_sorted_by(|one, next| one.index < next.index) {
            "would be listed twice in one index"
        } else if !self.listings.iter().all(fits) {
            "would be listed under a name that is empty or over 1 KB"
        } else {
            return Ok(());
        };
        let key = &self.key;
        Err(Fault::misconfigured(format!("{key} {excess}, so it was left as it is. Report this.")))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredEntry {
    /// From 1.
    pub version: u64,
    pub format: u32,
    pub at: Timestamp,
    /// Of the write that added it.
    pub token: Token,
    /// JSON.
    pub body: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Append {
    /// Zero for a stream that must not exist yet.
    pub expected_version: u64,
    /// At least one, and fewer than a hundred.
    pub entries: Vec<StoredEntry>,
    pub head: Head,
    /// See [`super::Stream::search_text`]. A store need not keep it.
    pub search_text: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Appended {
    Written,
    /// Nothing was written. Holds the current head, if the stream exists.
    Conflict(Option<Head>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Query {
    pub index: Index,
    pub partition: String,
    /// Only positions that sort before this one.
    pub before: Option<String>,
    pub descending: bool,
    /// From the previous page. One that the store did not issue gives a `Misconfigured` fault.
    pub cursor: Option<String>,
    pub limit: usize,
    /// Narrows [`Query::all`]. A store may leave out a stream whose [`super::Stream::search_text`] fails
    /// to hold one text from each of these sets.
    pub holding: Vec<Vec<String>>,
}

pub(super) const DUE_PARTITION: &str = "due";

impl Query {
    pub fn partition(index: Index, partition: impl Into<String>) -> Self {
        Self {
            index,
            partition: partition.into(),
            before: None,
            descending: false,
            cursor: None,
            limit: 100,
            holding: Vec::new(),
        }
    }

    pub fn due_before(time: Timestamp) -> Self {
        Self { before: Some(sortable_time(time)), ..Self::partition(Index::Due, DUE_PARTITION) }
    }
}

/// A page may be short, even empty, and still have a successor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Paged<T> {
    pub items: Vec<T>,
    pub next: Option<String>,
}

#[async_trait]
pub trait JournalStore: Send + Sync {
    /// Writes the entries and the head together or not at all. Sending the same append again is
    /// safe: it gives `Written`, or a conflict, and adds nothing.
    async fn append(&self, append: &Append) -> Result<Appended, Fault>;

    /// Strongly consistent.
    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault>;

    /// Strongly consistent, oldest first.
    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault>;

    /// Reads one partition and no more. It may miss a recent write, or give a stream that has left.
    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault>;
}
