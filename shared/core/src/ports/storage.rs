//! Files and the queue.

use async_trait::async_trait;
use bytes::Bytes;

use crate::Fault;
use crate::job::Job;

/// Files under `/`-separated keys. A file is whole or absent, never torn.
#[async_trait]
pub trait Store: Send + Sync {
    /// Durable on return. Leaves an existing file as it is, and says whether it made a new one.
    async fn create(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<bool, Fault>;

    /// Durable on return. Any file of that key is swapped for this one in a single step.
    async fn replace(&self, key: &str, bytes: Bytes, mime_type: &str) -> Result<(), Fault>;

    /// Reads at most one byte more than [`crate::media::FILE_BYTES_MAX`], which is enough to refuse
    /// a larger file.
    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault>;

    /// Deleting what is absent succeeds.
    async fn delete(&self, key: &str) -> Result<(), Fault>;

    /// Every key under a prefix that ends in `/`, sorted.
    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault>;

    /// Whether a key under `staged/` has held different files. Only a put to a presigned URL can
    /// bring that about, so a store that gives out no such URLs need not say.
    async fn was_replaced(&self, _key: &str) -> Result<bool, Fault> {
        Ok(false)
    }
}

#[async_trait]
pub trait Queue: Send + Sync {
    /// Durable on return. The job is then delivered at least once.
    async fn send(&self, job: &Job) -> Result<(), Fault>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeadLetter {
    pub receipt: String,
    /// Normally a [`Job`] as JSON.
    pub body: String,
}

#[async_trait]
pub trait DeadLetters: Send + Sync {
    /// Some of the waiting messages, hidden from other calls for a while. Empty when none wait.
    async fn receive(&self) -> Result<Vec<DeadLetter>, Fault>;
    async fn delete(&self, letter: &DeadLetter) -> Result<(), Fault>;
}
