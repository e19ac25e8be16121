//! Buttons, submitted forms and `/docket`, as the ingress sees them.

use std::collections::BTreeMap;

use docket_core::correction::FieldErrors;
use docket_core::decision::Action;
use docket_core::ids::{ChannelId, MessageTs, RequestId, UserId, hashed_key};
use docket_core::text::clip;
use docket_core::typed::Locale;
use jiff::civil::Date;
use serde_json::{Value, json};

use crate::JsonFields;
use crate::control::{Control, FormContents};
use crate::form::{CALLBACK, Form};
use crate::message::without_markup;
use crate::task::{Intent, Surface, Task};

/// Above the longest search that is accepted, so that one over the limit is refused, not cut.
const COMMAND_CHARS_MAX: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Interaction {
    Enqueue(Task),
    OpenForm { trigger_id: String, user: UserId, form: Box<Form> },
    Submitted(Box<SubmittedForm>),
    Nothing,
}

fn fields(body: &[u8]) -> BTreeMap<String, String> {
    url::form_urlencoded::parse(body).into_owned().collect()
}

fn request_id<const N: usize>(facts: [&str; N]) -> RequestId {
    RequestId::new(format!("slack/{}", hashed_key(facts)))
}

impl Interaction {
    /// `None` if the body is no interaction at all.
    pub fn parse(body: &[u8]) -> Option<Self> {
        let payload: Value = serde_json::from_str(fields(body).get("payload")?).ok()?;
        let user = UserId::new(payload["user"].text("id")?);
        let known = match payload.text("type") {
            Some("block_actions") => click(user, &payload),
            Some("view_submission") => submission(user, &payload["view"]),
            _ => None,
        };
        Some(known.unwrap_or(Self::Nothing))
    }
}

fn click(user: UserId, payload: &Value) -> Option<Interaction> {
    let (button, container) = (&payload["actions"][0], &payload["container"]);
    let channel = container.text("channel_id").or(payload["channel"].text("id"));
    let thread = container.text("thread_ts").or(payload["message"].text("thread_ts"));
    let place = Surface {
        channel: channel.map(ChannelId::new),
        thread: thread.map(MessageTs::new),
        on_reply: channel.is_some() && !container.flag("is_ephemeral"),
        response_url: payload.text("response_url").map(str::to_owned),
    };
    let value = button.text("value")?;
    let ask = match serde_json::from_str(value).ok()? {
        Control::Edit(shown) => {
            let trigger_id = payload.text("trigger_id")?.to_owned();
            let form = Box::new(Form { shown: *shown, place });
            return Some(Interaction::OpenForm { trigger_id, user, form });
        }
        Control::Decide { record, revision, action } => {
            let id = request_id([user.as_str(), button.text("action_ts")?, value]);
            Intent::Decision { id, record, revision, action }
        }
        Control::Retry { subject } => Intent::Retry { subject },
    };
    Some(Interaction::Enqueue(Task { user, place, ask }))
}

fn submission(user: UserId, view: &Value) -> Option<Interaction> {
    let metadata = view.text("private_metadata").filter(|_| view["callback_id"] == CALLBACK);
    let (form, view_id) = (serde_json::from_str(metadata?).ok()?, view.text("id")?.to_owned());
    let values = view["state"]["values"].clone();
    Some(Interaction::Submitted(Box::new(SubmittedForm { user, view_id, form, values })))
}

/// The Edit form, as it was sent in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SubmittedForm {
    user: UserId,
    view_id: String,
    form: Form,
    values: Value,
}

impl SubmittedForm {
    pub fn read(self, today: Date, locale: Locale) -> Result<Task, FieldErrors> {
        let Self { user, view_id, form, values } = self;
        let changes = Box::new(form.typed(&values).parse(&form.shown.bill, today, locale, None)?);
        // After a timeout the form stays open, and can be sent again as it is or altered.
        let id = request_id([user.as_str(), &view_id, &json!(changes).to_string()]);
        let Form { shown: FormContents { record, revision, .. }, place } = form;
        let ask = Intent::Decision { id, record, revision, action: Action::Correct { changes } };
        Ok(Task { user, place, ask })
    }
}

/// A slash command. `None` if the body is not one.
pub fn command(body: &[u8]) -> Option<Task> {
    let mut fields = fields(body);
    fields.remove("command")?;
    let text = clip(&without_markup(&fields.remove("text").unwrap_or_default()), COMMAND_CHARS_MAX);
    let place = Surface {
        channel: Some(ChannelId::new(fields.remove("channel_id")?)),
        response_url: fields.remove("response_url"),
        ..Surface::default()
    };
    Some(Task {
        user: UserId::new(fields.remove("user_id")?),
        place,
        ask: Intent::Command { text },
    })
}
