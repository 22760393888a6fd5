//! What a Markdown file says, before anyone asks what it means.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::layout::Pair;
use super::options::Options;
use super::sources::SourceFile;
use super::span::{Span, Text};
use super::status::{SignOff, Status};
use super::text::wording_hash;

/// What a word is for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    Action,
    Claim,
    Capture,
    /// Closed filler.
    Joint,
    Name,
    /// What the author marked as asserting nothing.
    Note,
    /// Prose that the author tied to a `Verify:` line or a bound test.
    Vouched,
    Unread,
}

impl Use {
    pub fn name(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Claim => "claim",
            Self::Capture => "capture",
            Self::Joint => "joint",
            Self::Name => "name",
            Self::Note => "note",
            Self::Vouched => "vouched",
            Self::Unread => "unread",
        }
    }
}

/// The rule of a cell whose value fills a blank.
pub const EXAMPLE: &str = "example";

/// The use of some words, and the rule that gave it to them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub span: Span,
    pub usage: Use,
    pub rule: &'static str,
}

#[derive(Clone, Debug)]
pub enum Passage {
    Prose(Text),
    Fence {
        language: String,
        content: Text,
    },
    /// The label "Expected Output", which makes the output the subject of what follows.
    OutputLabel(Text),
}

impl Passage {
    pub fn text(&self) -> &Text {
        match self {
            Self::Prose(text) | Self::OutputLabel(text) | Self::Fence { content: text, .. } => text,
        }
    }

    pub fn text_mut(&mut self) -> &mut Text {
        match self {
            Self::Prose(text) | Self::OutputLabel(text) | Self::Fence { content: text, .. } => text,
        }
    }

    pub fn is_fence(&self) -> bool {
        matches!(self, Self::Fence { .. })
    }

    /// Whether it is a fence in a shell's language.
    pub fn is_script(&self) -> bool {
        const SHELLS: [&str; 6] = ["bash", "sh", "shell", "zsh", "console", "shell-session"];
        matches!(self, Self::Fence { language, .. } if SHELLS.contains(&language.as_str()))
    }

    pub fn is_gherkin(&self) -> bool {
        const NAMES: [&str; 3] = ["gherkin", "feature", "cucumber"];
        let Self::Fence { language, content } = self else {
            return false;
        };
        let is_titled = ["Feature:", "Scenario:", "Scenario Outline:"]
            .iter()
            .any(|title| content.trim_start().starts_with(title));
        NAMES.contains(&language.as_str())
            || language.is_empty() && is_titled && content.contains("Then ")
    }

    /// Whether it is a fence that counts as a script where a command is called for.
    pub fn may_be_script(&self) -> bool {
        self.is_script() || matches!(self, Self::Fence { language, .. } if language.is_empty())
    }
}

/// One file.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Relative to the root, with `/` separators.
    pub path: String,
    pub text: String,
    line_starts: Vec<usize>,
    pub items: Vec<Item>,
    /// In the order of their lines.
    pub leads: Vec<Lead>,
    pub prerequisites: Vec<Prerequisite>,
    pub cleanup: Vec<Passage>,
    pub before_each: Vec<BeforeEach>,
    pub options: Options,
    /// Whether it is the body of an issue, which gets none of the project's defaults.
    pub is_issue: bool,
    pub definitions: Vec<Definition>,
    /// Paths that a plan says it touches; they give a bare file name its folder.
    pub files: Vec<String>,
    /// Lines of checkboxes that were not taken for criteria.
    pub stray_checkboxes: Vec<usize>,
    /// In lower case. Found when it is first asked for, by which time the items are final.
    repeated_ids: OnceLock<HashSet<String>>,
}

impl Document {
    pub fn new(file: &SourceFile, text: String) -> Self {
        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self {
            path: file.path.clone(),
            options: if file.is_issue {
                Options::default()
            } else {
                Options::read(&text)
            },
            is_issue: file.is_issue,
            text,
            line_starts,
            ..Self::default()
        }
    }

