//! Reaching a stand-in without a socket, and what all stand-ins share.

use async_trait::async_trait;
use axum::Router;
use axum::body::Body;
use axum::response::Response;
use bytes::Bytes;
use docket_core::ports::{Clock, Http, HttpError, HttpLimits};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use jiff::{SignedDuration, Timestamp};
use tower::ServiceExt;

/// The [`Http`] port over a router. Every host leads to it, and it needs no runtime.
#[derive(Clone)]
pub struct InProcess(pub Router);

#[async_trait]
impl Http for InProcess {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<http::Response<Bytes>, HttpError> {
        let Ok(response) = self.0.clone().oneshot(request.map(Body::from)).await;
        let (head, body) = response.into_parts();
        match Limited::new(body, limits.response_bytes_max).collect().await {
            Ok(body) => Ok(http::Response::from_parts(head, body.to_bytes())),
            Err(error) if error.is::<LengthLimitError>() => Err(HttpError::TooLarge),
            Err(error) => Err(HttpError::Interrupted(error.to_string())),
        }
    }
}

/// A response that breaks off, over a socket and in process alike.
pub fn lost_response() -> Response {
    let broken = std::io::Error::other("the connection was reset");
    Response::new(Body::from_stream(futures::stream::iter([Err::<Bytes, _>(broken)])))
}

/// Real time, for stand-ins that are served on a socket.
pub struct WallClock;

#[async_trait]
impl Clock for WallClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn sleep(&self, duration: SignedDuration) {
        tokio::time::sleep(duration.try_into().unwrap_or_default()).await;
    }
}
