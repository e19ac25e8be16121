//! Time, randomness, other processes and metrics.

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};

use crate::ids::ProcessId;
use crate::summary::Outcome;

#[async_trait]
pub trait Clock: Send + Sync {
    fn now(&self) -> Timestamp;
    async fn sleep(&self, duration: SignedDuration);
}

/// Unpredictable outside tests: tokens and API keys come from it.
pub trait Entropy: Send + Sync {
    fn next(&self) -> u128;
}

/// Which of the processes that share the books are alive.
pub trait Presence: Send + Sync {
    fn this_process(&self) -> ProcessId;
    /// When in doubt, true: the lease then simply runs to its expiry.
    fn is_alive(&self, process: &ProcessId) -> bool;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DuplicateLayer {
    Cache,
    Delivery,
    Content,
    Artefact,
    Bill,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Metric {
    /// A delivery got its first answer, this long after it was received.
    Delivered {
        outcome: Outcome,
        latency: SignedDuration,
    },
    Duplicate(DuplicateLayer),
    /// A document or a delivery ran out of attempts.
    Failed,
    ModelTokens {
        input: u64,
        output: u64,
    },
    /// A message was found in the dead-letter queue.
    DeadLetter,
    /// A sweep ran to its end.
    Swept {
        resumed: u64,
    },
}

/// Counts are for dashboards and alarms. A retry may repeat one.
pub trait Metrics: Send + Sync {
    fn record(&self, metric: Metric);
}

pub struct NoMetrics;

impl Metrics for NoMetrics {
    fn record(&self, _: Metric) {}
}
