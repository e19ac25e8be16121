//! The worker's side: unfinished requests, fan-out, channels and runs.

mod channels;
mod steps;

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::claims::ClaimRecord;
use docket_core::job::{Deadline, Handler, Job};
use docket_core::journal::{Audit, Claim, Lease, Stream};
use docket_core::ports::{Chat, Http, Sms, Store};

use crate::dispatch::{Dispatch, DispatchEvent, DispatchId};
use crate::documents::{Grant, remove_old_uploads};
use crate::keys::Key;
use crate::notifications::{NotificationEvent, NotificationRecord};
use crate::queueing::open_once;
use crate::request::{Request, RequestKey};
use crate::runs::RunRecord;
use crate::{Intake, NotificationId};

pub struct Courier {
    intake: Intake,
    http: Arc<dyn Http>,
    chat: Option<Arc<dyn Chat>>,
    sms: Option<Arc<dyn Sms>>,
    staging: Option<Arc<dyn Store>>,
}

#[async_trait]
impl Handler for Courier {
    fn accepts(&self, job: &Job) -> bool {
        let kinds = [Request::KIND, NotificationRecord::KIND, Dispatch::KIND, RunRecord::KIND];
        matches!(job, Job::Resume { stream } if kinds.contains(&stream.kind()))
    }

    async fn handle(&self, job: &Job, deadline: Deadline) -> Result<(), Fault> {
        let Job::Resume { stream } = job else { return Ok(()) };
        if let Some(key) = stream.id::<Request>() {
            self.finish_request(&key, deadline).await
        } else if let Some(id) = stream.id::<NotificationRecord>() {
            self.fan_out(&id).await
        } else if let Some(id) = stream.id::<Dispatch>() {
            self.dispatch(&id, deadline).await
        } else if let Some(id) = stream.id::<RunRecord>() {
            self.run(&id, deadline).await
        } else {
            Ok(())
        }
    }

    async fn sweep(&self, _: Deadline) -> Result<(), Fault> {
        let Some(store) = &self.staging else { return Ok(()) };
        remove_old_uploads(&self.intake.journal, store.as_ref()).await
    }

    async fn audit(&self, audit: &mut Audit) -> Result<(), Fault> {
        audit.check::<Key>().await?;
        audit.check::<Request>().await?;
        audit.check::<Grant>().await?;
        audit.check::<NotificationRecord>().await?;
        audit.check::<Dispatch>().await?;
        audit.check::<RunRecord>().await?;
        audit.check::<ClaimRecord>().await
    }
}

impl Courier {
    pub fn new(
        intake: Intake,
        http: Arc<dyn Http>,
        chat: Option<Arc<dyn Chat>>,
        sms: Option<Arc<dyn Sms>>,
    ) -> Self {
        Self { intake, http, chat, sms, staging: None }
    }

    /// Has the sweep remove old staged files, for a store with no lifecycle rule to do it.
    #[must_use]
    pub fn tidying(self, store: Arc<dyn Store>) -> Self {
        Self { staging: Some(store), ..self }
    }

    /// `None` if nothing is owed.
    async fn lease<S: Stream>(
        &self,
        id: &S::Id,
        deadline: Deadline,
    ) -> Result<Option<Lease<S>>, Fault> {
        match self.intake.journal.claim(id, deadline).await? {
            Claim::Won(lease) => Ok(Some(lease)),
            Claim::Later { wait, .. } => Err(wait),
            Claim::Finished(_) => Ok(None),
        }
    }

    /// The lease gives the request a retry schedule. It does not keep the sender's own retry out.
    async fn finish_request(&self, key: &RequestKey, deadline: Deadline) -> Result<(), Fault> {
        let Some(lease) = self.lease::<Request>(key, deadline).await? else { return Ok(()) };
        let finish = async {
            let state = self.intake.journal.load(key).await?;
            self.intake.finish(key, state, true).await
        };
        match finish.await {
            // Storing the answer ended the lease.
            Ok(_) => Ok(()),
            Err(fault) => lease.finish(Err(fault)).await.map(drop),
        }
    }

    /// Needs no lease, since it only creates streams under derived ids.
    async fn fan_out(&self, id: &NotificationId) -> Result<(), Fault> {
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
