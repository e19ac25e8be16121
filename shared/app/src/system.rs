//! The real clock and real randomness.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::journal::{Journal, JournalStore};
use docket_core::ports::{Clock, Entropy};
use jiff::{SignedDuration, Timestamp};

pub struct SystemClock;

#[async_trait]
impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn sleep(&self, duration: SignedDuration) {
        tokio::time::sleep(duration.try_into().unwrap_or_default()).await;
    }
}

pub struct SystemEntropy;

impl Entropy for SystemEntropy {
    fn next(&self) -> u128 {
        let mut bytes = [0; 16];
        // Tokens and API keys come from here, so there is no weaker source to fall back on.
        getrandom::fill(&mut bytes).expect("the operating system supplies random numbers");
        u128::from_ne_bytes(bytes)
    }
}

pub fn system_journal(store: Arc<dyn JournalStore>) -> Journal {
    Journal::new(store, Arc::new(SystemClock), Arc::new(SystemEntropy))
}
