//! Runs criteria on the old code, to see whether they show anything about the change.
//!
//! A scratch copy lacks what git ignores, so a failure in it may be the copy's fault. Each
//! criterion that fails there is therefore run in a like copy of the new code, where it must hold.

mod copy;
mod hindrance;
mod novelty;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use novelty::Novelties;

use super::bound::TestCode;
use super::finding::{Before, Proof, Remark};
use super::repository::{Listing, Repository};
use super::{Change, Error};
use crate::judge::runner::summary;
use crate::plan::model::check::Action;
use crate::plan::model::script::Runner;
use crate::probe::FaultKind;
use crate::probe::reaper::Workshop;
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Trial, Verdict};
use crate::spec::text::one_line;

/// What a criterion came to on the old code, and why.
type Reading = (Before, String);

pub fn all(change: &Change, fresh: &[&(Id, Trial)]) -> Result<Vec<Proof>, Error> {
    if fresh.is_empty() {
        return Ok(Vec::new());
    }
    let mut proofs = Vec::new();
    for (id, (result, reason)) in readings(change, fresh)? {
        let remark = Remark::on(change.suite.entry(id), reason);
        proofs.push(Proof { result, remark });
    }
    Ok(proofs)
}

fn readings(change: &Change, fresh: &[&(Id, Trial)]) -> Result<Vec<(Id, Reading)>, Error> {
    let (Some((repository, listing)), Some(commit)) = (&change.tree, &change.base.commit) else {
        return Ok(none_runnable(fresh, "there is no old code"));
    };
    let bench = Bench {
        change,
        repository,
        listing,
        commit,
        workshop: Workshop::new()?,
    };
    let mut results = bench.run(fresh)?;
    results.sort_by_key(|(id, _)| *id);
    Ok(results)
}

fn none_runnable(fresh: &[&(Id, Trial)], why: &str) -> Vec<(Id, Reading)> {
    let ids = fresh.iter().map(|(id, _)| *id);
    ids.map(|id| (id, (Before::NotRunnable, why.to_owned())))
        .collect()
}

struct Bench<'a> {
    change: &'a Change,
    repository: &'a Repository,
    listing: &'a Listing,
    commit: &'a str,
    workshop: Workshop,
}

