//! What a Markdown file says, before anyone asks what it means.

use std::ops::Range;

use super::sources::SourceFile;
use super::status::{SignOff, Status};

/// Words from a file, and the 1-based line on which they start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    pub text: String,
    pub line: usize,
}

impl Text {
    pub fn new(text: impl Into<String>, line: usize) -> Self {
        Self {
            text: text.into(),
            line,
        }
    }

    /// The words in a byte range, with their own line.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self::new(
            &self.text[range.clone()],
            self.line + self.text[..range.start].matches('\n').count(),
        )
    }
}

/// Prose, or the content of a fence.
#[derive(Clone, Debug)]
pub enum Passage {
    Prose(Text),
    Fence { language: String, content: Text },
}

impl Passage {
    pub fn text(&self) -> &Text {
        match self {
            Self::Prose(text) | Self::Fence { content: text, .. } => text,
        }
    }
}

/// One file.
#[derive(Clone, Debug)]
pub struct Document {
    /// Relative to the root, with `/` separators.
    pub path: String,
    pub text: String,
    pub items: Vec<Item>,
    pub prerequisites: Vec<Prerequisite>,
    pub cleanup: Vec<Passage>,
    /// Paths that a plan says it touches; they give a bare file name its folder.
    pub files: Vec<String>,
    /// Lines of checkboxes that were not taken for criteria.
    pub stray_checkboxes: Vec<usize>,
}

impl Document {
    pub fn new(file: &SourceFile, text: String) -> Self {
        Self {
            path: file.path.clone(),
            text,
            items: Vec::new(),
            prerequisites: Vec::new(),
            cleanup: Vec::new(),
            files: Vec::new(),
            stray_checkboxes: Vec::new(),
        }
    }
}

/// Something that must hold before the items on the lines in `scope` may run.
#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub sentence: Sentence,
    pub ticked: bool,
    pub scope: Range<usize>,
}

/// A criterion or a UAT test: one trial.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub id: Option<String>,
    pub title: String,
    pub line: usize,
    pub last_line: usize,
    /// The line at whose end a sign-off goes.
    pub anchor: usize,
    pub tag: Option<String>,
    pub status: Status,
    pub status_lines: Vec<usize>,
    pub has_checkbox: bool,
    /// A hash of the wording, which ticking, recording and reflowing leave alone.
    pub wording: u64,
    pub sign_off: Option<SignOff>,
    /// Notes and descriptions, which assert nothing.
    pub commentary: Vec<Text>,
    pub body: Body,
}

impl Item {
    pub fn new(line: usize, title: impl Into<String>, body: Body) -> Self {
        let title = title.into();
        Self {
            name: String::new(),
            id: None,
            wording: super::text::wording_hash([title.as_str()]),
            title,
            line,
            last_line: line,
            anchor: line,
            tag: None,
            status: Status::Pending,
            status_lines: Vec::new(),
            has_checkbox: false,
            sign_off: None,
            commentary: Vec::new(),
            body,
        }
    }

    /// An item that is one sentence.
    pub fn sentence(text: Text) -> Self {
        Self::new(
            text.line,
            text.text.clone(),
            Body::Sentence(Sentence {
                text,
                ..Sentence::default()
            }),
        )
    }

    pub fn unreadable(line: usize, cause: String) -> Self {
        Self::new(line, "unreadable", Body::Unreadable(cause))
    }

    pub fn as_test(&self) -> Option<&Test> {
        match &self.body {
            Body::Test(test) => Some(test),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    Sentence(Sentence),
    Test(Test),
    Chain(Chain),
    Unreadable(String),
}

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub text: Text,
    pub verify: Vec<Passage>,
    /// Nested bullets and fences: further clauses.
    pub details: Vec<Passage>,
}

/// A UAT test. The tests of one file run in order.
#[derive(Clone, Debug, Default)]
pub struct Test {
    pub steps: Vec<Passage>,
    pub rounds: Vec<Round>,
    pub page: Option<Text>,
    pub endpoint: Option<Text>,
    pub components: Option<Text>,
    pub captures: Vec<Text>,
    /// Fields that mean nothing to us, and so are left for a person.
    pub other: Vec<Text>,
}

/// Commands, and what is expected of the last of them.
#[derive(Clone, Debug, Default)]
pub struct Round {
    pub commands: Vec<Passage>,
    pub expected: Vec<Passage>,
}

/// Commands to try in turn, by which tools are present.
#[derive(Clone, Debug, Default)]
pub struct Chain {
    pub tiers: Vec<Tier>,
    /// Expected of any tier that has no expectation of its own.
    pub expected: Vec<Passage>,
    /// Further demands, such as manual steps beside the commands.
    pub other: Vec<Text>,
    pub checklist: Checklist,
}

#[derive(Clone, Debug)]
pub struct Tier {
    pub rank: Rank,
    pub command: Text,
    pub expected: Vec<Passage>,
    /// A tool to look for besides those that the command names.
    pub tool: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Primary,
    Alternative,
    Fallback,
}

/// What a person does when no tier can run.
#[derive(Clone, Debug, Default)]
pub struct Checklist {
    pub reason: Option<String>,
    pub steps: Vec<String>,
    pub criteria: Vec<String>,
    pub evidence: Vec<String>,
}
