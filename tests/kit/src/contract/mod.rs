//! One suite per port, run against every implementation of it.

mod journal;
mod store;

pub use journal::journal_contract;
pub use store::store_contract;
