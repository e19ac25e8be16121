//! The stylesheet, the script and the icon, which are compiled in.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::response::{IntoResponse, Response};
use docket_core::ids::hashed_key;
use http::StatusCode;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};

const STYLE: &str =
    concat!(include_str!("../assets/base.css"), include_str!("../assets/pages.css"));
const SCRIPT: &str = include_str!("../assets/console.js");
const ICON: &str = include_str!("../assets/icon.svg");

/// It changes with the contents, so a browser may keep each for good.
pub fn url(name: &str) -> String {
    static VERSION: LazyLock<String> = LazyLock::new(|| hashed_key([STYLE, SCRIPT, ICON]));
    format!("/console/assets/{name}?{:.10}", *VERSION)
}

pub async fn file(Path(name): Path<String>) -> Result<Response, StatusCode> {
    let (mime_type, text) = match name.as_str() {
        "console.css" => ("text/css; charset=utf-8", STYLE),
        "console.js" => ("text/javascript; charset=utf-8", SCRIPT),
        "icon.svg" => ("image/svg+xml", ICON),
        _ => return Err(StatusCode::NOT_FOUND),
    };
    let headers = [(CONTENT_TYPE, mime_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
    Ok((headers, text).into_response())
}
