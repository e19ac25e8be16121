//! The channels that Docket is in, and `/docket channels`, which chooses among them.

use docket_books::settings::values;
use docket_books::{Actor, Error};
use docket_core::Fault;
use docket_core::decision::Cause;
use docket_core::ids::ChannelId;
use docket_core::text::one_line;
use docket_slack::blocks::{Post, RichText};
use docket_slack::task::Task;
use docket_slack::{JsonFields, Slack};
use serde_json::json;

use crate::SlackApp;
use crate::lists::noting_rest;

const LISTED_MAX: usize = 50;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Channel {
    pub id: ChannelId,
    pub name: String,
    /// With another organisation, through Slack Connect.
    pub is_shared: bool,
}

impl Channel {
    /// By its name, its id or its link.
    pub fn is_called(&self, typed: &str) -> bool {
        let typed = typed.trim().trim_start_matches('#');
        self.name == typed.to_lowercase()
            || typed.split(['/', '?']).any(|it| it == self.id.as_str())
    }
}

/// The channels that the bot has been invited to.
pub async fn joined_channels(slack: &Slack) -> Result<Vec<Channel>, Fault> {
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

impl SlackApp {
    /// `words` is empty, or `add` or `remove` and perhaps a channel other than this one.
    pub(crate) async fn channels(
        &self,
        task: &Task,
        actor: &Actor,
        words: &str,
    ) -> Result<Post, Error> {
        actor.ensure_reviewer()?;
        let joined = joined_channels(&self.slack).await?;
        let (verb, typed) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let is_wanted = match verb.to_lowercase().as_str() {
            "" | "list" => return Ok(self.list_channels(Post::default(), &joined).await?),
            "add" => true,
            "remove" => false,
            _ => return Err(Cause::Invalid.because("Say add or remove, or nothing more.").into()),
        };
        let here = task.place.channel.as_ref().map(ChannelId::as_str).unwrap_or_default();
        let typed = Some(typed.trim()).filter(|it| !it.is_empty()).unwrap_or(here);
        let found = joined.iter().find(|it| it.is_called(typed)).map(|it| it.id.clone());
        // One that Docket has left can still be removed, by its id.
        let id = found.or_else(|| values::channel(typed).ok().filter(|_| !is_wanted));
        let id = id.ok_or_else(|| {
            let which = if typed == here { "this channel".to_owned() } else { one_line(typed, 80) };
            Cause::Invalid.because(format!("Docket is not in {which}. Type /invite @Docket there."))
        })?;
        let outcome = match (self.books.set_intake_channel(actor, &id, is_wanted).await?, is_wanted)
        {
            (false, _) => RichText::new("Nothing was changed."),
            (true, false) => RichText::new("Removed. What it has delivered stays in the books."),
            (true, true) => RichText::new("Added, from now on. For its older files, run ")
                .code(format!("docket backfill --channel {id} --since DATE")),
        };
        Ok(self.list_channels(Post::default().section(outcome), &joined).await?)
    }

    async fn list_channels(&self, post: Post, joined: &[Channel]) -> Result<Post, Fault> {
        let Some(channels) = self.books.intake_channels().await? else {
            let words = "There is no intake channel yet. The first to deliver a file becomes one.";
            return Ok(post.section(RichText::new(words)));
        };
        let line = |id: &ChannelId| {
            RichText::new(match joined.iter().find(|it| it.id.is(id)) {
                Some(it) if it.is_shared => {
                    format!("• #{}, shared with another organisation", it.name)
                }
                Some(it) => format!("• #{}", it.name),
                None => format!("• {id}, which Docket is not in"),
            })
        };
        let heading = match channels.is_empty() {
            true => "Docket takes files from no channel.",
            false => "Docket takes files from:",
        };
        let post =
            post.section(RichText::new(heading)).lines(channels.iter().take(LISTED_MAX).map(line));
        Ok(noting_rest(post, LISTED_MAX, channels.len(), "docket settings list has them all."))
    }
}
