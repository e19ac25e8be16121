//! Typed reading and writing of streams.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};

use super::state::{Entry, Recorded, State, Stream, WorkEvent, encode};
use super::storage::{Append, Appended, FORMAT, Head, JournalStore, StoredEntry, StreamKey};
use crate::ids::Token;
use crate::ports::{Clock, Entropy, Presence};
use crate::{Fault, FaultKind};

/// Each lost race means that another writer won, so this many can race at once.
const RACES_MAX: u32 = 64;

/// Rides out a lost response or a transaction conflict. Longer trouble is left to the queue.
const RESENDS_MAX: u32 = 4;

/// Between two machines. It is also the most that Slack's signatures allow.
const CLOCK_SKEW_MAX: SignedDuration = SignedDuration::from_mins(5);

/// The handle through which all code reaches the journal, the time and randomness.
#[derive(Clone)]
pub struct Journal {
    store: Arc<dyn JournalStore>,
    clock: Arc<dyn Clock>,
    entropy: Arc<dyn Entropy>,
    pub(super) presence: Option<Arc<dyn Presence>>,
    pub(super) attempts: Attempts,
}

/// The owners of the leases that this process is working under.
#[derive(Clone, Default)]
pub(super) struct Attempts(Arc<Mutex<BTreeSet<Token>>>);

impl Attempts {
    pub(super) fn owners(&self) -> MutexGuard<'_, BTreeSet<Token>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

enum Write<S> {
    /// Holds the state after the write, and after any that followed it.
    Ours(State<S>),
    Lost(State<S>),
}

impl Journal {
    pub fn new(
        store: Arc<dyn JournalStore>,
        clock: Arc<dyn Clock>,
        entropy: Arc<dyn Entropy>,
    ) -> Self {
        Self { store, clock, entropy, presence: None, attempts: Attempts::default() }
    }

    /// Lets the lease of a dead process be taken over at once.
    #[must_use]
    pub fn with_presence(self, presence: Arc<dyn Presence>) -> Self {
        Self { presence: Some(presence), ..self }
    }

    pub fn store(&self) -> &dyn JournalStore {
        self.store.as_ref()
    }