    /// Whether it yields no trial, and defines no step either.
    pub fn is_idle(&self) -> bool {
        self.items.is_empty() && self.definitions.is_empty()
    }

    /// Whether several items have an ID, in whatever case.
    pub fn repeats_id(&self, id: &str) -> bool {
        let repeated = self.repeated_ids.get_or_init(|| {
            let mut seen = HashSet::new();
            let ids = self.items.iter().filter_map(|item| item.id.as_deref());
            ids.map(str::to_ascii_lowercase)
                .filter(|id| !seen.insert(id.clone()))
                .collect()
        });
        repeated.contains(&id.to_ascii_lowercase())
    }

    /// The 1-based line of a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    /// A 1-based line, without its ending.
    pub fn line(&self, number: usize) -> Span {
        let index = number.clamp(1, self.line_starts.len()) - 1;
        let end = self
            .line_starts
            .get(index + 1)
            .map_or(self.text.len(), |next| next - 1);
        Span {
            start: self.line_starts[index],
            end,
        }
    }

    pub fn quote(&self, span: Span) -> Text {
        Text::at(&self.text[span.range()], span.start)
    }
}

/// Words above some items, which may change what those items mean.
#[derive(Clone, Debug)]
pub struct Lead {
    pub kind: LeadKind,
    pub text: Text,
    /// The lines of the items under it.
    pub lines: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LeadKind {
    /// A heading or label such as "Acceptance Criteria".
    Announcement,
    Heading,
    /// A line in bold.
    Label,
    /// A paragraph that ends in a colon.
    LeadIn,
    /// Any other paragraph, just above a list.
    Paragraph,
    /// A paragraph between a heading and its subsections.
    Preamble,
    /// A numbered item with no box, above those that follow it in its list.
    Step,
    /// A list item, by its line.
    Parent(usize),
}

/// Something that must hold before the items on the lines in `scope` may run.
#[derive(Clone, Debug)]
pub struct Prerequisite {
    pub item: Item,
    pub ticked: bool,
    pub scope: Range<usize>,
}

/// A step that is defined in Markdown.
#[derive(Clone, Debug)]
pub struct Definition {
    pub sentence: Text,
    /// Each line of its body, with what is nested in that.
    pub lines: Vec<Vec<Passage>>,
    /// What has to be accounted for, each time that it is used.
    pub item: Item,
    /// Whether its boxes are criteria as well.
    pub is_checklist: bool,
}

/// Steps that run before each item on the lines in `scope`.
#[derive(Clone, Debug)]
pub struct BeforeEach {
    pub body: Definition,
    pub scope: Range<usize>,
}

/// A criterion or a UAT test: one trial.
#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    /// The names of what it was joined from or taken out of. They select it too.
    pub former_names: Vec<String>,
    /// Whether it is one of several trials that the same words give.
    pub is_part: bool,
    /// For a row of examples, its cells.
    pub example: Option<String>,
    /// For a row of a table, the line that names its columns.
    pub header: Option<Span>,
    /// Whether it takes the suffix alone where it would share its name with a list item or a test.
    pub yields_name: bool,
    pub id: Option<String>,
    pub title: String,
    pub line: usize,
    pub last_line: usize,
    /// The line at whose end a sign-off goes.
    pub anchor: usize,
    pub tag: Option<String>,
    /// Those of its Gherkin, by which it can be selected.
    pub tags: Vec<String>,
    pub status: Status,
    pub status_lines: Vec<usize>,
    pub has_checkbox: bool,
    /// A hash of the wording, which ticking, recording and reflowing leave alone.
    pub wording: u64,
    /// The hash in format version 1, if it differs: that left out HTML and unindented lines.
    pub short_wording: Option<u64>,
    pub sign_off: Option<SignOff>,
    /// The first note, which may say why a person has to check it.
    pub note: Option<Text>,
    /// Every word that belongs to it. One that gets no use keeps it from passing.
    pub owned: Vec<Span>,
    /// The uses that its layout gives: labels, names and notes.
    pub entries: Vec<Entry>,
    pub body: Body,
}

