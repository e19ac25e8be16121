//! Reading several lines at once.
//!
//! One line is too little work to share among cores, so each core takes whole lines.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rten::{RunOptions, ThreadPool};

/// Bounds the memory, since each lane holds a line's tensors.
const LANES_MAX: usize = 4;

pub struct Lanes(Vec<Arc<ThreadPool>>);

impl Lanes {
    pub fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let lanes = cores.min(LANES_MAX);
        Self((0..lanes).map(|_| Arc::new(ThreadPool::with_num_threads(cores / lanes))).collect())
    }

    /// The results, in the order of the items. `work` must run its model with the options given.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, RunOptions) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let take_turns = |pool: &Arc<ThreadPool>| {
            let options = || RunOptions::default().with_thread_pool(Some(pool.clone()));
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            turns.map_while(|at| Some((at, work(items.get(at)?, options())))).collect::<Vec<_>>()
        };
        let mut results: Vec<_> = thread::scope(|scope| {
            let lanes: Vec<_> =
                self.0.iter().map(|pool| scope.spawn(|| pool.run(|| take_turns(pool)))).collect();
            let joined = lanes.into_iter().map(thread::ScopedJoinHandle::join);
            joined
                .flat_map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        results.sort_by_key(|(at, _)| *at);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
