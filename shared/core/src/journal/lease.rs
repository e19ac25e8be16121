//! Fenced leases: one worker at a time does what a stream owes.

use jiff::{SignedDuration, Timestamp};

use super::state::{Entry, LeaseTerm, State, Stream, Work, WorkEvent};
use super::storage::StreamKey;
use super::streams::{Attempts, Journal};
use crate::ids::Token;
use crate::job::{Deadline, EFFECT_TIME};
use crate::second_look::{LATE_MAX, SETTLING_TIME, SecondLook, UncertainPost};
use crate::{Fault, FaultKind};

/// A lease outlasts its job's deadline by this much, for clock skew and requests still in flight.
pub const LEASE_MARGIN: SignedDuration = SignedDuration::from_secs(30);

/// With [`backoff`], these span over an hour and a half, so an hour's outage needs no person.
pub const ATTEMPTS_MAX: u32 = 14;

const SECOND: SignedDuration = SignedDuration::from_secs(1);

/// The wait after failed attempt number `attempt`: 5 s, doubling up to 15 minutes.
pub fn backoff(attempt: u32) -> SignedDuration {
    SignedDuration::from_secs((5i64 << attempt.saturating_sub(1).min(8)).min(900))
}

/// No retry is ever put off for longer.
pub const WAIT_MAX: SignedDuration = SignedDuration::from_hours(24);

/// How long it is until a journalled time, unless that has come. A time further off than any wait
/// was written under a clock that ran ahead, and is not waited for.
pub fn time_left(now: Timestamp, until: Timestamp) -> Option<SignedDuration> {
    Some(until.duration_since(now)).filter(|it| it.is_positive() && *it <= WAIT_MAX + LEASE_MARGIN)
}

/// Listed in [`Attempts`] for as long as it lives.
struct Attempt {
    owner: Token,
    among: Attempts,
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.among.owners().remove(&self.owner);
    }
}

pub enum Acquisition<S: Stream> {
    Won(Lease<S>),
    /// Work is owed, but another worker holds it or it is backing off. Never "done".
    Later {
        state: State<S>,
        wait: Fault,
    },
    /// Nothing is owed. That includes a stream that does not exist.
    Finished(State<S>),
}

impl<S: Stream> Acquisition<S> {
    pub fn facts(&self) -> &S {
        match self {
            Self::Won(lease) => lease.facts(),
            Self::Later { state, .. } | Self::Finished(state) => &state.facts,
        }
    }
}

impl Journal {
    /// Takes the lease of an existing stream.
    pub async fn acquire<S: Stream>(
        &self,
        id: &S::Id,
        deadline: Deadline,
    ) -> Result<Acquisition<S>, Fault> {
        self.open_and_acquire(id, deadline, |_| Vec::new()).await
    }

    /// Appends what `opening` makes of the state and, in the same write, takes the lease if work
    /// is owed and free. The opening is appended even if the lease is not won.
    pub async fn open_and_acquire<S: Stream>(
        &self,
        id: &S::Id,
        deadline: Deadline,
        opening: impl FnMut(&State<S>) -> Vec<S::Event> + Send,
    ) -> Result<Acquisition<S>, Fault> {
        self.take_lease(id, None, deadline, opening).await
    }

    /// [`Self::acquire`] from a state that was read earlier, which saves a call if it still holds.
    pub async fn acquire_from<S: Stream>(
        &self,
        id: &S::Id,
        seen: State<S>,
        deadline: Deadline,
    ) -> Result<Acquisition<S>, Fault> {
        self.take_lease(id, Some(seen), deadline, |_| Vec::new()).await
    }

