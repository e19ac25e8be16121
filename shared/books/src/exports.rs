//! Which months have been exported. Each record remembers how it stood in its latest export.

use std::collections::BTreeSet;

use docket_core::ids::RecordId;
use docket_core::journal::Stream;
use docket_core::typed::Month;
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

docket_core::identity!(ExportsId);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MonthExports {
    pub latest: Option<Timestamp>,
    /// Records that were exported in this month, and have been dated in another since.
    pub departed: BTreeSet<RecordId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ExportEvent {
    /// It told of those departures.
    Made {
        by: Person,
        departed: BTreeSet<RecordId>,
    },
    Departed {
        record: RecordId,
    },
}

impl Stream for MonthExports {
    const KIND: &'static str = "exports";
    type Id = ExportsId;
    type Event = ExportEvent;

    fn apply(&mut self, at: Timestamp, event: &ExportEvent) {
        match event {
            ExportEvent::Made { departed, .. } => {
                self.latest = Some(at);
                self.departed.retain(|record| !departed.contains(record));
            }
            ExportEvent::Departed { record } => _ = self.departed.insert(record.clone()),
        }
    }
}

impl MonthExports {
    pub(crate) fn id(month: Month) -> ExportsId {
        ExportsId::new(month.to_string())
    }
}
