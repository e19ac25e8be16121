//! The stream that holds the books' own settings, so that they have a history and hold everywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use docket_core::Fault;
use docket_core::ids::{ChannelId, DestinationId};
use docket_core::journal::{Journal, State, Stream};
use docket_core::upload::Person;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{INTAKE_CHANNELS, Variables, values};

/// With every setting at this length, the head is still within its limit.
pub const VALUE_BYTES_MAX: usize = 10 * 1024;

docket_core::identity!(SettingsId);

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Journalled {
    pub values: BTreeMap<String, String>,
    /// Those that any process on the books files to.
    pub destinations: BTreeSet<DestinationId>,
    /// Those of the worker's variables that go beyond ASCII.
    pub variables: BTreeMap<String, String>,
    /// Since when each channel's files are wanted. Older ones are taken in only on request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub watched: BTreeMap<ChannelId, Timestamp>,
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
    VariablesSeen {
        variables: BTreeMap<String, String>,
    },
    Watching {
        channels: BTreeMap<ChannelId, Timestamp>,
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
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &SettingsEvent) {
        match event.clone() {
            SettingsEvent::Set { name, value: Some(value), .. } => {
                if name == INTAKE_CHANNELS {
                    self.watched = self.watching(&values::channels(&value).unwrap_or_default(), at);
                }
                self.values.insert(name, value);
            }
            SettingsEvent::Set { name, value: None, .. } => _ = self.values.remove(&name),
            SettingsEvent::DestinationsChanged { destinations } => self.destinations = destinations,
            SettingsEvent::VariablesSeen { variables } => self.variables = variables,
            SettingsEvent::Watching { channels } => self.watched = channels,
        }
    }
}

impl Journalled {
    /// These channels, each since it has been watched, or else from `now`.
    pub fn watching(
        &self,
        channels: &[ChannelId],
        now: Timestamp,
    ) -> BTreeMap<ChannelId, Timestamp> {
        let since = |channel: &ChannelId| {
            let watched = || self.watched.iter().find(|(id, _)| id.is(channel)).map(|it| it.1);
            self.watched.get(channel).or_else(watched).copied().unwrap_or(now)
        };
        channels.iter().map(|channel| (channel.clone(), since(channel))).collect()
    }

    pub fn id() -> SettingsId {
        SettingsId::new("books")
    }

    pub async fn load(journal: &Journal) -> Result<State<Self>, Fault> {
        journal.load(&Self::id()).await
    }

    /// CloudFormation gives a stack's parameters with `?` for each character beyond ASCII. The
    /// worker has them whole, so its value is taken wherever it reads the same.
    pub fn ungarble(&self, variables: &Variables) -> Variables {
        let (seen, variables) = (self.variables.clone(), variables.clone());
        let outline = |text: &str| text.replace(|c: char| c == '?' || !c.is_ascii(), "");
        Arc::new(move |name| {
            let value = variables(name)?;
            let is_garbled = value.is_ascii() && value.contains('?');
            let whole = seen.get(name).filter(|it| is_garbled && outline(it) == outline(&value));
            Some(whole.cloned().unwrap_or(value))
        })
    }
}
