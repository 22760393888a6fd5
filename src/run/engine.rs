//! The order of a run. Any thread may ask for any trial; whatever must come before it is run first.

use std::collections::BTreeSet;
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use super::logs::Logs;
use super::queue::{Demands, FileRun, Progress};
use super::site::Site;
use super::store::Store;
use super::turn::{self, Turn, Turns};
use super::{Entry, Id, Machine, Suite, Trial, Verdict, binaries};
use crate::plan::Plan;
use crate::plan::model::check::{Action, RustTest};
use crate::probe::browser::{self, Browser};
use crate::probe::reaper::{self, lock};
use crate::project::stub::Stubs;

const OTHER_SERVER: &str = "it uses a value from setup.md, which `perFile` gave another server; \
                            a login belongs in `Before each`";

pub struct Engine {
    pub machine: Arc<Machine>,
    pub suite: Suite,
    pub store: Arc<Store>,
    pub stubs: Stubs,
    /// The run's own, and each file's view of it.
    pub(super) site: Site,
    pub(super) sites: Vec<Site>,
    turns: Turns,
    pub(super) logs: Option<Logs>,
    pub(super) has_run: AtomicBool,
    pub(super) browser: Browser,
    pub(super) selected: BTreeSet<Id>,
    /// For each file, the tests that run only for the sake of others.
    unselected: Vec<Vec<Id>>,
    pub(super) files: Vec<FileRun>,
    rust_tests: OnceLock<Vec<RustTest>>,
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
        let site = Site::of_run(Arc::clone(&machine), Arc::clone(&store));
        let turns = Turns::new(&machine, &suite, &store);
        let demands = Demands {
            is_shared: store.shared.is_some(),
            has_own_servers: site.servers.are_per_file(),
            has_serial: turns.has_serial,
            is_one_at_a_time: turns.is_one_at_a_time(),
        };
        let files: Vec<FileRun> = (0..suite.files.len())
            .map(|file| FileRun::new(&machine, &suite, file, &selected, demands))
            .collect();
        let paths = suite.files.iter().map(|file| &file.document.path);
        let mut unselected = Vec::new();
        for (file, run) in files.iter().enumerate() {
            let queued = run.queue.iter().map(|&item| Id { file, item });
            unselected.push(queued.filter(|id| !selected.contains(id)).collect());
        }
        let config = machine.config();
        let browser = Browser::new(browser::Settings {
            path: config.browser.path.clone(),
            profile: config.browser.profile.clone(),
            types_passwords: machine.settings.acts,
            trusts_loopback: !config.dev_server.ca_file.is_empty(),
        });
        Self {
            sites: paths.map(|path| site.of_file(path)).collect(),
            site,
            turns,
            has_run: false.into(),
            logs: Logs::join(&machine, &store),
            stubs: Stubs::default(),
            machine,
            suite,
            store,
            browser,
            selected,
            unselected,
            files,
            rust_tests: OnceLock::new(),
        }
    }

    /// The verdict on one selected item.
    pub fn run(&self, id: Id) -> Trial {
        let entry = self.suite.entry(id);
        let mut trial = if entry.runs() {
            self.run_in_order(entry).unwrap_or_else(|cause| {
                entry.blocked(format!("it cannot wait for its turn: {cause}"))
            })
        } else {
            entry.without_running(&self.machine)
        };
        if trial.verdict().is_red() {
            reaper::halt_if_interrupted();
        }
        if trial.verdict() == Verdict::Fail && entry.draws_on_setup() && self.has_own_servers() {
            trial.notes.push(OTHER_SERVER.into());
        }
        trial.notes.extend(self.gate_note(entry));
        if self.machine.settings.deny_manual && trial.is_open() {
            trial.deny("manual criteria are denied");
        }
        trial
    }

    /// Whether an item waits for those above it in its file.
    pub fn is_queued(&self, id: Id) -> bool {
        self.files[id.file].queue.binary_search(&id.item).is_ok()
    }

    /// Whether each file has some server to itself, for as long as it runs.
    pub fn has_own_servers(&self) -> bool {
        self.site.servers.are_per_file()
    }

    fn run_in_order(&self, entry: Entry) -> io::Result<Trial> {
        let Id { file, item } = entry.id;
        let run = &self.files[file];
        self.has_run.store(true, Ordering::SeqCst);
        run.built.call_once(|| {
            // The last run may still be cleaning up.
            if self.setup_has_cleanup() {
                let _ = turn::lock(&self.machine, &self.store, false);
            }
            self.build_for(file)
        });
        if let Some(setup) = self.suite.setup.filter(|setup| *setup != file) {
            let _turn = self.turn(setup)?;
            self.advance(setup, usize::MAX);
        }
        let _turn = self.turn(file)?;
        let mut trial = if self.is_queued(entry.id) {
            self.advance(file, item);
            Trial::clone(&lock(&run.progress).done[&item])
        } else {
            self.perform(entry, &mut Progress::default())
        };
        if let Some(note) = self.run_first(entry) {
            trial.notes.push(note);
        }
        // The set-up file's values are needed until the end.
        if run.left.fetch_sub(1, Ordering::SeqCst) == 1 && Some(file) != self.suite.setup {
            trial.notes.extend(self.close(file));
        }
        Ok(trial)
    }

    fn turn(&self, file: usize) -> io::Result<Turn> {
        // It may have been run whole, in an earlier turn.
        let run = &self.files[file];
        let is_over = run.at_once
            && run
                .progress
                .try_lock()
                .is_ok_and(|progress| progress.done.len() == run.queue.len());
        if is_over {
            return Ok(Turn::default());
        }
        let is_alone = self.suite.files[file].document.options.serial;
        self.turns.wait(&self.machine, &self.store, is_alone)
    }

    /// Builds before the first of a file's tests, so that no build of ours replaces one of theirs.
    fn build_for(&self, file: usize) {
        for &item in &self.files[file].queue {
            for check in self.suite.entry(Id { file, item }).plan.all_checks() {
                // A failure is kept, for the trial that needs the binary.
                let _ = binaries::prepare_action(&self.machine, &self.store, &check.action);
            }
        }
    }

    /// Runs a file's queue as far as the item `last`.
    fn advance(&self, file: usize, last: usize) {
        let run = &self.files[file];
        if run.queue.is_empty() {
            return;
        }
        if !run.at_once {
            while self.with_progress(file, |progress| self.run_next(file, last, progress)) {}
            return;
        }
        self.with_progress(file, |progress| {
            // Another package of the same run has come after the last trial of this one.
            if Some(file) == self.suite.setup && progress.cleaned {
                *progress = Progress::default();
            }
            while self.run_next(file, usize::MAX, progress) {}
            if Some(file) != self.suite.setup {
                let warnings = self.clean_up(file, progress);
                if let Some(trial) = progress.done.get_mut(&last) {
                    trial.notes.extend(warnings);
                }
            }
        });
    }

    /// Runs the next item of a file's queue, and says whether there was one up to `last`.
    fn run_next(&self, file: usize, last: usize, progress: &mut Progress) -> bool {
        let next = self.files[file].queue.get(progress.done.len());
        let Some(&item) = next.filter(|item| **item <= last) else {
            return false;
        };
        let trial = self.perform(self.suite.entry(Id { file, item }), progress);
        progress.done.insert(item, Box::new(trial));
        true
    }

    pub(super) fn with_progress<R>(
        &self,
        file: usize,
        change: impl FnOnce(&mut Progress) -> R,
    ) -> R {
        let mut progress = lock(&self.files[file].progress);
        if self.store.shared.is_none() {
            return change(&mut progress);
        }
        let key = self
            .store
            .attempt_key(&self.suite.files[file].document.path);
        self.store.update(&key, &mut *progress, |progress| {
            for offer in progress.offers.values() {
                offer.note_secrets(&self.machine.secrets);
            }
            change(progress)
        })
    }

    /// Names the tests that nobody selected, and that ran for this one's sake.
    fn run_first(&self, entry: Entry) -> Option<String> {
        let mut before = Vec::new();
        if let Some(setup) = self.suite.setup.filter(|setup| *setup != entry.id.file) {
            before.extend(
                self.unselected[setup]
                    .iter()
                    .copied()
                    .filter(|id| entry.draws_on_setup() || self.has_failed(*id)),
            );
        }
        let builds_up = self.files[entry.id.file].builds_up;
        if entry.plan.after.is_some() || builds_up {
            let unselected = self.unselected[entry.id.file].iter().copied();
            before.extend(unselected.take_while(|id| *id < entry.id));
        }

        if before.is_empty() || self.store.shared.is_some() {
            return None;
        }
        let names: Vec<String> = before.into_iter().map(|id| self.describe(id)).collect();
        let refers = entry.draws_on_setup() || entry.plan.after.is_some();
        let why = if refers {
            "it refers to an earlier test"
        } else if builds_up {
            "it shares cookies, `$SCRATCH` or a server with them"
        } else {
            "it sets the run up"
        };
        Some(format!("ran first, because {why}: {}", names.join(", ")))
    }

    fn has_failed(&self, id: Id) -> bool {
        let progress = lock(&self.files[id.file].progress);
        progress
            .done
            .get(&id.item)
            .is_some_and(|trial| trial.verdict().is_red())
    }

    fn describe(&self, id: Id) -> String {
        let label = self.suite.entry(id).label();
        if self.has_failed(id) {
            format!("{label} (which failed)")
        } else {
            label.to_owned()
        }
    }

    /// Every Rust test that this run may ask about, so that one `cargo test` answers for all.
    pub(super) fn rust_tests(&self) -> &[RustTest] {
        self.rust_tests.get_or_init(|| self.gather_rust_tests())
    }

    fn gather_rust_tests(&self) -> Vec<RustTest> {
        let mut plans: Vec<&Plan> = Vec::new();
        for (file, own) in self.suite.files.iter().enumerate() {
            for (item, plan) in own.plan.items.iter().enumerate() {
                if self.may_run(Id { file, item }) {
                    plans.push(plan);
                }
            }
            for prerequisite in &own.plan.prerequisites {
                plans.push(&prerequisite.plan);
            }
        }
        let mut all = Vec::new();
        for check in plans.into_iter().flat_map(Plan::all_checks) {
            if let Action::RustTests(tests) = &check.action {
                all.extend_from_slice(tests);
            }
        }
        all
    }

    fn may_run(&self, id: Id) -> bool {
        self.store.shared.is_some() || self.selected.contains(&id) || self.is_queued(id)
    }
}
