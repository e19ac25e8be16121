//! A store and a queue in memory.

use std::collections::BTreeMap;
use std::sync::Mutex;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::job::Job;
use docket_core::media::FILE_BYTES_MAX;
use docket_core::ports::{Queue, Store};

#[derive(Default)]
pub struct MemoryStore(Mutex<BTreeMap<String, Bytes>>);

impl MemoryStore {
    pub fn files(&self) -> BTreeMap<String, Bytes> {
        self.0.lock().unwrap().clone()
    }
}

#[async_trait]
impl Store for MemoryStore {
    async fn create(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<bool, Fault> {
        let mut files = self.0.lock().unwrap();
        let is_new = !files.contains_key(key);
        files.entry(key.to_owned()).or_insert(bytes);
        Ok(is_new)
    }

    async fn replace(&self, key: &str, bytes: Bytes, _mime_type: &str) -> Result<(), Fault> {
        self.0.lock().unwrap().insert(key.to_owned(), bytes);
        Ok(())
    }

    async fn get(&self, key: &str) -> Result<Option<Bytes>, Fault> {
        Ok(self
            .0
            .lock()
            .unwrap()
            .get(key)
            .map(|bytes| bytes.slice(..bytes.len().min(FILE_BYTES_MAX + 1))))
    }

    async fn delete(&self, key: &str) -> Result<(), Fault> {
        self.0.lock().unwrap().remove(key);
        Ok(())
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, Fault> {
        Ok(self.0.lock().unwrap().keys().filter(|key| key.starts_with(prefix)).cloned().collect())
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
