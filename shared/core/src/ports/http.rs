//! Outgoing HTTP. Clients are written against this, so the simulation runs them unchanged.

use async_trait::async_trait;
use bytes::Bytes;
use jiff::SignedDuration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HttpLimits {
    /// For the whole exchange.
    pub timeout: SignedDuration,
    /// Enforced while the response streams in.
    pub response_bytes_max: usize,
}

impl HttpLimits {
    /// For an ordinary API call. It fits within [`crate::job::EFFECT_TIME`].
    pub const API: Self =
        Self { timeout: SignedDuration::from_secs(15), response_bytes_max: 32 << 20 };
}

/// No message holds the URL, which can carry a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum HttpError {
    /// The request certainly did not arrive.
    #[error("could not connect: {0}")]
    Unreachable(String),
    /// The request may have arrived.
    #[error("no complete answer came: {0}")]
    Interrupted(String),
    #[error("the answer was too large")]
    TooLarge,
}

#[async_trait]
pub trait Http: Send + Sync {
    /// Sends once. It follows no redirect, and any status is `Ok`.
    async fn send(
        &self,
        request: http::Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<http::Response<Bytes>, HttpError>;
}
