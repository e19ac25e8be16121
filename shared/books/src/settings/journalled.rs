//! The stream that holds the books' own settings, so that they have a history and hold everywhere.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::ids::DestinationId;
use docket_core::journal::{Journal, State, Stream};
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// With every setting at this length, the head is still within its limit.
pub const VALUE_BYTES_MAX: usize = 20 * 1024;

docket_core::identity!(SettingsId);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journalled {
    pub values: BTreeMap<String, String>,
    /// Those that any process on the books files to.
    pub destinations: BTreeSet<DestinationId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SettingsEvent {
    /// With no value, the variable applies again.
    Set {
        name: String,
        value: Option<String>,
        by: Person,
    },
    DestinationsChanged {
        destinations: BTreeSet<DestinationId>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SettingChange {
    pub at: Timestamp,
    pub by: String,
    pub name: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Stream for Journalled {
    const KIND: &'static str = "settings";
    type Id = SettingsId;
    type Event = SettingsEvent;

    fn apply(&mut self, _: Timestamp, event: &SettingsEvent) {
        match event.clone() {
            SettingsEvent::Set { name, value: Some(value), .. } => {
                _ = self.values.insert(name, value)
            }
            SettingsEvent::Set { name, value: None, .. } => _ = self.values.remove(&name),
            SettingsEvent::DestinationsChanged { destinations } => self.destinations = destinations,
        }
    }
}

impl Journalled {
    pub fn id() -> SettingsId {
        SettingsId::new("books")
    }

    pub async fn load(journal: &Journal) -> Result<State<Self>, Fault> {
        journal.load(&Self::id()).await
    }
}
