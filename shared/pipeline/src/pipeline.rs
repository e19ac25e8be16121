//! The pipeline's parts.

use std::sync::Arc;

use docket_books::{Books, StatementReader};
use docket_core::ids::DestinationId;
use docket_core::journal::Journal;
use docket_core::ports::{Chat, Destination, Http, Listener, Metrics, Reader, Store};

use crate::cache::CompletedDeliveries;

#[derive(Clone)]
pub struct Services {
    pub books: Books,
    pub store: Arc<dyn Store>,
    pub reader: Arc<dyn Reader>,
    pub statements: Arc<dyn StatementReader>,
    /// For the ECB's rates.
    pub http: Arc<dyn Http>,
    pub chat: Option<Arc<dyn Chat>>,
    /// Tried in this order, so put those that give a link before the ledgers that show it.
    pub destinations: Vec<Arc<dyn Destination>>,
    /// The kinds of destination that no process on these books has any more.
    pub turned_off: Vec<&'static str>,
    pub listeners: Vec<Arc<dyn Listener>>,
    pub metrics: Arc<dyn Metrics>,
    /// How many completed deliveries a process remembers. Zero turns the cache off.
    pub cache_capacity: usize,
}

pub struct Pipeline {
    pub(crate) services: Services,
    /// Of `services.destinations`, in their order.
    pub(crate) at_hand: Vec<DestinationId>,
    pub(crate) completed: CompletedDeliveries,
}

impl Pipeline {
    pub fn new(services: Services) -> Self {
        let at_hand = services.destinations.iter().map(|destination| destination.id()).collect();
        Self { completed: CompletedDeliveries::new(services.cache_capacity), at_hand, services }
    }

    pub(crate) fn books(&self) -> &Books {
        &self.services.books
    }

    pub(crate) fn journal(&self) -> &Journal {
        self.books().journal()
    }
}
