//! Posting JSON to a model's service.

use std::sync::Arc;

use base64::Engine;
use docket_core::Fault;
use docket_core::ports::{Http, HttpError, HttpLimits};
use http::{HeaderMap, HeaderValue, Method, Uri, header};
use jiff::SignedDuration;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use url::Url;

use crate::InvalidModel;
use crate::provider::{ModelFailure, Rejection};

/// Far above the longest answer that the token limit allows.
const ANSWER_BYTES_MAX: usize = 2 << 20;

/// `DOCKET_MODEL_URL` and `DOCKET_MODEL_KEY`.
#[derive(Debug, Clone, Default)]
pub struct ModelEndpoint {
    /// The service's own address if unset.
    pub url: Option<String>,
    /// A local server needs none.
    pub key: Option<SecretString>,
}

impl ModelEndpoint {
    /// Adds whatever part of `path` the base lacks, so that the address may be given with or
    /// without `/v1`, or in full.
    pub(crate) fn address(&self, default: &str, path: &str) -> Result<Uri, InvalidModel> {
        let base = self.url.as_deref().unwrap_or(default).trim();
        let mut url = Url::parse(base).map_err(|_| InvalidModel::Url)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(InvalidModel::Url);
        }
        let base = url.path().trim_end_matches('/');
        let base = base.strip_suffix(path).unwrap_or(base);
        url.set_path(&format!("{}{path}", if base.is_empty() { "/v1" } else { base }));
        url.as_str().parse().map_err(|_| InvalidModel::Url)
    }

    pub(crate) fn key_header(&self, scheme: &str) -> Result<Option<HeaderValue>, InvalidModel> {
        let key = self.key.as_ref().map(|key| key.expose_secret().trim());
        let Some(key) = key.filter(|key| !key.is_empty()) else {
            return if self.url.is_some() { Ok(None) } else { Err(InvalidModel::MissingKey) };
        };
        let mut value =
            HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| InvalidModel::Key)?;
        value.set_sensitive(true);
        Ok(Some(value))
    }
}

pub struct Web {
    pub http: Arc<dyn Http>,
    pub address: Uri,
    pub headers: HeaderMap,
}

impl Web {
    pub async fn post(
        &self,
        body: &Value,
        timeout: SignedDuration,
    ) -> Result<Result<Value, Rejection>, ModelFailure> {
        let mut request = http::Request::new(body.to_string().into());
        *request.method_mut() = Method::POST;
        *request.uri_mut() = self.address.clone();
        *request.headers_mut() = self.headers.clone();
        let json = HeaderValue::from_static("application/json");
        request.headers_mut().insert(header::CONTENT_TYPE, json);

        let limits = HttpLimits { timeout, response_bytes_max: ANSWER_BYTES_MAX };
        let response = self.http.send(request, limits).await.map_err(|error| {
            let fault = Fault::outage(format!("The model's service did not answer: {error}."));
            match error {
                HttpError::Unreachable(_) => ModelFailure::TurnedAway(fault),
                HttpError::Interrupted(_) | HttpError::TooLarge => ModelFailure::Lost(fault),
            }
        })?;
        if !response.status().is_success() {
            let wait = response.headers().get(header::RETRY_AFTER);
            let body = String::from_utf8_lossy(response.body());
            let wait = wait.and_then(|wait| wait.to_str().ok());
            return Ok(Err(Rejection::new(response.status().as_u16(), &body, wait)));
        }
        serde_json::from_slice(response.body()).map(Ok).map_err(|_| not_a_completion())
    }
}

/// A proxy's page or a gateway's error, sent with 200.
pub fn not_a_completion() -> ModelFailure {
    ModelFailure::Lost(Fault::outage(
        "The model's service sent something other than an answer. Check DOCKET_MODEL_URL.",
    ))
}

pub fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(url: &str) -> Result<String, InvalidModel> {
        let endpoint = ModelEndpoint { url: Some(url.into()), key: None };
        endpoint.address("", "/chat/completions").map(|address| address.to_string())
    }

    #[test]
    fn the_address_may_be_pasted_in_any_of_its_usual_forms() {
        for path in ["", "/", "/v1", "/v1/ ", "/v1/chat/completions"] {
            let address = address(&format!("http://localhost:8080{path}"));
            assert_eq!(address.unwrap(), "http://localhost:8080/v1/chat/completions");
        }
        let gateway = address("https://ai.example/v1beta/openai?version=2").unwrap();
        assert_eq!(gateway, "https://ai.example/v1beta/openai/chat/completions?version=2");
        assert_eq!(address("localhost:8080"), Err(InvalidModel::Url));
    }
}
