//! Hands each job to its handler.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::Journal;
use docket_core::ports::{DeadLetters, Metrics, Queue};

pub struct Worker {
    pub(crate) journal: Journal,
    pub(crate) queue: Arc<dyn Queue>,
    pub(crate) dead_letters: Option<Arc<dyn DeadLetters>>,
    pub(crate) handlers: Vec<Arc<dyn Handler>>,
    pub(crate) metrics: Arc<dyn Metrics>,
}

impl Worker {
    pub fn new(
        journal: Journal,
        queue: Arc<dyn Queue>,
        dead_letters: Option<Arc<dyn DeadLetters>>,
        handlers: Vec<Arc<dyn Handler>>,
        metrics: Arc<dyn Metrics>,
    ) -> Self {
        Self { journal, queue, dead_letters, handlers, metrics }
    }

    /// `Ok` means that the job's message can be deleted.
    pub async fn run(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        let result = match (job, self.handler_of(job)) {
            (Job::Sweep, _) => self.sweep(deadline).await,
            (_, Some(handler)) => handler.handle(job, deadline).await,
            // The stream stays due, for a worker that is set up for it.
            (Job::Resume { .. }, None) => Ok(()),
            (_, None) => Err(Fault::misconfigured(
                "This worker is not set up for the job. Run `docket doctor`.",
            )),
        };
        match &result {
            Err(fault) if fault.kind.is_waiting() => tracing::debug!(%fault, "job waits"),
            Err(fault) => tracing::warn!(%fault, kind = ?fault.kind, "job interrupted"),
            Ok(()) => {}
        }
        result
    }

    pub(crate) fn handler_of(&self, job: &Job) -> Option<&Arc<dyn Handler>> {
        self.handlers.iter().find(|handler| handler.accepts(job))
    }
}
