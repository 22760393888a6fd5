//! A shell script, and what is demanded of each command in it.

use std::ops::Range;

use super::disk::Input;
use super::reason::Doubt;

/// A script, and what is demanded of each command in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    pub source: String,
    pub input: Option<Input>,
    pub commands: Vec<Command>,
    /// Variables that must be set. Empty if the script reads others' definitions; then the shell
    /// itself is strict.
    pub variables: Vec<String>,
    pub sources_files: bool,
    pub starts_background: bool,
    pub may_exit_1: bool,
    /// Whether it proves something by what it prints, even if no command of substance runs.
    pub judged_by_output: bool,
    /// Reasons why success would not prove the claim.
    pub doubts: Vec<Doubt>,
    pub required: Vec<Required>,
    /// Where it runs, relative to the root.
    pub folder: String,
    /// Whether one run serves every trial that has this command.
    pub shared: bool,
    /// For a transcript, its commands. Then stdout and stderr are one stream.
    pub turns: Vec<Turn>,
}

/// One command of a transcript.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// Where it starts in the source.
    pub start: usize,
    /// Whether the commands after it must not run if it fails.
    pub is_vital: bool,
}

impl Script {
    pub fn uses_curl(&self) -> bool {
        self.commands.iter().any(|command| command.curl.is_some())
    }
}

/// What the claims ask of a script, as far as that changes its commands' duties.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wants {
    /// Whether the stated exit code is 0, if one is stated.
    pub exit: Option<bool>,
    /// Words that must be printed.
    pub texts: Vec<String>,
    pub counted: bool,
    pub nothing: bool,
    /// No errors or no warnings.
    pub quiet: bool,
    /// It is only said to build, so a test runner need not run tests.
    pub compiles: bool,
}

/// Commands, by index, of which one has to run if any of their block does.
#[derive(Clone, Debug, PartialEq)]
pub struct Required {
    pub block: Range<usize>,
    pub checks: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub text: String,
    pub program: String,
    pub hook: Hook,
    pub duty: Duty,
    pub decisive: bool,
    pub substance: bool,
    pub strength: Strength,
    pub predicate: bool,
    pub search: bool,
    pub is_filter: bool,
    pub curl: Option<CurlUse>,
    pub runner: Option<Runner>,
    /// Whether it is a runner that has to be asked to name the tests that it skips.
    pub hides_skips: bool,
    /// A runner's name filters, each of which has to find a test.
    pub filters: Vec<String>,
    /// Whether its output is kept, wherever the script sends it.
    pub recorded: bool,
    pub may_be_cut_short: bool,
    /// Whether it reads on after it is done, so that the stage before it ends with a status of its
    /// own.
    pub drains: bool,
}

/// How much a check's success says, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It succeeds on output that only a reader can judge.
    Shows,
    /// It fails unless something is there.
    Finds,
    /// It fails unless something holds, which may be an absence.
    Decides,
    /// It runs tests.
    Tests,
}

/// How a script uses curl, as far as that changes how its response is captured and judged.
#[derive(Clone, Debug, PartialEq)]
pub struct CurlUse {
    pub prints_headers: bool,
    pub follows: bool,
    /// Whether all that it prints is the status, and the script compares that with something.
    pub status_is_tested: bool,
    pub unpacks: bool,
    pub drops_error_body: bool,
    /// The format of what it prints after the body.
    pub write_out: String,
    pub dumps_headers: bool,
    pub saves_body: bool,
    pub limits_time: bool,
    pub retries: bool,
    /// Whether `-f` is given, so that its exit code is meant to be about the status.
    pub judges_status: bool,
    /// Whether it may be there to set a later request up, so that a status stated for that one need
    /// not hold.
    pub prepares: bool,
}

/// Where a command's status can be recorded.
#[derive(Clone, Debug, PartialEq)]
pub enum Hook {
    /// By a function put before its name.
    Before(usize),
    Around(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    Succeed,
    /// Answer no: a missing tool, a missing file or a crash is not a no.
    Fail,
    /// Answer yes or no.
    Answer,
    /// Give the exit code that the claims state.
    Stated,
    Free,
}

/// How sure it is that a command runs tests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    /// A test runner, which has to show that it ran a test.
    Direct,
    /// A script such as `npm test`, which may run anything.
    Script,
    /// Any other program, which counts as a runner if it prints what one does.
    Possible,
}

/// One shell word that stands for exactly `text`.
pub fn quote(text: &str) -> String {
    let safe = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_./:=@,+%".contains(&byte));
    if safe {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
