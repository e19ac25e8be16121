//! Reading a setting's value, as people paste it.

use std::str::FromStr;

use docket_core::ids::{ChannelId, UserId};
use docket_core::text::one_line;
use docket_core::typed::{self, Month};
use jiff::civil::Date;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// Without the quotes that `docker --env-file` and some shells leave around it. Blank is unset.
pub fn bare(value: &str) -> Option<String> {
    let value = value.trim();
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let bare = within('"').or_else(|| within('\'')).unwrap_or(value).trim();
    (!bare.is_empty()).then(|| bare.to_owned())
}

fn unlike(text: &str, what: &str, advice: &str) -> String {
    format!("\"{}\" is not {what}; {advice}", one_line(text, 60))
}

pub fn time_zone(text: &str) -> Result<TimeZone, String> {
    // Listing the system's zones would cost every start a few milliseconds.
    TimeZoneDatabase::bundled()
        .get(&text.replace(' ', "_"))
        .map_err(|_| unlike(text, "a time zone", "use a name like Europe/Berlin or UTC"))
}

/// Or `none`, for a business that is not registered.
pub fn tax_id(text: &str) -> Result<Option<String>, String> {
    let id = text.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_uppercase();
    match id.bytes().filter(u8::is_ascii_digit).count() {
        _ if id == "NONE" => Ok(None),
        5.. if id.len() <= 20 => Ok(Some(id)),
        _ => Err(unlike(text, "a VAT or GST number", "write it like GB123456789, or none")),
    }
}

pub fn month_of_year(text: &str) -> Result<i8, String> {
    let month = typed::month(text, Date::constant(2000, 12, 31)).map(Month::number);
    month.map_err(|_| unlike(text, "a month", "use a name like April, or 1 to 12"))
}

pub fn count<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| unlike(text, "a count", "use digits only, like 1000"))
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Ok(true),
        "false" | "no" | "off" | "0" => Ok(false),
        _ => Err(unlike(text, "a switch", "use true or false")),
    }
}

pub fn hour(text: &str) -> Result<Option<i8>, String> {
    match text.trim_end_matches(":00").parse() {
        Ok(hour @ 0..24) => Ok(Some(hour)),
        _ if switch(text) == Ok(false) => Ok(None),
        _ => Err(unlike(text, "an hour", "use 0 to 23, or off")),
    }
}

pub fn channel(text: &str) -> Result<ChannelId, String> {
    let is_id = text.starts_with(['C', 'G'])
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let advice = "copy the one at the foot of the channel's details, like C012AB3CD";
    is_id.then(|| ChannelId::new(text)).ok_or_else(|| unlike(text, "a channel id", advice))
}

/// Keeps the settings within one head of the journal.
pub const CHANNELS_MAX: usize = 500;

/// Channel ids, or `none`.
pub fn channels(text: &str) -> Result<Vec<ChannelId>, String> {
    match words(text).count() {
        _ if text.eq_ignore_ascii_case("none") => Ok(Vec::new()),
        ..=CHANNELS_MAX => words(text).map(channel).collect(),
        _ => Err(format!("name {CHANNELS_MAX} channels at most")),
    }
}

/// Member ids, bare or as the mentions that Slack puts on the clipboard.
pub fn reviewers(text: &str) -> Result<Vec<UserId>, String> {
    let reviewer = |word: &str| {
        let id = word.trim_start_matches(['<', '@']).split(['|', '>']).next().unwrap_or_default();
        let is_id = id.len() > 1
            && id.starts_with(['U', 'W'])
            && id.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        let advice = "in the person's Slack profile, choose \"Copy member ID\"";
        is_id.then(|| UserId::new(id)).ok_or_else(|| unlike(word, "a member id", advice))
    };
    words(text).map(reviewer).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ';', ' ', '\t', '\r', '\n']).filter(|it| !it.is_empty())
}
