//! From text to a [`Config`], or to everything that is wrong with it.

use std::collections::{BTreeMap, BTreeSet};

use docket_core::ids::ChannelId;
use http::{HeaderMap, HeaderName, HeaderValue, Method};
use jiff::SignedDuration;
use serde::Serialize;
use toml::Spanned;
use wildmatch::WildMatch;

use super::condition::Condition;
use super::file::{self, RawHeaders, RawText};
use super::template::{JsonTemplate, TextTemplate, UrlTemplate, fixed_url};
use super::{
    CallStep, Config, NotificationChannel, NotifyStep, Recipient, StepAction, Workflow,
    WorkflowStep,
};
use crate::webhook::{SigningSecret, WebhookEndpoint};

const FILE_BYTES_MAX: usize = 256 * 1024;
const CHANNELS_MAX: usize = 50;
const WORKFLOWS_MAX: usize = 200;
const STEPS_MAX: usize = 50;
const NAME_CHARS_MAX: usize = 64;
const TIMEOUT_DEFAULT: SignedDuration = SignedDuration::from_secs(30);
const RESERVED_HEADERS: [&str; 4] =
    ["host", "content-length", "transfer-encoding", "idempotency-key"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ConfigError {
    pub line: usize,
    pub message: String,
}

impl Config {
    /// Errors come in the order of the file.
    pub fn parse(text: &str) -> Result<Self, Vec<ConfigError>> {
        let text = text.trim_start_matches('\u{feff}');
        let mut checker = Checker { text, errors: Vec::new(), signing_secret: None };
        let config = checker.file();
        checker.errors.sort_by_key(|error| error.line);
        config.filter(|_| checker.errors.is_empty()).ok_or(checker.errors)
    }
}

/// A method that gives `None` has recorded why.
struct Checker<'a> {
    text: &'a str,
    errors: Vec<ConfigError>,
    /// The inner `None` is a secret that was given and is wrong.
    signing_secret: Option<Option<SigningSecret>>,
}

