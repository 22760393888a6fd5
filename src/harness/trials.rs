//! Items as libtest-mimic trials.
//!
//! `cargo test` shows the reason of a trial that is ignored while it runs, so that is how one is
//! left to a person. nextest would show such a trial as PASS, so there it is flagged in the listing
//! instead.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use libtest_mimic::{Completion, Failed};

use super::arguments::Arguments;
use super::{Cause, Error, closer};
use crate::console;
use crate::os;
use crate::plan::Approach;
use crate::probe::reaper::lock;
use crate::report::{Format, Report, diagnostic, listing, text};
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Provenance, Suite, Trial, Verdict, failed};
use crate::spec::text::{clip, one_line};

/// Under nextest, the trial that runs what can be checked of a partial one.
const CHECKED_PART: &str = "::checked_part";

struct Case {
    id: Id,
    name: String,
    is_checked_part: bool,
    /// Whether it is known that it cannot pass.
    is_ignored: bool,
}

pub struct Run {
    engine: Engine,
    arguments: Arguments,
    package: &'static str,
    in_nextest: bool,
    cases: Vec<Case>,
    /// How many trials the filters leave out.
    left_out: usize,
    threads: usize,
    has_failed: AtomicBool,
    finished: Mutex<BTreeMap<Id, Trial>>,
}

fn cases(entry: Entry, denies: bool, in_nextest: bool) -> Vec<Case> {
    let denied = denies && entry.is_open();
    let is_ignored = !denied
        && !matches!(
            entry.plan.approach,
            Approach::Automatic(_) | Approach::Unreadable(_)
        );
    let whole = Case {
        id: entry.id,
        name: entry.item.name.clone(),
        is_checked_part: false,
        is_ignored,
    };
    let mut cases = vec![whole];
    if in_nextest && is_ignored && entry.runs() {
        cases.push(Case {
            id: entry.id,
            name: format!("{}{CHECKED_PART}", entry.item.name),
            is_checked_part: true,
            is_ignored: false,
        });
    }
    cases
}

impl Run {
    /// `others` are the trials in files that were not read.
    pub fn new(
        machine: Arc<Machine>,
        suite: Suite,
        arguments: Arguments,
        package: &'static str,
        others: usize,
    ) -> Result<Arc<Self>, Cause> {
        let threads = arguments.threads(&machine.settings)?;
        let in_nextest = std::env::var_os("NEXTEST").is_some();
        let filter = arguments.filter(&machine.settings);
        let all = suite
            .entries()
            .flat_map(|entry| cases(entry, machine.settings.deny_manual, in_nextest));
        let (cases, left_out): (Vec<Case>, Vec<Case>) = all.partition(|case| {
            filter.selects_as(&case.name, suite.entry(case.id).item)
                && (case.is_ignored || !arguments.ignored)
        });
        let shares = in_nextest && !arguments.list;
        if shares && cases.is_empty() {
            let name = filter.wanted.join(" ");
            return Err(Error::StaleListing { name }.into());
        }
        let store = if shares {
            Store::for_nextest(&machine.project().root, os::parent_id())?
        } else {
            Store::default()
        };
        let engine = Engine::new(machine, suite, cases.iter().map(|case| case.id), store);
        Ok(Arc::new(Self {
            engine,
            arguments,
            package,
            in_nextest,
            cases,
            left_out: left_out.len() + others,
            threads,
            has_failed: false.into(),
            finished: Mutex::default(),
        }))
    }

