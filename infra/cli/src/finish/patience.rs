//! When to stop waiting. The clock is shared by all of a run's work, so that a thousand files give
//! up on a dead service as soon as one would.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use docket_core::ports::HttpLimits;
use docket_core::{Fault, FaultKind};

/// Allows three retries, and ends the last of them within a minute.
const FOR_TROUBLE: Duration = Duration::from_secs(40);
/// Quotas are counted by the minute, and someone else may use up the next one.
const FOR_A_QUOTA: Duration = Duration::from_secs(150);
/// For a stack's worker to take the work at all.
const FOR_A_WORKER: Duration = Duration::from_secs(120);

#[derive(Default)]
pub struct Patience(Mutex<State>);

#[derive(Default)]
struct State {
    /// Since when there has been trouble and nothing has been filed.
    troubled_since: Option<Instant>,
    /// The same, for a quota.
    throttled_since: Option<Instant>,
    /// Since when work has waited and none has ended.
    unattended_since: Option<Instant>,
    has_given_up: bool,
    /// The fault that outlasted all patience.
    spent_on: Option<Fault>,
}

impl Patience {
    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fails once there is no use in starting more work.
    pub fn remains(&self) -> Result<(), Fault> {
        self.state().spent_on.clone().map_or(Ok(()), Err)
    }

    pub fn is_tried(&self) -> bool {
        let state = self.state();
        state.troubled_since.or(state.throttled_since).is_some()
    }

    /// On anything in this run.
    pub fn has_given_up(&self) -> bool {
        self.state().has_given_up
    }

    pub fn progress(&self, reached_destinations: bool) {
        let mut state = self.state();
        state.unattended_since = None;
        if reached_destinations {
            *state = State { has_given_up: state.has_given_up, ..State::default() };
        }
    }

    /// Fails if the next try, `wait` from now, is too far off. `started` is when the last began.
    pub fn endure(
        &self,
        fault: Option<&Fault>,
        started: Instant,
        wait: Duration,
    ) -> Result<(), Fault> {
        self.endure_at(Instant::now(), fault, started, wait)
    }

    fn endure_at(
        &self,
        now: Instant,
        fault: Option<&Fault>,
        started: Instant,
        wait: Duration,
    ) -> Result<(), Fault> {
        let mut state = self.state();
        let Some(fault) = fault else {
            if now - *state.unattended_since.get_or_insert(now) <= FOR_A_WORKER {
                return Ok(());
            }
            let message = "No worker has taken it up. Run `docket doctor` to see why.";
            return Err(state.spent_on.insert(Fault::outage(message)).clone());
        };
        let (since, limit) = match fault.kind {
            // It says nothing of any service, and a second crash sends the file to review.
            FaultKind::Crashed => return Ok(()),
            FaultKind::Throttled => {
                // The service answers, so the wait for its quota is not held against it.
                state.troubled_since = None;
                (*state.throttled_since.get_or_insert(now), FOR_A_QUOTA)
            }
            _ => {
                // Time that went into reading a long document is not time spent in trouble.
                let in_trouble = (now - started).min(HttpLimits::API.timeout.unsigned_abs());
                (*state.troubled_since.get_or_insert(now - in_trouble), FOR_TROUBLE)
            }
        };
        let troubled_for = now - since;
        if troubled_for > limit {
            state.spent_on = Some(fault.clone());
        }
        if fault.kind != FaultKind::Misconfigured && troubled_for + wait <= limit {
            return Ok(());
        }
        state.has_given_up = true;
        Err(fault.clone())
    }
}

#[cfg(test)]
mod tests {
    use docket_core::journal::backoff;

    use super::*;

    /// Seconds until the command gives up, when each attempt fails after `attempt_secs`.
    fn gives_up_after(fault: &Fault, attempt_secs: u64) -> u64 {
        let (patience, first) = (Patience::default(), Instant::now());
        let mut started = first;
        for attempt in 1.. {
            let now = started + Duration::from_secs(attempt_secs);
            let wait = backoff(attempt).unsigned_abs();
            if patience.endure_at(now, Some(fault), started, wait).is_err() {
                return (now - first).as_secs();
            }
            started = now + wait;
        }
        unreachable!()
    }

    #[test]
    fn a_service_that_refuses_or_hangs_is_retried_and_given_up_within_a_minute() {
        for attempt_secs in 0..=15 {
            let secs = gives_up_after(&Fault::outage("down"), attempt_secs);
            assert!((15..60).contains(&secs), "{secs} s with attempts of {attempt_secs} s");
        }
    }

    #[test]
    fn what_needs_an_operator_is_not_waited_for() {
        assert_eq!(gives_up_after(&Fault::misconfigured("no access"), 0), 0);
    }

    #[test]
    fn files_that_hang_their_parser_do_not_stop_the_others() {
        let (patience, start) = (Patience::default(), Instant::now());
        let hung = Fault::new(FaultKind::Crashed, "hung");
        for now in [start, start + FOR_TROUBLE * 2] {
            assert_eq!(patience.endure_at(now, Some(&hung), now, Duration::ZERO), Ok(()));
        }
        assert_eq!(patience.remains(), Ok(()));
    }

    #[test]
    fn a_minutes_wait_for_a_quota_leaves_patience_for_the_queue_behind_it() {
        let (patience, start) = (Patience::default(), Instant::now());
        let [busy, quota] =
            [FaultKind::Busy, FaultKind::Throttled].map(|it| Fault::new(it, "wait"));
        for (secs, fault) in [(0, &busy), (1, &quota), (30, &quota), (60, &quota), (75, &busy)] {
            let now = start + Duration::from_secs(secs);
            assert_eq!(patience.endure_at(now, Some(fault), now, Duration::from_secs(15)), Ok(()));
        }
        let now = start + Duration::from_secs(76);
        assert!(patience.endure_at(now, Some(&quota), now, Duration::from_secs(3600)).is_err());
    }

    #[test]
    fn lasting_trouble_stops_new_work_until_something_is_filed() {
        let (patience, start, down) = (Patience::default(), Instant::now(), Fault::outage("down"));
        for now in [start, start + FOR_TROUBLE * 2] {
            patience.endure_at(now, Some(&down), now, Duration::ZERO).ok();
        }
        patience.progress(false);
        assert_eq!(patience.remains(), Err(down));
        patience.progress(true);
        assert_eq!(patience.remains(), Ok(()));
    }
}
