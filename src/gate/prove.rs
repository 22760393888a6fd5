//! Runs criteria on the old code, to see whether they show anything about the change.
//!
//! A scratch copy lacks what git ignores, so a failure in it may be the copy's fault. Each
//! criterion that fails there is therefore run in a like copy of the new code, where it must hold.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use super::bound::{self, TestCode};
use super::finding::{Before, Proof, Remark};
use super::past::{machine_in_copy, mirror_in, moved};
use super::repository::{Listing, Repository};
use super::{Change, Error};
use crate::plan::Facts;
use crate::plan::model::check::{Action, Check};
use crate::plan::shell::Syntax;
use crate::plan::words::is_target;
use crate::probe::FaultKind;
use crate::probe::process::Mirror;
use crate::probe::reaper::Workshop;
use crate::project::build::Build;
use crate::run::store::Store;
use crate::run::{Engine, Entry, Id, Machine, Settings, Trial, Verdict};
use crate::spec::text::one_line;

/// What git ignores, and code cannot run without.
const DEPENDENCIES: [&str; 5] = ["node_modules", ".venv", "venv", "vendor", ".env"];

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

    /// A copy of the working tree. It takes over the old code's build, to save building again.
    fn control(&self, old: &Machine) -> Result<Arc<Machine>, Error> {
        let mirror = mirror_in(&self.workshop.path().join("new"), self.repository);
        std::fs::create_dir_all(&mirror.copy)?;
        let target = &self.change.machine.settings.build.target;
        for path in &self.listing.files {
            let from = self.repository.top.join(path);
            if !from.starts_with(target) && from.symlink_metadata().is_ok() {
                copy(&from, &mirror.of(&from))?;
            }
        }
        let new = self.machine(&mirror)?;
        let _ = std::fs::rename(&old.settings.build.target, &new.settings.build.target);
        Ok(new)
    }

    /// Today's settings for a copy, with its own build and its own servers.
    fn machine(&self, mirror: &Mirror) -> Result<Arc<Machine>, Error> {
        self.repository.lend_history(self.commit, &mirror.copy)?;
        for path in &self.listing.ignored {
            let from = self.repository.top.join(path);
            let to = mirror.of(&from);
            if DEPENDENCIES.iter().any(|name| path.ends_with(name)) && !to.exists() {
                copy(&from, &to)?;
            }
        }
        let present = &self.change.machine.settings;
        let project = moved(&present.project, mirror);
        std::fs::create_dir_all(&project.root)?;
        let home = mirror.of(&present.package);
        let mut build = Build::find(&home, &project.root);
        // Sharing a target folder would leave the old binaries in place of the new.
        build.target = mirror.of(&present.build.target);
        if !build.target.starts_with(&mirror.copy) {
            build.target = mirror.copy.join("target");
        }
        if let Some(workspace) = &mut build.workspace {
            workspace.target_directory.clone_from(&build.target);
            workspace.build_directory = None;
        }
        let target = build.target.to_string_lossy().into_owned();
        let mut settings = Settings::new(project, home, build)?;
        settings.variables = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"]
            .map(|name| (name.to_owned(), target.clone()))
            .into();
        settings.assume_prerequisites = present.assume_prerequisites;
        settings.deny_manual = false;
        settings.is_parallel = true;
        settings.base_url = None;
        let config = &mut settings.project.config;
        config.jobs = present.jobs();
        config.deployment.enabled = false;
        config.dev_server.reuse = false;
        if config.dev_server.command.is_empty() {
            config.dev_server.url.clear();
        }
        let mut machine = machine_in_copy(settings, &present.project.root)?;
        machine.learn_steps_of(&self.change.machine);
        machine.environment.mirror = Some(mirror.clone());
        Ok(Arc::new(machine))
    }

    /// The criteria are today's, and only what they look at is the copy.
    fn trials(&self, machine: &Arc<Machine>, ids: &[Id]) -> Vec<(Id, Trial)> {
        let suite = self.change.suite.clone();
        let engine = Engine::new(Arc::clone(machine), suite, ids.to_vec(), Store::default());
        let trials = engine.run_all(ids, machine.settings.jobs(), Duration::MAX, &|_, _| {});
        engine.finish();
        ids.iter().copied().zip(trials).collect()
    }

    fn added_files(&self, mirror: &Mirror) -> HashSet<PathBuf> {
        let files = self.listing.files.iter();
        let added = files.filter(|path| mirror.copy.join(path).symlink_metadata().is_err());
        added.map(|path| self.repository.top.join(path)).collect()
    }

    /// Why running it in the copy would say nothing of the old code.
    fn hindrance(&self, entry: Entry, old: &Machine, code: &TestCode) -> Option<String> {
        if !entry.runs() {
            return Some(format!("it has no check to run: {}", entry.reason()?));
        }
        let tests = bound::tests_of(entry.plan);
        if let Some(test) = tests.iter().find(|test| code.bodies(test).is_empty()) {
            return Some(format!("the old code has no test `{}`", test.name));
        }
        let top = self.repository.top.to_string_lossy();
        let mut file = self.change.suite.files[entry.id.file].plan.items.iter();
        let starts_a_server = file.any(|plan| plan.starts_background());
        for check in entry.plan.all_checks() {
            if format!("{:?}", check.action).contains(&*top) {
                return Some("it names the working tree by its absolute path".into());
            }
            if !starts_a_server && asks_a_standing_server(check, old) {
                return Some("it asks a server that the run does not start from the code".into());
            }
            if let Action::Shell(script) = &check.action {
                let mut programs = script.commands.iter().map(|command| &command.program);
                let is_new = |name: &&String| self.change.machine.builds(name) && !old.builds(name);
                if let Some(name) = programs.find(is_new) {
                    return Some(format!("the old code does not build `{name}`"));
                }
            }
        }
        None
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

    /// A new script, test or fixture that a command uses. Its absence says nothing of the old code,
    /// unless the command only looks for it or at it.
    fn added_input(&self, entry: Entry, added: &HashSet<PathBuf>) -> Option<String> {
        let root = &self.change.machine.project().root;
        for check in entry.plan.all_checks() {
            let Action::Shell(script) = &check.action else {
                continue;
            };
            let syntax = Syntax::parse(&script.source).ok()?;
            let mut folder = root.join(&script.folder);
            for stage in syntax.all_stages() {
                if let ["cd", path] = stage.call()[..] {
                    folder.push(path);
                }
                if stage.is_predicate() || stage.is_filter() || stage.program() == "ls" {
                    continue;
                }
                for word in stage.call() {
                    // As in `--file=a.csv` and `tests/a.py::test_b`.
                    let mut paths = word.split(['=', ':', '@']);
                    let is_added = |path: &&str| added.contains(&tidy(&folder.join(path)));
                    if let Some(path) = paths.find(is_added) {
                        return Some(path.to_owned());
                    }
                }
            }
        }
        None
    }
}

