//! The journal: the audit log and the idempotency store in one.
//!
//! Everything that Docket must do once is a [`Stream`] of entries. Its [`State`] is a pure fold of
//! them, and there is one way to write: append if the stream is still at the version I saw.

mod audit;
mod lease;
mod pages;
mod state;
mod storage;
mod streams;

pub use audit::Audit;
pub use lease::{ATTEMPTS_MAX, Acquisition, LEASE_MARGIN, Lease, WAIT_MAX, backoff, time_left};
pub use pages::Pages;
pub use state::{Codec, Entry, LeaseTerm, Recorded, State, Stream, Work, WorkEvent};
pub use storage::{
    Append, Appended, FORMAT, HEAD_BYTES_MAX, Head, Index, JournalStore, Listing, Paged, Query,
    StoredEntry, StreamKey, sortable_time,
};
pub use streams::Journal;
