//! The order of a run. Any thread may ask for any trial; whatever must come before it is run first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::execute::{Execution, Supplied};
use super::offer::Offer;
use super::site::Site;
use super::store::Store;
use super::stub::Stubs;
use super::trial::Evidence;
use super::{Entry, Id, Machine, Suite, Trial};
use crate::judge::{self, Failure};
use crate::plan::model::check::{Action, RustTest, TestRef};
use crate::plan::{Approach, Plan};
use crate::probe::browser::Browser;
use crate::probe::reaper::{self, lock};
use crate::probe::{Fault, FaultKind};
use crate::spec::text::one_line;

pub struct Engine {
    pub machine: Arc<Machine>,
    pub suite: Suite,
    pub store: Arc<Store>,
    pub stubs: Stubs,
    pub(super) site: Site,
    pub(super) browser: Browser,
    selected: BTreeSet<Id>,
    files: Vec<FileRun>,
}

struct FileRun {
    /// The items that run one after another.
    queue: Vec<usize>,
    /// Whether all of the queue runs as soon as any of it is asked for.
    at_once: bool,
    /// How many selected items are still to run.
    left: AtomicUsize,
    progress: Mutex<Progress>,
}

#[derive(Default, Deserialize, Serialize)]
struct Progress {
    /// The start of the queue.
    done: BTreeMap<usize, Trial>,
    offers: BTreeMap<usize, Offer>,
    cleaned: bool,
}

impl Engine {
    pub fn new(
        machine: Arc<Machine>,
        suite: Suite,
        selected: impl IntoIterator<Item = Id>,
        store: Store,
    ) -> Self {
        let selected: BTreeSet<Id> = selected.into_iter().collect();
        let store = Arc::new(store);
        let files = (0..suite.files.len())
            .map(|file| FileRun::new(&suite, file, &selected, store.shared.is_some()))
            .collect();
        let browser = Browser::new(&machine.config().browser, machine.settings.acts);
        Self {
            site: Site::new(Arc::clone(&machine), Arc::clone(&store)),
            stubs: Stubs::default(),
            machine,
            suite,
            store,
            browser,
            selected,
            files,
        }
    }

    /// The verdict on one selected item.
    pub fn run(&self, id: Id) -> Trial {
        let entry = self.suite.entry(id);
        let mut trial = if entry.runs() {
            self.run_in_order(entry)
        } else {
            entry.without_running(&self.machine)
        };
        if self.machine.settings.deny_manual && trial.is_open() {
            trial.deny("manual criteria are denied");
        }
        trial
    }

    fn run_in_order(&self, entry: Entry) -> Trial {
        let Id { file, item } = entry.id;
        let run = &self.files[file];
        if let Some(setup) = self.suite.setup.filter(|setup| *setup != file) {
            self.advance(setup, usize::MAX);
        }
        let mut trial = if run.queue.binary_search(&item).is_ok() {
            self.advance(file, if run.at_once { usize::MAX } else { item });
            lock(&run.progress).done[&item].clone()
        } else {
            self.perform(entry, &Progress::default()).0
        };
        trial.notes.extend(self.run_first(entry));
        // The set-up file's values are needed until the end.
        if run.left.fetch_sub(1, Ordering::SeqCst) == 1 && Some(file) != self.suite.setup {
            trial.notes.extend(self.close(file));
        }
        trial
    }

    /// Runs a file's queue as far as the item `last`.
    fn advance(&self, file: usize, last: usize) {
        let run = &self.files[file];
        let step = |progress: &mut Progress| {
            let &item = run
                .queue
                .get(progress.done.len())
                .filter(|item| **item <= last)?;
            let (trial, offer) = self.perform(self.suite.entry(Id { file, item }), progress);
            progress.offers.extend(offer.map(|offer| (item, offer)));
            progress.done.insert(item, trial);
            Some(())
        };
        while !run.queue.is_empty() && self.with_progress(file, step).is_some() {}
    }

    fn with_progress<R>(&self, file: usize, change: impl FnOnce(&mut Progress) -> R) -> R {
        let mut progress = lock(&self.files[file].progress);
        if self.store.shared.is_none() {
            return change(&mut progress);
        }
        self.store.update(
            &self
                .store
                .attempt_key(&self.suite.files[file].document.path),
            &mut *progress,
            |progress| {
                progress
                    .offers
                    .values()
                    .for_each(|offer| offer.note_secrets(&self.machine.secrets));
                change(progress)
            },
        )
    }

