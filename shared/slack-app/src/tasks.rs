//! Doing what one person asked, and answering them in private.

use docket_books::{Actor, Error, Waiting};
use docket_core::decision::{DecisionRequest, Subject};
use docket_core::ids::UserId;
use docket_core::job::Deadline;
use docket_core::ports::Chat;
use docket_core::{Fault, FaultKind};
use docket_slack::blocks::Post;
use docket_slack::task::{Intent, Task};

use crate::SlackApp;
use crate::commands::{self, SlashCommand};

impl SlackApp {
    pub(crate) async fn actor(&self, id: &UserId) -> Result<Actor, Error> {
        Ok(self.books.actor(self.slack.member(id).await?.into())?)
    }

    pub(crate) async fn perform(&self, task: &Task, deadline: Deadline) -> Result<(), Fault> {
        match self.attempt(task, deadline).await {
            // Only an operator can mend this, so the person should not be left waiting.
            Err(fault) if fault.kind == FaultKind::Misconfigured => {
                tracing::error!(error = %fault, "a request from Slack could not be carried out");
                let apology = Post::saying(format!("Docket could not do that. {fault}"));
                self.tell(task, &apology).await.map_err(|_| fault)
            }
            result => result,
        }
    }

    pub(crate) async fn attempt(&self, task: &Task, deadline: Deadline) -> Result<(), Fault> {
        match &task.ask {
            Intent::Form => {
                let advice = "The form did not open in time. Press Edit again.";
                return self.tell(task, &Post::saying(advice)).await;
            }
            Intent::Command { text } if SlashCommand::parse(text) == SlashCommand::Help => {
                return self.tell(task, &commands::help()).await;
            }
            _ => {}
        }
        let actor = match self.actor(&task.user).await {
            Ok(actor) => actor,
            Err(error) => return self.tell(task, &denied(error)?).await,
        };
        let outcome = match task.ask.clone() {
            Intent::Command { text } => match self.command(task, &actor, &text, deadline).await {
                Ok(None) => return Ok(()),
                Ok(Some(answer)) => return self.tell(task, &answer).await,
                Err(error) => return self.tell(task, &denied(error)?).await,
            },
            Intent::Decision { id, record, revision, action } => {
                let request = DecisionRequest { id, record, revision, action, reason: None };
                self.decide(task, &actor, request).await?
            }
            Intent::Retry { subject } => Some(self.retry(&actor, &subject).await.or_else(denied)?),
            Intent::Home | Intent::Form => None,
        };
        let told = match outcome {
            banner if task.place.channel.is_none() => self.show_home(task, &actor, banner).await,
            Some(outcome) => self.tell(task, &outcome).await,
            None => Ok(()),
        };
        // The click is journalled by now, so it must not be reported as having failed.
        match told {
            Err(fault) if fault.kind == FaultKind::Misconfigured && task.ask != Intent::Home => {
                tracing::error!(error = %fault, "a person could not be told what came of their click");
                Ok(())
            }
            told => told,
        }
    }

    /// Reviews and failures, oldest first.
    pub(crate) async fn waiting(&self, actor: &Actor) -> Result<Vec<Waiting>, Fault> {
        Ok(self.books.waiting(actor).await?.into_iter().filter(Waiting::needs_a_person).collect())
    }

    async fn retry(&self, actor: &Actor, subject: &Subject) -> Result<Post, Error> {
        Ok(Post::saying(match self.books.retry(actor, subject).await? {
            true => "Trying again, from the step that failed.",
            false => "There is nothing to retry: it is finished, or being worked on.",
        }))
    }

    /// In App Home the answer takes the place of the books.
    pub(crate) async fn tell(&self, task: &Task, answer: &Post) -> Result<(), Fault> {
        match task.ask {
            Intent::Home => self.publish(&task.user, answer).await,
            _ => self.slack.tell(&task.user, &task.place, answer).await,
        }
    }
}

/// A denial is an answer. Only a fault brings the task back.
fn denied(error: Error) -> Result<Post, Fault> {
    match error {
        Error::Denied(denial) => Ok(Post::saying(denial.reason)),
        Error::Fault(fault) => Err(fault),
    }
}
