//! What the HTTP API needs beside the books: keys, requests that are safe to repeat, uploads,
//! claims and paging. The routes themselves are `docket-router`'s.

pub mod claims;
mod documents;
pub mod input;
mod keys;
mod paging;
pub mod request;
mod uploads;

use docket_core::claims::ClaimRecord;
use docket_jobs::Registry;
pub use documents::{
    DocumentIntake, DocumentOutcome, DocumentReceipt, Submission, SubmittedFile, finish_document,
};
pub use input::{Error, IdempotencyKey};
pub use keys::{ApiKeys, Credential, KeyInfo, Scope};
pub use paging::Paging;
pub use request::{Receipt, RequestKey};
pub use uploads::{StagedFiles, UploadTicket};

/// The kinds of stream that owe no work. Whoever finishes requests registers those.
pub fn register(registry: &mut Registry) {
    registry.add::<keys::ApiKey>();
    registry.add::<uploads::UploadGrant>();
    registry.add::<ClaimRecord>();
}
