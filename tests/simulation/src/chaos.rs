//! Every call that Docket makes passes through here, and this decides what goes wrong with it.

use std::sync::{Mutex, MutexGuard};

use docket_core::job::JOB_TIME;
use docket_core::journal::LEASE_MARGIN;
use jiff::{SignedDuration, Timestamp};

use crate::scheduler::Scheduler;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Journal,
    Store,
    Queue,
    Reader,
    Slack,
    Google,
    Sms,
    Webhook,
    Mail,
}

impl Service {
    pub const ALL: [Self; 9] = [
        Self::Journal,
        Self::Store,
        Self::Queue,
        Self::Reader,
        Self::Slack,
        Self::Google,
        Self::Sms,
        Self::Webhook,
        Self::Mail,
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    CrashBefore,
    CrashAfter,
    /// The call succeeds, and its response is lost.
    LostResponse,
    Unreachable,
    /// Also stands for a transaction conflict: turned away, with nothing applied.
    Throttled,
    /// The caller gives up, and the request lands afterwards.
    LandsLate,
    /// The worker freezes until its lease has lapsed, then carries on.
    Pause,
}

impl Mishap {
    pub const ALL: [Self; 7] = [
        Self::CrashBefore,
        Self::CrashAfter,
        Self::LostResponse,
        Self::Unreachable,
        Self::Throttled,
        Self::LandsLate,
        Self::Pause,
    ];
}

/// What the caller sees in place of an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoAnswer {
    NeverSent,
    Throttled,
    Unknown,
}

#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// The chance that a call meets one of `mishaps`, and that messages and indexes misbehave.
    pub rate: f64,
    pub mishaps: Vec<Mishap>,
    /// One mishap at the call with this number.
    pub at_call: Option<(usize, Mishap)>,
    /// One mishap at the next call whose name holds this text.
    pub at_next: Option<(&'static str, Mishap)>,
    /// Calls whose name holds this text are unreachable.
    pub blocked: Option<&'static str>,
    pub outage: Option<Service>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub at: Timestamp,
    pub service: Service,
    pub name: String,
    pub mishap: Option<Mishap>,
}

struct Dice {
    rng: fastrand::Rng,
    plan: Plan,
    calls: Vec<Call>,
    last_straggler: Timestamp,
    has_hidden_streams: bool,
}

pub struct Chaos {
    pub scheduler: Scheduler,
    dice: Mutex<Dice>,
}

/// When a caller that gets no answer gives up.
const TIMEOUT: SignedDuration = SignedDuration::from_secs(10);

impl Chaos {
    pub fn new(scheduler: Scheduler, seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self {
            scheduler,
            dice: Mutex::new(Dice {
                rng,
                plan: Plan::default(),
                calls: Vec::new(),
                last_straggler: Timestamp::MIN,
                has_hidden_streams: false,
            }),
        }
    }

    pub fn follow(&self, plan: Plan) {
        self.dice().plan = plan;
    }

    pub fn calls(&self) -> Vec<Call> {
        self.dice().calls.clone()
    }

    /// Numbers the next call zero.
    pub fn forget_calls(&self) {
        self.dice().calls.clear();
    }

    /// Whether any request is yet to land, or any frozen worker to wake and make its last calls.
    pub fn has_stragglers(&self) -> bool {
        self.dice().last_straggler + TIMEOUT >= self.scheduler.true_time()
    }

    /// Drops some of a listing's streams, as a stale index does.
    pub fn hide_some<T>(&self, streams: &mut Vec<T>) {
        let listed = streams.len();
        streams.retain(|_| self.below(2) == 0);
        self.dice().has_hidden_streams |= streams.len() < listed;
    }

    pub fn has_hidden_streams(&self) -> bool {
        self.dice().has_hidden_streams
    }

    pub fn below(&self, bound: usize) -> usize {
        self.dice().rng.usize(..bound)
    }

    pub fn up_to(&self, longest: SignedDuration) -> SignedDuration {
        SignedDuration::from_millis(self.dice().rng.i64(0..=longest.as_millis() as i64))
    }

    /// True at `times` the plan's rate, and so never in a calm run.
    pub fn strikes(&self, times: f64) -> bool {
        let mut dice = self.dice();
        dice.rng.f64() < dice.plan.rate * times
    }

    pub async fn call<T: Send + 'static>(
        self: &std::sync::Arc<Self>,
        service: Service,
        name: String,
        effect: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, NoAnswer> {
        let (mishap, delay) = self.draw(service, name);
        let latency = || self.scheduler.wait(self.up_to(SignedDuration::from_millis(40)));
        latency().await;
        match mishap {
            Some(Mishap::CrashBefore) => return self.scheduler.crash().await,
            Some(Mishap::Unreachable) => return Err(NoAnswer::NeverSent),
            Some(Mishap::Throttled) => return Err(NoAnswer::Throttled),
            Some(Mishap::Pause) => self.straggle(delay).await,
            Some(Mishap::LandsLate) => {
                let chaos = self.clone();
                self.scheduler.spawn(async move {
                    chaos.straggle(delay).await;
                    effect.await;
                });
                self.scheduler.wait(TIMEOUT).await;
                return Err(NoAnswer::Unknown);
            }
            Some(Mishap::CrashAfter | Mishap::LostResponse) | None => {}
        }
        let answer = effect.await;
        latency().await;
        match mishap {
            Some(Mishap::CrashAfter) => self.scheduler.crash().await,
            Some(Mishap::LostResponse) => Err(NoAnswer::Unknown),
            _ => Ok(answer),
        }
    }

    async fn straggle(&self, delay: SignedDuration) {
        let until = self.dice().last_straggler.max(self.scheduler.true_time() + delay);
        self.dice().last_straggler = until;
        self.scheduler.wait(delay).await;
    }

    /// The call's mishap, and how long that delays it.
    fn draw(&self, service: Service, name: String) -> (Option<Mishap>, SignedDuration) {
        let at = self.scheduler.true_time();
        let Dice { rng, plan, calls, .. } = &mut *self.dice();
        let is_down =
            plan.outage == Some(service) || plan.blocked.is_some_and(|text| name.contains(text));
        let mishap = if is_down {
            Some(Mishap::Unreachable)
        } else if let Some((_, mishap)) = plan.at_call.take_if(|(number, _)| *number == calls.len())
        {
            Some(mishap)
        } else if let Some((_, mishap)) = plan.at_next.take_if(|(text, _)| name.contains(*text)) {
            Some(mishap)
        } else {
            (rng.f64() < plan.rate).then(|| rng.choice(plan.mishaps.clone())).flatten()
        };
        let seconds = |range, rng: &mut fastrand::Rng| SignedDuration::from_secs(rng.i64(range));
        let delay = match mishap {
            Some(Mishap::Pause) => JOB_TIME + LEASE_MARGIN + seconds(1..=600, rng),
            // Mostly within the settling time; Sheets may hold a request for three minutes.
            Some(Mishap::LandsLate) if plan.rate > 0.0 && rng.u8(..4) == 0 => {
                seconds(30..=180, rng)
            }
            Some(Mishap::LandsLate) => seconds(10..=29, rng),
            _ => SignedDuration::ZERO,
        };
        calls.push(Call { at, service, name, mishap });
        (mishap, delay)
    }

    fn dice(&self) -> MutexGuard<'_, Dice> {
        self.dice.lock().unwrap()
    }
}
