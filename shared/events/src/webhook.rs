//! Outgoing calls, signed as Standard Webhooks specifies.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use bytes::Bytes;
use docket_core::Fault;
use docket_core::ports::{Http, HttpError, HttpLimits};
use hmac::{Hmac, KeyInit, Mac};
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use jiff::{SignedDuration, Timestamp};
use secrecy::{ExposeSecret, SecretSlice};
use sha2::Sha256;
use url::Url;

/// Only the status is used, but the answer has to be read to its end.
const ANSWER_BYTES_MAX: usize = 8 << 20;
const RETRY_AFTER_SECONDS_MAX: i64 = 3600;

#[derive(Debug, Clone)]
pub(crate) struct SigningSecret(SecretSlice<u8>);

impl SigningSecret {
    pub fn parse(text: &str) -> Result<Self, String> {
        let encoded = text.trim().strip_prefix("whsec_").map(|it| it.trim_end_matches('='));
        match encoded.and_then(|encoded| STANDARD_NO_PAD.decode(encoded).ok()) {
            Some(key) if (24..=64).contains(&key.len()) => Ok(Self(key.into())),
            _ => Err("A secret is `whsec_` followed by 24 to 64 bytes in base64. \
                      Make one with: echo \"whsec_$(openssl rand -base64 32)\""
                .into()),
        }
    }

    fn sign(&self, id: &str, seconds: i64, body: &str) -> String {
        let mut mac = Hmac::<Sha256>::new_from_slice(self.0.expose_secret())
            .expect("HMAC takes a key of any length");
        mac.update(format!("{id}.{seconds}.").as_bytes());
        mac.update(body.as_bytes());
        format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes()))
    }
}

/// Everything about a call that event data cannot influence.
#[derive(Debug, Clone)]
pub(crate) struct WebhookEndpoint {
    pub method: Method,
    pub headers: HeaderMap,
    pub secret: SigningSecret,
    pub timeout: SignedDuration,
}

pub(crate) struct WebhookCall<'a> {
    /// The same on every attempt, so that the receiver can drop a repeat.
    pub id: &'a str,
    pub url: &'a Url,
    pub body: String,
    pub now: Timestamp,
    pub time_left: SignedDuration,
}

impl WebhookEndpoint {
    /// Succeeds on a 2xx. Messages name the host alone, since a path can hold a secret.
    pub async fn call(&self, http: &dyn Http, call: WebhookCall<'_>) -> Result<String, Fault> {
        let host = call.url.host_str().unwrap_or_default();
        let seconds = call.now.as_second();
        let mut request = http::Request::builder()
            .method(self.method.clone())
            .uri(call.url.as_str())
            .header("webhook-id", call.id)
            .header("webhook-timestamp", seconds)
            .header("webhook-signature", self.secret.sign(call.id, seconds, &call.body))
            .header("idempotency-key", call.id)
            .body(Bytes::from(call.body))
            .map_err(|error| {
                Fault::misconfigured(format!("The URL for {host} is unusable ({error}). Mend it."))
            })?;
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        request.headers_mut().extend(self.headers.clone());

        let timeout = self.timeout.min(call.time_left);
        let limits = HttpLimits { timeout, response_bytes_max: ANSWER_BYTES_MAX };
        let response = http.send(request, limits).await.map_err(|error| match error {
            HttpError::TooLarge => Fault::outage(format!(
                "{host} answered with more than 8 MB. Have it send a short answer."
            )),
            error => {
                Fault::outage(format!("The call to {host} failed: {error}. Check that it is up."))
            }
        })?;
        let status = response.status();
        let said = format!("{host} answered {}.", status.as_u16());
        if status.is_success() {
            return Ok(said);
        }
        let fault = if status.is_redirection() {
            Fault::misconfigured(format!("{said} Redirects are not followed; use the final URL."))
        } else if status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS {
            Fault::misconfigured(format!("{said} Check the URL, the headers and the secret."))
        } else {
            Fault::outage(format!("{said} Check that it is healthy."))
        };
        Err(Fault { retry_after: retry_after(response.headers()), ..fault })
    }
}

fn retry_after(headers: &HeaderMap) -> Option<SignedDuration> {
    let seconds: i64 = headers.get(RETRY_AFTER)?.to_str().ok()?.trim().parse().ok()?;
    Some(SignedDuration::from_secs(seconds.clamp(0, RETRY_AFTER_SECONDS_MAX)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected value comes from PyPI's `standardwebhooks`.
    #[test]
    fn the_signature_is_the_standard_one() {
        let secret = SigningSecret::parse("whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX").unwrap();
        assert_eq!(
            secret.sign("msg_1", 1_790_000_000, r#"{"a":1}"#),
            "v1,6BNXkqP0yLiwsIYeCe/C0x7DUX5732+2NMV5cdHmOHE="
        );
    }
}
