//! What only the events API needs from a cloud: text messages, and uploads that bypass it.

use async_trait::async_trait;
use jiff::SignedDuration;

use crate::Fault;

#[async_trait]
pub trait Sms: Send + Sync {
    /// Sends once, to a number in E.164 form, and returns the provider's id for the message.
    /// It must not retry by itself, since nothing deduplicates a text message. After an
    /// [`crate::FaultKind::Outage`] the message may have gone; after any other fault it has not.
    async fn send(&self, phone_number: &str, text: &str) -> Result<String, Fault>;
}

#[async_trait]
pub trait UploadUrls: Send + Sync {
    /// A URL that takes a plain `PUT` of a file, with no further headers, and leaves it in the
    /// [`super::Store`] under `store_key`. Such keys start with `staged/`.
    async fn presign(&self, store_key: &str, valid_for: SignedDuration) -> Result<String, Fault>;

    /// A URL that gives the stored file to a plain `GET`, as an attachment.
    async fn presign_download(
        &self,
        store_key: &str,
        valid_for: SignedDuration,
    ) -> Result<String, Fault>;
}
