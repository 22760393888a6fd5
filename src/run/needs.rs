//! What an item needs before it can run: its prerequisites, and values from earlier tests.

use std::path::Path;
use std::sync::MutexGuard;

use super::execute::{Execution, Supplied};
use super::queue::Progress;
use super::{Engine, Entry, Id};
use crate::judge::Failure;
use crate::plan::model::check::TestRef;
use crate::plan::model::plan::Prerequisite;
use crate::plan::{Approach, Plan};
use crate::probe::reaper::lock;
use crate::probe::{Fault, FaultKind};
use crate::project::home::foreign_paths;
use crate::spec::Text;
use crate::spec::text::one_line;

const SKIP: &str = "or pass --skip-prerequisites (MDACCEPT_SKIP_PREREQUISITES=1) to probe none";

/// What an earlier test, named by its label, did not supply.
#[derive(Debug, thiserror::Error)]
pub enum SupplyError {
    #[error("`{spelling}` has no value, because {test} did not pass")]
    TestFailed { spelling: String, test: String },
    #[error("`{spelling}` has no value: {test} gave no `{}`", .names.join("` or `"))]
    NoValue {
        spelling: String,
        test: String,
        names: Vec<String>,
    },
    #[error("it follows on from {test}, which did not pass")]
    PredecessorFailed { test: String },
}

impl Engine {
    /// The gate: each prerequisite is probed once, however many items it guards.
    pub fn prerequisites(&self, entry: Entry) -> Result<(), Box<Failure>> {
        let settings = &self.machine.settings;
        if settings.skip_prerequisites {
            return Ok(());
        }
        let path = &entry.document.path;
        for prerequisite in self.guards(entry) {
            let text = &prerequisite.text;
            let fault = if prerequisite.needs_vouching() && !settings.assume_prerequisites {
                Some(unvouched(text, &self.machine.project().root))
            } else {
                let key = self
                    .store
                    .attempt_key(&format!("{path}:{}", prerequisite.line));
                self.store.once(&key, || {
                    self.probe_prerequisite(entry.id.file, text, &prerequisite.plan)
                })
            };
            if let Some(fault) = fault {
                return Err(Box::new(Failure::from_fault(fault, text)));
            }
        }
        Ok(())
    }

    fn guards(&self, entry: Entry) -> impl Iterator<Item = &Prerequisite> {
        let line = entry.item.line;
        let all = self.suite.files[entry.id.file].plan.prerequisites.iter();
        all.filter(move |prerequisite| prerequisite.scope.contains(&line))
    }

    /// Whether an item runs without the prerequisites that it has.
    pub fn skips_prerequisites(&self, entry: Entry) -> bool {
        self.machine.settings.skip_prerequisites
            && entry.runs()
            && self.guards(entry).next().is_some()
    }

    pub(super) fn gate_note(&self, entry: Entry) -> Option<String> {
        let note = "its prerequisites were skipped (--skip-prerequisites)";
        self.skips_prerequisites(entry).then(|| note.into())
    }

    fn probe_prerequisite(&self, file: usize, text: &Text, plan: &Plan) -> Option<Fault> {
        let supplied = Supplied::default();
        let mut execution = Execution::of_file(self, file, &supplied);
        let failure = execution.run(plan).err()?;
        let why = execution.why(&failure);
        let meet = failure
            .fix
            .map(|fix| format!(" ({fix})"))
            .unwrap_or_default();
        let fix = format!(
            "meet it{meet},\nor give it a `Verify:` line that probes it another way (a tick does \
             not stop a probe),\n{SKIP}"
        );
        Some(Fault {
            command: execution.evidence.command,
            ..unmet(text, &why).fix(fix)
        })
    }

    pub(super) fn supplies(
        &self,
        entry: Entry,
        progress: &Progress,
    ) -> Result<Supplied, Box<Failure>> {
        let supplied = self
            .values(entry.id.file, entry.plan, progress, false)
            .map_err(|error| unsupplied(entry, &error))?;
        // What it continues from has not happened, so its success would mean something else.
        let is_whole = matches!(entry.plan.approach, Approach::Automatic(_));
        let after = entry.plan.after.filter(|_| is_whole);
        for item in entry.plan.resumes.into_iter().chain(after) {
            if !progress.done.get(&item).is_some_and(|trial| trial.held()) {
                let test = self.suite.entry(Id { item, ..entry.id }).label().to_owned();
                return Err(unsupplied(entry, &SupplyError::PredecessorFailed { test }));
            }
        }
        Ok(supplied)
    }