    /// Names the tests that nobody selected, and that ran for this one's sake.
    fn run_first(&self, entry: Entry) -> Option<String> {
        let Id { file, item } = entry.id;
        let setup = self.suite.setup.filter(|_| {
            entry
                .plan
                .needs
                .iter()
                .any(|need| matches!(need.from, TestRef::Setup(_)))
        });
        let before = setup
            .map(|setup| (setup, usize::MAX))
            .into_iter()
            .chain(entry.plan.after.map(|_| (file, item)));
        let ids = before.flat_map(|(file, end)| {
            self.files[file]
                .queue
                .iter()
                .take_while(move |item| **item < end)
                .map(move |&item| Id { file, item })
        });
        let describe = |id: Id| match lock(&self.files[id.file].progress).done.get(&id.item) {
            Some(trial) if trial.verdict.is_red() => {
                format!("{} (which failed)", self.suite.entry(id).label())
            }
            _ => self.suite.entry(id).label().to_owned(),
        };
        let extra: Vec<String> = ids
            .filter(|id| !self.selected.contains(id))
            .map(describe)
            .collect();
        (!extra.is_empty() && self.store.shared.is_none()).then(|| {
            format!(
                "ran first, because it refers to an earlier test: {}",
                extra.join(", ")
            )
        })
    }

    fn perform(&self, entry: Entry, progress: &Progress) -> (Trial, Option<Offer>) {
        let start = Instant::now();
        let (machine, approach) = (&self.machine, &entry.plan.approach);
        let supplied = match self
            .prerequisites(entry)
            .and_then(|()| self.supplies(entry, progress))
        {
            Ok(supplied) => supplied,
            Err(failure) => {
                return (
                    Trial::new(
                        entry,
                        judge::conclude(approach, Err(failure)),
                        Evidence::default(),
                        &machine.secrets,
                    ),
                    None,
                );
            }
        };
        let (mut retry, mut first_failure) = (0, None);
        loop {
            let mut execution = Execution::new(self, &entry.document.path, &supplied, retry);
            execution.offer = self.is_drawn_on(entry).then(Offer::default);
            let proofs = execution.run(approach.checks());
            if let Err(failure) = &proofs {
                if retry < machine.config().retries && failure.kind != FaultKind::Blocked {
                    first_failure = first_failure
                        .or(failure.message.clone())
                        .or(failure.actual.clone());
                    retry += 1;
                    continue;
                }
                execution.evidence.screenshot = execution
                    .screenshot()
                    .and_then(|picture| self.save_screenshot(entry, &picture));
                let stub = machine
                    .config()
                    .auto_verify
                    .detect_stubs
                    .then(|| self.stubs.find(&machine.project().root, entry.item))
                    .flatten();
                execution.evidence.notes.extend(
                    stub.map(|stub| format!("the implementation looks like a stub: {stub}")),
                );
            }
            let Execution {
                mut evidence,
                offer,
                ..
            } = execution;
            evidence.flaky = retry > 0 && proofs.is_ok();
            evidence
                .notes
                .extend(first_failure.filter(|_| evidence.flaky).map(|why| {
                    format!(
                        "flaky: it held on attempt {}, after: {}",
                        retry + 1,
                        one_line(&why)
                    )
                }));
            evidence.millis = start.elapsed().as_millis() as u64;
            return (
                Trial::new(
                    entry,
                    judge::conclude(approach, proofs),
                    evidence,
                    &machine.secrets,
                ),
                offer,
            );
        }
    }

    fn is_drawn_on(&self, entry: Entry) -> bool {
        let plans = &self.suite.files[entry.id.file].plan;
        let draws = |plan: &Plan| {
            plan.needs
                .iter()
                .any(|need| need.from == TestRef::Here(entry.id.item))
        };
        let captures = entry
            .plan
            .approach
            .checks()
            .iter()
            .any(|check| !check.captures.is_empty());
        captures
            || Some(entry.id.file) == self.suite.setup
            || entry.item.as_test().is_some()
                && plans.items[entry.id.item..]
                    .iter()
                    .chain(&plans.cleanup)
                    .any(draws)
    }

    fn save_screenshot(&self, entry: Entry, picture: &[u8]) -> Option<String> {
        let settings = &self.machine.settings;
        let name: String = entry
            .item
            .name
            .replace("::", "-")
            .chars()
            .rev()
            .take(80)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .collect();
        let path = settings
            .output
            .join("screenshots")
            .join(format!("{name}.png"));
        (settings.acts
            && std::fs::create_dir_all(path.parent()?).is_ok()
            && std::fs::write(&path, picture).is_ok())
        .then(|| path.display().to_string())
    }

