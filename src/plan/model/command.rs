//! A check as a shell command that shows what its claims are about.

use super::boundary::is_in_name;
use super::check::{Action, Assertion, Check, Claim, Subject};
use super::describe::shell_word;
use super::disk::{Files, Holding};
use super::json::Json;
use super::script::quote;
use super::template::{Piece, Template};
use super::value::{Path, Segment, Test};

impl Check {
    /// What it does, for a listing or a report.
    pub fn command(&self) -> String {
        match &self.action {
            Action::File(path) => {
                let mut looks: Vec<String> =
                    self.claims.iter().map(|claim| look(path, claim)).collect();
                looks.retain(|look| !look.starts_with("ls "));
                looks.dedup();
                match &looks[..] {
                    [] => self.action.to_string(),
                    [only] => only.clone(),
                    _ => format!("cat {}", path_word(path)),
                }
            }
            _ => match self.claims.first() {
                Some(claim) => self.command_for(claim),
                None => self.action.to_string(),
            },
        }
    }

    /// The same for one of its claims.
    pub fn command_for(&self, claim: &Claim) -> String {
        match (&self.action, &claim.assertion) {
            (Action::File(path), _) => look(path, claim),
            (Action::Folder(path), Assertion::Holding(holding)) => search(path, holding),
            _ => self.action.to_string(),
        }
    }
}

/// A path as one word, in which the shell still expands `~`.
pub fn path_word(path: &Template) -> String {
    if let [Piece::Literal(first), later @ ..] = &path.0[..] {
        if let Some(rest) = first.strip_prefix("~/") {
            let pieces = [&[Piece::Literal(format!("/{rest}"))], later].concat();
            return format!("\"$HOME\"{}", shell_word(&Template(pieces)));
        }
        if first.starts_with('-') {
            return format!("./{}", shell_word(path));
        }
    }
    shell_word(path)
}

/// Commands as one, whose `cd`, `export` and `exit` do not reach the shell that it is pasted into.
pub fn subshell(commands: &str) -> String {
    // A comment or a here-document would swallow the bracket.
    if commands.contains(['\n', '#']) || commands.starts_with('(') {
        format!("(\n{}\n)", commands.trim_end())
    } else {
        format!("({commands})")
    }
}

fn look(path: &Template, claim: &Claim) -> String {
    let path = path_word(path);
    match &claim.assertion {
        Assertion::Holds(Subject::Entry | Subject::Change, _) | Assertion::Effect(_) => {
            format!("ls -ld {path}")
        }
        Assertion::Holds(Subject::Bytes, _) => format!("wc -c {path}"),
        // `wc -l` misses a last line that has no end.
        Assertion::Holds(Subject::Lines, Test::Length(_)) => format!("grep -c '' {path}"),
        Assertion::Likeness(likeness) => format!("diff -rs {} {path}", path_word(&likeness.file)),
        Assertion::Jq(filter) => format!("jq {} {path}", quote(filter)),
        _ => format!("cat {path}"),
    }
}

fn search(folder: &Template, holding: &Holding) -> String {
    let folder = path_word(folder);
    let patterns = grep_patterns(&holding.test);
    match (holding.files, patterns) {
        (Files::Some, _) if holding.name.is_some() => format!("ls -RA {folder}"),
        (Files::Some, Some(patterns)) => format!("grep -Rc {patterns} {folder}"),
        (Files::Every, Some(patterns)) if !matches!(holding.test, Test::All(_)) => {
            format!("grep -RL {patterns} {folder}")
        }
        (Files::Every, Some(patterns)) => format!("grep -Rc {patterns} {folder}"),
        (Files::None, Some(patterns)) => format!("grep -Rni {patterns} {folder}"),
        (_, None) => format!("grep -Rn '' {folder}"),
    }
}

/// grep's options for the texts that a test looks for, if it looks for nothing else.
pub fn grep_patterns(test: &Test) -> Option<String> {
    let mut options = String::from("-F");
    for part in test.parts() {
        match part {
            Test::All(_) | Test::Any(_) => {}
            Test::Contains(text) | Test::Words(text) | Test::Line(text) if !text.contains('\n') => {
                options += &format!(" -e {}", quote(text));
            }
            _ => return None,
        }
    }
    Some(options)
}

/// A path as jq spells it.
pub fn jq_path(path: &Path) -> String {
    let mut filter = String::new();
    for segment in path {
        filter += &match segment {
            Segment::Key(key) if is_identifier(key) => format!(".{key}"),
            Segment::Key(key) => format!(".{}", Json::String(key.clone())),
            Segment::Index(index) => format!("[{index}]"),
            Segment::Every => "[]".into(),
        };
    }
    if !filter.starts_with('.') {
        filter.insert(0, '.');
    }
    filter
}

fn is_identifier(key: &str) -> bool {
    key.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && key.chars().all(is_in_name)
}
