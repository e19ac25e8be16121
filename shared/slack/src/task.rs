//! What the ingress hands to the worker for a person, and how that person is answered.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::decision::{Action, Subject};
use docket_core::ids::{ChannelId, MessageTs, RecordId, RequestId, UserId};
use docket_core::job::Job;
use docket_core::ports::HttpLimits;
use http::StatusCode;
use http::header::CONTENT_TYPE;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::Slack;
use crate::blocks::Post;
use crate::client::{throttled, unreachable};

/// The shape of [`Job::Slack`]. Slack vouches for `user`; the worker checks what they may do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub user: UserId,
    pub place: Surface,
    pub ask: Intent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "for", rename_all = "snake_case")]
pub enum Intent {
    Decision {
        id: RequestId,
        record: RecordId,
        revision: u32,
        action: Action,
    },
    Retry {
        subject: Subject,
    },
    /// What followed `/docket`.
    Command {
        text: String,
    },
    Home,
    /// They pressed Edit, and Slack would not open the form.
    Form,
}

/// Where the person was. With no channel, that is App Home.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Surface {
    pub channel: Option<ChannelId>,
    pub thread: Option<MessageTs>,
    /// They acted on a message that the whole channel sees, which will show the result itself.
    pub on_reply: bool,
    pub response_url: Option<String>,
}

impl From<Task> for Job {
    fn from(task: Task) -> Self {
        Self::Slack { task: json!(task) }
    }
}

impl Slack {
    /// Answers so that only this person sees it.
    pub async fn tell(&self, user: &UserId, place: &Surface, post: &Post) -> Result<(), Fault> {
        let mut message = json!({
            "text": post.text(),
            "blocks": post.blocks(),
            "thread_ts": place.thread,
        });
        if let Some(url) = &place.response_url
            && self.respond(url, message.clone()).await?
        {
            return Ok(());
        }
        // A response URL lasts half an hour. After that the channel must do, or a direct message.
        if let Some(channel) = &place.channel {
            message["channel"] = channel.as_str().into();
            message["user"] = user.as_str().into();
            match self.call("chat.postEphemeral", message).await {
                Err(error) if error.fault.kind == docket_core::FaultKind::Misconfigured => {}
                answer => return Ok(answer.map(drop)?),
            }
        }
        let direct = json!({ "channel": user, "text": post.text(), "blocks": post.blocks() });
        Ok(self.call("chat.postMessage", direct).await.map(drop)?)
    }

    /// False if the URL is spent, or is not Slack's.
    async fn respond(&self, url: &str, mut message: serde_json::Value) -> Result<bool, Fault> {
        let Some(url) = Url::parse(url).ok().filter(|url| self.api.takes_responses(url)) else {
            return Ok(false);
        };
        message["response_type"] = "ephemeral".into();
        message["replace_original"] = false.into();
        if let Some(fields) = message.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        self.put(&url, "application/json", message.to_string().into(), HttpLimits::API).await
    }

    /// Sends a file to one person, as a direct message.
    pub async fn send_file(
        &self,
        user: &UserId,
        name: &str,
        bytes: Bytes,
        comment: &Post,
        limits: HttpLimits,
    ) -> Result<(), Fault> {
        let opened = self.call("conversations.open", json!({ "users": user })).await?;
        let wanted = json!({ "filename": name, "length": bytes.len() });
        let slot = self.call("files.getUploadURLExternal", wanted).await?;
        let url = slot["upload_url"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url.filter(|url| self.api.serves_files(url)).ok_or_else(|| {
            Fault::misconfigured("Slack offered an upload address outside its file hosts.")
        })?;
        if !self.put(&url, "application/octet-stream", bytes, limits).await? {
            return Err(Fault::outage("Slack did not take the file."));
        }
        let share = json!({
            "files": [{ "id": slot["file_id"], "title": name }],
            "channel_id": opened["channel"]["id"],
            "initial_comment": comment.text(),
        });
        Ok(self.call("files.completeUploadExternal", share).await.map(drop)?)
    }

    /// Posts to a URL that is its own credential, and says whether the body was taken.
    async fn put(
        &self,
        url: &Url,
        content_type: &str,
        body: Bytes,
        limits: HttpLimits,
    ) -> Result<bool, Fault> {
        let request = http::Request::post(url.as_str()).header(CONTENT_TYPE, content_type);
        let Ok(request) = request.body(body) else { return Ok(false) };
        let response = self.http.send(request, limits).await.map_err(unreachable)?;
        match response.status() {
            StatusCode::TOO_MANY_REQUESTS => Err(throttled(&response)),
            status => Ok(status.is_success()),
        }
    }
}
