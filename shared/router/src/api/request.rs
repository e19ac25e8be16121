//! The parts of a request that every route reads in the same way.

use std::io::Read;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequestParts, Path};
use docket_api::input::{BODY_BYTES_MAX, read_object};
use docket_api::{Credential, Error, IdempotencyKey, Scope};
use docket_core::text::one_line;
use flate2::read::MultiGzDecoder;
use http::header::{AUTHORIZATION, CONTENT_ENCODING};
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde::de::DeserializeOwned;

use super::{Api, Problem};

/// Longer than any id that Docket issues, and short enough to be a database key.
const ID_BYTES_MAX: usize = 64;

/// A valid key. It is extracted first, so nothing is parsed or written for anyone else.
pub struct KeyHolder(Credential);

impl KeyHolder {
    pub fn with_scope(self, scope: Scope) -> Result<Credential, Problem> {
        if self.0.key.scopes.contains(&scope) {
            return Ok(self.0);
        }
        let scope = scope.as_str();
        let detail =
            format!("This key lacks the scope `{scope}`. Create one with `--scope {scope}`.");
        Err(Problem::new(StatusCode::FORBIDDEN, detail).about("Authorization"))
    }
}

impl FromRequestParts<Api> for KeyHolder {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let refuse = |detail| Problem::new(StatusCode::UNAUTHORIZED, detail).about("Authorization");
        let header = parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let bearer = header.and_then(|value| value.trim().split_once(' '));
        let (_, key) =
            bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).ok_or_else(
                || refuse("Send `Authorization: Bearer KEY`. `docket keys create` makes a key."),
            )?;
        // The caller is still unknown, so the cause goes to the log alone.
        let found = api.keys.authenticate(key.trim()).await.map_err(|fault| {
            tracing::warn!(%fault, "an API key could not be checked");
            let detail = "The key could not be checked just now. Send the request again.";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail).retry_in(5)
        })?;
        found
            .map(Self)
            .ok_or_else(|| refuse("The key is wrong or revoked. See `docket keys list`."))
    }
}

pub struct Id(pub String);

impl FromRequestParts<Api> for Id {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let is_id = |id: &String| {
            id.len() <= ID_BYTES_MAX
                && id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        };
        let id = Path::<String>::from_request_parts(parts, api).await.ok().map(|Path(id)| id);
        id.filter(is_id).map(Self).ok_or_else(|| Problem::not_found("resource"))
    }
}

pub struct Params<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Api> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, Problem> {
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let parsed = serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs));
        parsed.map(Self).map_err(|error| {
            match error.inner().to_string().starts_with("unknown field") {
                true => unknown_parameter(&error.path().to_string()),
                false => Error::unacceptable("query", &error).into(),
            }
        })
    }
}

/// For a route that takes no query.
pub struct NoParams;

impl<S: Sync> FromRequestParts<S> for NoParams {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let mut pairs =
            url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        pairs.next().map_or(Ok(Self), |(name, _)| Err(unknown_parameter(&name)))
    }
}

/// A mistyped filter would otherwise match everything.
fn unknown_parameter(name: &str) -> Problem {
    let name = one_line(name, 60);
    let detail = format!("This route has no query parameter `{name}`. See GET /v1/openapi.json.");
    Error::malformed(&name, detail).into()
}

/// Of several headers, the one that is named first here wins.
pub fn reference(headers: &HeaderMap) -> Result<Option<IdempotencyKey>, Error> {
    let read =
        |name| headers.get(name).map(|value| IdempotencyKey::parse(value.as_bytes())).transpose();
    Ok(read("idempotency-key")?.or(read("x-idempotency-key")?).or(read("webhook-id")?))
}

pub fn too_large(detail: &str) -> Problem {
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail).about("body")
}

/// Stops at the limit, or before the first byte if the declared length is over it.
pub async fn bytes(
    headers: &HeaderMap,
    body: Body,
    bytes_max: usize,
    if_larger: &str,
) -> Result<Bytes, Problem> {
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        let detail =
            "Only JSON may be compressed, and only with gzip. Send it without `Content-Encoding`.";
        return Err(
            Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail).about("Content-Encoding")
        );
    }
    collect(body, bytes_max, if_larger).await
}

async fn collect(body: Body, bytes_max: usize, if_larger: &str) -> Result<Bytes, Problem> {
    if body.size_hint().lower() > bytes_max as u64 {
        return Err(too_large(if_larger));
    }
    match Limited::new(body, bytes_max).collect().await {
        Ok(collected) => Ok(collected.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large(if_larger)),
        Err(_) => {
            Err(Error::malformed("body", "The body broke off. Send the request again.").into())
        }
    }
}

/// `Content-Type` is not checked, since `curl -d` and many tools get it wrong.
pub async fn json_bytes(headers: &HeaderMap, body: Body) -> Result<Bytes, Problem> {
    let if_larger = "The body is larger than 128 KB. Send a link to large data instead.";
    let encoding = headers.get(CONTENT_ENCODING).map(|it| it.as_bytes().to_ascii_lowercase());
    if !matches!(encoding.as_deref(), Some(b"gzip" | b"x-gzip")) {
        return bytes(headers, body, BODY_BYTES_MAX, if_larger).await;
    }
    let (packed, mut unpacked) = (collect(body, BODY_BYTES_MAX, if_larger).await?, Vec::new());
    let mut unpacker = MultiGzDecoder::new(&packed[..]).take(BODY_BYTES_MAX as u64 + 1);
    match unpacker.read_to_end(&mut unpacked) {
        Ok(..=BODY_BYTES_MAX) => Ok(unpacked.into()),
        Ok(_) => Err(too_large(if_larger)),
        Err(_) => {
            Err(Error::malformed("body", "The body is not whole gzip. Check `Content-Encoding`.")
                .into())
        }
    }
}

pub async fn json<T: DeserializeOwned>(headers: &HeaderMap, body: Body) -> Result<T, Problem> {
    Ok(read_object(&json_bytes(headers, body).await?)?.0)
}
