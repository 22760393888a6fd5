//! Runs named Rust tests, all in one `cargo test`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::process::{self, Environment};
use super::{Fault, Observation};
use crate::plan::model::check::RustTest;

/// What one `cargo test` reported.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Batch {
    results: Vec<TestResult>,
    /// What cargo printed, which explains a test that has no result.
    log: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct TestResult {
    /// The source file at the root of its test binary.
    target: PathBuf,
    name: String,
    /// `ok`, `FAILED` or `ignored`.
    outcome: String,
}

/// The modules that lead from a crate's root folder to a file.
fn modules(file: &Path) -> Vec<String> {
    let mut parts: Vec<String> = file
        .with_extension("")
        .iter()
        .map(|part| part.to_string_lossy().into_owned())
        .collect();
    parts.pop_if(|last| last == "mod");
    parts
}

/// Every full name that the test could have: which is right depends on the binary that holds it.
fn candidates(test: &RustTest) -> Vec<String> {
    let modules = test
        .file
        .as_deref()
        .map(Path::new)
        .map(modules)
        .unwrap_or_default();
    (0..=modules.len())
        .map(|from| {
            modules[from..]
                .iter()
                .chain([&test.name])
                .cloned()
                .collect::<Vec<_>>()
                .join("::")
        })
        .collect()
}

impl TestResult {
    /// A namesake in another file or crate is no evidence.
    fn is(&self, test: &RustTest, root: &Path) -> bool {
        let Some(file) = test
            .file
            .as_ref()
            .map(|file| root.join(file))
            .filter(|file| *file != self.target)
        else {
            return self.name == test.name;
        };
        let inside = self
            .target
            .parent()
            .and_then(|folder| file.strip_prefix(folder).ok());
        inside.is_some_and(|inside| {
            self.name == format!("{}::{}", modules(inside).join("::"), test.name)
        })
    }
}

pub fn run(
    environment: &Environment,
    package: &Path,
    arguments: &[String],
    tests: &[RustTest],
    limit: Duration,
) -> Result<Batch, Fault> {
    let names: BTreeSet<String> = tests.iter().flat_map(candidates).collect();
    let has_package = arguments.iter().any(|argument| {
        argument.starts_with("-p") || argument.starts_with("--package") || argument == "--workspace"
    });
    // One stream keeps each result beside the binary that gave it.
    let mut command = environment.command("sh");
    command.args([
        "-c",
        r#"exec cargo "$@" 2>&1"#,
        "sh",
        "test",
        "--tests",
        "--no-fail-fast",
        "--color=never",
    ]);
    command.arg("--message-format=json-render-diagnostics");
    if !has_package {
        command.arg("--workspace");
    }
    command.args(arguments);
    command
        .args(["--", "--exact"])
        .args(names)
        .env("CARGO_TERM_QUIET", "false")
        .env("CARGO_TERM_VERBOSE", "false")
        .env_remove("RUST_TEST_NOCAPTURE");
    if !environment.root.join("Cargo.toml").exists() {
        command.current_dir(package);
    }
    let done = process::run(command, None, limit)?;
    if done.code == 127 {
        return Err(Fault::no_tool("cargo"));
    }
    let batch = Batch::read(&done.stdout);
    if done.code != 0 && batch.results.is_empty() {
        return Err(Fault::new("the Rust tests could not be built or run").output(batch.log));
    }
    Ok(batch)
}

impl Batch {
    fn read(printed: &str) -> Self {
        let mut batch = Self::default();
        let mut targets = HashMap::new();
        let mut target = PathBuf::new();
        // What a failing test printed comes after the results, and may look like one.
        let mut in_results = false;
        for line in printed.lines() {
            if line.starts_with(r#"{"reason":"#) {
                let message: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
                if let (Some(binary), Some(source)) = (
                    message["executable"].as_str(),
                    message["target"]["src_path"].as_str(),
                ) {
                    targets.insert(
                        file_name(binary),
                        Path::new(source).canonicalize().unwrap_or_default(),
                    );
                }
                continue;
            }
            if let Some(binary) = line
                .trim_start()
                .strip_prefix("Running ")
                .and_then(|rest| targets.get(&file_name(rest.strip_suffix(')')?)))
            {
                (target, in_results) = (binary.clone(), true);
            } else if line == "failures:" {
                in_results = false;
            } else if in_results
                && let Some((name, outcome)) = line
                    .strip_prefix("test ")
                    .and_then(|rest| rest.split_once(" ... "))
            {
                let name = name
                    .trim_end_matches(" - should panic")
                    .trim_end()
                    .to_owned();
                batch.results.push(TestResult {
                    target: target.clone(),
                    name,
                    outcome: outcome.into(),
                });
            }
            batch.log.extend([line, "\n"]);
        }
        batch
    }

    /// Whether every one of `tests` ran and passed.
    pub fn observe(&self, tests: &[RustTest], root: &Path) -> Observation {
        let mut problems = Vec::new();
        let mut output = String::new();
        for test in tests {
            let results: Vec<&TestResult> = self
                .results
                .iter()
                .filter(|result| result.is(test, root))
                .collect();
            if results.is_empty() {
                problems.push(format!("no test named `{}` ran", test.name));
            }
            for TestResult { name, outcome, .. } in results {
                output += &format!("test {name} ... {outcome}\n");
                if outcome != "ok" {
                    problems.push(format!(
                        "`{name}` {}",
                        if outcome.starts_with("ignored") {
                            "is ignored"
                        } else {
                            "failed"
                        }
                    ));
                    let section = self
                        .log
                        .split(&format!("---- {name} stdout ----\n"))
                        .nth(1)
                        .unwrap_or_default();
                    output += section
                        .split("\n---- ")
                        .next()
                        .and_then(|own| own.split("\nfailures:").next())
                        .unwrap_or_default();
                }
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

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_owned()
}
