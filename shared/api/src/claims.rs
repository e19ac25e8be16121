//! The core's claims, in the API's terms.

use std::collections::BTreeMap;

use docket_core::claims::{
    ClaimChange, ClaimId, ClaimKey, ClaimRecord, ClaimStatus, RESULT_BYTES_MAX,
};
use docket_core::ids::Token;
use docket_core::journal::{Journal, Paged, State};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::input::Error;
use crate::input::bounded;
use crate::paging::Paging;

const LABEL_CHARS_MAX: usize = 255;
const HOLD_SECONDS_DEFAULT: f64 = 300.0;
const HOLD_SECONDS_MAX: f64 = 86_400.0;

/// Needs one of `id`, `correlation_id` and `content`. The first that is given counts.
#[derive(Deserialize, ToSchema)]
#[schema(examples(json!({"id": "order-1042", "sender": "shop"})))]
pub struct ClaimBody {
    #[schema(max_length = 255)]
    id: Option<String>,
    #[schema(max_length = 255)]
    correlation_id: Option<String>,
    /// Text or any other JSON. Only its hash is stored.
    #[schema(value_type = Option<Value>)]
    content: Option<Box<RawValue>>,
    /// Keeps apart senders whose ids could collide.
    #[schema(max_length = 255)]
    sender: Option<String>,
    /// Shown to peers. By default it is the API key's name.
    #[schema(max_length = 255)]
    holder: Option<String>,
    /// How long to hold it. By default 300.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 86400)]
    ttl_seconds: Option<f64>,
}

impl ClaimBody {
    /// What to claim, for whom and for how long.
    pub fn checked(self) -> Result<(ClaimKey, Option<String>, SignedDuration), Error> {
        let label = |field, text| bounded(field, text, LABEL_CHARS_MAX);
        let ids = (label("id", self.id)?, label("correlation_id", self.correlation_id)?);
        let key = match (ids, self.content.as_deref().and_then(content_text)) {
            ((Some(id), _), _) => ClaimKey::id(&id),
            ((_, Some(id)), _) => ClaimKey::correlation_id(&id),
            (_, Some(text)) if !text.is_empty() => ClaimKey::content(text.as_bytes()),
            _ => {
                return Err(Error::invalid("id", "Give an `id`, a `correlation_id` or `content`."));
            }
        };
        let key = key.from_sender(label("sender", self.sender)?.as_deref());
        Ok((key, label("holder", self.holder)?, hold_for(self.ttl_seconds)?))
    }
}

fn content_text(content: &RawValue) -> Option<String> {
    serde_json::from_str(content.get()).ok().or_else(|| canonical(content))
}

/// Compact, with sorted keys. A long number keeps its digits: as floats, two ids could be equal,
/// and the second piece of work would pass for done.
fn canonical(json: &RawValue) -> Option<String> {
    let text = json.get();
    let digits = || text.bytes().filter(u8::is_ascii_digit).count();
    Some(match text.as_bytes().first()? {
        b'{' => {
            let fields: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            let field = |(name, it)| Some(format!("{}:{}", Value::String(name), canonical(it)?));
            format!("{{{}}}", fields.into_iter().map(field).collect::<Option<Vec<_>>>()?.join(","))
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            format!("[{}]", items.into_iter().map(canonical).collect::<Option<Vec<_>>>()?.join(","))
        }
        b'-' | b'0'..=b'9' if digits() > f64::DIGITS as usize => text.to_owned(),
        _ => serde_json::from_str::<Value>(text).ok()?.to_string(),
    })
}

/// Takes a float, since many languages write a whole number of seconds as `60.0`.
fn hold_for(seconds: Option<f64>) -> Result<SignedDuration, Error> {
    let seconds = seconds.unwrap_or(HOLD_SECONDS_DEFAULT);
    if seconds.fract() == 0.0 && (1.0..=HOLD_SECONDS_MAX).contains(&seconds) {
        return Ok(SignedDuration::from_secs(seconds as i64));
    }
    let detail = format!("`ttl_seconds` must be a whole number from 1 to {HOLD_SECONDS_MAX}.");
    Err(Error::invalid("ttl_seconds", detail))
}

fn token(text: Option<String>) -> Result<Token, Error> {
    let missing = || Error::invalid("token", "`token` is required. It came with the claim's 201.");
    text.map(Token::new).ok_or_else(missing)
}

#[derive(Deserialize, ToSchema)]
pub struct RenewBody {
    #[schema(value_type = String, required)]
    token: Option<String>,
    /// From now. By default 300.
    #[schema(value_type = Option<u32>, minimum = 1, maximum = 86400)]
    ttl_seconds: Option<f64>,
}

