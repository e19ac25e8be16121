//! The file as it is written, with the position of everything that can be wrong.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::notifications::Level;

pub type RawText = Spanned<String>;
pub type RawHeaders = BTreeMap<String, RawText>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ConfigFile {
    pub signing_secret: Option<RawText>,
    #[serde(default)]
    pub channels: BTreeMap<RawText, RawChannel>,
    #[serde(default)]
    pub workflows: Vec<RawWorkflow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawChannel {
    pub slack: Option<RawText>,
    pub sms: Option<RawText>,
    pub webhook: Option<RawText>,
    pub secret: Option<RawText>,
    #[serde(default)]
    pub headers: RawHeaders,
    #[serde(default)]
    pub min_level: Level,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawWorkflow {
    pub name: RawText,
    pub on: Spanned<OneOrMany>,
    pub when: Option<Spanned<OneOrMany>>,
    #[serde(default)]
    pub steps: Vec<RawStep>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a quoted text, or a list of them")]
pub enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl OneOrMany {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawStep {
    pub name: RawText,
    pub notify: Option<Notify>,
    pub call: Option<RawCall>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    pub message: RawText,
    pub title: Option<RawText>,
    pub link: Option<RawText>,
    #[serde(default)]
    pub level: Level,
    pub channels: Option<Vec<RawText>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RawCall {
    pub url: RawText,
    pub method: Option<RawText>,
    pub secret: Option<RawText>,
    #[serde(default)]
    pub headers: RawHeaders,
    pub json: Option<BTreeMap<RawText, toml::Value>>,
    pub timeout_seconds: Option<Spanned<i64>>,
}
