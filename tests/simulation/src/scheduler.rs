//! A single-threaded executor on a virtual clock. Time jumps to the next timer, so a seed decides
//! every interleaving and an hour's wait costs nothing.

use std::collections::{BTreeMap, VecDeque};
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Wake, Waker};

use async_trait::async_trait;
use docket_core::ports::Clock;
use futures::future::BoxFuture;
use jiff::{SignedDuration, Timestamp};

/// 2026-04-01 09:00 UTC.
pub const START: Timestamp = Timestamp::constant(1_775_034_000, 0);

type TaskId = u64;

struct Task {
    future: BoxFuture<'static, ()>,
    /// How far the clock of this task's machine is off.
    skew: SignedDuration,
}

#[derive(Default)]
struct Agenda {
    elapsed: SignedDuration,
    next_id: u64,
    tasks: BTreeMap<TaskId, Task>,
    ready: VecDeque<TaskId>,
    timers: BTreeMap<(SignedDuration, u64), Waker>,
    running_skew: SignedDuration,
    running_has_crashed: bool,
}

#[derive(Clone, Default)]
pub struct Scheduler(Arc<Mutex<Agenda>>);

impl Scheduler {
    pub fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) {
        self.spawn_skewed(SignedDuration::ZERO, future);
    }

    pub fn spawn_skewed(
        &self,
        skew: SignedDuration,
        future: impl Future<Output = ()> + Send + 'static,
    ) {
        let mut agenda = self.agenda();
        let id = agenda.take_id();
        agenda.tasks.insert(id, Task { future: Box::pin(future), skew });
        agenda.ready.push_back(id);
    }

    pub fn true_time(&self) -> Timestamp {
        START + self.agenda().elapsed
    }

    pub async fn wait(&self, duration: SignedDuration) {
        let until = self.agenda().elapsed + duration;
        let mut is_set = false;
        poll_fn(|context| {
            let mut agenda = self.agenda();
            if agenda.elapsed >= until {
                return Poll::Ready(());
            }
            if !std::mem::replace(&mut is_set, true) {
                let id = agenda.take_id();
                agenda.timers.insert((until, id), context.waker().clone());
            }
            Poll::Pending
        })
        .await;
    }

    /// The running task ends here, as a killed process does: no later line of it runs.
    pub async fn crash<T>(&self) -> T {
        self.agenda().running_has_crashed = true;
        std::future::pending().await
    }

    /// Runs every task until the future has its answer.
    pub fn block_on<T: Send + 'static>(
        &self,
        future: impl Future<Output = T> + Send + 'static,
    ) -> T {
        let (sender, mut receiver) = futures::channel::oneshot::channel();
        self.spawn(async move { drop(sender.send(future.await)) });
        loop {
            if let Some(answer) = receiver.try_recv().expect("the task that was waited for crashed")
            {
                return answer;
            }
            assert!(self.step(), "every task waits, and no timer is set");
        }
    }

    /// Tasks hold the world that holds the scheduler, so this is what frees a finished run.
    pub fn drop_tasks(&self) {
        let (tasks, timers) = {
            let mut agenda = self.agenda();
            (std::mem::take(&mut agenda.tasks), std::mem::take(&mut agenda.timers))
        };
        drop((tasks, timers));
    }

    fn step(&self) -> bool {
        let mut agenda = self.agenda();
        let Some(id) = agenda.ready.pop_front() else {
            let Some(((at, _), waker)) = agenda.timers.pop_first() else { return false };
            agenda.elapsed = at;
            drop(agenda);
            waker.wake();
            return true;
        };
        let Some(mut task) = agenda.tasks.remove(&id) else { return true };
        (agenda.running_skew, agenda.running_has_crashed) = (task.skew, false);
        drop(agenda);

        let waker = Waker::from(Arc::new(Wakeup { scheduler: self.clone(), id }));
        let is_pending = task.future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending();
        if is_pending && !self.agenda().running_has_crashed {
            self.agenda().tasks.insert(id, task);
        }
        true
    }

    fn agenda(&self) -> MutexGuard<'_, Agenda> {
        self.0.lock().unwrap()
    }
}

impl Agenda {
    fn take_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }
}

struct Wakeup {
    scheduler: Scheduler,
    id: TaskId,
}

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        self.scheduler.agenda().ready.push_back(self.id);
    }
}

/// Docket's clock: that of the running task's machine.
#[async_trait]
impl Clock for Scheduler {
    fn now(&self) -> Timestamp {
        let agenda = self.agenda();
        START + agenda.elapsed + agenda.running_skew
    }

    async fn sleep(&self, duration: SignedDuration) {
        self.wait(duration).await;
    }
}

/// The outside services' clock.
pub struct TrueClock(pub Scheduler);

#[async_trait]
impl Clock for TrueClock {
    fn now(&self) -> Timestamp {
        self.0.true_time()
    }

    async fn sleep(&self, duration: SignedDuration) {
        self.0.wait(duration).await;
    }
}
