//! The Events API's envelope.

use std::collections::BTreeSet;

use docket_core::ids::{ChannelId, TeamId, UserId};
use docket_core::upload::Upload;
use serde_json::Value;

use crate::JsonFields;
use crate::message::{Installation, files};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SlackEvent {
    /// Slack is checking the URL, and wants this back.
    Challenge(String),
    /// At least one.
    Uploads(Vec<Upload>),
    HomeOpened(UserId),
    /// Something that the operator should find in the log.
    Warning(&'static str),
    Nothing,
}

impl SlackEvent {
    pub fn of(envelope: &Value) -> Self {
        let event = &envelope["event"];
        let known = match (envelope.text("type"), event.text("type")) {
            (Some("url_verification"), _) => {
                envelope.text("challenge").map(|challenge| Self::Challenge(challenge.to_owned()))
            }
            (Some("app_rate_limited"), _) => Some(Self::Warning(
                "Slack is dropping events over its hourly limit. Catch-up will find the uploads.",
            )),
            (_, Some("app_uninstalled" | "tokens_revoked")) => Some(Self::Warning(
                "The Slack app was removed, or a token revoked. Install it and store the new token.",
            )),
            (_, Some("app_home_opened")) if event.text("tab") == Some("home") => {
                event.text("user").map(|user| Self::HomeOpened(UserId::new(user)))
            }
            // `file_shared` and `app_mention` only repeat what the message says.
            (_, Some("message")) => {
                uploads(envelope).filter(|uploads| !uploads.is_empty()).map(Self::Uploads)
            }
            _ => None,
        };
        known.unwrap_or(Self::Nothing)
    }
}

fn uploads(envelope: &Value) -> Option<Vec<Upload>> {
    let (installation, event) = (installation(envelope)?, &envelope["event"]);
    let channel = ChannelId::new(event.text("channel")?);
    if event.text("subtype") != Some("message_changed") {
        return Some(installation.uploads(&channel, event, |_| true));
    }
    // An edit or a link preview repeats the message's files. Only one that it adds is an upload.
    let before: BTreeSet<_> = files(event.get("previous_message")?).map(|f| f.text("id")).collect();
    let is_added = |file: &Value| !before.contains(&file.text("id"));
    Some(installation.uploads(&channel, &event["message"], is_added))
}

/// In a shared channel the envelope's own `team_id` can name the other organisation.
fn installation(envelope: &Value) -> Option<Installation> {
    let granted = &envelope["authorizations"][0];
    // Catch-up names an organisation-wide installation by its organisation, and keys must agree.
    let workspace = granted.text("team_id").filter(|_| !granted.flag("is_enterprise_install"));
    let team = workspace.or(granted.text("enterprise_id"));
    Some(Installation {
        team: TeamId::new(team.or(envelope.text("team_id"))?),
        bot_user: granted.text("user_id").filter(|_| granted.flag("is_bot")).map(UserId::new),
        bot_id: None,
        app_id: envelope.text("api_app_id").map(str::to_owned),
    })
}
