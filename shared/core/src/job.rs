//! What travels through the queue.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::journal::StreamKey;
use crate::upload::Upload;

/// How long one job may run: the worker function's timeout, and the same when embedded.
pub const JOB_TIME: SignedDuration = SignedDuration::from_secs(300);

/// No outside effect starts with less time left than this.
pub const EFFECT_TIME: SignedDuration = SignedDuration::from_secs(20);

/// Every job may arrive twice, late or out of order.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
pub enum Job {
    /// The files of one message.
    Uploads {
        uploads: Vec<Upload>,
    },
    /// Do whatever this stream still owes.
    Resume {
        stream: StreamKey,
    },
    /// A button, a form, a command or an opened App Home. The Slack crate owns the shape.
    Slack {
        task: serde_json::Value,
    },
    Sweep,
}

/// When the running job will be stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(pub Timestamp);

impl Deadline {
    pub fn for_job_starting(now: Timestamp) -> Self {
        Self(now + JOB_TIME)
    }

    pub fn remaining(self, now: Timestamp) -> SignedDuration {
        self.0.duration_since(now)
    }

    /// Call before an outside effect: one that is cut off could land after the lease has moved on.
    pub fn ensure(self, now: Timestamp, needed: SignedDuration) -> Result<(), Fault> {
        if self.remaining(now) >= needed {
            return Ok(());
        }
        Err(Fault::busy(
            "Too little time was left in this run; the next one continues.",
            SignedDuration::ZERO,
        ))
    }
}