    pub fn clock(&self) -> &Arc<dyn Clock> {
        &self.clock
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Whether a stored time is later than any sound clock could have made it.
    pub fn is_in_the_future(&self, time: Timestamp) -> bool {
        time.duration_since(self.now()) > CLOCK_SKEW_MAX
    }

    pub fn random(&self) -> u128 {
        self.entropy.next()
    }

    pub fn token(&self) -> Token {
        Token::new(format!("{:032x}", self.random()))
    }

    /// A stream that does not exist has the default state, at version zero.
    pub async fn load<S: Stream>(&self, id: &S::Id) -> Result<State<S>, Fault> {
        self.state_or_default(self.store.head(&StreamKey::of::<S>(id)).await?).await
    }

    pub async fn state_of<S: Stream>(&self, head: &Head) -> Result<State<S>, Fault> {
        if head.format >= S::HEAD_FORMAT_MIN {
            return State::decode(head);
        }
        let trail = self.trail_of::<S>(&head.key).await?;
        let missing = || {
            let key = &head.key;
            Fault::misconfigured(format!("{key} lacks entries. Restore it from a backup."))
        };
        trail.get(..head.version as usize).map(State::fold).ok_or_else(missing)
    }

    async fn state_or_default<S: Stream>(&self, head: Option<Head>) -> Result<State<S>, Fault> {
        match head {
            Some(head) => self.state_of(&head).await,
            None => Ok(State::default()),
        }
    }

    /// Writes the head of an older format again, with today's shape and listings.
    pub async fn upgrade<S: Stream>(&self, head: &Head) -> Result<State<S>, Fault> {
        let upgrade = |state: &State<S>| {
            let is_old = head.format < FORMAT && state.version == head.version;
            (Vec::from_iter(is_old.then_some(Entry::Work(WorkEvent::Upgraded))), ())
        };
        Ok(self.transact(&head.key, Some(self.state_of(head).await?), upgrade).await?.0)
    }

    pub async fn trail<S: Stream>(&self, id: &S::Id) -> Result<Vec<Recorded<S::Event>>, Fault> {
        self.trail_of::<S>(&StreamKey::of::<S>(id)).await
    }

    async fn trail_of<S: Stream>(&self, key: &StreamKey) -> Result<Vec<Recorded<S::Event>>, Fault> {
        self.store
            .entries(key)
            .await?
            .iter()
            .map(|stored| Recorded::decode::<S>(key, stored))
            .collect()
    }

    /// Appends what `decide` makes of the current state, asking again after each lost race.
    /// Returns the resulting state and the last answer of `decide`.
    pub async fn update<S: Stream, T: Send>(
        &self,
        id: &S::Id,
        decide: impl FnMut(&State<S>) -> (Vec<S::Event>, T) + Send,
    ) -> Result<(State<S>, T), Fault> {
        self.update_from(id, self.load(id).await?, decide).await
    }

    /// [`Self::update`] from a state that was read earlier, which saves a call if it still holds.
    pub async fn update_from<S: Stream, T: Send>(
        &self,
        id: &S::Id,
        seen: State<S>,
        decide: impl FnMut(&State<S>) -> (Vec<S::Event>, T) + Send,
    ) -> Result<(State<S>, T), Fault> {
        self.transact(&StreamKey::of::<S>(id), Some(seen), as_entries(decide)).await
    }

    /// [`Self::update`] for a stream that is probably new. It writes without reading first, so
    /// both a first arrival and a repeat cost one call.
    pub async fn open<S: Stream, T: Send>(
        &self,
        id: &S::Id,
        decide: impl FnMut(&State<S>) -> (Vec<S::Event>, T) + Send,
    ) -> Result<(State<S>, T), Fault> {
        self.transact(&StreamKey::of::<S>(id), None, as_entries(decide)).await
    }

    /// [`Self::update`] for one event or none. Also says whether there was one.
    pub async fn append_if<S: Stream>(
        &self,
        id: &S::Id,
        mut decide: impl FnMut(&State<S>) -> Option<S::Event> + Send,
    ) -> Result<(State<S>, bool), Fault> {
        let decide = move |state: &State<S>| match decide(state) {
            Some(event) => (vec![event], true),
            None => (Vec::new(), false),
        };
        self.update(id, decide).await
    }

    /// Opens the stream with these events, unless it exists.
    pub async fn create<S: Stream>(
        &self,
        id: &S::Id,
        opening: &[S::Event],
    ) -> Result<State<S>, Fault> {
        let if_new = |state: &State<S>| match state.exists() {
            true => (Vec::new(), ()),
            false => (opening.to_vec(), ()),
        };
        Ok(self.open(id, if_new).await?.0)
    }

    /// With no `seen` state, guesses that the stream is new.
    pub(super) async fn transact<S: Stream, T: Send>(
        &self,
        key: &StreamKey,
        seen: Option<State<S>>,
        mut decide: impl FnMut(&State<S>) -> (Vec<Entry<S::Event>>, T) + Send,
    ) -> Result<(State<S>, T), Fault> {
        let mut is_guess = seen.is_none();
        let mut state = seen.unwrap_or_default();
        for _ in 0..RACES_MAX {
            let (entries, answer) = decide(&state);
            state = match (entries.is_empty(), is_guess) {
                (true, false) => return Ok((state, answer)),
                (true, true) => self.state_or_default(self.store.head(key).await?).await?,
                (false, _) => match self.write(key, state, &entries).await? {
                    Write::Ours(state) => return Ok((state, answer)),
                    Write::Lost(state) => state,
                },
            };
            is_guess = false;
        }
        Err(Fault::busy(
            format!("Too many writers are racing on {key}."),
            SignedDuration::from_secs(1),
        ))
    }

    async fn write<S: Stream>(
        &self,
        key: &StreamKey,
        mut state: State<S>,
        entries: &[Entry<S::Event>],
    ) -> Result<Write<S>, Fault> {
        let (at, token, expected_version) = (self.now(), self.token(), state.version);
        let mut stored = Vec::with_capacity(entries.len());
        for entry in entries {
            state.apply(at, entry);
            let (token, body) = (token.clone(), encode::<S>(entry)?);
            stored.push(StoredEntry { version: state.version, format: FORMAT, at, token, body });
        }
        let (head, search_text) = (state.to_head(key, &token)?, state.facts.search_text());
        let append = Append { expected_version, entries: stored, head, search_text };

        let (appended, was_uncertain) = self.send(&append).await?;
        let Appended::Conflict(head) = appended else { return Ok(Write::Ours(state)) };
        // The winner may be our own earlier send, whose response was lost.
        let is_ours = head.as_ref().is_some_and(|head| head.token == token)
            || was_uncertain
                && self.store.entries(key).await?.iter().any(|entry| entry.token == token);
        let current = self.state_or_default(head).await?;
        Ok(if is_ours { Write::Ours(current) } else { Write::Lost(current) })
    }

    /// Also says whether an earlier send may have landed.
    async fn send(&self, append: &Append) -> Result<(Appended, bool), Fault> {
        let (mut was_uncertain, mut resends) = (false, 0);
        loop {
            let fault = match self.store.append(append).await {
                Ok(appended) => return Ok((appended, was_uncertain)),
                Err(fault) => fault,
            };
            was_uncertain |= fault.kind == FaultKind::Outage;
            if resends == RESENDS_MAX || fault.kind == FaultKind::Misconfigured {
                let kind = if was_uncertain { FaultKind::Outage } else { fault.kind };
                return Err(Fault { kind, ..fault });
            }
            resends += 1;
            let jittered_ms = self.random() % (20 << resends);
            self.clock.sleep(SignedDuration::from_millis(jittered_ms as i64)).await;
        }
    }
}

fn as_entries<S: Stream, T>(
    mut decide: impl FnMut(&State<S>) -> (Vec<S::Event>, T) + Send,
) -> impl FnMut(&State<S>) -> (Vec<Entry<S::Event>>, T) + Send {
    move |state| {
        let (events, answer) = decide(state);
        (events.into_iter().map(Entry::Fact).collect(), answer)
    }
}
