//! A record's file, and the pictures of its pages.

use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use docket_books::originals::load_original;
use docket_core::ids::RecordId;
use docket_core::record::Record;
use http::header::{
    CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE, VARY,
};
use jiff::SignedDuration;

use crate::Hosting;
use crate::visit::{ErrorPage, PageResult, Visit};

const DOWNLOAD_TIME: SignedDuration = SignedDuration::from_mins(1);

/// Never inline: a browser would run the scripts in an XML or HTML file as the console's own.
pub async fn original(visit: Visit, Path(id): Path<String>) -> PageResult {
    let Record { id, original, .. } = visit.record(&id).await?;
    if let Hosting::Function(urls) = &visit.console.hosting {
        let url = urls.presign_download(&original.store_key(), DOWNLOAD_TIME).await?;
        return Ok(Redirect::to(&url).into_response());
    }
    let disposition = format!("attachment; filename=\"{id}.{}\"", original.media.extension());
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, &disposition),
        (CONTENT_SECURITY_POLICY, "sandbox"),
    ];
    let bytes = load_original(visit.console.store.as_ref(), &original, &[]).await?;
    Ok((headers, bytes).into_response())
}

pub async fn picture(visit: Visit, Path((id, page)): Path<(String, String)>) -> PageResult {
    let unknown = || ErrorPage::unknown("page");
    let (id, page) = RecordId::parse(&id).zip(page.parse().ok()).ok_or_else(unknown)?;
    let store = visit.console.store.as_ref();
    let picture = visit.books.picture(&visit.actor, store, &id, page).await?.ok_or_else(unknown)?;
    let headers =
        [(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, max-age=3600"), (VARY, "cookie")];
    Ok((headers, picture).into_response())
}
