//! When to stop waiting. The budget is shared by all of a command's work, so that a thousand files
//! give up on a dead service as soon as one would.

use docket_core::ports::HttpLimits;
use docket_core::{Fault, FaultKind};
use jiff::{SignedDuration, Timestamp};

/// Allows three retries, and ends the last of them within a minute.
const FOR_TROUBLE: SignedDuration = SignedDuration::from_secs(40);
/// Quotas are counted by the minute, and someone else may use up the next one.
const FOR_A_QUOTA: SignedDuration = SignedDuration::from_secs(150);
/// For a stack's worker to take the work at all.
const FOR_A_WORKER: SignedDuration = SignedDuration::from_secs(120);

/// Each time is the start of a stretch in which no work has ended.
#[derive(Default)]
pub struct RetryBudget {
    troubled_since: Option<Timestamp>,
    throttled_since: Option<Timestamp>,
    unattended_since: Option<Timestamp>,
    pub has_given_up: bool,
    /// Set while each further attempt would only cost its full timeout.
    pub spent_on: Option<Fault>,
}

impl RetryBudget {
    pub fn note_progress(&mut self) {
        *self = Self { has_given_up: self.has_given_up, ..Self::default() };
    }

    /// Fails once no worker has shown up for too long.
    pub fn wait_for_worker(&mut self, now: Timestamp) -> Result<(), Fault> {
        if now.duration_since(*self.unattended_since.get_or_insert(now)) <= FOR_A_WORKER {
            return Ok(());
        }
        let message = "No worker has taken it up. Run `docket doctor` to see why.";
        Err(self.spent_on.insert(Fault::outage(message)).clone())
    }

    /// Fails if the next try is too far off. `started` is when the one that met the fault began.
    pub fn wait_out(
        &mut self,
        fault: &Fault,
        started: Timestamp,
        now: Timestamp,
    ) -> Result<(), Fault> {
        // Time that went into reading a long document is not time spent in trouble.
        let in_trouble = now.duration_since(started).min(HttpLimits::API.timeout);
        let (since, limit) = match fault.kind {
            // Neither says anything of a service, and a second crash sends the file to review.
            FaultKind::Held | FaultKind::Crashed => return Ok(()),
            FaultKind::Throttled => {
                // The service answers, so the wait for its quota is not held against it.
                self.troubled_since = None;
                (*self.throttled_since.get_or_insert(now), FOR_A_QUOTA)
            }
            _ => (*self.troubled_since.get_or_insert(now - in_trouble), FOR_TROUBLE),
        };
        let troubled_for = now.duration_since(since);
        if troubled_for > limit && in_trouble == HttpLimits::API.timeout {
            self.spent_on = Some(fault.clone());
        }
        let wait = fault.retry_after.unwrap_or_default();
        if fault.kind != FaultKind::Misconfigured && troubled_for + wait <= limit {
            return Ok(());
        }
        self.has_given_up = true;
        Err(fault.clone())
    }
}

#[cfg(test)]
mod tests {
    use docket_core::journal::backoff;

    use super::*;

    fn at(seconds: i64) -> Timestamp {
        Timestamp::UNIX_EPOCH + SignedDuration::from_secs(seconds)
    }

    /// Seconds until the command gives up, when each attempt fails after `attempt_secs`.
    fn gives_up_after(fault: &Fault, attempt_secs: i64) -> i64 {
        let (mut budget, mut started) = (RetryBudget::default(), 0);
        for attempt in 1.. {
            let (now, wait) = (started + attempt_secs, backoff(attempt));
            if budget.wait_out(&fault.clone().after(wait), at(started), at(now)).is_err() {
                return now;
            }
            started = now + wait.as_secs();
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
        let (mut budget, hung) = (RetryBudget::default(), Fault::new(FaultKind::Crashed, "hung"));
        for started in [0, 80] {
            assert_eq!(budget.wait_out(&hung, at(started), at(started + 60)), Ok(()));
        }
        assert_eq!(budget.spent_on, None);
    }

    #[test]
    fn a_minutes_wait_for_a_quota_leaves_time_for_the_queue_behind_it() {
        let mut budget = RetryBudget::default();
        let [busy, quota] = [FaultKind::Busy, FaultKind::Throttled]
            .map(|kind| Fault::new(kind, "wait").after(SignedDuration::from_secs(15)));
        for (secs, fault) in [(0, &busy), (1, &quota), (30, &quota), (60, &quota), (75, &busy)] {
            assert_eq!(budget.wait_out(fault, at(secs), at(secs)), Ok(()));
        }
        let for_an_hour = quota.after(SignedDuration::from_hours(1));
        assert!(budget.wait_out(&for_an_hour, at(76), at(76)).is_err());
    }

    #[test]
    fn only_a_service_that_hangs_stops_new_work_and_only_until_some_work_ends() {
        let down = Fault::outage("down");
        for (attempt_secs, spent_on) in [(0, None), (30, Some(down.clone()))] {
            let mut budget = RetryBudget::default();
            for started in [0, 80] {
                budget.wait_out(&down, at(started), at(started + attempt_secs)).ok();
            }
            assert_eq!(budget.spent_on, spent_on);
            budget.note_progress();
            assert_eq!(budget.spent_on, None);
        }
    }
}
