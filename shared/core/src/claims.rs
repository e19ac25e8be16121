//! Claims: a processed-set for any consumer of an at-least-once queue.
//!
//! [`process`] claims a message, runs your work and records its result. A redelivery gets the
//! result back, and a concurrent one is told to wait. Work and record are not atomic: a crash
//! between them runs the work again once the claim expires. So make the effect an upsert keyed on
//! the [`ClaimId`], as `examples/sqs_consumer.rs` does.

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Fault;
use crate::ids::{ContentHash, Token, hashed_key};
use crate::journal::{Index, Journal, Listing, Query, State, Stream, sortable_time};

/// A result is read on every repeat. Keep a larger one elsewhere, and record where.
pub const RESULT_BYTES_MAX: usize = 64 * 1024;

crate::identity!(
    /// The same for every delivery of one message, so it can key an upsert.
    ClaimId
);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Id,
    CorrelationId,
    Content,
}

impl Basis {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Id => "id",
            Self::CorrelationId => "correlation_id",
            Self::Content => "content",
        }
    }
}

/// What is claimed. Use the sender's own id: SQS's `messageId` changes on a resend or a redrive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClaimKey {
    /// Keeps apart senders whose ids could collide.
    pub sender: Option<String>,
    pub basis: Basis,
    /// For content, its SHA-256.
    pub value: String,
}

impl ClaimKey {
    pub fn id(id: &str) -> Self {
        Self { sender: None, basis: Basis::Id, value: id.to_owned() }
    }

    pub fn correlation_id(id: &str) -> Self {
        Self { basis: Basis::CorrelationId, ..Self::id(id) }
    }

    pub fn content(content: &[u8]) -> Self {
        Self { sender: None, basis: Basis::Content, value: ContentHash::of(content).to_string() }
    }

    #[must_use]
    pub fn from_sender(self, sender: Option<&str>) -> Self {
        Self { sender: sender.map(str::to_owned), ..self }
    }

