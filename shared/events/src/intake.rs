//! Taking in an event, from a caller or from the pipeline: journal it, do its work, store the answer.

use std::sync::Arc;

use async_trait::async_trait;
use docket_api::input::canonical_hash;
use docket_api::request::{
    Finished, KeyedRequest, Plan, Request, RequestEvent, Requested, answer, missing,
};
use docket_api::{Credential, Error, IdempotencyKey, Receipt, RequestKey};
use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::journal::{Journal, State};
use docket_core::ports::{Announcement, Listener, Queue, Secrets};
use docket_core::upload::{Person, Route};
use serde::Serialize;
use utoipa::ToSchema;

use crate::config::ConfigSource;
use crate::event::Event;
use crate::notifications::{NotificationId, Notifications};
use crate::queueing::{open_once, wake_unless_started};
use crate::runs::{RunEvent, RunId, RunRecord, Runs};

#[derive(Serialize, ToSchema)]
pub struct EventReceipt {
    #[schema(value_type = String)]
    event_id: RequestKey,
    /// Null if there was no message.
    #[schema(value_type = Option<String>, required)]
    notification_id: Option<NotificationId>,
    workflows_queued: usize,
    /// The id of each queued run.
    #[schema(value_type = Vec<String>)]
    runs: Vec<RunId>,
    /// Present when the event matched no workflow.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// Present when the body had fields that Docket does not know.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    ignored_fields: Vec<String>,
}

#[derive(Clone)]
pub struct Intake {
    pub(crate) journal: Journal,
    pub(crate) queue: Arc<dyn Queue>,
    pub(crate) config: Arc<ConfigSource>,
}

