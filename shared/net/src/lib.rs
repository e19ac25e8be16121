//! The real network behind the [`Http`] port.

use std::sync::OnceLock;

use async_trait::async_trait;
use bytes::{Bytes, BytesMut};
use docket_core::Fault;
use docket_core::ports::{Http, HttpError, HttpLimits};

/// Builds its client on first use: loading the root certificates costs milliseconds that a run
/// with no outgoing call should not pay.
#[derive(Default)]
pub struct Network(OnceLock<Result<reqwest::Client, HttpError>>);

/// Makes ring the process's TLS provider. Call it before building any other rustls client.
#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds and starts faster")]
pub fn install_tls_provider() {
    // An error means that one is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}

impl Network {
    fn client(&self) -> Result<&reqwest::Client, HttpError> {
        let build = || {
            install_tls_provider();
            reqwest::Client::builder()
                .redirect(reqwest::redirect::Policy::none())
                .connect_timeout(std::time::Duration::from_secs(5))
                .user_agent(concat!("docket/", env!("CARGO_PKG_VERSION")))
                .build()
                .map_err(classify)
        };
        self.0.get_or_init(build).as_ref().map_err(Clone::clone)
    }
}

#[async_trait]
impl Http for Network {
    async fn send(
        &self,
        request: http::Request<Bytes>,
        limits: HttpLimits,
    ) -> Result<http::Response<Bytes>, HttpError> {
        let mut request = reqwest::Request::try_from(request).map_err(classify)?;
        *request.timeout_mut() = Some(limits.timeout.unsigned_abs());
        let mut response = self.client()?.execute(request).await.map_err(classify)?;

        let declared = response.content_length().unwrap_or(0);
        if declared > limits.response_bytes_max as u64 {
            return Err(HttpError::TooLarge);
        }
        let mut body = BytesMut::with_capacity(declared as usize);
        while let Some(chunk) = response.chunk().await.map_err(classify)? {
            if body.len() + chunk.len() > limits.response_bytes_max {
                return Err(HttpError::TooLarge);
            }
            body.extend_from_slice(&chunk);
        }

        let mut answer = http::Response::new(body.freeze());
        *answer.status_mut() = response.status();
        *answer.headers_mut() = std::mem::take(response.headers_mut());
        Ok(answer)
    }
}

fn classify(error: reqwest::Error) -> HttpError {
    let never_sent = error.is_connect() || error.is_builder();
    let cause = Fault::chain(&error.without_url());
    if never_sent { HttpError::Unreachable(cause) } else { HttpError::Interrupted(cause) }
}
