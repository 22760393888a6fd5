//! Runs many trials at once, for front ends that have no pool of their own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::{Engine, Id, Trial};
use crate::probe::reaper::lock;

/// Hears of new verdicts, and of how many there are by now. One call ends before the next begins.
pub type Listener<'a> = &'a (dyn Fn(&[(Id, Trial)], usize) + Sync);

/// What the workers share.
struct Workers<'a> {
    engine: &'a Engine,
    units: Vec<&'a [Id]>,
    next: AtomicUsize,
    finished: Mutex<Vec<(Id, Trial)>>,
    pace: Duration,
    listener: Listener<'a>,
}

impl Engine {
    /// Returns the trials in the order of their files. Those of one file that end within `pace` of
    /// each other are told of together.
    pub fn run_all(
        &self,
        ids: &[Id],
        jobs: usize,
        pace: Duration,
        listener: Listener,
    ) -> Vec<Trial> {
        // The tests of one file wait for each other, so one worker takes them all.
        let units =
            ids.chunk_by(|a, b| a.file == b.file && self.is_queued(*a) && self.is_queued(*b));
        let workers = Workers {
            engine: self,
            units: units.collect(),
            next: AtomicUsize::new(0),
            finished: Mutex::new(Vec::with_capacity(ids.len())),
            pace,
            listener,
        };
        std::thread::scope(|scope| {
            for _ in 1..jobs.min(workers.units.len()) {
                scope.spawn(|| workers.work());
            }
            workers.work();
        });
        let mut finished = std::mem::take(&mut *lock(&workers.finished));
        finished.sort_unstable_by_key(|(id, _)| *id);
        finished.into_iter().map(|(_, trial)| trial).collect()
    }
}

impl Workers<'_> {
    fn work(&self) {
        while let Some(unit) = self.units.get(self.next.fetch_add(1, Ordering::Relaxed)) {
            let mut waiting = Vec::new();
            let mut since = Instant::now();
            for &id in *unit {
                let trial = catch_unwind(AssertUnwindSafe(|| self.engine.run(id)))
                    .unwrap_or_else(|_| self.engine.suite.entry(id).unfinished());
                waiting.push((id, trial));
                if since.elapsed() >= self.pace || unit.last() == Some(&id) {
                    let mut finished = lock(&self.finished);
                    (self.listener)(&waiting, finished.len() + waiting.len());
                    finished.append(&mut waiting);
                    since = Instant::now();
                }
            }
        }
    }
}
