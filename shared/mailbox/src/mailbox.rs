//! The mailbox's part in the worker.

use std::sync::Arc;

use async_trait::async_trait;
use docket_books::{Books, Delivery};
use docket_core::job::Deadline;
use docket_core::journal::Acquisition;
use docket_core::ports::{Announcement, Chat, FinishedDelivery, Listener, Store};
use docket_core::upload::Route;
use docket_core::{Fault, FaultKind};
use docket_jobs::{Handler, Registry, Resume};
use jiff::SignedDuration;

use crate::address::Address;
use crate::cursor::{Cursor, CursorEvent, MailboxId, Trouble};
use crate::notices::MailNotice;
use crate::poll::Ending;
use crate::senders::Sender;
use crate::server::MailServer;
use crate::settings::MailSettings;

/// Providers lock an account that keeps offering a wrong password.
const PAUSE: SignedDuration = SignedDuration::from_mins(15);

pub struct Mailbox {
    pub books: Books,
    pub store: Arc<dyn Store>,
    pub server: Arc<dyn MailServer>,
    pub chat: Option<Arc<dyn Chat>>,
}

impl Mailbox {
    pub fn is_set(&self) -> bool {
        let settings = self.books.settings();
        settings.text("mailbox").is_some() && !settings.is_turned_off("mailbox")
    }

    /// Read at each use, so that a mistake in them holds up only the mail.
    pub(crate) fn settings(&self) -> Result<(MailSettings, Address), Fault> {
        let settings = MailSettings::of(self.books.settings())?;
        let unset = "No mailbox is set. Set DOCKET_MAILBOX, or a stack's Mailbox parameter, like \
                     imaps://USER@HOST/FOLDER.";
        let address = settings.address.clone().ok_or_else(|| Fault::misconfigured(unset))?;
        Ok((settings, address))
    }

    /// Signs in and opens the folder. Gives the mailbox's name.
    pub async fn try_login(&self) -> Result<String, Fault> {
        let (_, address) = self.settings()?;
        self.server.open(&address).await.map(|_| address.to_string())
    }

    /// Why mail is waiting, if the journal knows of a reason.
    pub async fn hold_up(&self) -> Result<Option<String>, Fault> {
        let (settings, address) = self.settings()?;
        let cursor = self.books.journal().load::<Cursor>(&Cursor::id(&address)).await?.facts;
        let is_capped = cursor.taken_on(self.books.today()) >= settings.daily_cap;
        let trouble = cursor.trouble.map(|it| format!("The last poll failed. {}", it.fault));
        Ok(trouble.or_else(|| is_capped.then(|| capped(settings.daily_cap))))
    }

    async fn pause(&self, address: &Address) -> Result<Option<Trouble>, Fault> {
        let cursor = self.books.journal().load::<Cursor>(&Cursor::id(address)).await?.facts;
        Ok(cursor.trouble.filter(|it| it.fault.kind == FaultKind::Misconfigured))
    }
}

fn capped(cap: u32) -> String {
    format!(
        "Today's limit of {cap} emails is reached, so further mail waits for tomorrow. To take it now, raise mail-daily-cap."
    )
}

#[async_trait]
impl Handler for Mailbox {
    fn register(self: Arc<Self>, registry: &mut Registry) {
        registry.add::<Sender>();
        registry.add_resumed_by::<Cursor>(self.clone());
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
impl Resume<Cursor> for Mailbox {
    async fn resume(&self, id: &MailboxId, deadline: Deadline) -> Result<(), Fault> {
        match self.books.journal().acquire::<Cursor>(id, deadline).await? {
            Acquisition::Finished(_) => Ok(()),
            Acquisition::Later { wait, .. } => Err(wait),
            Acquisition::Won(mut lease) => {
                let ended = lease.record([CursorEvent::Ended { fault: None }]).await;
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
