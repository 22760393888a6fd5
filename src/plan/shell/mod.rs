//! Shell commands: their syntax, what kind of answer they give, and what each of their parts must do.

pub mod curl;
mod duty;
mod parser;
mod program;
mod syntax;
mod word;

use super::model::script::{Command, CurlUse, Hook};
pub use super::model::script::{Duty, Script};

pub use program::{is_builtin, is_known};
pub use syntax::{Stage, Syntax};

/// What the claims ask of a script, as far as that changes its commands' duties.
#[derive(Clone, Debug, Default)]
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

impl Script {
    pub fn new(syntax: &Syntax, wants: &Wants) -> Self {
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
        let assignment = duty::Assignment::new(syntax, wants);
        let sources_files = assignment
            .commands
            .iter()
            .any(|command| matches!(command.program.as_str(), "source" | "." | "eval"));
        let outside = |name: &&String| {
            !SHELL_OWN.contains(&name.as_str())
                && !name.starts_with("BASH")
                && !name.starts_with(|c: char| c.is_ascii_digit())
        };
        Self {
            source: syntax.source.clone(),
            variables: syntax
                .variables
                .iter()
                .filter(outside)
                .filter(|_| !sources_files)
                .cloned()
                .collect(),
            sources_files,
            starts_background: assignment.starts_background,
            may_exit_1: assignment.may_exit_1,
            judged_by_output: !wants.texts.is_empty(),
            doubts: assignment.doubts,
            commands: assignment.commands,
            folder: String::new(),
            shared: false,
        }
    }
}

/// What kind of answer a script gives, which decides how words such as "returns 0" are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub http: bool,
    pub prints_status: bool,
    pub follows: bool,
    /// Whether a later stage changes what curl printed.
    pub piped: bool,
    pub counts: bool,
    pub search: bool,
    /// Whether it searches files, and does nothing else but say what it found.
    pub only_searches: bool,
    /// Whether each line printed is one match.
    pub line_per_match: bool,
    /// Whether the exit code is all that it has to say.
    pub silent: bool,
    pub runner: bool,
    pub only_shows: bool,
    pub mutates: bool,
}

impl Syntax {
    /// The pipeline whose output is the script's answer.
    pub fn last_pipeline(&self) -> &[Stage] {
        let pipelines = || self.block.iter().flat_map(|statement| &statement.pipelines);
        let speaks = |pipeline: &&syntax::Pipeline| {
            pipeline
                .stages
                .iter()
                .any(|stage| !stage.is_talk() && !stage.is_chore())
        };
        pipelines()
            .rfind(speaks)
            .or(pipelines().next_back())
            .map_or(&[], |pipeline| &pipeline.stages)
    }

    pub fn traits(&self) -> Traits {
        let all = self.all_stages();
        let curls: Vec<&&Stage> = all
            .iter()
            .filter(|stage| stage.program() == "curl")
            .collect();
        let last = self.last_pipeline();
        let judged = last.iter().rposition(|stage| !stage.is_filter());
        let search = judged.map(|at| &last[at]).filter(|stage| stage.is_search());
        let after = &last[judged.map_or(0, |at| at + 1)..];
        let tidies = |stage: &&Stage| matches!(stage.program(), "tr" | "xargs" | "awk" | "cut");
        let silent = last.last().is_some_and(|stage| {
            stage.discards_output()
                || stage.is_predicate()
                    && if stage.is_search() {
                        stage.has_flag("q", &["quiet", "silent"])
                    } else {
                        matches!(stage.program(), "" | "test")
                    }
        });
        let replies = all.iter().any(|stage| {
            matches!(stage.program(), "echo" | "printf")
                && last
                    .first()
                    .is_some_and(|first| stage.range.start > first.range.start)
        });
        let whole_lines = |search: &Stage| {
            !search.has_context_lines()
                && !search.has_flag("lLm", &["files-with-matches", "max-count", "json"])
        };
        let looks = |stage: &&Stage| {
            let searches_each = stage.program() == "xargs"
                && stage
                    .call()
                    .iter()
                    .skip(1)
                    .find(|word| !word.starts_with('-'))
                    == Some(&"grep");
            stage.is_predicate()
                || stage.is_filter()
                || stage.is_talk()
                || stage.is_setting()
                || searches_each
        };
        Traits {
            only_searches: all.iter().all(looks) && all.iter().any(|stage| stage.is_search()),
            http: !curls.is_empty(),
            prints_status: curls.iter().any(|curl| {
                curl.has_flag("iID", &["include", "head"])
                    || curl.words.iter().any(|word| word.text.contains("_code}"))
            }),
            follows: curls.iter().any(|curl| curl.has_flag("L", &["location"])),
            piped: !curls.is_empty()
                && (last.len() > 1 || last.first().is_some_and(|stage| stage.program() != "curl")),
            counts: !silent
                && last
                    .iter()
                    .rfind(|stage| !tidies(stage))
                    .is_some_and(Stage::counts),
            search: search.is_some(),
            line_per_match: !silent
                && !replies
                && search.is_some_and(whole_lines)
                && after
                    .iter()
                    .all(|stage| matches!(stage.program(), "sort" | "cat")),
            silent: silent && !replies,
            runner: all.iter().any(|stage| stage.runner().is_some()),
            only_shows: judged.map_or(!last.is_empty(), |at| last[at].only_shows())
                || after.iter().any(|stage| stage.counts()),
            mutates: curls.iter().any(|curl| curl.sends_data()),
        }
    }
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
        text.chars().for_each(|c| quoting.advance(c));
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

/// Whether a line that is no command follows one with a prompt.
pub fn is_transcript(text: &str) -> bool {
    let mut quoting = Quoting::default();
    let is_followed_by_output = |(line, next): (&str, &str)| {
        line.chars().chain(['\n']).for_each(|c| quoting.advance(c));
        quoting.open.is_none()
            && !line.trim_end().ends_with(['\\', '|', '&'])
            && !next.trim().is_empty()
            && !next.starts_with(['$', '#'])
    };
    text.starts_with("$ ")
        && !text.contains("<<")
        && text
            .lines()
            .zip(text.lines().skip(1))
            .any(is_followed_by_output)
}

/// Undoes what Markdown and word processors do to a command: prompts, curly quotes and escaped backticks.
pub fn tidy(command: &str) -> String {
    let command = command.trim();
    let command = match command.starts_with("$ ") {
        true => command
            .lines()
            .map(|line| line.strip_prefix("$ ").unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n"),
        false => command.to_owned(),
    };
    if command.is_ascii() && !command.contains("\\`") {
        return command;
    }
    let (mut tidy, mut quoting, mut curly) = (String::new(), Quoting::default(), false);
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
