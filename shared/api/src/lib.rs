//! What the HTTP API needs beside the books: keys, requests that are safe to repeat, uploads,
//! claims and paging. The routes themselves are `docket-router`'s.

pub mod claims;
mod documents;
pub mod input;
mod keys;
mod paging;
pub mod request;

use docket_core::claims::ClaimRecord;
use docket_jobs::Registry;
pub use documents::{
    Contents, DocumentOutcome, DocumentReceipt, Documents, StagedFiles, Submission, UploadTicket,
    finish_document,
};
pub use input::{Error, Reference};
pub use keys::{Credential, KeyInfo, Keys, Scope};
pub use paging::Paging;
pub use request::{Receipt, RequestKey};

/// The kinds of stream that owe no work. Whoever finishes requests registers those.
pub fn register(registry: &mut Registry) {
    registry.add::<keys::Key>();
    registry.add::<documents::Grant>();
    registry.add::<ClaimRecord>();
}
