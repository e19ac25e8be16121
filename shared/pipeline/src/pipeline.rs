//! The pipeline's parts, and the jobs that it takes.

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::{
    Books, Calendar, Delivery, Document, Import, MatchingRuns, Pictures, StatementReader,
    Transaction,
};
use docket_core::Fault;
use docket_core::ids::DestinationId;
use docket_core::job::{Deadline, Job};
use docket_core::journal::Journal;
use docket_core::ports::{Chat, Destination, Http, Listener, Metrics, Reader, Store};
use docket_core::second_look::SecondLook;
use docket_jobs::{Handler, Registry};

use crate::cache::CompletedDeliveries;
use crate::delivery::Reactions;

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

#[async_trait]
impl Handler for Pipeline {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        Books::register(registry);
        registry.add_resumed_by::<Delivery>(self.clone());
        registry.add_resumed_by::<SecondLook>(self.clone());
        registry.add_resumed_by::<Reactions>(self.clone());
        registry.add_resumed_by::<Import>(self.clone());
        registry.add_resumed_by::<Transaction>(self.clone());
        registry.add_resumed_by::<MatchingRuns>(self.clone());
        registry.add_resumed_by::<Calendar>(self.clone());
        registry.add_resumed_by::<Pictures>(self.clone());
        registry.add_resumed_by::<Document>(self);
    }

    /// One file's trouble holds up none of the others. The message returns for the soonest retry.
    async fn handle(&self, job: &Job, deadline: Deadline) -> Option<Result<(), Fault>> {
        let Job::Uploads { uploads } = job else { return None };
        let mut faults = Vec::new();
        for upload in uploads {
            faults.extend(self.deliver(upload, deadline).await.err());
        }
        Some(faults.into_iter().min_by_key(|fault| fault.retry_after).map_or(Ok(()), Err))
    }

    async fn sweep(&self, deadline: Deadline) -> Result<(), Fault> {
        self.books().note_variables().await?;
        self.books().upgrade(deadline).await?;
        self.books().match_again().await?;
        // Totals name the bills that lack a rate, so the ECB's outage is no cause for an alarm.
        if let Err(fault) = self.books().fetch_rates_if_wanted(self.services.http.as_ref()).await {
            tracing::warn!(%fault, "exchange rates were not fetched");
        }
        Ok(())
    }
}
