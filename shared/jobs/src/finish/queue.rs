//! The queue of a process that does its own work.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::job::Job;
use docket_core::journal::StreamKey;
use docket_core::ports::Queue;

/// Keeps resumptions in this process, where the durable queue would hand them to a server.
/// Losing one is harmless: the stream keeps its due time.
pub struct LocalQueue {
    streams: Mutex<BTreeSet<StreamKey>>,
    pub(super) durable: Arc<dyn Queue>,
}

impl LocalQueue {
    pub fn new(durable: Arc<dyn Queue>) -> Self {
        Self { streams: Mutex::default(), durable }
    }

    pub(super) fn take(&self) -> BTreeSet<StreamKey> {
        std::mem::take(&mut self.streams.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[async_trait]
impl Queue for LocalQueue {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        let Job::Resume { stream } = job else { return self.durable.send(job).await };
        self.streams.lock().unwrap_or_else(PoisonError::into_inner).insert(stream.clone());
        Ok(())
    }
}
