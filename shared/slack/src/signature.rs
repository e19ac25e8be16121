//! Proof that a request came from Slack.

use docket_core::ports::{ExposeSecret, SecretString};
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use jiff::Timestamp;
use sha2::Sha256;

/// Slack's own bound on replays, in either direction.
const AGE_SECONDS_MAX: u64 = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unverified {
    #[error("The request has no Slack signature.")]
    Unsigned,
    #[error("The request's timestamp is over five minutes off. Check this machine's clock.")]
    Stale,
    #[error("The signature does not match. Check the Slack signing secret.")]
    Mismatch,
}

/// `body` must be the bytes as they arrived.
pub fn verify(
    secret: &SecretString,
    headers: &HeaderMap,
    body: &[u8],
    now: Timestamp,
) -> Result<(), Unverified> {
    let header = |name| headers.get(name)?.to_str().ok();
    let timestamp = header("x-slack-request-timestamp").ok_or(Unverified::Unsigned)?;
    let signature = header("x-slack-signature").ok_or(Unverified::Unsigned)?;

    let sent_at: i64 = timestamp.parse().map_err(|_| Unverified::Unsigned)?;
    if sent_at.abs_diff(now.as_second()) > AGE_SECONDS_MAX {
        return Err(Unverified::Stale);
    }

    let digest = signature.strip_prefix("v0=").and_then(|digits| hex::decode(digits).ok());
    mac(secret, timestamp, body)
        .verify_slice(&digest.ok_or(Unverified::Mismatch)?)
        .map_err(|_| Unverified::Mismatch)
}

/// The headers with which Slack would send this body, so that `docket doctor` can play its part.
pub fn sign(secret: &SecretString, body: &[u8], now: Timestamp) -> [(&'static str, String); 2] {
    let timestamp = now.as_second().to_string();
    let signature =
        format!("v0={}", hex::encode(mac(secret, &timestamp, body).finalize().into_bytes()));
    [("x-slack-request-timestamp", timestamp), ("x-slack-signature", signature)]
}

fn mac(secret: &SecretString, timestamp: &str, body: &[u8]) -> Hmac<Sha256> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose_secret().as_bytes());
    let mut mac = mac.expect("HMAC takes a key of any length");
    for part in [b"v0:", timestamp.as_bytes(), b":", body] {
        mac.update(part);
    }
    mac
}

#[cfg(test)]
mod tests {
    use super::*;

    // The worked example in Slack's guide to verifying requests.
    const SECRET: &str = "8f742231b10e8888abcd99yyyzzz85a5";
    const SENT_AT: i64 = 1_531_420_618;
    const SIGNATURE: &str = "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503";
    const BODY: &str = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V&channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=&response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN&trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c";

    fn check(timestamp: i64, signature: &str, body: &str, age: i64) -> Result<(), Unverified> {
        let mut headers = HeaderMap::new();
        headers.insert("X-Slack-Request-Timestamp", timestamp.into());
        headers.insert("X-Slack-Signature", signature.parse().unwrap());
        let now = Timestamp::from_second(SENT_AT + age).unwrap();
        verify(&SECRET.into(), &headers, body.as_bytes(), now)
    }

    #[test]
    fn slacks_example_holds_for_five_minutes_either_way() {
        for age in [-300, 0, 300] {
            assert_eq!(check(SENT_AT, SIGNATURE, BODY, age), Ok(()));
        }
        for age in [-301, 301] {
            assert_eq!(check(SENT_AT, SIGNATURE, BODY, age), Err(Unverified::Stale));
        }
        assert_eq!(check(i64::MIN, SIGNATURE, BODY, 0), Err(Unverified::Stale));
    }

    #[test]
    fn any_change_breaks_the_signature() {
        let mismatch = Err(Unverified::Mismatch);
        assert_eq!(check(SENT_AT, SIGNATURE, &format!("{BODY} "), 0), mismatch);
        assert_eq!(check(SENT_AT + 1, SIGNATURE, BODY, 0), mismatch);
        for signature in ["v0=", "v0=zz", &SIGNATURE[..35], &SIGNATURE[3..]] {
            assert_eq!(check(SENT_AT, signature, BODY, 0), mismatch);
        }
    }
}