    /// The gate: each prerequisite is probed once, however many items it guards.
    pub fn prerequisites(&self, entry: Entry) -> Result<(), Box<Failure>> {
        let all = &self.suite.files[entry.id.file].plan.prerequisites;
        for prerequisite in all
            .iter()
            .filter(|prerequisite| prerequisite.scope.contains(&entry.item.line))
        {
            let unmet = |why: &str| {
                Fault::blocked(format!(
                    "prerequisite not satisfied — {}: {why}",
                    one_line(&prerequisite.text.text)
                ))
            };
            let probe = || {
                let supplied = Supplied::default();
                let failure = Execution::new(self, &entry.document.path, &supplied, 0)
                    .run(prerequisite.plan.approach.checks())
                    .err()?;
                Some(Fault {
                    fix: failure.fix,
                    ..unmet(&failure.message.or(failure.actual).unwrap_or_default())
                })
            };
            let fault = match prerequisite.needs_vouching() && !self.machine.settings.assume_prerequisites {
                true => Some(unmet("it cannot be checked, and nobody has vouched for it").fix("make it a ticked box (`- [x]`), give it a `Verify:` line, or pass --assume-prerequisites (MDACCEPT_ASSUME_PREREQUISITES=1)")),
                false => self.store.once(&self.store.attempt_key(&format!("{}:{}", entry.document.path, prerequisite.text.line)), probe),
            };
            if let Some(fault) = fault {
                return Err(Box::new(Failure::from_fault(fault, &prerequisite.text)));
            }
        }
        Ok(())
    }

    fn supplies(&self, entry: Entry, progress: &Progress) -> Result<Supplied, Box<Failure>> {
        let quote = entry
            .plan
            .approach
            .checks()
            .first()
            .map(|check| check.quote.clone())
            .unwrap_or_default();
        let blocked = |why: String| {
            Box::new(Failure::from_fault(
                Fault::blocked(why)
                    .fix("make the earlier test pass, and have it capture the value"),
                &quote,
            ))
        };
        let supplied = self
            .values(entry.id.file, entry.plan, progress, false)
            .map_err(blocked)?;
        // What it continues from has not happened, so its success would mean something else.
        let undone = entry.plan.after.filter(|after| {
            !progress
                .done
                .get(after)
                .is_some_and(|trial| trial.verdict.held())
        });
        match undone.filter(|_| matches!(entry.plan.approach, Approach::Automatic(_))) {
            Some(item) => Err(blocked(format!(
                "it follows on from {}, which did not pass",
                self.suite.entry(Id { item, ..entry.id }).label()
            ))),
            None => Ok(supplied),
        }
    }

    /// The values that a plan needs. Cleaning up may use those of a test that failed.
    fn values(
        &self,
        file: usize,
        plan: &Plan,
        progress: &Progress,
        from_failures: bool,
    ) -> Result<Supplied, String> {
        let mut supplied = Supplied::default();
        for need in &plan.needs {
            let (id, setup) = match (need.from, self.suite.setup) {
                (TestRef::Setup(item), Some(setup)) => (
                    Id { file: setup, item },
                    Some(lock(&self.files[setup].progress)),
                ),
                (TestRef::Here(item) | TestRef::Setup(item), _) => (Id { file, item }, None),
            };
            let (progress, source) = (setup.as_deref().unwrap_or(progress), self.suite.entry(id));
            if !progress
                .done
                .get(&id.item)
                .is_some_and(|trial| from_failures || trial.verdict.held())
            {
                return Err(format!(
                    "`{}` has no value, because {} did not pass",
                    need.spelling,
                    source.label()
                ));
            }
            let value = progress
                .offers
                .get(&id.item)
                .and_then(|offer| offer.find(&need.names));
            let value = value.ok_or(format!(
                "`{}` has no value: {} gave no `{}`",
                need.spelling,
                source.label(),
                need.names.join("` or `")
            ))?;
            self.machine.secrets.note(&need.spelling, &value);
            supplied
                .by_variable
                .push((need.variable.clone(), value.clone()));
            supplied.by_spelling.push((need.spelling.clone(), value));
        }
        // `$ID` must not be taken for the start of `$ID_2`.
        supplied
            .by_spelling
            .sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        Ok(supplied)
    }

