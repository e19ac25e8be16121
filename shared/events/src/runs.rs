//! Runs: one workflow, started by one event.

use std::sync::Arc;

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::journal::{Index, Journal, Listing, Paged, Query, State, Stream, sortable_time};
use docket_core::ports::Queue;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::queueing::wake_unless_started;
use docket_api::request::RequestKey;
use docket_api::{Credential, Error, Paging};

docket_core::identity!(RunId);

impl RunId {
    pub(crate) fn of(request: &RequestKey, workflow: &str) -> Self {
        Self(format!("run_{}", hashed_key([request.as_str(), workflow])))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// Queued, running, or waiting for its next attempt.
    #[default]
    Pending,
    Succeeded,
    Failed,
}

impl RunStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
        }
    }

    fn partition(self) -> String {
        format!("run/{}", self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FinishedStep {
    pub name: String,
    /// The endpoint's status, or the notification's id.
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    Queued { workflow: String, event: String, request: RequestKey, owner: Option<Person> },
    StepFinished(FinishedStep),
    Succeeded { attempts: u32 },
    Failed { attempts: u32, reason: String },
    Retried { by: String },
}

/// It holds no step definitions. They carry secrets, and a retry should use the mended ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunRecord {
    pub workflow: String,
    pub event: String,
    pub request: Option<RequestKey>,
    /// Who sent the event. Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner: Option<Person>,
    pub queued_at: Timestamp,
    pub finished_steps: Vec<FinishedStep>,
    pub status: RunStatus,
    /// Of the rounds that have ended. A retry starts a new round.
    pub attempts_spent: u32,
    pub failure: Option<String>,
    pub retries: u32,
    pub ended_at: Option<Timestamp>,
}

impl RunRecord {
    pub(crate) fn owner(&self) -> Person {
        self.owner.clone().unwrap_or_else(Person::docket)
    }
}

impl Stream for RunRecord {
    const KIND: &'static str = "run";
    type Id = RunId;
    type Event = RunEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &RunEvent) {
        match event.clone() {
            RunEvent::Queued { workflow, event, request, owner } => {
                let request = Some(request);
                *self = Self { workflow, event, request, owner, queued_at: at, ..Self::default() };
            }
            RunEvent::StepFinished(step) => self.finished_steps.push(step),
            RunEvent::Succeeded { attempts } => {
                (self.status, self.ended_at) = (RunStatus::Succeeded, Some(at));
                self.attempts_spent += attempts;
            }
            RunEvent::Failed { attempts, reason } => {
                (self.status, self.ended_at) = (RunStatus::Failed, Some(at));
                self.failure = Some(reason);
                self.attempts_spent += attempts;
            }
            RunEvent::Retried { .. } => {
                (self.status, self.ended_at, self.failure) = (RunStatus::Pending, None, None);
                self.retries += 1;
            }
        }
    }

    fn owes_work(&self) -> bool {
        self.request.is_some() && self.status == RunStatus::Pending
    }

    fn listings(&self) -> Vec<Listing> {
        let position = sortable_time(self.queued_at);
        vec![Listing { index: Index::Status, partition: self.status.partition(), position }]
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Run {
    #[schema(value_type = String)]
    pub id: RunId,
    pub workflow: String,
    pub event: String,
    #[schema(value_type = String)]
    pub event_id: RequestKey,
    pub status: RunStatus,
    pub attempts: u32,
    pub finished_steps: Vec<FinishedStep>,
    /// Why the run, or its latest attempt, failed.
    pub error: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub queued_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
}

impl Run {
    fn of(id: RunId, State { facts, work, .. }: State<RunRecord>) -> Option<Self> {
        Some(Self {
            id,
            workflow: facts.workflow,
            event: facts.event,
            event_id: facts.request?,
            status: facts.status,
            attempts: facts.attempts_spent + work.attempts,
            finished_steps: facts.finished_steps,
            error: facts.failure.or(work.fault.map(|fault| fault.message)),
            queued_at: facts.queued_at,
            ended_at: facts.ended_at,
        })
    }
}

#[derive(Clone)]
pub struct Runs {
    journal: Journal,
    queue: Arc<dyn Queue>,
    only_of: Option<Person>,
}

impl Runs {
    /// All of them.
    pub fn new(journal: Journal, queue: Arc<dyn Queue>) -> Self {
        Self { journal, queue, only_of: None }
    }

    /// To this key, those that it may not see do not exist.
    #[must_use]
    pub fn seen_by(self, credential: &Credential) -> Self {
        Self { only_of: credential.confined_to(), ..self }
    }

    fn shows(&self, run: &RunRecord) -> bool {
        self.only_of.as_ref().is_none_or(|person| person.is(&run.owner()))
    }

    fn view(&self, id: RunId, state: State<RunRecord>) -> Option<Run> {
        self.shows(&state.facts).then(|| Run::of(id, state))?
    }

    pub async fn list(
        &self,
        status: Option<RunStatus>,
        paging: &Paging,
    ) -> Result<Paged<Run>, Error> {
        let by_status = |status: RunStatus| Query::partition(Index::Status, status.partition());
        let partition = status.map_or_else(Query::all::<RunRecord>, by_status);
        let view =
            |id, state| self.view(id, state).filter(|run| status.is_none_or(|it| it == run.status));
        paging.read(&self.journal, partition, view).await
    }

    pub async fn get(&self, id: &RunId) -> Result<Option<Run>, Fault> {
        Ok(self.view(id.clone(), self.journal.load(id).await?))
    }

    /// Gives a failed run three more attempts, and says whether it had failed. Any other run is
    /// left as it is.
    pub async fn retry(&self, id: &RunId, by: &str) -> Result<Option<(Run, bool)>, Fault> {
        let retry = |seen: &State<RunRecord>| {
            let has_failed = self.shows(&seen.facts) && seen.facts.status == RunStatus::Failed;
            has_failed.then(|| RunEvent::Retried { by: by.to_owned() })
        };
        let (state, had_failed) = self.journal.append_if(id, retry).await?;
        wake_unless_started(self.queue.as_ref(), id, &state).await?;
        Ok(self.view(id.clone(), state).map(|run| (run, had_failed)))
    }
}
