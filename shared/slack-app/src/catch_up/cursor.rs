//! How far catch-up has come in each channel.

use docket_core::ids::ChannelId;
use docket_core::journal::Stream;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::pass::Pass;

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
    Paused {
        pass: Pass,
    },
    Reached {
        time: Timestamp,
    },
    /// It lay in the future, so nothing that it said was read can be relied on.
    Distrusted,
}

impl Cursor {
    pub fn latest(&self) -> Option<Timestamp> {
        self.reached.max(self.paused.as_ref().map(|pass| pass.until))
    }
}

impl Stream for Cursor {
    const KIND: &'static str = "catch-up";
    type Id = ChannelId;
    type Event = CursorEvent;

    fn apply(&mut self, _: Timestamp, event: &CursorEvent) {
        match event {
            CursorEvent::Paused { pass } => self.paused = Some(pass.clone()),
            CursorEvent::Distrusted => *self = Self::default(),
            CursorEvent::Reached { time } => {
                self.reached = self.reached.max(Some(*time));
                self.paused.take_if(|pass| pass.until <= *time);
            }
        }
    }
}
