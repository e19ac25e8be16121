//! The mailbox that the books' settings name, and how it stands.

use std::sync::Arc;

use docket_books::Books;
use docket_core::ports::{Chat, Store};
use docket_core::{Fault, FaultKind};

use crate::address::Address;
use crate::cursor::{MailboxCursor, Trouble};
use crate::server::MailServer;
use crate::settings::MailSettings;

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
        let cursor =
            self.books.journal().load::<MailboxCursor>(&MailboxCursor::id(&address)).await?.facts;
        let is_capped = cursor.taken_on(self.books.today()) >= settings.daily_cap;
        let trouble = cursor.trouble.map(|it| format!("The last poll failed. {}", it.fault));
        Ok(trouble.or_else(|| is_capped.then(|| capped(settings.daily_cap))))
    }

    pub(crate) async fn pause(&self, address: &Address) -> Result<Option<Trouble>, Fault> {
        let cursor =
            self.books.journal().load::<MailboxCursor>(&MailboxCursor::id(address)).await?.facts;
        Ok(cursor.trouble.filter(|it| it.fault.kind == FaultKind::Misconfigured))
    }
}

pub(crate) fn capped(cap: u32) -> String {
    format!(
        "Today's limit of {cap} emails is reached, so further mail waits for tomorrow. To take it now, raise mail-daily-cap."
    )
}
