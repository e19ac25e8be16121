//! Settings. A journalled value wins, and a `DOCKET_*` variable applies where the books have none.
//!
//! None is a secret: those come through [`docket_core::ports::Secrets`].

mod catalogue;
mod journalled;
pub mod values;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use docket_core::Fault;
use docket_core::ids::{ChannelId, UserId};
use docket_core::money::Currency;
use docket_core::typed::Locale;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;

pub(crate) use self::catalogue::INTAKE_CHANNELS;
pub use self::catalogue::{SETTINGS, Setting, variable_of};
pub use self::journalled::SettingChange;
pub(crate) use self::journalled::{Journalled, SettingsEvent, VALUE_BYTES_MAX};
use crate::rules::ApprovalLimits;

const DIGEST_HOUR: i8 = 9;

/// Looks up a variable of this process, or a parameter of the stack.
pub type Variables = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SettingSource {
    Books,
    Variable,
    Default,
}

/// One setting's text, and where it came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SettingValue {
    pub name: &'static str,
    pub value: Option<String>,
    pub source: SettingSource,
    /// A variable's other value, over which the books' own wins.
    pub overrides: Option<String>,
    /// What applies with no value.
    #[serde(skip)]
    pub default: Option<&'static str>,
}

/// Typed where the books use a value. Adapters read theirs with [`Self::read`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// In the order of [`SETTINGS`].
    pub all: Vec<SettingValue>,
    /// Decides what day it is.
    pub time_zone: TimeZone,
    pub locale: Locale,
    pub home_currency: Option<Currency>,
    /// Without it, no tax is reclaimable.
    pub own_tax_id: Option<String>,
    /// The month in which the financial year begins, from 1.
    pub year_start: i8,
    pub approval_limits: ApprovalLimits,
    /// With none, the workspace's admins and owners review.
    pub reviewers: Vec<UserId>,
    /// Where files are taken from. Until it is set, the first channel to deliver one becomes it.
    pub intake_channels: Option<Vec<ChannelId>>,
    /// Without one, each channel gets a digest of its own uploads.
    pub digest_channel: Option<ChannelId>,
    /// `None` turns the digest off.
    pub digest_hour: Option<i8>,
}

impl Setting {
    pub(crate) fn resolve(
        &self,
        journalled: &BTreeMap<String, String>,
        variables: &Variables,
    ) -> SettingValue {
        let name = self.name;
        let variable = variables(&variable_of(name)).as_deref().and_then(values::bare);
        let (value, source, overrides) = match (journalled.get(name).cloned(), variable) {
            (Some(value), variable) => {
                (Some(value.clone()), SettingSource::Books, variable.filter(|it| *it != value))
            }
            (None, Some(value)) => (Some(value), SettingSource::Variable, None),
            (None, None) => (None, SettingSource::Default, None),
        };
        SettingValue { name, value, source, overrides, default: self.default }
    }
}

impl Settings {
    pub fn resolve(
        journalled: &BTreeMap<String, String>,
        variables: &Variables,
    ) -> Result<Self, Fault> {
        let texts = Self {
            all: SETTINGS.iter().map(|it| it.resolve(journalled, variables)).collect(),
            time_zone: TimeZone::UTC,
            locale: Locale::default(),
            home_currency: None,
            own_tax_id: None,
            year_start: 1,
            approval_limits: ApprovalLimits::default(),
            reviewers: Vec::new(),
            intake_channels: None,
            digest_channel: None,
            digest_hour: None,
        };
        let locale: Locale = texts.parse("locale")?.unwrap_or_default();
        Ok(Self {
            time_zone: texts.read("time-zone", values::time_zone)?.unwrap_or(TimeZone::UTC),
            locale,
            home_currency: match texts.is_turned_off("home-currency") {
                true => None,
                false => texts.parse("home-currency")?.or(locale.currency),
            },
            own_tax_id: texts.read("own-tax-id", values::tax_id)?.flatten(),
            year_start: texts.read("year-start", values::month_of_year)?.unwrap_or(1),
            approval_limits: texts.parse("approval-limit")?.unwrap_or_default(),
            reviewers: texts.read("reviewers", values::reviewers)?.unwrap_or_default(),
            intake_channels: texts.read(INTAKE_CHANNELS, values::channels)?,
            digest_channel: texts.read("digest-channel", values::channel)?,
            digest_hour: texts.read("digest-hour", values::hour)?.unwrap_or(Some(DIGEST_HOUR)),
            all: texts.all,
        })
    }

    /// For a command that opens no books.
    pub fn of_variables(variables: &Variables) -> Result<Self, Fault> {
        Self::resolve(&BTreeMap::new(), variables)
    }

