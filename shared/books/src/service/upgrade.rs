//! Bringing books of an older format up to date, a page at a time.
//!
//! Nothing waits for this: an old head is folded again from its entries whenever it is read. The
//! pass makes that needless, gives each head today's listings, and tells the rules of every bill
//! that was booked before they kept a history.

use docket_core::Fault;
use docket_core::FaultKind;
use docket_core::job::{Deadline, EFFECT_TIME};
use docket_core::journal::{FORMAT, Head, Query, State, Stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Books;
use crate::document::Document;
use crate::row::Row;

docket_core::identity!(UpgradeId);

/// It needs no lease: two passes at once only repeat each other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Upgrade {
    cursor: Option<String>,
    is_done: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum UpgradeEvent {
    /// `None` after the last page.
    Reached { cursor: Option<String> },
}

impl Stream for Upgrade {
    const KIND: &'static str = "upgrade";
    type Id = UpgradeId;
    type Event = UpgradeEvent;

    fn apply(&mut self, _: Timestamp, UpgradeEvent::Reached { cursor }: &UpgradeEvent) {
        *self = Self { cursor: cursor.clone(), is_done: self.is_done || cursor.is_none() };
    }
}

impl Upgrade {
    pub(super) fn id() -> UpgradeId {
        UpgradeId::new(format!("format-{FORMAT}"))
    }
}

impl Books {
    /// Goes on from where the last call stopped, and says whether the upgrade is complete. Once it
    /// is, this costs one read.
    pub async fn upgrade(&self, deadline: Deadline) -> Result<bool, Fault> {
        let (journal, id) = (self.journal(), Upgrade::id());
        let mut state = journal.load::<Upgrade>(&id).await?;
        if !state.exists() {
            self.keep_delivering_channels().await?;
        }
        let cursor = state.facts.cursor.clone();
        let mut pages = journal.pages(Query { cursor, ..Query::all::<Document>() });
        while !state.facts.is_done
            && deadline.ensure(journal.now(), EFFECT_TIME).is_ok()
            && let Some(heads) = pages.next_heads().await?
        {
            for head in &heads {
                self.upgrade_document(head).await?;
            }
            let reached = UpgradeEvent::Reached { cursor: pages.cursor() };
            let note = |_: &State<Upgrade>| (vec![reached.clone()], ());
            state = journal.update_from(&id, state, note).await?.0;
        }
        Ok(state.facts.is_done)
    }

    pub(super) async fn is_upgraded(&self) -> Result<bool, Fault> {
        Ok(self.journal().load::<Upgrade>(&Upgrade::id()).await?.facts.is_done)
    }

    async fn upgrade_document(&self, head: &Head) -> Result<(), Fault> {
        let Some(id) = head.key.id::<Document>() else { return Ok(()) };
        let document = match self.journal().state_of::<Document>(head).await {
            Ok(state) => state.facts,
            // One damaged stream must not keep the books from opening. `verify` names it.
            Err(fault) if fault.kind == FaultKind::Misconfigured => return Ok(()),
            Err(fault) => return Err(fault),
        };
        self.enter_in_register(&id, &document.record).await?;
        // Format 1 wrote control characters into `ledger.csv`, so such a row is written again.
        if document.filing().and_then(|it| Row::of_filing(&it)).is_some_and(|it| it.has_controls())
        {
            self.rebuild(&id).await?;
        }
        self.journal().upgrade::<Document>(head).await.map(drop)
    }
}
