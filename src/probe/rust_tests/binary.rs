//! Test binaries: built by cargo, and started just as cargo would start them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::{Outcome, TestResult};
use crate::plan::model::script::quote;
use crate::probe::process::{self, Environment, Finished};
use crate::probe::reaper::Scratch;
use crate::probe::{Fault, FaultKind, decode};

/// With these, cargo starts each binary and no test runs.
const NO_TEST: [&str; 3] = ["--list", "--exact", "mdaccept-no-test"];
/// How many of a binary's last lines explain its early end.
const LAST_LINES: usize = 20;

pub struct Binary {
    pub executable: PathBuf,
    /// The file at the root of its crate.
    pub source: PathBuf,
    pub package: PathBuf,
    /// Its crate's name, as a path in Rust would start.
    pub name: String,
    /// Its variables, any runner and its path, as words for a shell.
    launch: String,
}

/// The processes of one batch, which share a time limit.
pub struct Session<'a> {
    pub environment: &'a Environment,
    pub scratch: Scratch,
    pub start: Instant,
    pub limit: Duration,
}

impl Session<'_> {
    fn finish(&self, command: Command) -> Result<Finished, Fault> {
        let left = self.limit.saturating_sub(self.start.elapsed());
        process::run(command, None, left).map_err(|fault| match fault.kind {
            FaultKind::Timeout => Fault::timeout(self.limit, "commandTimeout").output(fault.output),
            _ => fault,
        })
    }

    pub fn build(&self, package: &Path, arguments: &[String]) -> Result<Vec<Binary>, Fault> {
        let has_package = arguments.iter().any(|argument| {
            argument.starts_with("-p")
                || argument.starts_with("--package")
                || argument == "--workspace"
        });
        // `-vv` shows how each binary is started. It shows much else, which no pipe's limit allows.
        let log = self.scratch.path().join("cargo");
        let mut command = self.environment.command("sh");
        command
            .args(["-c", r#"exec cargo "$@" 2>"$0""#])
            .arg(&log)
            .args(["test", "-vv", "--tests", "--no-fail-fast", "--color=never"])
            .arg("--message-format=json-render-diagnostics");
        if !has_package {
            command.arg("--workspace");
        }
        command.args(arguments).arg("--").args(NO_TEST);
        if !self.environment.root.join("Cargo.toml").exists() {
            command.current_dir(package);
        }
        let done = self.finish(command)?;
        if done.code == 127 {
            return Err(Fault::no_tool("cargo"));
        }
        let log = decode(&std::fs::read(log)?, None);
        let launches = launches(&log);
        let binaries: Vec<Binary> = done
            .stdout
            .lines()
            .filter_map(|line| Binary::read(line, &launches))
            .collect();
        if done.code != 0 && binaries.is_empty() {
            return Err(Fault::new("the Rust tests could not be built or run").output(errors(&log)));
        }
        Ok(binaries)
    }

    fn command(&self, binary: &Binary, redirection: &str) -> Command {
        let mut command = self.environment.command("sh");
        command
            .args([
                "-c",
                &format!(r#"exec env {} "$@" {redirection}"#, binary.launch),
                "sh",
            ])
            .current_dir(&binary.package)
            .env_remove("RUST_TEST_NOCAPTURE");
        command
    }

    /// The names of its tests. A binary with no harness has none.
    pub fn list(&self, binary: &Binary) -> Result<BTreeSet<String>, Fault> {
        let mut command = self.command(binary, "");
        command.arg("--list");
        let listed = self.finish(command)?.stdout;
        let names = listed
            .lines()
            .filter_map(|line| line.strip_suffix(": test"));
        Ok(names.map(str::to_owned).collect())
    }

    /// A result for each of `names`. They come from the harness's log, which no test writes to.
    pub fn run(
        &self,
        binary: &Binary,
        names: &BTreeSet<&str>,
    ) -> Result<HashMap<String, TestResult>, Fault> {
        let path = self.scratch.path().join("results");
        std::fs::write(&path, "")?;
        let mut command = self.command(binary, "2>&1");
        command
            .arg("--logfile")
            .arg(&path)
            .arg("--exact")
            .args(names);
        let done = self.finish(command)?;
        let log = decode(&std::fs::read(path)?, None);
        let outcomes = outcomes(&log);
        // As when a runner finds a leak: something is wrong, and no one test is to blame.
        let is_unexplained = done.code != 0
            && names
                .iter()
                .all(|name| matches!(outcomes.get(name), Some(Outcome::Passed | Outcome::Ignored)));
        let sections = sections(&done.stdout);
        let ending = ending(&done);
        let mut results = HashMap::new();
        for &name in names {
            let (outcome, output) = match outcomes.get(name) {
                None => (Outcome::Unfinished, ending.as_str()),
                Some(Outcome::Passed) if is_unexplained => (Outcome::Failed, ending.as_str()),
                Some(Outcome::Failed) => (Outcome::Failed, *sections.get(name).unwrap_or(&"")),
                Some(other) => (*other, ""),
            };
            let result = TestResult {
                name: name.to_owned(),
                owner: binary.name.clone(),
                outcome,
                output: output.to_owned(),
            };
            results.insert(name.to_owned(), result);
        }
        Ok(results)
    }
}

impl Binary {
    /// From one of cargo's messages, if that is about a test binary which it went on to start.
    fn read(line: &str, launches: &[&str]) -> Option<Self> {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let executable = Path::new(message["executable"].as_str()?);
        let name = format!("/{}", executable.file_name()?.to_str()?);
        let launch = launches
            .iter()
            .find(|launch| launch.trim_end_matches('\'').ends_with(&name))?;
        let source = Path::new(message["target"]["src_path"].as_str()?);
        Some(Self {
            executable: executable.to_owned(),
            source: source.to_owned(),
            package: Path::new(message["manifest_path"].as_str()?)
                .parent()?
                .to_owned(),
            name: message["target"]["name"].as_str()?.replace('-', "_"),
            launch: (*launch).to_owned(),
        })
    }
}

/// The commands with which cargo started test binaries, without their arguments. A variable's value
/// may span lines.
fn launches(log: &str) -> Vec<&str> {
    let end = format!(" {}`\n", NO_TEST.map(quote).join(" "));
    log.split("     Running `")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once(&end)?.0))
        .collect()
}