impl Checker<'_> {
    fn fail_at<T>(&mut self, offset: usize, message: impl Into<String>) -> Option<T> {
        let line = 1 + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        self.errors.push(ConfigError { line, message: message.into() });
        None
    }

    fn fail<T, At>(&mut self, at: &Spanned<At>, message: impl Into<String>) -> Option<T> {
        self.fail_at(at.span().start, message)
    }

    fn require<At>(&mut self, holds: bool, at: &Spanned<At>, message: impl Into<String>) {
        if !holds {
            self.fail::<(), At>(at, message);
        }
    }

    fn parse<T>(&mut self, text: &RawText, parse: fn(&str) -> Result<T, String>) -> Option<T> {
        parse(text.get_ref()).map_or_else(|message| self.fail(text, message), Some)
    }

    fn file(&mut self) -> Option<Config> {
        if self.text.len() > FILE_BYTES_MAX {
            return self.fail_at(0, "The file is larger than 256 KB. Is it the right one?");
        }
        let file: file::ConfigFile = match toml::from_str(self.text) {
            Ok(file) => file,
            Err(error) => {
                return self.fail_at(error.span().map_or(0, |span| span.start), error.message());
            }
        };
        self.signing_secret =
            file.signing_secret.as_ref().map(|secret| self.parse(secret, SigningSecret::parse));
        self.names("channel", CHANNELS_MAX, file.channels.keys());
        self.names("workflow", WORKFLOWS_MAX, file.workflows.iter().map(|workflow| &workflow.name));

        let known: BTreeSet<_> = file.channels.keys().map(|name| name.get_ref().as_str()).collect();
        let channels = file.channels.iter().filter_map(|(name, channel)| {
            Some((name.get_ref().clone(), self.channel(name, channel)?))
        });
        let channels: BTreeMap<_, _> = channels.collect();
        let workflows = file.workflows.iter().map(|workflow| self.workflow(workflow, &known));
        Some(Config { channels, workflows: workflows.collect() })
    }

    /// Names are part of stored ids, which is why they must be unique.
    fn names<'t>(
        &mut self,
        what: &str,
        count_max: usize,
        names: impl Iterator<Item = &'t RawText>,
    ) {
        let mut seen = BTreeSet::new();
        for (index, at) in names.enumerate() {
            let name = at.get_ref();
            let fits = (1..=NAME_CHARS_MAX).contains(&name.chars().count());
            let rule = format!("A {what}'s name is one line of 1 to {NAME_CHARS_MAX} characters.");
            self.require(fits && !name.contains(char::is_control), at, rule);
            let twice = format!("Another {what} is already named `{name}`. Rename one.");
            self.require(seen.insert(name), at, twice);
            self.require(index != count_max, at, format!("The limit is {count_max} {what}s."));
        }
    }

    fn channel(
        &mut self,
        name: &RawText,
        channel: &file::RawChannel,
    ) -> Option<NotificationChannel> {
        let target = match (&channel.slack, &channel.sms, &channel.webhook) {
            (None, None, Some(url)) => {
                let endpoint = self.endpoint(url, channel.secret.as_ref(), &channel.headers);
                Recipient::Webhook {
                    url: self.parse(url, fixed_url)?,
                    endpoint: Box::new(endpoint?),
                }
            }
            (.., None) if channel.secret.is_some() || !channel.headers.is_empty() => {
                return self.fail(name, "Only a webhook channel takes `secret` and `headers`.");
            }
            (Some(id), None, None) => Recipient::Slack(self.parse(id, slack_channel)?),
            (None, Some(number), None) => Recipient::Sms(self.parse(number, phone_number)?),
            _ => {
                return self
                    .fail(name, "A channel needs exactly one of `slack`, `sms`, `webhook`.");
            }
        };
        Some(NotificationChannel { target, min_level: channel.min_level })
    }

    fn endpoint(
        &mut self,
        url: &RawText,
        secret: Option<&RawText>,
        given: &RawHeaders,
    ) -> Option<WebhookEndpoint> {
        let mut headers = HeaderMap::new();
        for (name, value) in given {
            match header(name, value.get_ref()) {
                Ok((name, value)) => drop(headers.insert(name, value)),
                Err(message) => self.require(false, value, message),
            }
        }
        let secret = match (secret, self.signing_secret.clone()) {
            (Some(own), _) => self.parse(own, SigningSecret::parse)?,
            (None, Some(shared)) => shared?,
            (None, None) => {
                let message = "Every call is signed. Give this one a `secret`, \
                               or set `signing_secret` at the top of the file.";
                return self.fail(url, message);
            }
        };
        Some(WebhookEndpoint { method: Method::POST, headers, secret, timeout: TIMEOUT_DEFAULT })
    }

    fn workflow(&mut self, workflow: &file::RawWorkflow, channels: &BTreeSet<&str>) -> Workflow {
        let file::RawWorkflow { name, on, when, steps } = workflow;
        let patterns = on.get_ref().as_slice();
        let names_events = !patterns.is_empty() && patterns.iter().all(|it| !it.trim().is_empty());
        self.require(names_events, on, "`on` needs an event name, such as \"document.filed\".");
        self.require(!steps.is_empty(), name, "This workflow has no `[[workflows.steps]]`.");
        self.names("step", STEPS_MAX, steps.iter().map(|step| &step.name));

        let mut conditions = Vec::new();
        if let Some(when) = when {
            for text in when.get_ref().as_slice() {
                let within = self.text.get(when.span()).and_then(|list| list.find(text.as_str()));
                let offset = when.span().start + within.unwrap_or(0);
                let condition = Condition::parse(text);
                conditions.extend(condition.map_or_else(|why| self.fail_at(offset, why), Some));
            }
        }
        Workflow {
            name: name.get_ref().clone(),
            on: patterns.iter().map(|pattern| WildMatch::new(pattern.trim())).collect(),
            when: conditions,
            steps: steps.iter().filter_map(|step| self.step(step, channels)).collect(),
        }
    }

    fn step(&mut self, step: &file::RawStep, channels: &BTreeSet<&str>) -> Option<WorkflowStep> {
        let action = match (&step.notify, &step.call) {
            (Some(notify), None) => StepAction::Notify(self.notify(notify, channels)?),
            (None, Some(call)) => StepAction::Call(Box::new(self.call(call)?)),
            _ => return self.fail(&step.name, "A step needs exactly one of `notify` and `call`."),
        };
        Some(WorkflowStep { name: step.name.get_ref().clone(), action })
    }

    fn notify(&mut self, notify: &file::Notify, known: &BTreeSet<&str>) -> Option<NotifyStep> {
        for channel in notify.channels.iter().flatten() {
            let name = channel.get_ref().as_str();
            let message = format!("No channel is named `{name}`. Add `[channels.{name}]`.");
            self.require(known.contains(name), channel, message);
        }
        let names = |channels: &Vec<RawText>| {
            let unique: BTreeSet<_> = channels.iter().map(|name| name.get_ref().clone()).collect();
            unique.into_iter().collect()
        };
        Some(NotifyStep {
            title: notify.title.as_ref().and_then(|title| self.parse(title, TextTemplate::parse)),
            link: notify.link.as_ref().and_then(|link| self.parse(link, TextTemplate::parse)),
            message: self.parse(&notify.message, TextTemplate::parse)?,
            level: notify.level,
            channels: notify.channels.as_ref().map(names),
        })
    }

    fn call(&mut self, call: &file::RawCall) -> Option<CallStep> {
        let url = self.parse(&call.url, UrlTemplate::parse);
        let method = call.method.as_ref().and_then(|text| self.parse(text, method));
        let timeout = call.timeout_seconds.as_ref().and_then(|at| match *at.get_ref() {
            seconds @ 1..=120 => Some(SignedDuration::from_secs(seconds)),
            _ => self.fail(at, "`timeout_seconds` must be from 1 to 120, an attempt's length."),
        });
        let json = call.json.as_ref().map(|fields| {
            let fields =
                fields.iter().filter_map(|(name, value)| match JsonTemplate::parse(value) {
                    Ok(template) => Some((name.get_ref().clone(), template)),
                    Err(message) => self.fail(name, message),
                });
            JsonTemplate::Object(fields.collect())
        });
        let plain = self.endpoint(&call.url, call.secret.as_ref(), &call.headers)?;
        let endpoint = WebhookEndpoint {
            method: method.unwrap_or(Method::POST),
            timeout: timeout.unwrap_or(TIMEOUT_DEFAULT),
            ..plain
        };
        Some(CallStep { url: url?, json, endpoint })
    }
}

