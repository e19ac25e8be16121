//! Someone at a terminal, whose command does its own work beside the workers.

use docket_app::{Finishing, Ports};
use docket_books::Caller;
use docket_books::originals::store_original;
use docket_core::Fault;
use docket_core::correction::Correction;
use docket_core::decision::{Action, DecisionRequest, Verb};
use docket_core::ids::RequestId;
use docket_core::record::Status;
use docket_core::summary::{Outcome, Summary};
use docket_core::upload::{Person, Route};
use jiff::SignedDuration;

use crate::office::Office;
use crate::papers::Paper;
use crate::workload::{BUSY_TIME, Cast};

impl Office {
    pub async fn command(&self) -> Result<Finishing, Fault> {
        let operator = Caller::Operator(Person::new(Route::Command, "pat"));
        let actor = self.ports.books().await?.actor(operator).unwrap();
        let ports = Ports { is_folder: true, ..self.ports.clone() };
        Finishing::new(&ports, self.adapters.clone(), 2, actor).await
    }

    /// What `docket file` does.
    pub async fn file(&self, name: &str, paper: &Paper) -> Result<Vec<Summary>, Fault> {
        let command = self.command().await?;
        let source = store_original(self.ports.store.as_ref(), paper.bytes()).await?;
        let summaries = command.file(&command.upload_of(name, source, None), || ()).await?;
        command.finisher.catch_up().await.ok();
        command.follow_up().await;
        Ok(summaries)
    }
}

impl Cast {
    /// Runs the command again until it reports no failure.
    pub async fn file_by_command(&self, paper: Paper) {
        let name = format!("scan {}.pdf", self.diary.papers.all().len());
        self.diary.papers.keep(paper.clone());
        loop {
            let (office, name, sent) = (self.office.clone(), name.clone(), paper.clone());
            let printed = self.office.process(async move { office.file(&name, &sent).await }).await;
            let outcome = printed.and_then(|it| it.ok()?.first()?.outcome);
            if outcome.is_some_and(|it| it != Outcome::Failed) {
                let record = self.office.record(&paper.record());
                if record.is_none_or(|it| it.revision == 0 && it.status == Status::InProgress) {
                    self.office.complaints.keep(format!("{outcome:?} was printed too soon"));
                }
                return;
            }
            self.dawdle(SignedDuration::from_mins(10)).await;
        }
    }

    /// Takes whichever decision `docket show` offers, on a record that may have changed since.
    pub async fn review_by_command(self) {
        let chaos = &self.office.chaos;
        for turn in 0..3 {
            self.dawdle(BUSY_TIME / 3).await;
            let papers = self.diary.papers.all();
            let paper = papers.get(chaos.below(papers.len().max(1)));
            let Some(record) = paper.and_then(|it| self.office.record(&it.record())) else {
                continue;
            };
            let total = format!("{}.25", 200 + chaos.below(2)).parse().ok();
            let changes = Box::new(Correction { total, ..Correction::default() });
            let verb = record.actions.get(chaos.below(record.actions.len().max(1)));
            let (button, action) = match (verb, record.status.matches().next().cloned()) {
                (Some(Verb::Approve), None) => ("approve", Action::Approve),
                (Some(Verb::Approve), Some(_)) => ("file_anyway", Action::Approve),
                (Some(Verb::Correct), _) => ("edit", Action::Correct { changes }),
                (Some(Verb::Reject), _) => ("reject", Action::Reject),
                (Some(Verb::Void), _) => ("void", Action::Void),
                (Some(Verb::Reopen), _) => ("reopen", Action::Reopen),
                (Some(Verb::SameBill), Some(of)) => ("same_bill", Action::SameBill { of }),
                (Some(Verb::Replace), Some(earlier)) => ("replace", Action::Replace { earlier }),
                _ => continue,
            };
            self.dawdle(SignedDuration::from_secs(10)).await;
            self.diary.clicks.keep((record.id.clone(), button.to_owned()));
            let (id, office) = (RequestId::new(format!("command/{turn}")), self.office.clone());
            let request = DecisionRequest {
                id,
                record: record.id,
                revision: record.revision,
                action,
                reason: None,
            };
            let decide = async move {
                let command = office.command().await.ok()?;
                command.decide(&request).await.ok();
                command.follow_up().await;
                Some(())
            };
            self.office.process(decide).await;
        }
    }
}
