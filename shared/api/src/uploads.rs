//! Upload URLs. Each takes one file, which waits there until its key asks for it to be taken in.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_core::Fault;
use docket_core::ids::hashed_key;
use docket_core::job::Deadline;
use docket_core::journal::{Journal, State, Stream};
use docket_core::ports::Store;
use docket_core::upload::{Source, TWO_FILES_STAGED};
use docket_jobs::{Handler, Registry};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::documents::DocumentIntake;
use crate::input::Error;
use crate::keys::{ApiKeys, Credential};

/// A presigned URL dies with the function's credentials, so it cannot promise much more.
const UPLOAD_TIME: SignedDuration = SignedDuration::from_mins(15);

/// As long as the stack's bucket keeps them, which leaves time to retry a failed delivery.
const STAGED_TIME: SignedDuration = SignedDuration::from_hours(30 * 24);

docket_core::identity!(
    /// A hash of the upload's id, which is a capability and so is not stored.
    GrantKey
);

impl GrantKey {
    fn of(upload_id: &str) -> Self {
        Self(hashed_key(["upload", upload_id]))
    }

    /// A folder of its own, so that listing it tells whether the file has come.
    fn folder(&self) -> String {
        format!("staged/{self}/")
    }

    fn store_key(&self) -> String {
        format!("{}file", self.folder())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GrantEvent {
    Granted { credential: String, key_name: Option<String>, expires: Timestamp },
}

/// Permission to stage one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct UploadGrant {
    credential: String,
    /// Format 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    key_name: Option<String>,
    expires: Timestamp,
}

impl Stream for UploadGrant {
    const KIND: &'static str = "grant";
    type Id = GrantKey;
    type Event = GrantEvent;

    fn apply(&mut self, _: Timestamp, event: &GrantEvent) {
        let GrantEvent::Granted { credential, key_name, expires } = event.clone();
        *self = Self { credential, key_name, expires };
    }
}

/// Has the sweep remove old staged files, for a store with no lifecycle rule to do it.
pub struct StagedFiles {
    pub journal: Journal,
    pub store: Arc<dyn Store>,
}

#[async_trait]
impl Handler for StagedFiles {
    fn register(self: Arc<Self>, _: &mut Registry) {}

    async fn sweep(&self, _: Deadline) -> Result<(), Fault> {
        for key in self.store.list("staged/").await? {
            let grant = GrantKey::new(key.split('/').nth(1).unwrap_or_default());
            let grant = self.journal.load::<UploadGrant>(&grant).await?;
            if grant.exists() && grant.facts.expires + STAGED_TIME < self.journal.now() {
                self.store.delete(&key).await?;
            }
        }
        Ok(())
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct UploadTicket {
    pub upload_id: String,
    /// Takes a `PUT` of the file, with no API key.
    pub url: String,
    #[schema(value_type = String, format = DateTime)]
    pub expires_at: Timestamp,
}

impl DocumentIntake {
    /// `own_url` is where this server takes a staged file, should there be no presigned URLs.
    pub async fn grant_upload(
        &self,
        credential: &Credential,
        own_url: impl FnOnce(&str) -> String,
    ) -> Result<UploadTicket, Fault> {
        let journal = &self.books.journal;
        let upload_id = format!("upl_{}", journal.token());
        let (grant, expires) = (GrantKey::of(&upload_id), journal.now() + UPLOAD_TIME);
        let key_name = Some(credential.key.name.clone());
        let granted = GrantEvent::Granted { credential: credential.id.clone(), key_name, expires };
        journal.open(&grant, |_: &State<UploadGrant>| (vec![granted.clone()], ())).await?;
        let url = match &self.upload_urls {
            Some(urls) => urls.presign(&grant.store_key(), UPLOAD_TIME).await?,
            None => own_url(&upload_id),
        };
        Ok(UploadTicket { upload_id, url, expires_at: expires })
    }

    /// Whether the URL was given out, has not expired, and its key is not revoked.
    pub async fn awaits_upload(&self, upload_id: &str) -> Result<bool, Fault> {
        let journal = &self.books.journal;
        let grant = journal.load::<UploadGrant>(&GrantKey::of(upload_id)).await?.facts;
        let Some(name) = grant.key_name.filter(|_| grant.expires > journal.now()) else {
            return Ok(false);
        };
        let holder = ApiKeys::new(journal.clone()).credential_of(&name).await?;
        Ok(holder.is_some_and(|holder| holder.id == grant.credential))
    }

    /// Call only after [`Self::awaits_upload`]. False if another file was there first.
    pub async fn stage(&self, upload_id: &str, bytes: Bytes) -> Result<bool, Fault> {
        let store_key = GrantKey::of(upload_id).store_key();
        Ok(self.store.create(&store_key, bytes.clone(), "application/octet-stream").await?
            || self.store.get(&store_key).await? == Some(bytes))
    }

    pub(crate) async fn staged(&self, credential: &Credential, id: &str) -> Result<Source, Error> {
        let grant = GrantKey::of(id);
        if self.books.journal.load::<UploadGrant>(&grant).await?.facts.credential != credential.id {
            let detail = "This key was given no such `upload_id`. Get one from POST /v1/uploads.";
            return Err(Error::invalid("upload_id", detail));
        }
        if self.store.list(&grant.folder()).await?.is_empty() {
            let detail = "No file waits under this `upload_id`. PUT the file to its URL first.";
            return Err(Error::invalid("upload_id", detail));
        }
        Ok(Source::Staged { store_key: grant.store_key() })
    }

    /// S3 cannot refuse a second plain put, so the request that would take it in is refused.
    pub(crate) async fn ensure_one_file(&self, source: &Source) -> Result<(), Error> {
        match source {
            Source::Staged { store_key } if self.store.was_replaced(store_key).await? => {
                Err(Error::invalid("upload_id", TWO_FILES_STAGED))
            }
            _ => Ok(()),
        }
    }
}
