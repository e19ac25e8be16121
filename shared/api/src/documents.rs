//! Files sent over HTTP: in the request itself, or staged first through an upload URL.

use std::sync::Arc;

use bytes::Bytes;
use docket_books::originals::store_original;
use docket_books::{Books, BooksPorts, UploadOutcome};
use docket_core::Fault;
use docket_core::ids::{ContentHash, DeliveryKey};
use docket_core::journal::State;
use docket_core::media::{FILE_BYTES_MAX, Original};
use docket_core::ports::{Store, UploadUrls};
use docket_core::summary::Summary;
use docket_core::upload::{MEMO_CHARS_MAX, NAME_CHARS_MAX, Upload};
use jiff::SignedDuration;
use serde::Serialize;
use utoipa::ToSchema;

use crate::input::{Error, IdempotencyKey, bounded};
use crate::keys::Credential;
use crate::request::{
    Finished, KeyedRequest, Receipt, Request, RequestKey, Requested, answer, basis,
};

/// Lambda takes 6 MB, and a binary body grows by a third in base64.
const LAMBDA_FILE_BYTES_MAX: usize = 4 * 1024 * 1024;

const DOWNLOAD_TIME: SignedDuration = SignedDuration::from_mins(5);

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

pub enum SubmittedFile {
    Inline(Bytes),
    Staged { upload_id: String },
}

pub struct Submission {
    pub contents: SubmittedFile,
    pub name: Option<String>,
    pub memo: Option<String>,
}

#[derive(Clone)]
pub struct DocumentIntake {
    pub(crate) books: BooksPorts,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) upload_urls: Option<Arc<dyn UploadUrls>>,
}

impl DocumentIntake {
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
        reference: Option<&IdempotencyKey>,
        Submission { contents, name, memo }: Submission,
    ) -> Result<Receipt, Error> {
        let name = bounded("name", name, NAME_CHARS_MAX)?;
        let memo = bounded("memo", memo, MEMO_CHARS_MAX)?;
        let body_hash = match &contents {
            SubmittedFile::Inline(bytes) if bytes.is_empty() => {
                let detail =
                    "The body is empty. Send the file as the body, or name an `upload_id`.";
                return Err(Error::invalid("body", detail));
            }
            SubmittedFile::Inline(bytes) => ContentHash::of(bytes),
            SubmittedFile::Staged { upload_id } => ContentHash::of(upload_id.as_bytes()),
        };
        let delivery = DeliveryKey::api(&credential.id, &basis(reference, body_hash));
        let key = RequestKey::new(delivery.as_str().replacen("api/", "doc_", 1));

        // A repeat's staged file may be long gone. Its own bytes mend a lost or damaged original.
        let ask = match self.books.journal.load::<Request>(&key).await?.facts.question {
            Some(first) => {
                if let (SubmittedFile::Inline(bytes), true) =
                    (contents, first.body_hash == body_hash)
                {
                    store_original(self.store.as_ref(), bytes).await?;
                }
                first.ask
            }
            None => {
                let source = match contents {
                    SubmittedFile::Inline(bytes) => {
                        store_original(self.store.as_ref(), bytes).await?
                    }
                    SubmittedFile::Staged { upload_id } => {
                        self.staged(credential, &upload_id).await?
                    }
                };
                let upload = Upload::new(
                    delivery,
                    name.as_deref().unwrap_or("document"),
                    source,
                    credential.person(),
                );
                Requested::Document(Box::new(upload.with_memo(memo.as_deref())))
            }
        };
        if let Requested::Document(upload) = &ask {
            self.ensure_one_file(&upload.source).await?;
        }
        let reference = reference.map(|reference| reference.as_str().to_owned());
        let question =
            KeyedRequest { sender: credential.key.name.clone(), reference, body_hash, ask };
        let received =
            question.receive(&self.books.journal, &key, None, credential.key.strict).await?;
        let books = Books::open(&self.books).await?;
        received.receipt(&key, finish_document(&books, &key, received.state.clone(), false).await?)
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
        question: Some(KeyedRequest { ask: Requested::Document(upload), .. }),
        answer: None,
        ..
    } = &state.facts
    else {
        return Ok((state.facts, false));
    };
    books.admit(upload).await?;
    answer(books.journal(), key, state, &DocumentReceipt::of(key), by_worker).await
}
