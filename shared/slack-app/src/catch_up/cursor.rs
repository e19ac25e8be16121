//! Where catch-up starts, and how far it has come in each channel.

use docket_books::Delivery;
use docket_core::Fault;
use docket_core::ids::ChannelId;
use docket_core::journal::{Journal, Query, Stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pass::Pass;

docket_core::identity!(StartId);

/// When the books were created. Older history is imported only on request.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Start {
    time: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum StartEvent {
    Noted { time: Timestamp },
}

impl Stream for Start {
    const KIND: &'static str = "catch-up-start";
    type Id = StartId;
    type Event = StartEvent;

    fn apply(&mut self, _: Timestamp, StartEvent::Noted { time }: &StartEvent) {
        self.time = *time;
    }
}

/// The time of the first sweep, or of the first delivery if that came earlier.
pub async fn start_of_books(journal: &Journal) -> Result<Timestamp, Fault> {
    let (id, now) = (StartId::new("books"), journal.now());
    let seen = journal.load::<Start>(&id).await?;
    if seen.exists() {
        return Ok(seen.facts.time);
    }
    let oldest = journal.list::<Delivery>(&Query { limit: 1, ..Query::all::<Delivery>() }).await?;
    let time = oldest.items.iter().filter_map(|(_, state)| state.opened_at).fold(now, Ord::min);
    let noted = journal.create::<Start>(&id, &[StartEvent::Noted { time }]).await?;
    Ok(noted.facts.time)
}

/// It needs no lease: each entry is true by itself, so two sweeps at once only repeat some reading.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// Every upload up to here is journalled.
    pub reached: Option<Timestamp>,
    pub paused: Option<Pass>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CursorEvent {
    Paused { pass: Pass },
    Reached { time: Timestamp },
}

impl Stream for Cursor {
    const KIND: &'static str = "catch-up";
    type Id = ChannelId;
    type Event = CursorEvent;

    fn apply(&mut self, _: Timestamp, event: &CursorEvent) {
        match event {
            CursorEvent::Paused { pass } => self.paused = Some(pass.clone()),
            CursorEvent::Reached { time } => {
                self.reached = self.reached.max(Some(*time));
                self.paused.take_if(|pass| pass.until <= *time);
            }
        }
    }
}
