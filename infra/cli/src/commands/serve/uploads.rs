//! Large bodies take turns, so that memory is bounded and no small request waits behind them.

use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use docket_core::media::FILE_BYTES_MAX;
use futures::{StreamExt, stream};
use tokio::sync::Semaphore;

/// Any event of the API's, and all but the oddest of Slack's.
const SMALL_BYTES_MAX: usize = 256 * 1024;

/// How many more bytes of large bodies may be read now.
pub struct Room(Semaphore);

impl Default for Room {
    fn default() -> Self {
        Self(Semaphore::new(2 * FILE_BYTES_MAX))
    }
}

/// A body that waits is left unread, so its bytes stay with the client.
pub async fn take_turns(State(room): State<Arc<Room>>, request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let (bytes_max, body) = match body.size_hint().exact() {
        Some(bytes) => (usize::try_from(bytes).unwrap_or(usize::MAX), body),
        None => look_ahead(body).await,
    };
    let _turn = match bytes_max {
        ..=SMALL_BYTES_MAX => None,
        // No route reads much more than the largest file.
        _ => room.0.acquire_many(bytes_max.min(FILE_BYTES_MAX) as u32).await.ok(),
    };
    next.run(Request::from_parts(parts, body)).await
}

/// Reads enough of a body of unknown length to tell whether it is small.
async fn look_ahead(body: Body) -> (usize, Body) {
    let (mut rest, mut start, mut bytes) = (body.into_data_stream().fuse(), Vec::new(), 0);
    while bytes <= SMALL_BYTES_MAX
        && let Some(chunk) = rest.next().await
    {
        match chunk {
            Ok(chunk) => {
                bytes += chunk.len();
                start.extend_from_slice(&chunk);
            }
            Err(error) => return (0, Body::from_stream(stream::iter([Err::<Vec<u8>, _>(error)]))),
        }
    }
    let start = stream::iter([Ok(start.into())]);
    let bytes_max = if bytes > SMALL_BYTES_MAX { FILE_BYTES_MAX } else { bytes };
    (bytes_max, Body::from_stream(start.chain(rest)))
}
