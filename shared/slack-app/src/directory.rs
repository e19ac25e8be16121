//! The channels that Docket is in.

use docket_core::Fault;
use docket_core::ids::ChannelId;
use docket_slack::{Fields, Slack};
use serde_json::json;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Channel {
    pub id: ChannelId,
    pub name: String,
    /// With another organisation, through Slack Connect.
    pub is_shared: bool,
}

/// The channels that the bot has been invited to.
pub async fn intake_channels(slack: &Slack) -> Result<Vec<Channel>, Fault> {
    let mut query = json!({
        "types": "public_channel,private_channel",
        "exclude_archived": true,
        "limit": 200,
    });
    let mut channels = Vec::new();
    loop {
        let page = slack.call("users.conversations", query.clone()).await?;
        channels.extend(page.list("channels").iter().filter_map(|channel| {
            Some(Channel {
                id: ChannelId::new(channel.text("id")?),
                name: channel.text("name").unwrap_or_default().to_owned(),
                is_shared: channel.flag("is_ext_shared"),
            })
        }));
        match page["response_metadata"].text("next_cursor") {
            Some(cursor) => query["cursor"] = cursor.into(),
            None => return Ok(channels),
        }
    }
}
