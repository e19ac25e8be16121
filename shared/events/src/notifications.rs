//! Notifications: kept for reading, and fanned out to the channels.

use std::collections::BTreeSet;
use std::sync::Arc;

use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::journal::{Index, Journal, Listing, Paged, Query, State, Stream, sortable_time};
use docket_core::ports::Queue;
use docket_core::upload::{Person, Route};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use crate::dispatch::NotificationId;
use crate::dispatch::{
    ChannelReport, Dispatch, DispatchEvent, DispatchId, DispatchStatus, UNSENT_PARTITION,
};
use crate::queueing::{open_once, wake_unless_started};
use docket_api::{Credential, Error, Paging};

const UNREAD_PARTITION: &str = "notification/unread";

impl NotificationId {
    pub(crate) fn caused_by<const N: usize>(cause: [&str; N]) -> Self {
        Self::new(format!("ntf_{}", hashed_key(cause)))
    }
}

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    #[default]
    Info,
    Success,
    Warning,
    Error,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotificationText {
    pub message: String,
    pub title: Option<String>,
    pub level: Level,
    pub link: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum NotificationEvent {
    Created {
        content: NotificationText,
        source: String,
        channels: Vec<String>,
        owner: Option<Person>,
    },
    /// Each channel now has a stream of its own.
    FannedOut,
    Read,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NotificationRecord {
    pub content: NotificationText,
    pub source: String,
    /// Who sent the event that led to it. Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Person>,
    pub channels: Vec<String>,
    pub created_at: Timestamp,
    pub is_fanned_out: bool,
    pub read_at: Option<Timestamp>,
}

impl Stream for NotificationRecord {
    const KIND: &'static str = "notification";
    type Id = NotificationId;
    type Event = NotificationEvent;
    docket_core::compile_codec_here!();

    fn apply(&mut self, at: Timestamp, event: &NotificationEvent) {
        match event.clone() {
            NotificationEvent::Created { content, source, channels, owner } => {
                *self =
                    Self { content, source, channels, owner, created_at: at, ..Self::default() };
            }
            NotificationEvent::FannedOut => self.is_fanned_out = true,
            NotificationEvent::Read => self.read_at = Some(at),
        }
    }

    fn owes_work(&self) -> bool {
        !self.channels.is_empty() && !self.is_fanned_out
    }

    fn listings(&self) -> Vec<Listing> {
        let position = sortable_time(self.created_at);
        let unread = Listing { index: Index::Status, partition: UNREAD_PARTITION.into(), position };
        self.read_at.is_none().then_some(unread).into_iter().collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Notification {
    #[schema(value_type = String)]
    pub id: NotificationId,
    pub message: String,
    pub title: Option<String>,
    pub level: Level,
    pub link: Option<String>,
    /// The name of the API key or the workflow that made it.
    pub source: String,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    pub read: bool,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub read_at: Option<Timestamp>,
    /// How each channel fared. Left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channels: Option<Vec<ChannelReport>>,
}

impl Notification {
    pub(crate) fn of(id: NotificationId, record: NotificationRecord) -> Self {
        let NotificationRecord { content, source, created_at, read_at, .. } = record;
        let NotificationText { message, title, level, link } = content;
        let (read, channels) = (read_at.is_some(), None);
        Self { id, message, title, level, link, source, created_at, read, read_at, channels }
    }
}

/// Newest first.
pub async fn recent_notifications(
    journal: &Journal,
    limit: usize,
) -> Result<Vec<Notification>, Fault> {
    let query = Query { descending: true, limit, ..Query::all::<NotificationRecord>() };
    let page = journal.list::<NotificationRecord>(&query).await?;
    Ok(page.items.into_iter().map(|(id, state)| Notification::of(id, state.facts)).collect())
}

#[derive(Clone)]
pub struct Notifications {
    journal: Journal,
    queue: Arc<dyn Queue>,
    only_of: Option<Person>,
}

impl Notifications {
    /// All of them.
    pub fn new(journal: Journal, queue: Arc<dyn Queue>) -> Self {
        Self { journal, queue, only_of: None }
    }

    /// To this key, those that it may not see do not exist.
    #[must_use]
    pub fn seen_by(self, credential: &Credential) -> Self {
        Self { only_of: credential.confined_to(), ..self }
    }

    fn shows(&self, state: &State<NotificationRecord>) -> bool {
        let NotificationRecord { owner, source, .. } = &state.facts;
        let owner = || owner.clone().unwrap_or_else(|| Person::new(Route::Api, source));
        state.exists() && self.only_of.as_ref().is_none_or(|person| person.is(&owner()))
    }

    pub(crate) async fn create(
        &self,
        id: &NotificationId,
        content: NotificationText,
        source: &str,
        owner: Person,
        channels: Vec<String>,
    ) -> Result<(), Fault> {
        let (source, owner) = (source.to_owned(), Some(owner));
        let created = NotificationEvent::Created { content, source, channels, owner };
        open_once::<NotificationRecord>(&self.journal, self.queue.as_ref(), id, created).await
    }

    pub async fn list(
        &self,
        unread_only: bool,
        paging: &Paging,
    ) -> Result<Paged<Notification>, Error> {
        let partition = match unread_only {
            true => Query::partition(Index::Status, UNREAD_PARTITION),
            false => Query::all::<NotificationRecord>(),
        };
        let view = |id, state: State<NotificationRecord>| {
            let is_wanted = self.shows(&state) && !(unread_only && state.facts.read_at.is_some());
            is_wanted.then(|| Notification::of(id, state.facts))
        };
        paging.read(&self.journal, partition, view).await
    }

    /// Those that a channel has given up on, newest first, with their channels.
    pub async fn unsent(&self, count: usize) -> Result<Vec<Notification>, Error> {
        let view = |_, state: State<Dispatch>| {
            state.facts.notification.clone().filter(|_| state.facts.is_unsent())
        };
        let partition = || Query::partition(Index::Status, UNSENT_PARTITION);
        let read = async |paging: Paging| paging.read(&self.journal, partition(), view).await;
        let mut ids = Paging::gather(usize::MAX, read).await?;
        let mut seen = BTreeSet::new();
        ids.retain(|id| seen.insert(id.clone()));
        let mut notifications = Vec::new();
        for id in ids.iter().take(count) {
            notifications.extend(self.get(id).await?);
        }
        Ok(notifications)
    }

    pub async fn get(&self, id: &NotificationId) -> Result<Option<Notification>, Fault> {
        self.with_channels(id, self.journal.load(id).await?).await
    }

    /// A repeat keeps the time of the first.
    pub async fn mark_read(&self, id: &NotificationId) -> Result<Option<Notification>, Fault> {
        let mark = |seen: &State<NotificationRecord>| {
            let is_unread = self.shows(seen) && seen.facts.read_at.is_none();
            is_unread.then_some(NotificationEvent::Read)
        };
        self.with_channels(id, self.journal.append_if(id, mark).await?.0).await
    }

    /// Tries the failed channels again. One whose outcome is unknown is left alone.
    pub async fn retry(
        &self,
        id: &NotificationId,
        by: &str,
    ) -> Result<Option<Notification>, Fault> {
        let state = self.journal.load::<NotificationRecord>(id).await?;
        if !self.shows(&state) {
            return Ok(None);
        }
        for channel in &state.facts.channels {
            let dispatch = DispatchId::of(id, channel);
            let retry = |seen: &State<Dispatch>| {
                let has_failed = seen.facts.status == DispatchStatus::Failed;
                has_failed.then(|| DispatchEvent::Retried { by: by.to_owned() })
            };
            let (retried, _) = self.journal.append_if(&dispatch, retry).await?;
            wake_unless_started(self.queue.as_ref(), &dispatch, &retried).await?;
        }
        self.with_channels(id, state).await
    }

    async fn with_channels(
        &self,
        id: &NotificationId,
        state: State<NotificationRecord>,
    ) -> Result<Option<Notification>, Fault> {
        if !self.shows(&state) {
            return Ok(None);
        }
        let mut reports = Vec::new();
        for channel in &state.facts.channels {
            let dispatch = self.journal.load(&DispatchId::of(id, channel)).await?;
            reports.push(ChannelReport::of(channel, dispatch));
        }
        let notification = Notification::of(id.clone(), state.facts);
        Ok(Some(Notification { channels: Some(reports), ..notification }))
    }
}
