//! A store and a queue in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::job::Job;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{Queue, Store};

#[derive(Default)]
pub struct MemoryStore {
    files: Mutex<BTreeMap<String, Bytes>>,
    replaced: Mutex<BTreeSet<String>>,
}

impl MemoryStore {
    pub fn files(&self) -> BTreeMap<String, Bytes> {
        self.files.lock().unwrap().clone()
    }

    /// What a put to a presigned URL does: it replaces whatever is there.
    pub fn put(&self, key: &str, bytes: Bytes) {
        let former = self.files.lock().unwrap().insert(key.to_owned(), bytes.clone());
        if former.is_some_and(|former| former != bytes) {
            self.replaced.lock().unwrap().insert(key.to_owned());
        }
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn create(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<bool, Fault> {
        let mut files = self.files.lock().unwrap();
        let is_new = !files.contains_key(key);
        files.entry(key.to_owned()).or_insert(bytes);
        Ok(is_new)
    }

    async fn replace(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<(), Fault> {
        self.put(key, bytes);
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault> {
        Ok(self
            .files
            .lock()
            .unwrap()
            .get(key)
            .map(|bytes| bytes.slice(..bytes.len().min(FILE_BYTES_MAX + 1))))
    }

    async fn delete(&self, key: &str) -> Result<(), Fault> {
        self.files.lock().unwrap().remove(key);
        Ok(())
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        Ok(self
            .files
            .lock()
            .unwrap()
            .keys()
            .filter(|key| key.starts_with(prefix))
            .cloned()
            .collect())
    }

    async fn was_replaced(&self, key: &str) -> Result<bool, Fault> {
        Ok(self.replaced.lock().unwrap().contains(key))
    }
}

/// Collects jobs until the test takes them.
#[derive(Default)]
pub struct MemoryQueue(Mutex<Vec<Job>>);

impl MemoryQueue {
    pub fn take(&self) -> Vec<Job> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

#[async_trait]
impl Queue for MemoryQueue {
    async fn send(&self, job: &Job) -> Result<(), Fault> {
        self.0.lock().unwrap().push(job.clone());
        Ok(())
    }
}