    async fn take_lease<S: Stream>(
        &self,
        id: &S::Id,
        seen: Option<State<S>>,
        deadline: Deadline,
        mut opening: impl FnMut(&State<S>) -> Vec<S::Event> + Send,
    ) -> Result<Acquisition<S>, Fault> {
        let (key, owner) = (StreamKey::of::<S>(id), self.token());
        self.attempts.owners().insert(owner.clone());
        let attempt = Attempt { owner: owner.clone(), among: self.attempts.clone() };
        let decide = |seen: &State<S>| {
            let now = self.now();
            let mut entries: Vec<_> = opening(seen).into_iter().map(Entry::Fact).collect();
            let mut opened = seen.clone();
            entries.iter().for_each(|entry| opened.apply(now, entry));
            if opened.facts.owes_work() && self.wait_for(&opened.work).is_none() {
                entries.push(Entry::Work(WorkEvent::Leased {
                    owner: owner.clone(),
                    process: self.presence.as_ref().map(|presence| presence.this_process()),
                    expires: deadline.0 + LEASE_MARGIN,
                    counted: !opened.work.lease.is_some_and(|term| self.holder_is_dead(&term)),
                }));
            }
            (entries, ())
        };
        let (state, ()) = self.transact(&key, seen, decide).await?;
        Ok(if is_held_by(&state, &owner) {
            Acquisition::Won(Lease {
                journal: self.clone(),
                id: id.clone(),
                key,
                attempt,
                deadline,
                state,
            })
        } else if state.facts.owes_work() {
            let wait = self.wait_for(&state.work).unwrap_or_else(|| held(SECOND));
            Acquisition::Later { state, wait }
        } else {
            Acquisition::Finished(state)
        })
    }

    /// Why the work cannot be taken up now, if it cannot.
    pub fn wait_for(&self, work: &Work) -> Option<Fault> {
        let now = self.now();
        if let Some(term) = &work.lease {
            // Most holders finish in moments, so look again soon, then ever less often.
            let wait = now.duration_since(term.since).min(term.expires.duration_since(now));
            let is_live = time_left(now, term.expires).is_some()
                && !self.holder_is_dead(term)
                && !self.was_left(term);
            return is_live.then(|| held(wait.max(SECOND)));
        }
        let backs_off = |fault: &&Fault| {
            !fault.is_relayed && !matches!(fault.kind, FaultKind::Busy | FaultKind::Held)
        };
        let fault = work.fault.as_ref().filter(backs_off)?;
        Some(fault.clone().relayed().after(time_left(now, work.due?)?))
    }

    /// Whether a lease can end before its expiry, through the death of its process.
    pub fn sees_dead_holders(&self) -> bool {
        self.presence.is_some()
    }

    /// Whether this process took the lease and could not release it, as on a full disk.
    fn was_left(&self, term: &LeaseTerm) -> bool {
        let this_process = self.presence.as_ref().map(|presence| presence.this_process());
        this_process.is_some()
            && this_process == term.process
            && !self.attempts.owners().contains(&term.owner)
    }

    fn holder_is_dead(&self, term: &LeaseTerm) -> bool {
        let known = self.presence.as_ref().zip(term.process.as_ref());
        known.is_some_and(|(presence, process)| !presence.is_alive(process))
    }
}

fn held(wait: SignedDuration) -> Fault {
    Fault::new(FaultKind::Held, "Another worker holds this work.").after(wait)
}

fn is_held_by<S>(state: &State<S>, owner: &Token) -> bool {
    state.work.lease.as_ref().is_some_and(|term| term.owner == *owner)
}

/// The right to do what a stream owes. It fences the journal only: once another worker has taken
/// over, every write through it fails, but a request already sent elsewhere may still land.
///
/// Others may append facts meanwhile (a decision, say). The holder's next write picks them up.
#[must_use = "end a lease with `finish`, or the stream waits for its expiry"]
pub struct Lease<S: Stream> {
    journal: Journal,
    id: S::Id,
    key: StreamKey,
    attempt: Attempt,
    deadline: Deadline,
    state: State<S>,
}

impl<S: Stream> Lease<S> {
    pub fn id(&self) -> &S::Id {
        &self.id
    }

    pub fn facts(&self) -> &S {
        &self.state.facts
    }

    pub fn state(&self) -> &State<S> {
        &self.state
    }

    pub fn work(&self) -> &Work {
        &self.state.work
    }

    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    pub fn now(&self) -> Timestamp {
        self.journal.now()
    }

