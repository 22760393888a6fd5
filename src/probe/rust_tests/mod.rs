//! Runs named Rust tests: one `cargo test` builds them, and each binary that holds some runs once.
//!
//! A test can print anything, so no result is taken from what a binary prints while tests run.

mod binary;
mod layout;
pub mod outline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::process::Environment;
use super::reaper::Scratch;
use super::{Fault, Observation};
use crate::plan::model::check::RustTest;
use binary::{Binary, Session};
use layout::Layout;

/// For each test that was asked for, by [`key`], its cases in every binary.
type Results = BTreeMap<String, Vec<TestResult>>;

/// What came of one run. Each trial takes a copy, so the results are shared.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(from = "Results", into = "Results")]
pub struct Batch(Arc<Results>);

impl From<Results> for Batch {
    fn from(results: Results) -> Self {
        Self(Arc::new(results))
    }
}

impl From<Batch> for Results {
    fn from(batch: Batch) -> Self {
        Arc::unwrap_or_clone(batch.0)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct TestResult {
    name: String,
    /// The crate that it is in.
    owner: String,
    outcome: Outcome,
    /// What explains a failure.
    output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
enum Outcome {
    Passed,
    Failed,
    Ignored,
    /// Its binary ended first.
    Unfinished,
}

fn key(file: Option<&Path>, name: &str) -> String {
    format!("{} {name}", file.unwrap_or(Path::new("")).display())
}

/// The real path of the file that a test is said to be in.
fn file_of(test: &RustTest, root: &Path) -> Option<PathBuf> {
    let file = root.join(test.file.as_ref()?);
    Some(file.canonicalize().unwrap_or(file))
}

pub fn run(
    environment: &Environment,
    package: &Path,
    arguments: &[String],
    tests: &[RustTest],
    limit: Duration,
) -> Result<Batch, Fault> {
    let session = Session {
        environment,
        scratch: Scratch::new()?,
        start: Instant::now(),
        limit,
    };
    let wanted: BTreeSet<(Option<PathBuf>, &str)> = tests
        .iter()
        .map(|test| (file_of(test, &environment.root), test.name.as_str()))
        .collect();
    let mut results = Results::new();
    for binary in session.build(package, arguments)? {
        let selected = select(&session, &binary, &wanted)?;
        let names: BTreeSet<&str> = selected.iter().map(|(_, name)| name.as_str()).collect();
        if names.is_empty() {
            continue;
        }
        let ran = session.run(&binary, &names)?;
        for (key, name) in &selected {
            results
                .entry(key.clone())
                .or_default()
                .push(ran[name].clone());
        }
    }
    Ok(results.into())
}

/// The tests in a binary that speak for the wanted ones: the key of one, and a full name.
fn select(
    session: &Session,
    binary: &Binary,
    wanted: &BTreeSet<(Option<PathBuf>, &str)>,
) -> Result<Vec<(String, String)>, Fault> {
    let compiled = layout::compiled_files(binary)?;
    let mut wanted: Vec<_> = wanted.iter().collect();
    wanted.retain(|(file, _)| file.as_ref().is_none_or(|file| compiled.contains(file)));
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let listed = session.list(binary)?;
    wanted.retain(|(file, name)| {
        let mut readings = readings(binary, name).into_iter();
        file.is_some()
            || readings.any(|own| listed.contains(&own) || below(&listed, &own).next().is_some())
    });
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let layout = Layout::read(&binary.source, &compiled);
    let mut selected = Vec::new();
    for (file, name) in wanted {
        let full_names = match file {
            Some(file) => layout.full_names(file, name),
            None => readings(binary, name),
        };
        for full in &full_names {
            for test in listed
                .get(full)
                .into_iter()
                .chain(cases(&listed, &layout, full))
            {
                selected.push((key(file.as_deref(), name), test.clone()));
            }
        }
    }
    Ok(selected)
}

/// A name may start with its crate's, which tells namesakes in a workspace apart.
fn readings(binary: &Binary, name: &str) -> Vec<String> {
    let inside = name.strip_prefix(&format!("{}::", binary.name));
    inside.into_iter().chain([name]).map(String::from).collect()
}

fn below<'a>(
    listed: &'a BTreeSet<String>,
    name: &str,
) -> impl Iterator<Item = &'a String> + use<'a> {
    // `;` is the character after `:`.
    listed.range(format!("{name}::")..format!("{name}:;"))
}

/// The tests that rstest made of a function: `NAME::case_1_empty`, `NAME::size_2_10`. There are
/// none if `NAME` is a module that somebody wrote.
fn cases<'a>(listed: &'a BTreeSet<String>, layout: &Layout, name: &str) -> Vec<&'a String> {
    let all: Vec<&String> = below(listed, name).collect();
    let is_numbered = |case: &&String| {
        let mut words = case[name.len()..].split([':', '_']);
        words.any(|word| word.parse::<usize>().is_ok())
    };
    if layout.has_module(name) || !all.iter().all(is_numbered) {
        return Vec::new();
    }
    all
}

impl Batch {
    /// Whether every one of `tests` ran and passed.
    pub fn observe(&self, tests: &[RustTest], root: &Path) -> Observation {
        let mut problems = Vec::new();
        let mut output = String::new();
        for test in tests {
            let Some(results) = self.0.get(&key(file_of(test, root).as_deref(), &test.name)) else {
                problems.push(format!("no test named `{}` ran", test.name));
                continue;
            };
            let has_namesakes = results.iter().any(|own| own.owner != results[0].owner);
            for result in results {
                let (word, problem) = match result.outcome {
                    Outcome::Passed => ("ok", None),
                    Outcome::Failed => ("FAILED", Some("failed")),
                    Outcome::Ignored => ("ignored", Some("is ignored")),
                    Outcome::Unfinished => ("unfinished", Some("did not finish")),
                };
                let name = &result.name;
                output += &format!("test {name} ... {word}\n{}", result.output);
                let place = if has_namesakes {
                    format!(" in `{}`", result.owner)
                } else {
                    String::new()
                };
                problems.extend(problem.map(|problem| format!("`{name}` {problem}{place}")));
            }
        }
        Observation {
            present: Some(problems.is_empty()),
            detail: problems.join("; "),
            output: Some(output),
            ..Observation::default()
        }
    }
}
