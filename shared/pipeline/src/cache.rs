//! A shortcut past the journal for retries. Every guarantee holds with it off.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard};

use docket_core::ids::DeliveryKey;
use lru::LruCache;

pub struct CompletedDeliveries(Option<Mutex<LruCache<DeliveryKey, ()>>>);

impl CompletedDeliveries {
    pub fn new(capacity: usize) -> Self {
        Self(NonZeroUsize::new(capacity).map(|capacity| Mutex::new(LruCache::new(capacity))))
    }

    pub fn contains(&self, key: &DeliveryKey) -> bool {
        self.keys().is_some_and(|mut keys| keys.get(key).is_some())
    }

    pub fn insert(&self, key: &DeliveryKey) {
        if let Some(mut keys) = self.keys() {
            keys.put(key.clone(), ());
        }
    }

    fn keys(&self) -> Option<MutexGuard<'_, LruCache<DeliveryKey, ()>>> {
        self.0.as_ref()?.lock().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_forgets_the_oldest_past_its_capacity_and_everything_at_zero() {
        let keys = ["a", "b", "c"].map(DeliveryKey::new);
        for (capacity, remembered) in [(2, [false, true, true]), (0, [false; 3])] {
            let cache = CompletedDeliveries::new(capacity);
            keys.iter().for_each(|key| cache.insert(key));
            assert_eq!(keys.each_ref().map(|key| cache.contains(key)), remembered);
        }
    }
}