    /// As of the latest write. False after completion.
    pub fn is_held(&self) -> bool {
        is_held_by(&self.state, &self.attempt.owner)
    }

    /// The last fault, once `attempts_max` attempts have been spent before this one.
    pub fn exhausted(&self, attempts_max: u32) -> Option<String> {
        let last =
            self.work().fault.as_ref().map_or("No cause was recorded.", |fault| &fault.message);
        (self.work().attempts > attempts_max).then(|| last.to_owned())
    }

    /// Call before each outside effect.
    pub fn ensure_time(&self) -> Result<(), Fault> {
        if !self.is_held() {
            return Err(held(SECOND));
        }
        self.deadline.ensure(self.now(), EFFECT_TIME)
    }

    /// Call before an effect that overwrites an earlier one. A request of unknown fate could
    /// otherwise land after it, and bring the old name or text back. `uncertain_at` is when the
    /// caller last had one that the lease does not know of.
    pub async fn before_overwriting(&self, uncertain_at: Option<Timestamp>) -> Result<(), Fault> {
        let times = self.work().uncertain_at.into_iter().chain(uncertain_at);
        let latest = times.filter(|at| *at <= self.now() + LEASE_MARGIN).max();
        let Some(at) = latest else { return Ok(()) };
        if let Some(wait) = time_left(self.now(), at + SETTLING_TIME) {
            let cause = self.work().fault.as_ref().map(|fault| fault.message.as_str());
            return Err(Fault::busy(cause.unwrap_or("An earlier request must settle."), wait));
        }
        match time_left(self.now(), at + LATE_MAX) {
            Some(_) => self.ask_for_second_look(at, None).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn ask_for_second_look(
        &self,
        uncertain_at: Timestamp,
        post: Option<UncertainPost>,
    ) -> Result<(), Fault> {
        SecondLook::request(&self.journal, &self.key, uncertain_at, post).await
    }

    /// Appends the events, unless the lease has moved on.
    pub async fn record(&mut self, events: impl Into<Vec<S::Event>>) -> Result<(), Fault> {
        self.append(events.into().into_iter().map(Entry::Fact).collect()).await
    }

    /// Ends the attempt. After a fault, releases the lease and schedules the retry; the fault that
    /// comes back says how long that is away.
    pub async fn finish(mut self, result: Result<(), Fault>) -> Result<State<S>, Fault> {
        let fault = match result {
            Ok(()) if !self.facts().owes_work() => return Ok(self.state),
            Ok(()) => Fault::busy("More work arrived meanwhile.", SignedDuration::ZERO),
            Err(fault) => fault,
        };
        let wait = match fault.retry_after {
            Some(wait) if !fault.costs_an_attempt() => wait,
            asked => asked.unwrap_or_default().max(backoff(self.work().attempts)),
        };
        let wait = wait.clamp(SignedDuration::ZERO, WAIT_MAX);
        let released = WorkEvent::Released { retry_at: self.now() + wait, fault: fault.clone() };
        // If this write fails too, the lease lapses, which has the same effect later.
        let _ = self.append(vec![Entry::Work(released)]).await;
        Err(fault.after(wait))
    }

    async fn append(&mut self, entries: Vec<Entry<S::Event>>) -> Result<(), Fault> {
        let if_still_held = |state: &State<S>| match is_held_by(state, &self.attempt.owner) {
            true => (entries.clone(), true),
            false => (Vec::new(), false),
        };
        let (state, written) =
            self.journal.transact(&self.key, Some(self.state.clone()), if_still_held).await?;
        self.state = state;
        if written { Ok(()) } else { Err(held(SECOND)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_start_within_ten_seconds_and_outlast_an_hours_outage() {
        assert!(backoff(1) <= SignedDuration::from_secs(10));
        let until_the_last_attempt: SignedDuration = (1..ATTEMPTS_MAX).map(backoff).sum();
        assert!(until_the_last_attempt > SignedDuration::from_mins(90));
    }
}
