//! The reactions on an upload. Slack removes only twenty a minute, so one that it turns away is
//! left to the sweep, and holds up no bill.

use async_trait::async_trait;
use docket_books::Delivery;
use docket_core::Fault;
use docket_core::ids::DeliveryKey;
use docket_core::job::Deadline;
use docket_core::journal::{ATTEMPTS_MAX, Acquisition, Lease, Stream};
use docket_core::ports::Progress;
use docket_core::summary::Outcome;
use docket_core::upload::MessageRef;
use docket_jobs::Resume;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::pipeline::Pipeline;

/// Exists only for a delivery whose reactions Slack once turned away.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reactions {
    /// The outcomes whose marks may still be there. `None` is the mark of work in progress.
    stale: Vec<Option<Outcome>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum ReactionsEvent {
    Postponed {
        replaces: Option<Outcome>,
    },
    /// Or given up.
    Shown {
        replaces: Option<Outcome>,
    },
}

impl Stream for Reactions {
    const KIND: &'static str = "reactions";
    type Id = DeliveryKey;
    type Event = ReactionsEvent;

    fn apply(&mut self, _: Timestamp, event: &ReactionsEvent) {
        match *event {
            ReactionsEvent::Postponed { replaces } if self.stale.contains(&replaces) => {}
            ReactionsEvent::Postponed { replaces } => self.stale.push(replaces),
            ReactionsEvent::Shown { replaces } => self.stale.retain(|it| *it != replaces),
        }
    }

    fn owes_work(&self) -> bool {
        !self.stale.is_empty()
    }
}

#[async_trait]
impl Resume<Reactions> for Pipeline {
    async fn resume(&self, key: &DeliveryKey, deadline: Deadline) -> Result<(), Fault> {
        match self.journal().acquire::<Reactions>(key, deadline).await? {
            Acquisition::Won(mut lease) => {
                let result = self.replace_stale_marks(&mut lease).await;
                lease.finish(result).await.map(drop)
            }
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Finished(_) => Ok(()),
        }
    }
}

impl Pipeline {
    pub(super) async fn show_outcome(
        &self,
        key: &DeliveryKey,
        message: &MessageRef,
        outcome: Outcome,
        replaces: Option<Outcome>,
    ) -> Result<(), Fault> {
        if self.chat()?.show(message, Progress::Ended { outcome, replaces }).await.is_err() {
            let postponed = ReactionsEvent::Postponed { replaces };
            self.journal().append_if::<Reactions>(key, |_| Some(postponed.clone())).await?;
        }
        Ok(())
    }

    async fn replace_stale_marks(&self, lease: &mut Lease<Reactions>) -> Result<(), Fault> {
        let delivery = self.journal().load::<Delivery>(lease.id()).await?.facts;
        if delivery.owes_work() {
            return Err(Fault::busy(
                "Its outcome is about to change.",
                SignedDuration::from_mins(1),
            ));
        }
        let shown = delivery.upload.and_then(|upload| upload.message).zip(delivery.outcome);
        let shown = shown.filter(|_| lease.exhausted(ATTEMPTS_MAX).is_none());
        while let Some(&replaces) = lease.facts().stale.first() {
            if let Some((message, outcome)) = &shown {
                lease.ensure_time()?;
                self.chat()?.show(message, Progress::Ended { outcome: *outcome, replaces }).await?;
            }
            lease.record([ReactionsEvent::Shown { replaces }]).await?;
        }
        Ok(())
    }
}
