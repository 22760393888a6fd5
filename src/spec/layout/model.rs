//! A command with its expectation, and the words around it.

use crate::spec::model::{Passage, Round, Sentence};
use crate::spec::role::{Role, is_note, role};
use crate::spec::span::Text;
use crate::spec::text::label;
use crate::spec::transcript;

/// A command or a request with what is expected of it, outside any test. The pairs of one file
/// run in order.
#[derive(Clone, Debug)]
pub struct Pair {
    pub form: Form,
    /// Whether the author called it expected, where "Output" may only describe.
    pub is_demanded: bool,
    /// Whether it is a row among criteria, whose command runs whatever it does.
    pub is_criterion: bool,
    pub captions: Vec<Caption>,
    /// The prose between a command and its expectation.
    pub between: Vec<Text>,
    /// The line of the heading that it stands under.
    pub section: usize,
    /// That heading, after those that it stands under.
    pub headings: Vec<Text>,
    /// Where its last block ends.
    pub last_line: usize,
    /// What stands between the pair before it and this one.
    pub above: Vec<Aside>,
    /// What follows it or its table, up to the next pair, step or heading.
    pub below: Vec<Passage>,
}

impl Pair {
    pub fn is_row(&self) -> bool {
        !matches!(self.form, Form::Rounds(_))
    }

    /// Whether a heading above it announces criteria.
    pub fn is_announced(&self) -> bool {
        let mut roles = self.headings.iter().map(|heading| role(heading));
        roles.any(|role| role == Some(Role::Criteria))
    }
}

#[derive(Clone, Debug)]
pub enum Form {
    Rounds(Vec<Round>),
    /// A table's row.
    Cells(Vec<Cell>),
    /// A row whose command vouches for its words.
    Sentence {
        sentence: Sentence,
        /// Whether those describe a case, where others state a requirement.
        is_case: bool,
    },
}

/// A line that introduces a pair.
#[derive(Clone, Debug)]
pub struct Caption {
    pub kind: CaptionKind,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CaptionKind {
    /// "Step 2: …", or a line in bold.
    Title,
    /// Any other box.
    Criterion,
    LeadIn,
}

/// A block that is not run, and may prepare for the pairs after it.
#[derive(Clone, Debug)]
pub struct Aside {
    pub passage: Passage,
    /// The line of the heading that it stands under.
    pub section: usize,
    /// Whether that heading says that it prepares for the rest of the file.
    pub is_setup: bool,
    /// Whether it belongs to no item, and to no pair before it.
    pub is_free: bool,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub part: Part,
    pub text: Text,
}

/// What a cell says, in the order in which cells are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// A command, or a whole request.
    Command,
    Method,
    Path,
    Header,
    Body,
    Input,
    Status,
    Exit,
    Expected,
    Output,
    Stdout,
    /// Some of the body or the output.
    Excerpt,
    StdoutExcerpt,
    Stderr,
    /// Some of an error message. By itself, it may be a symptom to look up.
    Error,
    /// The name of the case.
    Title,
    Description,
    Note,
    /// Its column is not known, so it may set circumstances.
    Unknown,
}

impl Part {
    pub fn is_expectation(self) -> bool {
        (Self::Status..=Self::Stderr).contains(&self)
    }
}

pub const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// `GET /health`, with or without its version.
pub fn is_request_line(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(method, target)| {
        METHODS.contains(&method)
            && target
                .trim_start()
                .starts_with(['/', 'h', 'l', '$', '{', '<'])
    })
}

/// `HTTP/1.1 200 OK`.
pub fn is_status_line(line: &str) -> bool {
    let mut words = line.split_whitespace();
    words.next().is_some_and(|word| word.starts_with("HTTP/"))
        && words.next().is_some_and(|code| code.len() == 3)
}

/// Whether a paragraph is marked as asserting nothing.
pub fn is_marked_note(words: &str) -> bool {
    const ALERTS: [&str; 2] = ["[!NOTE]", "[!TIP]"];
    ALERTS.iter().any(|alert| words.starts_with(alert))
        || label(words).is_some_and(|label| is_note(&label) || label.key == "tip")
}

impl Passage {
    fn fenced_as(&self, languages: &[&str]) -> Option<&Text> {
        match self {
            Self::Fence { language, content } if languages.contains(&language.as_str()) => {
                Some(content)
            }
            _ => None,
        }
    }

    /// Whether it is a fence of commands with their output.
    pub fn is_transcript(&self) -> bool {
        const PLAIN: [&str; 6] = ["", "text", "txt", "terminal", "shellsession", "trycmd"];
        (self.is_script() || self.fenced_as(&PLAIN).is_some())
            && transcript::read(self.text()).is_some()
    }

    /// Whether it is a fence of what the command above it prints.
    pub fn is_output(&self) -> bool {
        self.fenced_as(&["output", "console-output", "stdout"])
            .is_some()
    }

    /// Whether it is a fence that holds an HTTP request.
    pub fn is_request(&self) -> bool {
        let text = self.fenced_as(&["http", "rest", ""]);
        let mut lines = text.map_or("", Text::as_str).lines().map(str::trim);
        lines
            .find(|line| !line.is_empty() && !line.starts_with(['#', '/']))
            .is_some_and(is_request_line)
    }

    /// Whether it is a fence that holds an HTTP response.
    pub fn is_response(&self) -> bool {
        self.fenced_as(&["http", "rest", "", "text"])
            .is_some_and(|text| is_status_line(text))
    }

    pub fn is_json(&self) -> bool {
        self.fenced_as(&["json"]).is_some()
    }

    /// Whether it is a fence of source code, which is part of the work and of no check.
    pub fn is_source(&self) -> bool {
        const DATA: [&str; 9] = [
            "text", "txt", "json", "yaml", "yml", "toml", "ini", "csv", "env",
        ];
        self.is_fence() && !self.may_be_script() && self.fenced_as(&DATA).is_none()
    }
}
