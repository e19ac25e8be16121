//! How Docket last left the file.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Enough to tell whether anyone else has written a file. A rename keeps it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(super) bytes: u64,
    pub(super) modified: SystemTime,
}

/// Noted before the rename, so that after a crash either file is known for Docket's own.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Written {
    pub latest: Option<Stamp>,
    pub replaced: Option<Stamp>,
    /// Whether the latest file starts with all of the one that it replaced.
    pub only_grew: bool,
    pub lacks_changes: bool,
    /// Someone else's file, which was found to hold nothing newer than the journal.
    pub compared: Option<Stamp>,
}

impl Written {
    pub(super) fn includes(&self, stamp: Option<Stamp>) -> bool {
        stamp.is_some() && (stamp == self.latest || stamp == self.replaced)
    }
}
