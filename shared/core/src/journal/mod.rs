//! The journal: the audit log and the idempotency store in one.
//!
//! Everything that Docket must do once is a [`Stream`] of entries. Its [`State`] is a pure fold of
//! them, and there is one way to write: append if the stream is still at the version I saw.

mod audit;
mod lease;
mod state;
mod storage;
mod streams;

pub use audit::Audit;
pub use lease::{ATTEMPTS_MAX, Claim, LEASE_MARGIN, Lease, backoff};
pub use state::{Entry, LeaseTerm, Recorded, State, Stream, Work, WorkEvent};
pub use storage::{
    Append, Appended, FORMAT, Head, Index, JournalStore, Listing, Page, Query, StoredEntry,
    StreamKey, sortable_time,
};
pub use streams::Journal;
