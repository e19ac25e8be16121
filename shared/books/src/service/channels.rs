//! The intake channels: the Slack channels that files are taken from.
//!
//! They are a setting like any other. Each change is made on the journal's latest state, not on
//! the settings that these books were opened with, so a race has one winner.

use std::collections::BTreeMap;

use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::ids::ChannelId;
use docket_core::journal::{Query, State};
use docket_core::upload::Person;
use jiff::{SignedDuration, Timestamp};

use super::upgrade::Upgrade;
use super::{Actor, Books, Error};
use crate::delivery::Delivery;
use crate::settings::values::{self, CHANNELS_MAX};
use crate::settings::{INTAKE_CHANNELS, Journalled, Settings, SettingsEvent};

/// When a channel was first watched by a clock that ran ahead, the true time is lost. It is taken
/// to be this long before the clock was right again.
const WRONG_CLOCK_TIME: SignedDuration = SignedDuration::from_hours(24);

impl Books {
    /// Whether a file from this channel is taken in. With no intake channel yet, this becomes it.
    pub async fn offer_channel(&self, channel: &ChannelId) -> Result<bool, Fault> {
        if self.settings().is_intake_channel(channel) {
            return Ok(true);
        }
        self.ensure_channels_kept().await?;
        // An id that the setting cannot hold would keep the books from opening.
        let is_usable = values::channel(channel.as_str()).is_ok();
        let first = |state: &State<Journalled>| {
            (is_usable && self.intake_channels_in(state).is_none())
                .then(|| set_to(std::slice::from_ref(channel), Person::docket()))
        };
        let (state, _) = self.journal().append_if(&Journalled::id(), first).await?;
        Ok(self.intake_channels_in(&state).iter().flatten().any(|it| it.is(channel)))
    }

    /// Adds or removes one. False if it already stood so.
    pub async fn set_intake_channel(
        &self,
        actor: &Actor,
        channel: &ChannelId,
        is_wanted: bool,
    ) -> Result<bool, Error> {
        actor.ensure_reviewer()?;
        values::channel(channel.as_str())
            .map_err(|why| Cause::Invalid.because(format!("{why}.")))?;
        self.ensure_channels_kept().await?;
        let change = |state: &State<Journalled>| {
            let mut channels = self.intake_channels_in(state).unwrap_or_default();
            if channels.iter().any(|it| it.is(channel)) == is_wanted {
                return (Vec::new(), Ok(false));
            }
            channels.retain(|it| !it.is(channel));
            channels.extend(is_wanted.then(|| channel.clone()));
            if channels.len() > CHANNELS_MAX {
                let reason = format!("There can be {CHANNELS_MAX} intake channels. Remove one.");
                return (Vec::new(), Err(Cause::Invalid.because(reason)));
            }
            (vec![set_to(&channels, actor.person().clone())], Ok(true))
        };
        Ok(self.journal().update(&Journalled::id(), change).await?.1?)
    }

    /// As they stand now. `None` until there has been one.
    pub async fn intake_channels(&self) -> Result<Option<Vec<ChannelId>>, Fault> {
        self.ensure_channels_kept().await?;
        Ok(self.intake_channels_in(&Journalled::load(self.journal()).await?))
    }

    /// Those of the `joined` channels in which to look for missed uploads, and from when. With no
    /// intake channel yet that is each of them, since the first upload can be missed too.
    pub async fn watch_channels(
        &self,
        joined: &[ChannelId],
    ) -> Result<Vec<(ChannelId, Timestamp)>, Fault> {
        self.ensure_channels_kept().await?;
        let journal = self.journal();
        let watch = |state: &State<Journalled>| {
            let any = || joined.iter().take(CHANNELS_MAX).cloned().collect();
            let wanted = self.intake_channels_in(state).unwrap_or_else(any);
            let mut channels = state.facts.watching(&wanted, journal.now());
            for since in channels.values_mut().filter(|since| journal.is_in_the_future(**since)) {
                *since = journal.now() - WRONG_CLOCK_TIME;
            }
            (channels != state.facts.watched).then_some(SettingsEvent::Watching { channels })
        };
        let watched = journal.append_if(&Journalled::id(), watch).await?.0.facts.watched;
        let since = |channel: &ChannelId| {
            watched
                .iter()
                .find(|(id, _)| id.is(channel))
                .map(|(_, since)| (channel.clone(), *since))
        };
        Ok(joined.iter().filter_map(since).collect())
    }

    /// An upload can come before the sweep has begun to upgrade the books.
    async fn ensure_channels_kept(&self) -> Result<(), Fault> {
        if self.settings().intake_channels.is_none()
            && !self.journal().load::<Upgrade>(&Upgrade::id()).await?.exists()
        {
            self.keep_delivering_channels().await?;
        }
        Ok(())
    }

    /// Books of format 1 took files from any channel. Each that has delivered one stays.
    pub(super) async fn keep_delivering_channels(&self) -> Result<(), Fault> {
        if self.settings().intake_channels.is_some() {
            return Ok(());
        }
        let (mut pages, mut kept) =
            (self.journal().pages(Query::all::<Delivery>()), BTreeMap::new());
        while let Some(heads) = pages.next_heads().await? {
            let keys = heads.iter().filter_map(|head| head.key.id::<Delivery>());
            for (_, channel, ts) in keys.filter_map(|key| key.slack_message()) {
                if values::channel(channel.as_str()).is_ok() && kept.len() < CHANNELS_MAX {
                    kept.entry(channel).or_insert(ts.time().unwrap_or(self.journal().now()));
                }
            }
        }
        let channels: Vec<_> = kept.keys().cloned().collect();
        let keep = |state: &State<Journalled>| {
            if kept.is_empty() || self.intake_channels_in(state).is_some() {
                return (Vec::new(), ());
            }
            let watching = SettingsEvent::Watching { channels: kept.clone() };
            (vec![watching, set_to(&channels, Person::docket())], ())
        };
        self.journal().update(&Journalled::id(), keep).await.map(drop)
    }

    fn intake_channels_in(&self, state: &State<Journalled>) -> Option<Vec<ChannelId>> {
        let settings = Settings::resolve(&state.facts.values, &self.ports.variables);
        settings.as_ref().unwrap_or(self.settings()).intake_channels.clone()
    }
}

fn set_to(channels: &[ChannelId], by: Person) -> SettingsEvent {
    let ids: Vec<_> = channels.iter().map(ChannelId::as_str).collect();
    let value = if ids.is_empty() { "none".to_owned() } else { ids.join(", ") };
    SettingsEvent::Set { name: INTAKE_CHANNELS.to_owned(), value: Some(value), by }
}