    /// Why an earlier test that an item needs did not pass, if the run may not show that above it.
    pub(super) fn earlier_failure(&self, entry: Entry, progress: &Progress) -> Option<String> {
        let needed = entry.plan.needs.iter().map(|need| need.from);
        for test in needed.chain(entry.plan.after.map(TestRef::Here)) {
            let (id, setup) = self.locate(entry.id.file, test);
            let trial = setup.as_deref().unwrap_or(progress).done.get(&id.item)?;
            if trial.held() {
                continue;
            }
            if setup.is_none() && self.selected.contains(&id) {
                return None;
            }
            let output = trial.diagnostic.as_ref().map_or("", |own| &own.output);
            let cause = format!("{}:{}: {}\n{output}", trial.file, trial.line, trial.reason);
            return Some(cause.trim_end().to_owned());
        }
        None
    }

    /// An earlier test, and its file's progress if that is the set-up file and not `file`.
    fn locate(&self, file: usize, test: TestRef) -> (Id, Option<MutexGuard<'_, Progress>>) {
        match (test, self.suite.setup) {
            (TestRef::Setup(item), Some(setup)) => (
                Id { file: setup, item },
                Some(lock(&self.files[setup].progress)),
            ),
            (TestRef::Here(item) | TestRef::Setup(item), _) => (Id { file, item }, None),
        }
    }

    /// The values that a plan needs. Cleaning up may use those of a test that failed.
    pub(super) fn values(
        &self,
        file: usize,
        plan: &Plan,
        progress: &Progress,
        from_failures: bool,
    ) -> Result<Supplied, SupplyError> {
        let mut supplied = Supplied::default();
        for need in &plan.needs {
            let (id, setup) = self.locate(file, need.from);
            let progress = setup.as_deref().unwrap_or(progress);
            let spelling = need.spelling.clone();
            let test = self.suite.entry(id).label().to_owned();
            let trial = progress.done.get(&id.item);
            if !trial.is_some_and(|trial| from_failures || trial.held()) {
                return Err(SupplyError::TestFailed { spelling, test });
            }
            let offer = progress.offers.get(&id.item);
            let Some(value) = offer.and_then(|offer| offer.find(&need.names)) else {
                return Err(SupplyError::NoValue {
                    spelling,
                    test,
                    names: need.names.clone(),
                });
            };
            self.machine.secrets.note(&spelling, &value);
            supplied
                .by_variable
                .push((need.variable.clone(), value.clone()));
            supplied.by_spelling.push((spelling, value));
        }
        // `$ID` must not be taken for the start of `$ID_2`.
        supplied
            .by_spelling
            .sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
        Ok(supplied)
    }
}

fn unmet(prerequisite: &Text, why: &str) -> Fault {
    let words = one_line(prerequisite);
    Fault::new(format!("prerequisite not satisfied — {words}: {why}"))
        .kind(FaultKind::UnmetPrerequisite)
}

fn unvouched(prerequisite: &Text, root: &Path) -> Fault {
    let mut why = "it cannot be checked, and nobody has vouched for it".to_owned();
    if let Some(path) = foreign_paths(prerequisite, root)
        .iter()
        .find(|path| path.is_deep)
    {
        why += &format!("; {path}");
    }
    unmet(prerequisite, &why).fix(format!(
        "meet it and make it a ticked box (`- [x]`), or give it a `Verify:` line,\nor pass \
         --assume-prerequisites (MDACCEPT_ASSUME_PREREQUISITES=1),\n{SKIP}"
    ))
}

fn unsupplied(entry: Entry, error: &SupplyError) -> Box<Failure> {
    let first = entry.plan.approach.checks().first();
    let quote = first.map(|check| check.quote.clone()).unwrap_or_default();
    let fault = Fault::blocked(error.to_string()).fix(match entry.plan.resumes {
        Some(_) if entry.plan.needs.is_empty() => "make that test pass, or give this one a Page",
        _ => "make the earlier test pass, and have it capture the value",
    });
    Box::new(Failure::from_fault(fault, &quote))
}