    pub fn claim_id(&self) -> ClaimId {
        let parts = [self.basis.as_str(), &self.value].into_iter().chain(self.sender.as_deref());
        ClaimId(format!("clm_{}", hashed_key(parts)))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClaimEvent {
    Taken { key: ClaimKey, holder: String, token_hash: ContentHash, expires: Timestamp },
    Renewed { expires: Timestamp },
    GivenBack,
    Completed { result: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClaimStatus {
    Held,
    Expired,
    Released,
    Done,
}

/// The stream of one claim. It never owes work: the consumer's own queue does the retrying.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClaimRecord {
    pub key: Option<ClaimKey>,
    /// The latest one.
    pub holder: String,
    token_hash: Option<ContentHash>,
    pub times_taken: u32,
    pub taken_at: Timestamp,
    /// Absent once it is released or done.
    pub expires: Option<Timestamp>,
    pub completed_at: Option<Timestamp>,
    /// JSON.
    pub result: Option<String>,
}

impl Stream for ClaimRecord {
    const KIND: &'static str = "claim";
    type Id = ClaimId;
    type Event = ClaimEvent;

    fn apply(&mut self, at: Timestamp, event: &ClaimEvent) {
        match event.clone() {
            ClaimEvent::Taken { key, holder, token_hash, expires } => {
                (self.key, self.holder, self.token_hash) = (Some(key), holder, Some(token_hash));
                (self.taken_at, self.expires) = (at, Some(expires));
                self.times_taken += 1;
            }
            ClaimEvent::Renewed { expires } => self.expires = Some(expires),
            ClaimEvent::GivenBack => self.expires = None,
            ClaimEvent::Completed { result } => {
                (self.expires, self.completed_at, self.result) = (None, Some(at), Some(result));
            }
        }
    }

    fn listings(&self) -> Vec<Listing> {
        let position = sortable_time(self.taken_at);
        let on = |index, shelf| Listing { index, shelf, position: position.clone() };
        let sender = self.key.as_ref().and_then(|key| key.sender.as_deref());
        let by_status = on(Index::Status, status_shelf(self.status(self.taken_at)));
        sender.map(|it| on(Index::Group, sender_shelf(it))).into_iter().chain([by_status]).collect()
    }
}

impl ClaimRecord {
    pub fn status(&self, now: Timestamp) -> ClaimStatus {
        match self.expires {
            _ if self.result.is_some() => ClaimStatus::Done,
            Some(expires) if expires > now => ClaimStatus::Held,
            Some(_) => ClaimStatus::Expired,
            None => ClaimStatus::Released,
        }
    }

    /// The smallest shelf that holds every such claim. It may hold others too.
    pub fn shelf(sender: Option<&str>, status: Option<ClaimStatus>) -> Query {
        match (sender, status) {
            (Some(sender), None | Some(ClaimStatus::Done)) => {
                Query::shelf(Index::Group, sender_shelf(sender))
            }
            (_, Some(status)) => Query::shelf(Index::Status, status_shelf(status)),
            (None, None) => Query::all::<Self>(),
        }
    }
}

fn sender_shelf(sender: &str) -> String {
    format!("claim/{}", hashed_key([sender]))
}

/// Expiry writes nothing, so an expired claim stays among the held ones.
fn status_shelf(status: ClaimStatus) -> String {
    let name = match status {
        ClaimStatus::Held | ClaimStatus::Expired => "taken",
        ClaimStatus::Released => "released",
        ClaimStatus::Done => "done",
    };
    format!("claim/{name}")
}

/// Takes the claim if it is new, released or expired. Without a token, the record says whether
/// someone holds it or it is done.
pub async fn take(
    journal: &Journal,
    key: &ClaimKey,
    holder: &str,
    hold_for: SignedDuration,
) -> Result<(ClaimRecord, Option<Token>), Fault> {
    let (state, token) = take_stream(journal, key, holder, hold_for).await?;
    Ok((state.facts, token))
}

async fn take_stream(
    journal: &Journal,
    key: &ClaimKey,
    holder: &str,
    hold_for: SignedDuration,
) -> Result<(State<ClaimRecord>, Option<Token>), Fault> {
    let token = journal.token();
    let decide = |seen: &State<ClaimRecord>| match seen.facts.status(journal.now()) {
        ClaimStatus::Held | ClaimStatus::Done => (Vec::new(), false),
        ClaimStatus::Expired | ClaimStatus::Released => {
            let (key, holder, token_hash) = (key.clone(), holder.to_owned(), hash(&token));
            let expires = expiry(journal, hold_for);
            (vec![ClaimEvent::Taken { key, holder, token_hash, expires }], true)
        }
    };
    let (state, is_won) = journal.open(&key.claim_id(), decide).await?;
    Ok((state, is_won.then_some(token)))
}

/// What a holder can do with its token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// Holds it this long from now.
    Renew(SignedDuration),
    /// Records this JSON. A repeat keeps the first result.
    Complete(String),
    Release,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Changed {
    Accepted(ClaimRecord),
    /// The token's hold has ended: it was released, completed or taken over. Nothing was written.
    Stale(ClaimRecord),
    NoSuchClaim,
}

/// An expired token still counts until someone else takes the claim, so that slow work which did
/// finish is recorded and not repeated.
pub async fn change(
    journal: &Journal,
    id: &ClaimId,
    token: &Token,
    change: Change,
) -> Result<Changed, Fault> {
    change_from(journal, id, journal.load(id).await?, token, change).await
}

async fn change_from(
    journal: &Journal,
    id: &ClaimId,
    seen: State<ClaimRecord>,
    token: &Token,
    change: Change,
) -> Result<Changed, Fault> {
    if matches!(&change, Change::Complete(result) if result.len() > RESULT_BYTES_MAX) {
        return Err(Fault::misconfigured(
            "A claim's result is larger than 64 KB. Store it elsewhere, and record where.",
        ));
    }
    let decide = |seen: &State<ClaimRecord>| {
        let event = match (&change, seen.facts.status(journal.now())) {
            _ if seen.facts.token_hash != Some(hash(token)) => return (Vec::new(), false),
            (Change::Complete(_), ClaimStatus::Done) | (Change::Release, ClaimStatus::Released) => {
                return (Vec::new(), true);
            }
            (_, ClaimStatus::Done | ClaimStatus::Released) => return (Vec::new(), false),
            (Change::Renew(more), _) => ClaimEvent::Renewed { expires: expiry(journal, *more) },
            (Change::Complete(result), _) => ClaimEvent::Completed { result: result.clone() },
            (Change::Release, _) => ClaimEvent::GivenBack,
        };
        (vec![event], true)
    };
    Ok(match journal.update_from(id, seen, decide).await? {
        (state, _) if !state.exists() => Changed::NoSuchClaim,
        (state, true) => Changed::Accepted(state.facts),
        (state, false) => Changed::Stale(state.facts),
    })
}

fn hash(token: &Token) -> ContentHash {
    ContentHash::of(token.as_str().as_bytes())
}

fn expiry(journal: &Journal, hold_for: SignedDuration) -> Timestamp {
    journal.now() + hold_for.clamp(SignedDuration::from_secs(1), SignedDuration::from_hours(24))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Processed<T> {
    /// This call did the work. Delete the message.
    Now(T),
    /// It was done before, with this result. Delete the message.
    Earlier(T),
    /// Someone else has it, and may yet fail. Leave the message in the queue.
    Later { holder: String, until: Option<Timestamp> },
}

/// Claims `key`, runs `work` and records its result. `hold_for`, from a second to a day, should
/// outlast the work. If the work fails the claim is released, so a redelivery tries again at once.
/// A first arrival costs two journal calls, and a repeat one.
pub async fn process<T, E, Work>(
    journal: &Journal,
    key: &ClaimKey,
    holder: &str,
    hold_for: SignedDuration,
    work: impl FnOnce(ClaimId) -> Work,
) -> Result<Processed<T>, E>
where
    T: Serialize + DeserializeOwned,
    E: From<Fault>,
    Work: Future<Output = Result<T, E>>,
{
    let id = key.claim_id();
    let (taken, token) = take_stream(journal, key, holder, hold_for).await?;
    let Some(token) = token else { return Ok(in_other_hands(taken.facts)?) };
    let result = match work(id.clone()).await {
        Ok(result) => result,
        Err(error) => {
            // If this write fails too, the claim expires, which has the same effect later.
            let _ = change_from(journal, &id, taken, &token, Change::Release).await;
            return Err(error);
        }
    };
    let json = serde_json::to_string(&result).map_err(|_| unfit_result())?;
    Ok(match change_from(journal, &id, taken, &token, Change::Complete(json)).await? {
        Changed::Accepted(_) => Processed::Now(result),
        Changed::Stale(record) => in_other_hands(record)?,
        Changed::NoSuchClaim => Processed::Later { holder: holder.to_owned(), until: None },
    })
}

fn in_other_hands<T: DeserializeOwned>(record: ClaimRecord) -> Result<Processed<T>, Fault> {
    match record.result {
        Some(json) => {
            serde_json::from_str(&json).map(Processed::Earlier).map_err(|_| unfit_result())
        }
        None => Ok(Processed::Later { holder: record.holder, until: record.expires }),
    }
}

fn unfit_result() -> Fault {
    Fault::misconfigured(
        "A claim's result does not convert between JSON and this type. \
         Give every consumer of the claim the same result type.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claim_ids_keep_their_encoding() {
        let key = ClaimKey::id("42");
        assert_eq!(key.claim_id().as_str(), "clm_d8a4315413be5fbe8d576b60e9a80e84");
        let from_shop = key.from_sender(Some("shop"));
        assert_eq!(from_shop.claim_id().as_str(), "clm_388ca77f4ab3bb112e50fc529370812b");
    }
}
