//! An event, from a caller or from the pipeline.

use docket_core::ports::Announcement;
use docket_core::summary::Summary;
use docket_core::text::one_line;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;
use utoipa::ToSchema;

use crate::notifications::{Level, NotificationText};
use docket_api::input::{Error, bounded, read_object};
use docket_api::request::{KeyedRequest, Requested};

pub(crate) const MESSAGE_CHARS_MAX: usize = 16_000;
pub(crate) const TITLE_CHARS_MAX: usize = 250;
const LINK_CHARS_MAX: usize = 2000;
const NAME_CHARS_MAX: usize = 200;
const IGNORED_FIELDS_MAX: usize = 20;

/// Accounting software acts on these events, so no API key may send a name that starts so.
const PIPELINE_PREFIX: &str = "document.";

/// Needs `message`, `event` or both.
#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({"message": "The backup finished.", "event": "backup.done"})))]
pub struct EventBody {
    /// Makes a notification. Shown as plain text.
    #[schema(max_length = 16000)]
    message: Option<String>,
    #[schema(max_length = 250)]
    title: Option<String>,
    level: Option<Level>,
    /// An http or https URL.
    #[schema(max_length = 2000, pattern = r"^(https?://.+|\s*)$")]
    link: Option<String>,
    /// Starts the workflows that match this name.
    #[schema(max_length = 200)]
    event: Option<String>,
    /// Any JSON, for conditions, templates and outgoing calls.
    #[schema(value_type = Option<Value>)]
    data: Option<Box<RawValue>>,
}

impl EventBody {
    const FIELDS: [&str; 6] = ["message", "title", "level", "link", "event", "data"];
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    pub name: Option<String>,
    pub message: Option<String>,
    pub title: Option<String>,
    pub level: Level,
    pub link: Option<String>,
    /// JSON as it was sent, so that no number loses a digit on its way to an endpoint.
    pub data: Option<String>,
    pub ignored_fields: Vec<String>,
}

impl Event {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let (body, fields) = read_object::<EventBody>(bytes)?;
        let ignored = fields.iter().filter(|field| !EventBody::FIELDS.contains(&field.as_str()));
        let trimmed = |text: String| text.trim().to_owned();
        let event = Self {
            name: bounded("event", body.event, NAME_CHARS_MAX)?.map(trimmed),
            message: bounded("message", body.message, MESSAGE_CHARS_MAX)?,
            title: bounded("title", body.title, TITLE_CHARS_MAX)?,
            level: body.level.unwrap_or_default(),
            link: bounded("link", body.link, LINK_CHARS_MAX)?.map(trimmed),
            data: body.data.map(|data| data.get().to_owned()),
            ignored_fields: ignored.take(IGNORED_FIELDS_MAX).map(|it| one_line(it, 64)).collect(),
        };
        if event.link.as_deref().is_some_and(|link| !is_web_link(link)) {
            return Err(Error::invalid("link", "`link` must be a whole http or https URL."));
        }
        match event.name.as_deref() {
            None if event.message.is_none() => Err(Error::invalid(
                "message",
                "`message` is required unless `event` is named: this request would do nothing.",
            )),
            Some(name) if name.contains(char::is_control) => {
                Err(Error::invalid("event", "`event` must be one line, such as `backup.done`."))
            }
            Some(_) if event.is_dockets_own() => Err(Error::invalid(
                "event",
                format!(
                    "Only Docket sends `{PIPELINE_PREFIX}` events. Choose another name for `event`."
                ),
            )),
            _ => Ok(event),
        }
    }

    pub(crate) fn is_dockets_own(&self) -> bool {
        self.name.as_ref().is_some_and(|name| name.to_lowercase().starts_with(PIPELINE_PREFIX))
    }

    pub(crate) fn announcing(announcement: &Announcement) -> Self {
        let record = announcement.record.as_ref();
        let summary = record.map(Summary::of_record).unwrap_or_default();
        let mut data = json!(Summary {
            file: announcement.file_name.clone(),
            reason: announcement.reason.clone().or(summary.reason.clone()),
            ..summary
        });
        data["revision"] = json!(record.map(|record| record.revision));
        data["link"] = json!(record.map(|record| &record.link));
        data["path"] = json!(record.map(|record| &record.path));
        data["subtotal"] = json!(record.map(|record| record.bill.subtotal));
        data["tax_by_rate"] = json!(record.map_or(&[][..], |record| &record.bill.tax_by_rate));
        data["vendor_tax_id"] = json!(record.map(|record| &record.bill.vendor_tax_id));
        let (name, data) = (Some(announcement.event.to_owned()), Some(data.to_string()));
        Self { name, data, ..Self::default() }
    }

    pub(crate) fn asked(question: &KeyedRequest) -> Option<Self> {
        let Requested::Event(event) = &question.ask else { return None };
        Self::deserialize(event).ok()
    }

    pub(crate) fn data(&self) -> Value {
        self.data.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    pub(crate) fn content(&self) -> Option<NotificationText> {
        let (title, link) = (self.title.clone(), self.link.clone());
        Some(NotificationText { message: self.message.clone()?, title, level: self.level, link })
    }
}

pub(crate) fn is_web_link(text: &str) -> bool {
    let has_scheme = text.starts_with("https://") || text.starts_with("http://");
    let is_one_line = !text.contains(char::is_control);
    has_scheme && is_one_line && text.chars().count() <= LINK_CHARS_MAX && Url::parse(text).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_caller_may_send_a_document_event_in_any_case() {
        let is_taken = |name| Event::parse(json!({"event": name}).to_string().as_bytes()).is_ok();
        for name in
            ["document.filed", "document.Filed", " DOCUMENT.filed", "document.x", "document."]
        {
            assert!(!is_taken(name), "{name}");
        }
        for name in ["document", "documents.sent", "my.document.filed"] {
            assert!(is_taken(name), "{name}");
        }
    }
}
