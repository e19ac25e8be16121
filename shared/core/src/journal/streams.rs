//! Typed reading and writing of streams.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::state::{Entry, Recorded, State, Stream, encode};
use super::storage::{
    Append, Appended, FORMAT, Head, JournalStore, Page, Query, StoredEntry, StreamKey,
};
use crate::ids::Token;
use crate::ports::{Clock, Entropy, Presence};
use crate::{Fault, FaultKind};

/// Each lost race means that another writer won, so this many can race at once.
const RACES_MAX: u32 = 64;

/// Rides out a lost response or a transaction conflict. Longer trouble is left to the queue.
const RESENDS_MAX: u32 = 4;

/// The handle through which all code reaches the journal, the time and randomness.
#[derive(Clone)]
pub struct Journal {
    store: Arc<dyn JournalStore>,
    clock: Arc<dyn Clock>,
    entropy: Arc<dyn Entropy>,
    pub(super) presence: Option<Arc<dyn Presence>>,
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
        Self { store, clock, entropy, presence: None }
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

    pub fn random(&self) -> u128 {
        self.entropy.next()
    }

    pub fn token(&self) -> Token {
        Token::new(format!("{:032x}", self.random()))
    }

    /// A stream that does not exist has the default state, at version zero.
    pub async fn load<S: Stream>(&self, id: &S::Id) -> Result<State<S>, Fault> {
        state_of(self.store.head(&StreamKey::of::<S>(id)).await?.as_ref())
    }

    pub async fn trail<S: Stream>(&self, id: &S::Id) -> Result<Vec<Recorded<S::Event>>, Fault> {
        let key = StreamKey::of::<S>(id);
        self.store
            .entries(&key)
            .await?
            .iter()
            .map(|stored| Recorded::decode(&key, stored))
            .collect()
    }

    /// One page of a shelf. Streams of other kinds are passed over.
    pub async fn list<S: Stream>(&self, query: &Query) -> Result<Page<(S::Id, State<S>)>, Fault> {
        let page = self.store.list(query).await?;
        let of_kind = page.items.iter().filter_map(|head| Some((head.key.id::<S>()?, head)));
        let items =
            of_kind.map(|(id, head)| Ok((id, State::of(head)?))).collect::<Result<_, Fault>>()?;
        Ok(Page { items, next: page.next })
    }

    /// Every page of a shelf.
    pub async fn list_all<S: Stream>(
        &self,
        mut query: Query,
    ) -> Result<Vec<(S::Id, State<S>)>, Fault> {
        let mut all = Vec::new();
        loop {
            let page = self.list::<S>(&query).await?;
            all.extend(page.items);
            query.cursor = page.next;
            if query.cursor.is_none() {
                return Ok(all);
            }
        }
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
                (true, true) => state_of(self.store.head(key).await?.as_ref())?,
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
            let (token, body) = (token.clone(), encode(entry)?);
            stored.push(StoredEntry { version: state.version, format: FORMAT, at, token, body });
        }
        let append =
            Append { expected_version, entries: stored, head: state.to_head(key, &token)? };

        let (appended, was_uncertain) = self.send(&append).await?;
        let Appended::Conflict(head) = appended else { return Ok(Write::Ours(state)) };
        // The winner may be our own earlier send, whose response was lost.
        let is_ours = head.as_ref().is_some_and(|head| head.token == token)
            || was_uncertain
                && self.store.entries(key).await?.iter().any(|entry| entry.token == token);
        let current = state_of(head.as_ref())?;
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

fn state_of<S: Stream>(head: Option<&Head>) -> Result<State<S>, Fault> {
    head.map_or_else(|| Ok(State::default()), State::of)
}

fn as_entries<S: Stream, T>(
    mut decide: impl FnMut(&State<S>) -> (Vec<S::Event>, T) + Send,
) -> impl FnMut(&State<S>) -> (Vec<Entry<S::Event>>, T) + Send {
    move |state| {
        let (events, answer) = decide(state);
        (events.into_iter().map(Entry::Fact).collect(), answer)
    }
}
