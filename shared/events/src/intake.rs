//! Taking in a request: journal it, do its work, store the answer.
//!
//! No lease is taken. Every effect is a create under an id derived from the request, so racing
//! and repeated requests all do the work, and the first answer stored is everyone's.

use std::sync::Arc;

use async_trait::async_trait;
use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::journal::{Journal, State};
use docket_core::ports::{Announcement, Listener, Queue, Secrets};
use docket_pipeline::Desk;
use serde::Serialize;
use utoipa::ToSchema;

use crate::config::ConfigSource;
use crate::documents::DocumentReceipt;
use crate::event::Event;
use crate::queueing::{open_once, wake};
use crate::request::{Answer, Arrival, Ask, Plan, Request, RequestEvent, RequestKey};
use crate::runs::{RunEvent, RunRecord};
use crate::{Credential, Error, NotificationId, Notifications, Reference, RunId};

const ACCEPTED: u16 = 202;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Receipt {
    pub answer: Answer,
    pub is_replay: bool,
    /// The reference was first used with another body, and this one was not acted on.
    pub is_mismatch: bool,
}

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
    pub(crate) desk: Desk,
}

impl Intake {
    /// The configuration is read from `secrets` at first use, and again whenever it changes.
    pub fn new(
        journal: Journal,
        queue: Arc<dyn Queue>,
        secrets: Arc<dyn Secrets>,
        desk: Desk,
    ) -> Self {
        Self { journal, queue, config: Arc::new(ConfigSource::new(secrets)), desk }
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn notifications(&self) -> Notifications {
        Notifications::new(self.journal.clone(), self.queue.clone())
    }

    pub fn runs(&self) -> crate::Runs {
        crate::Runs::new(self.journal.clone(), self.queue.clone())
    }

    pub async fn post_event(
        &self,
        credential: &Credential,
        reference: Option<&Reference>,
        body: &[u8],
    ) -> Result<Receipt, Error> {
        let event = Event::parse(body)?;
        let body_hash = ContentHash::of(body);
        // A broken configuration must not stop the arrival being journalled, or a replay.
        let plan = self.plan(&event).await.ok();
        let arrival = Arrival {
            sender: credential.key.name.clone(),
            reference: reference.map(|reference| reference.as_str().to_owned()),
            body_hash,
            ask: Ask::Event(Box::new(event)),
        };
        let key = RequestKey::event(&credential.id, reference, body_hash);
        self.receive(&key, arrival, plan, credential.key.strict).await
    }

    pub(crate) async fn receive(
        &self,
        key: &RequestKey,
        arrival: Arrival,
        plan: Option<Plan>,
        strict: bool,
    ) -> Result<Receipt, Error> {
        let body_hash = arrival.body_hash;
        let arrive = |seen: &State<Request>| match &seen.facts.arrival {
            None => (opening(&arrival, &plan), (true, false)),
            Some(first) if first.body_hash == body_hash => (Vec::new(), (false, false)),
            Some(_) => {
                (vec![RequestEvent::Mismatched { body_hash, refused: strict }], (false, true))
            }
        };
        let (state, (is_first, is_mismatch)) = self.journal.open(key, arrive).await?;
        if is_mismatch && strict {
            return Err(Error::invalid(
                Reference::HEADER,
                "This `Idempotency-Key` was first used with another body, and the API key is \
                 strict. Send the first body again, or use a new `Idempotency-Key`.",
            ));
        }
        let (request, stored_answer) = self.finish(key, state, false).await?;
        let is_first_answer = stored_answer || is_first && request.is_answered_by_worker;
        let answer = request.answer.ok_or_else(|| missing(key))?;
        Ok(Receipt { answer, is_replay: is_mismatch || !is_first_answer, is_mismatch })
    }

    /// Does whatever the request still owes. Says whether this call stored the answer.
    pub(crate) async fn finish(
        &self,
        key: &RequestKey,
        mut state: State<Request>,
        by_worker: bool,
    ) -> Result<(Request, bool), Fault> {
        let (Some(arrival), None) = (state.facts.arrival.clone(), &state.facts.answer) else {
            return Ok((state.facts, false));
        };
        let body = match &arrival.ask {
            Ask::Event(event) => {
                state = self.planned(key, state, event).await?;
                let plan = state.facts.plan.clone().unwrap_or_default();
                serde_json::to_string(&self.carry_out(key, &arrival.sender, event, plan).await?)
            }
            Ask::Document(upload) => {
                self.desk.admit(upload).await?;
                serde_json::to_string(&DocumentReceipt::of(key))
            }
        };
        let answer = Answer { status: ACCEPTED, body: body.map_err(|_| missing(key))? };
        let if_unanswered = |seen: &State<Request>| match seen.facts.answer {
            None => (vec![RequestEvent::Answered { answer: answer.clone(), by_worker }], true),
            Some(_) => (Vec::new(), false),
        };
        let (state, is_stored) = self.journal.update_from(key, state, if_unanswered).await?;
        Ok((state.facts, is_stored))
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
        let mut notification_id = None;
        if let Some(content) = event.content() {
            let id = notification_id.insert(NotificationId::caused_by([key.as_str()]));
            self.notifications().create(id, content, sender, plan.channels).await?;
        }
        let mut runs = Vec::new();
        for workflow in plan.workflows {
            let id = RunId::of(key, &workflow);
            let event = event.name.clone().unwrap_or_default();
            let queued = RunEvent::Queued { workflow, event, request: key.clone() };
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
        let arrival = Arrival {
            sender: "docket".to_owned(),
            reference: Some(announcement.id.clone()),
            body_hash: ContentHash::of(announcement.id.as_bytes()),
            ask: Ask::Event(Box::new(event)),
        };
        let key = RequestKey::announcement(&announcement.id);
        let state = self.journal.create::<Request>(&key, &opening(&arrival, &plan)).await?;
        wake(self.queue.as_ref(), &key, &state).await
    }
}

fn opening(arrival: &Arrival, plan: &Option<Plan>) -> Vec<RequestEvent> {
    let planned = plan.clone().map(RequestEvent::Planned);
    [RequestEvent::Received(arrival.clone())].into_iter().chain(planned).collect()
}

pub(crate) fn missing(id: &dyn std::fmt::Display) -> Fault {
    Fault::misconfigured(format!(
        "The journal's record of {id} is incomplete. Run `docket verify`."
    ))
}
