//! The file as it is written, with the position of everything that can be wrong.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::notifications::Level;

pub type Text = Spanned<String>;
pub type Headers = BTreeMap<String, Text>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub signing_secret: Option<Text>,
    #[serde(default)]
    pub channels: BTreeMap<Text, Channel>,
    #[serde(default)]
    pub workflows: Vec<Workflow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Channel {
    pub slack: Option<Text>,
    pub sms: Option<Text>,
    pub webhook: Option<Text>,
    pub secret: Option<Text>,
    #[serde(default)]
    pub headers: Headers,
    #[serde(default)]
    pub min_level: Level,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workflow {
    pub name: Text,
    pub on: Spanned<OneOrMany>,
    pub when: Option<Spanned<OneOrMany>>,
    #[serde(default)]
    pub steps: Vec<Step>,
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
pub struct Step {
    pub name: Text,
    pub notify: Option<Notify>,
    pub call: Option<Call>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    pub message: Text,
    pub title: Option<Text>,
    pub link: Option<Text>,
    #[serde(default)]
    pub level: Level,
    pub channels: Option<Vec<Text>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub url: Text,
    pub method: Option<Text>,
    pub secret: Option<Text>,
    #[serde(default)]
    pub headers: Headers,
    pub json: Option<BTreeMap<Text, toml::Value>>,
    pub timeout_seconds: Option<Spanned<i64>>,
}
