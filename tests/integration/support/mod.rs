//! Scratch projects, and the binary run in them.

pub mod app;
pub mod cargo;
pub mod cases;
pub mod raw;
pub mod server;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mdaccept");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Project {
    folder: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Ran {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        holds(&self.all(), parts);
        self
    }

    #[track_caller]
    pub fn never_says(self, parts: &[&str]) -> Self {
        lacks(&self.all(), parts);
        self
    }

    #[track_caller]
    pub fn trials(&self) -> Vec<Value> {
        let report: Value = serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON: {}", self.all()));
        report["trials"].as_array().unwrap().clone()
    }

    /// One field of every trial, joined by spaces.
    #[track_caller]
    pub fn column(&self, field: &str) -> String {
        self.trials()
            .iter()
            .map(|trial| trial[field].as_str().unwrap_or("-"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[track_caller]
    pub fn verdicts(self, wanted: &str) -> Self {
        assert_eq!(self.column("verdict"), wanted, "{}", self.column("reason"));
        self
    }
}

#[track_caller]
pub fn holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "`{part}` is in:\n{text}");
    }
}

pub fn criteria(items: &[&str]) -> String {
    format!(
        "## Acceptance Criteria\n\n{}",
        items
            .iter()
            .map(|item| format!("- [ ] {item}\n"))
            .collect::<String>()
    )
}

pub fn uat_test(id: &str, command: &str, expected: &str) -> String {
    format!(
        "### {id}: Case\n- **Command**:\n  ```bash\n  {command}\n  ```\n\
         - **Expected Result**: {expected}\n- [ ] Pass\n\n"
    )
}

impl Project {
    pub fn new() -> Self {
        Self {
            folder: tempfile::Builder::new()
                .prefix("project")
                .tempdir()
                .unwrap(),
            variables: Vec::new(),
        }
    }

    pub fn with(self, path: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    /// A copy of a folder in `examples/`.
    pub fn example(name: &str) -> Self {
        let project = Self::new();
        for (path, text) in files(format!("{CHECKOUT}/examples/{name}").as_ref()) {
            project.write(&path, text);
        }
        project
    }

    pub fn with_program(self, name: &str, script: &str) -> Self {
        let path = format!("target/debug/{name}");
        self.write(&path, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(
            self.path(&path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        self
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Commits all that is there, in a new repository if need be.
    pub fn commit(self, message: &str) -> Self {
        let identity = [
            "-c",
            "user.name=tester",
            "-c",
            "user.email=tester@example.invalid",
        ];
        for arguments in [
            &["init", "-q", "-b", "main"][..],
            &["add", "-A"],
            &["commit", "-q", "--allow-empty", "-m", message],
        ] {
            self.tool("git", &[&identity, arguments].concat()).exits(0);
        }
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().canonicalize().unwrap().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).exists()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        holds(&self.read(path), &[old]);
        self.write(path, self.read(path).replace(old, new));
    }

    /// Every file outside `.git` and `target`.
    pub fn tree(&self) -> BTreeMap<String, String> {
        files(&self.path(""))
    }

    /// A command that inherits nothing which could steer it to another host or another run.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        const FOREIGN: [&str; 13] = [
            "MDACCEPT_",
            "GITHUB_",
            "GH_",
            "GITLAB_",
            "CC_",
            "VERCEL",
            "NEXTEST",
            "__NEXTEST",
            "CARGO_TARGET_DIR",
            "CARGO_PKG_",
            "CARGO_MANIFEST_",
            "OUT_DIR",
            "RUST_TEST_",
        ];
        let mut command = Command::new(program);
        for (name, _) in std::env::vars()
            .filter(|(name, _)| FOREIGN.iter().any(|prefix| name.starts_with(prefix)))
        {
            command.env_remove(name);
        }
        command
            .env("GITHUB_API_URL", server::closed_url())
            .env("GH_CONFIG_DIR", self.path("no-gh"));
        command
            .args(arguments)
            .current_dir(self.path(""))
            .envs(self.variables.iter().cloned());
        command
    }

    pub fn tool(&self, program: &str, arguments: &[&str]) -> Ran {
        self.command(program, arguments)
            .output()
            .unwrap_or_else(|error| panic!("{program}: {error}"))
            .into()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.tool(BINARY, arguments)
    }

    pub fn json(&self, arguments: &[&str]) -> Ran {
        self.run(&[&["run", "--format", "json"], arguments].concat())
    }

    pub fn list(&self, arguments: &[&str]) -> Ran {
        self.run(&[&["list", "--format", "json"], arguments].concat())
    }

    /// Runs a table whose rows are `verdict | criterion` or `verdict | command ==> expected
    /// result`.
    ///
    /// `open` is `manual` or `partial`. `⏎` is a line break, and `steps :: ` may lead a command.
    #[track_caller]
    pub fn judges(&self, table: &str) {
        let rows: Vec<(&str, &str)> = table
            .lines()
            .filter_map(|row| row.trim().split_once(" | "))
            .collect();
        for (index, (_, case)) in rows.iter().enumerate() {
            let case = case.replace('⏎', "\n  ");
            let text = match case.split_once(" ==> ") {
                None => criteria(&[&case]),
                Some((command, expected)) => match command.split_once(" :: ") {
                    None => uat_test("UAT-1", command, expected),
                    Some((steps, command)) => uat_test("UAT-1", command, expected).replace(
                        "- **Command",
                        &format!("- **Steps**:\n  1. {steps}\n- **Command"),
                    ),
                },
            };
            self.write(&format!("uat/case-{index:03}.md"), text);
        }
        let trials = self.json(&["--jobs", "4"]).trials();
        assert_eq!(trials.len(), rows.len());
        let wrong: String = rows
            .iter()
            .zip(&trials)
            .filter_map(|((wanted, case), trial)| mismatch(wanted, case, trial))
            .collect();
        assert!(wrong.is_empty(), "\n{wrong}");
    }
}

fn mismatch(wanted: &str, case: &str, trial: &Value) -> Option<String> {
    let verdict = trial["verdict"].as_str().unwrap();
    let is_right = wanted.trim() == verdict
        || wanted.trim() == "open" && matches!(verdict, "manual" | "partial");
    if is_right {
        return None;
    }
    Some(format!(
        "wanted {wanted}, got {verdict}: {case}\n    {}\n",
        trial["reason"]
    ))
}

pub fn files(root: &Path) -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in folder
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            if !path.is_dir() {
                let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
                found.insert(path.strip_prefix(root).unwrap().display().to_string(), text);
            } else if !path.ends_with(".git") && !path.ends_with("target") {
                folders.push(path);
            }
        }
    }
    found
}

/// Waits for something that another process does. The limit only ends a test that has failed.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "it never happened that {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn is_running(pid: &str) -> bool {
    let state = Ran::from(
        Command::new("ps")
            .args(["-o", "stat=", "-p", pid.trim()])
            .output()
            .unwrap(),
    )
    .stdout;
    !state.trim().is_empty() && !state.trim().starts_with('Z')
}

pub fn signal(name: &str, pid: impl ToString) {
    assert!(
        Command::new("kill")
            .args(["-s", name, pid.to_string().trim()])
            .status()
            .unwrap()
            .success()
    );
}

pub fn today() -> String {
    time::OffsetDateTime::now_utc().date().to_string()
}