fn tidy(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Whether a request names an address that belongs to no server which the run starts.
fn asks_a_standing_server(check: &Check, machine: &Machine) -> bool {
    let is_request = match &check.action {
        Action::Shell(script) => script.uses_curl(),
        Action::Http(_) | Action::Health(_) | Action::Connect(_) | Action::Visit(_) => true,
        _ => false,
    };
    let command = check.action.to_string();
    let words = command.split([' ', '\'', '"', '\n']);
    let mut addresses = words.filter(|word| is_target(word) && !word.starts_with(['/', '$']));
    is_request && addresses.any(|address| !is_started(address, machine))
}

fn is_started(address: &str, machine: &Machine) -> bool {
    let mut servers = machine.config().servers();
    servers.any(|(_, server)| {
        !server.command.is_empty() && authority(&server.url) == authority(address)
    })
}

fn authority(address: &str) -> String {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?']).next().unwrap_or(rest);
    authority.replace("127.0.0.1", "localhost")
}

/// Keeps links and permissions. A file's date is new, so that cargo builds it again.
fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    std::fs::create_dir_all(to.parent().unwrap_or(to))?;
    if !from.is_symlink() && from.is_file() {
        return Ok(std::fs::copy(from, to).map(drop)?);
    }
    let (from, to): (PathBuf, PathBuf) = (from.iter().collect(), to.iter().collect());
    let output = Command::new("cp").arg("-RP").args([from, to]).output()?;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr).into_owned();
        return Err(std::io::Error::other(cause).into());
    }
    Ok(())
}
