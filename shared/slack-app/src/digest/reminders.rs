//! Telling each card's holder, in private, which of its payments lack a receipt.

use std::collections::BTreeSet;

use docket_books::{Error, TransactionFilter, TransactionStatus};
use docket_core::Fault;
use docket_core::ids::UserId;
use docket_core::journal::{State, Stream};
use docket_slack::blocks::RichText;
use docket_slack::task::Surface;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::SlackApp;
use crate::payments::missing_receipts;

const DAYS_BETWEEN: i32 = 7;
const ADVICE: &str =
    "These are on your card. Drop their receipts in one of Docket's intake channels.";

docket_core::identity!(HolderId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reminders {
    latest: Option<Date>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ReminderEvent {
    /// Journalled before it is sent: a lost reminder is better than two.
    Reminding { on: Date },
}

impl Stream for Reminders {
    const KIND: &'static str = "reminders";
    type Id = HolderId;
    type Event = ReminderEvent;

    fn apply(&mut self, _: Timestamp, ReminderEvent::Reminding { on }: &ReminderEvent) {
        self.latest = Some(*on);
    }
}

impl SlackApp {
    /// One holder's trouble holds up no other.
    pub(super) async fn remind_holders(&self) -> Result<(), Fault> {
        let accounts = self.books.bank(&self.books.docket_itself()).await?.accounts;
        let holders: BTreeSet<_> = accounts.values().filter_map(|it| it.holder.clone()).collect();
        let mut result = Ok(());
        for holder in holders {
            let held = accounts.iter().filter(|(_, it)| it.holder.as_ref() == Some(&holder));
            let cards = held.map(|(name, _)| name.clone()).collect();
            // Someone who has left, or is from outside, is denied, and told nothing.
            if let Err(Error::Fault(fault)) = self.remind(&holder, cards).await {
                result = Err(fault);
            }
        }
        result
    }

    async fn remind(&self, holder: &UserId, cards: Vec<String>) -> Result<(), Error> {
        let (id, on) = (HolderId::new(holder.as_str()), self.books.today());
        // A date far ahead came from a wrong clock, and must not silence the reminders until then.
        let is_due = |seen: &State<Reminders>| {
            seen.facts.latest.is_none_or(|latest| (on - latest).get_days().abs() >= DAYS_BETWEEN)
        };
        if !is_due(&self.journal().load(&id).await?) {
            return Ok(());
        }
        let statuses = vec![TransactionStatus::Missing];
        let filter = TransactionFilter { statuses, ..TransactionFilter::default() };
        let mut missing = self.books.transactions(&self.actor(holder).await?, &filter).await?;
        missing.retain(|it| cards.contains(&it.account));
        let remind = |seen: &_| is_due(seen).then_some(ReminderEvent::Reminding { on });
        if !missing.is_empty() && self.journal().append_if(&id, remind).await?.1 {
            let post = missing_receipts(&missing).context(RichText::new(ADVICE));
            self.slack.tell(holder, &Surface::default(), &post).await?;
        }
        Ok(())
    }
}