    /// Returns whether all went well.
    pub fn run(self: Arc<Self>) -> Result<bool, Cause> {
        let (arguments, threads) = (&self.arguments, self.threads);
        let reports =
            !arguments.list && !self.cases.is_empty() && (!arguments.bench || arguments.test);
        let mut provenance = None;
        if reports {
            let outputs = &self.engine.machine.settings.outputs;
            self.engine
                .store
                .once(&format!("discard {}", self.package), || outputs.discard());
            closer::arrange(&self.engine)?;
            provenance = self.provenance();
        }
        let mut trials = Vec::new();
        for index in self.order() {
            let run = Arc::clone(&self);
            let name = &self.cases[index].name;
            trials.push(libtest_mimic::Trial::ignorable_test(name, move || {
                run.trial(&run.cases[index])
            }));
        }
        // These only make the count of "filtered out" right, which nobody sees under nextest.
        let unselected = if self.in_nextest || arguments.list {
            0
        } else {
            self.left_out
        };
        trials.resize_with(trials.len() + unselected, || {
            libtest_mimic::Trial::ignorable_test(String::new(), || Ok(Completion::ignored()))
        });
        let is_well = run_trials(
            &arguments.for_mimic(threads.min(self.cases.len().max(1))),
            trials,
        );
        // Under nextest, the report shows whether the set-up file can be cleaned up after.
        let shared = (reports && self.in_nextest).then(|| self.report(provenance.take()));
        self.engine.finish();
        if reports {
            shared.unwrap_or_else(|| self.report(provenance))?;
        } else if arguments.prints_junit() {
            Report::new(&self.engine.machine.project().root, Vec::new()).print(Format::Junit);
        }
        console::outcome()?;
        // The process ends here, and need not free the suite piece by piece.
        std::mem::forget(self);
        Ok(is_well?)
    }

    /// Under nextest each process is filtered, and the count of trials tells whether the run was.
    fn provenance(&self) -> Option<Provenance> {
        let machine = &self.engine.machine;
        let is_filtered = if self.in_nextest {
            !machine.settings.tags.is_empty()
        } else {
            self.left_out > 0
        };
        let key = format!("provenance {}", self.package);
        self.engine
            .store
            .once(&key, || Provenance::begin(machine, is_filtered))
    }

    /// The tests of one file wait for each other, so each thread is given a different file. Where
    /// a file keeps a server for as long as it runs, only that many files are begun at once.
    fn order(&self) -> Vec<usize> {
        let window = match self.threads {
            _ if self.arguments.list => 1,
            threads if threads == 1 || self.engine.has_own_servers() => threads,
            _ => usize::MAX,
        };
        let files = self.cases.chunk_by(|a, b| a.id.file == b.id.file);
        let mut order = Vec::with_capacity(self.cases.len());
        for (file, cases) in files.enumerate() {
            for place in 0..cases.len() {
                order.push((file / window, place, order.len()));
            }
        }
        order.sort();
        order.into_iter().map(|(.., index)| index).collect()
    }

    fn trial(&self, case: &Case) -> Result<Completion, Failed> {
        if self.arguments.fail_fast && self.has_failed.load(Ordering::SeqCst) {
            let reason = "not run, because of --fail-fast";
            lock(&self.finished).insert(case.id, self.engine.suite.entry(case.id).left_out(reason));
            return Ok(Completion::ignored_with(reason));
        }
        let mut trial = self.engine.run(case.id);
        let forced = self.in_nextest || self.arguments.ignored || self.arguments.include_ignored;
        let has_passed = trial.verdict() == Verdict::Pass || case.is_checked_part && trial.held();
        if forced && !has_passed && !trial.verdict().is_red() {
            trial.deny("it cannot pass, and was asked to run");
        }
        if self.arguments.no_capture && !trial.verdict().is_red() && !trial.output.is_empty() {
            console::eprintln!(
                "{}",
                trial
                    .output
                    .lines()
                    .map(|line| format!("| {line}"))
                    .collect::<Vec<_>>()
                    .join("\n")
            );
        }
        let completion = match trial.verdict() {
            _ if has_passed => Ok(Completion::Completed),
            verdict if verdict.is_red() => {
                self.has_failed.store(true, Ordering::SeqCst);
                Err(console::inert(&self.explain(&trial)).into())
            }
            verdict => Ok(Completion::ignored_with(format!(
                "{}: {}",
                verdict.name(),
                console::inert(&clip(&one_line(&trial.reason), 600))
            ))),
        };
        lock(&self.finished).insert(case.id, trial);
        completion
    }

    /// A failure in full, unless another trial of this run has shown what blocks it.
    fn explain(&self, trial: &Trial) -> String {
        if let Some(cause) = trial
            .blocker()
            .filter(|_| !self.engine.machine.settings.verbose)
        {
            let key = format!("explained {} {cause}", self.package);
            let first = self.engine.store.once(&key, || trial.name.clone());
            if first != trial.name {
                return diagnostic::repeated(trial, &first);
            }
        }
        diagnostic::failure(trial, self.arguments.is_coloured())
    }

