//! Identities and keys. Their encodings are stored for ever, so literal tests pin them.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// An identity that is stored as text.
pub trait Identity: Clone + fmt::Debug + Send + Sync {
    fn from_stored(text: &str) -> Self;
    fn as_stored(&self) -> &str;
}

/// Declares a distinct type for one kind of identity.
#[macro_export]
macro_rules! identity {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(text: impl Into<String>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(&self.0)
            }
        }

        impl $crate::ids::Identity for $name {
            fn from_stored(text: &str) -> Self {
                Self::new(text)
            }

            fn as_stored(&self) -> &str {
                &self.0
            }
        }
    };
}

identity!(
    /// The Slack workspace (or organisation) that installed Docket.
    TeamId
);
identity!(ChannelId);
identity!(UserId);
identity!(FileId);
identity!(
    /// A Slack message's `ts`. It stays text: as a float it loses digits.
    MessageTs
);
identity!(
    /// 128 random bits in hex. Names one write, or one holder of a lease.
    Token
);
identity!(
    /// One running process, for books that can tell whether it is still alive.
    ProcessId
);
identity!(
    /// One request for a decision. A repeat of the request carries the same id.
    RequestId
);
identity!(
    /// One place that documents are filed to, including its target: `sheet/<spreadsheet id>`.
    DestinationId
);
identity!(
    /// One arrival of one file. Built from the sender's facts, never a clock or a file name.
    DeliveryKey
);
identity!(
    /// One document: `r`, then the first 80 bits of its content hash in Crockford's base 32.
    /// The letter keeps spreadsheets from reading it as a number.
    RecordId
);

identity!(
    /// One bank transaction: `t`, then a hash of its account, date, amount, currency and rank.
    TransactionId
);
identity!(
    /// A hash of the tax id or the name under which a supplier was first known.
    SupplierId
);

/// Joins parts with `/` so that different parts never give the same key.
pub fn compound_key<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let escaped = parts.into_iter().map(|part| part.replace('%', "%25").replace('/', "%2F"));
    escaped.collect::<Vec<_>>().join("/")
}

/// A fixed-length key for parts that may be long or private: 128 bits of SHA-256, in hex.
pub fn hashed_key<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    hex::encode(&Sha256::digest(compound_key(parts))[..16])
}

impl DeliveryKey {
    pub fn slack(team: &TeamId, channel: &ChannelId, ts: &MessageTs, file: &FileId) -> Self {
        Self(compound_key(["slack", team.as_str(), channel.as_str(), ts.as_str(), file.as_str()]))
    }

    /// The workspace, channel and message that [`Self::slack`] was given.
    pub fn slack_message(&self) -> Option<(TeamId, ChannelId, MessageTs)> {
        let mut parts = self.0.strip_prefix("slack/")?.split('/');
        let team = TeamId::new(parts.next()?);
        Some((team, ChannelId::new(parts.next()?), MessageTs::new(parts.next()?)))
    }

    /// The same facts give the same key, so a command that is run again adds nothing.
    pub fn command<'a>(facts: impl IntoIterator<Item = &'a str>) -> Self {
        Self(format!("command/{}", hashed_key(facts)))
    }

    pub fn api(credential: &str, reference: &str) -> Self {
        Self(format!("api/{}", hashed_key([credential, reference])))
    }

    /// A file that Docket made by splitting or joining others.
    pub fn made(record: &RecordId) -> Self {
        Self(format!("made/{record}"))
    }

    /// The same message in the same mailbox has one key, whatever the server numbers it.
    pub fn mail(mailbox: &str, message: &ContentHash) -> Self {
        Self(format!("mail/{}", hashed_key([mailbox, &message.to_string()])))
    }

    /// An email's attachment, which has no id of its own.
    #[must_use]
    pub fn part(&self, index: usize) -> Self {
        Self(format!("{}/{index}", self.0))
    }
}

impl ChannelId {
    /// A conversation between one person and Docket.
    pub fn is_direct(&self) -> bool {
        self.0.starts_with('D')
    }

