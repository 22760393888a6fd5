//! Runs one UAT file, records each verdict in it, and archives it when all is done.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::marks::{self, Mark};
use super::tree::Tree;
use super::wiki::is_trashed;
use super::{Error, archive, recorder, sweep};
use crate::plan::Approach;
use crate::plan::model::reason::Refusal;
use crate::project::stub::Stubs;
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Suite, Trial, Verdict};
use crate::spec::sources::SourceFile;
use crate::spec::status::Status;
use crate::spec::{self, Body, Document, Item};

pub enum Outcome {
    Ran(Box<Trial>),
    /// With the file, the line and the sign.
    Stub(String),
    /// A recorded pass that was not run again.
    Trusted,
    /// Its wording changed while it ran, so the verdict is not about what the file now says.
    Edited,
}

impl Outcome {
    pub fn trial(&self) -> Option<&Trial> {
        match self {
            Self::Ran(trial) => Some(trial),
            _ => None,
        }
    }

    pub fn is_red(&self) -> bool {
        self.trial().is_some_and(|trial| trial.verdict().is_red())
    }
}

pub struct Row {
    /// `UAT-API-003: Delete an order`.
    pub heading: String,
    pub outcome: Outcome,
    /// What was recorded for a failure.
    pub reason: Option<String>,
}

pub struct Summary {
    pub task: Option<String>,
    pub rows: Vec<Row>,
    /// What was done because every test is; absent if some test is not.
    pub finished: Option<Vec<String>>,
    /// Whether a test was added or reworded during the run.
    pub was_edited: bool,
}

pub fn run(
    machine: &Arc<Machine>,
    tree: &mut Tree,
    path: &str,
    pending_only: bool,
    mut show: impl FnMut(&Row) + Send,
) -> Result<Summary, Error> {
    let mut suite = open(machine, path)?;
    let selected: Vec<Id> = suite
        .entries()
        .filter(|entry| !(pending_only && has_current_pass(*entry)))
        .map(|entry| entry.id)
        .collect();
    let stubs = find_stubs(machine, &suite, &selected);
    // Not even a later test that refers to it may run it.
    for (id, stub) in &stubs {
        suite.files[id.file].plan.items[id.item].refuse(Refusal::Stub(stub.clone()));
    }
    let engine = Engine::new(Arc::clone(machine), suite, selected, Store::default());
    let mut rows = Vec::new();
    let mut tell = |mut row: Row, was_edited| {
        if was_edited {
            row.outcome = Outcome::Edited;
        }
        show(&row);
        rows.push(row);
        Ok(())
    };
    let recorded: Result<(), Error> = recorder::record(tree, path, &mut tell, |submit| {
        for entry in engine.suite.entries() {
            let outcome = match stubs.get(&entry.id) {
                Some(stub) => Outcome::Stub(stub.clone()),
                None if pending_only && has_current_pass(entry) => Outcome::Trusted,
                None => Outcome::Ran(Box::new(with_rejection(engine.run(entry.id), entry))),
            };
            let row = row(&engine, entry, outcome);
            let mark = match new_status(entry, &row.outcome, row.reason.as_deref()) {
                Some(Status::Passed) if engine.skips_prerequisites(entry) => {
                    Mark::ungated(entry.item)
                }
                status => status.map(|status| Mark::new(entry.item, status, None)),
            };
            submit(row, mark)?;
        }
        Ok(())
    });
    engine.finish();
    recorded?;

    let ran = &engine.suite.files[0].document;
    let is_done = !pending_only
        && !machine.settings.skip_prerequisites
        && rows
            .iter()
            .all(|row| row.outcome.trial().is_some_and(Trial::is_done));
    // Checks may be slow, so they run before the project is locked.
    let parts = if is_done {
        archive::parts_to_sweep(tree, path)?
    } else {
        Vec::new()
    };
    let proved = sweep::prove(machine, tree, &parts)?;
    tree.locked(|tree| {
        let now = spec::parse(&SourceFile::new(path.to_owned()), tree.read(path)?.text());
        let task = archive::task_path(tree, &now.text);
        let was_edited = !says_the_same(ran, &now);
        if rows.iter().any(|row| row.outcome.is_red()) {
            archive::reopen(tree, path)?;
        }
        let finished = if is_done && !was_edited {
            Some(archive::finish(tree, path, &proved)?)
        } else {
            None
        };
        Ok(Summary {
            task,
            rows,
            finished,
            was_edited,
        })
    })
}

