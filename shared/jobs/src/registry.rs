//! Every kind of stream, and who does its work.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::job::{Deadline, Job};
use docket_core::journal::{Audit, State, Stream, StreamKey};
use docket_core::ports::Queue;

/// One part of the worker.
#[async_trait]
pub trait Handler: Send + Sync {
    /// Names each kind of stream that this part writes.
    fn register(self: Arc<Self>, registry: &mut Registry);

    /// Does a job that has no stream yet, or gives `None` for another part's. `Ok` means that the
    /// job's message can be deleted. After a fault it comes back once its wait has passed.
    async fn handle(&self, _job: &Job, _deadline: Deadline) -> Option<Result<(), Fault>> {
        None
    }

    /// Makes a job of its own from the dead-letter queue durable, without doing its work.
    async fn rescue(&self, _job: &Job, _deadline: Deadline) -> Result<(), Fault> {
        Ok(())
    }

    /// This part's share of each sweep.
    async fn sweep(&self, _deadline: Deadline) -> Result<(), Fault> {
        Ok(())
    }
}

/// Does what streams of kind `S` owe.
#[async_trait]
pub trait Resume<S: Stream>: Send + Sync {
    /// May be called at any time, any number of times and from many workers at once. `Ok` means
    /// that the stream owes nothing more that this process can do.
    async fn resume(&self, id: &S::Id, deadline: Deadline) -> Result<(), Fault>;

    /// Whether a command should finish this stream on its way out, since no server may ever come
    /// for it. It may cut the stream's wait short.
    async fn adopt(&self, _id: &S::Id) -> Result<bool, Fault> {
        Ok(false)
    }
}

#[derive(Default)]
pub struct Registry(BTreeMap<&'static str, Box<dyn StreamKind>>);

impl Registry {
    /// A kind that never owes work.
    pub fn add<S: Stream + 'static>(&mut self) {
        self.insert::<S>(None);
    }

    pub fn add_resumed_by<S: Stream + 'static>(&mut self, resumer: Arc<dyn Resume<S>>) {
        self.insert(Some(resumer));
    }

    fn insert<S: Stream + 'static>(&mut self, resumer: Option<Arc<dyn Resume<S>>>) {
        let earlier = self.0.insert(S::KIND, Box::new(Registered { resumer, kind: PhantomData }));
        assert!(earlier.is_none(), "two kinds of stream are named {}", S::KIND);
    }

    pub(crate) fn kind_of(&self, stream: &StreamKey) -> Option<&dyn StreamKind> {
        self.0.get(stream.kind()).map(Box::as_ref)
    }

    pub(crate) fn kinds(&self) -> impl Iterator<Item = &dyn StreamKind> {
        self.0.values().map(Box::as_ref)
    }
}

/// A kind of stream, with its type put out of sight.
#[async_trait]
pub(crate) trait StreamKind: Send + Sync {
    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault>;
    async fn resume(&self, stream: &StreamKey, deadline: Deadline) -> Result<(), Fault>;
    async fn adopt(&self, stream: &StreamKey) -> Result<bool, Fault>;
}

struct Registered<S> {
    resumer: Option<Arc<dyn Resume<S>>>,
    kind: PhantomData<S>,
}

#[async_trait]
impl<S: Stream> StreamKind for Registered<S> {
    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault> {
        audit.check::<S>().await
    }

    async fn resume(&self, stream: &StreamKey, deadline: Deadline) -> Result<(), Fault> {
        match self.resumer.as_ref().zip(stream.id::<S>()) {
            Some((resumer, id)) => resumer.resume(&id, deadline).await,
            None => Ok(()),
        }
    }

    async fn adopt(&self, stream: &StreamKey) -> Result<bool, Fault> {
        match self.resumer.as_ref().zip(stream.id::<S>()) {
            Some((resumer, id)) => resumer.adopt(&id).await,
            None => Ok(false),
        }
    }
}

/// Queues what the stream owes. This is for speed only: should the message be lost, the sweep
/// finds the stream by its due time.
pub async fn wake<S: Stream>(queue: &dyn Queue, id: &S::Id, state: &State<S>) -> Result<(), Fault> {
    if !state.facts.owes_work() {
        return Ok(());
    }
    queue.send(&Job::Resume { stream: StreamKey::of::<S>(id) }).await
}