    pub fn no_variables() -> Variables {
        Arc::new(|_| None)
    }

    fn value(&self, name: &str) -> &SettingValue {
        self.all
            .iter()
            .find(|it| it.name == name)
            .expect("code names only settings that are listed")
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.value(name).value.as_deref()
    }

    /// Whether it is set to `none`, which is more than being unset: it holds for other processes.
    pub fn is_turned_off(&self, name: &str) -> bool {
        self.text(name).is_some_and(|text| text.eq_ignore_ascii_case("none"))
    }

    /// A fault names the setting as it was given: as a variable, or in the books.
    pub fn read<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let given_as = match self.value(name).source {
            SettingSource::Books => name.to_owned(),
            _ => variable_of(name),
        };
        self.text(name).map(parse).transpose().map_err(|error| refusal(&given_as, error))
    }

    /// For a setting that is never journalled, without opening the books.
    pub fn read_variable<T, E: Display>(
        variables: &Variables,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        let name = variable_of(name);
        let text = variables(&name).as_deref().and_then(values::bare);
        text.as_deref().map(parse).transpose().map_err(|error| refusal(&name, error))
    }

    pub fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Fault> {
        self.read(name, str::parse)
    }

    /// [`Self::parse`] for what can be turned off.
    pub fn parse_unless_off<T: FromStr<Err: Display>>(
        &self,
        name: &str,
    ) -> Result<Option<T>, Fault> {
        if self.is_turned_off(name) { Ok(None) } else { self.parse(name) }
    }

    pub fn is_intake_channel(&self, channel: &ChannelId) -> bool {
        self.intake_channels.iter().flatten().any(|it| it.is(channel))
    }

    pub fn local_time(&self, at: Timestamp) -> ZonedDateTime {
        at.to_zoned_datetime(self.time_zone.clone())
    }

    pub fn day_of(&self, at: Timestamp) -> Date {
        self.local_time(at).date()
    }
}

fn refusal(name: &str, error: impl Display) -> Fault {
    Fault::misconfigured(format!("{name}: {}.", error.to_string().trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &'static str, value: &'static str) -> Result<Settings, Fault> {
        let variables: Variables = Arc::new(move |asked| (asked == name).then(|| value.to_owned()));
        Settings::resolve(&BTreeMap::new(), &variables)
    }

    #[test]
    fn values_are_taken_as_people_paste_them() {
        let settings = |name, value| with(name, value).unwrap();
        assert_eq!(settings("DOCKET_SHEET", " ").text("sheet"), None);
        assert_eq!(settings("DOCKET_DIGEST_HOUR", "08:00").digest_hour, Some(8));
        assert_eq!(settings("DOCKET_DIGEST_HOUR", "off").digest_hour, None);
        let reviewers = settings("DOCKET_REVIEWERS", "U01AB, <@W02CD|sam>;@U03\r").reviewers;
        assert_eq!(reviewers, ["U01AB", "W02CD", "U03"].map(UserId::new));
        assert_eq!(settings("DOCKET_LOCALE", "de_DE.UTF-8").locale, Locale::of_country("DE"));
        assert!(settings("DOCKET_MODEL", "None").is_turned_off("model"));
        let new_york = settings("DOCKET_TIME_ZONE", "\"america/new york\"");
        let night = "2026-04-01T02:00:00Z".parse().unwrap();
        assert_eq!(new_york.day_of(night).to_string(), "2026-03-31");
    }

    #[test]
    fn a_bad_value_is_refused_with_its_name_and_the_fix() {
        for (name, value, fix) in [
            ("DOCKET_TIME_ZONE", "Berlin", "Europe/Berlin"),
            ("DOCKET_APPROVAL_LIMIT", "1,000 EUR", "thousands separator"),
            ("DOCKET_REVIEWERS", "@sam", "Copy member ID"),
            ("DOCKET_DIGEST_HOUR", "24", "0 to 23"),
            ("DOCKET_DIGEST_CHANNEL", "#bills", "channel's details"),
            ("DOCKET_LOCALE", "German", "en-US"),
        ] {
            let message = with(name, value).unwrap_err().message;
            assert!(message.starts_with(name) && message.contains(fix), "{message}");
        }
    }

    #[test]
    fn the_manual_names_every_setting_and_its_default() {
        let manual = include_str!("../../../../docs/configuration.md");
        for setting in SETTINGS {
            let default = setting.default.map(|it| format!(" ({it}")).unwrap_or_default();
            let wanted = variable_of(setting.name) + &default;
            assert!(manual.replace(['`', '['], "").contains(&wanted), "{wanted}");
        }
    }
}
