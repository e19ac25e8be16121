//! In-memory ports, and the contract suites that every adapter must pass.
#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

pub mod contract;
mod journal;
mod storage;
mod system;

use std::sync::Arc;

use docket_core::journal::Journal;
pub use journal::MemoryJournal;
pub use storage::{MemoryQueue, MemoryStore};
pub use system::{ManualClock, SeededEntropy};

/// An empty journal on a clock that the test moves.
pub fn memory_journal() -> (Journal, Arc<ManualClock>) {
    let clock = Arc::new(ManualClock::default());
    let entropy = Arc::new(SeededEntropy::new(1));
    (Journal::new(Arc::new(MemoryJournal::default()), clock.clone(), entropy), clock)
}