/// cargo's log from its first error on, without the commands that it ran.
fn errors(log: &str) -> String {
    let mut lines: Vec<&str> = log.lines().collect();
    lines.retain(|line| !line.contains("`CARGO="));
    let first = lines.iter().position(|line| line.starts_with("error"));
    lines[first.unwrap_or(0)..].join("\n")
}

/// Reads libtest's `ok NAME` and `failed: WHY NAME`, and libtest-mimic's `test NAME ... ok`.
fn outcomes(log: &str) -> HashMap<&str, Outcome> {
    let mut outcomes = HashMap::new();
    // A reason may span lines, of which the last ends with the name.
    let mut open = Outcome::Failed;
    for line in log.lines().take_while(|line| *line != "failures:") {
        let mimic = line
            .strip_prefix("test ")
            .and_then(|rest| rest.split_once(" ... "));
        let (name, word) = match mimic {
            Some((name, word)) => (name.trim_end(), word),
            None => (
                line.rsplit(' ').next().unwrap_or(line),
                line.split(' ').next().unwrap_or(line),
            ),
        };
        match word.trim_end_matches(':') {
            "ok" => {
                outcomes.insert(name, Outcome::Passed);
                continue;
            }
            "ignored" => open = Outcome::Ignored,
            "failed" | "FAILED" => open = Outcome::Failed,
            _ => {}
        }
        // The last word of a reason's first line may happen to be the name of a test that passed.
        if outcomes.get(name) != Some(&Outcome::Passed) {
            outcomes.insert(name, open);
        }
    }
    outcomes
}

/// What libtest captured of each test that failed.
fn sections(printed: &str) -> HashMap<&str, &str> {
    let mut sections = HashMap::new();
    for section in printed.split("\n---- ").skip(1) {
        if let Some((name, rest)) = section.split_once(" stdout ----\n") {
            sections.insert(name, rest.split("\nfailures:").next().unwrap_or(rest));
        }
    }
    sections
}

fn ending(done: &Finished) -> String {
    let lines: Vec<&str> = done.stdout.lines().collect();
    let last = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
    format!("{last}\nthe test binary exited with {}\n", done.code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_log_are_read() {
        let libtest =
            "ok a\nignored: as slow as a\n  on CI b\nfailed: no panic\n  at all c\nfailed d\n";
        let mimic = "\nrunning 4 tests\ntest a  ... ok\ntest b  ... ignored\ntest c  ... FAILED\n\
            test d ... FAILED\n\nfailures:\n\n---- c ----\ntest c ... ok\n";
        for log in [libtest, mimic] {
            let outcomes = outcomes(log);
            assert_eq!(
                ["a", "b", "c", "d"].map(|name| outcomes[name]),
                [
                    Outcome::Passed,
                    Outcome::Ignored,
                    Outcome::Failed,
                    Outcome::Failed
                ]
            );
        }
    }
}
