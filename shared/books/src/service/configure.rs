//! Changing what the books remember about themselves: settings and destinations.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::ids::DestinationId;
use docket_core::journal::{Entry, State};

use super::{Actor, Books, Error};

use crate::settings::{
    Journalled, SETTINGS, Setting, SettingChange, SettingValue, Settings, SettingsEvent,
    VALUE_BYTES_MAX, variable_of,
};

impl Books {
    /// Journals a value, or with `None` lets the variable apply again. Returns how it then stands.
    ///
    /// `check` is given the settings that would result, for the values that only an adapter can read.
    pub async fn set_setting(
        &self,
        actor: &Actor,
        name: &str,
        value: Option<&str>,
        check: impl Fn(&Settings) -> Result<(), Fault>,
    ) -> Result<SettingValue, Error> {
        actor.ensure_reviewer()?;
        let invalid = |reason: String| Cause::Invalid.because(reason);
        let setting = Setting::to_journal(name).map_err(invalid)?;
        let name = setting.name.to_owned();
        let value = value.map(|value| value.trim().to_owned());
        if let Some(value) = &value {
            let is_unfit = |c: char| c.is_control() && !c.is_whitespace();
            if value.is_empty() || value.len() > VALUE_BYTES_MAX || value.contains(is_unfit) {
                let advice = "A value is text of up to 10 KB. To remove one, unset it.";
                return Err(invalid(format!("{name} was not changed. {advice}")).into());
            }
            let alone = Settings::resolve(
                &[(name.clone(), value.clone())].into(),
                &Settings::no_variables(),
            );
            alone.and_then(|settings| check(&settings)).map_err(|fault| invalid(fault.message))?;
        }
        let change = |state: &State<Journalled>| {
            let (name, value, by) = (name.clone(), value.clone(), actor.person().clone());
            (state.facts.values.get(&name) != value.as_ref()).then_some(SettingsEvent::Set {
                name,
                value,
                by,
            })
        };
        let (state, _) = self.journal().append_if(&Journalled::id(), change).await?;
        if name == "home-currency" {
            self.want_rates().await?;
        }
        Ok(setting.resolve(&state.facts.values, &self.ports.variables))
    }

    /// For [`Journalled::ungarble`]. The sweep calls it.
    pub async fn note_variables(&self) -> Result<(), Fault> {
        let names =
            SETTINGS.iter().filter(|it| it.can_be_journalled).map(|it| variable_of(it.name));
        let values = names.filter_map(|name| Some(((self.ports.variables)(&name)?, name)));
        let wanted =
            values.filter(|(value, _)| !value.is_ascii() && value.len() <= VALUE_BYTES_MAX);
        let variables: BTreeMap<_, _> = wanted.map(|(value, name)| (name, value)).collect();
        if variables.is_empty() {
            return Ok(());
        }
        let note = |state: &State<Journalled>| {
            let variables = variables.clone();
            (state.facts.variables != variables)
                .then_some(SettingsEvent::VariablesSeen { variables })
        };
        self.journal().append_if(&Journalled::id(), note).await.map(drop)
    }

    /// Oldest first.
    pub async fn setting_changes(&self, actor: &Actor) -> Result<Vec<SettingChange>, Error> {
        actor.ensure_reviewer()?;
        let (mut before, mut changes) = (State::<Journalled>::default(), Vec::new());
        for recorded in self.journal().trail::<Journalled>(&Journalled::id()).await? {
            if let Entry::Fact(SettingsEvent::Set { name, value: to, by }) = recorded.entry.clone()
            {
                let from = before.facts.values.get(&name).cloned();
                changes.push(SettingChange { at: recorded.at, by: by.to_string(), name, from, to });
            }
            before.apply(recorded.at, &recorded.entry);
        }
        Ok(changes)
    }

    /// The destinations that every record must reach: those `at_hand`, and those that another
    /// process has used. One of a kind that is `turned_off` is forgotten.
    pub async fn destinations(
        &self,
        at_hand: &[DestinationId],
        turned_off: &[&str],
    ) -> Result<BTreeSet<DestinationId>, Fault> {
        let enrol = |state: &State<Journalled>| {
            let is_superseded = |id: &DestinationId| {
                turned_off.contains(&id.kind()) || at_hand.iter().any(|it| it.kind() == id.kind())
            };
            let others = state.facts.destinations.iter().filter(|id| !is_superseded(id));
            let destinations: BTreeSet<_> = others.chain(at_hand).cloned().collect();
            (destinations != state.facts.destinations)
                .then_some(SettingsEvent::DestinationsChanged { destinations })
        };
        Ok(self.journal().append_if(&Journalled::id(), enrol).await?.0.facts.destinations)
    }
}
