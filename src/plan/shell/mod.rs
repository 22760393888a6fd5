//! Shell commands: their syntax, what kind of answer they give, and what each of their parts must
//! do.

pub mod blank;
pub mod curl;
mod duty;
mod errand;
mod named;
mod parser;
pub mod placeholder;
mod program;
mod runner;
mod strength;
mod syntax;
mod traits;
mod word;

pub use super::model::script::Wants;
use super::model::script::{Duty, Script};

pub use named::names;
pub use program::{is_builtin, is_known};
pub use syntax::{Comment, Stage, Syntax};
pub use traits::{Search, Traits};

impl Script {
    pub fn new(syntax: &Syntax, wants: &Wants) -> Self {
        let assignment = duty::Assignment::new(syntax, wants);
        let sources_files = assignment
            .commands
            .iter()
            .any(|command| matches!(command.program.as_str(), "source" | "." | "eval"));

        Self {
            source: syntax.source.clone(),
            input: None,
            variables: syntax
                .variables
                .iter()
                .filter(|name| !is_set_by_shell(name))
                .filter(|_| !sources_files)
                .cloned()
                .collect(),
            sources_files,
            starts_background: assignment.starts_background,
            may_exit_1: assignment.may_exit_1,
            judged_by_output: !wants.texts.is_empty(),
            doubts: assignment.doubts,
            required: assignment.required,
            commands: assignment.commands,
            folder: String::new(),
            shared: false,
            turns: Vec::new(),
        }
    }
}

fn is_set_by_shell(name: &str) -> bool {
    const SHELL_OWN: &[&str] = &[
        "PWD",
        "OLDPWD",
        "RANDOM",
        "SECONDS",
        "LINENO",
        "UID",
        "EUID",
        "PPID",
        "HOSTNAME",
        "OSTYPE",
        "IFS",
        "REPLY",
        "PIPESTATUS",
    ];
    SHELL_OWN.contains(&name)
        || name.starts_with("BASH")
        || name.starts_with(|c: char| c.is_ascii_digit())
}

/// The quotation mark that is open at each point of a script, as far as a scan can tell.
#[derive(Default)]
pub struct Quoting {
    pub open: Option<char>,
    escaped: bool,
}

impl Quoting {
    /// The mark that is still open at the end of `text`.
    pub fn open_after(text: &str) -> Option<char> {
        let mut quoting = Self::default();
        for c in text.chars() {
            quoting.advance(c);
        }
        quoting.open
    }

    pub fn advance(&mut self, c: char) {
        match (self.open, c) {
            _ if std::mem::take(&mut self.escaped) => {}
            (None | Some('"'), '\\') => self.escaped = true,
            (None, '\'' | '"') => self.open = Some(c),
            (Some(open), _) if open == c => self.open = None,
            _ => {}
        }
    }
}

/// Undoes what Markdown and word processors do to a command: prompts, curly quotes and escaped
/// backticks.
pub fn tidy(command: &str) -> String {
    let command = command.trim();
    let command = if command.starts_with("$ ") {
        command
            .lines()
            .map(|line| line.strip_prefix("$ ").unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n")
    } else {
        command.to_owned()
    };
    if command.is_ascii() && !command.contains("\\`") {
        return command;
    }
    let mut tidy = String::new();
    let mut quoting = Quoting::default();
    let mut curly = false;
    let mut chars = command.chars().peekable();
    while let Some(c) = chars.next() {
        curly = if quoting.open.is_none() {
            !c.is_ascii()
        } else {
            curly
        };
        let c = match c {
            '“' | '”' if curly => '"',
            '‘' | '’' if curly => '\'',
            '\\' if quoting.open == Some('\'') && chars.peek() == Some(&'`') => continue,
            _ => c,
        };
        quoting.advance(c);
        tidy.push(c);
    }
    tidy
}
