//! The bytes as they came, stored under their hash.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::media::Original;
use docket_core::ports::Store;
use docket_core::upload::Source;

/// Checks that the bytes are a document, and stores them under their hash.
pub async fn stow(store: &dyn Store, bytes: Bytes) -> Result<Source, Fault> {
    Ok(match Original::of(&bytes) {
        Ok(original) => {
            store.create(&original.store_key(), bytes, original.media.mime_type()).await?;
            Source::Stored(original)
        }
        Err(refusal) => Source::Refused { reason: refusal.to_string() },
    })
}

/// Refuses damaged bytes, so that they are neither read nor copied.
pub async fn load_original(store: &dyn Store, original: &Original) -> Result<Bytes, Fault> {
    let key = original.store_key();
    let bytes = store.get(&key).await?.filter(|bytes| ContentHash::of(bytes) == original.hash);
    bytes.ok_or_else(|| {
        Fault::misconfigured(format!("{key} is missing or damaged. Run `docket verify --repair`, or restore it from a backup."))
    })
}
