//! Noticing a lost or outdated journal, and the ways back from one.

mod backup;
mod carry;
mod compare;
mod inspect;
mod restore;

pub use backup::{Backup, BackupContents};
pub(crate) use inspect::{inspect, needs_journal};
pub use restore::{Restored, restore};