fn slack_channel(text: &str) -> Result<ChannelId, String> {
    let id = text.trim();
    let is_id = id.len() > 2
        && id.starts_with(['C', 'G', 'D'])
        && id.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    is_id.then(|| ChannelId::new(id)).ok_or_else(|| {
        "`slack` takes a channel's id, such as C0123ABCD, not its name. \
         Slack shows it at the bottom of the channel's details."
            .into()
    })
}

/// Takes a number as people write it, and gives E.164.
fn phone_number(text: &str) -> Result<String, String> {
    // In "+44 (0)20 ..." the zero is dialled only from within the country.
    let number = text.replace("(0)", "").replace([' ', '\u{a0}', '-', '.', '(', ')'], "");
    let is_e164 = number.strip_prefix('+').is_some_and(|digits| {
        (7..=15).contains(&digits.len())
            && !digits.starts_with('0')
            && digits.bytes().all(|digit| digit.is_ascii_digit())
    });
    is_e164.then_some(number).ok_or_else(|| {
        "`sms` takes a number with its country code, such as \"+1 202 555 0143\".".into()
    })
}

fn method(text: &str) -> Result<Method, String> {
    [Method::POST, Method::PUT, Method::PATCH, Method::DELETE]
        .into_iter()
        .find(|method| method.as_str().eq_ignore_ascii_case(text))
        .ok_or_else(|| "`method` must be POST, PUT, PATCH or DELETE.".into())
}

fn header(name: &str, value: &str) -> Result<(HeaderName, HeaderValue), String> {
    let parsed =
        HeaderName::try_from(name).map_err(|_| format!("`{name}` is not a header name."))?;
    if parsed.as_str().starts_with("webhook-") || RESERVED_HEADERS.contains(&parsed.as_str()) {
        return Err(format!("Docket sets the header `{name}` itself. Remove it."));
    }
    if value.contains("{{") {
        return Err(format!("The header `{name}` cannot be a template. Put data in `json`."));
    }
    let mut value = HeaderValue::try_from(value)
        .map_err(|_| format!("The value of the header `{name}` must be one line."))?;
    value.set_sensitive(true);
    Ok((parsed, value))
}
