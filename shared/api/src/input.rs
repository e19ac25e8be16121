//! Reading what callers send, within stated limits.

use std::collections::BTreeMap;
use std::fmt::Display;

use docket_core::Fault;
use docket_core::ids::ContentHash;
use docket_core::text::one_line;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

/// Stored as JSON text, a body can double. That still fits a DynamoDB item of 400 KB.
pub const BODY_BYTES_MAX: usize = 128 * 1024;
pub const NESTING_MAX: usize = 32;

/// Why a request was not carried out.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It could not be read at all.
    #[error("{detail}")]
    Malformed { field: String, detail: String },
    /// It was read, and breaks a rule.
    #[error("{detail}")]
    Invalid { field: String, detail: String },
    #[error(transparent)]
    Fault(#[from] Fault),
}

impl Error {
    pub fn malformed(field: &str, detail: impl Into<String>) -> Self {
        Self::Malformed { field: field.to_owned(), detail: detail.into() }
    }

    pub fn invalid(field: &str, detail: impl Into<String>) -> Self {
        Self::Invalid { field: field.to_owned(), detail: detail.into() }
    }

    /// Blames the field that could not be deserialised, or else the `whole` that holds the fields.
    pub fn unacceptable(whole: &str, error: &serde_path_to_error::Error<impl Display>) -> Self {
        let is_named = error.path().iter().next().is_some();
        let field = if is_named { error.path().to_string() } else { whole.to_owned() };
        let cause = one_line(&error.inner().to_string(), 200);
        Self::invalid(&field, format!("`{field}` is not acceptable: {cause}."))
    }
}

/// Reads a JSON object, and also returns the names of its fields.
pub fn read_object<T: DeserializeOwned>(body: &[u8]) -> Result<(T, Vec<String>), Error> {
    let malformed = |detail: String| Error::malformed("body", detail);
    let text = str::from_utf8(body)
        .map_err(|_| malformed("The body is not UTF-8. Send JSON encoded as UTF-8.".into()))?;
    let text = &without_lone_surrogates(text.trim_start_matches('\u{feff}'));
    if text.trim().is_empty() {
        return Err(Error::invalid("body", "The body is empty. Send a JSON object."));
    }
    if nesting(text) > NESTING_MAX {
        let detail = format!("The body is nested more than {NESTING_MAX} levels deep. Flatten it.");
        return Err(Error::invalid("body", detail));
    }
    let value = serde_json::from_str(text)
        .map_err(|error| malformed(format!("The body is not valid JSON: {error}.")))?;
    let Value::Object(fields) = value else {
        return Err(Error::invalid("body", "The body must be a JSON object."));
    };
    let typed = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
    let typed = typed.map_err(|error| Error::unacceptable("body", &error))?;
    Ok((typed, fields.into_iter().map(|(name, _)| name).collect()))
}

/// A sender that cuts UTF-16 text short leaves half a pair, which serde refuses.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, stand_in) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\\ufffd")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(stand_in.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
}

/// The same for every way of writing one body that [`read_object`] has accepted: in any order of
/// keys, and with any spacing or escapes. Numbers count digit for digit.
pub fn canonical_hash(body: &[u8]) -> ContentHash {
    let text =
        without_lone_surrogates(String::from_utf8_lossy(body).trim_start_matches('\u{feff}'));
    let canonical = serde_json::from_str(&text).and_then(canonical);
    ContentHash::of(canonical.as_ref().map_or(body, |json| json.get().as_bytes()))
}

fn canonical(json: &RawValue) -> serde_json::Result<Box<RawValue>> {
    match json.get().as_bytes().first() {
        Some(b'{') => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(json.get())?;
            let fields = fields.into_iter().map(|(name, value)| Ok((name, canonical(value)?)));
            to_raw_value(&fields.collect::<serde_json::Result<BTreeMap<_, _>>>()?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = serde_json::from_str(json.get())?;
            to_raw_value(&items.into_iter().map(canonical).collect::<Result<Vec<_>, _>>()?)
        }
        Some(b'"') => to_raw_value(&serde_json::from_str::<String>(json.get())?),
        _ => Ok(json.to_owned()),
    }
}

fn nesting(json: &str) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => drop(bytes.next()),
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// Blank text counts as absent, since that is what an unset shell variable sends.
pub fn bounded(
    field: &str,
    text: Option<String>,
    chars_max: usize,
) -> Result<Option<String>, Error> {
    if text.as_ref().is_some_and(|text| text.chars().nth(chars_max).is_some()) {
        let detail = format!("`{field}` is longer than {chars_max} characters. Shorten it.");
        return Err(Error::invalid(field, detail));
    }
    Ok(text.filter(|text| !text.trim().is_empty()))
}

/// The sender's own name for a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdempotencyKey(String);

impl IdempotencyKey {
    pub const HEADER: &str = "Idempotency-Key";
    pub const CHARS_MAX: usize = 255;

    /// Takes a header's value, bare or as a quoted string.
    pub fn parse(header: &[u8]) -> Result<Self, Error> {
        let refuse =
            |why: &str| Error::malformed(Self::HEADER, format!("`{}` {why}", Self::HEADER));
        let text = str::from_utf8(header).map_err(|_| refuse("is not UTF-8. Use ASCII."))?.trim();
        let text = match text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) => unescape(quoted),
            None => text.to_owned(),
        };
        match text.chars().count() {
            0 => Err(refuse("is empty. Give it a value, or leave the header out.")),
            1..=Self::CHARS_MAX => Ok(Self(text)),
            _ => Err(refuse("is longer than 255 characters. Send a hash of it instead.")),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn unescape(quoted: &str) -> String {
    let mut chars = quoted.chars().peekable();
    std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next_if(|next| matches!(next, '"' | '\\')).or(Some('\\')),
        other => Some(other),
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_reference_equals_its_bare_form() {
        for (quoted, bare) in [(r#""a-1""#, "a-1"), (r#" "a\"b\\c" "#, r#"a"b\c"#)] {
            assert_eq!(IdempotencyKey::parse(quoted.as_bytes()).unwrap().as_str(), bare);
            assert_eq!(IdempotencyKey::parse(bare.as_bytes()).unwrap().as_str(), bare);
        }
    }

    #[test]
    fn brackets_inside_strings_are_not_nesting() {
        assert_eq!(nesting(r#"{"a":"[[\"[[","b":[{}]}"#), 3);
    }
}
