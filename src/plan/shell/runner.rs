//! Which commands run tests, and which tests they ask for.

use super::syntax::Stage;
use crate::plan::model::script::Runner;

/// With one of these, a test runner runs no tests.
const INFORMS: &[&str] = &[
    "--help",
    "-h",
    "--version",
    "-V",
    "install",
    "add",
    "show",
    "--list",
    "list",
    "ls",
    "--collect-only",
    "--listTests",
];
const LAUNCHERS: &[&str] = &[
    "npx",
    "bunx",
    "pnpm",
    "yarn",
    "exec",
    "run",
    "-m",
    "--no-install",
    "--",
];
/// Options of libtest that take a value.
const VALUED: &[&str] = &[
    "--skip",
    "--test-threads",
    "--format",
    "--color",
    "--logfile",
    "-Z",
];

impl Stage {
    pub fn runner(&self) -> Option<Runner> {
        let call = self.call();
        if self.is_talk()
            || self.is_predicate()
            || self.is_filter()
            || self.is_chore()
            || matches!(self.program(), "ls" | "find" | "git" | "pip")
        {
            return None;
        }
        let words: Vec<&str> = call
            .iter()
            .map(|word| word.rsplit('/').next().unwrap_or(word))
            .filter(|word| !word.starts_with('+'))
            .collect();
        if words.iter().any(|word| INFORMS.contains(word)) {
            return None;
        }
        if (0..words.len()).any(|at| starts_runner(&words, at)) {
            return Some(Runner::Direct);
        }
        let script = matches!(
            self.program(),
            "npm" | "pnpm" | "yarn" | "bun" | "make" | "just" | "tox"
        ) && words.iter().any(|word| names_tests(word));
        if script { Some(Runner::Script) } else { None }
    }

    /// The filters that `cargo test` passes on to libtest, which is content if any one of them
    /// matches.
    pub fn test_filters(&self) -> Vec<String> {
        let call = self.call();
        let passed_on = call
            .iter()
            .position(|word| *word == "--")
            .filter(|_| call.starts_with(&["cargo", "test"]));
        call[passed_on.unwrap_or(call.len())..]
            .windows(2)
            .filter(|pair| is_test_filter(pair[0], pair[1]))
            .map(|pair| pair[1].to_owned())
            .collect()
    }
}

/// Whether the call of a test runner starts at `at`.
fn starts_runner(words: &[&str], at: usize) -> bool {
    match words[at..] {
        ["cargo", ..] => words[at + 1..]
            .iter()
            .find(|word| !word.starts_with('-'))
            .is_some_and(|word| matches!(*word, "test" | "t" | "nextest")),
        ["go" | "playwright", "test", ..] | ["node", "--test", ..] | ["-m", "unittest", ..] => true,
        ["pytest" | "jest" | "vitest", ..] => {
            at == 0 || LAUNCHERS.contains(&words[at - 1]) || words[0] == "docker"
        }
        _ => false,
    }
}

fn names_tests(word: &str) -> bool {
    matches!(word, "test" | "tests" | "t") || word.starts_with("test:") || word.starts_with("test-")
}

fn is_test_filter(previous: &str, word: &str) -> bool {
    !word.starts_with('-') && !word.contains('$') && !VALUED.contains(&previous)
}
