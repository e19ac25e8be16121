//! A journal in memory.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::journal::{
    Append, Appended, Head, JournalStore, Paged, Query, StoredEntry, StreamKey,
};

/// DynamoDB's limit on an item, so that a head which outgrows it fails here too.
const HEAD_BYTES_MAX: usize = 400 * 1024;

type Streams = BTreeMap<StreamKey, (Head, Vec<StoredEntry>)>;

#[derive(Default)]
pub struct MemoryJournal {
    streams: Mutex<Streams>,
    calls: AtomicUsize,
}

impl MemoryJournal {
    /// How many calls a database would have received since this was last asked.
    pub fn take_calls(&self) -> usize {
        self.calls.swap(0, Ordering::Relaxed)
    }

    fn call(&self) -> MutexGuard<'_, Streams> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.streams.lock().unwrap()
    }

    pub fn heads(&self) -> Vec<Head> {
        self.streams.lock().unwrap().values().map(|(head, _)| head.clone()).collect()
    }

    pub fn backup(&self) -> Self {
        Self { streams: Mutex::new(self.streams.lock().unwrap().clone()), ..Self::default() }
    }

    /// Forgets everything that was written since the backup.
    pub fn restore(&self, backup: Self) {
        *self.streams.lock().unwrap() = backup.streams.into_inner().unwrap();
    }

    /// Changes a head behind the journal's back, as damage would.
    pub fn tamper(&self, key: &StreamKey, change: impl FnOnce(&mut Head)) {
        change(&mut self.streams.lock().unwrap().get_mut(key).unwrap().0);
    }
}

#[async_trait]
impl JournalStore for MemoryJournal {
    async fn append(&self, append: &Append) -> Result<Appended, Fault> {
        assert!(append.head.state.len() < HEAD_BYTES_MAX, "{} outgrew an item", append.head.key);
        assert!((1..100).contains(&append.entries.len()), "a transaction holds 100 items");
        let mut streams = self.call();
        let current = streams.get(&append.head.key).map(|(head, _)| head);
        if current.map_or(0, |head| head.version) != append.expected_version {
            return Ok(Appended::Conflict(current.cloned()));
        }
        let mut entries =
            streams.remove(&append.head.key).map(|(_, entries)| entries).unwrap_or_default();
        entries.extend(append.entries.iter().cloned());
        streams.insert(append.head.key.clone(), (append.head.clone(), entries));
        Ok(Appended::Written)
    }

    async fn head(&self, key: &StreamKey) -> Result<Option<Head>, Fault> {
        Ok(self.call().get(key).map(|(head, _)| head.clone()))
    }

    async fn entries(&self, key: &StreamKey) -> Result<Vec<StoredEntry>, Fault> {
        Ok(self.call().get(key).map(|(_, entries)| entries.clone()).unwrap_or_default())
    }

    async fn list(&self, query: &Query) -> Result<Paged<Head>, Fault> {
        let cursor =
            query.cursor.as_deref().map(serde_json::from_str::<(String, String)>).transpose();
        let cursor =
            cursor.map_err(|_| Fault::misconfigured("That cursor is not from this list."))?;
        let cursor = cursor.as_ref().map(|(position, key)| (position.as_str(), key.as_str()));

        let streams = self.call();
        let mut partition: Vec<_> = streams
            .values()
            .filter_map(|(head, _)| {
                let listing = head
                    .listings
                    .iter()
                    .find(|it| it.index == query.index && it.partition == query.partition)?;
                Some(((listing.position.as_str(), head.key.as_str()), head))
            })
            .filter(|((position, _), _)| {
                query.before.as_deref().is_none_or(|before| *position < before)
            })
            .filter(|(place, _)| {
                cursor.is_none_or(
                    |cursor| if query.descending { *place < cursor } else { *place > cursor },
                )
            })
            .collect();
        partition.sort_by_key(|(place, _)| *place);
        if query.descending {
            partition.reverse();
        }
        let has_more = partition.len() > query.limit;
        partition.truncate(query.limit);
        let next = partition
            .last()
            .filter(|_| has_more)
            .map(|(place, _)| serde_json::to_string(place).unwrap());
        Ok(Paged { items: partition.into_iter().map(|(_, head)| head.clone()).collect(), next })
    }
}
