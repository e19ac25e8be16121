//! Files sent over HTTP: in the request itself, or staged first through an upload URL.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use docket_books::originals::store_original;
use docket_books::{Books, BooksPorts, UploadOutcome};
use docket_core::Fault;
use docket_core::ids::{ContentHash, DeliveryKey, hashed_key};
use docket_core::job::Deadline;
use docket_core::journal::{Journal, State, Stream};
use docket_core::media::{FILE_BYTES_MAX, Original};
use docket_core::ports::{Store, UploadUrls};
use docket_core::summary::Summary;
use docket_core::upload::{MEMO_CHARS_MAX, NAME_CHARS_MAX, Source, Upload};
use docket_jobs::{Handler, Registry};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::input::{Error, Reference, bounded};
use crate::keys::Credential;
use crate::request::{Ask, Finished, Question, Receipt, Request, RequestKey, answer, basis};

/// Lambda takes 6 MB, and a binary body grows by a third in base64.
const LAMBDA_FILE_BYTES_MAX: usize = 4 * 1024 * 1024;

/// A presigned URL dies with the function's credentials, so it cannot promise much more.
const UPLOAD_TIME: SignedDuration = SignedDuration::from_mins(15);
const DOWNLOAD_TIME: SignedDuration = SignedDuration::from_mins(5);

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
    Granted { credential: String, expires: Timestamp },
}

/// Permission to stage one file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    credential: String,
    expires: Timestamp,
}

impl Stream for Grant {
    const KIND: &'static str = "grant";
    type Id = GrantKey;
    type Event = GrantEvent;

