//! The `DOCKET_*` variables. `docs/configuration.md` describes each.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::str::FromStr;

use docket_core::Fault;
use docket_core::ids::{ChannelId, UserId};
use docket_core::ports::{FixedSecrets, SecretName};
use docket_core::text::one_line;
use docket_core::typed::Locale;
use docket_pipeline::Policy;
use docket_slack::ApiUrl;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// For the configuration file and Google's credentials, which are a few kilobytes.
const SETTINGS_FILE_BYTES_MAX: u64 = 1 << 20;
const DIGEST_HOUR: i8 = 9;

/// Holds no secret: those come through [`docket_core::ports::Secrets`].
#[derive(Debug, Clone)]
pub struct Settings {
    pub policy: Policy,
    /// For amounts and dates that people type.
    pub locale: Locale,
    #[cfg(feature = "worker")]
    pub preferences: docket_reader::Preferences,
    pub slack_api_url: ApiUrl,
    /// With none, any member of the workspace in the intake channel may decide.
    pub reviewers: Vec<UserId>,
    pub digest_channel: Option<ChannelId>,
    /// `None` turns the digest off.
    pub digest_hour: Option<i8>,
    /// Such as `anthropic:ID`. `None` when it is unset or `none`.
    pub model: Option<String>,
    pub model_url: Option<String>,
    /// Model calls in one day.
    pub model_daily_cap: Option<u32>,
    pub ocr_models: Option<PathBuf>,
    pub drive_folder: Option<String>,
    pub sheet: Option<String>,
    pub audit_tab: bool,
    pub google_api_url: Option<String>,
}

impl Settings {
    pub fn from_env() -> Result<Self, Fault> {
        Self::from_variables(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
    }

    /// A blank variable counts as unset.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<String>) -> Result<Self, Fault> {
        let variables = Variables(lookup);
        let usual = Policy::default();
        let policy = Policy {
            time_zone: variables.read("DOCKET_TIME_ZONE", time_zone)?.unwrap_or(usual.time_zone),
            approval_limits: variables.parse("DOCKET_APPROVAL_LIMIT")?.unwrap_or_default(),
            cache_capacity: variables
                .read("DOCKET_CACHE_SIZE", count)?
                .unwrap_or(usual.cache_capacity),
        };
        Ok(Self {
            policy,
            locale: variables.parse("DOCKET_LOCALE")?.unwrap_or_default(),
            #[cfg(feature = "worker")]
            preferences: docket_reader::Preferences {
                locale: variables.parse("DOCKET_LOCALE")?,
                own_names: variables.parse("DOCKET_OWN_COMPANY")?.unwrap_or_default(),
                categories: variables.parse("DOCKET_CATEGORIES")?.unwrap_or_default(),
            },
            slack_api_url: variables.parse("DOCKET_SLACK_API_URL")?.unwrap_or_default(),
            reviewers: variables.read("DOCKET_REVIEWERS", reviewers)?.unwrap_or_default(),
            digest_channel: variables.read("DOCKET_DIGEST_CHANNEL", channel)?,
            digest_hour: variables.read("DOCKET_DIGEST_HOUR", hour)?.unwrap_or(Some(DIGEST_HOUR)),
            model: variables.text("DOCKET_MODEL").filter(|it| !it.eq_ignore_ascii_case("none")),
            model_url: variables.text("DOCKET_MODEL_URL"),
            model_daily_cap: variables.read("DOCKET_MODEL_DAILY_CAP", count)?,
            ocr_models: variables.text("DOCKET_OCR_MODELS").map(PathBuf::from),
            drive_folder: variables.text("DOCKET_DRIVE_FOLDER"),
            sheet: variables.text("DOCKET_SHEET"),
            audit_tab: variables.read("DOCKET_AUDIT_TAB", switch)?.unwrap_or(false),
            google_api_url: variables.text("DOCKET_GOOGLE_API_URL"),
        })
    }

    pub fn day_of(&self, time: Timestamp) -> Date {
        time.to_zoned_datetime(self.policy.time_zone.clone()).date()
    }
}