fn open(machine: &Machine, path: &str) -> Result<Suite, Error> {
    let suite =
        Suite::open(machine, &[machine.project().root.join(path)]).map_err(Error::discovery)?;
    for entry in suite.entries() {
        if let Body::Unreadable(cause) = &entry.item.body {
            return Err(Error::read(path, cause.clone()));
        }
    }
    if is_trashed(&suite.files[0].document.text) {
        return Err(Error::Trashed {
            path: path.to_owned(),
        });
    }
    Ok(suite)
}

fn has_current_pass(Entry { item, document, .. }: Entry) -> bool {
    item.status == Status::Passed
        && item.stale_sign_off().is_none()
        && !marks::is_ungated(document, item)
}

fn find_stubs(machine: &Machine, suite: &Suite, selected: &[Id]) -> BTreeMap<Id, String> {
    let mut stubs = BTreeMap::new();
    if !machine.config().auto_verify.detect_stubs {
        return stubs;
    }
    let detector = Stubs::default();
    for &id in selected {
        let entry = suite.entry(id);
        if entry.item.signed().is_none()
            && !matches!(entry.plan.approach, Approach::Skipped(_))
            && let Some(stub) = detector.find(&machine.project().root, entry.item)
        {
            stubs.insert(id, stub);
        }
    }
    stubs
}

fn row(engine: &Engine, entry: Entry, outcome: Outcome) -> Row {
    let item = entry.item;
    let reason = outcome
        .trial()
        .and_then(|trial| failure(engine, entry, trial));
    let heading = match &item.id {
        Some(id) => format!("{id}: {}", item.title),
        None => item.title.clone(),
    };
    Row {
        heading: engine.machine.secrets.safe(&heading, 200),
        outcome,
        reason,
    }
}

/// The status to write, unless the one that is there stays.
fn new_status(entry: Entry, outcome: &Outcome, failure: Option<&str>) -> Option<Status> {
    let item = entry.item;
    let had_failed = matches!(item.status, Status::Failed(_));
    let trial = match outcome {
        Outcome::Ran(trial) => trial,
        Outcome::Stub(_) if had_failed => return Some(Status::Pending),
        _ => return None,
    };
    // Nothing says that a person's earlier tick is wrong, so it stays. It does not count, either.
    if has_current_pass(entry) && !trial.verdict().is_red() {
        return None;
    }
    match failure {
        Some(_) if had_failed && item.rejection().is_some() => None,
        Some(reason) => Some(Status::Failed(reason.to_owned())),
        None if trial.verdict() == Verdict::Skipped => None,
        None => Some(Status::Passed),
    }
}

/// A person may have seen what the check does not look at, so a pass does not overrule them.
fn with_rejection(mut trial: Trial, entry: Entry) -> Trial {
    if let Some(rejection) = entry.item.rejection() {
        trial.dispute(rejection.describe());
    }
    trial
}

/// Whether a run of the first reading still speaks for the second.
fn says_the_same(ran: &Document, now: &Document) -> bool {
    ran.items.len() == now.items.len()
        && ran.items.iter().zip(&now.items).all(|(old, new)| {
            old.wording == new.wording
                && old.signed().is_some() == new.signed().is_some()
                && marks::is_skipped(old) == marks::is_skipped(new)
        })
}

/// What to record for a trial that is not done.
fn failure(engine: &Engine, entry: Entry, trial: &Trial) -> Option<String> {
    if trial.is_done() {
        return None;
    }
    let reason = match trial.verdict() {
        Verdict::Manual => unmet_prerequisite(engine, entry).unwrap_or_else(|| {
            let kind = if is_ui(entry.item) { "UI" } else { "manual" };
            format!("{kind} test requires human verification — {}", trial.reason)
        }),
        Verdict::Partial => format!(
            "expected section not machine-verifiable in full — {}",
            trial.reason
        ),
        _ => trial.reason.clone(),
    };
    Some(format!("auto-judge: {reason}"))
}

fn unmet_prerequisite(engine: &Engine, entry: Entry) -> Option<String> {
    let message = engine.prerequisites(entry).err()?.message?;
    Some(engine.machine.secrets.safe(&message, 500))
}

fn is_ui(item: &Item) -> bool {
    item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || item
            .as_test()
            .is_some_and(|test| test.page.is_some() || test.components.is_some())
}
