//! Doing what one person asked, and answering them in private.

use docket_core::decision::{Answer, DecisionRequest, Subject};
use docket_core::job::Deadline;
use docket_core::upload::Person;
use docket_core::{Fault, FaultKind};
use docket_slack::blocks::{Post, Text};
use docket_slack::reply::gist;
use docket_slack::task::{Ask, Task};

use crate::SlackApp;
use crate::commands::{self, Command};

impl SlackApp {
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
            Ask::Form => {
                let advice = "The form did not open in time. Press Edit again.";
                return self.tell(task, &Post::saying(advice)).await;
            }
            Ask::Command { text } if Command::parse(text) == Command::Help => {
                return self.tell(task, &commands::help()).await;
            }
            _ => {}
        }
        let by = match self.reviewer(task).await? {
            Ok(person) => person,
            Err(refusal) => return self.tell(task, &Post::saying(refusal)).await,
        };
        let outcome = match task.ask.clone() {
            Ask::Command { text } => return self.command(task, &text, deadline).await,
            Ask::Decision { id, record, revision, action } => {
                self.decide(task, DecisionRequest { id, record, revision, by, action }).await?
            }
            Ask::Retry { subject } => Some(self.retry(&subject, &by).await?),
            Ask::Home | Ask::Form => None,
        };
        let told = match outcome {
            banner if task.place.channel.is_none() => self.show_home(task, banner).await,
            Some(outcome) => self.tell(task, &outcome).await,
            None => Ok(()),
        };
        // The click is journalled by now, so it must not be reported as having failed.
        match told {
            Err(fault) if fault.kind == FaultKind::Misconfigured && task.ask != Ask::Home => {
                tracing::error!(error = %fault, "a person could not be told what came of their click");
                Ok(())
            }
            told => told,
        }
    }

    /// What to tell the person, if anything. The pipeline updates the reply itself.
    async fn decide(&self, task: &Task, request: DecisionRequest) -> Result<Option<Post>, Fault> {
        let words = match self.desk.decide(&request).await? {
            Answer::Accepted { .. } if task.place.on_reply => return Ok(None),
            Answer::Accepted { .. } => format!("You {} it.", request.action.past_tense()),
            Answer::Refused { reason } => format!("Nothing was changed. {reason}"),
        };
        let record = self.desk.record(&request.record).await?;
        let about = record.map(|record| gist(&record).text("\n")).unwrap_or_default();
        Ok(Some(Post::default().section(about.then(Text::new(words)))))
    }

    async fn retry(&self, subject: &Subject, by: &Person) -> Result<Post, Fault> {
        Ok(Post::saying(match self.desk.retry(subject, by).await? {
            true => "Trying again, from the step that failed.",
            false => "There is nothing to retry: it is finished, or being worked on.",
        }))
    }

    /// In App Home the answer takes the place of the books.
    pub(crate) async fn tell(&self, task: &Task, answer: &Post) -> Result<(), Fault> {
        match task.ask {
            Ask::Home => self.publish(&task.user, answer).await,
            _ => self.slack.tell(&task.user, &task.place, answer).await,
        }
    }
}
