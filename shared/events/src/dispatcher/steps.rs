//! Running a workflow's steps.

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::job::Deadline;
use docket_core::journal::Lease;
use docket_core::text::clip;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::value::RawValue;

use super::{Dispatcher, not_configured};
use crate::config::{Config, NotifyStep, StepAction, TemplateVariables, WorkflowStep};
use crate::event::{Event, MESSAGE_CHARS_MAX, TITLE_CHARS_MAX, is_web_link};
use crate::notifications::NotificationId;
use crate::notifications::{Level, NotificationText};
use crate::runs::RunId;
use crate::runs::{FinishedStep, RunEvent, RunRecord};
use crate::webhook::WebhookCall;
use docket_api::request::missing;
use docket_api::request::{Request, RequestKey};

const RUN_ATTEMPTS: u32 = 3;
const ATTEMPT_TIME: SignedDuration = SignedDuration::from_mins(2);

/// The event that started a run. Serialised, it is the default body of a call.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
struct CallBody<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    id: &'a RequestKey,
    timestamp: Timestamp,
    source: &'a str,
    message: Option<&'a str>,
    title: Option<&'a str>,
    level: Option<Level>,
    link: Option<&'a str>,
    data: &'a RawValue,
}

impl<'a> CallBody<'a> {
    fn of(id: &'a RequestKey, request: &'a Request, event: &'a Event) -> Option<Self> {
        let Event { name, message, title, level, link, data, .. } = event;
        Some(Self {
            name: name.as_deref()?,
            id,
            timestamp: request.received_at,
            source: &request.question.as_ref()?.sender,
            message: message.as_deref(),
            title: title.as_deref(),
            level: message.is_some().then_some(*level),
            link: link.as_deref(),
            data: serde_json::from_str(data.as_deref().unwrap_or("{}")).ok()?,
        })
    }

    fn context(&self) -> TemplateVariables {
        let variables = serde_json::json!({
            "event": self.name, "id": self.id, "timestamp": self.timestamp, "source": self.source,
            "message": self.message, "title": self.title, "level": self.level, "link": self.link,
        });
        TemplateVariables::new(&variables, self.data)
    }
}

impl Dispatcher {
    pub(super) async fn run(&self, id: &RunId, job_deadline: Deadline) -> Result<(), Fault> {
        let now = self.intake.journal.now();
        job_deadline.ensure(now, ATTEMPT_TIME)?;
        let deadline = Deadline(now + ATTEMPT_TIME);
        let Some(mut lease) = self.lease::<RunRecord>(id, deadline).await? else { return Ok(()) };

        let result = match lease.exhausted(RUN_ATTEMPTS) {
            Some(reason) => self.give_up(&mut lease, reason).await,
            None => match self.attempt(&mut lease).await {
                Err(fault) if lease.work().attempts == RUN_ATTEMPTS && !fault.kind.is_waiting() => {
                    self.give_up(&mut lease, fault.message).await
                }
                result => result,
            },
        };
        lease.finish(result).await.map(drop)
    }

    async fn attempt(&self, lease: &mut Lease<RunRecord>) -> Result<(), Fault> {
        let (config, name) = (self.intake.config.current().await?, &lease.facts().workflow);
        let workflow = config.workflow(name).ok_or_else(|| not_configured("workflow", name))?;
        let key = lease.facts().request.clone().ok_or_else(|| missing(lease.id()))?;
        let request = self.intake.journal.load::<Request>(&key).await?.facts;
        let event =
            request.question.as_ref().and_then(Event::asked).ok_or_else(|| missing(&key))?;
        let payload = CallBody::of(&key, &request, &event).ok_or_else(|| missing(&key))?;
        let context = payload.context();

        for step in &workflow.steps {
            if lease.facts().finished_steps.iter().any(|finished| finished.name == step.name) {
                continue;
            }
            let done = self.step(lease, &config, step, &payload, &context).await;
            let detail = done.map_err(|fault| Fault {
                retry_after: fault.retry_after,
                ..Fault::new(fault.kind, format!("Step `{}`: {fault}", step.name))
            })?;
            let finished = FinishedStep { name: step.name.clone(), detail };
            lease.record([RunEvent::StepFinished(finished)]).await?;
        }
        let attempts = lease.work().attempts;
        lease.record([RunEvent::Succeeded { attempts }]).await
    }

    async fn step(
        &self,
        lease: &Lease<RunRecord>,
        config: &Config,
        step: &WorkflowStep,
        payload: &CallBody<'_>,
        context: &TemplateVariables,
    ) -> Result<String, Fault> {
        let (run, now) = (lease.id(), lease.now());
        let time_left = lease.deadline().remaining(now);
        if time_left < SignedDuration::from_secs(1) {
            return Err(Fault::outage("The attempt used up its two minutes before this step."));
        }
        match &step.action {
            StepAction::Notify(notify) => {
                let id = NotificationId::caused_by([run.as_str(), "step", &step.name]);
                let content = render(notify, context)?;
                let channels =
                    notify.channels.clone().unwrap_or_else(|| config.channels_for(notify.level));
                let (source, owner) = (&lease.facts().workflow, lease.facts().owner());
                self.intake.notifications().create(&id, content, source, owner, channels).await?;
                Ok(format!("Made the notification {id}."))
            }
            StepAction::Call(call) => {
                let id = format!("msg_{}", hashed_key([run.as_str(), &step.name]));
                let body = match &call.json {
                    Some(template) => template.render(context)?.to_string(),
                    None => serde_json::to_string(payload).map_err(|_| missing(run))?,
                };
                let url = &call.url.render(context)?;
                let request = WebhookCall { id: &id, url, body, now, time_left };
                call.endpoint.call(self.http.as_ref(), request).await
            }
        }
    }

    /// Nobody watches a list of runs, so a failure is also a notification.
    async fn give_up(&self, lease: &mut Lease<RunRecord>, reason: String) -> Result<(), Fault> {
        let (id, RunRecord { workflow, retries, .. }) = (lease.id(), lease.facts());
        tracing::error!(run.id = %id, workflow, "a run failed");
        let content = NotificationText {
            title: Some(format!("The workflow {workflow} failed")),
            message: format!("{reason}\nTo try again: docket runs retry {id}"),
            level: Level::Error,
            link: None,
        };
        let config = self.intake.config.current().await;
        let channels = config.map(|config| config.channels_for(Level::Error)).unwrap_or_default();
        let notification = NotificationId::caused_by([id.as_str(), "failed", &retries.to_string()]);
        let owner = lease.facts().owner();
        self.intake
            .notifications()
            .create(&notification, content, workflow, owner, channels)
            .await?;
        lease.record([RunEvent::Failed { attempts: RUN_ATTEMPTS, reason }]).await
    }
}

fn render(step: &NotifyStep, context: &TemplateVariables) -> Result<NotificationText, Fault> {
    let title = step.title.as_ref().map(|title| title.render(context)).transpose()?;
    let link = step.link.as_ref().map(|link| link.render(context)).transpose()?;
    let message = clip(step.message.render(context)?.trim(), MESSAGE_CHARS_MAX);
    if message.is_empty() {
        return Err(Fault::misconfigured("The message came out empty. Give it some fixed text."));
    }
    Ok(NotificationText {
        message,
        title: title.map(|title| clip(title.trim(), TITLE_CHARS_MAX)).filter(|it| !it.is_empty()),
        level: step.level,
        link: link.filter(|link| is_web_link(link)),
    })
}