    fn apply(&mut self, _: Timestamp, GrantEvent::Granted { credential, expires }: &GrantEvent) {
        *self = Self { credential: credential.clone(), expires: *expires };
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
            let grant = self.journal.load::<Grant>(&grant).await?;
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

#[derive(Serialize, ToSchema)]
pub struct DocumentReceipt {
    #[schema(value_type = String)]
    document_id: RequestKey,
    /// Where to `GET` the outcome.
    status_path: String,
}

impl DocumentReceipt {
    pub(crate) fn of(key: &RequestKey) -> Self {
        Self { document_id: key.clone(), status_path: format!("/v1/documents/{key}") }
    }
}

#[derive(Debug, Serialize)]
pub struct DocumentOutcome {
    pub document_id: RequestKey,
    pub finished: bool,
    #[serde(flatten)]
    pub summary: Summary,
    /// The files in an email or an archive, at any depth, each with its own outcome.
    pub parts: Vec<Summary>,
}

pub enum Contents {
    Inline(Bytes),
    Staged { upload_id: String },
}

pub struct Submission {
    pub contents: Contents,
    pub name: Option<String>,
    pub memo: Option<String>,
}

#[derive(Clone)]
pub struct Documents {
    books: BooksPorts,
    store: Arc<dyn Store>,
    upload_urls: Option<Arc<dyn UploadUrls>>,
}

impl Documents {
    /// Without `upload_urls` this server takes files of any allowed size itself.
    pub fn new(
        books: BooksPorts,
        store: Arc<dyn Store>,
        upload_urls: Option<Arc<dyn UploadUrls>>,
    ) -> Self {
        Self { books, store, upload_urls }
    }

    pub fn inline_bytes_max(&self) -> usize {
        if self.upload_urls.is_some() { LAMBDA_FILE_BYTES_MAX } else { FILE_BYTES_MAX }
    }

    /// Where to fetch a file that is too large for a function's answer, if it is.
    pub async fn download_url(&self, original: &Original) -> Result<Option<String>, Fault> {
        match self
            .upload_urls
            .as_ref()
            .filter(|_| original.size_bytes > LAMBDA_FILE_BYTES_MAX as u64)
        {
            Some(urls) => {
                urls.presign_download(&original.store_key(), DOWNLOAD_TIME).await.map(Some)
            }
            None => Ok(None),
        }
    }

    pub async fn post(
        &self,
        credential: &Credential,
        reference: Option<&Reference>,
        Submission { contents, name, memo }: Submission,
    ) -> Result<Receipt, Error> {
        let name = bounded("name", name, NAME_CHARS_MAX)?;
        let memo = bounded("memo", memo, MEMO_CHARS_MAX)?;
        let body_hash = match &contents {
            Contents::Inline(bytes) if bytes.is_empty() => {
                let detail =
                    "The body is empty. Send the file as the body, or name an `upload_id`.";
                return Err(Error::invalid("body", detail));
            }
            Contents::Inline(bytes) => ContentHash::of(bytes),
            Contents::Staged { upload_id } => ContentHash::of(upload_id.as_bytes()),
        };
        let delivery = DeliveryKey::api(&credential.id, &basis(reference, body_hash));
        let key = RequestKey::new(delivery.as_str().replacen("api/", "doc_", 1));

        // A repeat stores nothing, and its staged file may be long gone.
        let ask = match self.books.journal.load::<Request>(&key).await?.facts.question {
            Some(first) => first.ask,
            None => {
                let (name, source) = (name.as_deref(), self.source(credential, contents).await?);
                let upload =
                    Upload::new(delivery, name.unwrap_or("document"), source, credential.person());
                Ask::Document(Box::new(upload.with_memo(memo.as_deref())))
            }
        };
        let reference = reference.map(|reference| reference.as_str().to_owned());
        let question = Question { sender: credential.key.name.clone(), reference, body_hash, ask };
        let received =
            question.receive(&self.books.journal, &key, None, credential.key.strict).await?;
        let books = Books::open(&self.books).await?;
        received.receipt(&key, finish_document(&books, &key, received.state.clone(), false).await?)
    }

    async fn source(&self, credential: &Credential, contents: Contents) -> Result<Source, Error> {
        let grant = match contents {
            Contents::Inline(bytes) => {
                return Ok(store_original(self.store.as_ref(), bytes).await?);
            }
            Contents::Staged { upload_id } => GrantKey::of(&upload_id),
        };
        if self.books.journal.load::<Grant>(&grant).await?.facts.credential != credential.id {
            let detail = "This key was given no such `upload_id`. Get one from POST /v1/uploads.";
            return Err(Error::invalid("upload_id", detail));
        }
        if self.store.list(&grant.folder()).await?.is_empty() {
            let detail = "No file waits under this `upload_id`. PUT the file to its URL first.";
            return Err(Error::invalid("upload_id", detail));
        }
        Ok(Source::Staged { store_key: grant.store_key() })
    }

    /// `own_url` is where this server takes a staged file, should there be no presigned URLs.
    pub async fn grant_upload(
        &self,
        credential: &Credential,
        own_url: impl FnOnce(&str) -> String,
    ) -> Result<UploadTicket, Fault> {
        let journal = &self.books.journal;
        let upload_id = format!("upl_{}", journal.token());
        let (grant, expires) = (GrantKey::of(&upload_id), journal.now() + UPLOAD_TIME);
        let granted = GrantEvent::Granted { credential: credential.id.clone(), expires };
        journal.open(&grant, |_: &State<Grant>| (vec![granted.clone()], ())).await?;
        let url = match &self.upload_urls {
            Some(urls) => urls.presign(&grant.store_key(), UPLOAD_TIME).await?,
            None => own_url(&upload_id),
        };
        Ok(UploadTicket { upload_id, url, expires_at: expires })
    }

    pub async fn awaits_upload(&self, upload_id: &str) -> Result<bool, Fault> {
        let journal = &self.books.journal;
        let grant = journal.load::<Grant>(&GrantKey::of(upload_id)).await?;
        Ok(grant.exists() && grant.facts.expires > journal.now())
    }

    /// Call only after [`Self::awaits_upload`]. As in S3, a second file replaces the first.
    pub async fn stage(&self, upload_id: &str, bytes: Bytes) -> Result<(), Fault> {
        let store_key = GrantKey::of(upload_id).store_key();
        let create = || self.store.create(&store_key, bytes.clone(), "application/octet-stream");
        if !create().await? && self.store.get(&store_key).await?.as_ref() != Some(&bytes) {
            self.store.delete(&store_key).await?;
            create().await?;
        }
        Ok(())
    }

    /// `None` also for another key's document, unless this key may read the books.
    pub async fn outcome(
        &self,
        credential: &Credential,
        id: &RequestKey,
    ) -> Result<Option<DocumentOutcome>, Fault> {
        let Some(hash) = id.as_str().strip_prefix("doc_") else { return Ok(None) };
        let (key, books) =
            (DeliveryKey::new(format!("api/{hash}")), Books::open(&self.books).await?);
        let outcome = books.outcome(&credential.reader(&books)?, &key).await?;
        Ok(outcome.map(|outcome| {
            let finished = outcome.is_finished();
            let UploadOutcome { summary, parts } = outcome;
            DocumentOutcome { document_id: id.clone(), finished, summary, parts }
        }))
    }
}

/// Does whatever a request that brought a document still owes.
pub async fn finish_document(
    books: &Books,
    key: &RequestKey,
    state: State<Request>,
    by_worker: bool,
) -> Result<Finished, Fault> {
    let Request {
        question: Some(Question { ask: Ask::Document(upload), .. }), answer: None, ..
    } = &state.facts
    else {
        return Ok((state.facts, false));
    };
    books.admit(upload).await?;
    answer(books.journal(), key, state, &DocumentReceipt::of(key), by_worker).await
}
