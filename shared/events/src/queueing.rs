//! Handing a stream's work to the queue.

use docket_core::Fault;
use docket_core::job::Job;
use docket_core::journal::{Journal, State, Stream, StreamKey};
use docket_core::ports::Queue;

/// Opens the stream unless it exists, and sees that its work is queued.
pub(crate) async fn open_once<S: Stream>(
    journal: &Journal,
    queue: &dyn Queue,
    id: &S::Id,
    opening: S::Event,
) -> Result<(), Fault> {
    wake_unless_started(queue, id, &journal.create::<S>(id, &[opening]).await?).await
}

/// Whoever opened the stream may have died before enqueuing it, so everyone who finds it unstarted
/// enqueues it. A spare job finds nothing to do.
pub(crate) async fn wake_unless_started<S: Stream>(
    queue: &dyn Queue,
    id: &S::Id,
    state: &State<S>,
) -> Result<(), Fault> {
    if !state.facts.owes_work() || state.work.attempts > 0 {
        return Ok(());
    }
    queue.send(&Job::Resume { stream: StreamKey::of::<S>(id) }).await
}