impl Bench<'_> {
    fn run(&self, fresh: &[&(Id, Trial)]) -> Result<Vec<(Id, Reading)>, Error> {
        let (suite, root) = (&self.change.suite, &self.change.machine.project().root);
        let mirror = self.mirror("old")?;
        self.repository.export(self.commit, &mirror.copy)?;
        if self.change.has_moved || !mirror.of(root).exists() {
            return Ok(none_runnable(fresh, "the old code is not in this folder"));
        }
        let novelties = Novelties::new(self.listing, &mirror, root);
        let old = self.machine(&mirror)?;
        let code = TestCode::new(&old);
        let hindrance = |id: Id| self.hindrance(suite.entry(id), &old, &code);
        let (mut results, mut ids) = (Vec::new(), BTreeSet::new());
        for (id, _) in fresh {
            match hindrance(*id) {
                Some(why) => results.push((*id, (Before::NotRunnable, why))),
                None => drop(ids.insert(*id)),
            }
        }
        let held: BTreeSet<Id> = fresh
            .iter()
            .filter(|(_, today)| today.held())
            .map(|(id, _)| *id)
            .collect();
        let mut suspects = BTreeMap::new();
        for (id, trial) in self.trials(&old, &ids, &hindrance) {
            match read(suite.entry(id), &trial, &novelties) {
                (Before::False, why) if held.contains(&id) => drop(suspects.insert(id, why)),
                (Before::False, why) => {
                    let why = format!("{why}; it does not hold on the new code either");
                    results.push((id, (Before::False, why)));
                }
                other => results.push((id, other)),
            }
        }
        if suspects.is_empty() {
            return Ok(results);
        }
        let ids = suspects.keys().copied().collect();
        let control = self.trials(&self.control(&old)?, &ids, &hindrance);
        for ((id, why), (_, trial)) in suspects.into_iter().zip(control) {
            if trial.held() {
                results.push((id, (Before::False, why)));
            } else {
                let why = format!(
                    "it does not hold in a copy of the new code either: {}",
                    trial.reason
                );
                results.push((id, (Before::NotRunnable, why)));
            }
        }
        Ok(results)
    }

    /// The criteria are today's, and only what they look at is the copy. A test may build on those
    /// above it, so they run too.
    fn trials(
        &self,
        machine: &Arc<Machine>,
        wanted: &BTreeSet<Id>,
        hindrance: &dyn Fn(Id) -> Option<String>,
    ) -> Vec<(Id, Trial)> {
        let suite = &self.change.suite;
        let files = 0..suite.files.len();
        let is_sequence: Vec<bool> = files.map(|file| suite.is_sequence(file, machine)).collect();
        let is_ordered = |id: &Id| is_sequence[id.file] || suite.entry(*id).item.is_ordered();
        let last: HashMap<usize, Id> = wanted
            .iter()
            .filter(|id| is_ordered(id))
            .map(|id| (id.file, *id))
            .collect();
        let leads_up = |id: &Id| {
            is_ordered(id)
                && last.get(&id.file).is_some_and(|last| id < last)
                && hindrance(*id).is_none()
        };
        let mut ids = self.change.selected.clone();
        ids.retain(|id| wanted.contains(id) || leads_up(id));
        let engine = Engine::new(
            Arc::clone(machine),
            suite.clone(),
            ids.clone(),
            Store::default(),
        );
        let trials = engine.run_all(&ids, machine.settings.jobs(), Duration::MAX, &|_, _| {});
        engine.finish();
        let trials = ids.into_iter().zip(trials);
        trials.filter(|(id, _)| wanted.contains(id)).collect()
    }
}

fn read(entry: Entry, trial: &Trial, novelties: &Novelties) -> Reading {
    let reason = one_line(&trial.reason);
    let is_hindered =
        trial.obstacle().is_some() || matches!(trial.cause, FaultKind::NoTest | FaultKind::Timeout);
    match trial.verdict() {
        Verdict::Pass => {
            let why = "it passes on the old code too, so it shows nothing about this change";
            (Before::AlreadyTrue, why.into())
        }
        Verdict::Fail if !is_hindered && runs_tests(entry) && !shows_a_failed_test(trial) => (
            Before::NotRunnable,
            format!("no test of the old code fails: {reason}"),
        ),
        Verdict::Fail if !is_hindered => {
            if let Some(name) = novelties.used_by(entry.plan) {
                (
                    Before::NotRunnable,
                    format!("the old code has no `{name}` as it is today"),
                )
            } else if let Some(line) = novelties.complaint_in(output(trial)) {
                (
                    Before::NotRunnable,
                    format!("the copy lacks something: {line}"),
                )
            } else {
                (Before::False, reason)
            }
        }
        _ if trial.held() => (
            Before::NotRunnable,
            format!("what can be checked holds there too; {reason}"),
        ),
        _ => (Before::NotRunnable, reason),
    }
}

/// A runner fails too if it is asked for a test that is not there yet.
fn runs_tests(entry: Entry) -> bool {
    entry
        .plan
        .approach
        .checks()
        .iter()
        .any(|check| match &check.action {
            Action::Shell(script) => {
                let mut runners = script.commands.iter().map(|command| command.runner);
                runners.any(|runner| matches!(runner, Some(Runner::Direct | Runner::Script)))
            }
            _ => false,
        })
}

fn output(trial: &Trial) -> &str {
    trial
        .diagnostic
        .as_ref()
        .map_or("", |detail| &detail.output)
}

fn shows_a_failed_test(trial: &Trial) -> bool {
    let output = output(trial);
    // unittest makes a failing test of one that it cannot load.
    summary::read(output).is_some_and(|summary| summary.failed > 0)
        && !output.contains("_FailedTest")
}