    fn report(&self, provenance: Option<Provenance>) -> Result<(), Cause> {
        let machine = &self.engine.machine;
        let mut finished = std::mem::take(&mut *lock(&self.finished));
        for case in &self.cases {
            finished
                .entry(case.id)
                .or_insert_with(|| self.engine.suite.entry(case.id).unfinished());
        }
        let mut report = Report::new(&machine.project().root, finished.into_values().collect());
        if let Some(provenance) = provenance {
            report.add_run(provenance, &self.engine);
        }
        let mut remarks = listing::notes(report.trials.iter()).concat();
        if self.in_nextest {
            console::eprint!("{remarks}");
            // nextest shows what a failing trial printed, and GitHub reads commands behind an
            // indent.
            console::commands(&report.annotations());
            if self.add_to_shared(report)? {
                closer::save_warnings(&self.engine, &self.engine.close_setup())?;
            }
            return Ok(());
        }
        self.note_failures(&report);
        report.summarise_step();
        for line in text::vouched_count(&report)
            .into_iter()
            .chain(text::open_count(&report))
        {
            remarks += &format!("{line}\n");
        }
        if self.arguments.prints_junit() {
            report.print(Format::Junit);
        }
        if self.arguments.prints_data() {
            console::stderr(&remarks);
        } else {
            console::commands(&report.annotations());
            console::stdout(&remarks);
        }
        Ok(report.save(&machine.settings.outputs)?)
    }

    fn note_failures(&self, report: &Report) {
        // One that `--fail-fast` left out has not been mended.
        let trials = report.trials.iter();
        let tried =
            trials.filter(|trial| !self.arguments.fail_fast || trial.verdict() != Verdict::Skipped);
        failed::note(&self.engine, tried);
    }

    /// Each process of a nextest run adds its trial. The first also adds those that nextest never
    /// starts. Returns whether no trial can follow.
    fn add_to_shared(&self, own: Report) -> Result<bool, Cause> {
        let machine = &self.engine.machine;
        let is_retry = self
            .engine
            .store
            .shared
            .as_ref()
            .is_some_and(|shared| !shared.attempt.starts_with('1'));
        self.engine.store.update(
            &format!("report {}", self.package),
            &mut Report {
                trials: Vec::new(),
                ..own.clone()
            },
            |report| {
                if report.total.is_none() {
                    let suite = Suite::open(machine, &[])?;
                    let tags = &machine.settings.tags;
                    let entries = suite.entries().filter(|entry| tags.select(entry.item));
                    let entries: Vec<Entry> = entries.collect();
                    report.total = Some(entries.len());
                    report.add_titles(&suite, machine);
                    report.absorb(
                        entries
                            .into_iter()
                            .filter(|entry| !entry.runs())
                            .map(|entry| entry.without_running(machine)),
                        false,
                    );
                }
                for (run, latest) in report.runs.iter_mut().zip(own.runs) {
                    run.duration_ms = latest.duration_ms;
                    run.base_url = latest.base_url.or(run.base_url.take());
                }
                let mut trials = own.trials;
                for trial in &mut trials {
                    trial.flaky |= is_retry && trial.held() && has_failed(report, &trial.name);
                }
                failed::note(&self.engine, trials.iter());
                report.absorb(trials, !is_retry);
                report.save(&machine.settings.outputs)?;
                Ok(report.total == Some(report.trials.len()) && !may_repeat(report))
            },
        )
    }
}

/// Returns whether none failed. libtest-mimic panics when it cannot print.
pub fn run_trials(
    arguments: &libtest_mimic::Arguments,
    trials: Vec<libtest_mimic::Trial>,
) -> Result<bool, Error> {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !panic
            .location()
            .is_some_and(|place| place.file().contains("libtest-mimic"))
        {
            usual(panic);
        }
    }));
    let run = AssertUnwindSafe(|| !libtest_mimic::run(arguments, trials).has_failed());
    panic::catch_unwind(run).map_err(|_| Error::Output)
}

/// Whether nextest may run some trial again.
fn may_repeat(report: &Report) -> bool {
    let has_retries = std::env::var("NEXTEST_TOTAL_ATTEMPTS").as_deref() != Ok("1");
    let is_stressed = std::env::var("NEXTEST_STRESS_CURRENT").is_ok_and(|round| round != "none");
    has_retries && report.is_red() || is_stressed
}

fn has_failed(report: &Report, name: &str) -> bool {
    report
        .trials
        .iter()
        .any(|trial| trial.name == name && trial.verdict().is_red())
}
