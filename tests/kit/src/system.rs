//! A clock that moves only when told to, and repeatable randomness.

use std::sync::Mutex;

use async_trait::async_trait;
use docket_core::ports::{Clock, Entropy};
use jiff::{SignedDuration, Timestamp};

/// Starts at 2026-04-01 09:00 UTC. Sleeping advances it and returns at once.
pub struct ManualClock(Mutex<Timestamp>);

impl Default for ManualClock {
    fn default() -> Self {
        Self(Mutex::new("2026-04-01T09:00:00Z".parse().unwrap()))
    }
}

impl ManualClock {
    pub fn advance(&self, duration: SignedDuration) {
        *self.0.lock().unwrap() += duration;
    }
}

#[async_trait]
impl Clock for ManualClock {
    fn now(&self) -> Timestamp {
        *self.0.lock().unwrap()
    }

    async fn sleep(&self, duration: SignedDuration) {
        self.advance(duration);
    }
}

pub struct SeededEntropy(Mutex<fastrand::Rng>);

impl SeededEntropy {
    pub fn new(seed: u64) -> Self {
        Self(Mutex::new(fastrand::Rng::with_seed(seed)))
    }
}

impl Entropy for SeededEntropy {
    fn next(&self) -> u128 {
        self.0.lock().unwrap().u128(..)
    }
}
