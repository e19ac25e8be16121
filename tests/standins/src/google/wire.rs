//! Requests and answers as Google's APIs frame them.

use std::collections::BTreeMap;

use axum::body::Bytes;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use serde_json::{Value, json};

pub struct Call {
    pub method: String,
    pub origin: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub body: Bytes,
    pub now: Timestamp,
    headers: HeaderMap,
}

impl Call {
    pub fn new(parts: Parts, body: Bytes, now: Timestamp) -> Self {
        let host = parts.headers.get("host").and_then(|host| host.to_str().ok());
        let host = host.or(parts.uri.authority().map(|it| it.as_str())).unwrap_or("localhost");
        Self {
            method: parts.method.to_string(),
            origin: format!("{}://{host}", parts.uri.scheme_str().unwrap_or("http")),
            path: parts.uri.path().to_owned(),
            query: form(parts.uri.query().unwrap_or_default().as_bytes()),
            body,
            now,
            headers: parts.headers,
        }
    }

    pub fn is_for_sheets(&self) -> bool {
        self.path.starts_with("/v4/")
    }

    pub fn is_for_an_api(&self) -> bool {
        self.is_for_sheets() || self.path.contains("/drive/")
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn parameter(&self, name: &str) -> &str {
        self.query.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Result<Value, Answer> {
        serde_json::from_slice(&self.body).map_err(|_| Answer::invalid("Invalid JSON payload."))
    }

    /// The metadata and the bytes of a `multipart/related` body.
    pub fn related_parts(&self) -> Option<(Value, &[u8])> {
        let boundary = self.header("content-type").strip_prefix("multipart/related; boundary=")?;
        let body = self.body.strip_prefix(format!("--{boundary}\r\n").as_bytes())?;
        let (body, _) = split(body, &format!("\r\n--{boundary}--"))?;
        let (metadata, media) = split(body, &format!("\r\n--{boundary}\r\n"))?;
        let metadata = serde_json::from_slice(split(metadata, "\r\n\r\n")?.1).ok()?;
        Some((metadata, split(media, "\r\n\r\n")?.1))
    }

    pub fn exchange(&self, answer: &Answer) -> Value {
        let body = self.related_parts().map(|(metadata, _)| metadata).or(self.json().ok());
        json!({
            "method": self.method, "path": self.path, "query": self.query, "body": body,
            "status": answer.status, "response": answer.body,
        })
    }
}

pub fn form(encoded: &[u8]) -> BTreeMap<String, String> {
    url::form_urlencoded::parse(encoded).into_owned().collect()
}

fn split<'a>(bytes: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    let at = bytes.windows(separator.len()).position(|it| it == separator.as_bytes())?;
    Some((&bytes[..at], &bytes[at + separator.len()..]))
}

pub struct Answer {
    pub status: u16,
    pub body: Value,
    pub header: Option<(&'static str, String)>,
}

impl Answer {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, body, header: None }
    }

    pub fn ok(body: Value) -> Self {
        Self::new(200, body)
    }

    pub fn with_header(status: u16, name: &'static str, value: String) -> Self {
        Self { status, body: Value::Null, header: Some((name, value)) }
    }

    pub fn error(status: u16, reason: &str, message: &str) -> Self {
        let errors = json!([{"domain": "global", "reason": reason, "message": message}]);
        Self::new(status, json!({"error": {"code": status, "message": message, "errors": errors}}))
    }

    pub fn invalid(message: &str) -> Self {
        Self::error(400, "badRequest", message)
    }

    /// Gives an error the shape of the API that was called, and a success the fields asked for.
    pub fn for_call(mut self, call: &Call) -> Self {
        let error = self.body.get_mut("error").and_then(Value::as_object_mut);
        match error {
            Some(error) if call.is_for_sheets() => {
                let status = match self.status {
                    400 => "INVALID_ARGUMENT",
                    401 => "UNAUTHENTICATED",
                    403 => "PERMISSION_DENIED",
                    404 => "NOT_FOUND",
                    429 => "RESOURCE_EXHAUSTED",
                    _ => "UNAVAILABLE",
                };
                error.remove("errors");
                error.insert("status".into(), status.into());
            }
            None if call.query.contains_key("fields") => {
                keep(&mut self.body, call.parameter("fields"));
            }
            _ => {}
        }
        self
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::BAD_GATEWAY);
        match (self.header, self.body) {
            (Some(header), _) => (status, [header]).into_response(),
            (None, Value::Null) => status.into_response(),
            (None, body) => (status, axum::Json(body)).into_response(),
        }
    }
}

/// Applies a field mask such as `nextPageToken,files(id,name)`.
pub fn keep(value: &mut Value, mask: &str) {
    let mut depth = 0;
    let outer_comma = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    let fields: BTreeMap<_, _> = mask
        .split(outer_comma)
        .map(|field| match field.split_once('(') {
            Some((name, inner)) => (name, inner.strip_suffix(')')),
            None => (field, None),
        })
        .collect();
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| keep(item, mask)),
        Value::Object(object) => object.retain(|name, value| {
            let inner = fields.get(name.as_str());
            inner.into_iter().flatten().for_each(|inner| keep(value, inner));
            inner.is_some()
        }),
        _ => {}
    }
}