impl Item {
    pub fn new(line: usize, title: impl Into<String>, body: Body) -> Self {
        let title = title.into();
        Self {
            name: String::new(),
            former_names: Vec::new(),
            is_part: false,
            example: None,
            header: None,
            yields_name: false,
            id: None,
            wording: wording_hash([title.as_str()]),
            short_wording: None,
            title,
            line,
            last_line: line,
            anchor: line,
            tag: None,
            tags: Vec::new(),
            status: Status::Pending,
            status_lines: Vec::new(),
            has_checkbox: false,
            sign_off: None,
            note: None,
            owned: Vec::new(),
            entries: Vec::new(),
            body,
        }
    }

    /// An item that is one sentence.
    pub fn sentence(line: usize, text: Text) -> Self {
        let (title, owned) = (text.to_string(), text.pieces());
        let body = Body::Sentence(Sentence {
            text,
            ..Sentence::default()
        });
        Self {
            owned,
            ..Self::new(line, title, body)
        }
    }

    pub fn unreadable(line: usize, cause: impl ToString) -> Self {
        Self::new(line, "unreadable", Body::Unreadable(cause.to_string()))
    }

    /// Its title, with the cells of its row.
    pub fn full_title(&self) -> String {
        match &self.example {
            Some(cells) => format!("{} — {cells}", self.title),
            None => self.title.clone(),
        }
    }

    pub fn as_test(&self) -> Option<&Test> {
        match &self.body {
            Body::Test(test) => Some(test),
            _ => None,
        }
    }

    /// Whether it runs after those of its kind above it, and may use what they captured.
    pub fn is_ordered(&self) -> bool {
        matches!(self.body, Body::Test(_) | Body::Pair(_))
    }

    pub fn own(&mut self, text: &Text) {
        self.owned.extend(text.pieces());
    }

    pub fn enter(&mut self, text: &Text, usage: Use, rule: &'static str) {
        self.entries.push(Entry {
            span: text.span(),
            usage,
            rule,
        });
    }
}

#[derive(Clone, Debug)]
pub enum Body {
    Sentence(Sentence),
    Test(Test),
    Chain(Chain),
    Pair(Pair),
    /// A file that a GSD plan must leave behind.
    Artifact(Vec<Field>),
    /// A GSD key link between two files.
    Link(Vec<Field>),
    Unreadable(String),
}

#[derive(Clone, Debug, Default)]
pub struct Sentence {
    pub text: Text,
    pub verify: Vec<Passage>,
    /// Whether a `Verify:` label heads a flat list, all but whose first are among the details.
    pub lists_checks: bool,
    /// Nested bullets and fences: further clauses.
    pub details: Vec<Passage>,
    /// The steps of its Gherkin, each followed by any doc string.
    pub gherkin: Vec<Passage>,
    /// The steps of a Background that stands apart from it.
    pub background: Vec<Passage>,
    /// Whether it stands where a command may be written without backticks.
    pub may_be_command: bool,
    /// Table cells, with their headers, that may say in what circumstances it holds.
    pub circumstances: Vec<Text>,
}

/// A key of the front matter, and one value of it.
#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    pub value: String,
    /// Both, as they are written.
    pub text: Text,
}

/// A UAT test. The tests of one file run in order.
#[derive(Clone, Debug, Default)]
pub struct Test {
    pub title: Text,
    pub steps: Vec<Passage>,
    pub rounds: Vec<Round>,
    pub page: Option<Text>,
    pub endpoint: Option<Text>,
    pub components: Option<Text>,
    pub captures: Vec<Text>,
    /// The values of `Auth-Required` and `Auth-Role`.
    pub auth: Vec<Text>,
}

/// Commands, and what is expected of the last of them.
#[derive(Clone, Debug, Default)]
pub struct Round {
    pub commands: Vec<Passage>,
    pub expected: Vec<Passage>,
}

impl Round {
    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.commands.iter().chain(&self.expected)
    }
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
