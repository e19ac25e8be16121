//! A stand-in Slack workspace, with the habits that trip real clients up.
//!
//! Failures are HTTP 200. A bad token gets a sign-in page in place of a file. A reply to a deleted
//! message lands at the top level. Metadata is shown only when asked for. Triggers last three
//! seconds. Block Kit's limits are enforced. It shares no code with Docket's client.
//!
//! It never calls Docket. What a person does comes back as a [`Signed`] request for the test to
//! deliver: once, many times, late or never.

mod api;
mod block_kit;
mod control;
mod history;
mod people;
mod server;
mod workspace;

use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use docket_core::ports::{Clock, FixedSecrets, SecretName};
pub use people::{Event, Form, Share, Signed};
use serde_json::Value;
pub use workspace::{Message, Trouble, Workspace, render};

pub const SIGNING_SECRET: &str = "stand-in-signing-secret";
pub const BOT_TOKEN: &str = "xoxb-stand-in";

pub const TEAM: &str = "T0OURS";
pub const OTHER_TEAM: &str = "T0THEIRS";
pub const APP: &str = "A0DOCKET";
pub const BOT_USER: &str = "U0DOCKET";
pub const BOT_ID: &str = "B0DOCKET";

/// The intake channel. Everyone but [`BYSTANDER`] is in it.
pub const CHANNEL: &str = "C0BILLS";

/// The workspace's owner.
pub const OWNER: &str = "U0OWNER";
/// An admin. Nobody else is either.
pub const BOOKKEEPER: &str = "U0BOOKS";
pub const BYSTANDER: &str = "U0BYSTANDER";
pub const GUEST: &str = "U0GUEST";
/// From another organisation, through Slack Connect.
pub const OUTSIDER: &str = "U0OUTSIDER";

/// Clones share one workspace.
#[derive(Clone)]
pub struct Slack {
    workspace: Arc<Mutex<Workspace>>,
    clock: Arc<dyn Clock>,
}

impl Slack {
    /// For use through [`crate::InProcess`].
    pub fn new(clock: Arc<dyn Clock>) -> Self {
        Self::at("http://slack.test", clock)
    }

    /// `origin` is where [`Self::router`] will be served, such as `http://127.0.0.1:4000`.
    pub fn at(origin: &str, clock: Arc<dyn Clock>) -> Self {
        Self { workspace: Arc::new(Mutex::new(Workspace::new(origin))), clock }
    }

    /// The value for `DOCKET_SLACK_API_URL`.
    pub fn api_url(&self) -> String {
        format!("{}/api", self.workspace().origin)
    }

    pub fn secrets() -> FixedSecrets {
        FixedSecrets::default()
            .with(SecretName::SlackSigningSecret, SIGNING_SECRET)
            .with(SecretName::SlackBotToken, BOT_TOKEN)
    }

    /// Everything, to inspect or change. Do not hold it across a request.
    pub fn workspace(&self) -> MutexGuard<'_, Workspace> {
        let mut workspace = self.workspace.lock().unwrap();
        workspace.now = self.clock.now();
        workspace
    }

    /// Makes the next `times` calls of an API method go wrong. `download` names file downloads,
    /// `respond` response URLs, and `*` everything.
    pub fn fail(&self, method: &str, trouble: Trouble, times: u32) {
        self.workspace().troubles.push((method.to_owned(), trouble, times));
    }

    /// Cancels every trouble that is still to come.
    pub fn heal(&self) {
        self.workspace().troubles.clear();
    }

    /// Everything that Docket has posted for others to see, oldest first.
    pub fn posts(&self) -> Vec<Message> {
        let ours = |message: &&Message| message.user == BOT_USER;
        self.workspace().messages.values().filter(ours).cloned().collect()
    }

    /// Docket's messages in the thread under `ts`.
    pub fn replies(&self, ts: &str) -> Vec<Message> {
        let in_thread =
            |post: &&Message| post.user == BOT_USER && post.thread_ts.as_deref() == Some(ts);
        self.workspace().messages.values().filter(in_thread).cloned().collect()
    }

    /// Docket's one reply under `ts`. Panics if there is any other number.
    pub fn reply(&self, ts: &str) -> Message {
        let mut replies = self.replies(ts);
        assert_eq!(replies.len(), 1, "expected one reply under {ts}: {replies:#?}");
        replies.remove(0)
    }

    pub fn reactions(&self, ts: &str) -> Vec<String> {
        self.workspace().messages[ts].reactions.clone()
    }

    /// What only this person was shown, oldest first.
    pub fn told(&self, user: &str) -> Vec<Message> {
        self.workspace().private.get(user).cloned().unwrap_or_default()
    }

    /// The files that Docket sent to this person, by name.
    pub fn files_sent_to(&self, user: &str) -> Vec<(String, Bytes)> {
        let (workspace, direct) = (self.workspace(), workspace::direct_channel(user));
        let sent = workspace.messages.values().filter(|message| message.channel == direct);
        let ids = sent.flat_map(|message| &message.file_ids);
        ids.map(|id| &workspace.files[id]).map(|f| (f.name.clone(), f.bytes.clone())).collect()
    }

    pub fn modal(&self, user: &str) -> Option<Value> {
        self.workspace().modals.get(user).cloned()
    }

    pub fn home(&self, user: &str) -> Option<Message> {
        self.workspace().homes.get(user).cloned()
    }

    /// The API methods called so far, in order, with `download` and `respond`.
    pub fn calls(&self) -> Vec<String> {
        self.workspace().calls.clone()
    }

    /// Every layout that broke one of Block Kit's rules. A test should find none.
    pub fn violations(&self) -> Vec<String> {
        self.workspace().violations.clone()
    }
}
