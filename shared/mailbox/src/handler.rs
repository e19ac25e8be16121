//! The mailbox's part in the worker.

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::Delivery;
use docket_core::Fault;
use docket_core::job::Deadline;
use docket_core::journal::Acquisition;
use docket_core::ports::{Announcement, FinishedDelivery, Listener};
use docket_core::upload::Route;
use docket_jobs::{Handler, Registry, Resume};
use jiff::SignedDuration;

use crate::cursor::{MailboxCursor, MailboxEvent, MailboxId, Trouble};
use crate::mailbox::{Mailbox, capped};
use crate::notices::MailNotice;
use crate::poll::Ending;
use crate::senders::Sender;

/// Providers lock an account that keeps offering a wrong password.
const PAUSE: SignedDuration = SignedDuration::from_mins(15);

#[async_trait]
impl Handler for Mailbox {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        registry.add::<Sender>();
        registry.add_resumed_by::<MailboxCursor>(self.clone());
        registry.add_resumed_by::<MailNotice>(self);
    }

    /// A paused mailbox fails every sweep, so that the log and a stack's alarm tell of it.
    async fn sweep(&self, deadline: Deadline) -> Result<(), Fault> {
        if !self.is_set() {
            return Ok(());
        }
        let ((settings, address), now) = (self.settings()?, self.books.journal().now());
        let ending = match self.pause(&address).await? {
            Some(pause) if now.duration_since(pause.tried_at).abs() < PAUSE => Err(pause.fault),
            _ => self.poll(None, deadline).await.ending,
        };
        if let Ok(Ending::Capped { waiting }) = ending {
            tracing::warn!(waiting, "the mailbox has reached its daily cap");
            self.warn(
                &format!("cap/{}", self.books.today()),
                "Mail is waiting",
                capped(settings.daily_cap),
            )
            .await?;
        } else if ending.is_err()
            && let Some(Trouble { fault, since, .. }) = self.pause(&address).await?
        {
            self.warn(
                &format!("pause/{since}"),
                "The mailbox is paused",
                format!("{fault} No mail is lost meanwhile."),
            )
            .await?;
        }
        ending.map(drop)
    }
}

/// A poll that was cut off only needs closing, since the next one goes on from its cursor.
#[async_trait]
impl Resume<MailboxCursor> for Mailbox {
    async fn resume(&self, id: &MailboxId, deadline: Deadline) -> Result<(), Fault> {
        match self.books.journal().acquire::<MailboxCursor>(id, deadline).await? {
            Acquisition::Finished(_) => Ok(()),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Won(mut lease) => {
                let ended = lease.record([MailboxEvent::Ended { fault: None }]).await;
                lease.finish(ended).await.map(drop)
            }
        }
    }
}

#[async_trait]
impl Listener for Mailbox {
    async fn announce(&self, announcement: &Announcement) -> Result<(), Fault> {
        Sender::learn(self.books.journal(), announcement).await
    }

    async fn delivery_finished(&self, delivery: &FinishedDelivery) -> Result<(), Fault> {
        if delivery.submitter.route != Route::Email {
            return Ok(());
        }
        // Mail to a Slack channel's own address has its reply there.
        match self.books.journal().load::<Delivery>(&delivery.key).await?.facts.upload {
            Some(upload) if upload.message.is_none() => self.report(delivery).await,
            _ => Ok(()),
        }
    }
}
