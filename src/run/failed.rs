//! The trials that were red when they last ran, for `run --failed`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};

use super::{Engine, Entry, Machine, Suite, Trial};
use crate::spec::Document;

const FILE: &str = "failed.json";

/// The names of trials, by their file.
type Record = BTreeMap<String, BTreeSet<String>>;

pub struct Failed {
    record: Record,
    /// A file with a failure that is no longer there. Its trials may be in any other now.
    moved: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("--failed needs an earlier run, and none is on record here; run without it first")]
pub struct NoRun;

impl Failed {
    pub fn read(machine: &Machine) -> Result<Self, NoRun> {
        let bytes = std::fs::read(machine.settings.outputs.state(FILE)).map_err(|_| NoRun)?;
        let record: Record = serde_json::from_slice(&bytes).map_err(|_| NoRun)?;
        let moved = record.keys().find(|file| !exists(machine, file)).cloned();
        Ok(Self { record, moved })
    }

    /// Says why a run has nothing to do, or leaves a failure out.
    pub fn remarks(&self, suite: &Suite) -> String {
        if let Some(path) = &self.moved {
            return format!(
                "{} failed and is gone, so all trials run.\n",
                path.escape_debug()
            );
        }
        if self.record.is_empty() {
            return "No trial failed when it last ran.\n".into();
        }
        let mut remarks = String::new();
        for path in self.record.keys() {
            let mut listed = suite.files.iter().filter(|file| file.listed);
            if listed.all(|file| file.document.path != *path) {
                let path = path.escape_debug();
                remarks +=
                    &format!("warning: {path} failed too, and is not run; name it to run it\n");
            }
        }
        remarks
    }

    /// One that was reworded has another name now, so all of its file is taken.
    pub fn has(&self, entry: Entry) -> bool {
        self.moved.is_some()
            || self.record.get(&entry.document.path).is_some_and(|names| {
                names.contains(&entry.item.name)
                    || names.iter().any(|name| is_gone(entry.document, name))
            })
    }
}

fn exists(machine: &Machine, path: &str) -> bool {
    machine.project().root.join(path).exists()
}

fn is_gone(document: &Document, name: &str) -> bool {
    document.items.iter().all(|item| item.name != name)
}

/// Brings the record up to date with some trials. It is a convenience, so no run fails for it.
pub fn note<'a>(engine: &Engine, trials: impl Iterator<Item = &'a Trial>) {
    if !Machine::is_nested(engine.machine.project()) {
        let _ = update(engine, &trials.collect::<Vec<_>>());
    }
}

fn update(engine: &Engine, trials: &[&Trial]) -> io::Result<()> {
    let mut file = engine.machine.settings.outputs.open_state(FILE)?;
    file.lock()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    let mut record: Record = serde_json::from_slice(&bytes).unwrap_or_default();
    for own in trials.chunk_by(|a, b| a.file == b.file) {
        let path = &own[0].file;
        let names = record.entry(path.clone()).or_default();
        let mut documents = engine.suite.files.iter().map(|file| &file.document);
        if !names.is_empty()
            && documents.any(|all| all.path == *path && all.items.len() == own.len())
        {
            names.clear();
        }
        for trial in own {
            if trial.verdict().is_red() {
                names.insert(trial.name.clone());
            } else {
                names.remove(&trial.name);
            }
        }
    }
    let is_whole = trials.len() == engine.suite.entries().count();
    record.retain(|path, names| !names.is_empty() && (!is_whole || exists(&engine.machine, path)));
    file.set_len(0)?;
    file.write_all(&serde_json::to_vec(&record)?)
}
