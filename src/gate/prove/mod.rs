//! Runs criteria on the old code, to see whether they show anything about the change.
//!
//! A scratch copy lacks what git ignores, so a failure in it may be the copy's fault. Each
//! criterion that fails there is therefore run in a like copy of the new code, where it must hold.

mod copy;
mod hindrance;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::bound::TestCode;
use super::finding::{Before, Proof, Remark};
use super::past::mirror_in;
use super::repository::{Listing, Repository};
use super::{Change, Error};
use crate::probe::FaultKind;
use crate::probe::reaper::Workshop;
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Trial, Verdict};
use crate::spec::text::one_line;

/// What a criterion came to on the old code, and why.
type Reading = (Before, String);

pub fn all(change: &Change, fresh: &[&(Id, Trial)]) -> Result<Vec<Proof>, Error> {
    let proof = |id: Id, (result, reason): Reading| Proof {
        result,
        remark: Remark::on(change.suite.entry(id), reason),
    };
    let (Some((repository, listing)), Some(commit)) = (&change.tree, &change.base.commit) else {
        let none = (Before::NotRunnable, "there is no old code".to_owned());
        return Ok(fresh
            .iter()
            .map(|(id, _)| proof(*id, none.clone()))
            .collect());
    };
    if fresh.is_empty() {
        return Ok(Vec::new());
    }
    let bench = Bench {
        change,
        repository,
        listing,
        commit,
        workshop: Workshop::new()?,
    };
    let mut results = bench.run(fresh)?;
    results.sort_by_key(|(id, _)| *id);
    Ok(results
        .into_iter()
        .map(|(id, result)| proof(id, result))
        .collect())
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
        let mirror = mirror_in(&self.workshop.path().join("old"), self.repository);
        self.repository.export(self.commit, &mirror.copy)?;
        let added = self.added_files(&mirror);
        let old = self.machine(&mirror)?;
        let code = TestCode::new(&old);
        let (mut results, mut ids) = (Vec::new(), Vec::new());
        for (id, _) in fresh {
            match self.hindrance(self.change.suite.entry(*id), &old, &code) {
                Some(why) => results.push((*id, (Before::NotRunnable, why))),
                None => ids.push(*id),
            }
        }
        let mut suspects = Vec::new();
        for (id, trial) in self.trials(&old, &ids) {
            let result = self.read(self.change.suite.entry(id), &trial, &added);
            let holds_today = fresh.iter().any(|(own, today)| *own == id && today.held());
            match result {
                (Before::False, _) if holds_today => suspects.push((id, result)),
                (Before::False, why) => {
                    let why = format!("{why}; it does not hold on the new code either");
                    results.push((id, (Before::False, why)));
                }
                _ => results.push((id, result)),
            }
        }
        if suspects.is_empty() {
            return Ok(results);
        }
        let ids: Vec<Id> = suspects.iter().map(|(id, _)| *id).collect();
        let control = self.trials(&self.control(&old)?, &ids);
        for ((id, result), (_, trial)) in suspects.into_iter().zip(control) {
            let why = format!(
                "it does not hold in a copy of the new code either: {}",
                trial.reason
            );
            results.push((
                id,
                if trial.held() {
                    result
                } else {
                    (Before::NotRunnable, why)
                },
            ));
        }
        Ok(results)
    }

    /// The criteria are today's, and only what they look at is the copy.
    fn trials(&self, machine: &Arc<Machine>, ids: &[Id]) -> Vec<(Id, Trial)> {
        let suite = self.change.suite.clone();
        let engine = Engine::new(Arc::clone(machine), suite, ids.to_vec(), Store::default());
        let trials = engine.run_all(ids, machine.settings.jobs(), Duration::MAX, &|_, _| {});
        engine.finish();
        ids.iter().copied().zip(trials).collect()
    }

    fn read(&self, entry: Entry, trial: &Trial, added: &HashSet<PathBuf>) -> Reading {
        let reason = one_line(&trial.reason);
        let is_hindered = trial.obstacle().is_some()
            || matches!(trial.cause, FaultKind::NoTest | FaultKind::Timeout);
        match trial.verdict() {
            Verdict::Pass => {
                let why = "it passes on the old code too, so it shows nothing about this change";
                (Before::AlreadyTrue, why.into())
            }
            Verdict::Fail if !is_hindered => match self.added_input(entry, added) {
                Some(path) => (Before::NotRunnable, format!("the old code has no `{path}`")),
                None => (Before::False, reason),
            },
            _ if trial.held() => (
                Before::NotRunnable,
                format!("what can be checked holds there too; {reason}"),
            ),
            _ => (Before::NotRunnable, reason),
        }
    }
}