    /// Sharing a private channel with another organisation turns its id from `G…` into `C…`.
    pub fn is(&self, other: &Self) -> bool {
        let [one, two] = [self, other].map(|id| id.0.strip_prefix(['C', 'G']));
        self == other || one.is_some() && one == two
    }
}

impl MessageTs {
    pub fn time(&self) -> Option<Timestamp> {
        let (seconds, fraction) = self.0.split_once('.').unwrap_or((&self.0, ""));
        Timestamp::from_microsecond(format!("{seconds}{fraction:0<6.6}").parse().ok()?).ok()
    }
}

impl DestinationId {
    /// `sheet` for any spreadsheet. The books have one destination of each kind.
    pub fn kind(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(kind, _)| kind)
    }

    /// Completes "It has not reached …".
    pub fn name(&self) -> &str {
        match self.kind() {
            "files" => "the filed copies",
            "csv" => "ledger.csv",
            "drive" => "Drive",
            "sheet" => "the Sheet",
            other => other,
        }
    }
}

const RECORD_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const RECORD_DIGITS: usize = 16;

impl RecordId {
    /// Accepts an id as a person types or pastes it.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_matches('`').to_ascii_lowercase();
        let digits = text.strip_prefix('r')?;
        let valid = digits.bytes().all(|digit| RECORD_ALPHABET.contains(&digit));
        (valid && digits.len() == RECORD_DIGITS).then_some(Self(text))
    }
}

/// The SHA-256 of a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ContentHash([u8; 32]);

impl TryFrom<String> for ContentHash {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

impl From<ContentHash> for String {
    fn from(hash: ContentHash) -> Self {
        hash.to_string()
    }
}

impl ContentHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    pub fn record_id(&self) -> RecordId {
        let bits = self.0[..10].iter().fold(0u128, |bits, byte| bits << 8 | u128::from(*byte));
        let digit = |place: usize| char::from(RECORD_ALPHABET[(bits >> (5 * place)) as usize & 31]);
        RecordId(['r'].into_iter().chain((0..RECORD_DIGITS).rev().map(digit)).collect())
    }
}

impl fmt::Display for ContentHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn delivery_keys_keep_their_encoding() {
        let (team, channel) = (TeamId::new("T01"), ChannelId::new("C01"));
        let ts = MessageTs::new("1790000000.000100");
        let key = DeliveryKey::slack(&team, &channel, &ts, &FileId::new("F01"));
        assert_eq!(key.as_str(), "slack/T01/C01/1790000000.000100/F01");
        assert_eq!(key.part(2).as_str(), "slack/T01/C01/1790000000.000100/F01/2");
        assert_eq!(
            DeliveryKey::command(["k1", "a/b"]).as_str(),
            "command/4f21ce1608c5fdc372ec25cb2b25326a"
        );
        assert_eq!(DeliveryKey::api("k1", "a/b").as_str(), "api/4f21ce1608c5fdc372ec25cb2b25326a");
    }

    #[test]
    fn the_record_id_keeps_its_encoding() {
        let hash = ContentHash::of(b"abc");
        let hex = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(serde_json::to_value(hash).unwrap(), hex);
        assert_eq!(hash.record_id().as_str(), "rq9w1dfwf077ymga1");
    }

    #[test]
    fn a_pasted_record_id_is_accepted_and_anything_else_is_not() {
        let record = ContentHash::of(b"abc").record_id();
        assert_eq!(
            RecordId::parse(&format!(" `{}` ", record.as_str().to_uppercase())),
            Some(record)
        );
        assert_eq!(RecordId::parse("r123"), None);
        assert_eq!(RecordId::parse("r../../etc/passwd"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_two_ways_to_split_a_text_give_one_key(text in "([a/]|%2F|%25){0,6}") {
            let keys: std::collections::BTreeSet<_> =
                (0..=text.len()).map(|at| compound_key([&text[..at], &text[at..]])).collect();
            prop_assert_eq!(keys.len(), text.len() + 1);
        }
    }
}
