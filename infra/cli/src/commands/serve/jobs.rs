//! The workers and the sweep.

use std::sync::Arc;
use std::time::Duration;

use docket_app::App;
use docket_core::Fault;
use docket_core::job::{Deadline, JOB_TIME, Job};
use docket_core::journal::backoff;
use docket_embedded::{HeldJob, Lane, SqliteQueue};
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Stop, stopped};

const PAUSE_AFTER_QUEUE_FAULT: Duration = Duration::from_secs(1);

pub struct JobLoop {
    app: App,
    queue: Arc<SqliteQueue>,
    stop: Stop,
    /// The queue can be written again. A sweep finds the jobs that could not be sent meanwhile.
    recovered: Notify,
}

impl JobLoop {
    pub fn new(app: App, queue: Arc<SqliteQueue>, stop: Stop) -> Self {
        Self { app, queue, stop, recovered: Notify::new() }
    }

    pub async fn sweep(self: Arc<Self>, interval: Duration) {
        while !*self.stop.borrow() {
            // The worker has logged any fault, and the next sweep covers the same ground.
            self.run(Job::Sweep).await.ok();
            tokio::select! {
                _ = timeout(interval, stopped(self.stop.clone())) => {}
                () = self.recovered.notified() => {}
            }
        }
    }

    /// Runs the lane's jobs, up to `workers` at once.
    pub async fn work(self: Arc<Self>, lane: Lane, workers: usize) {
        let mut running = JoinSet::new();
        while !*self.stop.borrow() {
            if running.len() >= workers {
                running.join_next().await;
                continue;
            }
            match self.until_it_works(|| self.queue.receive(lane)).await.flatten() {
                Some(message) => drop(running.spawn(self.clone().work_on(message))),
                None => self.queue.idle(lane).await,
            }
        }
        running.join_all().await;
    }

    async fn work_on(self: Arc<Self>, message: HeldJob) {
        let result = self.run(message.job.clone()).await;
        let delay = result.err().map(|fault| fault.retry_after.unwrap_or(backoff(1)));
        // A message that stayed held would be hidden for minutes after a full disk was freed.
        let let_go = || async {
            match delay {
                None => self.queue.delete(message.clone()).await,
                Some(delay) => self.queue.release(message.clone(), delay).await,
            }
        };
        self.until_it_works(let_go).await;
    }

    /// `None` if the server was asked to stop first.
    async fn until_it_works<T, F>(&self, call: impl Fn() -> F) -> Option<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        match call().await {
            Ok(value) => return Some(value),
            Err(fault) => tracing::error!(%fault, "the queue is out of order"),
        }
        while timeout(PAUSE_AFTER_QUEUE_FAULT, stopped(self.stop.clone())).await.is_err() {
            if let Ok(value) = call().await {
                self.recovered.notify_one();
                return Some(value);
            }
        }
        None
    }

    /// Stops the job at its deadline, as Lambda would. A panic costs only this job.
    async fn run(self: &Arc<Self>, job: Job) -> Result<(), Fault> {
        let (jobs, deadline) = (self.clone(), Deadline::for_job_starting(Timestamp::now()));
        let run = async move { jobs.app.run(&job, deadline).await };
        match tokio::spawn(timeout(JOB_TIME.unsigned_abs(), run)).await {
            Ok(Ok(result)) => result,
            _ => {
                tracing::error!("a job panicked or ran out of time");
                Err(Fault::outage("The job was stopped before it finished."))
            }
        }
    }
}
