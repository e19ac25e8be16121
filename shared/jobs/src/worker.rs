//! Hands each job to whoever does it.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Audit, Journal};
use docket_core::ports::{DeadLetters, Metrics, Queue};

use crate::registry::{Handler, Registry};
use crate::sweep::Sweeper;

pub struct Worker {
    pub(crate) journal: Journal,
    pub(crate) registry: Registry,
    handlers: Vec<Arc<dyn Handler>>,
    sweeper: Sweeper,
}

impl Worker {
    pub fn new(
        journal: Journal,
        queue: Arc<dyn Queue>,
        dead_letters: Option<Arc<dyn DeadLetters>>,
        handlers: Vec<Arc<dyn Handler>>,
        metrics: Arc<dyn Metrics>,
    ) -> Self {
        let mut registry = Registry::default();
        Sweeper::register(&mut registry);
        handlers.iter().for_each(|handler| handler.clone().register(&mut registry));
        let sweeper = Sweeper { journal: journal.clone(), queue, dead_letters, metrics };
        Self { journal, registry, handlers, sweeper }
    }

    /// `Ok` means that the job's message can be deleted.
    pub async fn run(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        let result = match job {
            Job::Sweep => self.sweeper.sweep(&self.registry, &self.handlers, deadline).await,
            Job::Resume { stream } => match self.registry.kind_of(stream) {
                Some(kind) => kind.resume(stream, deadline).await,
                // The stream stays due, for a worker that is set up for it.
                None => Ok(()),
            },
            _ => self.hand_over(job, deadline).await,
        };
        match &result {
            Err(fault) if !fault.costs_an_attempt() => tracing::debug!(%fault, "job waits"),
            Err(fault) => tracing::warn!(%fault, kind = ?fault.kind, "job interrupted"),
            Ok(()) => {}
        }
        result
    }

    async fn hand_over(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        for handler in &self.handlers {
            if let Some(result) = handler.handle(job, deadline).await {
                return result;
            }
        }
        Err(Fault::misconfigured("This worker is not set up for the job. Run `docket doctor`."))
    }

    /// Checks every stream of every registered kind against its entries.
    pub async fn audit(&self, repair: bool) -> Result<Audit, Fault> {
        let mut audit = Audit::new(self.journal.clone(), repair);
        for kind in self.registry.kinds() {
            kind.audit(&mut audit).await?;
        }
        audit.findings.extend(self.sweeper.strange_dead_letters().await?);
        Ok(audit)
    }
}
