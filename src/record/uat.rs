//! Runs one UAT file, records each verdict in it at once, and archives it when all is done.

use std::sync::Arc;

use super::tree::Tree;
use super::wiki::is_trashed;
use super::{archive, marks};
use crate::plan::Approach;
use crate::run::store::Store;
use crate::run::stub::Stubs;
use crate::run::{Engine, Entry, Id, Machine, Suite, Trial, Verdict};
use crate::spec::sources::SourceFile;
use crate::spec::status::Status;
use crate::spec::{self, Body, Document};

pub enum Outcome {
    Ran(Box<Trial>),
    /// With the file, the line and the sign.
    Stub(String),
    /// A recorded pass that was not run again.
    Trusted,
    /// Its wording changed while it ran, so the verdict is not about what the file now says.
    Edited,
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
    mut show: impl FnMut(&Row),
) -> Result<Summary, String> {
    let mut suite = Suite::open(machine, &[machine.project().root.join(path)])?;
    if let Some(Body::Unreadable(cause)) = suite
        .entries()
        .map(|entry| &entry.item.body)
        .find(|body| matches!(body, Body::Unreadable(_)))
    {
        return Err(format!("{path}: {cause}"));
    }
    if is_trashed(&suite.files[0].document.text) {
        return Err(format!("{path} is trashed; change its `status` to run it"));
    }
    let is_stale = |entry: &Entry| entry.item.stale_sign_off().is_some();
    let is_trusted =
        |entry: &Entry| pending_only && entry.item.status == Status::Passed && !is_stale(entry);
    let detector = Stubs::default();
    let is_eligible = |entry: &Entry| {
        machine.config().auto_verify.detect_stubs
            && !is_trusted(entry)
            && entry.item.signed().is_none()
            && !matches!(entry.plan.approach, Approach::Skipped(_))
    };
    let stubs: Vec<(Id, String)> = suite
        .entries()
        .filter(is_eligible)
        .filter_map(|entry| {
            Some((
                entry.id,
                detector.find(&machine.project().root, entry.item)?,
            ))
        })
        .collect();
    // Not even a later test that refers to it may run it.
    stubs
        .iter()
        .for_each(|(id, stub)| suite.files[id.file].plan.items[id.item].refuse(stub.clone()));
    let selected: Vec<Id> = suite
        .entries()
        .filter(|entry| !is_trusted(entry))
        .map(|entry| entry.id)
        .collect();
    let engine = Engine::new(Arc::clone(machine), suite, selected, Store::default());

    let judge = |entry: Entry| {
        let outcome = match stubs.iter().find(|(id, _)| *id == entry.id) {
            Some((_, stub)) => Outcome::Stub(stub.clone()),
            None if is_trusted(&entry) => Outcome::Trusted,
            None => Outcome::Ran(Box::new(with_rejection(engine.run(entry.id), entry))),
        };
        let reason = if let Outcome::Ran(trial) = &outcome {
            failure(&engine, entry, trial)
        } else {
            None
        };
        let status = match (&outcome, &reason, &entry.item.status) {
            (Outcome::Stub(_), _, Status::Failed(_)) => Some(Status::Pending),
            // Nothing says that a person's earlier tick is wrong, so it stays. It does not count, either.
            (Outcome::Ran(trial), _, Status::Passed)
                if !trial.verdict.is_red() && !is_stale(&entry) =>
            {
                None
            }
            (Outcome::Ran(_), Some(_), Status::Failed(_)) if entry.item.rejection().is_some() => {
                None
            }
            (_, Some(reason), _) => Some(Status::Failed(reason.clone())),
            (Outcome::Ran(trial), ..) if trial.verdict != Verdict::Skipped => Some(Status::Passed),
            _ => None,
        };
        let is_there = status.map_or(Ok(true), |status| {
            marks::record(tree, path, entry.item, Some(&status), None)
        })?;
        let heading = entry
            .item
            .id
            .iter()
            .chain([&entry.item.title])
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(": ");
        let row = Row {
            heading: machine.secrets.safe(&heading, 200),
            outcome: if is_there { outcome } else { Outcome::Edited },
            reason,
        };
        show(&row);
        Ok(row)
    };
    let rows: Result<Vec<Row>, String> = engine.suite.entries().map(judge).collect();
    engine.finish();
    let rows = rows?;

    let ran = &engine.suite.files[0].document;
    let is_done = !pending_only
        && rows
            .iter()
            .all(|row| matches!(&row.outcome, Outcome::Ran(trial) if trial.is_done()));
    tree.locked(|tree| {
        let now = spec::parse(&SourceFile::new(path.to_owned()), tree.read(path)?.text());
        let (task, was_edited) = (
            archive::task_path(tree, &now.text),
            !says_the_same(ran, &now),
        );
        if rows
            .iter()
            .any(|row| matches!(&row.outcome, Outcome::Ran(trial) if trial.verdict.is_red()))
        {
            archive::reopen(tree, path)?;
        }
        let finished = (is_done && !was_edited)
            .then(|| archive::finish(tree, path))
            .transpose()?;
        Ok(Summary {
            task,
            rows,
            finished,
            was_edited,
        })
    })
}

/// A person may have seen what the check does not look at, so a pass does not overrule them.
fn with_rejection(trial: Trial, entry: Entry) -> Trial {
    match entry
        .item
        .rejection()
        .filter(|_| trial.verdict == Verdict::Pass)
    {
        Some(rejection) => Trial {
            verdict: Verdict::Partial,
            reason: rejection.describe(),
            ..trial
        },
        None => trial,
    }
}

/// Whether a run of the first reading still speaks for the second.
fn says_the_same(ran: &Document, now: &Document) -> bool {
    let standing = |document: &Document| -> Vec<_> {
        document
            .items
            .iter()
            .map(|item| {
                (
                    item.wording,
                    item.signed().is_some(),
                    matches!(item.status, Status::Skipped(_)),
                )
            })
            .collect()
    };
    standing(ran) == standing(now)
}

/// What to record for a trial that is not done.
fn failure(engine: &Engine, entry: Entry, trial: &Trial) -> Option<String> {
    let is_ui = entry.item.id.as_ref().is_some_and(|id| id.contains("-UI-"))
        || entry
            .item
            .as_test()
            .is_some_and(|test| test.page.is_some() || test.components.is_some());
    let unmet = || {
        engine
            .prerequisites(entry)
            .err()?
            .message
            .map(|message| engine.machine.secrets.safe(&message, 500))
    };
    let reason = match trial.verdict {
        _ if trial.is_done() => return None,
        Verdict::Manual => unmet().unwrap_or_else(|| {
            format!(
                "{} test requires human verification — {}",
                if is_ui { "UI" } else { "manual" },
                trial.reason
            )
        }),
        Verdict::Partial => format!(
            "expected section not machine-verifiable in full — {}",
            trial.reason
        ),
        _ => trial.reason.clone(),
    };
    Some(format!("auto-judge: {reason}"))
}