/// The secrets for local use: three from variables, and two from the files that variables name.
pub fn secrets_from(lookup: impl Fn(&str) -> Option<String>) -> Result<FixedSecrets, Fault> {
    let variables = Variables(lookup);
    let secrets = [
        (SecretName::SlackSigningSecret, variables.text("DOCKET_SLACK_SIGNING_SECRET")),
        (SecretName::SlackBotToken, variables.text("DOCKET_SLACK_BOT_TOKEN")),
        (SecretName::ModelKey, variables.text("DOCKET_MODEL_KEY")),
        (SecretName::GoogleCredentials, variables.read("DOCKET_GOOGLE_CREDENTIALS", text_file)?),
        (SecretName::Config, variables.read("DOCKET_CONFIG", text_file)?),
    ];
    Ok(secrets.into_iter().fold(FixedSecrets::default(), |secrets, (name, value)| {
        secrets.with(name, &value.unwrap_or_default())
    }))
}

struct Variables<F>(F);

impl<F: Fn(&str) -> Option<String>> Variables<F> {
    /// Without the quotes that `docker --env-file` and some shells leave around a value.
    fn text(&self, name: &str) -> Option<String> {
        let value = (self.0)(name)?;
        let value = value.trim();
        let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        let bare = within('"').or_else(|| within('\'')).unwrap_or(value).trim();
        (!bare.is_empty()).then(|| bare.to_owned())
    }

    fn read<T, E: Display>(
        &self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        self.text(name).map(|text| parse(&text)).transpose().map_err(|error| {
            Fault::misconfigured(format!("{name}: {}.", error.to_string().trim_end_matches('.')))
        })
    }

    fn parse<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, Fault> {
        self.read(name, str::parse)
    }
}

fn unlike(text: &str, what: &str, advice: &str) -> String {
    format!("\"{}\" is not {what}; {advice}", one_line(text, 60))
}

fn time_zone(text: &str) -> Result<TimeZone, String> {
    // Listing the system's zones would cost every start a few milliseconds.
    TimeZoneDatabase::bundled()
        .get(&text.replace(' ', "_"))
        .map_err(|_| unlike(text, "a time zone", "use a name like Europe/Berlin or UTC"))
}

fn count<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| unlike(text, "a count", "use digits only, like 1000"))
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(unlike(text, "a switch", "use true or false")),
    }
}

fn hour(text: &str) -> Result<Option<i8>, String> {
    match text.trim_end_matches(":00").parse() {
        Ok(hour @ 0..24) => Ok(Some(hour)),
        _ if switch(text) == Ok(false) => Ok(None),
        _ => Err(unlike(text, "an hour", "use 0 to 23, or off")),
    }
}

fn channel(text: &str) -> Result<ChannelId, String> {
    let is_id = text.starts_with(['C', 'G'])
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let advice = "copy the one at the foot of the channel's details, like C012AB3CD";
    is_id.then(|| ChannelId::new(text)).ok_or_else(|| unlike(text, "a channel id", advice))
}

/// Member ids, bare or as the mentions that Slack puts on the clipboard.
fn reviewers(text: &str) -> Result<Vec<UserId>, String> {
    let reviewer = |word: &str| {
        let id = word.trim_start_matches(['<', '@']).split(['|', '>']).next().unwrap_or_default();
        let is_id = id.len() > 1
            && id.starts_with(['U', 'W'])
            && id.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        let advice = "in the person's Slack profile, choose \"Copy member ID\"";
        is_id.then(|| UserId::new(id)).ok_or_else(|| unlike(word, "a member id", advice))
    };
    text.split([',', ';', ' ', '\t', '\r', '\n'])
        .filter(|it| !it.is_empty())
        .map(reviewer)
        .collect()
}