impl RenewBody {
    pub fn checked(self) -> Result<(Token, ClaimChange), Error> {
        Ok((token(self.token)?, ClaimChange::Renew(hold_for(self.ttl_seconds)?)))
    }
}

#[derive(Deserialize, ToSchema)]
pub struct CompleteBody {
    #[schema(value_type = String, required)]
    token: Option<String>,
    /// Any JSON, up to 64 KB. Later claimants get it back.
    #[schema(value_type = Option<Value>)]
    result: Option<Box<RawValue>>,
}

impl CompleteBody {
    pub fn checked(self) -> Result<(Token, ClaimChange), Error> {
        let result = self.result.as_deref().map_or("null", RawValue::get);
        if result.len() > RESULT_BYTES_MAX {
            let detail = "`result` is larger than 64 KB. Store it elsewhere, and record where.";
            return Err(Error::invalid("result", detail));
        }
        Ok((token(self.token)?, ClaimChange::Complete(result.to_owned())))
    }
}

#[derive(Deserialize, ToSchema)]
pub struct ReleaseBody {
    #[schema(value_type = String, required)]
    token: Option<String>,
}

impl ReleaseBody {
    pub fn checked(self) -> Result<(Token, ClaimChange), Error> {
        Ok((token(self.token)?, ClaimChange::Release))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClaimState {
    Held,
    Expired,
    Released,
    Done,
}

impl ClaimState {
    fn of(status: ClaimStatus) -> Self {
        match status {
            ClaimStatus::Held => Self::Held,
            ClaimStatus::Expired => Self::Expired,
            ClaimStatus::Released => Self::Released,
            ClaimStatus::Done => Self::Done,
        }
    }

    fn status(self) -> ClaimStatus {
        match self {
            Self::Held => ClaimStatus::Held,
            Self::Expired => ClaimStatus::Expired,
            Self::Released => ClaimStatus::Released,
            Self::Done => ClaimStatus::Done,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Claim {
    /// The same for every claim of this work, so it can key an upsert.
    #[schema(value_type = String)]
    pub claim_id: ClaimId,
    pub status: ClaimState,
    /// `id`, `correlation_id` or `content`.
    pub basis: &'static str,
    /// The id that was given, or the content's SHA-256.
    pub value: String,
    pub sender: Option<String>,
    /// The latest one.
    pub holder: String,
    pub times_taken: u32,
    #[schema(value_type = String, format = DateTime)]
    pub taken_at: Timestamp,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub expires_at: Option<Timestamp>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub completed_at: Option<Timestamp>,
    #[schema(value_type = Option<Value>)]
    pub result: Option<Box<RawValue>>,
}

impl Claim {
    /// `None` for a claim that nobody has made.
    pub fn of(record: ClaimRecord, now: Timestamp) -> Option<Self> {
        let status = ClaimState::of(record.status(now));
        let key = record.key?;
        Some(Self {
            claim_id: key.claim_id(),
            status,
            basis: key.basis.as_str(),
            value: key.value,
            sender: key.sender,
            holder: record.holder,
            times_taken: record.times_taken,
            taken_at: record.taken_at,
            expires_at: record.expires,
            completed_at: record.completed_at,
            result: record.result.and_then(|json| RawValue::from_string(json).ok()),
        })
    }
}

pub async fn list(
    journal: &Journal,
    sender: Option<&str>,
    state: Option<ClaimState>,
    paging: &Paging,
) -> Result<Paged<Claim>, Error> {
    let is_wanted = |claim: &Claim| {
        state.is_none_or(|state| state == claim.status)
            && sender.is_none_or(|sender| claim.sender.as_deref() == Some(sender))
    };
    let view = |_, seen: State<ClaimRecord>| Claim::of(seen.facts, journal.now()).filter(is_wanted);
    paging.read(journal, ClaimRecord::partition(sender, state.map(ClaimState::status)), view).await
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(content: &str) -> ClaimKey {
        let body: ClaimBody =
            serde_json::from_str(&format!(r#"{{"content": {content}}}"#)).unwrap();
        body.checked().unwrap().0
    }

    #[test]
    fn content_is_hashed_in_one_spelling() {
        let compact = br#"{"a":[1.5,null,"A"],"b":{}}"#;
        assert_eq!(
            key(r#"{ "b": { }, "a": [ 1.50, null, "\u0041" ] }"#),
            ClaimKey::content(compact)
        );
        assert_eq!(key(r#""plain text""#), ClaimKey::content(b"plain text"));
    }

    #[test]
    fn numbers_too_long_for_a_float_are_different_work() {
        assert_ne!(
            key(r#"{"order": 123456789012345678901}"#),
            key(r#"{"order": 123456789012345678902}"#)
        );
    }
}