    /// Runs a file's Cleanup section, and returns what went wrong with it.
    fn close(&self, file: usize) -> Vec<String> {
        let (own, secrets) = (&self.suite.files[file], &self.machine.secrets);
        self.browser.release(&own.document.path);
        let clean = |plan: &Plan, progress: &Progress| {
            let supplied = self.values(file, plan, progress, true).ok()?;
            let mut execution = Execution::new(self, &own.document.path, &supplied, 0);
            let why = match execution.run(plan.approach.checks()) {
                Ok(_) => plan
                    .approach
                    .reason()
                    .filter(|_| plan.approach.checks().is_empty())?,
                Err(failure) => format!(
                    "{}: {}",
                    execution.evidence.command?,
                    failure.message.or(failure.actual)?
                ),
            };
            let warning = secrets.safe(
                &one_line(&format!("cleanup of {} failed: {why}", own.document.path)),
                500,
            );
            anstream::eprintln!("warning: {warning}");
            Some(warning)
        };
        if own.plan.cleanup.is_empty() {
            return Vec::new();
        }
        self.with_progress(file, |progress| {
            match std::mem::replace(&mut progress.cleaned, true) {
                true => Vec::new(),
                false => own
                    .plan
                    .cleanup
                    .iter()
                    .filter_map(|plan| clean(plan, progress))
                    .collect(),
            }
        })
    }

    /// Every Rust test that this run may ask about, so that one `cargo test` answers for all.
    pub(super) fn rust_tests(&self) -> Vec<RustTest> {
        let may_run = |id: &Id| {
            self.store.shared.is_some()
                || self.selected.contains(id)
                || self.files[id.file].queue.contains(&id.item)
        };
        let mut plans: Vec<&Plan> = Vec::new();
        for (file, own) in self.suite.files.iter().enumerate() {
            plans.extend(
                own.plan
                    .items
                    .iter()
                    .enumerate()
                    .filter(|(item, _)| may_run(&Id { file, item: *item }))
                    .map(|(_, plan)| plan),
            );
            plans.extend(
                own.plan
                    .prerequisites
                    .iter()
                    .map(|prerequisite| &prerequisite.plan),
            );
        }
        let checks = plans.into_iter().flat_map(|plan| plan.approach.checks());
        checks
            .flat_map(|check| {
                if let Action::RustTests(tests) = &check.action {
                    tests.clone()
                } else {
                    Vec::new()
                }
            })
            .collect()
    }

    /// Cleans up after any file that was cut short and after the set-up file, then stops all that the run started.
    pub fn finish(&self) {
        let started = |file: &usize| !lock(&self.files[*file].progress).done.is_empty();
        let others = (0..self.files.len()).filter(|file| Some(*file) != self.suite.setup);
        // No one process of a shared run knows that it is the last.
        others
            .chain(self.suite.setup.filter(|_| self.store.shared.is_none()))
            .filter(started)
            .for_each(|file| drop(self.close(file)));
        self.browser.stop();
        self.site.stop();
        reaper::end_lingering();
    }
}

impl FileRun {
    fn new(suite: &Suite, file: usize, selected: &BTreeSet<Id>, is_shared: bool) -> Self {
        let own = &suite.files[file];
        let entries = || {
            (0..own.document.items.len())
                .map(|item| suite.entry(Id { file, item }))
                .filter(Entry::runs)
        };
        let is_setup = suite.setup == Some(file);
        let draws_on_setup = |id: &Id| {
            suite
                .entry(*id)
                .plan
                .needs
                .iter()
                .any(|need| matches!(need.from, TestRef::Setup(_)))
        };
        let all_wanted = is_shared || is_setup && selected.iter().any(draws_on_setup);
        // A browser's cookies and a background job do not pass from one process to the next, and one must clean up.
        let holds_state = |entry: Entry| {
            entry.item.as_test().is_some()
                && (entry.plan.uses_browser() || entry.plan.starts_background())
        };
        let at_once = is_shared && (!own.plan.cleanup.is_empty() || entries().any(holds_state));
        let (mut queue, mut from) = (Vec::new(), usize::MAX);
        for entry in entries().rev().filter(|entry| {
            entry.item.as_test().is_some() || is_setup || is_shared && !own.plan.cleanup.is_empty()
        }) {
            if all_wanted || selected.contains(&entry.id) || entry.id.item >= from {
                queue.push(entry.id.item);
                from = from.min(entry.plan.after.unwrap_or(usize::MAX));
            }
        }
        queue.reverse();
        let left = entries()
            .filter(|entry| selected.contains(&entry.id))
            .count();
        Self {
            queue,
            at_once,
            left: left.into(),
            progress: Mutex::default(),
        }
    }
}