/// In UTF-8, or in the UTF-16 that PowerShell writes.
pub fn text_file(path: &str) -> Result<String, String> {
    // People paste the contents in place of the path, and those must not be echoed.
    if path.starts_with('{') || path.contains('\n') {
        return Err("give the path of the file, not its contents".to_owned());
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SETTINGS_FILE_BYTES_MAX + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("could not read {}: {error}", one_line(path, 200)))?;
    if bytes.len() as u64 > SETTINGS_FILE_BYTES_MAX {
        return Err(format!("{path} is larger than 1 MB; check that it is the right file"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(format!("{path} is not UTF-8 text; save it as UTF-8")),
    }
}

#[cfg(test)]
mod tests {
    use docket_core::ports::{ExposeSecret, Secrets};

    use super::*;

    fn only(name: &str, value: &str) -> impl Fn(&str) -> Option<String> {
        move |asked| (asked == name).then(|| value.to_owned())
    }

    fn settings(name: &str, value: &str) -> Settings {
        Settings::from_variables(only(name, value)).unwrap()
    }

    #[test]
    fn blank_variables_give_the_defaults() {
        let settings = Settings::from_variables(|_| Some(" ".to_owned())).unwrap();
        assert_eq!(settings.policy.cache_capacity, Policy::default().cache_capacity);
        assert_eq!((settings.model, settings.sheet, settings.audit_tab), (None, None, false));
    }

    #[test]
    fn values_are_taken_as_people_paste_them() {
        assert_eq!(settings("DOCKET_DIGEST_HOUR", "08:00").digest_hour, Some(8));
        assert_eq!(settings("DOCKET_DIGEST_HOUR", "off").digest_hour, None);
        let reviewers = settings("DOCKET_REVIEWERS", "U01AB, <@W02CD|sam>;@U03\r").reviewers;
        assert_eq!(reviewers, ["U01AB", "W02CD", "U03"].map(UserId::new));
        assert_eq!(settings("DOCKET_LOCALE", "de_DE.UTF-8").locale, Locale::of_country("DE"));
        assert_eq!(settings("DOCKET_MODEL", "None").model, None);
        let new_york = settings("DOCKET_TIME_ZONE", "\"america/new york\"");
        let night = "2026-04-01T02:00:00Z".parse().unwrap();
        assert_eq!(new_york.day_of(night).to_string(), "2026-03-31");
    }

    #[test]
    fn a_bad_value_is_refused_with_its_name_and_the_fix() {
        for (name, value, fix) in [
            ("DOCKET_TIME_ZONE", "Berlin", "Europe/Berlin"),
            ("DOCKET_CACHE_SIZE", "10,000", "digits only"),
            ("DOCKET_APPROVAL_LIMIT", "1,000 EUR", "thousands separator"),
            ("DOCKET_REVIEWERS", "@sam", "Copy member ID"),
            ("DOCKET_DIGEST_HOUR", "24", "0 to 23"),
            ("DOCKET_DIGEST_CHANNEL", "#bills", "channel's details"),
            ("DOCKET_AUDIT_TAB", "maybe", "true or false"),
            ("DOCKET_LOCALE", "German", "en-US"),
            ("DOCKET_SLACK_API_URL", "slack.com", "https://"),
        ] {
            let message = Settings::from_variables(only(name, value)).unwrap_err().message;
            assert!(message.starts_with(name) && message.contains(fix), "{message}");
        }
    }

    #[test]
    fn credentials_pasted_in_place_of_their_path_are_not_echoed() {
        let pasted = only("DOCKET_GOOGLE_CREDENTIALS", r#"{"private_key": "hush"}"#);
        let message = secrets_from(pasted).unwrap_err().message;
        assert!(message.contains("path") && !message.contains("hush"), "{message}");
    }

    #[tokio::test]
    async fn a_file_saved_by_windows_reads_as_the_same_text() {
        let utf16 = "\u{feff}a = \"é\"".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["\u{feff}a = \"é\"".as_bytes().to_vec(), utf16] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, bytes).unwrap();
            let secrets = secrets_from(only("DOCKET_CONFIG", file.path().to_str().unwrap()));
            let config = secrets.unwrap().get(SecretName::Config).await.unwrap().unwrap();
            assert_eq!(config.expose_secret(), "a = \"é\"");
        }
    }
}
