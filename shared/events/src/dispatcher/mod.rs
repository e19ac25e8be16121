//! The worker's side: unfinished requests, fan-out, channels and runs.

mod channels;
mod steps;

use std::sync::Arc;

use async_trait::async_trait;
use docket_api::request::{Request, Requested};
use docket_api::{RequestKey, finish_document};
use docket_books::Books;
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::journal::{Acquisition, Lease, Stream};
use docket_core::ports::{Chat, Http, Sms};
use docket_jobs::{Handler, Registry, Resume};

use crate::dispatch::{Dispatch, DispatchEvent, DispatchId};
use crate::intake::Intake;
use crate::notifications::{NotificationEvent, NotificationId, NotificationRecord};
use crate::queueing::open_once;
use crate::runs::{RunId, RunRecord};

pub struct Dispatcher {
    pub intake: Intake,
    pub books: Books,
    pub http: Arc<dyn Http>,
    pub chat: Option<Arc<dyn Chat>>,
    pub sms: Option<Arc<dyn Sms>>,
}

impl Handler for Dispatcher {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        docket_api::register(registry);
        registry.add_resumed_by::<Request>(self.clone());
        registry.add_resumed_by::<NotificationRecord>(self.clone());
        registry.add_resumed_by::<Dispatch>(self.clone());
        registry.add_resumed_by::<RunRecord>(self);
    }
}

/// Any process that has the configuration file can finish any of these.
macro_rules! resumes {
    ($stream:ty, $id:ty, $work:ident) => {
        #[async_trait]
        impl Resume<$stream> for Dispatcher {
            async fn resume(&self, id: &$id, deadline: Deadline) -> Result<(), Fault> {
                self.$work(id, deadline).await
            }

            async fn adopt(&self, _: &$id) -> Result<bool, Fault> {
                self.intake.config.exists().await
            }
        }
    };
}

resumes!(Request, RequestKey, finish_request);
resumes!(NotificationRecord, NotificationId, fan_out);
resumes!(Dispatch, DispatchId, dispatch);
resumes!(RunRecord, RunId, run);

impl Dispatcher {
    /// `None` if nothing is owed.
    async fn lease<S: Stream>(
        &self,
        id: &S::Id,
        deadline: Deadline,
    ) -> Result<Option<Lease<S>>, Fault> {
        match self.intake.journal.acquire(id, deadline).await? {
            Acquisition::Won(lease) => Ok(Some(lease)),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Finished(_) => Ok(None),
        }
    }

    /// The lease gives the request a retry schedule. It does not keep the sender's own retry out.
    async fn finish_request(&self, key: &RequestKey, deadline: Deadline) -> Result<(), Fault> {
        let Some(lease) = self.lease::<Request>(key, deadline).await? else { return Ok(()) };
        let finish = async {
            let state = self.intake.journal.load::<Request>(key).await?;
            match state.facts.question.as_ref().map(|question| &question.ask) {
                Some(Requested::Document(_)) => {
                    finish_document(&self.books, key, state, true).await
                }
                _ => self.intake.finish(key, state, true).await,
            }
        };
        match finish.await {
            // Storing the answer ended the lease.
            Ok(_) => Ok(()),
            Err(fault) => lease.finish(Err(fault)).await.map(drop),
        }
    }

    /// Needs no lease, since it only creates streams under derived ids.
    async fn fan_out(&self, id: &NotificationId, _: Deadline) -> Result<(), Fault> {
        let Intake { journal, queue, .. } = &self.intake;
        let state = journal.load::<NotificationRecord>(id).await?;
        if !state.facts.owes_work() {
            return Ok(());
        }
        for channel in &state.facts.channels {
            let queued =
                DispatchEvent::Queued { notification: id.clone(), channel: channel.clone() };
            let dispatch = DispatchId::of(id, channel);
            open_once::<Dispatch>(journal, queue.as_ref(), &dispatch, queued).await?;
        }
        let update = journal.update_from(id, state, |seen| {
            (Vec::from_iter(seen.facts.owes_work().then_some(NotificationEvent::FannedOut)), ())
        });
        update.await.map(drop)
    }
}

/// The ingress may have read a newer configuration than this worker has, so the next attempt
/// waits until a cached copy has been refreshed.
fn not_configured(what: &str, name: &str) -> Fault {
    let message = format!("The config file has no {what} named `{name}`. Put it back, then retry.");
    Fault::misconfigured(message).after(jiff::SignedDuration::from_secs(60))
}
