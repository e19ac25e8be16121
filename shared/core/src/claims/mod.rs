//! Claims: a processed-set for any consumer of an at-least-once queue.
//!
//! [`process`] claims a message, runs your work and records its result. A redelivery gets the
//! result back, and a concurrent one is told to wait. Work and record are not atomic: a crash
//! between them runs the work again once the claim expires. So make the effect an upsert keyed on
//! the [`ClaimId`], as `examples/sqs_consumer.rs` does.

mod key;
mod record;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use key::{Basis, ClaimId, ClaimKey};
pub use record::{ClaimEvent, ClaimRecord, ClaimStatus};

use crate::Fault;
use crate::ids::{ContentHash, Token};
use crate::journal::{Journal, State};

/// A result is read on every repeat. Keep a larger one elsewhere, and record where.
pub const RESULT_BYTES_MAX: usize = 64 * 1024;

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
pub enum ClaimChange {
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
    change: ClaimChange,
) -> Result<Changed, Fault> {
    change_from(journal, id, journal.load(id).await?, token, change).await
}

async fn change_from(
    journal: &Journal,
    id: &ClaimId,
    seen: State<ClaimRecord>,
    token: &Token,
    change: ClaimChange,
) -> Result<Changed, Fault> {
    if matches!(&change, ClaimChange::Complete(result) if result.len() > RESULT_BYTES_MAX) {
        return Err(Fault::misconfigured(
            "A claim's result is larger than 64 KB. Store it elsewhere, and record where.",
        ));
    }
    let decide = |seen: &State<ClaimRecord>| {
        let event = match (&change, seen.facts.status(journal.now())) {
            _ if seen.facts.token_hash != Some(hash(token)) => return (Vec::new(), false),
            (ClaimChange::Complete(_), ClaimStatus::Done)
            | (ClaimChange::Release, ClaimStatus::Released) => {
                return (Vec::new(), true);
            }
            (_, ClaimStatus::Done | ClaimStatus::Released) => return (Vec::new(), false),
            (ClaimChange::Renew(more), _) => {
                ClaimEvent::Renewed { expires: expiry(journal, *more) }
            }
            (ClaimChange::Complete(result), _) => ClaimEvent::Completed { result: result.clone() },
            (ClaimChange::Release, _) => ClaimEvent::GivenBack,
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
            let _ = change_from(journal, &id, taken, &token, ClaimChange::Release).await;
            return Err(error);
        }
    };
    let json = serde_json::to_string(&result).map_err(|_| unfit_result())?;
    Ok(match change_from(journal, &id, taken, &token, ClaimChange::Complete(json)).await? {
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
