//! The in-memory ports keep the same contracts as the real ones.

use std::sync::Arc;

use docket_testkit::contract::{journal_contract, store_contract};
use docket_testkit::{MemoryJournal, MemoryStore};
use futures::executor::block_on;

#[test]
fn the_memory_journal_keeps_the_contract() {
    block_on(journal_contract(Arc::new(MemoryJournal::default())));
}

#[test]
fn the_memory_store_keeps_the_contract() {
    block_on(store_contract(&MemoryStore::default()));
}
