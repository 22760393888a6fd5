//! Writes marks into their file as they come.
//!
//! A write costs as much as the file is long, so one for each mark would be quadratic. Writing gets
//! a share of the run's time. While that is used up, marks wait in a journal and go in together.

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::Error;
use super::journal::Journal;
use super::marks::{self, Fate, Mark};
use super::tree::Tree;
use crate::probe::reaper::lock;

/// Writing may take this long, and one part in `SHARE` of the time since the start.
const ALLOWANCE: Duration = Duration::from_millis(100);
const SHARE: u32 = 10;
/// How often waiting marks are looked at while a test runs or a person thinks.
const TICK: Duration = Duration::from_millis(25);

/// Takes something to tell, with the mark that has to be in the file before it is told.
pub type Submit<'a, T, E> = &'a dyn Fn(T, Option<Mark>) -> Result<(), E>;

/// Does `work`, which submits marks for the file at `path`. `tell` hears of each submission in
/// order, once it is in the file, and of whether its item was edited so that it is not.
pub fn record<T: Send, R, E: From<Error> + Send>(
    tree: &mut Tree,
    path: &str,
    tell: &mut (dyn FnMut(T, bool) -> Result<(), E> + Send),
    work: impl FnOnce(Submit<T, E>) -> Result<R, E>,
) -> Result<R, E> {
    let recorder = Mutex::new(Recorder {
        tree,
        path,
        tell,
        news: Vec::new(),
        marks: Vec::new(),
        journal: None,
        start: Instant::now(),
        spent: Duration::ZERO,
        failure: None,
    });
    let result = std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        let recorder = &recorder;
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                lock(recorder).catch_up();
            }
        });
        work(&|news, mark| lock(recorder).submit(news, mark))
    });
    let mut recorder = lock(&recorder);
    let flushed = recorder.flush();
    recorder.failure.take().map_or(flushed, Err).and(result)
}

struct Recorder<'a, 'e, T, E> {
    tree: &'a mut Tree<'e>,
    path: &'a str,
    tell: &'a mut (dyn FnMut(T, bool) -> Result<(), E> + Send),
    /// What is still to be told, each with whether it has one of `marks`.
    news: Vec<(T, bool)>,
    marks: Vec<Mark>,
    journal: Option<Journal>,
    start: Instant,
    spent: Duration,
    /// Of a write between two submissions.
    failure: Option<E>,
}

impl<T, E: From<Error>> Recorder<'_, '_, T, E> {
    fn submit(&mut self, news: T, mark: Option<Mark>) -> Result<(), E> {
        // Where no journal can be kept, nothing may wait.
        let must_write = self.is_due() || mark.as_ref().is_some_and(|mark| !self.keep(mark));
        self.news.push((news, mark.is_some()));
        self.marks.extend(mark);
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        if must_write || self.marks.is_empty() {
            self.flush()?;
        }
        Ok(())
    }

    fn is_due(&self) -> bool {
        self.spent <= ALLOWANCE + self.start.elapsed() / SHARE
    }

    /// Returns whether the mark is safe to wait.
    fn keep(&mut self, mark: &Mark) -> bool {
        if self.tree.is_dry_run() {
            return true;
        }
        if self.journal.is_none() {
            self.journal = Journal::create(self.tree, self.path).ok();
        }
        self.journal
            .as_mut()
            .is_some_and(|journal| journal.append(mark).is_ok())
    }

    fn catch_up(&mut self) {
        if self.failure.is_none() && self.is_due() {
            self.failure = self.flush().err();
        }
    }

    fn flush(&mut self) -> Result<(), E> {
        let mut fates = self.write()?.into_iter();
        let mut result = Ok(());
        for (news, has_mark) in self.news.drain(..) {
            let told = match if has_mark { fates.next() } else { None } {
                Some(Fate::Unmarkable { line }) => Err(E::from(Error::Unmarkable {
                    path: self.path.to_owned(),
                    line,
                })),
                fate => (self.tell)(news, fate == Some(Fate::Edited)),
            };
            result = result.and(told);
        }
        result
    }

    /// If it fails, the marks and their journal stay.
    fn write(&mut self) -> Result<Vec<Fate>, Error> {
        if self.marks.is_empty() {
            return Ok(Vec::new());
        }
        let fates = self.tree.locked(|tree| {
            let start = Instant::now();
            let fates = marks::write(tree, self.path, &self.marks)?;
            self.spent += start.elapsed();
            self.journal.take().map_or(Ok(()), Journal::remove)?;
            Ok(fates)
        })?;
        self.marks.clear();
        Ok(fates)
    }
}
