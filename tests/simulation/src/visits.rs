//! How the world reaches the office: Slack's deliveries, HTTP requests and the sweep's schedule.

use std::sync::Arc;

use bytes::Bytes;
use docket_core::job::Job;
use docket_core::journal::Index;
use docket_core::ports::{Http, HttpLimits};
use docket_standins::slack::{Event, Share};
use http::{Request, Response};
use jiff::SignedDuration;

use crate::office::Office;

const SWEEP_EVERY: SignedDuration = SignedDuration::from_mins(5);

const CLOCK_JUMP: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Work that has not finished after this long never will.
const RETRY_TIME_MAX: SignedDuration = SignedDuration::from_hours(12);

impl Office {
    /// One invocation of the ingress. `None` if it crashed.
    pub async fn request(self: &Arc<Self>, request: Request<Bytes>) -> Option<Response<Bytes>> {
        let ingress = self.ingress.clone();
        self.process(async move { ingress.send(request, HttpLimits::API).await }).await?.ok()
    }

    /// Runs it where a crash ends nothing else. `None` if it crashed.
    pub async fn process<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Option<T> {
        let (sender, receiver) = futures::channel::oneshot::channel();
        self.scheduler.spawn(async move { drop(sender.send(work.await)) });
        receiver.await.ok()
    }

    /// Posts a message, whose event Slack then delivers as best it can.
    pub fn share(self: &Arc<Self>, share: Share) -> Event {
        let (office, event) = (self.clone(), self.outside.slack.share(share));
        let posted = event.clone();
        self.scheduler.spawn(async move {
            if office.chaos.strikes(3.0) {
                return;
            }
            for (retry, seconds) in (0..).zip([0, 1, 60, 300]) {
                office.scheduler.wait(SignedDuration::from_secs(seconds)).await;
                let slack = &office.outside.slack;
                let signed =
                    if retry == 0 { slack.signed(&event) } else { slack.retried(&event, retry) };
                let answer = office.request(signed.to("")).await;
                let seemed_too_slow = office.chaos.strikes(8.0);
                if answer.is_some_and(|answer| answer.status().is_success()) && !seemed_too_slow {
                    return;
                }
            }
        });
        posted
    }

    /// On a machine whose clock is ahead by `skew`.
    pub fn start_sweep(self: &Arc<Self>, skew: SignedDuration) {
        let office = Arc::downgrade(self);
        self.scheduler.spawn_skewed(skew, async { drop(Self::work(office, Job::Sweep).await) });
    }

    pub fn sweep_on_schedule(self: &Arc<Self>) {
        let office = self.clone();
        self.scheduler.spawn(async move {
            loop {
                office.scheduler.wait(SWEEP_EVERY).await;
                let has_jumped = office.chaos.strikes(1.0);
                office.start_sweep(if has_jumped { CLOCK_JUMP } else { SignedDuration::ZERO });
            }
        });
    }

    /// Lets two sweeps pass, for the catch-up.
    pub async fn await_sweeps(&self) {
        self.scheduler.wait(SWEEP_EVERY * 2 + SignedDuration::from_secs(30)).await;
    }

    /// Waits until nothing is queued, owed or in flight. False if that never happens.
    pub async fn come_to_rest(&self) -> bool {
        let (started, mut step) = (self.scheduler.true_time(), SignedDuration::from_secs(5));
        while self.scheduler.true_time() < started + RETRY_TIME_MAX {
            self.scheduler.wait(step).await;
            if self.queue.is_empty() && !self.chaos.has_stragglers() && self.owing().is_empty() {
                return true;
            }
            step = (step * 2).min(SWEEP_EVERY);
        }
        false
    }

    /// The keys of the streams that owe work.
    pub fn owing(&self) -> Vec<String> {
        let heads = self.database.heads().into_iter();
        let owing =
            heads.filter(|head| head.listings.iter().any(|listing| listing.index == Index::Due));
        owing.map(|head| head.key.to_string()).collect()
    }
}
