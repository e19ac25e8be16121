//! The bytes as they came, stored under their hash.

use bytes::Bytes;
use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::media::Original;
use docket_core::ports::Store;
use docket_core::upload::Source;

/// Checks that the bytes are a document, and stores them under their hash. Sending a file again
/// thus mends an original that was lost or damaged.
pub async fn store_original(store: &dyn Store, bytes: Bytes) -> Result<Source, Fault> {
    let original = match Original::of(&bytes) {
        Ok(original) => original,
        Err(refusal) => return Ok(Source::Refused { reason: refusal.to_string() }),
    };
    let (key, mime_type) = (original.store_key(), original.media.mime_type());
    if !store.create(&key, bytes.clone(), mime_type).await?
        && let Some(found) = store.get(&key).await?.filter(|found| *found != bytes)
    {
        keep_changed(store, &key, found).await?;
        store.replace(&key, bytes, mime_type).await?;
    }
    Ok(Source::Stored(original))
}

/// Never gives damaged bytes. If the original is not sound, the first sound one of the `copies`
/// restores it.
pub async fn load_original(
    store: &dyn Store,
    original: &Original,
    copies: &[String],
) -> Result<Bytes, Fault> {
    let key = original.store_key();
    if let Some(bytes) = if_sound(store, &key, original).await? {
        return Ok(bytes);
    }
    for copy in copies {
        if let Some(bytes) = if_sound(store, copy, original).await? {
            return store_original(store, bytes.clone()).await.map(|_| bytes);
        }
    }
    let advice = "Send the file again, or restore it from a backup.";
    Err(Fault::misconfigured(format!("{key} is missing or damaged. {advice}")))
}

pub async fn if_sound(
    store: &dyn Store,
    key: &str,
    original: &Original,
) -> Result<Option<Bytes>, Fault> {
    Ok(store.get(key).await?.filter(|bytes| ContentHash::of(bytes) == original.hash))
}

/// Copies a file that is not as Docket wrote it to `edited/`, since a person may have changed it.
pub async fn keep_changed(store: &dyn Store, key: &str, found: Bytes) -> Result<(), Fault> {
    let name = key.rsplit('/').next().unwrap_or(key);
    let kept = format!("edited/{:.8} {name}", ContentHash::of(&found).to_string());
    store.create(&kept, found, "application/octet-stream").await.map(drop)
}