impl Intake {
    /// The configuration is read from `secrets` at first use, and again whenever it changes.
    pub fn new(journal: Journal, queue: Arc<dyn Queue>, secrets: Arc<dyn Secrets>) -> Self {
        Self { journal, queue, config: Arc::new(ConfigSource::new(secrets)) }
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn notifications(&self) -> Notifications {
        Notifications::new(self.journal.clone(), self.queue.clone())
    }

    pub fn runs(&self) -> Runs {
        Runs::new(self.journal.clone(), self.queue.clone())
    }

    pub async fn post_event(
        &self,
        credential: &Credential,
        reference: Option<&IdempotencyKey>,
        body: &[u8],
    ) -> Result<Receipt, Error> {
        let event = Event::parse(body)?;
        let body_hash = self.body_hash(credential, reference, body).await?;
        // A broken configuration must not stop the arrival being journalled, or a replay.
        let plan = self.plan(&event).await.ok();
        let question = KeyedRequest {
            sender: credential.key.name.clone(),
            reference: reference.map(|reference| reference.as_str().to_owned()),
            body_hash,
            ask: Requested::Event(serde_json::json!(event)),
        };
        let key = RequestKey::event(&credential.id, reference, body_hash);
        let received = question.receive(&self.journal, &key, plan, credential.key.strict).await?;
        received.receipt(&key, self.finish(&key, received.state.clone(), false).await?)
    }

    /// A request that was stored under the hash of its very bytes, as in format 1, keeps that hash.
    async fn body_hash(
        &self,
        credential: &Credential,
        reference: Option<&IdempotencyKey>,
        body: &[u8],
    ) -> Result<ContentHash, Fault> {
        let (as_sent, canonical) = (ContentHash::of(body), canonical_hash(body));
        if as_sent == canonical {
            return Ok(canonical);
        }
        let key = RequestKey::event(&credential.id, reference, as_sent);
        let first = self.journal.load::<Request>(&key).await?.facts.question;
        Ok(if first.is_some_and(|it| it.body_hash == as_sent) { as_sent } else { canonical })
    }

    /// Does whatever the request still owes.
    pub(crate) async fn finish(
        &self,
        key: &RequestKey,
        state: State<Request>,
        by_worker: bool,
    ) -> Result<Finished, Fault> {
        let (Some(question), None) = (state.facts.question.clone(), &state.facts.answer) else {
            return Ok((state.facts, false));
        };
        let event = Event::asked(&question).ok_or_else(|| missing(key))?;
        let state = self.planned(key, state, &event).await?;
        let plan = state.facts.plan.clone().unwrap_or_default();
        let receipt = self.carry_out(key, &question.sender, &event, plan).await?;
        answer(&self.journal, key, state, &receipt, by_worker).await
    }

    async fn plan(&self, event: &Event) -> Result<Plan, Fault> {
        Ok(self.config.current().await?.plan(event))
    }

    async fn planned(
        &self,
        key: &RequestKey,
        state: State<Request>,
        event: &Event,
    ) -> Result<State<Request>, Fault> {
        if state.facts.plan.is_some() {
            return Ok(state);
        }
        let planned = RequestEvent::Planned(self.plan(event).await?);
        let if_unplanned = |seen: &State<Request>| {
            (Vec::from_iter(seen.facts.plan.is_none().then(|| planned.clone())), ())
        };
        Ok(self.journal.update_from(key, state, if_unplanned).await?.0)
    }

    async fn carry_out(
        &self,
        key: &RequestKey,
        sender: &str,
        event: &Event,
        plan: Plan,
    ) -> Result<EventReceipt, Fault> {
        let owner =
            if event.is_dockets_own() { Person::docket() } else { Person::new(Route::Api, sender) };
        let mut notification_id = None;
        if let Some(content) = event.content() {
            let id = notification_id.insert(NotificationId::caused_by([key.as_str()]));
            self.notifications().create(id, content, sender, owner.clone(), plan.channels).await?;
        }
        let mut runs = Vec::new();
        for workflow in plan.workflows {
            let id = RunId::of(key, &workflow);
            let event = event.name.clone().unwrap_or_default();
            let (request, owner) = (key.clone(), Some(owner.clone()));
            let queued = RunEvent::Queued { workflow, event, request, owner };
            open_once::<RunRecord>(&self.journal, self.queue.as_ref(), &id, queued).await?;
            runs.push(id);
        }
        let unmatched = event.name.as_ref().filter(|_| runs.is_empty());
        Ok(EventReceipt {
            event_id: key.clone(),
            notification_id,
            workflows_queued: runs.len(),
            runs,
            note: unmatched.map(|name| format!("No workflow matches the event `{name}`.")),
            ignored_fields: event.ignored_fields.clone(),
        })
    }
}

#[async_trait]
impl Listener for Intake {
    /// Touches neither journal nor queue when no workflow matches. If the configuration cannot be
    /// read, the event waits in the journal until it can, and the books go on.
    async fn announce(&self, announcement: &Announcement) -> Result<(), Fault> {
        let event = Event::announcing(announcement);
        let plan = self.plan(&event).await.ok();
        if plan.as_ref().is_some_and(|plan| plan.workflows.is_empty()) {
            return Ok(());
        }
        let question = KeyedRequest {
            sender: "docket".to_owned(),
            reference: Some(announcement.id.clone()),
            body_hash: ContentHash::of(announcement.id.as_bytes()),
            ask: Requested::Event(serde_json::json!(event)),
        };
        let key = RequestKey::announcement(&announcement.id);
        let state = self.journal.create::<Request>(&key, &question.opening(&plan)).await?;
        wake_unless_started(self.queue.as_ref(), &key, &state).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch::DispatchId;

    #[test]
    fn derived_ids_keep_their_encoding() {
        let (reference, body) = (IdempotencyKey::parse(b"a-1").unwrap(), ContentHash::of(b"abc"));
        let key = RequestKey::event("k", Some(&reference), body);
        let notification = NotificationId::caused_by([key.as_str()]);
        assert_eq!(key.as_str(), "evt_b453b94a8cd8c609e650b76e6af0322a");
        assert_eq!(
            RequestKey::event("k", None, body).as_str(),
            "evt_a6af6cd55440faff5de4b96e17ea9050"
        );
        assert_eq!(RequestKey::announcement("a").as_str(), "evt_1704980b2d7035ed536fd5c5a61ed753");
        assert_eq!(notification.as_str(), "ntf_eea8bab428d3c4d8c4ebae8a77047d21");
        assert_eq!(RunId::of(&key, "w").as_str(), "run_828065eb442442b1e0614630d96bfee4");
        assert_eq!(
            DispatchId::of(&notification, "c").as_str(),
            "msg_b0a9c954cf005fd57045ba25b39892a6"
        );
    }
}
