//! The configuration file: channels and workflows.

mod check;
mod condition;
mod file;
mod template;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use docket_core::Fault;
use docket_core::ids::{ChannelId, ContentHash};
use docket_core::ports::{ExposeSecret, SecretName, Secrets};
use url::Url;
use wildmatch::WildMatch;

pub use self::check::ConfigError;
use self::condition::Condition;
pub(crate) use self::template::TemplateVariables;
use self::template::{JsonTemplate, TextTemplate, UrlTemplate};
use crate::event::Event;
use crate::notifications::Level;
use crate::webhook::WebhookEndpoint;
use docket_api::request::Plan;

#[derive(Debug, Default)]
pub struct Config {
    pub(crate) channels: BTreeMap<String, NotificationChannel>,
    workflows: Vec<Workflow>,
}

#[derive(Debug)]
pub(crate) struct NotificationChannel {
    pub target: Recipient,
    min_level: Level,
}

#[derive(Debug)]
pub(crate) enum Recipient {
    Slack(ChannelId),
    Sms(String),
    Webhook { url: Url, endpoint: Box<WebhookEndpoint> },
}

#[derive(Debug)]
pub(crate) struct Workflow {
    name: String,
    on: Vec<WildMatch>,
    when: Vec<Condition>,
    pub steps: Vec<WorkflowStep>,
}

#[derive(Debug)]
pub(crate) struct WorkflowStep {
    pub name: String,
    pub action: StepAction,
}

#[derive(Debug)]
pub(crate) enum StepAction {
    Notify(NotifyStep),
    Call(Box<CallStep>),
}

#[derive(Debug)]
pub(crate) struct NotifyStep {
    pub message: TextTemplate,
    pub title: Option<TextTemplate>,
    pub link: Option<TextTemplate>,
    pub level: Level,
    pub channels: Option<Vec<String>>,
}

#[derive(Debug)]
pub(crate) struct CallStep {
    pub url: UrlTemplate,
    pub json: Option<JsonTemplate>,
    pub endpoint: WebhookEndpoint,
}

impl Config {
    pub fn channel_names(&self) -> Vec<&str> {
        self.channels.keys().map(String::as_str).collect()
    }

    pub fn workflow_names(&self) -> Vec<&str> {
        self.workflows.iter().map(|workflow| workflow.name.as_str()).collect()
    }

    pub(crate) fn workflow(&self, name: &str) -> Option<&Workflow> {
        self.workflows.iter().find(|workflow| workflow.name == name)
    }

    pub(crate) fn channels_for(&self, level: Level) -> Vec<String> {
        let wanted = self.channels.iter().filter(|(_, channel)| channel.min_level <= level);
        wanted.map(|(name, _)| name.clone()).collect()
    }

    pub(crate) fn plan(&self, event: &Event) -> Plan {
        let data = std::cell::LazyCell::new(|| event.data());
        let is_named =
            |pattern: &WildMatch| event.name.as_ref().is_some_and(|it| pattern.matches(it));
        let matching = self.workflows.iter().filter(|workflow| {
            workflow.on.iter().any(is_named) && workflow.when.iter().all(|it| it.holds(&data))
        });
        Plan {
            workflows: matching.map(|workflow| workflow.name.clone()).collect(),
            channels: event.message.as_ref().map_or(Vec::new(), |_| self.channels_for(event.level)),
        }
    }
}

/// Parses the text again only when it has changed.
pub(crate) struct ConfigSource {
    secrets: Arc<dyn Secrets>,
    parsed: Mutex<Option<(ContentHash, Arc<Config>)>>,
}

impl ConfigSource {
    pub fn new(secrets: Arc<dyn Secrets>) -> Self {
        Self { secrets, parsed: Mutex::default() }
    }

    pub async fn exists(&self) -> Result<bool, Fault> {
        Ok(self.secrets.get(SecretName::Config).await?.is_some())
    }

    pub async fn current(&self) -> Result<Arc<Config>, Fault> {
        let secret = self.secrets.get(SecretName::Config).await?;
        let text = secret.as_ref().map_or("", ExposeSecret::expose_secret);
        let hash = ContentHash::of(text.as_bytes());
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, config)) = parsed.as_ref().filter(|(known, _)| *known == hash) {
            return Ok(config.clone());
        }
        // An error's text can quote the file, which holds secrets, so only the line is passed on.
        let config = Config::parse(text).map_err(|errors| {
            let line = errors.first().map_or(1, |error| error.line);
            Fault::misconfigured(format!(
                "The config file has an error on line {line}. Run `docket config check` on it."
            ))
        })?;
        Ok(parsed.insert((hash, Arc::new(config))).1.clone())
    }
}
