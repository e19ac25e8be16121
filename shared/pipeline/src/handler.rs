//! The jobs that the pipeline takes.

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::{
    Books, Calendar, Delivery, Document, Import, MatchingRuns, PagePreviews, Transaction,
};
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::second_look::SecondLook;
use docket_jobs::{Handler, Registry};

use crate::delivery::Reactions;
use crate::pipeline::Pipeline;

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
        registry.add_resumed_by::<PagePreviews>(self.clone());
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
