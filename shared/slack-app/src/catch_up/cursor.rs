//! How far catch-up has come in each channel.

use docket_core::ids::ChannelId;
use docket_core::journal::Stream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pass::CatchUpPass;

/// It needs no lease: each entry is true by itself, so two sweeps at once only repeat some reading.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CatchUpCursor {
    /// Every upload up to here is journalled.
    pub reached: Option<Timestamp>,
    pub paused: Option<CatchUpPass>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CatchUpEvent {
    Paused {
        pass: CatchUpPass,
    },
    Reached {
        time: Timestamp,
    },
    /// It lay in the future, so nothing that it said was read can be relied on.
    Distrusted,
}

impl CatchUpCursor {
    pub fn latest(&self) -> Option<Timestamp> {
        self.reached.max(self.paused.as_ref().map(|pass| pass.until))
    }
}

impl Stream for CatchUpCursor {
    const KIND: &'static str = "catch-up";
    type Id = ChannelId;
    type Event = CatchUpEvent;

    fn apply(&mut self, _: Timestamp, event: &CatchUpEvent) {
        match event {
            CatchUpEvent::Paused { pass } => self.paused = Some(pass.clone()),
            CatchUpEvent::Distrusted => *self = Self::default(),
            CatchUpEvent::Reached { time } => {
                self.reached = self.reached.max(Some(*time));
                self.paused.take_if(|pass| pass.until <= *time);
            }
        }
    }
}
